"""The report as text: causes first, the verdict last, and no longer than a screen unless core cases fail."""

from collections.abc import Iterator
from enum import IntEnum

from skainet_parity.base.text import columns, counted, listed, printable
from skainet_parity.kotlin.results.model import Failure
from skainet_parity.reports.answers import deciding_step, exception_line, first_line, input_line, lines_of
from skainet_parity.reports.causes import Cause
from skainet_parity.reports.report import ABOUT_HAZARDS, Report
from skainet_parity.reports.standings import LEVEL_NAMES, cell_parts

_SCREEN_LINES = 57  # With what a command prints after the report, that makes 60.
_WORKED_CORE_CAUSES = 4
_MOST_ANSWERS = 4
_MOST_DIFFERENCES = 4
_MOST_OBJECTIONS = 6


class _Detail(IntEnum):
    TITLE = 0
    ADVICE = 1
    RERUN = 2
    INPUT = 3
    WORKED = 4
    EVERY_CASE = 5


def lines(report: Report, verbose: bool = False) -> list[str]:
    if verbose:
        details = [_Detail.EVERY_CASE for _ in report.causes]
        parts = [_causes(report, details), _matrix(report, by_rule=True), _differences(report, None)]
        return _joined(*parts, _closing(report, verbose=True))
    return _fitted(report)


def _fitted(report: Report) -> list[str]:
    """Starts from the least that must be said, and adds what matters most for as long as there is room."""
    closing = _closing(report, verbose=False)
    details = [
        _Detail.WORKED if cause.rule and index < _WORKED_CORE_CAUSES else _Detail.INPUT
        for index, cause in enumerate(report.causes_at("core"))
    ]
    core = len(details)
    details += [_Detail.TITLE for _ in report.causes_at("hazard")]
    matrix: list[str] = []
    differences: list[str] = []

    def fits(details: list[_Detail], *tables: list[str]) -> bool:
        return len(_joined(_causes(report, details), *tables, closing)) <= _SCREEN_LINES

    for detail in (_Detail.ADVICE, _Detail.RERUN, _Detail.INPUT):
        for index in range(core, len(details)):
            more = [*details[:index], detail, *details[index + 1 :]]
            if details[index] == detail - 1 and fits(more):
                details = more
    for most in range(1, _MOST_DIFFERENCES + 1):
        if core or fits(details, _differences(report, most)):
            differences = _differences(report, most)
    worked = [*details[:core], *(_Detail.WORKED for _ in details[core:])]
    if fits(worked, differences):
        details = worked
    for by_rule in (False, True):
        if report.standings and fits(details, _matrix(report, by_rule), differences):
            matrix = _matrix(report, by_rule)
    return _joined(_causes(report, details), matrix, differences, closing)


def _joined(*parts: list[str]) -> list[str]:
    """With an empty line between the parts. Nothing in a line can act on the terminal."""
    return [printable(line) for part in parts if part for line in [*part, ""]][:-1]


def _causes(report: Report, details: list[_Detail]) -> list[str]:
    found: list[str] = []
    level = None
    for cause, detail in zip(report.causes, details, strict=True):
        if found and (detail >= _Detail.WORKED or cause.level != level):
            found.append("")
        if cause.level != level:
            level = cause.level
            found.append(f"{LEVEL_NAMES[level].upper()}: {report.levels[level]}")
            found += ABOUT_HAZARDS if level == "hazard" else []
        found += _cause(report, cause, detail)
    return found


def _cause(report: Report, cause: Cause, detail: _Detail) -> Iterator[str]:
    rule = f"[{cause.rule}] " if cause.rule else ""
    yield f"* {rule}{cause.title} ({cause.extent})"
    if detail is _Detail.TITLE:
        return
    if cause.rule:
        yield _field("rule", cause.rule_text)
    yield _field("change", cause.remedy)
    if detail >= _Detail.WORKED:
        yield from _worked(report, cause.smallest, "smallest", None if detail is _Detail.EVERY_CASE else _MOST_ANSWERS)
    else:
        yield _field("smallest", f"{cause.smallest.case.id}, {first_line(report.run, cause.smallest)}")
        if detail is _Detail.INPUT and (given := input_line(cause.smallest)):
            yield _field("input", given)
    if detail >= _Detail.RERUN:
        yield _field("rerun", report.rerun(cause.smallest))
    others = cause.failures[1:]
    if detail is _Detail.EVERY_CASE:
        for failure in others:
            yield from _worked(report, failure, "case", _MOST_ANSWERS)
            yield _field("rerun", report.rerun(failure))
    elif others and detail is _Detail.WORKED and not cause.is_diagnosed:
        yield _field("also", listed((failure.case.id for failure in others), 5))


def _worked(report: Report, failure: Failure, label: str, most_answers: int | None) -> Iterator[str]:
    from skainet_parity.review.blocks import as_text  # A green run need not load these.
    from skainet_parity.review.failure import deciding_samples

    yield _field(label, f"{failure.case.id} on {', '.join(failure.targets)}: {failure.case.why}")
    if (step := deciding_step(failure)) is not None:
        yield from (_field("", line) for line in as_text(deciding_samples(failure.case, step)).splitlines() if line)
    answers = lines_of(report.run, failure)
    yield from (_field("", line) for line in answers[:most_answers])
    if most_answers and len(answers) > most_answers:
        yield _field("", f"and {len(answers) - most_answers:,} more")
    if said := exception_line(failure):
        yield _field("test says", said)


def _field(name: str, text: str) -> str:
    return f"    {name:<10}{text}"


def _matrix(report: Report, by_rule: bool) -> list[str]:
    rows = [
        [
            f"  {row.rule}" if row.rule else LEVEL_NAMES[row.level],
            *(", ".join(cell_parts(cell).values()) for cell in row.cells.values()),
        ]
        for row in report.matrix
        if by_rule or not row.rule
    ]
    return columns([["cases", *report.run.results], *rows])


def _differences(report: Report, most: int | None) -> list[str]:
    shown = report.differences
    if most:  # One of each case says more than the first few of one.
        firsts = {each.case.id: each for each in reversed(shown)}
        shown = [each for each in shown if firsts[each.case.id] is each][:most]
    if not shown:
        return []
    targets = list(report.run.results)
    rows = [
        [
            f"{each.case.id}, {each.place}",
            each.expected,
            *(each.answers.get(target, "-") + (" *" if target in each.odd else "") for target in targets),
            "harmless" if each.harmless else "",
        ]
        for each in shown
    ]
    return columns([["differs between targets (* the odd one)", "expected", *targets, ""], *rows])


def _closing(report: Report, verbose: bool) -> list[str]:
    run = report.run
    found = [f"Port: {run.port}.", *run.notes, f"Tools: {report.tools_text}."]
    if verbose and report.commit:
        found.append(f"Commit: {report.commit}.")
    if report.comparison:
        found.append(report.comparison)
    if run.failures and not verbose:
        found += [f"Not covered: {'; '.join(report.gaps)}."] if report.gaps else []
        found.append(f"--verbose gives all {counted(len(run.failures), 'case')}, and --html FILE works them through.")
    else:
        found += [f"Not covered: {gap}." for gap in report.gaps]
    objections = report.objections if verbose else report.objections[:_MOST_OBJECTIONS]
    if len(objections) < len(report.objections):
        objections.append(f"... and {len(report.objections) - len(objections):,} more; --verbose gives all.")
    return [*found, *report.remarks, *objections, report.verdict]
