"""The report as one self-contained page."""

from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlencode

import jinja2
from markupsafe import Markup, escape

from skainet_parity.base.files import REPORT_MARK
from skainet_parity.base.metrics import Reading
from skainet_parity.base.rules import rule_text
from skainet_parity.fixtures.known_failures import PortAnswer
from skainet_parity.kotlin.results.model import UNACCEPTABLE, Failure, Outcome, Result, worst
from skainet_parity.reports.answers import READING_NAMED, WrongAnswer, deciding_step, first_line, wrong_answers
from skainet_parity.reports.report import ABOUT_HAZARDS, Report
from skainet_parity.reports.standings import LEVEL_NAMES, Standing, cell_parts
from skainet_parity.review.blocks import Block, Grid
from skainet_parity.review.failure import deciding_samples, failure_blocks

_MOST_WORKED = 60  # Besides the smallest of each cause. More would slow the run and be read by no one.
_MOST_DIFFERENCES = 500


@dataclass(frozen=True)
class _Entry:
    """A case on the page."""

    standing: Standing
    causes: list[int]
    """Their numbers, from 1."""
    failure: Failure | None
    answers: list[WrongAnswer]
    messages: dict[str, list[str]]
    """What the tests said or the known-failures file gave as the reason, and on which targets."""
    working: list[Block]


def page(report: Report) -> bytes:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        undefined=jinja2.StrictUndefined,
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.tests["grid"] = lambda block: isinstance(block, Grid)
    environment.filters |= {"parts": cell_parts, "worst": worst, "tone": _tone, "word": _word, "prose": _prose}
    text = environment.get_template("report.html.j2").render(
        mark=REPORT_MARK,
        report=report,
        run=report.run,
        entries=_entries(report),
        differences=report.differences[:_MOST_DIFFERENCES],
        about_hazards=ABOUT_HAZARDS,
        level_names=LEVEL_NAMES,
        outcomes=list(Outcome),
        view=_view,
        rule_text=rule_text,
        first_line=first_line,
        samples=_samples,
    )
    return text.encode(errors="replace")


def _entries(report: Report) -> list[_Entry]:
    """Failures first, in the order of their causes."""
    run = report.run
    causes: dict[str, list[int]] = {}
    for number, cause in enumerate(report.causes, 1):
        for each in cause.failures:
            causes.setdefault(each.case.id, []).append(number)
    failures = {failure.case.id: failure for failure in run.failures}
    worked = {*list(failures)[:_MOST_WORKED], *(cause.smallest.case.id for cause in report.causes)}
    standings = {each.case.id: each for each in sorted(report.standings, key=lambda each: -each.outcome.severity)}
    entries = []
    for case_id in dict.fromkeys([*causes, *standings]):
        failure = failures.get(case_id)
        results = {target: [run.result(target, test) for test in run.tests_by_case[case_id]] for target in run.results}
        answers = wrong_answers(run, failure or Failure(run.cases[case_id], results))
        working = failure_blocks(failure.case, _by_column(failure)) if failure and answers and case_id in worked else []
        entries.append(
            _Entry(standings[case_id], causes.get(case_id, []), failure, answers, _messages(results), working)
        )
    return entries


def _messages(results: dict[str, list[Result]]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for target, each in results.items():
        for message in dict.fromkeys(result.message for result in each if result.message):
            found.setdefault(message, []).append(target)
    return found


def _by_column(failure: Failure) -> dict[str, dict[tuple[int, Reading], PortAnswer]]:
    """The port's answers. Targets that gave the same ones share a column."""
    targets: dict[tuple[Result, ...], list[str]] = {}
    for target, results in failure.results.items():
        targets.setdefault(tuple(Result(r.outcome, observations=r.observations) for r in results), []).append(target)
    return {
        ", ".join(names): {
            (each.step, READING_NAMED[each.reading]): each.value
            for result in results
            for each in sorted(result.observations, key=lambda each: not each.agrees)  # A wrong one wins.
            if each.reading in READING_NAMED
        }
        for results, names in targets.items()
    }


def _samples(failure: Failure) -> list[Block]:
    step = deciding_step(failure)
    return [] if step is None else deciding_samples(failure.case, step)


def _view(**filters: object) -> str:
    """The address of a view of the cases."""
    return "#" + urlencode({name: value for name, value in filters.items() if value}, errors="replace")


def _word(outcome: Outcome) -> str:
    return outcome.name.lower().replace("_", "-")


def _tone(outcome: Outcome) -> str:
    if outcome in UNACCEPTABLE:
        return "bad"
    return {Outcome.PASSED: "good", Outcome.NOT_APPLICABLE: "muted"}.get(outcome, "warn")


def _prose(ours: str) -> Markup:
    """Our own sentence, whose backticks mark code."""
    parts = enumerate(ours.split("`"))
    return Markup().join(Markup("<code>%s</code>") % part if index % 2 else escape(part) for index, part in parts)
