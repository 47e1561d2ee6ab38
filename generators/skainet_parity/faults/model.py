"""A port as a chain of steps. Each defaults to the reference's own function, and a fault replaces one."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np

from skainet_parity.base.metrics import Reading
from skainet_parity.fixtures.model import Case, Tensor
from skainet_parity.oracles.reference import averaging_of, formula_of, metric_for
from skainet_reference import Averaging, ClassCounts, Metric, RefusedError, reduce
from skainet_reference.averaging import Formula
from skainet_reference.classes import align, predicted_classes, target_classes
from skainet_reference.counting import count
from skainet_reference.primitives import Array

Totals = dict[int, ClassCounts]
UNSEEN = ClassCounts(0, 0, 0)


class Call(NamedTuple):
    """All that an update depends on."""

    scores: Array
    targets: Array
    dim: int
    threshold: float | None

    @property
    def soft(self) -> bool:
        return bool(self.targets.dtype.kind == "f")


class Layout(NamedTuple):
    """What a port looks at to choose a path. It is known without expanding the tensors."""

    samples: int
    columns: int
    rank: int
    strided: bool
    """The class axis is not the last."""
    half: bool
    soft: bool
    thresholded: bool

    @staticmethod
    def of(predictions: Tensor, targets: Tensor, dim: int, threshold: float | None) -> "Layout":
        sizes = list(predictions.shape)
        rank = len(sizes)
        columns = sizes.pop(dim) if -rank <= dim < rank else 0
        return Layout(
            math.prod(sizes),
            columns,
            rank,
            strided=dim not in (-1, rank - 1),
            half=predictions.dtype == "fp16",
            soft=targets.dtype != "int32",
            thresholded=threshold is not None and columns <= 2,
        )


def add(total: Totals, batch: Totals, times: int) -> Totals:
    summed = dict(total)
    for label, (tp, fp, fn) in batch.items():
        before = total.get(label, UNSEEN)
        summed[label] = ClassCounts(before.tp + times * tp, before.fp + times * fp, before.fn + times * fn)
    return summed


sound_formula = cache(formula_of)


@cache
def check_settings(reading: Reading, beta: float, threshold: float | None) -> None:
    metric_for(reading, beta, threshold=threshold)


@dataclass(frozen=True)
class Steps:
    """In the order in which they run. After `align`, the class axis is last."""

    check_settings: Callable[[Reading, float, float | None], None] = check_settings
    when: Callable[[Layout], bool] = lambda layout: True
    """Any other batch is counted soundly."""
    call: Callable[[Call], Call] = lambda call: call
    align: Callable[[Array, Array, int, float | None], tuple[Array, Array]] = align
    aligned: Callable[[Call], Call] = lambda call: call
    predicted: Callable[[Array, float | None], Array] = predicted_classes
    targets: Callable[[Array, int], Array] = target_classes
    count: Callable[[Array, Array], Totals] = count
    add: Callable[[Totals, Totals, int], Totals] = add
    formula: Callable[[str, float], Formula] = sound_formula
    reduce: Callable[[Totals, Averaging, Formula], float] = reduce
    result: Callable[[float], float] = lambda value: value

    @cached_property
    def counts_soundly(self) -> bool:
        return all(getattr(self, step) is getattr(SOUND, step) for step in COUNTING_STEPS)

    def labels(self, call: Call) -> tuple[Array, Array]:
        """Each sample's predicted class and target class."""
        call = self.call(call)
        call = self.aligned(Call(*self.align(*call), -1, call.threshold))
        predicted = self.predicted(call.scores, call.threshold)
        return _indices(predicted), _indices(self.targets(call.targets, call.scores.shape[-1]))


SOUND = Steps()
COUNTING_STEPS = ("when", "call", "align", "aligned", "predicted", "targets", "count")


class Counted:
    """Batches' counts, kept because all readings of a case count the same batches. None stands for a refusal."""

    def __init__(self, steps: Steps = SOUND, sound: "Counted | None" = None) -> None:
        self._steps, self._sound = steps, sound
        self._known: dict[object, Totals | None] = {}

    def of(self, predictions: Tensor, targets: Tensor, dim: int, threshold: float | None) -> Totals | None:
        key = id(predictions), id(targets), dim, threshold
        if key not in self._known:
            self._known[key] = self._count(predictions, targets, dim, threshold)
        return self._known[key]

    def _count(self, predictions: Tensor, targets: Tensor, dim: int, threshold: float | None) -> Totals | None:
        if self._sound and not self._steps.when(Layout.of(predictions, targets, dim, threshold)):
            return self._sound.of(predictions, targets, dim, threshold)
        try:
            return self._steps.count(*self._steps.labels(Call(predictions.array, targets.array, dim, threshold)))
        except RefusedError:
            return None


class ModelAccumulator:
    """Stands in for the reference's accumulator. Faults in how counts are kept are subclasses."""

    times = 1
    """How many equal calls the next update stands for."""
    resets = 0

    def __init__(self, case: Case, steps: Steps, counted: Counted) -> None:
        self.case, self.steps, self._counted = case, steps, counted
        self.dim, self.threshold = case.dim, case.threshold32
        self.totals: Totals = {}

    def count(self, predictions: Tensor, targets: Tensor) -> Totals:
        batch = self._counted.of(predictions, targets, self.dim, self.threshold)
        return refuse() if batch is None else batch

    def update(self, predictions: Tensor, targets: Tensor) -> None:
        self.totals = self.steps.add(self.totals, self.count(predictions, targets), self.times)

    def counts(self) -> Totals:
        return self.totals

    def reset(self) -> None:
        self.totals = {}


class ModelMetric(Metric):
    """The reference's Metric on a modelled accumulator. Faults in compute and computeForBatch are subclasses."""

    accumulator: ModelAccumulator  # type: ignore[assignment]

    def __init__(self, reading: Reading, accumulator: ModelAccumulator) -> None:
        accumulator.steps.check_settings(reading, accumulator.case.beta, accumulator.threshold)
        self.accumulator, self.reading = accumulator, reading

    def formula(self, tp: int, fp: int, fn: int) -> float:
        return self.accumulator.steps.formula(self.reading.metric, self.accumulator.case.beta)(tp, fp, fn)

    def value(self, counts: Totals) -> float:
        steps = self.accumulator.steps
        return steps.result(steps.reduce(counts, averaging_of(self.reading), self.formula))

    def compute(self) -> float:
        return self.value(self.accumulator.counts())


def _indices(classes: Array) -> Array:
    return classes.astype(np.int64, copy=False).ravel()


def refuse() -> Any:
    raise RefusedError("fault", "The modelled port refuses this")
