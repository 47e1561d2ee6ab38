"""Faults in the formulas, in zero division and in averaging."""

import math
import statistics
from collections.abc import Callable, Iterable

import numpy as np

from skainet_parity.faults.model import Counts, Fault, fault, refuse
from skainet_reference import Averaging, ClassCounts, F1Score, Precision, Recall, reduce
from skainet_reference.averaging import Formula

Reduce = Callable[[Counts, Averaging, Formula], float]
_NONE = ClassCounts(0, 0, 0)
_p, _r = Precision.formula, Recall.formula


def _formula(metric: str, name: str, summary: str, formula: Formula) -> Fault:
    return fault(f"{metric}-{name}", "formulas", summary, formula=formula).only(metric)


def _harmonic(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0


def _values(counts: Counts, formula: Formula) -> list[float]:
    return [reduce({0: each}, Averaging.MACRO, formula) for each in counts.values()]


def _is_undefined(each: ClassCounts, formula: Formula) -> bool:
    try:
        formula(*each)
    except ZeroDivisionError:
        return True
    return False


def _undefined_as(value: float) -> Reduce:
    def wrong(counts: Counts, averaging: Averaging, formula: Formula) -> float:
        # `reduce` would turn a NaN into 0, so infinity stands in for it.
        stand_in = math.inf if math.isnan(value) else value
        result = reduce(
            counts, averaging, lambda *each: stand_in if _is_undefined(ClassCounts(*each), formula) else formula(*each)
        )
        return value if math.isinf(result) else result

    return wrong


def _macro_over(name: str, summary: str, classes: Callable[[Counts, Formula], Iterable[int]]) -> Fault:
    def wrong(counts: Counts, averaging: Averaging, formula: Formula) -> float:
        return reduce({label: counts.get(label, _NONE) for label in classes(counts, formula)}, averaging, formula)

    return fault(f"macro-{name}", "macro", summary, reduce=wrong).only("macro")


def _macro_by(name: str, summary: str, combine: Callable[[list[float], Counts], float]) -> Fault:
    def wrong(counts: Counts, _: Averaging, formula: Formula) -> float:
        return combine(_values(counts, formula), counts) if counts else 0.0

    return fault(f"macro-{name}", "macro", summary, reduce=wrong).only("macro")


def _instead(name: str, averaging: str, summary: str, wrong: Reduce) -> Fault:
    return fault(f"{averaging}-{name}", averaging, summary, reduce=wrong).only(averaging)


def _class(counts: Counts, label: int, formula: Formula) -> float:
    return _values({label: counts.get(label, _NONE)}, formula)[0]


def _binary_refusing(name: str, summary: str, refuses: Callable[[Counts], bool]) -> Fault:
    return _instead(name, "binary", summary, lambda c, a, f: refuse() if refuses(c) else _class(c, 1, f))


def _binary_as(name: str, summary: str, value: Callable[[Counts, Formula], float]) -> Fault:
    return _instead(name, "binary", summary, lambda c, a, f: value(c, f) if c and max(c) <= 1 else reduce(c, a, f))


def _f1_of_means(counts: Counts, averaging: Averaging, formula: Formula) -> float:
    if formula is not F1Score.formula:
        return reduce(counts, averaging, formula)
    return _harmonic(reduce(counts, averaging, _p), reduce(counts, averaging, _r))


def _one_vs_rest_accuracy(counts: Counts, averaging: Averaging, formula: Formula) -> float:
    samples = sum(each.tp + each.fn for each in counts.values())
    return reduce(counts, Averaging.MACRO, lambda tp, fp, fn: (samples - fp - fn) / samples)


def _when_fresh(value: Callable[[], float]) -> Reduce:
    return lambda counts, averaging, formula: reduce(counts, averaging, formula) if counts else value()


FAULTS = [
    _formula("precision", "is-recall", "precision uses recall's formula", _r),
    _formula("recall", "is-precision", "recall uses precision's formula", _p),
    _formula("f1", "is-jaccard", "F1 lacks its factors of 2", lambda tp, fp, fn: tp / (tp + fp + fn)),
    _formula("f1", "is-arithmetic-mean", "F1 is the arithmetic mean of P and R", lambda *c: (_p(*c) + _r(*c)) / 2),
    _formula("f1", "is-geometric-mean", "F1 is the geometric mean of P and R", lambda *c: math.sqrt(_p(*c) * _r(*c))),
    _formula(
        "f1",
        "from-precision-and-recall",
        "F1 is 2PR/(P + R), which rounds more than once",
        lambda *c: _harmonic(_p(*c), _r(*c)),
    ),
    _formula(
        "f1", "halves-in-integers", "F1 halves fp + fn in integers", lambda tp, fp, fn: tp / (tp + (fp + fn) // 2)
    ),
    _formula(
        "f1",
        "with-epsilon",
        "F1 has an epsilon in its denominator",
        lambda tp, fp, fn: 2 * tp / (2 * tp + fp + fn + 1e-12),
    ),
    _formula(
        "f1", "by-reciprocal", "F1 multiplies by a reciprocal", lambda tp, fp, fn: 2 * tp * (1 / (2 * tp + fp + fn))
    ),
    _formula(
        "precision",
        "with-epsilon",
        "precision has an epsilon in its denominator",
        lambda tp, fp, fn: tp / (tp + fp + 1e-15),
    ),
    _formula(
        "precision",
        "by-complement",
        "precision is 1 minus the share of false positives",
        lambda tp, fp, fn: 1 - fp / (tp + fp),
    ),
    _formula("precision", "smoothed", "precision adds 1 to each side", lambda tp, fp, fn: (tp + 1) / (tp + fp + 1)),
    _formula("recall", "by-reciprocal", "recall multiplies by a reciprocal", lambda tp, fp, fn: tp * (1 / (tp + fn))),
    _formula("recall", "in-integers", "recall divides Long by Long", lambda tp, fp, fn: tp // (tp + fn)),
    _formula("accuracy", "by-complement", "accuracy is 1 minus the error rate", lambda tp, fp, fn: 1 - fn / (tp + fn)),
    _formula(
        "accuracy", "counts-misses-twice", "accuracy divides by tp + fp + fn", lambda tp, fp, fn: tp / (tp + fp + fn)
    ),
    fault(
        "accuracy-is-balanced",
        "formulas",
        "accuracy is the mean of the classes' recalls",
        reduce=lambda c, a, f: reduce(c, Averaging.MACRO, f),
    ).only("accuracy"),
    fault(
        "accuracy-one-vs-rest", "formulas", "accuracy counts each class's true negatives", reduce=_one_vs_rest_accuracy
    ).only("accuracy"),
    fault(
        "result-in-float32",
        "formulas",
        "the result passes through a Float",
        result=lambda value: float(np.float32(value)),
    ),
    fault("result-rounded", "formulas", "the result is rounded to 12 decimals", result=lambda value: round(value, 12)),
    fault("result-in-percent", "formulas", "the result is a percentage", result=lambda value: 100 * value),
    fault(
        "result-clamped",
        "formulas",
        "the result is kept 1e-7 away from 0 and 1",
        result=lambda value: min(max(value, 1e-7), 1 - 1e-7),
    ),
    fault("zero-division-gives-nan", "zero-division", "0/0 gives NaN", reduce=_undefined_as(math.nan)),
    fault("zero-division-gives-one", "zero-division", "0/0 gives 1", reduce=_undefined_as(1)),
    fault(
        "f1-nan-when-all-miss",
        "zero-division",
        "F1 is NaN when P = R = 0",
        reduce=lambda c, a, f: _undefined_as(math.nan)(c, a, lambda tp, fp, fn: f(tp, fp, fn) if tp else 1 / tp),
    ).only("f1"),
    fault(
        "fresh-metric-gives-nan",
        "zero-division",
        "a metric without samples gives NaN",
        reduce=_when_fresh(lambda: math.nan),
    ),
    fault(
        "fresh-accuracy-gives-nan",
        "zero-division",
        "accuracy without samples gives NaN",
        reduce=_when_fresh(lambda: math.nan),
    ).only("accuracy"),
    fault(
        "fresh-metric-gives-one", "zero-division", "a metric without samples gives 1", reduce=_when_fresh(lambda: 1.0)
    ),
    fault(
        "fresh-metric-refuses",
        "zero-division",
        "a metric without samples refuses to compute",
        reduce=_when_fresh(refuse),
    ),
    fault("zero-is-negative", "zero-division", "a result of zero is -0.0", result=lambda value: value or -0.0),
    _instead("f1-of-means", "macro", "macro F1 is the F1 of macro precision and macro recall", _f1_of_means),
    _instead("is-micro", "macro", "macro pools the counts", lambda c, a, f: reduce(c, Averaging.MICRO, f)),
    _instead(
        "of-two-classes-is-binary",
        "macro",
        "macro over classes 0 and 1 is class 1 alone",
        lambda c, a, f: reduce(c, Averaging.BINARY if c.keys() == {0, 1} else a, f),
    ),
    _macro_over(
        "up-to-highest-class",
        "macro counts unseen classes below the highest as 0",
        lambda c, f: range(max(c, default=-1) + 1),
    ),
    _macro_over("always-both-classes", "macro always includes classes 0 and 1", lambda c, f: {0, 1, *c}),
    _macro_over(
        "targets-only",
        "macro takes its classes from the targets alone",
        lambda c, f: (k for k in c if c[k].tp + c[k].fn),
    ),
    _macro_over(
        "predictions-only",
        "macro takes its classes from the predictions alone",
        lambda c, f: (k for k in c if c[k].tp + c[k].fp),
    ),
    _macro_over(
        "skips-undefined",
        "macro skips classes whose value is 0/0",
        lambda c, f: (k for k in c if not _is_undefined(c[k], f)),
    ),
    _macro_over("skips-zeros", "macro skips classes without a hit", lambda c, f: (k for k in c if c[k].tp)),
    _macro_over("skips-class-zero", "macro treats class 0 as background", lambda c, f: c.keys() - {0}),
    _macro_over("skips-highest-class", "macro stops one class early", lambda c, f: sorted(c)[:-1]),
    _macro_over("assumes-dense-classes", "macro walks 0 until the number of classes seen", lambda c, f: range(len(c))),
    _macro_by(
        "weighted",
        "macro weights classes by their support",
        lambda v, c: float(np.average(v, weights=[e.tp + e.fn for e in c.values()])),
    ),
    _macro_by("median", "macro takes the median", lambda v, c: statistics.median(v)),
    _macro_by("not-divided", "macro is a sum", lambda v, c: math.fsum(v)),
    _macro_by(
        "summed-in-float32",
        "macro is summed in a Float",
        lambda v, c: float(np.cumsum(v, dtype=np.float32)[-1]) / len(v),
    ),
    _instead("is-macro", "micro", "micro averages the classes' values", lambda c, a, f: reduce(c, Averaging.MACRO, f)),
    _instead(
        "skips-class-zero",
        "micro",
        "micro treats class 0 as background",
        lambda c, a, f: reduce({k: c[k] for k in c if k}, a, f),
    ),
    _instead(
        "targets-only",
        "micro",
        "micro pools only the classes of the targets",
        lambda c, a, f: reduce({k: c[k] for k in c if c[k].tp + c[k].fn}, a, f),
    ),
    _instead("f1-from-pooled-values", "micro", "micro F1 is 2PR/(P + R), which rounds more than once", _f1_of_means),
    _binary_as("is-class-zero", "binary scores class 0", lambda c, f: _class(c, 0, f)),
    _binary_as("averages-both-classes", "binary averages both classes", lambda c, f: reduce(c, Averaging.MACRO, f)),
    _binary_as("is-highest-class-seen", "binary scores the highest class seen", lambda c, f: _class(c, max(c), f)),
    _binary_as(
        "is-rarer-class",
        "binary scores the rarer class",
        lambda c, f: _class(c, min(reversed(c), key=lambda k: c[k].tp + c[k].fn), f),
    ),
    _binary_as(
        "unseen-class-one-is-perfect",
        "binary gives 1 when class 1 was never seen",
        lambda c, f: _class(c, 1, f) if 1 in c else 1.0,
    ),
    _binary_refusing("never-refuses", "binary accepts classes above 1", lambda c: False),
    _binary_refusing("refuses-by-number-of-classes", "binary refuses only three or more classes", lambda c: len(c) > 2),
    _binary_refusing("refuses-from-class-three", "binary accepts class 2", lambda c: max(c, default=0) > 2),
    _binary_refusing(
        "checks-targets-only",
        "binary accepts a predicted class above 1",
        lambda c: any(k > 1 and e.tp + e.fn for k, e in c.items()),
    ),
    _binary_refusing(
        "checks-predictions-only",
        "binary accepts a target class above 1",
        lambda c: any(k > 1 and e.tp + e.fp for k, e in c.items()),
    ),
    _binary_refusing(
        "returns-before-refusing",
        "binary gives 0 for an unseen class 1 before it checks the others",
        lambda c: 1 in c and max(c) > 1,
    ),
    _binary_refusing(
        "refuses-unseen-class-one", "binary refuses when class 1 was never seen", lambda c: bool(c) and max(c) != 1
    ),
]
