"""Faults that need many updates or resets: flushes, windows, and counters of generations."""

from collections.abc import Iterator
from typing import Any

from skainet_parity.faults.computing import Caching
from skainet_parity.faults.fault import Fault, fault
from skainet_parity.faults.model import ModelAccumulator, Totals, add
from skainet_parity.fixtures.model import Tensor


class _Logging(ModelAccumulator):
    """Keeps each batch since the last reset, with the numbers of the updates that brought it, from 0."""

    log: tuple[tuple[Totals, range], ...] = ()

    @property
    def updates(self) -> int:
        return self.log[-1][1].stop if self.log else 0

    def update(self, predictions: Tensor, targets: Tensor) -> None:
        self.log += ((self.count(predictions, targets), range(self.updates, self.updates + self.times)),)

    def counted_times(self, numbers: range) -> int:
        return len(numbers)

    def counts(self) -> Totals:
        totals: Totals = {}
        for batch, numbers in self.log:
            if times := self.counted_times(numbers):
                totals = add(totals, batch, times)
        return totals

    def reset(self) -> None:
        self.log = ()


def flush_faults(size: int) -> Iterator[Fault]:
    class DropsTheTrigger(_Logging):
        def counted_times(self, numbers: range) -> int:
            return len(numbers) - (numbers.stop // size - numbers.start // size)

    class CountsAFullBufferTwice(_Logging):
        def counted_times(self, numbers: range) -> int:
            buffered = range(max(numbers.start, self.updates - size), numbers.stop)
            return len(numbers) + (0 if self.updates % size else len(buffered))

    for name, summary, accumulator in [
        (f"flush-at-{size}-drops-an-update", f"every {size:,}th update is lost in a flush", DropsTheTrigger),
        (f"flush-at-{size}-counts-twice", f"after exactly {size:,} updates, they count twice", CountsAFullBufferTwice),
    ]:
        yield fault(name, "state", summary, accumulator).large()


def window_of(size: int) -> Fault:
    class Window(_Logging):
        def counted_times(self, numbers: range) -> int:
            return len(range(max(numbers.start, self.updates - size), numbers.stop))

    return fault(f"window-of-{size}-updates", "state", f"only the last {size:,} updates count", Window).large()


def _generations(cycle: int) -> Fault:
    class Stamped(ModelAccumulator):
        """Reset only starts a new generation, and a class counts if it has that generation's stamp."""

        stamps: tuple[tuple[int, int], ...] = ()

        def update(self, predictions: Tensor, targets: Tensor) -> None:
            batch = self.count(predictions, targets)
            self.totals |= add(self.counts(), batch, self.times)
            self.stamps += tuple((label, self.resets % cycle) for label in batch)

        def counts(self) -> Totals:
            return {k: self.totals[k] for k, stamp in dict(self.stamps).items() if stamp == self.resets % cycle}

        def reset(self) -> None:
            pass

    summary = f"counts come back after {cycle:,} resets, when their generation number recurs"
    return fault(f"generation-wraps-at-{cycle}", "state", summary, Stamped).large()


def _cache_version(cycle: int) -> Fault:
    class Versioned(Caching):
        pending = 0

        def update(self, predictions: Any, targets: Any) -> None:
            super().update(predictions, targets)
            self.pending += self.accumulator.times

        def compute(self) -> float:
            if self.pending % cycle:
                self.cached = None
            self.pending = 0
            return super().compute()

        def reset(self) -> None:
            super().reset()
            self.cached = None

    summary = f"a cached result is taken for current after {cycle:,} updates"
    return fault(f"cache-version-wraps-at-{cycle}", "state", summary, Versioned).large()


FAULTS = [
    *(each for size in (256, 1000, 65_536) for each in flush_faults(size)),
    *map(window_of, (256, 1000, 65_536, 2**20)),
    *map(_generations, (2**8, 2**16)),
    *map(_cache_version, (2**8, 2**16, 2**32)),
]
