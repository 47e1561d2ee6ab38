"""The columns that may hold scores for a column of targets."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from skainet_parity.base.errors import ParityError
from skainet_parity.base.text import listed
from skainet_parity.review.samples.choices import Choices, Proposal
from skainet_parity.review.samples.headers import Claim, Scale
from skainet_parity.review.samples.label_columns import holds_whole_scores
from skainet_parity.review.samples.reading import labels_and_scores
from skainet_parity.review.samples.score_classes import classes_named, naming_a_label, places_named, subjects_of
from skainet_parity.review.samples.sheet import PEEKED_ROWS, Column, Sheet
from skainet_parity.review.samples.spelling import key_of, keys_of, polarity_of
from skainet_parity.review.samples.splits import single_score_proposals

_Group = tuple[list[Column], str]
"""Columns that are one model's scores, with any doubt."""

_MOST_UNNAMED = 2


def score_proposals(sheet: Sheet, target: Column, given: Choices) -> list[Proposal]:
    groups = [([sheet[name] for name in given.scores], "")] if given.scores else _groups(sheet, target, given)
    return [proposal for group in groups for proposal in _proposals(target, group, given)]


def unnamed_score_groups(sheet: Sheet, target: Column) -> list[list[Column]]:
    """For a file in which no header names the predictions."""
    shares = _unnamed_shares(sheet, target)
    if len(shares) > 1 and _sum_to_one(shares):
        return [shares]
    return [[each] for each in shares] if len(shares) <= _MOST_UNNAMED else []


def _proposals(target: Column, group: _Group, given: Choices) -> list[Proposal]:
    columns, doubt = group
    choices = replace(given, target=target.name, predicted=None, scores=tuple(each.name for each in columns))
    is_cell_by_cell = target.is_map and target.is_binary and columns[0].shape == target.shape
    if len(columns) > 1 or (columns[0].is_wide and not is_cell_by_cell):
        return [Proposal(choices, doubt)]
    try:
        labels, _ = labels_and_scores(target, columns)
    except ParityError:  # Reading it will say why.
        return [Proposal(replace(choices, threshold=0.5), doubt)]
    found = single_score_proposals(columns[0], labels, choices, was_named=bool(given.scores))
    return [Proposal(each.choices, doubt or each.doubt) for each in found]


def _groups(sheet: Sheet, target: Column, given: Choices) -> Iterator[_Group]:
    labels = given.classes or target.labels.texts
    families: dict[str, list[Column]] = defaultdict(list)
    for column in sheet.with_role(lambda header: header.scores or header.predictions):
        header = column.header
        if column is target or not _may_hold_scores(column, target):
            continue
        if column.is_wide:
            yield [column], _wide_doubt(column, target)
        elif not header.is_bare or naming_a_label([column], labels):
            families[header.family].append(column)
        else:
            yield from _singles([column], labels)
    for family in families.values():
        yield from _of_family(family, labels)
    yield from _called_as_classes(sheet, target, labels)


def _may_hold_scores(column: Column, target: Column) -> bool:
    if column.header.scores:
        return column.header.scores is Claim.PLAIN or column.is_numeric
    return column.is_fractional or (column.is_wide and not target.is_map) or holds_whole_scores(column, target)


def _wide_doubt(column: Column, target: Column) -> str:
    if target.is_map and column.shape == target.shape:
        return f"the rows of {target.name} are not one-hot, so they may be many labels each."
    if column.is_map and not column.header.scores and not target.is_wide:
        ordered = np.sort(column.numbers[:PEEKED_ROWS], axis=-1)
        if (ordered[..., 1:] > ordered[..., :-1]).all() and ordered.min() >= 0:
            return f"the rows of {column.name} may be the best few labels, and not scores."
    return ""


def _singles(columns: list[Column], labels: Sequence[str]) -> Iterator[_Group]:
    for column in columns:
        may_be_whole = bool(column.header.predictions)
        if column.header.scores is Claim.PLAIN or (
            (column.is_fractional or may_be_whole) and len(keys_of(labels)) <= 2
        ):
            yield [column], ""


def _of_family(family: list[Column], labels: Sequence[str]) -> Iterator[_Group]:
    keys = dict(zip(family, map(key_of, subjects_of(family)[-1]), strict=True))
    numbered = [each for each in family if isinstance(keys[each], int)]
    if len(numbered) > 1 and (numbered == family or all(isinstance(key, int) for key in keys_of(labels))):
        family = sorted(numbered, key=keys.__getitem__)
    if len(family) == 1:
        yield from _singles(family, labels)
    elif classes_named(family, labels):
        own = family if _sum_to_one(family) else naming_a_label(family, labels)
        yield own if 1 < len(own) < len(family) and _sum_to_one(own) else family, ""
    elif places_named(family):
        yield family, ""
    elif len(keys_of(labels)) > 2 or _sum_to_one(family) or family[0].header.scale is Scale.LOGIT:
        doubt = f"the headers {listed(each.name for each in family)} do not name the classes {listed(labels)}."
        yield family, doubt
        if len(family) == 2 and polarity_of(keys_of(labels)) and not numbered:
            yield family[::-1], doubt
    else:
        yield from _singles(family, labels)


def _called_as_classes(sheet: Sheet, target: Column, labels: Sequence[str]) -> Iterator[_Group]:
    """Headers that are the classes' own names, as R writes them. One-hot targets may have such headers too."""
    others = [each for each in sheet.readable if each is not target and not each.header.scores]
    others = [each for each in others if not each.header.predictions and each.shape == target.shape[:1]]
    if len(others) < max(len(keys_of(labels)), 2):
        return
    called = [each for each in naming_a_label(others, labels) if each.is_numeric]
    if not any(each.is_fractional for each in called) or not classes_named(called, labels):
        return
    shares = {*called, *_unnamed_shares(sheet, target)}
    with_unseen = [each for each in others if each in shares]
    if columns := next((group for group in (called, with_unseen) if len(group) > 1 and _sum_to_one(group)), None):
        yield columns, ""
    elif len(called) > 1:
        yield called, f"{listed(each.name for each in called)} do not add up to 1, so a class's score may be missing."


def _unnamed_shares(sheet: Sheet, target: Column) -> list[Column]:
    unnamed = (each for each in sheet.readable if not each.header.scores and not each.header.predictions)
    fractions = (
        each for each in unnamed if each is not target and each.shape == target.shape[:1] and each.is_fractional
    )
    return [each for each in fractions if (rows := _first_rows([each])).size and 0 <= rows.min() <= rows.max() <= 1]


def _sum_to_one(columns: list[Column]) -> bool:
    """Or to 100, within what rounding to two decimals explains."""
    sums = _first_rows(columns).sum(axis=1)
    slack = min(0.0051 * len(columns), 0.05)
    return bool(sums.size) and any(np.allclose(sums / whole, 1, rtol=0, atol=slack) for whole in (1, 100))


def _first_rows(columns: list[Column]) -> np.ndarray:
    try:
        return np.column_stack([each.numbers[:PEEKED_ROWS] for each in columns])
    except (ParityError, ValueError):
        return np.empty((0, len(columns)))
