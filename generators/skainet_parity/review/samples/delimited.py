"""CSV and TSV, as pandas, spreadsheets and people save them."""

import csv
import io
import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from skainet_parity.base.errors import ParityError
from skainet_parity.review.samples.columns import Choices, Roles, has_predictions, has_target, roles_of
from skainet_parity.review.samples.table import Labels, Table

_SEPARATORS = ",;\t|"
_HEADER_WITHIN_ROWS = 200
_SPARE_COLUMN = "beyond the header"


class _Header(NamedTuple):
    names: list[str]
    separator: str
    row: int
    line: int
    line_end: str


def read_delimited(path: Path, choices: Choices) -> Table:
    try:
        header = _find_header(path, choices)
        roles = roles_of(header.names, choices)
        frame = _frame(path, header, roles)
    except UnicodeError:
        raise ParityError("not UTF-8 text. In Excel, save it as `CSV UTF-8`.") from None
    except csv.Error as error:
        raise ParityError(f"not readable as CSV: {error}.") from None
    if frame.is_empty():
        raise ParityError("there is no row below the header.")
    if not (spare := frame.filter(_stripped(_SPARE_COLUMN) != "")).is_empty():
        raise _too_many_cells(spare["row"][0])
    return Table(
        rows=frame["row"].to_numpy(),
        targets=_labels(frame, header, roles.target),
        predicted=None if roles.predicted is None else _labels(frame, header, roles.predicted),
        scores=_numbers(frame, header, roles.scores).to_numpy() if roles.scores else None,
        score_columns=[header.names[index] for index in roles.scores],
        score_classes=roles.score_classes,
    )


def _find_header(path: Path, choices: Choices) -> _Header:
    """The first row that names targets and predictions under some separator. Rows above it are titles."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        lines = list(itertools.islice(iter(lambda: file.readline(2**22), ""), _HEADER_WITHIN_ROWS))
    if not "".join(lines).strip():
        raise ParityError("the file is empty.")
    if "\0" in lines[0]:
        raise UnicodeError
    candidates = []
    for separator in _SEPARATORS:
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        for row, cells in enumerate(reader, 1):
            line_end = "\r" if lines[reader.line_num - 1].endswith("\r") else "\n"
            candidates.append(_Header([cell.strip() for cell in cells], separator, row, reader.line_num, line_end))

    def promise(header: _Header) -> tuple[int, bool, int, int]:
        named = has_target(header.names, choices) + has_predictions(header.names, choices)
        return named, len(header.names) > 1, -header.row, len(header.names)

    return max(candidates, key=promise)


def _frame(path: Path, header: _Header, roles: Roles) -> pl.DataFrame:
    """The rows that are not blank. Scores that are all plain numbers are parsed on the way, which is fastest."""
    names = [*map(str, range(len(header.names))), _SPARE_COLUMN]

    def read(numeric: list[int]) -> pl.DataFrame:
        frame = pl.read_csv(
            path.absolute(),
            glob=False,
            has_header=False,
            skip_lines=header.line,
            separator=header.separator,
            eol_char=header.line_end,
            schema={name: pl.Float64 if index in numeric else pl.String for index, name in enumerate(names)},
            missing_columns="insert",
            raise_if_empty=False,
        )
        empty = [pl.col(name).is_null() if i in numeric else _stripped(name) == "" for i, name in enumerate(names)]
        numbered = frame.with_row_index("row", header.row + 1)
        # A blank row has no first score, so most files are spared the filter.
        complete = numeric and not frame[str(numeric[0])].has_nulls()
        return numbered if complete else numbered.filter(~pl.all_horizontal(empty))

    for numeric in [roles.scores, []] if roles.scores else [[]]:
        try:
            return read(numeric)
        except pl.exceptions.PolarsError as error:
            failure = str(error).splitlines()[0]
    for row, cells in _rows(path, header):
        if len(cells) > len(names):
            raise _too_many_cells(row)
        if any('"' in cell or "\n" in cell for cell in cells):
            raise ParityError(f"row {row} has a quotation mark that does not close its cell, or a later row has.")
    raise ParityError(f"not readable as CSV: {failure}")


def _rows(path: Path, header: _Header) -> Iterator[tuple[int, list[str]]]:
    """Polars names no row in its errors, so they are looked for here."""
    with io.TextIOWrapper(path.open("rb"), encoding="utf-8-sig", newline="") as file:
        yield from itertools.islice(enumerate(csv.reader(file, delimiter=header.separator), 1), header.row, None)


def _too_many_cells(row: int) -> ParityError:
    return ParityError(
        f"row {row} has more cells than the header. Decimal commas need quotes, or semicolons between cells."
    )


def _stripped(name: str) -> pl.Expr:
    return pl.col(name).fill_null("").str.strip_chars()


def _unquoted(name: str) -> pl.Expr:
    """A quoted cell keeps its quotes when a space comes before them."""
    return _stripped(name).str.replace(r'^"(.*)"$', "$1")


def _labels(frame: pl.DataFrame, header: _Header, index: int) -> Labels:
    cells = frame[str(index)].fill_null("")
    distinct = cells.unique().sort()
    codes = cells.cast(pl.Enum(distinct)).to_physical().to_numpy()
    texts = distinct.to_frame().select(_unquoted(str(index))).to_series().to_list()
    return Labels(header.names[index], texts, codes.astype(np.intp))


def _numbers(frame: pl.DataFrame, header: _Header, indices: list[int]) -> pl.DataFrame:
    """An empty cell becomes NaN, which is refused later with the other missing values."""
    names = list(map(str, indices))
    if frame[names[0]].dtype == pl.Float64:
        return frame.select(names)
    texts = frame.select(_unquoted(name).str.replace("\u2212", "-", literal=True) for name in names)
    # Beside a decimal point, a comma might separate thousands, so it is then no number.
    has_point = any(column.str.contains(".", literal=True).any() for column in texts)
    numbers = []
    for index, column in zip(indices, texts, strict=True):
        digits = column.str.strip_suffix("%").str.strip_chars()
        values = (digits if has_point else digits.str.replace(",", ".", literal=True)).cast(pl.Float64, strict=False)
        if (unread := (values.is_null() & (column != "")).arg_true()).len():
            why = " Write all numbers with a decimal point, or all with a comma." * ("," in column[unread[0]])
            place = f"row {frame['row'][unread[0]]}, column {header.names[index]}"
            raise ParityError(f"{place}: `{column[unread[0]][:40]}` is not a number.{why}")
        numbers.append(values.zip_with(~column.str.ends_with("%"), values / 100))
    return pl.DataFrame(numbers)
