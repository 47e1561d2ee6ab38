"""scikit-learn's verdict on a case. It shares no logic with the reference, on purpose.

scikit-learn takes labels only, so a plain loop over the samples derives them here.
"""

import itertools
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from sklearn.metrics import accuracy_score, multilabel_confusion_matrix, precision_recall_fscore_support

from skainet_parity.base.contract import ACCURACY, AVERAGED_METRICS, Reading
from skainet_parity.fixtures.model import Case, Counts, Update

Pairs = Mapping[tuple[int, int], int]
"""How many samples had each (target, predicted) pair of classes."""


def pairs_at_expects(case: Case) -> Iterator[tuple[int, Pairs]]:
    """The number of each expect step, from 1, with the samples that count there."""
    seen: Counter[tuple[int, int]] = Counter()
    for number, step in enumerate(case.steps, 1):
        if step.expect is not None:
            yield number, dict(seen)
        elif step.update is None or step.update.for_batch:
            seen.clear()
        if step.update is not None and not step.update.refused:
            for pair in _labels(step.update, case.dim, case.threshold32):
                seen[pair] += 1 if step.update.for_batch else step.update.repeat


def _labels(update: Update, dim: int, threshold: float | None) -> Iterator[tuple[int, int]]:
    scores, targets = update.predictions.array, update.targets.array
    axis = dim + scores.ndim if dim < 0 else dim
    other_axes = [range(size) for index, size in enumerate(scores.shape) if index != axis]
    for position in itertools.product(*other_axes):
        along_classes: Any = (*position[:axis], slice(None), *position[axis:])
        row = scores[along_classes].tolist()
        predicted = int(row[-1] > threshold) if threshold is not None and len(row) < 3 else row.index(max(row))
        if update.targets.dtype == "int32":
            yield int(targets[position]), predicted
        else:
            soft = targets[along_classes].tolist()
            yield int(soft[0] > 0.5) if len(soft) == 1 else soft.index(max(soft)), predicted


def scores_of_pairs(pairs: Pairs) -> dict[Reading, float]:
    """All that scikit-learn can compute: nothing without samples, and binary only for classes 0 and 1."""
    if not pairs:
        return {}
    actual, predicted, weights = _columns(pairs)
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # It warns of many rare classes.
        values = {ACCURACY: float(accuracy_score(actual, predicted, sample_weight=weights))}
    for averaging in ("macro", "micro", "binary")[: 3 if max(map(max, pairs)) <= 1 else 2]:
        values |= _averaged(pairs, averaging, averaging)
    return values


def counts_of_pairs(pairs: Pairs) -> Counts:
    actual, predicted, weights = _columns(pairs)
    labels = sorted({label for pair in pairs for label in pair})
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        tables = multilabel_confusion_matrix(actual, predicted, sample_weight=weights, labels=labels)
    return {label: (int(t[1, 1]), int(t[0, 1]), int(t[1, 0])) for label, t in zip(labels, tables, strict=True)}


def scores_of_counts(counts: Counts) -> dict[Reading, float]:
    """Builds samples with these counts, by sending each miss to a class that is left out of the average."""
    outside = -1
    pairs = {
        pair: weight
        for label, (tp, fp, fn) in counts.items()
        for pair, weight in {(label, label): tp, (outside, label): fp, (label, outside): fn}.items()
        if weight
    }
    if not pairs:
        return {}
    values = _averaged(pairs, "macro", "macro", list(counts)) | _averaged(pairs, "micro", "micro", list(counts))
    return values | (_averaged(pairs, "binary", "macro", [1]) if max(counts) <= 1 else {})


def _averaged(pairs: Pairs, name: str, average: str, labels: list[int] | None = None) -> dict[Reading, float]:
    actual, predicted, weights = _columns(pairs)
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        scores = precision_recall_fscore_support(
            actual, predicted, labels=labels, average=average, sample_weight=weights, zero_division=0
        )
    return {Reading(metric, name): float(v) for metric, v in zip(AVERAGED_METRICS, scores, strict=False)}


def _columns(pairs: Pairs) -> tuple[object, object, object]:
    labels = np.array(list(pairs))
    return labels[:, 0], labels[:, 1], np.array(list(pairs.values()), dtype=np.float64)
