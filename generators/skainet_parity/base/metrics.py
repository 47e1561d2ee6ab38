"""The one table of metrics and averagings. Every other stage loops over it.

A `tolerance` is in units of 2**-53, and docs/contract.md derives each. Without one, a value must have the same bits.
"""

from collections.abc import Collection
from typing import NamedTuple


class MetricKind(NamedTuple):
    key: str
    """Its key in fixtures, and its `name` in a port."""
    class_name: str
    """Its class, in Kotlin and in the reference."""
    averaged: bool = True
    takes_beta: bool = False
    optional: bool = False
    """A port may lack it. The contract then gives it no factories."""
    tolerance: int = 0

    @property
    def factory(self) -> str:
        return self.class_name[0].lower() + self.class_name[1:]

    @property
    def binary_factory(self) -> str:
        return f"binary{self.class_name}"

    @property
    def kotlin_names(self) -> tuple[str, ...]:
        return (self.class_name,) if self.optional else (self.class_name, self.factory, self.binary_factory)


class AveragingKind(NamedTuple):
    key: str
    optional: bool = False
    tolerance: int = 0
    """If it has one, each class that is summed adds 1."""

    @property
    def kotlin_name(self) -> str:
        return f"Averaging.{self.key.upper()}"


_METRICS = (
    MetricKind("accuracy", "Accuracy", averaged=False),
    MetricKind("precision", "Precision"),
    MetricKind("recall", "Recall"),
    MetricKind("f1", "F1Score"),
    MetricKind("fbeta", "FBetaScore", takes_beta=True, optional=True, tolerance=20),
)
_AVERAGINGS = (
    AveragingKind("macro", tolerance=4),
    AveragingKind("micro"),
    AveragingKind("binary"),
    AveragingKind("weighted", optional=True, tolerance=8),
)

METRICS = {kind.key: kind for kind in _METRICS}
AVERAGINGS = {kind.key: kind for kind in _AVERAGINGS}
AVERAGED_METRICS = tuple(kind.key for kind in _METRICS if kind.averaged)
DEFAULT_BETA = 2.0


class Reading(NamedTuple):
    """One number that a port gives: a metric under an averaging. Accuracy has no averaging."""

    metric: str
    averaging: str = ""

    def __str__(self) -> str:
        return f"{self.averaging} {self.metric}".strip()

    def is_given_by(self, kotlin_names: Collection[str]) -> bool:
        """Whether a port with these names has a way to give it."""
        return any(name in kotlin_names for name in METRICS[self.metric].kotlin_names) and (
            not self.averaging or AVERAGINGS[self.averaging].kotlin_name in kotlin_names
        )


ACCURACY = Reading("accuracy")
READINGS = (ACCURACY, *(Reading(metric, how) for how in AVERAGINGS for metric in AVERAGED_METRICS))
