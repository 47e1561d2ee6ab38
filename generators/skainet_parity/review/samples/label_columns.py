"""The columns that may hold the targets and the predicted labels, by their headers and their values."""

from collections.abc import Sequence
from itertools import permutations

import numpy as np

from skainet_parity.review.samples.headers import Claim
from skainet_parity.review.samples.sheet import Column, Sheet
from skainet_parity.review.samples.spelling import Key, key_of, number_in, polarity_of
from skainet_reference.primitives import Array

ALIKE = 0.5
"""The overlap from which two columns have like classes."""
_TELLING_ROWS = 6
"""Fewer may share no class, or match a pattern, by chance."""
_MOST_COMPARED = 8
_MOST_COLUMNS_OF_COUNTS = 4


def holds_whole_scores(column: Column, target: Column) -> bool:
    """Percentages without decimals look like labels, but not like those of two classes."""
    if column.is_wide or column.holds_ids or not column.header.is_bare or not polarity_of(_classes(target)):
        return False
    numbers = [key for key in _classes(column) if isinstance(key, int)]
    return (
        len(numbers) == len(column.labels.texts) > 2 and 10 < max(numbers) <= 100 and not column.header.says_row_number
    )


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
    """Small numbers in each, or one name in each, under headers that leave no doubt."""
    classes = list(map(_classes, columns))
    are_digits = all(isinstance(key, int) and abs(key) < 10 for keys in classes for key in keys)
    are_names = all(list(map(type, keys)) == [str] for keys in classes)
    return (are_digits or are_names) and all(each.header.is_bare and not is_weak(each) for each in columns)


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


def flags_among(columns: Sequence[Column]) -> set[Column]:
    """The columns that say whether two others agree. Among two classes each of the three does so, and only a
    header such as `Truth`, or the words true and false, give the flag away."""

    def stands_out(flag: Column, other: Column) -> bool:
        return _is_spelled_as_flag(flag, other) or (
            flag.header.may_be_flag and not other.header.may_be_flag and not _is_spelled_as_flag(other, flag)
        )

    return {
        flag
        for flag, *others in permutations(columns[:_MOST_COMPARED], 3)
        if all(stands_out(flag, other) for other in others) and says_if_equal(flag, *others)
        if any(each.header.targets >= Claim.USUAL for each in others)
        and any(each.header.predictions for each in others)
    }


def hidden_targets(target: Column, predicted: Column, sheet: Sheet) -> list[Column]:
    """Columns that fit better than a doubtful target, or of which it may say if they equal the predictions."""
    if is_weak(target) or _share_no_name(target, predicted):
        return [
            each for each in unnamed_partners(predicted, sheet) if overlap(each, predicted) > overlap(target, predicted)
        ]
    if not target.header.may_be_flag:
        return []
    weak = [each for each in sheet.with_role(lambda header: header.targets is Claim.WEAK) if not each.is_fractional]
    others = [each for each in [*weak, *unnamed_labels(sheet)] if not _is_spelled_as_flag(each, target)]
    is_telling = target.shape[0] >= _TELLING_ROWS or _is_spelled_as_flag(target, predicted)
    alike = [each for each in others if (share := overlap(each, predicted)) == 1 or (share and is_telling)]
    return [each for each in alike if says_if_equal(target, each, predicted)]


def _share_no_name(target: Column, predicted: Column) -> bool:
    """Numbers, and yes and no, are left aside: a few rows of any feature may hold those."""
    first, second = _classes(target), _classes(predicted)
    return first.isdisjoint(second) and not polarity_of(second) and all(isinstance(key, str) for key in second)


def says_if_equal(flag: Column, first: Column, second: Column) -> bool:
    polarity = polarity_of(flag.labels.keys)
    if not polarity or flag.is_wide or not flag.shape == first.shape == second.shape:
        return False
    said = flag.labels.mapped([polarity[key] for key in flag.labels.keys])
    return bool((said == np.equal(*_numbered_alike(first, second))).all())


def unnamed_labels(sheet: Sheet) -> list[Column]:
    plain = (each for each in sheet.readable if not each.header.has_role and not each.header.says_flag)
    return [
        each
        for each in plain
        if not each.header.says_row_number and not each.is_fractional and not each.is_wide and not each.holds_ids
    ]


def unnamed_partners(column: Column, sheet: Sheet) -> list[Column]:
    """Columns whose headers say nothing, and which have the classes of this one."""
    shares = {each: overlap(each, column) for each in reversed(unnamed_labels(sheet)) if each is not column}
    best = max([ALIKE, *shares.values()])
    return [each for each, share in shares.items() if share == best]


def lacks_header(column: Column) -> bool:
    """Whether its title may be a first sample."""
    return number_in(column.title) is not None or (not column.is_fractional and column.title in column.labels.texts)


def has_own_classes(column: Column) -> bool:
    """Whether its classes are names that no other kind of column would share by chance."""
    classes = _classes(column)
    return len(classes) > 1 and not polarity_of(classes) and all(isinstance(key, str) for key in classes)


def says_the_same(first: Column, second: Column) -> bool:
    return first.shape == second.shape and is_renaming(*_numbered_alike(first, second))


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
    return set(column.labels.keys) - {""}


def _numbered_alike(*columns: Column) -> list[Array]:
    places: dict[Key, int] = {}
    return [each.labels.mapped([places.setdefault(key, len(places)) for key in each.labels.keys]) for each in columns]


def _is_spelled_as_flag(column: Column, other: Column) -> bool:
    """Whether it says true and false, and the other does not."""
    first, second = (
        all(text.casefold() in ("true", "false") for text in each.labels.texts) for each in (column, other)
    )
    return first and not second
