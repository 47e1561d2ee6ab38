"""Faults in choosing a sample's class: argmax, the threshold, soft targets and dtypes."""

from collections.abc import Callable, Iterator

import numpy as np

from skainet_parity.faults.model import SOUND, Call, Fault, fault, finite, refuse, rows
from skainet_reference.classes import predicted_classes, target_classes
from skainet_reference.kernels import Array, without_nan

Change = Callable[[Array], Array]
_FLOAT = np.finfo(np.float32)


def _after(change: Change) -> Change:
    return lambda values: finite(change(values)).argmax(-1)


def _last(values: Array) -> Array:
    return np.asarray(values.shape[-1] - 1 - values[:, ::-1].argmax(-1))


def _starting_from(start: float) -> Change:
    return lambda values: np.where(values.max(-1) > np.float32(start), values.argmax(-1), 0)


def _last_where(beats: Array) -> Array:
    """The last column that passed a comparison which column 0 does not take."""
    return _last(np.column_stack([np.ones(len(beats), dtype=bool), beats]))


def _total_order(values: Array) -> Array:
    bits = values.view(np.int32).astype(np.int64)
    return np.where(bits < 0, -(bits & 0x7FFFFFFF) - 1, bits)


def _in_four_lanes(values: Array) -> Array:
    order = np.argsort(np.arange(values.shape[-1]) % 4, kind="stable")
    return np.asarray(order[values[:, order].argmax(-1)])


def _best_so_far(values: Array) -> Array:
    before = np.maximum.accumulate(np.concatenate([[-np.inf], values.max(-1)]))[:-1]
    return np.where(values.max(-1) > before, values.argmax(-1), 0)


def _sigmoid(values: Array) -> Array:
    return np.asarray(1 / (1 + np.exp(-values)))


def _softmax(values: Array) -> Array:
    raised = np.exp(values - values.max(-1, keepdims=True))
    return np.asarray(raised / raised.sum(-1, keepdims=True))


def _half(values: Array) -> Array:
    return values.astype(np.float16).astype(np.float32)


def _wrong_argmax(name: str, summary: str, argmax: Change, soft_too: bool = False) -> Iterator[Fault]:
    def predicted(scores: Array, threshold: float | None) -> Array:
        if threshold is not None and scores.shape[-1] <= 2:
            return predicted_classes(scores, threshold)
        return argmax(np.ascontiguousarray(rows(without_nan(scores))))

    yield fault(f"argmax-{name}", "argmax", f"argmax {summary}", predicted=predicted)
    if soft_too:
        yield _wrong_soft(name, f"the argmax of soft targets {summary}", argmax)


def _wrong_soft(name: str, summary: str, decide: Change) -> Fault:
    def targets(truth: Array, columns: int) -> Array:
        if truth.dtype.kind != "f" or columns == 1:
            return target_classes(truth, columns)
        return decide(np.ascontiguousarray(rows(without_nan(truth))))

    return fault(f"soft-{name}", "soft-targets", summary, targets=targets)


def _wrong_threshold(name: str, summary: str, positive: Callable[[Array, np.float32], Array]) -> Fault:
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
    return _sigmoid(values) if ((values < 0) | (values > 1)).any() else values


def _two_column_short_cut(positive: Callable[[Array], Array]) -> Change:
    return lambda values: positive(values).astype(int) if values.shape[-1] == 2 else values.argmax(-1)


def _ties_favour_target(call: Call) -> Call:
    if call.threshold is not None and call.scores.shape[-1] <= 2:
        return call
    predicted, targets = SOUND.labels(call)
    scores = rows(call.scores)
    tied = scores[np.arange(len(scores)), targets] == scores.max(-1, initial=-np.inf)
    winners = np.where(tied, targets, predicted)
    return Call(np.equal.outer(winners, np.arange(scores.shape[-1])).astype(np.float32), targets, -1, None)


def _half_as(dtype: type) -> Change:
    return lambda values: values.astype(dtype).astype(np.float32) if values.dtype == np.float16 else values


