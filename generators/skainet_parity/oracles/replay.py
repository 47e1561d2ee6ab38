"""Runs a case on metrics in Python, and judges them as the generated Kotlin tests judge a port."""

from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple, Protocol

from skainet_parity.base.contract import READINGS, REFUSED, Answer, Reading, agrees
from skainet_parity.fixtures.model import Case, Update
from skainet_reference import RefusedError

ACCEPTED = "accepted"


class Subject(Protocol):
    """A metric's public API. It refuses by raising RefusedError."""

    def update(self, batch: Update) -> None: ...
    def compute(self) -> float: ...
    def reset(self) -> None: ...
    def compute_for_batch(self, batch: Update) -> float: ...


class Mismatch(NamedTuple):
    step: int
    reading: Reading
    expected: float | str
    actual: float | str
    detail: str = ""


def readings_of(case: Case) -> list[Reading]:
    """The readings that the case asserts anything about."""
    if any(update.refused for update in case.updates()):
        return list(READINGS)
    asserted = {reading for step in case.steps if step.expect for reading in step.expect.values}
    return [reading for reading in READINGS if reading in asserted]


class Replay:
    """One case, ready to be run many times."""

    def __init__(self, case: Case, classes_at: dict[int, int]) -> None:
        self.case = case
        self._classes_at = classes_at
        self._readings = readings_of(case)

    def mismatches(
        self, make: Callable[[Case, Reading], Subject], among: Collection[Reading] = READINGS
    ) -> Iterator[Mismatch]:
        """Each reading's first mismatch, if it has one."""
        for reading in self._readings:
            if reading in among and (first := next(self._run(make(self.case, reading), reading), None)):
                yield first

    def _run(self, metric: Subject, reading: Reading) -> Iterator[Mismatch]:
        binary_refused = False  # The contract lets binary refuse at update already.
        returned: list[float] = []
        for number, step in enumerate(self.case.steps, 1):
            if step.expect:
                if (expected := step.expect.values.get(reading)) is not None:
                    for actual in [*returned, REFUSED if binary_refused else _computed(metric)]:
                        if actual == REFUSED and self.case.may_refuse:
                            return
                        if not agrees(reading, expected, actual, self._classes_at[number]):
                            yield Mismatch(number, reading, expected, actual)
                returned = []
                continue
            returned = []
            if step.update is None or step.update.for_batch:
                binary_refused = False
            if step.update is None:
                metric.reset()
                continue
            try:
                if step.update.for_batch:
                    returned = [metric.compute_for_batch(step.update)]
                else:
                    metric.update(step.update)
            except RefusedError as refusal:
                if step.update.refused:
                    continue
                if self.case.may_refuse:
                    return
                if reading.averaging != "binary":
                    yield Mismatch(number, reading, ACCEPTED, REFUSED, str(refusal))
                binary_refused = True
            else:
                if step.update.refused:
                    yield Mismatch(number, reading, REFUSED, ACCEPTED)


def _computed(metric: Subject) -> Answer:
    try:
        return metric.compute()
    except RefusedError:
        return REFUSED
