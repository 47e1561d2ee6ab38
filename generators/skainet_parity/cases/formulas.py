"""Counting, and the formulas down to their last bit."""

from skainet_parity.cases.notation import case, expect, expect_only, labels, outcomes
from skainet_parity.fixtures.model import Case


def _exact(tp: int, fp: int, fn: int, tn: int, why: str) -> Case:
    binary = (tp / (tp + fp), tp / (tp + fn), 2 * tp / (2 * tp + fp + fn))
    return case(
        f"one-division-tp{tp}-fp{fp}-fn{fn}-tn{tn}",
        "formulas binary",
        why,
        outcomes(tp, fp, fn, tn),
        expect((tp + tn) / (tp + fp + fn + tn), binary=binary),
        threshold=0.5,
    )


CASES = [
    case(
        "fp-and-fn-are-not-exchanged",
        "counts formulas",
        "Exchanging them exchanges precision and recall.",
        labels([1, 0, 0, 1], [1, 1, 1, 0]),
        expect(1 / 4, binary=(1 / 2, 1 / 3, 2 / 5), counts={0: (0, 2, 1), 1: (1, 1, 2)}),
    ),
    case(
        "one-miss-touches-two-classes",
        "counts",
        "A miss is one FP and one FN, and nothing for the other classes.",
        labels([3, 0], [1, 0]),
        expect(counts={0: (1, 0, 0), 1: (0, 0, 1), 3: (0, 1, 0)}),
    ),
    case(
        "equal-samples-each-count",
        "counts",
        "A set, or `counts[labels] += 1`, counts equal samples once.",
        labels([0, 0, 0, 0, 2, 2, 1], [0, 0, 0, 1, 1, 1, 1]),
        expect(4 / 7, counts={0: (3, 1, 0), 1: (1, 0, 3), 2: (0, 2, 0)}),
    ),
    case(
        "accuracy-ignores-true-negatives",
        "formulas",
        "Averaging one-vs-rest accuracies would give 5/8.",
        labels([0, 2, 3, 1], [0, 1, 2, 3]),
        expect(1 / 4),
    ),
    case(
        "perfect-classifier-is-exactly-one",
        "formulas",
        "An epsilon in a denominator stays below 1.",
        labels([1, 0], [1, 0]),
        expect(1, macro=(1, 1, 1), micro=(1, 1, 1), binary=(1, 1, 1)),
    ),
    case(
        "two-digit-classes-stay-apart",
        "counts",
        "Keys joined as text confuse the pair (1, 11) with (11, 1).",
        labels([1, 11, 11, 10], [11, 1, 11, 10]),
        expect(1 / 2),
    ),
    _exact(1, 2, 4, 0, "1 - fp/(tp + fp) misses 1/3, and 1 - fn/(tp + fn) misses 1/5, in the last bit."),
    _exact(1, 0, 4, 1, "2PR/(P + R) misses 1/3 in the last bit."),
    _exact(3, 2, 2, 3, "3 * (1/5) and 6 * (1/10) miss 0.6 in the last bit."),
    _exact(3, 0, 2, 1, "2PR/(P + R) and 2/(1/P + 1/R) miss 3/4 in the last bit."),
    _exact(5, 1, 2, 1, "5 * (1/6) and 5 * (1/7) miss in the last bit, and float32 misses by far more."),
    _exact(2, 1, 7, 1, "A detour through percentages misses 2/3 in the last bit."),
    _exact(7, 3, 6, 1, "Values with many digits show any rounding to a few decimals."),
    case(
        "micro-is-one-division",
        "formulas micro",
        "With P = R = 1/5, the form 2PR/(P + R) misses 0.2 in the last bit.",
        labels([0, 0, 1, 1, 2], [0, 1, 2, 0, 1]),
        expect(1 / 5, micro=(1 / 5, 1 / 5, 1 / 5)),
    ),
    case(
        "tiny-values-are-not-flushed",
        "formulas",
        "Treating a value below an epsilon as zero loses 1/30,001.",
        outcomes(tp=1),
        outcomes(fp=1, fn=1, repeat=30_000),
        expect_only(
            {"accuracy": 1 / 60_001} | {f"binary {name}": 1 / 30_001 for name in ("precision", "recall", "f1")}
        ),
        threshold=0.5,
    ),
]
