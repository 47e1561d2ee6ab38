"""Parquet. Its footer is held against the limits before anything is unpacked."""

import io
from typing import Any

import numpy as np
import polars as pl

from skainet_parity.base.errors import ParityError
from skainet_parity.review.samples.series import columns_of
from skainet_parity.review.samples.sheet import Sheet, require_within_limits

# Field numbers in parquet.thrift.
_ROWS, _ROW_GROUPS = 3, 4
_CHUNKS = 1
_CHUNK_FACTS = 3
_VALUES, _UNPACKED_BYTES = 5, 6


def read_parquet(content: bytes) -> Sheet:
    try:
        footer = _struct(io.BytesIO(content[-8 - int.from_bytes(content[-8:-4], "little") : -8]))
        chunks = [chunk[_CHUNK_FACTS] for group in footer[_ROW_GROUPS] for chunk in group[_CHUNKS]]
        size, values = (sum(chunk[fact] for chunk in chunks) for fact in (_UNPACKED_BYTES, _VALUES))
        require_within_limits(size, footer[_ROWS], values)
    except (LookupError, TypeError, ValueError, OverflowError, RecursionError):
        raise ParityError("not readable as Parquet: its footer is damaged, or the file is cut short.") from None
    try:
        frame = pl.read_parquet(content)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise ParityError(f"not readable as Parquet: {str(error).splitlines()[0]}.") from None
    require_within_limits(int(frame.estimated_size()))  # A text that many rows share was stored once.
    if frame.is_empty():
        raise ParityError("it has no row.")
    rows = np.arange(1, frame.height + 1)
    return Sheet([column for series in frame for column in columns_of(series.name, series, rows)])


def _struct(stream: io.BytesIO) -> dict[int, Any]:
    """Thrift's compact protocol, since Polars does not tell these sizes."""
    fields, number = {}, 0
    while head := stream.read(1)[0]:
        step, kind = divmod(head, 16)
        number = number + step if step else _varint(stream) // 2
        fields[number] = kind == 1 if kind <= 2 else _value(stream, kind)
    return fields


def _value(stream: io.BytesIO, kind: int) -> Any:
    match kind:
        case 1 | 2 | 3:  # A Boolean in a list, or a byte.
            return stream.read(1)[0]
        case 4 | 5 | 6:  # An integer, with its sign in the last bit.
            return _varint(stream) // 2
        case 7:  # A double.
            return stream.read(8)[7]
        case 8:  # A text.
            return stream.read(_varint(stream))
        case 9 | 10:  # A list or a set.
            length, item_kind = divmod(stream.read(1)[0], 16)
            return [_value(stream, item_kind) for _ in range(length if length < 15 else _varint(stream))]
        case 12:
            return _struct(stream)
    raise ValueError(kind)


def _varint(stream: io.BytesIO) -> int:
    value = 0
    for shift in range(0, 70, 7):
        more, digits = divmod(stream.read(1)[0], 128)
        value |= digits << shift
        if not more:
            return value
    raise ValueError(value)
