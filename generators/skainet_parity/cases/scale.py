"""Many classes, long batches and large counts."""

import numpy as np

from skainet_parity.base.contract import REFUSED
from skainet_parity.cases.notation import (
    ALL_HITS,
    case,
    drawn,
    expect,
    expect_only,
    fp32,
    labels,
    one_hot,
    outcomes,
    update,
)
from skainet_parity.fixtures.model import Case


def _noisy(case_id: str, why: str, classes: int, samples: int) -> Case:
    """About two samples in three are hits."""
    targets = drawn(classes, classes, samples)
    predicted = np.where(drawn(samples, 3, samples) > 0, targets, drawn(classes + samples, classes, samples))
    return case(case_id, "macro micro counts", why, labels(predicted, targets, classes), expect())


def _past_float32(name: str, reading: str, value: float, repeat: int, **batch: int) -> Case:
    return case(
        f"count-past-2-pow-24-{name}",
        "counts",
        "A Float counter stops counting at 16,777,216, or rounds each odd sum.",
        outcomes(repeat=repeat, **batch),
        expect_only(reading, value),
        threshold=0.5,
        tags=["slow"],
    )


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
        update(one_hot([2, 258, 130], 260), fp32(one_hot([258, 258, 130], 260))),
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
        expect(0, binary=REFUSED),
        labels([1], [1]),
        expect(macro=(1 / 2, 1 / 4, 1 / 3)),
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
        labels([0] * 520 + [1, 2, 2], [0] * 519 + [1, 1, 2, 0]),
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
        expect(binary=(7 / 15, 7 / 16, 14 / 31)),
        threshold=0.5,
    ),
    case(
        "hits-past-a-short",
        "counts state",
        "The hits of one class wrap in 16 bits.",
        labels([2] * 9, [2] * 9, repeat=7_300),
        ALL_HITS,
        labels([0], [2]),
        expect(65_700 / 65_701),
    ),
    _past_float32("tp", "binary precision", 21 / 22, 800_000, tp=21, fp=1),
    _past_float32("misses", "micro f1", 1 / 1002, 16_800, tp=1, fp=1001),
    _past_float32("hits", "accuracy", 1001 / 1003, 16_800, tn=1001, fp=2),
]
