"""The metrics, a formula each, and their factories. Rules: formulas, fbeta, for-batch."""

import math
from abc import ABC, abstractmethod
from typing import ClassVar

from numpy.typing import ArrayLike

from skainet_reference.accumulator import ConfusionMatrixAccumulator
from skainet_reference.averaging import Averaging, reduce
from skainet_reference.errors import RefusedError
from skainet_reference.guards import FixedSettings


class Metric(FixedSettings, ABC):
    """One accumulator and one formula."""

    name: ClassVar[str]

    def __init__(self, averaging: Averaging = Averaging.MACRO, dim: int = -1, threshold: float | None = None) -> None:
        self.averaging = Averaging(averaging)
        self.accumulator = ConfusionMatrixAccumulator(dim, threshold)

    @property
    def dim(self) -> int:
        return self.accumulator.dim

    @property
    def threshold(self) -> float | None:
        return self.accumulator.threshold

    @abstractmethod
    def formula(self, tp: int, fp: int, fn: int) -> float:
        """The value for one class, or for pooled counts."""

    def update(self, predictions: ArrayLike, targets: ArrayLike) -> None:
        self.accumulator.update(predictions, targets)

    def update_labels(self, predicted: ArrayLike, targets: ArrayLike) -> None:
        self.accumulator.update_labels(predicted, targets)

    def compute(self) -> float:
        return reduce(self.accumulator.counts(), self.averaging, self.formula)

    def reset(self) -> None:
        self.accumulator.reset()

    def compute_for_batch(self, predictions: ArrayLike, targets: ArrayLike) -> float:
        """The value for this batch alone, which the metric holds afterwards."""
        self.reset()
        self.update(predictions, targets)
        return self.compute()


class Precision(Metric):
    """Of the samples predicted as a class, the share that belong to it."""

    name = "precision"

    @staticmethod
    def formula(tp: int, fp: int, fn: int) -> float:
        return tp / (tp + fp)


class Recall(Metric):
    """Of the samples that belong to a class, the share predicted as it."""

    name = "recall"

    @staticmethod
    def formula(tp: int, fp: int, fn: int) -> float:
        return tp / (tp + fn)


class F1Score(Metric):
    """The harmonic mean of a class's precision and recall, in one division."""

    name = "f1"

    @staticmethod
    def formula(tp: int, fp: int, fn: int) -> float:
        return 2 * tp / (2 * tp + fp + fn)


class FBetaScore(Metric):
    """F1 with recall weighing `beta` times as much as precision. At 0 it is precision, and it grows into recall."""

    name = "fbeta"

    def __init__(
        self, beta: float, averaging: Averaging = Averaging.MACRO, dim: int = -1, threshold: float | None = None
    ) -> None:
        if not 0 <= beta < math.inf:
            raise RefusedError("fbeta", f"Beta is {beta}: pass a finite number, 0 or more")
        super().__init__(averaging, dim, threshold)
        self.beta = float(beta)

    def formula(self, tp: int, fp: int, fn: int) -> float:
        beta = min(self.beta, 1e100)  # A larger one changes no digit of the value, but would overflow.
        weight = beta * beta
        return (1 + weight) * tp / ((1 + weight) * tp + weight * fn + fp)


class Accuracy(Metric):
    """Hits over samples. Pooled over the classes, tp is the hits and fn the misses."""

    name = "accuracy"
    formula = staticmethod(Recall.formula)

    def __init__(self, dim: int = -1, threshold: float | None = None) -> None:
        super().__init__(Averaging.MICRO, dim, threshold)


def precision(averaging: Averaging = Averaging.MACRO, dim: int = -1) -> Precision:
    return Precision(averaging, dim)


def recall(averaging: Averaging = Averaging.MACRO, dim: int = -1) -> Recall:
    return Recall(averaging, dim)


def f1_score(averaging: Averaging = Averaging.MACRO, dim: int = -1) -> F1Score:
    return F1Score(averaging, dim)


def fbeta_score(beta: float, averaging: Averaging = Averaging.MACRO, dim: int = -1) -> FBetaScore:
    return FBetaScore(beta, averaging, dim)


def accuracy(dim: int = -1, threshold: float | None = None) -> Accuracy:
    return Accuracy(dim, threshold)


def binary_precision(threshold: float = 0.5) -> Precision:
    return Precision(Averaging.BINARY, threshold=threshold)


def binary_recall(threshold: float = 0.5) -> Recall:
    return Recall(Averaging.BINARY, threshold=threshold)


def binary_f1_score(threshold: float = 0.5) -> F1Score:
    return F1Score(Averaging.BINARY, threshold=threshold)


def binary_fbeta_score(beta: float, threshold: float = 0.5) -> FBetaScore:
    return FBetaScore(beta, Averaging.BINARY, threshold=threshold)


def binary_accuracy(threshold: float = 0.5) -> Accuracy:
    return Accuracy(threshold=threshold)
