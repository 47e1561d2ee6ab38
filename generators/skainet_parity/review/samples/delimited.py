"""CSV and TSV, as pandas, R, spreadsheets and people save them."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import islice, zip_longest
from typing import NamedTuple

import numpy as np
import polars as pl

from skainet_parity.base.errors import ParityError
from skainet_parity.review.samples.choices import Choices
from skainet_parity.review.samples.headers import Claim, parse_header
from skainet_parity.review.samples.quoting import with_regular_quotes
from skainet_parity.review.samples.series import columns_of
from skainet_parity.review.samples.sheet import Sheet, plain, require_within_limits

_SEPARATORS = ",;\t|"
_HEADER_WITHIN_ROWS = 200
_HEADER_WITHIN_BYTES = 2**22
_MOST_WORDS = 4
_PEEKED_ROWS = 20
_SPARE_COLUMN = "beyond the header"
_DECIMAL = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")


class _Layout(NamedTuple):
    titles: list[str]
    separator: str
    row: int
    line: int
    line_end: str
    first_rows: list[list[str]]


def read_delimited(content: bytes, choices: Choices) -> Sheet:
    csv.field_size_limit(2**31 - 1)
    try:
        layout = _find_header(content, choices)
        lines = count_lines(content, layout.line_end) - layout.line
        require_within_limits(rows=lines, values=lines * len(layout.titles))
        frame = _frame(with_regular_quotes(content, layout.separator), layout)
        if frame.height < lines:
            _require_no_swallowed_row(content, frame, layout)
    except UnicodeError:
        raise ParityError("not UTF-8 text. In Excel, save it as `CSV UTF-8`.") from None
    except csv.Error as error:
        raise ParityError(f"not readable as CSV: {error}.") from None
    if frame.is_empty():
        raise ParityError("there is no row below the header.")
    if frame[_SPARE_COLUMN].count() and not (spare := frame.filter(_stripped(_SPARE_COLUMN) != "")).is_empty():
        raise _too_many_cells(spare["row"][0])
    rows = frame["row"].to_numpy()
    return Sheet([each for at, title in enumerate(layout.titles) for each in columns_of(title, frame[str(at)], rows)])


def count_lines(content: bytes, line_end: str = "\n") -> int:
    codes, step = np.frombuffer(content, np.uint8), 2**20
    return sum(int(np.count_nonzero(codes[at : at + step] == ord(line_end))) for at in range(0, len(codes), step))


def _text(content: bytes) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig", newline="")


def _find_header(content: bytes, choices: Choices) -> _Layout:
    """The row that best names targets and predictions, under any separator. Rows above it are titles."""
    file = _text(content)
    lines = list(islice(iter(lambda: file.readline(_HEADER_WITHIN_BYTES), ""), _HEADER_WITHIN_ROWS))
    if not "".join(lines).strip():
        raise ParityError("the file is empty.")
    layouts = []
    for separator in [each for each in _SEPARATORS if any(each in line for line in lines)] or [","]:
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        rows = [([cell.strip() for cell in cells], reader.line_num) for cells in reader]
        for row, (cells, line) in enumerate(rows, 1):
            line_end = "\r" if lines[line - 1].endswith("\r") else "\n"
            layouts.append(
                _Layout(cells, separator, row, line, line_end, [each for each, _ in rows[row : row + _PEEKED_ROWS]])
            )
    return max(layouts, key=lambda layout: _promise(layout, choices))


def _promise(layout: _Layout, choices: Choices) -> tuple[int, ...]:
    below = [cells for cells in layout.first_rows if any(cells)]
    fitting = sum(1 < len(cells) <= len(layout.titles) for cells in below)
    titles = list(filter(None, layout.titles))
    is_table = len(titles) > 1 and not all(map(_DECIMAL.fullmatch, titles)) and 2 * fitting >= len(below)
    # A row of samples may hold labels such as `true` and `P`, which then come again below it.
    is_header = (
        is_table and not _has_decimals(layout.titles) and not any(_shares_a_cell(each, layout.titles) for each in below)
    )
    strength = _strength(layout.titles, choices) if is_header else 0
    return strength, is_table, len(layout.titles) > 1, -layout.row, len(layout.titles)


def _strength(titles: list[str], choices: Choices) -> int:
    """How plainly they name both targets and predictions."""
    headers = [parse_header(title) for title in titles if len(title.split(maxsplit=_MOST_WORDS)) <= _MOST_WORDS]
    targets = max((header.targets for header in headers), default=Claim.NONE)
    predictions = max((max(header.predictions, header.scores) for header in headers), default=Claim.NONE)
    if choices.target and plain(choices.target) in map(plain, titles):
        targets = Claim.PLAIN
    if (name := choices.predicted or next(iter(choices.scores), "")) and plain(name) in map(plain, titles):
        predictions = Claim.PLAIN
    return targets + predictions if targets and predictions else 0


def _shares_a_cell(cells: list[str], titles: list[str]) -> bool:
    return cells != titles and any(cell and cell == title for cell, title in zip(cells, titles, strict=False))


def _frame(content: bytes, layout: _Layout) -> pl.DataFrame:
    """The rows that are not blank. Columns that begin with plain decimals are parsed on the way, which is fastest."""
    names = [*map(str, range(len(layout.titles))), _SPARE_COLUMN]

    def read(numeric: list[str]) -> pl.DataFrame:
        schema = dict.fromkeys(names, pl.String) | dict.fromkeys(numeric, pl.Float64)
        frame = pl.read_csv(
            content,
            has_header=False,
            skip_lines=layout.line,
            separator=layout.separator,
            eol_char=layout.line_end,
            schema=schema,
            missing_columns="insert",
            raise_if_empty=False,
        ).with_row_index("row", layout.row + 1)
        if numeric and not frame[numeric[0]].has_nulls():  # A blank row has no number, so there is none.
            return frame
        empty = [_stripped(name) == "" if schema[name] == pl.String else pl.col(name).is_null() for name in names]
        return frame.filter(~pl.all_horizontal(empty))

    columns = zip_longest(*layout.first_rows, fillvalue="")
    decimals = [
        name
        for name, cells in zip(names[:-1], columns, strict=False)
        if _has_decimals(cells) and all(map(_DECIMAL.fullmatch, filter(None, cells)))
    ]
    for numeric in [decimals, []] if decimals else [[]]:
        try:
            return read(numeric)
        except pl.exceptions.PolarsError as error:
            failure = str(error).splitlines()[0]
    for row, cells in _rows(content, layout):  # Polars names no row in its errors.
        if len(cells) > len(names):
            raise _too_many_cells(row)
    raise ParityError(f"not readable as CSV: {failure}")


def _has_decimals(cells: Iterable[str]) -> bool:
    return any(_DECIMAL.fullmatch(cell) and not float(cell).is_integer() for cell in cells)


def _rows(content: bytes, layout: _Layout) -> Iterator[tuple[int, list[str]]]:
    return islice(enumerate(csv.reader(_text(content), delimiter=layout.separator), 1), layout.row, None)


def _require_no_swallowed_row(content: bytes, frame: pl.DataFrame, layout: _Layout) -> None:
    """Two stray quotation marks make one cell of all the rows between them, and the file is still valid CSV."""
    if b'"' not in content:
        return
    labelled = [at for at, title in enumerate(layout.titles) if parse_header(title).has_role]
    known = {at: set(frame[str(at)].unique()) for at in labelled if frame[str(at)].dtype == pl.String}
    for at in range(len(layout.titles)):
        if frame[str(at)].dtype != pl.String:
            continue
        for row, cell in frame.filter(pl.col(str(at)).str.contains(layout.line_end)).select("row", str(at)).iter_rows():
            lines = (layout.separator * at + cell + layout.separator * (len(layout.titles) - 1 - at)).splitlines()
            rows = [line.split(layout.separator) for line in lines if line]
            are_whole = len(rows) > 1 and all(len(cells) == len(layout.titles) for cells in rows)
            if are_whole and any(_is_like(cells[column], seen) for cells in rows for column, seen in known.items()):
                raise ParityError(
                    f"row {row} has a quotation mark that takes the rows below it into its cell. Close or remove it."
                )


def _is_like(cell: str, labels: set[str]) -> bool:
    return bool(cell) and (cell in labels or bool(_DECIMAL.fullmatch(cell)))


def _too_many_cells(row: int) -> ParityError:
    return ParityError(
        f"row {row} has more cells than the header. A cell that holds the separator, such as a number with a decimal"
        " comma, needs quotation marks around it."
    )


def _stripped(name: str) -> pl.Expr:
    return pl.col(name).fill_null("").str.strip_chars()
