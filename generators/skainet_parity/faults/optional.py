"""Faults in weighted averaging and in F-beta."""

import math
from collections.abc import Callable

import numpy as np

from skainet_parity.base.metrics import Reading
from skainet_parity.faults.averaging import class_values, f1_of_means, instead
from skainet_parity.faults.fault import Fault, fault
from skainet_parity.faults.model import Totals, check_settings, refuse, sound_formula
from skainet_reference import Averaging, ClassCounts, reduce
from skainet_reference.averaging import Formula

Weight = Callable[[ClassCounts], float]


def _weighed(weights: list[float], counts: Totals, formula: Formula) -> float:
    return math.fsum(weight * value for weight, value in zip(weights, class_values(counts, formula), strict=True))


def weighted_by(
    name: str, summary: str, weight: Weight, total: Callable[[list[float], Totals], float] = lambda w, c: sum(w)
) -> Fault:
    def wrong(counts: Totals, _: Averaging, formula: Formula) -> float:
        weights = [weight(each) for each in counts.values()]
        divisor = total(weights, counts)
        return _weighed(weights, counts, formula) / divisor if divisor else 0.0

    return instead(name, "weighted", summary, wrong)


def _shares_in_float32(counts: Totals, _: Averaging, formula: Formula) -> float:
    samples = np.float32(sum(each.support for each in counts.values()) or 1)
    return _weighed([float(each.support / samples) for each in counts.values()], counts, formula)


def _beta_as(name: str, summary: str, change: Callable[[float], float]) -> Fault:
    def formula(metric: str, beta: float) -> Formula:
        return sound_formula(metric, change(beta))

    return fault(f"fbeta-{name}", "fbeta", summary, formula=formula).only("fbeta")


def _fbeta(name: str, summary: str, value: Callable[[float, int, int, int], float]) -> Fault:
    return fault(f"fbeta-{name}", "fbeta", summary, formula=lambda _, b: lambda *each: value(b, *each)).only("fbeta")


def _checked_as(name: str, summary: str, change: Callable[[float], float]) -> Fault:
    def check(reading: Reading, beta: float, threshold: float | None) -> None:
        check_settings(reading, change(beta), threshold)

    return fault(f"fbeta-{name}", "fbeta", summary, check_settings=check).only("fbeta")


FAULTS = [
    instead(
        "is-macro",
        "weighted",
        "weighted gives each class the same weight",
        lambda c, a, f: reduce(c, Averaging.MACRO, f),
    ),
    instead("is-micro", "weighted", "weighted pools the counts", lambda c, a, f: reduce(c, Averaging.MICRO, f)),
    instead("f1-of-means", "weighted", "weighted F1 is the F1 of weighted precision and recall", f1_of_means).only(
        "f1"
    ),
    instead("shares-in-float32", "weighted", "each class's share of the support is a Float", _shares_in_float32),
    instead(
        "nan-without-support",
        "weighted",
        "weighted is NaN without samples",
        lambda c, a, f: reduce(c, a, f) if c else math.nan,
    ),
    weighted_by("by-predictions", "the weight is tp + fp", lambda each: each.tp + each.fp),
    weighted_by("by-hits", "the weight is tp", lambda each: each.tp),
    weighted_by("by-all-counts", "the weight is tp + fp + fn", sum),
    weighted_by("at-least-one", "a class without support weighs 1", lambda each: max(each.support, 1)),
    weighted_by("skips-zeros", "a class without a hit has no weight", lambda each: each.support if each.tp else 0),
    weighted_by(
        "over-classes",
        "the weighted sum is divided by the number of classes",
        lambda each: each.support,
        lambda w, c: len(c),
    ),
    _beta_as("is-f1", "beta is ignored", lambda beta: 1),
    _beta_as("fixed-at-two", "any beta is taken for 2", lambda beta: 2),
    _beta_as("not-squared", "beta is not squared", math.sqrt),
    _beta_as("in-float32", "beta passes through a Float", lambda beta: float(np.float32(beta))),
    _beta_as("in-integers", "beta is cast to an integer", math.floor),
    _beta_as("zero-means-one", "a beta of 0 counts as not given", lambda beta: beta or 1),
    _beta_as(
        "square-in-float32",
        "the square of beta is a Float",
        lambda beta: math.sqrt(min(float(np.float32(beta * beta)), 1e38)),
    ),
    _fbeta("weighs-fp", "beta weighs fp instead of fn", lambda b, tp, fp, fn: sound_formula("fbeta", b)(tp, fn, fp)),
    _fbeta(
        "squares-the-sum",
        "F-beta has (1 + beta) squared for 1 + beta squared",
        lambda b, tp, fp, fn: (1 + b) ** 2 * tp / ((1 + b) ** 2 * tp + b * b * fn + fp),
    ),
    _fbeta(
        "with-epsilon",
        "F-beta has an epsilon in its denominator",
        lambda b, tp, fp, fn: (1 + b * b) * tp / ((1 + b * b) * tp + b * b * fn + fp + 1e-12),
    ),
    _checked_as("zero-refused", "a beta of 0 is refused", lambda beta: beta or refuse()),
    _checked_as("negative-accepted", "a negative beta is accepted", abs),
    _checked_as("infinity-accepted", "an infinite beta is accepted", lambda beta: 1 if math.isinf(beta) else beta),
    _checked_as("not-finite-accepted", "only a beta below 0 is refused", lambda beta: beta if beta < 0 else 1),
]
