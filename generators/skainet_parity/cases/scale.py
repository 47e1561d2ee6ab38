"""Single sizes at which a type or a table ends. The ladder of sizes is in the topics that import `ladder`."""

import numpy as np

from skainet_parity.base.contract import REFUSED
from skainet_parity.cases.notation import (
    case,
    drawn,
    expect,
    expect_only,
    labels,
    one_hot_rows,
    outcomes,
    times,
    update,
)
from skainet_parity.fixtures.model import Case, Step


def _noisy(case_id: str, why: str, classes: int, samples: int) -> Case:
    """About two samples in three are hits."""
    targets = drawn(classes, classes, samples)
    predicted = np.where(drawn(samples, 3, samples) > 0, targets, drawn(classes + samples, classes, samples))
    return case(case_id, "macro micro counts", why, labels(predicted.tolist(), targets.tolist(), classes), expect())


def _past_float32(name: str, reading: str, value: float, *updates: Step) -> Case:
    why = "A Float counter stops counting at 16,777,216, or rounds each odd sum."
    return case(f"count-past-2-pow-24-{name}", "counts", why, *updates, expect_only({reading: value}), threshold=0.5)


CASES = [
    _noisy("twenty-classes", "Sums over many classes show float32 arithmetic and fixed-size tables.", 20, 60),
    _noisy("seventy-classes", "A bit mask of the classes seen ends at 32 or 64.", 70, 90),
    case(
        "classes-past-32-bits",
        "counts macro",
        "In a bit mask of the classes seen, class 33 is class 1.",
        labels([33], [1]),
        expect(0, binary=REFUSED),
        labels([1], [1]),
        expect(macro=(1 / 2, 1 / 4, 1 / 3)),
    ),
    case(
        "classes-past-a-byte",
        "counts argmax",
        "In a Byte, class 200 is negative and class 257 is class 1.",
        labels([257, 200, 299, 1, 128], [1, 200, 299, 257, 128]),
        expect(3 / 5, binary=REFUSED),
    ),
    case(
        "soft-classes-past-a-byte",
        "counts soft-targets",
        "In a Byte, class 258 is class 2.",
        update(one_hot_rows([2, 258, 130], 260), one_hot_rows([258, 258, 130], 260)),
        expect(2 / 3),
    ),
    case(
        "classes-past-a-thousand",
        "counts argmax",
        "A table of 1,000 or 1,024 classes ends too early.",
        labels([1029, 1000], [1029, 1024]),
        expect(1 / 2),
    ),
    case(
        "classes-past-a-short",
        "counts argmax",
        "In a Short or a Char, class 65,537 is class 1.",
        labels([65_537], [1]),
        expect_only({"accuracy": 0, "binary f1": REFUSED}),
        labels([1], [1]),
        expect_only({"macro precision": 1 / 2, "macro recall": 1 / 4, "macro f1": 1 / 3}),
    ),
    case(
        "batch-of-seventeen",
        "counts",
        "A loop unrolled by 2, 4, 8 or 16 leaves the last sample out.",
        outcomes(tp=9, fp=4, fn=3, tn=1),
        expect(10 / 17),
        threshold=0.5,
    ),
    case(
        "batch-past-a-byte",
        "counts",
        "A count per batch that is held in a Byte wraps.",
        outcomes(tp=300, fp=270, fn=259, tn=2),
        expect(302 / 831),
        threshold=0.5,
    ),
    case(
        "batch-past-4096",
        "counts",
        "Work in chunks loses the rest, or starts each chunk at sample 0.",
        outcomes(tp=4093, fp=3, fn=2, tn=1),
        expect(4094 / 4099),
        threshold=0.5,
    ),
    case(
        "long-batch-by-argmax",
        "counts argmax",
        "Work in chunks loses the last samples of a long batch.",
        labels([*times(520, 0), 1, 2, 2], [*times(519, 0), 1, 1, 2, 0]),
        expect(521 / 523),
    ),
    case(
        "count-past-a-byte",
        "counts state",
        "A Byte counter wraps, and a window forgets early batches.",
        outcomes(fp=2, fn=1),
        outcomes(tp=1, repeat=300),
        expect(binary=(150 / 151, 300 / 301, 200 / 201)),
        threshold=0.5,
    ),
    case(
        "count-past-a-short",
        "counts state",
        "A Short or Char counter wraps, and a half-precision one stalls at 2,048.",
        outcomes(tp=7, fp=8, fn=9, repeat=10_000),
        outcomes(tn=1),
        expect_only(
            {"accuracy": 70_001 / 240_001, "binary precision": 7 / 15, "binary recall": 7 / 16, "binary f1": 14 / 31}
        ),
        threshold=0.5,
    ),
    case(
        "hits-past-a-short",
        "counts state",
        "The hits of one class wrap in 16 bits.",
        labels([2] * 9, [2] * 9, repeat=7_300),
        expect_only({"accuracy": 1, "micro f1": 1}),
        labels([0], [2]),
        expect_only(dict.fromkeys(["accuracy", "micro f1"], 65_700 / 65_701)),
    ),
    _past_float32("tp", "binary precision", 21 / 22, outcomes(tp=21, fp=1, repeat=800_000)),
    # These two pass 2^24 within their first batch, so that one pass tries a batch's counters and the totals.
    _past_float32(
        "misses", "micro f1", 1 / 1002, outcomes(tp=16_761, fp=16_777_761), outcomes(tp=1, fp=1001, repeat=39)
    ),
    _past_float32(
        "hits", "accuracy", 1001 / 1003, outcomes(tn=16_777_761, fp=33_522), outcomes(tn=1001, fp=2, repeat=39)
    ),
    case(
        "batch-of-hits-past-2-pow-24",
        "counts micro",
        "A batch that is counted in Floats loses its 16,777,217th hit.",
        outcomes(tp=2**24 + 1, fn=1),
        expect_only({"micro recall": (2**24 + 1) / (2**24 + 2)}),
        threshold=0.5,
    ),
]
