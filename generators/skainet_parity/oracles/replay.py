"""Runs a case on metrics in Python, and judges them as the generated Kotlin tests judge a port."""

from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple, Protocol

from skainet_parity.base.contract import REFUSED, Answer, agrees
from skainet_parity.base.metrics import READINGS, Reading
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


class Replay:
    """One case, ready to be run many times."""

    def __init__(self, case: Case) -> None:
        self.case = case

    def mismatches(
        self, make: Callable[[Case, Reading], Subject], among: Collection[Reading] = READINGS
    ) -> Iterator[Mismatch]:
        """Each reading's first mismatch, if it has one. Making the metric is step 0."""
        for reading in self.case.readings:
            if reading in among and (first := next(self._make_and_run(make, reading), None)):
                yield first

    def _make_and_run(self, make: Callable[[Case, Reading], Subject], reading: Reading) -> Iterator[Mismatch]:
        try:
            metric = make(self.case, reading)
        except RefusedError as refusal:
            if not self.case.construction_refused:
                yield Mismatch(0, reading, ACCEPTED, REFUSED, str(refusal))
            return
        if self.case.construction_refused:
            yield Mismatch(0, reading, REFUSED, ACCEPTED)
        yield from self._run(metric, reading)

    def _run(self, metric: Subject, reading: Reading) -> Iterator[Mismatch]:
        binary_refused = False  # The contract lets binary refuse at update already.
        returned: list[float] = []
        for number, step in enumerate(self.case.steps, 1):
            if step.expect:
                if (expected := step.expect.values.get(reading)) is not None:
                    for actual in [*returned, REFUSED if binary_refused else _computed(metric)]:
                        if actual == REFUSED and self.case.may_refuse:
                            return
                        if not agrees(expected, actual, step.expect.tolerance_of(reading)):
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
