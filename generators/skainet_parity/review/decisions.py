"""A table of samples, each with the numbers that decide its classes."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice

import numpy as np

from skainet_parity.base.text import listed
from skainet_parity.fixtures.tensors import shortest
from skainet_parity.review.blocks import Grid
from skainet_parity.review.pairs import Pairs, pairs_of
from skainet_reference.primitives import Array

MOST_SAMPLES = 20
_MOST_COLUMNS = 8
_MOST_TIED = 4
_SEARCHED_SCORES = 2**20  # At each end of a batch. A larger one is made of repeats.
_CLOSE = 1e-6


@dataclass(frozen=True)
class Decisions:
    rows: Sequence[int] | Array
    predicted: Array
    targets: Array
    scores: Array | None = None
    threshold: float | None = None
    float_targets: Array | None = None
    names: Mapping[int, str] = field(default_factory=dict)

    @cached_property
    def pairs(self) -> Pairs:
        return pairs_of(self.targets, self.predicted)

    def first(self) -> Grid:
        return self._grid(range(min(len(self.rows), MOST_SAMPLES)), "the first")

    def telling(self, most: int) -> Grid:
        """All samples if they fit. Otherwise close calls, then one of each outcome, the rarest first."""
        if len(self.rows) <= most:
            return self._grid(range(len(self.rows)), "")
        rarest = sorted(self.pairs, key=self.pairs.__getitem__)[:most]
        outcomes = (int(((self.targets == t) & (self.predicted == p)).argmax()) for t, p in rarest)
        chosen = dict.fromkeys(chain(islice(self._close_calls(), most - 1), outcomes, [len(self.rows) - 1]))
        return self._grid(sorted(islice(chosen, most)), "the most telling")

    def _close_calls(self) -> Iterator[int]:
        """Samples that tie or nearly so, in the scores or in the targets. A repeated one comes once."""
        assert self.scores is not None
        reach, total = _SEARCHED_SCORES // self.scores.shape[1] + 1, len(self.rows)
        searched = np.r_[: min(reach, total), max(reach, total - reach) : total]
        sides = [(self.scores[searched], self._threshold)]
        if self.float_targets is not None:
            sides.append((self.float_targets[searched], self._target_threshold))
        close = np.flatnonzero(np.logical_or.reduce([_is_close(*side) for side in sides]))
        contents = np.column_stack([self.targets[searched][close], *(values[close] for values, _ in sides)])
        while close.size:
            yield int(searched[close[0]])
            differing = (contents != contents[0]).any(axis=1)
            close, contents = close[differing], contents[differing]

    @property
    def _threshold(self) -> float | None:
        return self.threshold if self.scores is not None and self.scores.shape[1] <= 2 else None

    @property
    def _target_threshold(self) -> float | None:
        return 0.5 if self.float_targets is not None and self.float_targets.shape[1] == 1 else None

    def _grid(self, chosen: Sequence[int], which: str) -> Grid:
        rows = list(map(self._cells, chosen))
        caption = (
            "Samples" if len(chosen) == len(self.rows) else f"Samples, {which} {len(chosen)} of {len(self.rows):,}"
        )
        return Grid(caption, list(rows[0]), [list(row.values()) for row in rows])

    def _cells(self, index: int) -> dict[str, str]:
        predicted, target = int(self.predicted[index]), int(self.targets[index])
        guess, truth = (self.names.get(label, str(label)) for label in (predicted, target))
        cells = {"row": str(self.rows[index])}
        if self.scores is not None:
            cells["scores"] = _row(self.scores[index], {predicted, target})
            cells["decided by"] = _reason(self.scores[index], self._threshold, predicted)
        cells["predicted"] = guess
        if self.float_targets is not None:
            cells["targets"] = _row(self.float_targets[index], {predicted, target})
            cells["target decided by"] = _reason(self.float_targets[index], self._target_threshold, target)
        outcome = f"hit: tp for {truth}" if predicted == target else f"miss: fp for {guess}, fn for {truth}"
        return cells | {"target": truth, "counts as": outcome}


def _is_close(values: Array, threshold: float | None) -> Array:
    wide = values.astype(np.float32)
    if threshold is not None:
        return np.isclose(wide[:, -1], threshold, rtol=_CLOSE, atol=_CLOSE)
    near_largest = np.isclose(wide, wide.max(axis=1, keepdims=True), rtol=_CLOSE, atol=_CLOSE)
    return np.asarray(near_largest.sum(axis=1) > 1)


def _number(value: np.floating) -> str:
    return repr(float(shortest(value)))


def _tied(row: Array) -> list[int]:
    return [int(column) for column in np.flatnonzero(row == row.max())]


def _row(row: Array, classes: Collection[int]) -> str:
    """A long row keeps its ends, the sample's classes, the ties and the runner-up, each with its column."""
    if len(row) <= _MOST_COLUMNS:
        return f"[{', '.join(map(_number, row))}]"
    tied = _tied(row)
    runner_up = int(np.where(row == row.max(), -np.inf, row).argmax())
    cells, previous = [], -1
    for column in sorted({0, len(row) - 1, *classes, *tied[:_MOST_TIED], tied[-1], runner_up}):
        if column > previous + 1:
            cells.append("...")
        cells.append(f"{column}: {_number(row[column])}")
        previous = column
    return f"[{', '.join(cells)}]"


def _reason(row: Array, threshold: float | None, winner: int) -> str:
    if threshold is not None:
        # In the threshold's own precision, or a float16 score would seem to equal it.
        score = row[-1].astype(np.promote_types(row.dtype, np.float32))
        return f"{_number(score)} {'>' if winner else '<='} {threshold}"
    if len(tied := _tied(row)) > 1:
        return f"first largest: {_number(row[winner])}, a tie of columns {listed(tied, _MOST_TIED)}"
    return f"largest: {_number(row[winner])}"
