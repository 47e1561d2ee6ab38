"""The ladder of columns, of class ids, and of classes seen."""

from collections.abc import Iterable, Iterator
from typing import Any

from skainet_parity.cases.gauntlets import wide_batch
from skainet_parity.cases.ladder import CHECK, PAST_THE_RUNGS, RUNGS, large_case, with_counts
from skainet_parity.cases.notation import (
    NAN,
    RESET,
    TWO_CLASSES,
    case,
    expect_only,
    indices,
    labels,
    one_hot_rows,
    refused,
    times,
    update,
)
from skainet_parity.fixtures.model import Case, Dtype, Item, Step, Tensor, Tile

_ALL_HITS = expect_only(dict.fromkeys(["accuracy", "macro precision", "macro recall", "macro f1"], 1))


def _highest_classes(columns: int, dtype: Dtype = "fp32", soft: bool = False) -> Step:
    """The last class gets each outcome. One miss is a hit if neighbours merge, and one if the last class wraps to 0."""
    last = columns - 1
    predicted, targets = [last, last, last - 1, last - 1, last], [last, last, last - 1, last, 0]
    truth = one_hot_rows(targets, columns, dtype) if soft else indices(targets)
    return update(one_hot_rows(predicted, columns, dtype), truth)


def _growing(name: str, rules: str, widths: Iterable[int], **kind: Any) -> Case:
    """It starts from counts of every kind, and ends in a narrow batch."""
    why = "A class id outgrows its type, or a table that grows between updates loses the counts so far."
    steps = [_highest_classes(columns, **kind) for columns in widths]
    return large_case(name, rules, why, TWO_CLASSES, *steps, labels([2], [1]), CHECK)


def _rungs(low: int, high: int) -> Case:
    widths = [size + more for size in RUNGS if low <= size <= high for more in (0, 1)]
    return _growing(f"classes-from-{low}-to-{high + 1}", "counts state argmax", widths)


def _wide_rows(name: str, rules: str, dim: int = -1, **kind: Any) -> Iterator[Case]:
    why = "A search in lanes or blocks loses a tie's order, a negative winner or the last columns."
    for band, widths in {"in-thousands": (35, 256, 1000, 4099), "past-2-pow-17": (2**16, PAST_THE_RUNGS)}.items():
        steps = [wide_batch(columns, dim=dim, **kind) for columns in widths]
        yield large_case(f"{name}-{band}", rules, why, *steps, CHECK, dim=dim)


def _span(start: int, until: int) -> list[Item]:
    return [Tile(start=start, until=until)]


def _nan_in_row(before: int, after: int) -> Step:
    scores = Tensor(dtype="fp32", shape=[1, before + after + 2], data=[1, *times(before, 0), NAN, *times(after, 0)])
    return refused(scores, [0])


CASES = [
    _rungs(8, 128),
    _rungs(256, 1024),
    _rungs(2048, 10_000),
    _rungs(16_384, 32_768),
    _rungs(65_536, 65_536),
    with_counts(_growing("fp16-classes-past-2048", "counts dtypes", [258, 2048, 2050, 4100], dtype="fp16")),
    _growing("fp16-classes-past-65504", "counts dtypes", [65_540], dtype="fp16"),
    _growing("soft-classes-past-2048", "counts soft-targets", [128, 129, 257, 1025, 2050, 10_000], soft=True),
    _growing("soft-classes-past-a-short", "counts soft-targets", [32_769, 65_537], soft=True),
    _growing("fp16-soft-classes-past-2048", "counts soft-targets dtypes", [258, 2050], dtype="fp16", soft=True),
    *_wide_rows("wide-rows", "argmax"),
    *_wide_rows("wide-soft-targets", "soft-targets argmax", soft=True),
    *_wide_rows("wide-fp16-rows", "argmax dtypes", dtype="fp16"),
    *_wide_rows("wide-first-axis", "argmax dim", dim=0),
    case(
        "fp16-target-2049",
        "dtypes index-targets macro",
        "Cast to the dtype of the scores, the target 2,049 is 2,048.",
        labels([2049], [2049], dtype="fp16"),
        _ALL_HITS,
    ),
    case(
        "label-255-is-a-class",
        "counts macro",
        "Other libraries ignore the label 255. Here it is a class, first as a hit and then as a miss.",
        labels([255, 0], [255, 0]),
        _ALL_HITS,
        labels([0], [255]),
        expect_only({"accuracy": 2 / 3, "macro precision": 3 / 4, "macro recall": 3 / 4, "macro f1": 2 / 3}),
    ),
    case(
        "target-past-2-pow-24",
        "index-targets counts",
        "Read as a Float, the target 16,777,217 is 16,777,216.",
        labels([2**24 + 1], [2**24 + 1]),
        expect_only({"accuracy": 1, "micro recall": 1}),
    ),
    case(
        "classes-past-2-pow-24-stay-apart",
        "counts",
        "Held in Floats, the classes 16,777,216 and 16,777,217 are one.",
        labels([2**24], [2**24 + 1]),
        expect_only({"micro precision": 0}),
    ),
    large_case(
        "every-class-until-260",
        "counts macro",
        "Each class is a hit, an fp and an fn, so a label that is special, or lost as the table grows, shows.",
        labels(_span(0, 20), _span(0, 20)),
        labels([*_span(0, 256), *_span(1, 256), 0], _span(0, 256) * 2),
        CHECK,
        labels([*_span(256, 260), *_span(257, 260), 256], _span(256, 260) * 2),
        CHECK,
    ),
    large_case(
        "every-class-until-1030",
        "counts macro",
        "A table of the classes seen grows several times, and a sum in blocks comes out even, then has a rest.",
        labels(_span(1, 100), _span(0, 99)),
        labels(_span(0, 1024), _span(0, 1024)),
        CHECK,
        labels(_span(1024, 1030), _span(1024, 1030)),
        CHECK,
    ),
    case(
        "every-class-until-4100",
        "counts macro",
        "Each miss brings two new classes, until more than 4,096 were seen.",
        labels([0, *_span(0, 1024)], [0, *_span(1024, 2048)]),
        labels([*_span(2048, 3072), 4095], [*_span(3072, 4096), 4095]),
        expect_only({"macro f1": 2 * (2 / 3) / 4096}),
        labels([4096, 4097], [4098, 4099]),
        expect_only({"macro f1": 2 * (2 / 3) / 4100}),
    ),
    large_case(
        "reset-after-many-classes",
        "state macro",
        "Reset clears only the table's first size, or the width of the last batch.",
        labels([70_000, 1100, 300, 17], [1100, 300, 17, 70_000]),
        labels([0], [1]),
        RESET,
        labels([1, 0], [1, 1]),
        CHECK,
        labels([70_000], [70_000]),
        CHECK,
    ),
    large_case(
        "nan-late-in-a-wide-row",
        "nan",
        "A search in blocks checks the first block only, or not the rest.",
        TWO_CLASSES,
        _nan_in_row(4097, 0),
        _nan_in_row(66_000, 4000),
        CHECK,
    ),
]
