"""scikit-learn's verdict on a case. It shares no logic with the reference, on purpose.

scikit-learn takes labels only, so a plain loop over the samples derives them here.
"""

import warnings
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
from sklearn import config_context, metrics

from skainet_parity.base.errors import ParityError
from skainet_parity.base.metrics import ACCURACY, AVERAGED_METRICS, AVERAGINGS, DEFAULT_BETA, READINGS, Reading
from skainet_parity.fixtures.model import Case, Counts, Update

Pairs = Mapping[tuple[int, int], int]
"""How many samples had each (target, predicted) pair of classes."""

# `ask` calls a function of scikit-learn with the samples and the averaging.
_MAPPINGS: dict[str, Callable[[Callable[..., Any], float], float]] = {
    "precision": lambda ask, beta: ask(metrics.precision_recall_fscore_support)[0],
    "recall": lambda ask, beta: ask(metrics.precision_recall_fscore_support)[1],
    "f1": lambda ask, beta: ask(metrics.precision_recall_fscore_support)[2],
    "fbeta": lambda ask, beta: ask(metrics.precision_recall_fscore_support, beta=beta)[2],
}
_VALUES_PER_STRETCH = 10_080  # Many small numbers divide it, so a repeating batch has few distinct stretches.


def pairs_at_expects(case: Case) -> Iterator[tuple[int, Pairs]]:
    """The number of each expect step, from 1, with the samples that count there."""
    seen: Counter[tuple[int, int]] = Counter()
    for number, step in enumerate(case.steps, 1):
        if step.expect is not None:
            yield number, dict(seen)
        elif step.update is None or step.update.for_batch:
            seen.clear()
        if step.update is not None and not step.update.refused:
            for pair, samples in _pairs_of(step.update, case.dim, case.threshold32).items():
                seen[pair] += samples if step.update.for_batch else samples * step.update.repeat


def _pairs_of(update: Update, dim: int, threshold: float | None) -> Counter[tuple[int, int]]:
    """A stretch of samples that comes again is decided once."""
    columns = update.predictions.shape[dim]
    scores, targets = np.moveaxis(update.predictions.array, dim, -1).reshape(-1, columns), update.targets.array
    targets = targets.ravel() if update.targets.dtype == "int32" else np.moveaxis(targets, dim, -1).reshape(-1, columns)
    length = _VALUES_PER_STRETCH // columns or 1
    decided: dict[tuple[bytes, bytes], Counter[tuple[int, int]]] = {}
    pairs: Counter[tuple[int, int]] = Counter()
    for start in range(0, len(scores), length):
        rows, truths = scores[start : start + length], targets[start : start + length]
        if (stretch := (rows.tobytes(), truths.tobytes())) not in decided:
            samples = zip(rows.tolist(), truths.tolist(), strict=True)
            decided[stretch] = Counter((_target(truth), _predicted(row, threshold)) for row, truth in samples)
        pairs.update(decided[stretch])
    return pairs


def _predicted(row: list[float], threshold: float | None) -> int:
    return int(row[-1] > threshold) if threshold is not None and len(row) < 3 else row.index(max(row))


def _target(truth: int | list[float]) -> int:
    if isinstance(truth, int):
        return truth
    return int(truth[0] > 0.5) if len(truth) == 1 else truth.index(max(truth))


def scores_of_pairs(
    pairs: Pairs, beta: float = DEFAULT_BETA, wanted: Collection[Reading] = READINGS
) -> dict[Reading, float]:
    """Those wanted that scikit-learn can compute: none without samples, and binary only for classes 0 and 1."""
    if not pairs:
        return {}
    with _samples(pairs) as samples:
        values = {ACCURACY: float(metrics.accuracy_score(**samples))} if ACCURACY in wanted else {}
        for averaging in AVERAGINGS:
            if averaging != "binary" or max(map(max, pairs)) <= 1:
                values |= _averaged(averaging, beta, wanted, average=averaging, **samples)
    return values


def counts_of_pairs(pairs: Pairs) -> Counts:
    labels = sorted({label for pair in pairs for label in pair})
    with _samples(pairs) as samples:
        tables = metrics.multilabel_confusion_matrix(**samples, labels=labels)
    return {label: (int(t[1, 1]), int(t[0, 1]), int(t[1, 0])) for label, t in zip(labels, tables, strict=True)}


def scores_of_counts(counts: Counts, beta: float = DEFAULT_BETA) -> dict[Reading, float]:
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
    values: dict[Reading, float] = {}
    with _samples(pairs) as samples:
        for averaging in AVERAGINGS:
            if averaging != "binary":
                values |= _averaged(averaging, beta, READINGS, average=averaging, labels=list(counts), **samples)
            elif max(counts) <= 1:
                values |= _averaged(averaging, beta, READINGS, average="macro", labels=[1], **samples)
    return values


def _averaged(averaging: str, beta: float, wanted: Collection[Reading], **arguments: Any) -> dict[Reading, float]:
    if unmapped := [metric for metric in AVERAGED_METRICS if metric not in _MAPPINGS]:
        raise ParityError(f"{__file__}: no scikit-learn mapping for {', '.join(unmapped)}.")

    @cache
    def ask(function: Callable[..., Any], **options: Any) -> Any:
        return function(**arguments, **options, zero_division=0)

    readings = (Reading(metric, averaging) for metric in AVERAGED_METRICS)
    return {reading: float(_MAPPINGS[reading.metric](ask, beta)) for reading in readings if reading in wanted}


@contextmanager
def _samples(pairs: Pairs) -> Iterator[dict[str, Any]]:
    """The pairs as scikit-learn's arguments. It would warn of many rare classes."""
    labels, weights = np.array(list(pairs)), np.array(list(pairs.values()), dtype=np.float64)
    with warnings.catch_warnings(action="ignore", category=UserWarning), config_context(skip_parameter_validation=True):
        yield {"y_true": labels[:, 0], "y_pred": labels[:, 1], "sample_weight": weights}
