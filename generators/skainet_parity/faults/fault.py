"""What a fault is, and the arithmetic that several kinds share."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from skainet_parity.base.metrics import READINGS, Reading
from skainet_parity.faults.model import COUNTING_STEPS, SOUND, Layout, ModelAccumulator, ModelMetric, Steps
from skainet_parity.faults.remedies import remedy_for
from skainet_reference.primitives import Array


@dataclass(frozen=True)
class Fault:
    name: str
    rule: str
    summary: str
    """Completes "behaves like: ..."."""
    steps: Steps = SOUND
    accumulator: type[ModelAccumulator] = ModelAccumulator
    metric: type[ModelMetric] = ModelMetric
    readings: tuple[Reading, ...] = READINGS
    needs_size: bool = False
    """It takes more samples, classes or updates than a reader would write out."""
    targets: tuple[str, ...] = ()
    """The only Kotlin targets that can have it, if not all can."""

    @property
    def remedy(self) -> str:
        """What to change in the port."""
        return remedy_for(self.name)

    @cached_property
    def only_miscounts_batches(self) -> bool:
        mended = replace(self.steps, **{step: getattr(SOUND, step) for step in COUNTING_STEPS})
        return self.accumulator is ModelAccumulator and self.metric is ModelMetric and mended == SOUND

    def only(self, *words: str) -> "Fault":
        """The same fault in just the metrics or averagings named."""
        return replace(self, readings=tuple(reading for reading in self.readings if set(words) & set(reading)))

    def large(self, when: Callable[[Layout], bool] = SOUND.when) -> "Fault":
        """The same fault, which needs size, in just the batches that `when` picks."""
        return replace(self, needs_size=True, steps=replace(self.steps, when=when))


def fault(name: str, rule: str, summary: str, part: type[Any] = ModelMetric, **steps: Any) -> Fault:
    """`part` is a faulty accumulator or metric."""
    accumulator, metric = (part, ModelMetric) if issubclass(part, ModelAccumulator) else (ModelAccumulator, part)
    return Fault(name, rule, summary, Steps(**steps), accumulator, metric)


def rows(values: Array) -> Array:
    """One sample a row."""
    return values.reshape(-1, values.shape[-1])


def finite(values: Array) -> Array:
    """A NaN that a fault's own arithmetic makes loses every comparison; it is not refused."""
    return np.where(np.isnan(values), -np.inf, values)


def signed(value: Any, bits: int) -> Any:
    """What is left of an integer in a signed type of so many bits."""
    return (value + 2 ** (bits - 1)) % 2**bits - 2 ** (bits - 1)
