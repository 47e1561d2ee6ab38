"""Weighted averaging and F-beta. Nearly every other case has their values too, at a beta of 2."""

import sys
from fractions import Fraction

from skainet_parity.cases.notation import (
    INF,
    NAN,
    NO_SCORE,
    RESET,
    TWO_CLASSES,
    case,
    expect,
    expect_only,
    labels,
    outcomes,
)
from skainet_parity.fixtures.model import Case


def _beta(name: str, beta: float, why: str) -> Case:
    """Class 1 has tp = 2, fp = 1 and fn = 4. Its value is stated from precision and recall, in exact fractions."""
    precision, recall, square = Fraction(2, 3), Fraction(1, 3), Fraction(beta) ** 2
    value = float((1 + square) * precision * recall / (square * precision + recall))
    steps = outcomes(tp=2, fp=1, fn=4, tn=1), expect(also={"binary fbeta": value})
    return case(f"fbeta-{name}", "fbeta", why, *steps, threshold=0.5, beta=beta)


def _refused_beta(name: str, beta: float, why: str) -> Case:
    return case(f"fbeta-refuses-{name}", "fbeta", why, beta=beta, construction_refused=True)


CASES = [
    case(
        "weighted-by-support",
        "weighted",
        "The weights are 5, 2 and 1, so weighted recall is the accuracy.",
        labels([0, 0, 0, 0, 1, 1, 2, 1], [0, 0, 0, 0, 0, 1, 1, 2]),
        expect(5 / 8, weighted=(17 / 24, 5 / 8, 59 / 90)),
    ),
    case(
        "weighted-ignores-a-class-that-is-only-predicted",
        "weighted zero-division",
        "Class 2 has no support, so it has no weight, although macro counts it.",
        labels([0, 1, 2], [0, 1, 1]),
        expect(weighted=(1, 2 / 3, 7 / 9)),
    ),
    case(
        "weighted-keeps-a-class-that-is-never-predicted",
        "weighted zero-division",
        "Class 2 has a precision of 0/0, which counts as 0 with a weight of 2.",
        labels([0, 1, 1, 1], [0, 1, 2, 2]),
        expect(weighted=(1 / 3, 1 / 2, 3 / 8)),
    ),
    case(
        "weighted-with-a-threshold",
        "weighted threshold",
        "A threshold does not turn weighted into binary.",
        outcomes(tp=1, fp=2, fn=1, tn=3),
        expect(weighted=(53 / 84, 4 / 7, 62 / 105)),
        threshold=0.5,
    ),
    case(
        "weighted-by-the-support-since-reset",
        "weighted state",
        "The weights come from every batch since reset, and from no other.",
        labels([2, 2], [2, 2]),
        RESET,
        labels([0], [0]),
        labels([1, 2], [1, 1]),
        expect(weighted=(1, 2 / 3, 7 / 9)),
    ),
    _beta("of-zero-is-precision", 0, "Zero is a beta like any other, neither refused nor replaced by a default."),
    _beta("of-a-half", 0.5, "Below 1, a false positive weighs more than a false negative."),
    _beta("of-one-is-f1", 1, "At 1, the value is F1."),
    _beta("of-three", 3, "At 2, doubling beta cannot be told from squaring it."),
    _beta("of-three-tenths", 0.3, "A Float cannot hold this beta, or its square."),
    _beta("of-seven-thirds", 7 / 3, "A Float cannot hold this beta, or its square."),
    _beta("of-a-millionth", 1e-6, "A short cut to precision for a small beta is off by 1e-12."),
    _beta("of-a-million", 1e6, "The square overflows an Int, and a short cut to recall is off by 1e-13."),
    _beta("of-1e30", 1e30, "The square overflows a Float, and the value is recall."),
    case(
        "fbeta-of-zero-without-predictions",
        "fbeta zero-division",
        "At a beta of 0 the denominator is 0, although the class has an fn.",
        labels([0, 0], [0, 1]),
        expect(binary=NO_SCORE, also={"binary fbeta": 0, "macro fbeta": 1 / 4}),
        beta=0,
    ),
    case(
        "fbeta-is-averaged-per-class",
        "fbeta macro weighted",
        "The F-beta of macro precision and macro recall would be 1/2.",
        labels([2, 0, 1, 2], [2, 1, 1, 0]),
        expect(also={"macro fbeta": 25 / 54, "weighted fbeta": 5 / 9}),
        beta=0.5,
    ),
    case(
        "fbeta-keeps-its-beta",
        "fbeta state for-batch",
        "A metric that is made anew by reset or computeForBatch may lose beta.",
        TWO_CLASSES,
        RESET,
        labels([1, 0], [1, 1], for_batch=True),
        expect(also={"binary fbeta": 5 / 6}),
        beta=0.5,
    ),
    case(
        "fbeta-takes-any-finite-beta",
        "fbeta",
        "The largest Double is finite.",
        expect_only({"macro fbeta": 0}),
        beta=sys.float_info.max,
    ),
    _refused_beta("minus-one", -1, "Its square would hide the sign."),
    _refused_beta("a-tiny-negative", -1e-300, "As a Float this beta is -0.0."),
    _refused_beta("nan", NAN, "NaN is not below 0, and would give 0/0 for every class."),
    _refused_beta("infinity", INF, "Infinity is above 0, and would give NaN for every class."),
    _refused_beta("minus-infinity", -INF, "Both checks apply."),
]