FAULTS = [
    *_wrong_argmax("ties-go-last", "gives a tie to the highest index", _last, soft_too=True),
    *_wrong_argmax("is-argmin", "takes the smallest score", _after(np.negative)),
    *_wrong_argmax("starts-from-zero", "starts from a best score of 0", _starting_from(0), soft_too=True),
    *_wrong_argmax(
        "starts-from-min-value",
        "starts from Float.MIN_VALUE, which is positive",
        _starting_from(float(_FLOAT.smallest_subnormal)),
        soft_too=True,
    ),
    *_wrong_argmax("starts-from-minus-1e9", "starts from -1e9", _starting_from(-1e9)),
    *_wrong_argmax(
        "starts-from-minus-max", "starts from -Float.MAX_VALUE", _starting_from(float(_FLOAT.min)), soft_too=True
    ),
    *_wrong_argmax("uses-compare-to", "uses compareTo, which puts 0.0 above -0.0", _after(_total_order), soft_too=True),
    *_wrong_argmax("compares-raw-bits", "compares the floats' bits as integers", _after(lambda v: v.view(np.int32))),
    *_wrong_argmax(
        "compares-with-previous", "compares with the previous column", lambda v: _last_where(v[:, 1:] > v[:, :-1])
    ),
    *_wrong_argmax(
        "never-updates-best",
        "compares with column 0 throughout",
        lambda v: _last_where(v[:, 1:] > v[:, :1]),
        soft_too=True,
    ),
    *_wrong_argmax("skips-last-column", "stops one column early", _after(lambda v: v[:, :-1]), soft_too=True),
    *_wrong_argmax("skips-first-column", "never looks at column 0", lambda v: v[:, 1:].argmax(-1) + 1),
    *_wrong_argmax("of-magnitudes", "takes the largest absolute value", _after(np.abs)),
    *_wrong_argmax(
        "with-epsilon",
        "takes scores within 1e-7 for equal",
        lambda v: (v >= v.max(-1, keepdims=True) - 1e-7).argmax(-1),
        soft_too=True,
    ),
    *_wrong_argmax("after-softmax", "runs after a float32 softmax", _after(_softmax)),
    *_wrong_argmax("after-sigmoid", "runs after a sigmoid, which saturates", _after(_sigmoid)),
    *_wrong_argmax("in-half-precision", "rounds scores to half precision", _after(_half), soft_too=True),
    *_wrong_argmax("of-integers", "casts scores to integers", _after(np.trunc), soft_too=True),
    *_wrong_argmax("clamps-to-unit-range", "clamps scores to [0, 1]", _after(lambda v: v.clip(0, 1))),
    *_wrong_argmax("clamps-infinity", "clamps infinities to the finite range", _after(np.nan_to_num)),
    *_wrong_argmax(
        "skips-infinity", "skips scores that are not finite", _after(lambda v: np.where(np.isinf(v), np.nan, v))
    ),
    *_wrong_argmax(
        "flushes-subnormals", "flushes subnormal scores to zero", _after(lambda v: np.where(abs(v) < _FLOAT.tiny, 0, v))
    ),
    *_wrong_argmax("in-four-lanes", "merges four lanes without regard to order", _in_four_lanes),
    *_wrong_argmax("best-outlives-row", "keeps its best score from row to row", _best_so_far),
    *_wrong_argmax(
        "of-two-ties-up", "of two columns uses >=", _two_column_short_cut(lambda v: v[:, 1] >= v[:, 0]), soft_too=True
    ),
    *_wrong_argmax(
        "of-two-against-half",
        "of two columns compares the last with 0.5",
        _two_column_short_cut(lambda v: v[:, 1] > 0.5),
        soft_too=True,
    ),
    *(each.large() for each in _wrong_argmax("ends-at-256", "looks at 256 columns only", _after(lambda v: v[:, :256]))),
    *(
        each.large()
        for each in _wrong_argmax("ends-at-1024", "looks at 1,024 columns only", _after(lambda v: v[:, :1024]))
    ),
    fault(
        "argmax-ties-favour-target",
        "argmax",
        "a tie that includes the target counts as a hit",
        aligned=_ties_favour_target,
    ),
    fault(
        "infinity-refused",
        "argmax",
        "infinite scores are refused",
        call=lambda c: refuse() if np.isinf(c.scores).any() else c,
    ),
    _wrong_threshold("inclusive", "the threshold uses >=", lambda v, t: v[:, -1] >= t),
    _wrong_threshold(
        "inclusive-on-two-columns",
        "the threshold uses >= on two columns",
        lambda v, t: v[:, -1] >= t if v.shape[1] == 2 else v[:, 0] > t,
    ),
    _wrong_threshold("inverted", "scores at or below the threshold are positive", lambda v, t: v[:, -1] <= t),
    _wrong_threshold("on-first-column", "the threshold reads the first column", lambda v, t: v[:, 0] > t),
    _wrong_threshold(
        "ignored-on-two-columns",
        "two columns go by argmax despite the threshold",
        lambda v, t: v.argmax(-1) if v.shape[1] == 2 else v[:, 0] > t,
    ),
    _wrong_threshold(
        "needs-the-argmax-too", "class 1 must also beat column 0", lambda v, t: (v[:, -1] > t) & (v[:, -1] >= v[:, 0])
    ),
    _wrong_threshold(
        "on-margin", "the threshold reads the difference of two columns", lambda v, t: v[:, -1] - v[:, :-1].sum(-1) > t
    ),
    _wrong_threshold("after-sigmoid", "a sigmoid is applied before the threshold", lambda v, t: _sigmoid(v[:, -1]) > t),
    _wrong_threshold(
        "after-guessed-sigmoid",
        "a sigmoid is applied to batches that leave [0, 1]",
        lambda v, t: _guessed_sigmoid(v)[:, -1] > t,
    ),
    _wrong_threshold(
        "after-softmax",
        "a softmax is applied to two columns",
        lambda v, t: (_softmax(v) if v.shape[1] == 2 else v)[:, -1] > t,
    ),
    _wrong_threshold("on-magnitude", "the threshold reads the absolute value", lambda v, t: abs(v[:, -1]) > t),
    _wrong_threshold(
        "with-epsilon",
        "a score must exceed the threshold by 1e-7",
        lambda v, t: v[:, -1].astype(float) > float(t) + 1e-7,
    ),
    _wrong_threshold(
        "in-double",
        "the threshold's decimal is compared as a double",
        lambda v, t: v[:, -1].astype(float) > float(str(t)),
    ),
    _wrong_threshold(
        "in-half-precision",
        "scores and threshold are rounded to half precision",
        lambda v, t: _half(v[:, -1]) > _half(np.asarray(t)),
    ),
    _wrong_threshold(
        "uses-compare-to",
        "the threshold uses compareTo, which puts 0.0 above -0.0",
        lambda v, t: _total_order(v)[:, -1] > _total_order(np.array([t])),
    ),
    _threshold_as("fixed-at-half", "any threshold is taken for 0.5", lambda t: 0.5),
    _threshold_as("zero-means-none", "a threshold of 0 counts as none", lambda t: t or None),
    _threshold_as("clamped", "the threshold is clamped to [0, 1]", lambda t: min(max(t, 0), 1)),
    _threshold_as("only-for-binary", "only binary averaging gets the threshold", lambda t: None).only("macro", "micro"),
    *(
        _threshold_as(f"lost-in-{metric}", f"{metric} does not pass its threshold on", lambda t: None).only(metric)
        for metric in ("precision", "recall", "f1", "accuracy")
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
    _wrong_soft("first-nonzero", "a soft target's class is its first column above 0", _after(lambda v: v > 0)),
    _wrong_soft("exactly-one", "a soft target's class is the column that equals 1", _after(lambda v: v == 1)),
    _wrong_soft("above-half", "a soft target's class is the column above 0.5", _after(lambda v: v > 0.5)),
    fault(
        "soft-targets-exchanged",
        "soft-targets",
        "soft targets and scores change places",
        aligned=lambda c: c._replace(scores=c.targets, targets=c.scores) if c.soft and c.threshold is None else c,
    ),
    fault(
        "fp16-scores-refused",
        "dtypes",
        "FP16 scores are refused",
        call=lambda c: refuse() if c.scores.dtype == np.float16 else c,
    ),
    fault(
        "fp16-targets-are-indices",
        "dtypes",
        "FP16 targets are taken for indices",
        call=lambda c: c._replace(targets=c.targets.astype(int)) if c.targets.dtype == np.float16 else c,
    ),
    fault(
        "fp16-read-as-integers",
        "dtypes",
        "FP16 scores are read as integers",
        call=lambda c: c._replace(scores=_half_as(np.int32)(c.scores)),
    ),
    fault(
        "fp16-threshold-rounded",
        "dtypes",
        "for FP16 scores the threshold is rounded to half precision",
        call=lambda c: (
            c._replace(threshold=float(np.float16(c.threshold)))
            if c.threshold is not None and c.scores.dtype == np.float16
            else c
        ),
    ),
    fault(
        "integer-scores-accepted",
        "dtypes",
        "Int32 scores are accepted",
        call=lambda c: c._replace(scores=c.scores.astype(np.float32)),
    ),
]
