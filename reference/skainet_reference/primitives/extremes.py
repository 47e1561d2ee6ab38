"""Largest and smallest values, and where they are."""

import math
from typing import Any

import numpy as np

from skainet_reference.primitives.cutting import Array, blocks

FEW_VALUES = 4_096  # Up to here, the cost of a NumPy call outweighs its work.
SHORT_ROW = 31  # NumPy's argmax is slow on these: they fill no vector registers.
COPIED_VALUES = 1 << 17  # A copy is read again, so it must stay in the CPU's cache.

_EVERY_FLOAT16 = np.arange(2**16, dtype=np.uint16).view(np.float16).astype(np.float32)


def widened(values: Array) -> Array:
    """`values.astype(np.promote_types(values.dtype, np.float32))`, for floats. It may return `values` itself."""
    return _EVERY_FLOAT16.take(values.view(f"{values.dtype.byteorder}u2")) if values.itemsize == 2 else values


def largest(values: Array) -> Any:
    """`values.max().item()`. As there, it is NaN if any value is."""
    return values.item(values.argmax()) if values.size <= FEW_VALUES else values.max().item()


def smallest(values: Array) -> Any:
    """`values.min().item()`."""
    return values.item(values.argmin()) if values.size <= FEW_VALUES else values.min().item()


def largest_and_argmax(values: Array) -> tuple[float, Array]:
    """`values.max(initial=-np.inf), values.argmax(-1).ravel()`, for floats, in one read of them.

    The indices may have any integer dtype.
    """
    if values.size <= FEW_VALUES:
        return largest(values) if values.size else -math.inf, values.argmax(-1).ravel()
    columns, flags = values.shape[-1], values.flags
    if columns > SHORT_ROW and flags.carray and values.dtype.isnative and values.itemsize > 2:
        return _by_row(values)  # NumPy reads these where they are.
    strided = values.strides[-1] != values.itemsize
    search = _by_column if columns <= (np.iinfo(np.uint8).max if strided else SHORT_ROW) else _by_row
    if values.size <= COPIED_VALUES:
        return search(widened(values))
    tops, indices = zip(*(search(widened(values[part])) for part in blocks(values.shape, COPIED_VALUES)), strict=True)
    return largest(np.array(tops)), np.concatenate(indices)


def _by_row(values: Array) -> tuple[float, Array]:
    rows = values.reshape(-1, values.shape[-1])
    indices = rows.argmax(-1)
    return largest(rows[np.arange(len(rows)), indices]), indices


def _by_column(values: Array) -> tuple[float, Array]:
    """Compares whole columns. Of those that match a row's largest value, the earliest weighs most."""
    width = values.shape[-1]
    columns = np.ascontiguousarray(values.transpose(-1, *range(values.ndim - 1))).reshape(width, -1)
    tops = columns.max(0)
    if math.isnan(top := largest(tops)):  # Nothing matches NaN.
        return _by_row(values)
    weighted = (columns == tops).view(np.uint8)
    weighted *= np.arange(width, 0, -1, dtype=np.uint8)[:, np.newaxis]
    return top, width - weighted.max(0)
