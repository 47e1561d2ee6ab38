"""Faults in the argmax of scores and of soft targets."""

from collections.abc import Callable, Iterator

import numpy as np

from skainet_parity.faults.fault import Fault, fault, finite, rows
from skainet_parity.faults.model import SOUND, Call, refuse
from skainet_reference.classes import predicted_classes, target_classes, without_nan
from skainet_reference.primitives import Array

Change = Callable[[Array], Array]
_FLOAT = np.finfo(np.float32)


def after(change: Change) -> Change:
    return lambda values: finite(change(values)).argmax(-1)


def last_of_equals(values: Array) -> Array:
    return np.asarray(values.shape[-1] - 1 - values[:, ::-1].argmax(-1))


def starting_from(start: float) -> Change:
    return lambda values: np.where(values.max(-1) > np.float32(start), values.argmax(-1), 0)


def _last_where(beats: Array) -> Array:
    """The last column that passed a comparison which column 0 does not take."""
    return last_of_equals(np.column_stack([np.ones(len(beats), dtype=bool), beats]))


def total_order(values: Array) -> Array:
    bits = values.view(np.int32).astype(np.int64)
    return np.where(bits < 0, -(bits & 0x7FFFFFFF) - 1, bits)


def _in_four_lanes(values: Array) -> Array:
    order = np.argsort(np.arange(values.shape[-1]) % 4, kind="stable")
    return np.asarray(order[values[:, order].argmax(-1)])


def _best_so_far(values: Array) -> Array:
    before = np.maximum.accumulate(np.concatenate([[-np.inf], values.max(-1)]))[:-1]
    return np.where(values.max(-1) > before, values.argmax(-1), 0)


def sigmoid(values: Array) -> Array:
    return np.asarray(1 / (1 + np.exp(-values)))


def softmax(values: Array) -> Array:
    raised = np.exp(values - values.max(-1, keepdims=True))
    return np.asarray(raised / raised.sum(-1, keepdims=True))


def in_half(values: Array) -> Array:
    return values.astype(np.float16).astype(np.float32)


def wrong_argmax(name: str, summary: str, argmax: Change, soft_too: bool = False) -> Iterator[Fault]:
    def predicted(scores: Array, threshold: float | None) -> Array:
        if threshold is not None and scores.shape[-1] <= 2:
            return predicted_classes(scores, threshold)
        return argmax(np.ascontiguousarray(rows(without_nan(scores))))

    yield fault(f"argmax-{name}", "argmax", f"argmax {summary}", predicted=predicted)
    if soft_too:
        yield wrong_soft(name, f"the argmax of soft targets {summary}", argmax)


def wrong_soft(name: str, summary: str, decide: Change) -> Fault:
    def targets(truth: Array, columns: int) -> Array:
        if truth.dtype.kind != "f" or columns == 1:
            return target_classes(truth, columns)
        return decide(np.ascontiguousarray(rows(without_nan(truth))))

    return fault(f"soft-{name}", "soft-targets", summary, targets=targets)


def _shared(name: str, summary: str, argmax: Change) -> Iterator[Fault]:
    """In scores, in soft targets, and in one function that serves both."""
    scores, soft = wrong_argmax(name, summary, argmax, soft_too=True)
    both = f"argmax {summary}, in scores and in soft targets"
    yield from (scores, soft)
    yield fault(f"every-argmax-{name}", "argmax", both, predicted=scores.steps.predicted, targets=soft.steps.targets)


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


FAULTS = [
    *_shared("ties-go-last", "gives a tie to the highest index", last_of_equals),
    *wrong_argmax("is-argmin", "takes the smallest score", after(np.negative)),
    *_shared("starts-from-zero", "starts from a best score of 0", starting_from(0)),
    *_shared(
        "starts-from-min-value",
        "starts from Float.MIN_VALUE, which is positive",
        starting_from(float(_FLOAT.smallest_subnormal)),
    ),
    *wrong_argmax("starts-from-minus-1e9", "starts from -1e9", starting_from(-1e9)),
    *wrong_argmax(
        "starts-from-minus-max", "starts from -Float.MAX_VALUE", starting_from(float(_FLOAT.min)), soft_too=True
    ),
    *_shared("uses-compare-to", "uses compareTo, which puts 0.0 above -0.0", after(total_order)),
    *wrong_argmax("compares-raw-bits", "compares the floats' bits as integers", after(lambda v: v.view(np.int32))),
    *wrong_argmax(
        "compares-with-previous", "compares with the previous column", lambda v: _last_where(v[:, 1:] > v[:, :-1])
    ),
    *wrong_argmax(
        "never-updates-best",
        "compares with column 0 throughout",
        lambda v: _last_where(v[:, 1:] > v[:, :1]),
        soft_too=True,
    ),
    *wrong_argmax("skips-last-column", "stops one column early", after(lambda v: v[:, :-1]), soft_too=True),
    *wrong_argmax("skips-first-column", "never looks at column 0", lambda v: v[:, 1:].argmax(-1) + 1),
    *wrong_argmax("of-magnitudes", "takes the largest absolute value", after(np.abs)),
    *wrong_argmax(
        "with-epsilon",
        "takes scores within 1e-7 for equal",
        lambda v: (v >= v.max(-1, keepdims=True) - 1e-7).argmax(-1),
        soft_too=True,
    ),
    *wrong_argmax("after-softmax", "runs after a float32 softmax", after(softmax)),
    *wrong_argmax("after-sigmoid", "runs after a sigmoid, which saturates", after(sigmoid)),
    *wrong_argmax("in-half-precision", "rounds scores to half precision", after(in_half), soft_too=True),
    *wrong_argmax("of-integers", "casts scores to integers", after(np.trunc), soft_too=True),
    *wrong_argmax("clamps-to-unit-range", "clamps scores to [0, 1]", after(lambda v: v.clip(0, 1))),
    *wrong_argmax("clamps-infinity", "clamps infinities to the finite range", after(np.nan_to_num)),
    *wrong_argmax(
        "skips-infinity", "skips scores that are not finite", after(lambda v: np.where(np.isinf(v), np.nan, v))
    ),
    *wrong_argmax(
        "flushes-subnormals", "flushes subnormal scores to zero", after(lambda v: np.where(abs(v) < _FLOAT.tiny, 0, v))
    ),
    *wrong_argmax("in-four-lanes", "merges four lanes without regard to order", _in_four_lanes),
    *wrong_argmax("best-outlives-row", "keeps its best score from row to row", _best_so_far),
    *wrong_argmax(
        "of-two-ties-up", "of two columns uses >=", _two_column_short_cut(lambda v: v[:, 1] >= v[:, 0]), soft_too=True
    ),
    *wrong_argmax(
        "of-two-against-half",
        "of two columns compares the last with 0.5",
        _two_column_short_cut(lambda v: v[:, 1] > 0.5),
        soft_too=True,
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
    wrong_soft("first-nonzero", "a soft target's class is its first column above 0", after(lambda v: v > 0)),
    wrong_soft("exactly-one", "a soft target's class is the column that equals 1", after(lambda v: v == 1)),
    wrong_soft("above-half", "a soft target's class is the column above 0.5", after(lambda v: v > 0.5)),
]
