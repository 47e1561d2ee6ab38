"""Counts pairs of integers, in memory that grows with the distinct integers and not with their square."""

import math
from collections.abc import Callable
from itertools import islice

import numpy as np

from skainet_reference.primitives.cutting import BLOCK_ROWS, Array, Block, blocks, in_threads, usable_cores
from skainet_reference.primitives.extremes import largest

ENOUGH_PAIRS = 16_384  # Fewer wait to be counted together, which spares NumPy calls.
_WORK_A_THREAD = 1 << 21  # In values read. For less, starting a thread costs more than it saves.
_WORK_A_ROW = 16


class CrossTable:
    """`table = np.zeros((n, n), dtype=int)` for any n, of which only the margins can be read."""

    def __init__(self) -> None:
        self._margins: Array = np.zeros((0, 4), dtype=np.int64)
        self._waiting: list[tuple[Array, Array]] = []
        self._waiting_pairs = 0

    def add(self, rows: Array, columns: Array) -> None:
        """`np.add.at(table, (rows, columns), 1)`, for flat arrays of integers from 0."""
        enough = max(ENOUGH_PAIRS, 4 * len(self._margins))  # Counting also rewrites the margins.
        if len(rows) >= enough:
            self._add_margins(_margins_of(rows.astype(np.int64, copy=False), columns.astype(np.int64, copy=False)))
        elif len(rows):
            self._waiting.append((rows.astype(np.int64), columns.astype(np.int64)))
            self._waiting_pairs += len(rows)
            if self._waiting_pairs >= enough or len(self._waiting) >= enough // 64:
                self._count_waiting()

    def add_by_blocks(self, pairs_in: Callable[[Block], tuple[Array, Array]], shape: tuple[int, ...]) -> None:
        """`self.add(*pairs_in((...,)))`, where `pairs_in` gives a pair for each row of a block of this shape.

        As in that line, nothing is added if `pairs_in` raises.
        """
        rows, width = math.prod(shape[:-1]), shape[-1]
        threads_worth = rows * (width + _WORK_A_ROW) // _WORK_A_THREAD
        if rows <= BLOCK_ROWS and threads_worth < 2:
            self.add(*pairs_in((...,)))
            return
        threads = max(1, min(usable_cores(), threads_worth, rows))
        equal_blocks = threads * math.ceil(rows / (threads * BLOCK_ROWS))
        block_values = math.ceil(rows / equal_blocks) * width

        def count_share(thread: int) -> CrossTable:
            share = CrossTable()
            for block in islice(blocks(shape, block_values), thread, None, threads):
                share.add(*pairs_in(block))
            return share

        for share in in_threads(count_share, range(threads)):
            self.merge(share)

    def merge(self, other: "CrossTable") -> None:
        """`table += other`."""
        if len(other._margins):
            self._add_margins(other._margins)
        for pairs in other._waiting.copy():  # `other` may be this table.
            self.add(*pairs)

    def margins(self) -> list[list[int]]:
        """`[[i, table[i, i], table[i].sum(), table[:, i].sum()] for i in np.unique(table.nonzero())]`."""
        self._count_waiting()
        margins: list[list[int]] = self._margins.tolist()
        return margins

    def _count_waiting(self) -> None:
        if self._waiting:
            self._add_margins(_margins_of(*map(np.concatenate, zip(*self._waiting, strict=True))))
        self._waiting, self._waiting_pairs = [], 0

    def _add_margins(self, more: Array) -> None:
        if not len(self._margins):
            self._margins = more  # It may be shared: margins are replaced, never written to.
            return
        if int(self._margins[:, 2].sum()) + int(more[:, 2].sum()) > np.iinfo(np.int64).max:
            more = more.astype(object)  # Python's integers do not wrap.
        if np.array_equal(more[:, 0], self._margins[:, 0]):
            self._margins = np.column_stack([more[:, 0], self._margins[:, 1:] + more[:, 1:]])
            return
        both = np.concatenate([self._margins, more])
        both = both[both[:, 0].argsort(kind="stable")]
        firsts = np.flatnonzero(np.diff(both[:, 0], prepend=-1))
        self._margins = np.column_stack([both[firsts, 0], np.add.reduceat(both[:, 1:], firsts)])


def _margins_of(rows: Array, columns: Array) -> Array:
    size = max(largest(rows), largest(columns)) + 1
    if size > 8 * len(rows):  # Few of the integers occur: number those from 0.
        present, dense = np.unique([rows, columns], return_inverse=True)
        margins = _margins_of(*dense.reshape(2, -1))
        margins[:, 0] = present
        return margins
    if size * size <= len(rows):
        cells = rows * size
        cells += columns
        table = np.bincount(cells, minlength=size * size).reshape(size, size)
        diagonal, row_sums, column_sums = table.diagonal(), table.sum(1), table.sum(0)
    else:
        sides = rows.compress(rows == columns), rows, columns
        diagonal, row_sums, column_sums = (np.bincount(side, minlength=size) for side in sides)
    present = np.flatnonzero(row_sums + column_sums)
    return np.column_stack([present, diagonal[present], row_sums[present], column_sums[present]])
