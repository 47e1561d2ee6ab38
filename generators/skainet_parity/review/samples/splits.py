"""Where a single score splits its two classes, and which class lies above."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from skainet_parity.base.errors import ParityError
from skainet_parity.review.samples.choices import Choices, Proposal
from skainet_parity.review.samples.headers import Scale
from skainet_parity.review.samples.score_classes import class_named
from skainet_parity.review.samples.sheet import Column, Labels
from skainet_parity.review.samples.spelling import in_own_order, keys_of, polarity_of

_ROUNDING = 1e-3
_OVERSHOOT = 2  # As a regression on 0 and 1 gives.
_LOG_HALF = math.log(0.5)


def single_score_proposals(column: Column, labels: Labels, choices: Choices, was_named: bool) -> list[Proposal]:
    """`choices` name the columns. `was_named` says that the user named the score."""
    thresholds, scale_doubt = ([choices.threshold], "") if choices.threshold is not None else _thresholds(column)
    oriented, class_doubt = _orientations(column, labels, choices)
    doubt = ("" if was_named else _role_doubt(column, labels, choices)) or scale_doubt or class_doubt
    return [Proposal(replace(each, threshold=threshold), doubt) for threshold in thresholds for each in oriented]


def may_be_confidence(column: Column, labels: Sequence[str]) -> bool:
    """Whether it may be the score of whichever class was predicted, which is never below the split."""
    if column.is_wide or not column.is_numeric or class_named(column, labels) is not None:
        return False
    try:
        return _range(column)[0] >= _thresholds(column)[0][0] * min(1, 2 / len(keys_of(labels)))
    except ParityError:
        return False


def _orientations(column: Column, labels: Labels, choices: Choices) -> tuple[list[Choices], str]:
    """The choices for each class that it may stand for, with any doubt."""
    if choices.score_class is not None:
        return [choices], ""
    names = list(choices.classes) or in_own_order(labels.texts)
    if (named := class_named(column, names)) is not None:
        if column.header.subject != "0":
            return [replace(choices, score_class=named)], ""
        doubt = f"{column.name} may be the score of class 0, or the first and only score."
        return [replace(choices, score_class=each) for each in "01"], doubt
    if choices.classes or len(names) > 2:
        return [choices], ""
    if not polarity_of(keys_of(names)):
        order = (*names, f"not {names[0]}")[:2]
        doubt = f"{column.name} does not say which class it stands for."
        return [replace(choices, classes=each) for each in (order, order[::-1])], doubt
    if not column.header.is_bare and _falls(column, labels):
        doubt = f"{column.name} is higher for {names[0]} than for {names[1]}, so it may be either's score."
        return [replace(choices, score_class=each) for each in names], doubt
    return [choices], ""


def _falls(column: Column, labels: Labels) -> bool:
    """Whether the negative samples have the higher scores."""
    polarity = polarity_of(keys := set(labels.keys))
    if not polarity or len(keys) < 2:
        return False
    is_positive = labels.mapped([polarity[key] for key in labels.keys]) == 1
    scores = column.numbers.ravel().clip(-1e30, 1e30)
    return bool(scores[~is_positive].mean() > scores[is_positive].mean())


def _role_doubt(column: Column, labels: Labels, choices: Choices) -> str:
    header = column.header
    if class_named(column, choices.classes or labels.texts) is not None:
        return ""
    is_all_positive = polarity_of(keys := set(labels.keys)).get(min(keys, key=str)) == 1 and len(keys) == 1
    is_confidence = header.scale is Scale.CONFIDENCE or header.is_of_one_class
    is_one_sided = header.scale is not Scale.LOGIT and may_be_confidence(column, labels.texts)
    if is_confidence or (is_one_sided and not is_all_positive and choices.threshold is None and _is_share(column)):
        return (
            f"{column.name} may be the confidence in each row's predicted class, and not one class's score."
            " Then the file needs a column of targets and one of predicted labels."
        )
    if not header.is_bare and header.scale is Scale.SCORE:
        return f"{column.name} may be no score for {labels.column}."
    return ""


def _is_share(column: Column) -> bool:
    return _range(column)[1] <= 1 + _ROUNDING or _thresholds(column)[0][0] == 50


def _range(column: Column) -> tuple[float, float]:
    finite = column.numbers[np.isfinite(column.numbers)]
    return (float(finite.min()), float(finite.max())) if finite.size else (0, 1)


def _thresholds(column: Column) -> tuple[list[float], str]:
    """The likeliest comes first. Where there are several, the results must agree."""
    (low, high), scale = _range(column), column.header.scale
    is_probability = low >= -_ROUNDING and high <= 1 + _ROUNDING
    if scale is Scale.LOGIT:
        return [0, 0.5] if is_probability else [0], ""
    if scale is Scale.LOG_PROBABILITY and high <= 0:
        return [_LOG_HALF], ""
    if is_probability:
        return [0.5], ""
    if low < 0:
        return [0, 0.5, _LOG_HALF] if high <= 0 else [0, 0.5], ""
    if high <= _OVERSHOOT and scale is Scale.SCORE:
        return [0.5], ""
    if high <= 100 and scale is not Scale.SCORE:
        return [50] if high > _OVERSHOOT else [50, 0.5], ""
    middle = 10.0 ** min(math.ceil(math.log10(high)), 300) / 2
    doubt = f"{column.name} runs from {low:g} to {high:g}, so its threshold is unknown. --threshold takes the model's."
    if low > 0.5:
        return [middle], doubt
    is_clear_cut = not ((column.numbers > 0.5) & (column.numbers <= high / 2)).any()
    return ([0.5], "") if is_clear_cut else ([middle, 0.5] if high <= 10 else [middle], doubt)
