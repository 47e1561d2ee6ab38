"""Faults in the threshold."""

from collections.abc import Callable

import numpy as np

from skainet_parity.base.metrics import AVERAGINGS, METRICS
from skainet_parity.faults.argmax import in_half, sigmoid, softmax, total_order
from skainet_parity.faults.fault import Fault, fault, rows
from skainet_parity.faults.model import Call, refuse
from skainet_reference.classes import predicted_classes, target_classes, without_nan
from skainet_reference.primitives import Array


def wrong_threshold(name: str, summary: str, positive: Callable[[Array, np.float32], Array]) -> Fault:
    def predicted(scores: Array, threshold: float | None) -> Array:
        if threshold is None or scores.shape[-1] > 2 or not scores.size:
            return predicted_classes(scores, threshold)
        return positive(np.ascontiguousarray(rows(without_nan(scores))), np.float32(threshold)).astype(int)

    return fault(f"threshold-{name}", "threshold", summary, predicted=predicted)


def _threshold_as(name: str, summary: str, change: Callable[[float], float | None]) -> Fault:
    def call(given: Call) -> Call:
        return given if given.threshold is None else given._replace(threshold=change(given.threshold))

    return fault(f"threshold-{name}", "threshold", summary, call=call)


def _threshold_on_wide(columns: int | None, column: int) -> Callable[[Array, float | None], Array]:
    def predicted(scores: Array, threshold: float | None) -> Array:
        wide = threshold is not None and scores.shape[-1] > 2 and columns in (None, scores.shape[-1])
        return predicted_classes(without_nan(scores)[..., [column]] if wide else scores, threshold)

    return predicted


def _targets_thresholded(soft: bool, at: float | None = None) -> Callable[[Call], Call]:
    def aligned(call: Call) -> Call:
        columns = call.scores.shape[-1]
        if call.threshold is None or call.soft != soft or columns > 2 or (soft and columns == 1):
            return call
        values = without_nan(call.targets)[..., -1] if soft else target_classes(call.targets, columns)
        return call._replace(targets=np.asarray(values > (call.threshold if at is None else at)))

    return aligned


def _guessed_sigmoid(values: Array) -> Array:
    return sigmoid(values) if ((values < 0) | (values > 1)).any() else values


FAULTS = [
    wrong_threshold("inclusive", "the threshold uses >=", lambda v, t: v[:, -1] >= t),
    wrong_threshold(
        "inclusive-on-two-columns",
        "the threshold uses >= on two columns",
        lambda v, t: v[:, -1] >= t if v.shape[1] == 2 else v[:, 0] > t,
    ),
    wrong_threshold("inverted", "scores at or below the threshold are positive", lambda v, t: v[:, -1] <= t),
    wrong_threshold("on-first-column", "the threshold reads the first column", lambda v, t: v[:, 0] > t),
    wrong_threshold(
        "ignored-on-two-columns",
        "two columns go by argmax despite the threshold",
        lambda v, t: v.argmax(-1) if v.shape[1] == 2 else v[:, 0] > t,
    ),
    wrong_threshold(
        "needs-the-argmax-too", "class 1 must also beat column 0", lambda v, t: (v[:, -1] > t) & (v[:, -1] >= v[:, 0])
    ),
    wrong_threshold(
        "on-margin", "the threshold reads the difference of two columns", lambda v, t: v[:, -1] - v[:, :-1].sum(-1) > t
    ),
    wrong_threshold("after-sigmoid", "a sigmoid is applied before the threshold", lambda v, t: sigmoid(v[:, -1]) > t),
    wrong_threshold(
        "after-guessed-sigmoid",
        "a sigmoid is applied to batches that leave [0, 1]",
        lambda v, t: _guessed_sigmoid(v)[:, -1] > t,
    ),
    wrong_threshold(
        "after-softmax",
        "a softmax is applied to two columns",
        lambda v, t: (softmax(v) if v.shape[1] == 2 else v)[:, -1] > t,
    ),
    wrong_threshold("on-magnitude", "the threshold reads the absolute value", lambda v, t: abs(v[:, -1]) > t),
    wrong_threshold(
        "with-epsilon",
        "a score must exceed the threshold by 1e-7",
        lambda v, t: v[:, -1].astype(float) > float(t) + 1e-7,
    ),
    wrong_threshold(
        "in-double",
        "the threshold's decimal is compared as a double",
        lambda v, t: v[:, -1].astype(float) > float(str(t)),
    ),
    wrong_threshold(
        "in-half-precision",
        "scores and threshold are rounded to half precision",
        lambda v, t: in_half(v[:, -1]) > in_half(np.asarray(t)),
    ),
    wrong_threshold(
        "uses-compare-to",
        "the threshold uses compareTo, which puts 0.0 above -0.0",
        lambda v, t: total_order(v)[:, -1] > total_order(np.array([t])),
    ),
    _threshold_as("fixed-at-half", "any threshold is taken for 0.5", lambda t: 0.5),
    _threshold_as("zero-means-none", "a threshold of 0 counts as none", lambda t: t or None),
    _threshold_as("clamped", "the threshold is clamped to [0, 1]", lambda t: min(max(t, 0), 1)),
    _threshold_as("only-for-binary", "only binary averaging gets the threshold", lambda t: None).only(
        *AVERAGINGS.keys() - {"binary"}
    ),
    *(
        _threshold_as(f"lost-in-{metric}", f"{metric} does not pass its threshold on", lambda t: None).only(metric)
        for metric in METRICS
    ),
    fault(
        "threshold-on-last-of-many",
        "threshold",
        "the threshold reads the last of three or more columns",
        predicted=_threshold_on_wide(None, -1),
    ),
    fault(
        "threshold-on-three-columns",
        "threshold",
        "the threshold reads column 1 of exactly three",
        predicted=_threshold_on_wide(3, 1),
    ),
    fault(
        "threshold-refuses-many-columns",
        "threshold",
        "a threshold with three or more columns is refused",
        aligned=lambda c: refuse() if c.threshold is not None and c.scores.shape[-1] > 2 else c,
    ),
    fault(
        "threshold-on-index-targets",
        "threshold",
        "the threshold is applied to Int32 targets",
        aligned=_targets_thresholded(soft=False),
    ),
    fault(
        "soft-targets-thresholded",
        "soft-targets",
        "the threshold is applied to soft targets",
        aligned=_targets_thresholded(soft=True),
    ),
    fault(
        "soft-targets-split-at-half",
        "soft-targets",
        "under a threshold, soft targets are split at 0.5",
        aligned=_targets_thresholded(soft=True, at=0.5),
    ),
]
