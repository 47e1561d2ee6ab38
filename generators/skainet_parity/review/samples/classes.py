"""From labels as they are written to class numbers."""

import math
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from skainet_parity.base.errors import ParityError
from skainet_parity.base.text import listed
from skainet_parity.review.samples.table import Labels, Table
from skainet_reference.primitives import Array

_MISSING = {"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "-", "\u2013", "\u2014", "?"}
_TRUTH = {"false": 0, "true": 1}
_SELF_ORDERING = ({"no", "yes"}, {"negative", "positive"}, {"neg", "pos"}, {-1, 1})

Key = int | str


@dataclass(frozen=True)
class Classes:
    numbers: dict[str, int]
    """By each spelling in the file."""
    names: dict[int, str]
    """Empty where the labels are the class numbers themselves."""

    def of(self, labels: Labels) -> Array:
        return np.array([self.numbers[text] for text in labels.texts], dtype=np.int64).take(labels.codes)


def classes_of(table: Table, given: Sequence[str]) -> Classes:
    columns = [labels for labels in (table.targets, table.predicted) if labels]
    order = list(given) or _score_order(table)
    keys = {text: _checked_key(text, labels, table, order) for labels in columns for text in labels.texts}
    if order:
        return _by_order(keys, order, columns, table)
    _require_one_kind(keys, columns, table)
    distinct = set(keys.values())
    if all(isinstance(key, int) and key >= 0 for key in distinct):
        return Classes({text: int(key) for text, key in keys.items()}, {})
    if distinct not in _SELF_ORDERING:
        if negative := next((text for text, key in keys.items() if isinstance(key, int) and key < 0), None):
            raise _at(
                negative, columns, table, f"{negative} is no class. Drop such rows, or list the classes with --classes."
            )
        if table.scores is not None:
            raise ParityError(
                f"the scores do not say which of {listed(sorted(keys))} they stand for. List the classes with"
                " --classes in column order; for one column, the negative class first."
            )
    names = {key: text for text, key in sorted(keys.items(), key=lambda item: item[0], reverse=True)}
    return _by_order(keys, [names[key] for key in sorted(distinct)], columns, table)


def _score_order(table: Table) -> list[str]:
    """The classes that the headers of two or more score columns name, unless those are 0, 1, 2 and so on."""
    named = table.score_classes
    if len(named) == 1 and _key(named[0]) != 1:
        raise ParityError(
            f"a single score is class 1's, but this one is called {table.score_columns[0]}. Use --score-columns."
        )
    return [] if len(named) < 2 or list(map(_key, named)) == list(range(len(named))) else named


def _by_order(keys: dict[str, Key], order: list[str], columns: list[Labels], table: Table) -> Classes:
    if len(set(order)) < len(order):
        raise ParityError(f"the classes {listed(order)} name one class twice.")
    by_key = {_key(name): number for number, name in enumerate(order)}
    exact = {name: number for number, name in enumerate(order)}
    numbers = {}
    for text, key in keys.items():
        if (number := exact.get(text, by_key.get(key))) is None:
            raise _at(text, columns, table, f"`{text}` is none of the classes {listed(order)}.")
        numbers[text] = number
    return Classes(numbers, dict(enumerate(order)))


def _number(text: str) -> float | None:
    try:
        return None if "_" in text else float(text.replace(",", ".").replace("\u2212", "-"))
    except ValueError:
        return None


def _key(text: str) -> Key:
    """Equal for the spellings of one class. Single letters keep their case, as in a data set of characters."""
    number = _number(text)
    if number is not None and number.is_integer() and abs(number) < 2**53:
        return int(number)
    text = unicodedata.normalize("NFKC", text)
    return _TRUTH.get(text.casefold(), text if len(text) == 1 else " ".join(text.casefold().split()))


def _checked_key(text: str, labels: Labels, table: Table, order: list[str]) -> Key:
    key = _key(text)
    if text in order:
        return key
    if text.casefold() in _MISSING:
        hint = f" If `{text}` is a class, list the classes with --classes." if text else ""
        raise _at(text, [labels], table, f"the value is missing.{hint}")
    if text == labels.column:
        raise _at(text, [labels], table, "the header is repeated.")
    number = _number(text)
    if isinstance(key, str) and number is not None and math.isfinite(number):
        hint = f" If these are scores, pass --score-columns {labels.column}." * (labels is table.predicted)
        raise _at(text, [labels], table, f"{text} is not a class number.{hint}")
    return key


def _require_one_kind(keys: dict[str, Key], columns: list[Labels], table: Table) -> None:
    names = [text for text, key in keys.items() if isinstance(key, str)]
    if names and len(names) < len(keys):
        cause = f"`{names[0]}` is a name, but other labels are numbers. Fix it, or list the classes with --classes."
        raise _at(names[0], columns, table, cause)
    alike: dict[str, str] = {}
    for text in sorted(names):
        twin = alike.setdefault(str(keys[text]).casefold().rstrip("."), text)
        if keys[twin] != keys[text]:
            cause = f"`{twin}` and `{text}` may be one class or two. Make them equal, or list both with --classes."
            raise _at(text, columns, table, cause)


def _at(text: str, columns: list[Labels], table: Table, cause: str) -> ParityError:
    labels = next(labels for labels in columns if text in labels.texts)
    holds = np.array([each == text for each in labels.texts])[labels.codes]
    return ParityError(f"row {table.rows[holds.argmax()]}, column {labels.column}: {cause}")
