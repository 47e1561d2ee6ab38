"""A run's failures as a new known-failures file."""

from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from skainet_parity.base.contract import ALL_TARGETS
from skainet_parity.base.text import counted, listed
from skainet_parity.fixtures.documents import encode
from skainet_parity.fixtures.known_failures import KnownFailure, KnownFailuresFile, PortAnswer, entry_for, place_of
from skainet_parity.fixtures.model import AnyCase
from skainet_parity.kotlin.results.model import WRONG, Failure, Result, Run
from skainet_parity.reports.answers import covers_all, first_line, in_order
from skainet_parity.reports.report import Report


def text(report: Report) -> bytes:
    """Entries of the file that the run used keep their reasons, and all that this run cannot speak to."""
    run = report.run
    entries: list[KnownFailure] = []
    for case_id in dict.fromkeys([*run.known, *run.cases]):
        entries += _entries(run, run.cases[case_id]) if case_id in run.cases else run.known[case_id]
    return encode(KnownFailuresFile(format=2, known_failures=entries)).encode()


def advice(report: Report, path: Path) -> str:
    said = f"Wrote {path}. Pass it as --known-failures."
    crashed = [
        failure.case.id
        for failure in report.run.failures
        if any(r.outcome in WRONG and not r.wrong_answers for r in failure.every_result)
    ]
    if crashed:
        said += f" It leaves out {counted(len(crashed), 'crash')} without an answer to record: {listed(crashed, 3)}."
    return said


def _entries(run: Run, case: AnyCase) -> Iterator[KnownFailure]:
    old = run.known.get(case.id, [])
    new: dict[str, KnownFailure] = {}
    recorded = []
    for target in run.results:
        if wrong := [result for result in run.reported(target, case.id).values() if result.wrong_answers]:
            before = entry_for(old, target)
            still_holds = before and all(result.is_excused_by(before) for result in wrong)
            reason = before.reason if before and still_holds else _reason(run, Failure(case, {target: wrong}))
            entry = KnownFailure(id=case.id, reason=reason, answers=_answers(wrong, run.readings_of(case)))
            entry = new.setdefault(repr(entry), entry)  # Targets with the same answers share an entry.
            entry.targets = [*(entry.targets or []), target]
            recorded.append(target)
    yield from new.values()
    for entry in old:
        settled = [*recorded, *(target for target in run.results if run.disproves(entry, target))]
        if not settled:
            yield entry
        elif others := [t for t in entry.targets or dict.fromkeys([*ALL_TARGETS, *run.results]) if t not in settled]:
            yield replace(entry, targets=others)


def _answers(results: list[Result], asked: set[str]) -> dict[str, PortAnswer | list[PortAnswer]]:
    wrong = in_order({each for result in results for each in result.wrong_answers})
    readings: dict[tuple[int, str], set[str]] = {}
    for each in wrong:
        readings.setdefault((each.step, each.answer), set()).add(each.reading)
    answers: dict[str, dict[str, PortAnswer]] = {}
    for each in wrong:
        # What befalls a call as a whole, such as `accepted`, is written once for all readings.
        everywhere = isinstance(each.value, str) and covers_all(readings[each.step, each.answer], asked)
        answers.setdefault(place_of(each.step, None if everywhere else each.reading), {})[each.answer] = each.value
    return {place: [*found.values()] if len(found) > 1 else found.popitem()[1] for place, found in answers.items()}


def _reason(run: Run, failure: Failure) -> str:
    return f"Fails the rule {failure.case.rules[0]} at {first_line(run, failure)}."
