"""Cuts work into pieces, so that scratch memory stays small and several cores can share it."""

import math
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent import futures
from types import EllipsisType
from typing import Any, TypeVar

from numpy.typing import NDArray

Array = NDArray[Any]
Block = tuple[int | slice | EllipsisType, ...]
Item = TypeVar("Item")
Result = TypeVar("Result")

BLOCK_ROWS = 1 << 15
MOST_THREADS = 4  # The work is bound by memory, and each thread has scratch memory of its own.


def blocks(shape: tuple[int, ...], most_values: int = 1 << 21) -> Iterator[Block]:
    """`np.concatenate([a[block].ravel() for block in blocks(a.shape)])` is `a.ravel()`.

    A block is a view of whole rows, the last axis being the row. It has one row, or at most `most_values` values.
    """
    if len(shape) == 1:
        yield (...,)
        return
    room = max(1, min(BLOCK_ROWS, most_values // shape[-1]))
    step = room // max(1, math.prod(shape[1:-1]))
    if step:
        yield from ((slice(start, start + step),) for start in range(0, shape[0], step))
    else:
        yield from ((index, *rest) for index in range(shape[0]) for rest in blocks(shape[1:], most_values))


def usable_cores() -> int:
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(allowed or 1, MOST_THREADS)


def in_threads(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """`list(map(function, items))`, with a thread for each item. None outlives the call, so a fork is safe."""
    if len(items) < 2:
        return list(map(function, items))
    try:
        pool = futures.ThreadPoolExecutor(len(items) - 1)
        others = [pool.submit(function, item) for item in items[1:]]
    except RuntimeError:  # No thread is to be had, as while the interpreter shuts down.
        return list(map(function, items))
    with pool:
        return [function(items[0]), *(other.result() for other in others)]
