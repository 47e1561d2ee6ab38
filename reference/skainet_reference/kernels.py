"""NumPy plumbing that keeps updates fast and their scratch memory small. Rules: argmax, nan."""

import math
from collections.abc import Iterator
from types import EllipsisType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skainet_reference.errors import RefusedError

Array = NDArray[Any]

_BLOCK_SAMPLES = 16_384
_BLOCK_SCORES = 1 << 21
_SHORT_BLOCK_SCORES = 1 << 17  # Short rows are copied and read again, so they must stay in the CPU's cache.
_FEW_SCORES = 4_096
_SHORT_ROW = 32
_EVERY_FLOAT16 = np.arange(2**16, dtype=np.uint16).view(np.float16).astype(np.float32)


def fits_one_block(scores: Array) -> bool:
    return scores.size <= _BLOCK_SAMPLES


def blocks(shape: tuple[int, ...]) -> Iterator[tuple[int | slice | EllipsisType, ...]]:
    """Indices that cut an array into views of whole rows, the last axis being the row."""
    if len(shape) == 1:
        yield (...,)
        return
    scores = _BLOCK_SCORES if shape[-1] > _SHORT_ROW else _SHORT_BLOCK_SCORES
    room = max(1, min(_BLOCK_SAMPLES, scores // shape[-1]))
    step = room // max(1, math.prod(shape[1:-1]))
    if step:
        yield from ((slice(start, start + step),) for start in range(0, shape[0], step))
    else:
        yield from ((index, *rest) for index in range(shape[0]) for rest in blocks(shape[1:]))


def largest(values: Array) -> Any:
    """`values.max()` without its overhead per call. NaN wins."""
    return values.item(values.argmax())


def without_nan(values: Array) -> Array:
    """The values in float32 or wider, unless one of them is NaN."""
    values = _widened(values)
    if values.size and math.isnan(largest(values)):
        raise RefusedError("nan", "Scores or soft targets hold NaN: fix or drop those samples")
    return values


def first_argmax(scores: Array) -> Array:
    """The lowest index of each row's largest score, flat."""
    columns = scores.shape[-1]
    if scores.size <= _FEW_SCORES:
        return np.asarray(without_nan(scores).argmax(-1)).ravel()
    if columns > _SHORT_ROW:
        rows = _widened(scores).reshape(-1, columns)
        winners: Array = rows.argmax(-1)
        without_nan(rows[np.arange(len(rows)), winners])  # In NumPy's argmax, NaN wins its row.
        return winners
    # NumPy's argmax is slow on short rows, so compare whole columns: the earliest match weighs most.
    by_column = np.ascontiguousarray(np.moveaxis(_widened(scores), -1, 0)).reshape(columns, -1)
    matches = by_column == without_nan(by_column.max(0))
    weights = np.arange(columns, 0, -1, dtype=np.uint8)[:, np.newaxis]
    return np.asarray(columns - (matches.view(np.uint8) * weights).max(0))


def _widened(values: Array) -> Array:
    """float16 as float32, looked up by its bits, which is faster than NumPy's conversion."""
    return _EVERY_FLOAT16.take(values.view(f"{values.dtype.byteorder}u2")) if values.itemsize == 2 else values
