"""Runs a fault against a case."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from skainet_parity.base.contract import REFUSED, Answer, agrees
from skainet_parity.base.metrics import AVERAGED_METRICS, Reading
from skainet_parity.faults.fault import Fault
from skainet_parity.faults.model import SOUND, Counted, ModelMetric, Totals, sound_formula
from skainet_parity.fixtures.model import Case, ReduceCase, Update
from skainet_parity.oracles.reference import averaging_of
from skainet_parity.oracles.replay import Mismatch, Replay
from skainet_reference import ClassCounts, RefusedError

LARGE_VOLUME = 5_000


class Trial:
    """One case, on which any number of faults is tried through the public API."""

    def __init__(self, case: Case) -> None:
        self.case = case
        self._sound = Counted()

    @property
    def is_large(self) -> bool:
        """Trying every fault on it would be slow."""
        return self.case.volume > LARGE_VOLUME

    def mismatches(self, fault: Fault) -> list[Mismatch]:
        with np.errstate(all="ignore"):
            return list(self._run(fault, self._counted(fault)))

    def catches(self, fault: Fault) -> bool:
        """For a case that a sound port passes."""
        counted = self._counted(fault)
        with np.errstate(all="ignore"):
            if fault.only_miscounts_batches and self._counts_as_sound(counted):
                return False
            return any(self._run(fault, counted))

    def counts(self, fault: Fault) -> dict[int, Totals]:
        """What the fault's accumulator holds at each step that expects counts."""
        accumulator = fault.accumulator(self.case, fault.steps, self._counted(fault))
        found = {}
        for number, step in enumerate(self.case.steps, 1):
            if step.expect:
                if step.expect.counts is not None:
                    found[number] = accumulator.counts()
                continue
            if step.update is None or step.update.for_batch:
                accumulator.resets += step.update.repeat if step.update else 1
                accumulator.reset()
            if step.update:
                accumulator.times = 1 if step.update.for_batch else step.update.repeat
                with suppress(RefusedError), np.errstate(all="ignore"):
                    accumulator.update(step.update.predictions, step.update.targets)
        return found

    def _counted(self, fault: Fault) -> Counted:
        return self._sound if fault.steps.counts_soundly else Counted(fault.steps, self._sound)

    def _counts_as_sound(self, counted: Counted) -> bool:
        case = self.case
        batches = ((batch.predictions, batch.targets, case.dim, case.threshold32) for batch in case.updates())
        return all(counted.of(*batch) == self._sound.of(*batch) for batch in batches)

    def _run(self, fault: Fault, counted: Counted) -> Iterator[Mismatch]:
        def make(case: Case, reading: Reading) -> _Driven:
            return _Driven(fault.metric(reading, fault.accumulator(case, fault.steps, counted)))

        return Replay(self.case).mismatches(make, fault.readings)


class ReduceTrial:
    """One reduce case. It shows the faults that lie in `reduce`, and so affect every metric of an averaging."""

    is_large = False

    def __init__(self, case: ReduceCase) -> None:
        self.case = case
        self._counts = {label: ClassCounts(*each) for label, each in case.counts.items()}

    def mismatches(self, fault: Fault) -> list[Mismatch]:
        found = []
        for reading, expected in self.case.expect.values.items():
            if all(Reading(metric, reading.averaging) in fault.readings for metric in AVERAGED_METRICS):
                actual = self._reduced(fault, reading)
                if not agrees(expected, actual, self.case.expect.tolerance_of(reading)):
                    found.append(Mismatch(1, reading, expected, actual))
        return found

    def catches(self, fault: Fault) -> bool:
        return fault.steps.reduce is not SOUND.reduce and bool(self.mismatches(fault))

    def _reduced(self, fault: Fault, reading: Reading) -> Answer:
        try:
            with np.errstate(all="ignore"):
                return fault.steps.reduce(
                    self._counts, averaging_of(reading), sound_formula(reading.metric, self.case.beta)
                )
        except RefusedError:
            return REFUSED


class _Driven:
    """Hands a fixture's updates to a modelled metric. Repeats are told, not made, and tensors stay unexpanded."""

    def __init__(self, metric: ModelMetric) -> None:
        self._metric: Any = metric
        self._accumulator = metric.accumulator
        self.compute = metric.compute

    def update(self, batch: Update) -> None:
        self._accumulator.times = batch.repeat
        self._metric.update(batch.predictions, batch.targets)

    def reset(self) -> None:
        self._accumulator.resets += 1
        self._metric.reset()

    def compute_for_batch(self, batch: Update) -> float:
        self._accumulator.times = 1
        for resets in filter(None, (1, batch.repeat - 1)):  # The first call and the last.
            self._accumulator.resets += resets
            value: float = self._metric.compute_for_batch(batch.predictions, batch.targets)
        return value
