"""Columns that Polars has read."""

import re
from collections.abc import Iterator
from functools import cached_property, partial

import numpy as np
import polars as pl

from skainet_parity.base.errors import ParityError
from skainet_parity.review.samples.sheet import PEEKED_ROWS, Column, Labels, has_fraction, quoted
from skainet_reference.primitives import Array

_LIST_OF_NUMBERS = re.compile(r"\s*\[(?=.*\d)(?:[-+.\deE,\s\[\]'\"]|null|nan|inf)++(?<=\])", re.DOTALL)
_LONGEST_NUMBER = 400


def columns_of(title: str, series: pl.Series, rows: Array) -> Iterator[Column]:
    """One column, or one for each field of a record."""
    kind = series.dtype
    if isinstance(kind, pl.Struct):
        for each in kind.fields:
            yield from columns_of(f"{title}.{each.name}", series.struct.field(each.name), rows)
    elif isinstance(kind, pl.List | pl.Array):
        yield Column(title, partial(_rectangle, title, series, rows), rows)
    elif kind.is_numeric():
        yield Column(title, partial(_numbers, series), rows)
    elif kind == pl.String and _LIST_OF_NUMBERS.fullmatch((series[0] or "").rstrip()):
        yield Column(title, lambda: _rectangle(title, _split(series), rows), rows)
    elif kind in (pl.String, pl.Boolean, pl.Categorical, pl.Enum, pl.Null):
        yield TextColumn(title, series.cast(pl.String), rows)
    else:
        yield Column(title, partial(_refuse, title, kind), rows)


def _refuse(title: str, kind: pl.DataType) -> Array:
    raise ParityError(f"{title} holds {kind}, not labels or scores.")


def _numbers(series: pl.Series) -> Array:
    is_foreign = series.dtype in (pl.Decimal, pl.Int128, pl.UInt128) or series.has_nulls()  # To NumPy.
    return (series.cast(pl.Float64) if is_foreign else series).to_numpy()


def _split(series: pl.Series) -> pl.Series:
    """Lists as Python and NumPy print them."""
    items = series.str.strip_chars("[] \r\n").str.extract_all(r"[^\s,'\"]+")
    return items.cast(pl.List(pl.Float64), strict=False)


def _rectangle(title: str, series: pl.Series, rows: Array) -> Array:
    lists = series.arr.to_list() if isinstance(series.dtype, pl.Array) else series
    lengths = lists.list.len().fill_null(0)
    if (odd := (lengths != lengths[0]).arg_true()).len():
        raise ParityError(f"row {rows[odd[0]]}, column {title}: its list has another length than the first.")
    values = lists.explode()
    if not values.dtype.is_numeric() and values.dtype != pl.Boolean:
        _refuse(title, series.dtype)
    return _numbers(values).reshape(len(series), -1)


class TextColumn(Column):
    def __init__(self, title: str, cells: pl.Series, rows: Array) -> None:
        super().__init__(title, cells.to_numpy, rows)
        self._cells = cells.fill_null("")

    @property
    def shape(self) -> tuple[int, ...]:
        return (len(self._cells),)

    @cached_property
    def _peek(self) -> Array:
        """The numbers of some cells from all over the column, with NaN for any other text."""
        cells = self._cells.gather_every(len(self._cells) // PEEKED_ROWS + 1).str.head(_LONGEST_NUMBER)
        return _parsed(cells.filter(cells.str.strip_chars() != ""), ",").to_numpy()

    @property
    def holds_ids(self) -> bool:
        return self._cells.head(PEEKED_ROWS).n_unique() == PEEKED_ROWS

    @property
    def is_numeric(self) -> bool:
        return bool(np.isnan(self._peek).sum() * 2 < len(self._peek))

    @cached_property
    def is_fractional(self) -> bool:
        return self.is_numeric and has_fraction(self._peek)

    @cached_property
    def decimal_mark(self) -> str:
        """Beside a decimal point, a comma might separate thousands, so it is then no number."""
        return next((mark for mark in ".," if self._cells.str.contains(mark, literal=True).any()), "")

    @cached_property
    def numbers(self) -> Array:
        values = self._cells.cast(pl.Float64, strict=False)
        if values.has_nulls():
            values = _parsed(self._cells, self.decimal_mark)
            if (unread := (values.is_null() & (self._cells.str.strip_chars() != "")).arg_true()).len():
                text = self._cells[unread[0]].strip()
                advice = " Write all numbers with a decimal point, or all with a comma." if "," in text else ""
                raise ParityError(
                    f"row {self.rows[unread[0]]}, column {self.name}: {quoted(text)} is not a number.{advice}"
                )
        return values.to_numpy()

    @cached_property
    def cells(self) -> Labels:
        distinct = self._cells.unique().sort()
        codes = self._cells.cast(pl.Enum(distinct)).to_physical().to_numpy()
        return Labels(self.name, self.rows, [text.strip() for text in distinct.to_list()], codes.astype(np.intp))


def _parsed(cells: pl.Series, decimal_mark: str) -> pl.Series:
    texts = cells.str.strip_chars().str.replace("\u2212", "-", literal=True)
    digits = texts.str.strip_suffix("%").str.strip_chars().str.replace(decimal_mark or ".", ".", literal=True)
    values = digits.cast(pl.Float64, strict=False)
    return values.zip_with(~texts.str.ends_with("%"), values / 100)
