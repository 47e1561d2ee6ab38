"""The columns that may hold the targets and the predicted labels, by their headers and their values."""

from collections.abc import Sequence
from itertools import permutations

import numpy as np

from skainet_parity.review.samples.headers import Claim
from skainet_parity.review.samples.sheet import Column, Sheet
from skainet_parity.review.samples.spelling import Key, key_of, keys_of, polarity_of
from skainet_reference.primitives import Array

ALIKE = 0.5
"""The overlap from which two columns have like classes."""
_TELLING_ROWS = 6
"""Fewer may share no class by chance."""
_MOST_COLUMNS_OF_COUNTS = 4


def holds_labels(column: Column) -> bool:
    return not column.is_fractional


def overlap(target: Column, predicted: Column) -> float:
    """The share of their classes that both have. 0 if the two cannot be labels of one task."""
    if target.shape[0] != predicted.shape[0]:
        return 0
    first, second = _classes(target), _classes(predicted)
    if polarity_of(first) and polarity_of(second) and len(first) == len(second) == 2:
        return 1 if first == second else 0.4
    samples = len(predicted.labels.codes)
    known = sum(times for text, times in predicted.labels.times.items() if key_of(text) in first)
    are_ids = max(len(first), len(second)) == samples > 2 * min(len(first), len(second))
    share = len(first & second) / (len(first | second) or 1)
    if samples < _TELLING_ROWS and not are_ids and _are_plainly_alike(target, predicted):
        return max(share, ALIKE)
    return share if (known * 2 >= samples or share >= ALIKE / 2) and not are_ids else 0


def _are_plainly_alike(*columns: Column) -> bool:
    kinds = {type(key) for column in columns for key in _classes(column)}
    return len(kinds) == 1 and all(each.header.is_bare and not is_weak(each) for each in columns)


def fits(target: Column, predicted: Column) -> bool:
    """The less a header says, the more the classes must."""
    share = overlap(target, predicted)
    return share >= ALIKE if is_weak(target) or is_weak(predicted) else share > 0


def likeliest(pairs: Sequence[tuple[Column, Column]]) -> list[tuple[Column, Column]]:
    """The pairs with the plainest headers, and those that come close in header and in classes."""
    fitting = [pair for pair in pairs if fits(*pair)]
    subjects = [(t.header.subject, p.header.subject.casefold().replace("_", " ")) for t, p in fitting]
    paired = {subject for subject, other in subjects if subject and subject == other}
    fitting = [pair for pair, (a, b) in zip(fitting, subjects, strict=True) if a == b or not {a, b} <= paired]
    if not fitting:
        return []
    best = max(t.header.targets for t, _ in fitting), max(p.header.predictions for _, p in fitting)
    gaps = {(t, p): max(best[0] - t.header.targets, best[1] - p.header.predictions) for t, p in fitting}
    least = min(gaps.values())
    close = [pair for pair in fitting if gaps[pair] == least or (gaps[pair] == least + 1 and overlap(*pair) >= ALIKE)]
    # Of two columns that say the same, the one with the author's own class numbers is read.
    return sorted(close, key=lambda pair: (gaps[pair], not pair[0].is_numeric, not pair[1].is_numeric))


def without_flags(columns: Sequence[Column]) -> list[Column]:
    """Drops a column that says whether two others agree. Among two classes, only its spelling gives it away."""
    flags = {
        flag
        for flag, first, second in permutations(columns[:8], 3)
        if _is_spelled_as_flag(flag, first) and _is_spelled_as_flag(flag, second) and says_if_equal(flag, first, second)
    }
    return [column for column in columns if column not in flags]


def unnamed_rivals(target: Column, predicted: Column, sheet: Sheet) -> list[Column]:
    """Columns that fit better than a weakly named target, or of which it may say if they equal the predictions."""
    if is_weak(target):
        return [
            each for each in unnamed_partners(predicted, sheet) if overlap(each, predicted) > overlap(target, predicted)
        ]
    if not target.header.may_be_flag:
        return []
    others = [each for each in unnamed_labels(sheet) if not _is_spelled_as_flag(each, target)]
    return [each for each in others if says_if_equal(target, each, predicted) and overlap(each, predicted)]


def says_if_equal(flag: Column, first: Column, second: Column) -> bool:
    polarity = polarity_of(_keys(flag))
    if not polarity or flag.is_wide or not flag.shape == first.shape == second.shape:
        return False
    places: dict[Key, int] = {}
    sides = [_mapped(each, [places.setdefault(key, len(places)) for key in _keys(each)]) for each in (first, second)]
    return bool((_mapped(flag, [polarity[key] for key in _keys(flag)]) == (sides[0] == sides[1])).all())


def unnamed_labels(sheet: Sheet) -> list[Column]:
    plain = (each for each in sheet.readable if not each.header.has_role and not each.header.says_flag)
    return [each for each in plain if not each.header.says_row_number and holds_labels(each) and not each.is_wide]


def unnamed_partners(column: Column, sheet: Sheet) -> list[Column]:
    """Columns whose headers say nothing, and which have the classes of this one."""
    partners = [each for each in unnamed_labels(sheet) if each is not column and overlap(each, column) >= ALIKE]
    best = max((overlap(each, column) for each in partners), default=0)
    return [each for each in reversed(partners) if overlap(each, column) == best]


def has_own_classes(column: Column) -> bool:
    """Whether its classes are names that no other kind of column would share by chance."""
    classes = _classes(column)
    return len(classes) > 1 and not polarity_of(classes) and all(isinstance(key, str) for key in classes)


def says_the_same(first: Column, second: Column) -> bool:
    return first.shape == second.shape and is_renaming(*(_mapped(each, _numbers(each)) for each in (first, second)))


def is_renaming(first: Array, second: Array) -> bool:
    """Whether one is the other with its classes renamed."""
    places = [np.unique(each, return_inverse=True)[1] for each in (first, second)]
    return bool(places[0].max() == places[1].max() == len(np.unique(places[0] * len(first) + places[1])) - 1)


def counts_beside(target: Column, predicted: Column, sheet: Sheet) -> Column | None:
    """The column that makes a confusion matrix of the file, with one row for each pair of classes."""
    counts = next((each for each in sheet.readable if each.header.says_count and each.is_numeric), None)
    if counts is None or counts.is_fractional or not counts.shape == target.shape == predicted.shape:
        return None
    if len(sheet.columns) > _MOST_COLUMNS_OF_COUNTS or counts.shape[0] < 3:
        return None
    pairs = target.labels.codes * len(predicted.labels.texts) + predicted.labels.codes
    is_row_number = bool((np.diff(counts.numbers) == 1).all())
    return counts if len(np.unique(pairs)) == len(pairs) and not is_row_number else None


def is_weak(column: Column) -> bool:
    return max(column.header.targets, column.header.predictions) <= Claim.WEAK


def _classes(column: Column) -> set[Key]:
    return keys_of(text for text in column.labels.texts if text)


def _keys(column: Column) -> list[Key]:
    return [key_of(text) for text in column.labels.texts]


def _numbers(column: Column) -> list[int]:
    places: dict[Key, int] = {}
    return [places.setdefault(key, len(places)) for key in _keys(column)]


def _mapped(column: Column, numbers: list[int]) -> Array:
    return np.array(numbers)[column.labels.codes]


def _is_spelled_as_flag(column: Column, other: Column) -> bool:
    """Whether it says true and false, and the other does not."""
    first, second = ({text.casefold() for text in each.labels.texts} <= {"true", "false"} for each in (column, other))
    return first and not second
