"""The report as text."""

from collections.abc import Iterator

from skainet_parity.base.text import columns, printable
from skainet_parity.kotlin.results.model import Failure
from skainet_parity.reports.report import Report, cell

_DETAILED_FAILURES = 10
_MESSAGE_LINES = 5
_BIT_LINES = 11
_MISSING_LINES = 20


def lines(report: Report) -> Iterator[str]:
    run = report.run
    wrong = [failure for failure in run.failures if failure.is_wrong]
    for index, failure in enumerate(wrong):
        yield from _failure(report, failure, detailed=index < _DETAILED_FAILURES)
    absent = run.failures[len(wrong) :]
    for failure in absent[:_MISSING_LINES]:
        yield from _failure(report, failure, detailed=False)
    yield from _more(len(absent) - _MISSING_LINES, "cases without a result")
    yield from [""] * bool(run.failures)

    matrix = run.matrix | {"all tests": {target: run.totals(target) for target in run.results}}
    yield from columns([["rule", *run.results], *([rule, *map(cell, row.values())] for rule, row in matrix.items())])
    yield ""
    for diagnosis in report.diagnoses:
        yield f"On {', '.join(diagnosis.targets)}, the port behaves like: {diagnosis.text}."
        yield f"  Smallest failing case: {printable(diagnosis.smallest.id)}"
    yield from report.wrong_fixture_lines()
    yield from report.stale_lines()
    bits = report.bit_lines()
    yield from (f"{'  ' * bool(index)}{line}" for index, line in enumerate(bits[:_BIT_LINES]))
    yield from _more(len(bits) - _BIT_LINES, "values")
    yield f"Port: {run.port}."
    yield from run.notes
    if run.tools:
        yield f"Tools: {', '.join(f'{name} {version}' for name, version in run.tools.items())}."
    yield report.verdict


def _failure(report: Report, failure: Failure, detailed: bool) -> Iterator[str]:
    case = failure.case
    outcomes = " and ".join(dict.fromkeys(outcome.name for outcome, _ in failure.results))
    yield f"{outcomes} {printable(case.id)} [{case.level}: {', '.join(case.rules)}] on {', '.join(failure.targets)}"
    if detailed:
        yield f"  why: {printable(case.why)}"
        for (_, message), targets in failure.results.items():
            said = message.splitlines()
            said = [line for line in said if line.startswith("step ")] or said  # The first line repeats the heading.
            yield from [f"  on {', '.join(targets)}:"] * (targets != failure.targets)
            yield from (f"    {printable(line)}" for line in said[:_MESSAGE_LINES])
    yield f"  rerun: {report.rerun(failure)}"


def _more(number: int, what: str) -> list[str]:
    return [f"  ... and {number:,} more {what}; --html shows all."] * (number > 0)
