"""From labels as they are written to class numbers."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from skainet_parity.base.errors import ParityError
from skainet_parity.base.text import listed
from skainet_parity.review.samples.sheet import Labels, quoted
from skainet_parity.review.samples.spelling import in_own_order, key_of, keys_of, number_in, polarity_of
from skainet_reference.primitives import Array

_MISSING = {"", "nan", "#n/a", "<na>"}
_MISSING_OR_CLASS = {"na", "n/a", "null", "none", "-", "\u2013", "\u2014", "?"}
_LIST = re.compile(r"\[.*[,\s].*\]|\{.*\}", re.DOTALL)
_PADDING_BELOW = -50
_TELLING_ROWS = 6


class UnclearClassesError(ParityError):
    """The labels alone do not settle the classes. Each of `orders` is a value of --classes that might."""

    def __init__(self, message: str, *orders: Sequence[str]) -> None:
        super().__init__(message)
        self.orders = [tuple(order) for order in orders]


def class_order(columns: Sequence[Labels]) -> list[str]:
    """The classes from 0 up. Empty where the labels are the class numbers themselves."""
    require_labels(columns)
    order = in_own_order(text for labels in columns for text in labels.texts)
    keys = keys_of(order)
    if all(isinstance(key, int) and key >= 0 for key in keys):
        if len(columns) == 2:
            _require_same_numbering(columns[0], columns[1], order)
        return []
    if polarity := polarity_of(keys):
        spellings = {key_of(text): text for text in order}
        return [spellings.get(key, str(key)) for key in polarity]
    if any(isinstance(key, int) and key < 0 for key in keys):
        raise _negative(columns, order)
    if all(polarity_of(set(labels.keys)) for labels in columns) and not _has_letters(order):
        return class_order([next(labels for labels in columns if not set(labels.keys) <= {0, 1})])
    if any(isinstance(key, int) for key in keys):
        raise _mixed(columns, order)
    _require_distinct_names(columns, order)
    return order


def numbered(labels: Labels, order: Sequence[str]) -> Array:
    """Each sample's class. A column may give places in the order instead of names: 0 and 1, or no and yes."""
    if len(set(order)) < len(order):
        raise ParityError(f"the classes {listed(order)} name one class twice.")
    keys = labels.keys
    places = {key_of(name): place for place, name in enumerate(order)}
    exact = {name: place for place, name in enumerate(order)}
    found = [exact.get(text, places.get(key)) for text, key in zip(labels.texts, keys, strict=True)]
    if None not in found:
        numbers: Sequence[object] = found
    elif all(isinstance(key, int) and 0 <= key < (len(order) or math.inf) for key in keys):
        numbers = keys
    elif (polarity := polarity_of(keys)) and len(order) == 2 and list(polarity_of(places)) == list(places):
        numbers = [polarity[key] for key in keys]
    else:
        stray = labels.texts[found.index(None)]
        raise ParityError(f"{labels.place_of(stray)}: {quoted(stray)} is none of the classes {listed(order)}.")
    return labels.mapped(numbers)


def require_labels(columns: Sequence[Labels], known: Sequence[str] = ()) -> None:
    """Refuses a cell that is no label, unless it is among the `known` classes."""
    if {text for labels in columns for text in labels.texts} == {"-", "+"}:
        return
    for labels in columns:
        suspects = [(text, fault) for text in labels.texts if text not in known and (fault := _fault(text, labels))]
        if not suspects:
            continue
        text, fault = suspects[0]
        message = f"{labels.place_of(text)}: {fault}."
        folded = text.casefold()
        if folded in _MISSING_OR_CLASS and (folded == "none" or all(text in each.texts for each in columns[:2])):
            order = in_own_order(text for each in columns for text in each.texts)
            if sum(isinstance(key_of(name), str) for name in order) > 1 and not _MISSING & set(map(str.lower, order)):
                raise UnclearClassesError(f"{message[:-1]}, unless {quoted(text)} is a class.", order)
        raise ParityError(message)


