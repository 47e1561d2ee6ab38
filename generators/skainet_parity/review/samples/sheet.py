"""A file of any format as named columns, which give their values as labels or as numbers."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from skainet_parity.base.errors import ParityError
from skainet_parity.base.text import listed
from skainet_parity.review.samples.headers import Claim, Header, parse_header
from skainet_parity.review.samples.spelling import Key, key_of
from skainet_reference.primitives import Array

MAX_BYTES = 2 * 2**30
MAX_ROWS = 50_000_000
MAX_VALUES = 250_000_000
PEEKED_ROWS = 2_000


def require_within_limits(size: int = 0, rows: int = 0, values: int = 0) -> None:
    if size > MAX_BYTES:
        raise ParityError(f"its content is larger than the limit of {MAX_BYTES / 2**30:g} GiB.")
    if rows > MAX_ROWS:
        raise ParityError(f"it has more than the limit of {MAX_ROWS:,} rows.")
    if values > MAX_VALUES:
        raise ParityError(f"it has more than the limit of {MAX_VALUES:,} values.")


def quoted(text: str) -> str:
    return f"`{text}`" if len(text) <= 40 else f"`{text[:40]}...`"


@dataclass(frozen=True)
class Labels:
    """A column as its distinct texts, and each sample's index among them."""

    column: str
    rows: Array
    """Each sample's row, as a spreadsheet numbers it."""
    texts: list[str]
    codes: Array

    @cached_property
    def keys(self) -> list[Key]:
        return list(map(key_of, self.texts))

    @cached_property
    def times(self) -> dict[str, int]:
        """How often each text occurs."""
        found: Counter[str] = Counter()
        for text, times in zip(self.texts, np.bincount(self.codes).tolist(), strict=True):
            found[text] += times
        return found

    def mapped(self, numbers: Sequence[object]) -> Array:
        """Each sample's number, given one for each text."""
        return np.array(numbers, dtype=np.int64).take(self.codes)

    def place_of(self, text: str) -> str:
        holds = np.array([each == text for each in self.texts])[self.codes]
        return f"row {self.rows[holds.argmax()]}, column {self.column}"


class Column:
    """A column of an array, which is loaded when it is first needed. A row may hold many values."""

    def __init__(self, title: str, load: Callable[[], Array], rows: Array | None = None) -> None:
        self.title = " ".join(title.split())
        self.name = self.title
        """As an option names it. The sheet makes it unique."""
        self.header = parse_header(self.title)
        self._load = load
        self._rows = rows

    @cached_property
    def _array(self) -> Array:
        array = self._load()
        if not array.ndim or not array.size or array.dtype.kind not in "fiubSU":
            raise ParityError(f"{self.name} holds {array.dtype} of shape {array.shape}, not labels or scores.")
        return array.reshape(len(array), *(size for size in array.shape[1:] if size > 1))

    @property
    def shape(self) -> tuple[int, ...]:
        return self._array.shape

    @property
    def rows(self) -> Array:
        return np.arange(1, self.shape[0] + 1) if self._rows is None else self._rows

    @property
    def is_wide(self) -> bool:
        return len(self.shape) > 1

    @property
    def is_numeric(self) -> bool:
        return self._array.dtype.kind in "fiub"

    @cached_property
    def is_fractional(self) -> bool:
        """Whether it holds numbers that no class has."""
        values = self._array
        return values.dtype.kind == "f" and any(has_fraction(part) for part in (values[:PEEKED_ROWS], values))

    @property
    def holds_ids(self) -> bool:
        """Whether no value comes twice in its many first rows. Most such columns are spared a closer look."""
        return not self.is_wide and len(np.unique(self._array[:PEEKED_ROWS])) == PEEKED_ROWS

    @cached_property
    def is_binary(self) -> bool:
        return self.is_numeric and bool(((self.numbers == 0) | (self.numbers == 1)).all())

    @cached_property
    def is_one_hot(self) -> bool:
        return self.is_wide and self.is_binary and bool((self.numbers.sum(axis=-1) == 1).all())

    @property
    def is_map(self) -> bool:
        """Whether each row holds many labels, and not one label as one-hot or soft values."""
        return self.is_wide and not self.is_one_hot and not self.is_fractional

    @property
    def decimal_mark(self) -> str:
        return "." if self.is_fractional else ""

    @cached_property
    def numbers(self) -> Array:
        """With NaN for a missing value."""
        if not self.is_numeric:
            raise ParityError(f"{self.name} holds text, not scores.")
        return self._array if self._array.dtype.kind == "f" else self._array.astype(np.float64)

    @cached_property
    def labels(self) -> Labels:
        """One label for each row of one-hot or soft values, and otherwise one for each value."""
        return self.largest if self.is_wide and not self.is_map else self.cells

    @cached_property
    def cells(self) -> Labels:
        return self._labels_of(self._array)

    @cached_property
    def largest(self) -> Labels:
        return self._labels_of(np.where(np.isnan(self.numbers).any(axis=-1), np.nan, self.numbers.argmax(axis=-1)))

    def _labels_of(self, values: Array) -> Labels:
        distinct, codes = np.unique(values.ravel(), return_inverse=True)
        try:
            texts = [_text(each) for each in distinct.tolist()]
        except UnicodeError:
            raise ParityError(f"{self.name} holds bytes that are not UTF-8.") from None
        return Labels(self.name, np.repeat(self.rows, values.size // len(values)), texts, codes)


def has_fraction(values: Array) -> bool:
    return bool((np.floor(values) < values).any())


def _text(value: object) -> str:
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    return (value.decode() if isinstance(value, bytes) else str(value)).strip()


class Sheet:
    def __init__(self, columns: list[Column]) -> None:
        self.columns = columns
        self._by_name: dict[str, Column] = {}
        for number, column in enumerate(columns, 1):
            while not column.name or column.name in self._by_name:
                column.name = f"{column.name} (column {number})".strip()
            self._by_name[column.name] = column
        if all(column.header.targets < Claim.USUAL for column in columns):
            self._find_targets_by_subject()

    def _find_targets_by_subject(self) -> None:
        """`churn` or `is_churn` holds the targets of `predicted_churn`."""
        subjects = {
            plain(each.header.subject) for each in self.columns if each.header.predictions or each.header.scores
        }
        for column in self.columns:
            if (
                column.title
                and plain(re.sub(r"(?i)^(is|has)[ _]", "", column.title)) in subjects
                and not column.header.has_role
            ):
                column.header = replace(column.header, targets=Claim.USUAL)

    def __getitem__(self, name: str) -> Column:
        if exact := self._by_name.get(" ".join(name.split())):
            return exact
        alike = [column for column in self.columns if plain(column.name) == plain(name)]
        if len(alike) != 1:
            raise ParityError(f"no column is called {name}. The columns are {self.names}.")
        return alike[0]

    @property
    def names(self) -> str:
        return listed((column.name[:40] for column in self.columns), 20)

    def with_role(self, has_role: Callable[[Header], object]) -> list[Column]:
        return [column for column in self.readable if has_role(column.header)]

    @cached_property
    def readable(self) -> list[Column]:
        """The columns that can be loaded. Any other is an error only if it is needed."""
        found = []
        for column in self.columns:
            try:
                _ = column.shape
            except ParityError:
                continue
            found.append(column)
        return found


def plain(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.casefold()) or text.strip()
