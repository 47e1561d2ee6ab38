"""Faults in the formulas, and in what becomes of their result."""

import math

import numpy as np

from skainet_parity.faults.fault import Fault, fault
from skainet_parity.faults.model import Totals
from skainet_reference import Averaging, Precision, Recall, reduce
from skainet_reference.averaging import Formula

_p, _r = Precision.formula, Recall.formula


def wrong_formula(metric: str, name: str, summary: str, formula: Formula, rule: str = "formulas") -> Fault:
    return fault(f"{metric}-{name}", rule, summary, formula=lambda metric, beta: formula).only(metric)


def harmonic(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0


def _one_vs_rest_accuracy(counts: Totals, averaging: Averaging, formula: Formula) -> float:
    samples = sum(each.tp + each.fn for each in counts.values())
    return reduce(counts, Averaging.MACRO, lambda tp, fp, fn: (samples - fp - fn) / samples)


FAULTS = [
    wrong_formula("precision", "is-recall", "precision uses recall's formula", _r),
    wrong_formula("recall", "is-precision", "recall uses precision's formula", _p),
    wrong_formula("f1", "is-jaccard", "F1 lacks its factors of 2", lambda tp, fp, fn: tp / (tp + fp + fn)),
    wrong_formula("f1", "is-arithmetic-mean", "F1 is the arithmetic mean of P and R", lambda *c: (_p(*c) + _r(*c)) / 2),
    wrong_formula(
        "f1", "is-geometric-mean", "F1 is the geometric mean of P and R", lambda *c: math.sqrt(_p(*c) * _r(*c))
    ),
    wrong_formula(
        "f1",
        "from-precision-and-recall",
        "F1 is 2PR/(P + R), which rounds more than once",
        lambda *c: harmonic(_p(*c), _r(*c)),
    ),
    wrong_formula(
        "f1", "halves-in-integers", "F1 halves fp + fn in integers", lambda tp, fp, fn: tp / (tp + (fp + fn) // 2)
    ),
    wrong_formula(
        "f1",
        "with-epsilon",
        "F1 has an epsilon in its denominator",
        lambda tp, fp, fn: 2 * tp / (2 * tp + fp + fn + 1e-12),
    ),
    wrong_formula(
        "f1", "by-reciprocal", "F1 multiplies by a reciprocal", lambda tp, fp, fn: 2 * tp * (1 / (2 * tp + fp + fn))
    ),
    wrong_formula(
        "precision",
        "with-epsilon",
        "precision has an epsilon in its denominator",
        lambda tp, fp, fn: tp / (tp + fp + 1e-15),
    ),
    wrong_formula(
        "precision",
        "by-complement",
        "precision is 1 minus the share of false positives",
        lambda tp, fp, fn: 1 - fp / (tp + fp),
    ),
    wrong_formula(
        "precision", "smoothed", "precision adds 1 to each side", lambda tp, fp, fn: (tp + 1) / (tp + fp + 1)
    ),
    wrong_formula(
        "recall", "by-reciprocal", "recall multiplies by a reciprocal", lambda tp, fp, fn: tp * (1 / (tp + fn))
    ),
    wrong_formula("recall", "in-integers", "recall divides Long by Long", lambda tp, fp, fn: tp // (tp + fn)),
    wrong_formula(
        "accuracy", "by-complement", "accuracy is 1 minus the error rate", lambda tp, fp, fn: 1 - fn / (tp + fn)
    ),
    wrong_formula(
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
]
