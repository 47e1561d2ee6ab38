"""Real classifiers' scores, frozen in `frozen/` because a new fit differs between machines and versions."""

from pathlib import Path
from typing import Any

import numpy as np

from skainet_parity.cases.notation import case, expect, one_hot_rows, update


def _frozen(name: str) -> tuple[Any, Any]:
    table = np.loadtxt(Path(__file__).with_name("frozen") / f"{name}.csv", delimiter=",", ndmin=2)
    return table[:, 1:], table[:, 0].astype(int)


_IRIS = _frozen("iris_logistic")
_IRIS_NEIGHBOURS = _frozen("iris_neighbours")
_DIGITS, _DIGIT_TARGETS = _frozen("digits_logits")
_CANCER, _CANCER_TARGETS = _frozen("breast_cancer_logistic")

_IRIS_CREDIT = "Iris data set, by R. A. Fisher, as shipped in scikit-learn."
_DIGITS_CREDIT = "Optical Recognition of Handwritten Digits, by E. Alpaydin and C. Kaynak, as shipped in scikit-learn."
_CANCER_CREDIT = (
    "Breast Cancer Wisconsin (Diagnostic), by W. H. Wolberg, W. N. Street and O. L. Mangasarian, "
    "as shipped in scikit-learn."
)

CASES = [
    case(
        "iris-logistic-regression",
        "macro micro",
        "Probabilities from the two sepal features, where two species overlap.",
        update(*_IRIS),
        expect(),
        credit=_IRIS_CREDIT,
    ),
    case(
        "iris-nearest-neighbours",
        "argmax soft-targets",
        "The votes of four neighbours often tie.",
        update(_IRIS_NEIGHBOURS[0], one_hot_rows(_IRIS_NEIGHBOURS[1].tolist(), 3)),
        expect(),
        credit=_IRIS_CREDIT,
    ),
    case(
        "digits-logits-in-batches",
        "macro state",
        "Ten classes of logits in batches of 64, with a shorter last one.",
        *(
            update(_DIGITS[start : start + 64], _DIGIT_TARGETS[start : start + 64])
            for start in range(0, len(_DIGITS), 64)
        ),
        expect(),
        credit=_DIGITS_CREDIT,
    ),
    case(
        "breast-cancer-one-column",
        "threshold binary",
        "The probability of class 1, at the default threshold.",
        update(_CANCER[:, 1:], _CANCER_TARGETS),
        expect(),
        credit=_CANCER_CREDIT,
        threshold=0.5,
    ),
    case(
        "breast-cancer-two-columns",
        "threshold binary",
        "Both probabilities, at a threshold where argmax would differ.",
        update(_CANCER, _CANCER_TARGETS),
        expect(),
        credit=_CANCER_CREDIT,
        threshold=0.8,
    ),
]
