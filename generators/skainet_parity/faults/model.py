"""A port as a chain of steps. Each defaults to the reference's own function, and a fault replaces one."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from skainet_parity.base.contract import READINGS, Reading
from skainet_parity.fixtures.model import Case, Update
from skainet_parity.oracles.reference import METRICS, averaging_of
from skainet_reference import Averaging, ClassCounts, RefusedError, reduce
from skainet_reference.averaging import Formula
from skainet_reference.classes import align, predicted_classes, target_classes
from skainet_reference.kernels import Array
from skainet_reference.tally import Tally

Counts = dict[int, ClassCounts]


class Call(NamedTuple):
    """All that an update depends on."""

    scores: Array
    targets: Array
    dim: int
    threshold: float | None

    @staticmethod
    def of(batch: Update, dim: int, threshold: float | None) -> "Call":
        return Call(batch.predictions.array, batch.targets.array, dim, threshold)

    @property
    def soft(self) -> bool:
        return bool(self.targets.dtype.kind == "f")


def tally(predicted: Array, targets: Array) -> Counts:
    counter = Tally()
    counter.add(predicted, targets)
    return counter.counts()


def add(total: Counts, batch: Counts, times: int) -> Counts:
    summed = dict(total)
    for label, (tp, fp, fn) in batch.items():
        before = total.get(label, (0, 0, 0))
        summed[label] = ClassCounts(before[0] + times * tp, before[1] + times * fp, before[2] + times * fn)
    return summed


@dataclass(frozen=True)
class Steps:
    """In the order in which they run. After `align`, the class axis is last."""

    call: Callable[[Call], Call] = lambda call: call
    align: Callable[[Array, Array, int, float | None], tuple[Array, Array]] = align
    aligned: Callable[[Call], Call] = lambda call: call
    predicted: Callable[[Array, float | None], Array] = predicted_classes
    targets: Callable[[Array, int], Array] = target_classes
    tally: Callable[[Array, Array], Counts] = tally
    add: Callable[[Counts, Counts, int], Counts] = add
    formula: Formula | None = None
    reduce: Callable[[Counts, Averaging, Formula], float] = reduce
    result: Callable[[float], float] = lambda value: value

    @cached_property
    def counts_soundly(self) -> bool:
        return all(getattr(self, step) is getattr(SOUND, step) for step in _COUNTING_STEPS)

    def labels(self, call: Call) -> tuple[Array, Array]:
        call = self.call(call)
        call = self.aligned(Call(*self.align(*call), -1, call.threshold))
        return self.predicted(call.scores, call.threshold), self.targets(call.targets, call.scores.shape[-1])


SOUND = Steps()
_LABELLING_STEPS = ("call", "align", "aligned", "predicted", "targets")
_COUNTING_STEPS = (*_LABELLING_STEPS, "tally")


class ModelMetric:
    """A metric made of `Steps`. Faults in how state is kept are subclasses."""

    def __init__(self, case: Case, reading: Reading, steps: Steps, memo: dict[object, Any]) -> None:
        self.case = case
        self.dim, self.threshold = case.dim, case.threshold32
        self.averaging = averaging_of(reading)
        self.formula = steps.formula or METRICS[reading.metric].formula
        self.steps = steps
        self.counts: Counts = {}
        self._memo = memo  # The ten readings of a case count the same batches.

    def call(self, batch: Update) -> Call:
        return Call.of(batch, self.dim, self.threshold)

    def count(self, batch: Update) -> Counts:
        key = type(self).call, id(batch), self.dim, self.threshold
        if key not in self._memo:
            try:
                self._memo[key] = self.steps.tally(*self.steps.labels(self.call(batch)))
            except RefusedError as refusal:
                self._memo[key] = refusal.args
        counted: Counts | tuple[str, str] = self._memo[key]
        if isinstance(counted, tuple):
            raise RefusedError(*counted)
        return counted

    def update(self, batch: Update) -> None:
        self.counts = self.steps.add(self.counts, self.count(batch), 1 if batch.for_batch else batch.repeat)

    def value(self, counts: Counts) -> float:
        return self.steps.result(self.steps.reduce(counts, self.averaging, self.formula))

    def compute(self) -> float:
        return self.value(self.counts)

    def reset(self) -> None:
        self.counts = {}

    def compute_for_batch(self, batch: Update) -> float:
        self.reset()
        self.update(batch)
        return self.compute()


@dataclass(frozen=True)
class Fault:
    name: str
    rule: str
    summary: str
    """Completes "behaves like: ..."."""
    steps: Steps = SOUND
    metric: type[ModelMetric] = ModelMetric
    readings: tuple[Reading, ...] = READINGS
    needs_size: bool = False
    """No input that is small enough to read can show it."""

    @cached_property
    def only_changes_labels(self) -> bool:
        mended = replace(self.steps, **{step: getattr(SOUND, step) for step in _LABELLING_STEPS})
        return self.metric is ModelMetric and mended == SOUND

    def only(self, *words: str) -> "Fault":
        """The same fault in just the metrics or averagings named."""
        return replace(self, readings=tuple(reading for reading in READINGS if set(words) & set(reading)))

    def large(self) -> "Fault":
        return replace(self, needs_size=True)


def fault(name: str, rule: str, summary: str, metric: type[ModelMetric] = ModelMetric, **steps: Any) -> Fault:
    return Fault(name, rule, summary, Steps(**steps) if steps else SOUND, metric)


def refuse() -> Any:
    raise RefusedError("fault", "The modelled port refuses this")


def rows(values: Array) -> Array:
    """One sample a row."""
    return values.reshape(-1, values.shape[-1])


def finite(values: Array) -> Array:
    """A NaN that a fault's own arithmetic makes loses every comparison; it is not refused."""
    return np.where(np.isnan(values), -np.inf, values)
