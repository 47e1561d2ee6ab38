"""From pairs of predicted and target classes to per-class counts. Rule: counts."""

import numpy as np

from skainet_reference.averaging import ClassCounts
from skainet_reference.kernels import Array, largest

_COUNT_AT_SAMPLES = 16_384


class Tally:
    """Sums of tp, fp and fn. Small batches wait to be counted together, which spares NumPy calls."""

    def __init__(self) -> None:
        self._table: Array = np.zeros((0, 4), dtype=np.int64)  # Rows of class, tp, fp, fn.
        self._waiting: list[tuple[Array, Array]] = []
        self._waiting_samples = 0

    def add(self, predicted: Array, targets: Array) -> None:
        """Take over two flat arrays of classes."""
        self._waiting.append((predicted, targets))
        self._waiting_samples += len(targets)
        enough = max(_COUNT_AT_SAMPLES, 4 * len(self._table))  # Counting also rewrites the table.
        if self._waiting_samples >= enough or len(self._waiting) >= enough // 64:
            self._count_waiting()

    def merge(self, other: "Tally") -> None:
        other._count_waiting()
        self._add_rows(other._table)

    def counts(self) -> dict[int, ClassCounts]:
        self._count_waiting()
        return {label: ClassCounts(tp, fp, fn) for label, tp, fp, fn in self._table.tolist()}

    def _count_waiting(self) -> None:
        if self._waiting_samples:
            predicted, targets = (
                np.concatenate(side, dtype=np.int64, casting="unsafe") for side in zip(*self._waiting, strict=True)
            )
            self._add_rows(_count(predicted, targets))
        self._waiting, self._waiting_samples = [], 0

    def _add_rows(self, rows: Array) -> None:
        if np.array_equal(rows[:, 0], self._table[:, 0]):
            self._table[:, 1:] += rows[:, 1:]
            return
        both = np.concatenate([self._table, rows])
        both = both[both[:, 0].argsort(kind="stable")]
        firsts = np.flatnonzero(np.diff(both[:, 0], prepend=-1))
        self._table = np.column_stack([both[firsts, 0], np.add.reduceat(both[:, 1:], firsts)])


def _count(predicted: Array, targets: Array) -> Array:
    """A hit is one tp. A miss is one fp for the predicted class and one fn for the target class."""
    size = max(largest(predicted), largest(targets)) + 1
    if size > 8 * len(targets):  # Few of the classes occur: number those from 0.
        labels, dense = np.unique([predicted, targets], return_inverse=True)
        rows = _count(*dense.reshape(2, -1))
        rows[:, 0] = labels
        return rows
    if size * size <= len(targets):
        matrix = np.bincount(targets * size + predicted, minlength=size * size).reshape(size, size)
        hits, guessed, actual = matrix.diagonal(), matrix.sum(0), matrix.sum(1)
    else:
        sides = targets[predicted == targets], predicted, targets
        hits, guessed, actual = (np.bincount(side, minlength=size) for side in sides)
    rows = np.column_stack([np.arange(size), hits, guessed - hits, actual - hits])
    return rows.compress(guessed + actual > 0, axis=0)
