"""Draws sequences that favour ties, boundaries, odd shapes and absent classes."""

import math
import random
from collections.abc import Iterator
from typing import Any

import numpy as np

from skainet_parity.fixtures.model import Case
from skainet_parity.fuzz.sequence import Batch, Call, Sequence
from skainet_reference.kernels import Array

_FLOAT = np.finfo(np.float32)
_THRESHOLDS = [0.5, 0.5, 0.5, 0.0, -0.0, 0.1, 0.3, 0.7, 1.0, -1.5, 40.0]
_EXTREMES = [0.0, -0.0, math.inf, -math.inf, _FLOAT.max, _FLOAT.min, _FLOAT.smallest_subnormal, 1e-20, 1.0, -1.0]


def draw(seed: int, hazards: bool) -> Iterator[tuple[Sequence, Case]]:
    """An endless stream, the same for each seed."""
    drawer = _Drawer(seed, hazards)
    while True:
        sequence = drawer.sequence()
        if case := sequence.case(hazards):
            yield sequence, case


class _Drawer:
    def __init__(self, seed: int, hazards: bool) -> None:
        self._random = random.Random(seed).random  # The one stream that Python promises to keep.
        self._hazards = hazards

    def _chance(self, share: float) -> bool:
        return self._random() < share

    def _below(self, bound: int) -> int:
        return int(self._random() * bound)

    def _pick(self, options: list[Any]) -> Any:
        return options[self._below(len(options))]

    def sequence(self) -> Sequence:
        dim = self._pick([-1, -1, -1, -1, 0, 1, 1, 2, -2, -3])
        threshold = None
        if self._chance(0.45):
            threshold = float(np.float32(self._pick(_THRESHOLDS) if self._chance(0.8) else self._random()))
        columns = self._columns(threshold)
        calls: list[Call] = []
        for _ in range(1 + self._below(self._pick([3, 6, 6, 16]))):
            if self._chance(0.7):
                columns = self._columns(threshold) if self._chance(0.25) else columns
                calls.append(self._batch(dim, threshold, columns))
            else:
                calls.append(self._pick(["compute", "compute", "reset"]))
        return Sequence(dim, threshold, tuple(calls))

    def _columns(self, threshold: float | None) -> int:
        if self._hazards and self._chance(0.05):
            return self._below(2)
        if threshold is not None and self._chance(0.75):
            return 1 + self._below(2)
        return 2 + self._below(self._pick([2, 4, 4, 4, 40]))

    def _batch(self, dim: int, threshold: float | None, columns: int) -> Batch:
        rank = max(self._pick([1, 2, 2, 2, 2, 2, 3, 3, 4]), dim + 1, -dim)
        largest = self._pick([3, 3, 6, 6, 6, 70]) if rank == 2 and columns < 6 else 3
        samples = [0 if self._chance(0.03) else 1 + self._below(largest) for _ in range(rank - 1)]
        shape = (*samples[: dim % rank], columns, *samples[dim % rank :])
        scores = self._floats(shape, threshold)
        if columns > 2 and self._chance(0.3):  # Ties alone would seldom let a late column win.
            for position in np.ndindex(*samples):
                np.moveaxis(scores, dim, -1)[position][self._pick([columns - 1, self._below(columns)])] = 2000
        if self._chance(0.3) and (self._hazards or (columns > 1 and (rank > 1 or threshold is None))):
            targets = self._floats(shape, threshold)
        else:
            present = [self._below(max(columns, 2)) for _ in range(1 + self._below(columns + 2))]
            targets = np.array([self._pick(present) for _ in range(math.prod(samples))], dtype=np.int32).reshape(
                samples
            )
            if columns > 2 and self._chance(0.4):  # Chance alone gives few hits among many classes.
                hits = np.array([self._chance(0.6) for _ in range(targets.size)], dtype=bool).reshape(samples)
                targets = np.where(hits, scores.argmax(dim), targets).astype(np.int32)
        batch = Batch(scores, targets, for_batch=self._chance(0.1))
        return self._spoiled(batch) if self._chance(0.15 if self._hazards else 0.06) else batch

    def _floats(self, shape: tuple[int, ...], threshold: float | None) -> Array:
        centre = np.float32(self._random() if threshold is None else threshold)
        neighbours = [centre, *(np.nextafter(centre, np.float32(side)) for side in (math.inf, -math.inf))]
        pool = self._pick([[0, 1], [-2, -1, 0, 0.5, 1, 2], neighbours, [*neighbours, *_EXTREMES], None])
        scale = self._pick([1, 1, 10, 1000])
        values = [self._pick(pool) if pool else (self._random() - 0.3) * scale for _ in range(math.prod(shape))]
        with np.errstate(over="ignore"):
            return (
                np.array(values, dtype=np.float32)
                .astype(np.float16 if self._chance(0.15) else np.float32)
                .reshape(shape)
            )

    def _spoiled(self, batch: Batch) -> Batch:
        """Most of these must be refused. The reference decides which."""
        scores, targets = batch.scores.copy(), batch.targets.copy()
        match self._below(7 if self._hazards else 5):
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
                scores.flat[self._below(scores.size)] = math.nan
            case 6 if targets.size:
                targets.flat[self._below(targets.size)] = math.nan if batch.soft else self._pick([-100, -1, 2, 3, 257])
        return Batch(scores, targets, batch.for_batch)
