"""The four metrics, a formula each, and their factories. Rules: formulas, for-batch."""

from abc import ABC, abstractmethod
from typing import ClassVar

from numpy.typing import ArrayLike

from skainet_reference.accumulator import ConfusionMatrixAccumulator
from skainet_reference.averaging import Averaging, reduce


class Metric(ABC):
    """One accumulator and one formula."""

    name: ClassVar[str]

    def __init__(self, averaging: Averaging = Averaging.MACRO, dim: int = -1, threshold: float | None = None) -> None:
        self.averaging = Averaging(averaging)
        self.accumulator = ConfusionMatrixAccumulator(dim, threshold)

    @staticmethod
    @abstractmethod
    def formula(tp: int, fp: int, fn: int) -> float:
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


def accuracy(dim: int = -1, threshold: float | None = None) -> Accuracy:
    return Accuracy(dim, threshold)


def binary_precision(threshold: float = 0.5) -> Precision:
    return Precision(Averaging.BINARY, threshold=threshold)


def binary_recall(threshold: float = 0.5) -> Recall:
    return Recall(Averaging.BINARY, threshold=threshold)


def binary_f1_score(threshold: float = 0.5) -> F1Score:
    return F1Score(Averaging.BINARY, threshold=threshold)


def binary_accuracy(threshold: float = 0.5) -> Accuracy:
    return Accuracy(threshold=threshold)
