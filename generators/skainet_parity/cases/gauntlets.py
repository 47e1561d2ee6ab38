"""Batches of any length or width whose samples each trip a common fault, in a few tiles."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from skainet_parity.cases.notation import INF, above, indices, one_hot_rows, times, update
from skainet_parity.fixtures.model import Dtype, Item, Step, Tensor

THRESHOLD = 0.25


class Sample(NamedTuple):
    scores: Sequence[float]
    target: int
    soft: Sequence[float] = ()
    """The same target as a soft label."""


Gauntlet = Sequence[Sample]
"""A plain miss, then seven hard samples. Seven divides no block, so each meets every lane.

The last is a tie with target 1, since binary averaging would not miss a lost true negative.
"""


def argmax_of_three(dtype: Dtype = "fp32") -> Gauntlet:
    low, high = _neighbours(1, dtype)
    lowest = [-3, -2, -1] if dtype == "fp16" else [-3e38, -2e38, -1e38]
    return [
        Sample([1, 0, 0], 2, [0, 0, 1]),
        Sample([1, 3, 2], 1, [0.25, 0.375, 0.375]),
        Sample(lowest, 2, [0, low, high]),
        Sample([-INF, -INF, -INF], 0, [0.5, 0.25, 0.25]),
        Sample([0, low, high], 2, [-3, -2, -1]),
        Sample([50, INF, INF], 1, [-1, -0.0, 0]),
        Sample([1, 1, 0], 1, [1, 3, 2]),
        Sample([-1, -0.0, 0], 1, [0, 1, 0]),
    ]


ARGMAX_OF_TWO: Gauntlet = [
    Sample([0, 1], 0),
    Sample([0.125, 0.25], 1),
    Sample([-2, -1], 1),
    Sample([-INF, -INF], 1),
    Sample([0.875, 0.75], 0),
    Sample([1, 0], 0),
    Sample([1, above(1)], 1),
    Sample([-0.0, 0], 1),
]


def thresholded(columns: int, dtype: Dtype = "fp32") -> Gauntlet:
    """For THRESHOLD. A first column contradicts the second, and so does thresholding the soft label."""
    equal, just_above = _neighbours(THRESHOLD, dtype)
    pairs = [(1, 0), (just_above, 1), (-3, 0), (2, 1), (0.125, 0), (INF, 1), (0, 0), (equal, 1)]
    return [
        Sample([INF if score > THRESHOLD else -9, score][-columns:], target, [0, 0.125] if target else [0.75, 0.75])
        for score, target in pairs
    ]


def _neighbours(value: float, dtype: Dtype) -> tuple[float, float]:
    """Half precision gets a wider step, which still prints exactly."""
    return value, value * 1.125 if dtype == "fp16" else above(value)


def long_batch(
    gauntlet: Gauntlet, *samples: int, dim: int = -1, dtype: Dtype = "fp32", soft: Dtype | None = None, **how: Any
) -> Step:
    """Misses, then the hard samples over and over, so that no part of the batch can stand in for another."""
    axis = dim % (len(samples) + 1)
    entries = math.prod(samples[:axis]) if axis < len(samples) else 1
    length = math.prod(samples) // entries

    def tiled(rows: Sequence[Sequence[float]], entry: int) -> list[Item]:
        rounds = max(1, length * (2 + entry) // 28)
        return times(length - 7 * rounds, *rows[0]) + times(rounds, *(number for row in rows[1:] for number in row))

    def tensor(rows: Sequence[Sequence[float]], dtype: Dtype) -> Tensor:
        columns = len(rows[0])
        planes = [rows] if axis == len(samples) else [[[row[index]] for row in rows] for index in range(columns)]
        data = [item for entry in range(entries) for plane in planes for item in tiled(plane, entry)]
        return Tensor(dtype=dtype, shape=[*samples[:axis], columns, *samples[axis:]], data=data)

    if soft:
        targets = tensor([sample.soft for sample in gauntlet], soft)
    else:
        classes = [item for entry in range(entries) for item in tiled([[each.target] for each in gauntlet], entry)]
        targets = Tensor(dtype="int32", shape=list(samples), data=classes)
    return update(tensor([sample.scores for sample in gauntlet], dtype), targets, **how)


class _WideRow(NamedTuple):
    background: float
    peaks: dict[int, float]
    other_side: int
    """The class that the other tensor gives this sample."""


def wide_batch(columns: int, dtype: Dtype = "fp32", soft: bool = False, dim: int = -1) -> Step:
    """Three hits and a miss. With `soft`, the hard rows are the targets. With `dim` 0, the classes come first."""
    last, middle = columns - 1, columns // 2
    rows = [
        _WideRow(-2, {last: -1}, last),
        _WideRow(0, {7: 1, middle: 1, last // 8 * 8: 1}, 7),
        _WideRow(-1, {last - 1: -0.0, last: 0}, last - 1),
        _WideRow(0, {0: 1, middle: 3, last: 2}, 0),
    ]
    if dim == 0:
        hard = Tensor(dtype=dtype, shape=[columns, len(rows)], data=_interleaved(rows, columns))
    else:
        data = [item for row in rows for item in _interleaved([row], columns)]
        hard = Tensor(dtype=dtype, shape=[len(rows), columns], data=data)
    others: list[Item] = [row.other_side for row in rows]
    return update(one_hot_rows(others, columns, dtype), hard) if soft else update(hard, indices(others))


def _interleaved(rows: Sequence[_WideRow], columns: int) -> list[Item]:
    """Column by column, with a tile for each stretch in which no row peaks."""
    items: list[Item] = []
    done = 0
    for column in sorted({column for row in rows for column in row.peaks}):
        items += times(column - done, *(row.background for row in rows))
        items += [row.peaks.get(column, row.background) for row in rows]
        done = column + 1
    return items + times(columns - done, *(row.background for row in rows))
