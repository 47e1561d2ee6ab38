"""Draws sequences that favour ties, boundaries, odd shapes and absent classes, and now and then a large one."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from skainet_parity.base.metrics import READINGS, Reading
from skainet_parity.fuzz.batch import Batch
from skainet_parity.fuzz.dice import Dice
from skainet_parity.fuzz.ladder import grown
from skainet_parity.fuzz.sequence import Action, Sequence
from skainet_reference.primitives import Array

_FLOAT = np.finfo(np.float32)
_THRESHOLDS = [0.5, 0.5, 0.5, 0.0, -0.0, 0.1, 0.3, 0.7, 1.0, -1.5, 40.0]
_BETAS = [0.0, 0.1, 0.5, 1.0, 1.5, 2.0, 2.0, 3.0, 1e-9, 1e9, 1e-100, 1e100]
_LARGE_SHARE = 0.05
_EXTREMES: list[Any] = [
    0.0,
    -0.0,
    math.inf,
    -math.inf,
    _FLOAT.max,
    _FLOAT.min,
    _FLOAT.smallest_subnormal,
    1e-20,
    1.0,
    -1.0,
]


def draw(seed: int, hazards: bool, readings: tuple[Reading, ...] = READINGS) -> Iterator[Sequence]:
    """An endless stream. The seed fixes its calls, whichever readings a port has."""
    drawer = _Drawer(seed, hazards, readings)
    while True:
        yield drawer.sequence()


class _Drawer(Dice):
    def __init__(self, seed: int, hazards: bool, readings: tuple[Reading, ...]) -> None:
        super().__init__(seed)
        self._hazards = hazards
        self._readings = readings

    def sequence(self) -> Sequence:
        dim = self.pick([-1, -1, -1, -1, 0, 1, 1, 2, -2, -3])
        threshold = None
        if self.chance(0.45):
            threshold = float(np.float32(self.pick(_THRESHOLDS) if self.chance(0.8) else self.fraction()))
        columns = self._columns(threshold)
        large = self.chance(_LARGE_SHARE)
        half_share = 0.4 if large else 0.15
        actions: list[Action] = []
        for _ in range(1 + self.below(self.pick([3, 6, 6, 16]))):
            if self.chance(0.7):
                columns = self._columns(threshold) if self.chance(0.25) else columns
                actions.append(self._batch(dim, threshold, columns, half_share))
            else:
                actions.append("reset" if self.chance(1 / 3) else "compute")
        readings = self._readings
        if large:
            batch = grown(self._batch(dim, threshold, columns, half_share), dim, self)
            place = self.below(len(actions) + 1)
            actions[place:place] = [batch, "compute"]
            # Each reading has an instance that reads the whole batch, so a few of them stand for all.
            readings = tuple(dict.fromkeys([readings[0], self.pick(readings), self.pick(readings)]))
        beta = self.pick(_BETAS) if self.chance(0.7) else round(10 ** (4 * self.fraction() - 2), 4)
        return Sequence(dim, threshold, tuple(actions), beta, readings)

    def _columns(self, threshold: float | None) -> int:
        if self._hazards and self.chance(0.05):
            return self.below(2)
        if threshold is not None and self.chance(0.75):
            return 1 + self.below(2)
        return 2 + self.below(self.pick([2, 4, 4, 4, 40]))

    def _batch(self, dim: int, threshold: float | None, columns: int, half_share: float) -> Batch:
        rank = max(self.pick([1, 2, 2, 2, 2, 2, 3, 3, 4]), dim + 1, -dim)
        largest = self.pick([3, 3, 6, 6, 6, 70]) if rank == 2 and columns < 6 else 3
        samples = [0 if self.chance(0.03) else 1 + self.below(largest) for _ in range(rank - 1)]
        shape = (*samples[: dim % rank], columns, *samples[dim % rank :])
        scores = self._floats(shape, threshold, half_share)
        if columns > 2 and self.chance(0.3):  # Ties alone would seldom let a late column win.
            for position in np.ndindex(*samples):
                np.moveaxis(scores, dim, -1)[position][self.pick([columns - 1, self.below(columns)])] = 2000
        if self.chance(0.3) and (self._hazards or (columns > 1 and (rank > 1 or threshold is None))):
            targets = self._floats(shape, threshold, half_share)
        else:
            present = [self.below(max(columns, 2)) for _ in range(1 + self.below(columns + 2))]
            targets = np.array([self.pick(present) for _ in range(math.prod(samples))], dtype=np.int32).reshape(samples)
            if columns > 2 and self.chance(0.4):  # Chance alone gives few hits among many classes.
                hits = np.array([self.chance(0.6) for _ in range(targets.size)], dtype=bool).reshape(samples)
                targets = np.where(hits, scores.argmax(dim), targets).astype(np.int32)
        batch = Batch(scores, targets, for_batch=self.chance(0.1), view=self.chance(0.05))
        return self._spoiled(batch) if self.chance(0.15 if self._hazards else 0.06) else batch

    def _floats(self, shape: tuple[int, ...], threshold: float | None, half_share: float) -> Array:
        centre = np.float32(self.fraction() if threshold is None else threshold)
        neighbours = [centre, *(np.nextafter(centre, np.float32(side)) for side in (math.inf, -math.inf))]
        pool = self.pick([[0, 1], [-2, -1, 0, 0.5, 1, 2], neighbours, [*neighbours, *_EXTREMES], None])
        scale = self.pick([1, 1, 10, 1000])
        values = [self.pick(pool) if pool else (self.fraction() - 0.3) * scale for _ in range(math.prod(shape))]
        with np.errstate(over="ignore"):
            return (
                np.array(values, dtype=np.float32)
                .astype(np.float16 if self.chance(half_share) else np.float32)
                .reshape(shape)
            )

    def _spoiled(self, batch: Batch) -> Batch:
        """Most of these must be refused. The reference decides which."""
        scores, targets = batch.scores.copy(), batch.targets.copy()
        match self.below(7 if self._hazards else 5):
            case 0:
                targets = targets[..., np.newaxis]
            case 1:
                targets = np.concatenate([np.atleast_1d(targets)] * 2)
            case 2:
                targets = targets.T if targets.ndim > 1 else targets.ravel()[1:]
            case 3:
                scores = (scores > 0).astype(np.int32)
            case 4:
                scores = np.asarray(scores.ravel()[:3])
            case 5 if scores.size:
                scores.flat[self.below(scores.size)] = math.nan
            case 6 if targets.size:
                targets.flat[self.below(targets.size)] = math.nan if batch.soft else self.pick([-100, -1, 2, 3, 257])
        return replace(batch, scores=scores, targets=targets)