def _fault(text: str, labels: Labels) -> str:
    if text.casefold() in _MISSING | _MISSING_OR_CLASS:
        return "the value is missing"
    if text == labels.column and (len(labels.texts) > 2 or labels.times[text] == 1):
        return "the header is repeated"
    if text.startswith('"') and text.count('"') == 1 and len(text) > 1:
        return "a quotation mark does not close its cell"
    if _LIST.fullmatch(text):
        return f"{quoted(text)} is a list or a record, and not one label"
    number = number_in(text)
    if isinstance(key_of(text), str) and number is not None and math.isfinite(number):
        return f"{text} is not a class number"
    return ""


def _has_letters(order: list[str]) -> bool:
    """`F` and `T` may be two letters of an alphabet, so they are never matched with other spellings."""
    return any(len(name) == 1 and name.isalpha() for name in order)


def _place(text: str, columns: Sequence[Labels]) -> str:
    return next(labels for labels in columns if text in labels.texts).place_of(text)


def _negative(columns: Sequence[Labels], order: list[str]) -> ParityError:
    lowest = key_of(order[0])
    message = f"{_place(order[0], columns)}: {order[0]} is no class number. If it marks padding, drop those rows."
    if not isinstance(lowest, int) or lowest < _PADDING_BELOW:
        return ParityError(message)
    own_order = in_own_order(next(labels for labels in columns if order[0] in labels.texts).texts)
    return UnclearClassesError(message, own_order, order)


def _mixed(columns: Sequence[Labels], order: list[str]) -> ParityError:
    names = [text for text in order if isinstance(key_of(text), str)]
    message = f"{_place(names[0], columns)}: {quoted(names[0])} is a name, but other labels are numbers."
    if any(set(labels.keys) == keys_of(names) for labels in columns):
        return (
            UnclearClassesError(message, names, names[::-1]) if len(names) == 2 else UnclearClassesError(message, names)
        )
    recurs = sum(labels.times.get(names[0], 0) for labels in columns) > 1
    return UnclearClassesError(message, order) if recurs else ParityError(message)


def _require_distinct_names(columns: Sequence[Labels], order: list[str]) -> None:
    alike: dict[str, str] = {}
    for text in order:
        if (twin := alike.setdefault(re.sub(r"[\s_-]+", " ", str(key_of(text)).casefold()).rstrip("."), text)) != text:
            cause = f"{quoted(twin)} and {quoted(text)} may be one class or two. If they are one, spell them alike."
            raise UnclearClassesError(f"{_place(text, columns)}: {cause}", order)
    if len(columns) == 2:
        targets, predicted = (set(labels.keys) for labels in columns)
        is_telling = len(columns[0].codes) >= _TELLING_ROWS or any(b.startswith(a) for a, b in pairwise(alike))
        if targets.isdisjoint(predicted) and min(len(targets), len(predicted)) > 1 and is_telling:
            raise ParityError(
                f"{columns[0].column} has {listed(columns[0].texts, 3)}, but {columns[1].column} has"
                f" {listed(columns[1].texts, 3)}. Spell the classes alike in both."
            )


def _require_same_numbering(first: Labels, second: Labels, order: list[str]) -> None:
    """One column may count its classes from 1 and the other from 0."""
    for ones, zeros in ((first, second), (second, first)):
        size = len(keys_of(ones.texts))
        if keys_of(ones.texts) == set(range(1, size + 1)) and keys_of(zeros.texts) == set(range(size)) and size > 1:
            gaps = numbered(ones, []) - numbered(zeros, [])
            if len(gaps) >= _TELLING_ROWS and np.sum(gaps == 1) > np.sum(gaps == 0):
                message = f"{ones.column} may count its classes from 1, and {zeros.column} from 0."
                raise UnclearClassesError(message, order[1:], order)
