"""JSON Lines: one object a line, whose keys are the columns."""

import codecs
import io
import json
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
import polars as pl

from skainet_parity.base.errors import ParityError
from skainet_parity.review.samples.delimited import count_lines
from skainet_parity.review.samples.series import columns_of
from skainet_parity.review.samples.sheet import Sheet, require_within_limits

_KEYS_WITHIN_LINES = 200


def read_json_lines(content: bytes) -> Sheet:
    content = content.removeprefix(codecs.BOM_UTF8)
    keys: dict[str, dict[str, Any]] = {}
    for record in islice(_records(content), _KEYS_WITHIN_LINES):
        for key, value in record.items():
            keys.setdefault(key, {}).update(dict.fromkeys(value, pl.String) if isinstance(value, dict) else {})
    lines = count_lines(content)
    require_within_limits(rows=lines, values=lines * sum(len(fields) or 1 for fields in keys.values()))
    # As text, every value keeps its meaning, whatever the lines before it held.
    schema = {key: pl.Struct(fields) if fields else pl.String for key, fields in keys.items()}
    try:
        frame = pl.read_ndjson(content, schema=schema)
    except (pl.exceptions.PolarsError, UnicodeError) as error:
        for _ in _records(content):  # Polars names no line in its errors.
            pass
        raise ParityError(f"not readable as JSON Lines: {str(error).splitlines()[0]}.") from None
    if frame.is_empty():
        raise ParityError("its objects are empty.")
    rows = np.arange(1, frame.height + 1)
    return Sheet([column for series in frame for column in columns_of(series.name, series, rows)])


def _records(content: bytes) -> Iterator[dict[str, Any]]:
    for number, line in enumerate(io.BytesIO(content), 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line.decode(), parse_constant=_refuse_constant)
        except (ValueError, RecursionError) as error:
            cause = error.msg if isinstance(error, json.JSONDecodeError) else error
            raise ParityError(f"line {number} is not a whole JSON object: {cause}.") from None
        if not isinstance(record, dict):
            raise ParityError(f"line {number} is not a JSON object.")
        yield record


def _refuse_constant(name: str) -> None:
    raise ValueError(f"JSON has no {name}")
