"""A port's wrong answers beside the expected ones."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

import numpy as np

from skainet_parity.base.contract import REFUSED
from skainet_parity.base.metrics import READINGS
from skainet_parity.base.text import listed
from skainet_parity.fixtures.known_failures import PortAnswer
from skainet_parity.fixtures.model import AnyCase, Case, ReduceCase, Tensor, shortest
from skainet_parity.kotlin.results.model import WRONG, Failure, Observation, Run, counts_answer, counts_reading
from skainet_parity.oracles.replay import ACCEPTED

READING_NAMED = {str(reading): reading for reading in READINGS}
_VALUES_ON_A_LINE = 16
_HABITS = {  # What the tests check besides values and refusals.
    "name": "the contract's name",
    "inputs": "only read, and only during the call",
    "snapshot": "unchanged",
    "compute": "no effect",
    "phase": "no effect",
    "rerun": "the same",
    "instances": "independent",
}


@dataclass(frozen=True)
class WrongAnswer:
    """One answer, given at one step for some readings."""

    step: int
    readings: tuple[str, ...]
    expected: str
    actual: str
    targets: list[str]

    @property
    def place(self) -> str:
        subject = listed(self.readings, 3)
        return subject if subject in _HABITS and not self.step else f"{step_name(self.step)}, {subject}"

    def __str__(self) -> str:
        given = "input" if self.step else "settings"
        if (self.expected, self.actual) == (REFUSED, ACCEPTED):
            return f"{self.place}: the port accepted {given} that it must refuse"
        if (self.expected, self.actual) == (ACCEPTED, REFUSED):
            return f"{self.place}: the port refused {given} that it must accept"
        if self.readings[0] in _HABITS:
            return f"{self.place}: expected {self.expected}, found: {self.actual}"
        due = {REFUSED: "a refusal", ACCEPTED: "no exception"}.get(self.expected, self.expected)
        verb = "" if self.actual == REFUSED or self.actual.startswith("threw ") else "gave "
        return f"{self.place}: expected {due}, but the port {verb}{self.actual}"


def step_name(step: int) -> str:
    return f"step {step}" if step else "construction"


def expected_at(case: AnyCase, step: int, reading: str) -> PortAnswer:
    if reading in _HABITS:
        return _HABITS[reading]
    if isinstance(case, ReduceCase):
        expect = case.expect
    elif not 0 < step <= len(case.steps):
        return REFUSED if case.construction_refused else ACCEPTED
    elif (stated := case.steps[step - 1].expect) is None:
        update = case.steps[step - 1].update
        return REFUSED if update and update.refused else ACCEPTED
    elif reading.startswith("counts of"):
        return counts_answer(
            {counts_reading(label): each for label, each in (stated.counts or {}).items()}.get(reading)
        )
    else:
        expect = stated
    return {str(each): value for each, value in expect.values.items()}.get(reading, ACCEPTED)


def in_order(observations: Iterable[Observation]) -> list[Observation]:
    """By step, then as in the table of readings."""
    rank = {name: index for index, name in enumerate(READING_NAMED)}
    return sorted(observations, key=lambda each: (each.step, rank.get(each.reading, len(rank)), each))


def wrong_answers(run: Run, failure: Failure) -> list[WrongAnswer]:
    """Readings with the same answer stand together, and so do targets."""
    asked = run.readings_of(failure.case)
    targets: dict[tuple[int, tuple[str, ...], str, str], list[str]] = {}
    for target, results in failure.results.items():
        readings: dict[tuple[int, str, str], list[str]] = {}
        for each in in_order({each for result in results for each in result.wrong_answers}):
            expected = expected_at(failure.case, each.step, each.reading)
            readings.setdefault((each.step, str(expected), str(each.value)), []).append(each.reading)
        for (step, expected, actual), names in readings.items():
            targets.setdefault((step, _subject(names, asked), expected, actual), []).append(target)
    return [WrongAnswer(*said, where) for said, where in targets.items()]


def lines_of(run: Run, failure: Failure) -> list[str]:
    """Each wrong answer or, where the tests reported none, what they said instead."""
    if wrong := wrong_answers(run, failure):
        return [
            str(each) if each.targets == failure.targets else f"on {', '.join(each.targets)}, {each}" for each in wrong
        ]
    messages = ((result.outcome in WRONG and result.message) or result.outcome.value for result in failure.every_result)
    return [line for message in dict.fromkeys(messages) for line in message.splitlines()]


def exception_line(failure: Failure) -> str | None:
    """The test's words on the first wrong exception, which hold the port's own message."""
    for result in failure.every_result:
        for each in in_order(result.wrong_answers):
            if each.is_crash or each.answer == REFUSED:
                start = f"step {each.step}, {each.reading} "
                return next((line for line in result.message.splitlines() if line.startswith(start)), None)
    return None


def first_line(run: Run, failure: Failure) -> str:
    if wrong := wrong_answers(run, failure):
        return str(replace(wrong[0], readings=wrong[0].readings[:1]))
    return " ".join(lines_of(run, failure)[:2])


def deciding_step(failure: Failure) -> int | None:
    """The step at which the port first went wrong or, for a wrong value, the largest update that led to it."""
    wrong = (each for result in failure.every_result for each in result.wrong_answers)
    first = min((each.step for each in wrong if each.step or each.reading not in _HABITS), default=None)
    steps = failure.case.steps[:first] if isinstance(failure.case, Case) and first else []
    if not steps or not steps[-1].expect:
        return first
    work = {}
    for number, step in reversed(list(enumerate(steps[:-1], 1))):
        if not step.update:
            break
        work[number] = step.update.predictions.volume * step.update.repeat
    return max(work, key=work.__getitem__, default=first)


def covers_all(readings: Collection[str], asked: set[str]) -> bool:
    return len(asked) > 1 and asked <= set(readings)


def _subject(readings: list[str], asked: set[str]) -> tuple[str, ...]:
    return ("every metric",) if covers_all(readings, asked) else tuple(readings)


def input_line(failure: Failure) -> str | None:
    """The deciding update, if one line can hold it."""
    case, step = failure.case, deciding_step(failure)
    updates = [each.update for each in case.steps[:step] if each.update] if isinstance(case, Case) and step else []
    if not isinstance(case, Case) or not updates or updates[-1].predictions.volume > _VALUES_ON_A_LINE:
        return None
    parts = [f"scores {_nested(updates[-1].predictions)}", f"targets {_nested(updates[-1].targets)}"]
    if case.dim != -1:
        parts.append(f"dim {case.dim}")
    if case.threshold is not None:
        parts.append(f"threshold {case.threshold}")
    if (total := len(list(case.updates()))) > 1:
        parts.append(f"in update {len(updates)} of {total}")
    return ", ".join(parts)


def _nested(tensor: Tensor) -> str:
    if not 0 < tensor.volume <= _VALUES_ON_A_LINE:
        return f"of shape {tensor.shape}"
    values = [int(each) if tensor.dtype == "int32" else float(shortest(each)) for each in tensor.array.ravel()]
    return str(np.reshape(values, tensor.shape).tolist())
