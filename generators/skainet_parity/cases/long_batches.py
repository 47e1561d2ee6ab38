"""The ladder of samples in one batch, on each path that a port may have code for."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from skainet_parity.cases.gauntlets import ARGMAX_OF_TWO, THRESHOLD, argmax_of_three, long_batch, thresholded
from skainet_parity.cases.ladder import CHECK, PAST_THE_RUNGS, RUNGS, large_case, with_counts
from skainet_parity.cases.notation import (
    NAN,
    TWO_CLASSES,
    case,
    expect_only,
    indices,
    labels,
    one_hot_rows,
    outcomes,
    refused,
    times,
)
from skainet_parity.fixtures.model import Case, Dtype, Step, Tensor

_CHUNKS = "Work in chunks loses or repeats samples at an exact multiple, or in the rest."
_FAST_PATH = "A faster path for long batches must decide ties, zeros and infinities like the plain one."
_ARGMAX = partial(long_batch, argmax_of_three())
_THRESHOLD = partial(long_batch, thresholded(1))

Shapes = Sequence[Sequence[tuple[int, ...]]]
_BANDS = ("in-thousands", "in-round-numbers", "past-2-pow-17")
_FLAT: Shapes = ([(67,), (1024,), (5003,), (19,)], [(20_000,), (65_536,)], [(PAST_THE_RUNGS,)])
_SEQUENCES: Shapes = ([(3, 23), (32, 32), (1667, 3), (1, 19)], [(200, 100), (2, 32_768)], [(2, 65_539)])
_IMAGES: Shapes = ([(2, 5, 7), (2, 16, 32), (2, 9, 277), (1, 3, 5)], [(2, 100, 100), (2, 256, 128)], [(2, 257, 257)])


def _rung(size: int) -> Iterator[Case]:
    """The first batch is exactly one chunk, and the second leaves a rest of one."""
    yield large_case(f"argmax-batch-of-{size}", "counts argmax", _CHUNKS, _ARGMAX(size), _ARGMAX(size + 1), CHECK)
    steps = _THRESHOLD(size), _THRESHOLD(size + 1), CHECK
    yield large_case(
        f"threshold-batch-of-{size}", "counts threshold", _CHUNKS, *steps, second="binary f1", threshold=THRESHOLD
    )


def _path(name: str, rules: str, batch: Callable[..., Step], shapes: Shapes = _FLAT, **settings: Any) -> Iterator[Case]:
    """The first band ends in a short batch, which shows scratch space that a long one left behind."""
    for band, why, sizes in zip(_BANDS, (_FAST_PATH, _CHUNKS, _FAST_PATH), shapes, strict=True):
        steps = [batch(*samples, dim=settings.get("dim", -1)) for samples in sizes]
        yield large_case(f"{name}-{band}", rules, why, *steps, CHECK, **settings)


def _one_outcome(
    name: str, hits: Callable[[int], Step], misses: Callable[[int], Step], **settings: Any
) -> Iterator[Case]:
    for width, sizes in {"a-byte": (128, 256, 2049), "a-short": (2**15, 2**16)}.items():
        yield large_case(
            f"{name}-batches-that-fill-{width}",
            "counts",
            "All samples of a batch go to one counter, which wraps or stalls if it is narrow.",
            hits(3),
            *(batch(size) for size in sizes for batch in (hits, misses)),
            CHECK,
            **settings,
        )


def _refused_late(name: str, rules: str, batch: Callable[[int, int], Step], **settings: Any) -> Case:
    """`batch(before, after)` has one bad sample between so many good ones."""
    why = "A check on long batches covers every sample, and the chunks before the bad one are not counted."
    steps = TWO_CLASSES, batch(4098, 0), batch(100_001, 2000), CHECK
    return large_case(f"{name}-late-in-a-long-batch", f"{rules} state", why, *steps, **settings)


def _with_nan(before: int, after: int, dtype: Dtype = "fp32") -> Tensor:
    return Tensor(dtype=dtype, shape=[before + 1 + after, 2], data=[*times(before, 0, 1), 0, NAN, *times(after, 0, 1)])


def _nan_score(before: int, after: int, dtype: Dtype = "fp32") -> Step:
    return refused(_with_nan(before, after, dtype), indices(times(before + 1 + after, 1)))


def _nan_target(before: int, after: int) -> Step:
    return refused(one_hot_rows(times(before + 1 + after, 1), 2), _with_nan(before, after))


def _stray_target(before: int, after: int) -> Step:
    return labels(times(before + 1 + after, 1), [*times(before, 1), 2, *times(after, 1)], columns=2, refused=True)


CASES = [
    *(each for size in RUNGS for each in _rung(size)),
    *_path("two-column-argmax", "argmax binary", partial(long_batch, ARGMAX_OF_TWO), second="binary f1"),
    *_path("two-column-threshold", "threshold", partial(long_batch, thresholded(2)), threshold=THRESHOLD),
    *_path("soft-targets", "soft-targets argmax", partial(_ARGMAX, soft="fp32")),
    *_path(
        "soft-threshold",
        "soft-targets threshold",
        partial(long_batch, thresholded(2), soft="fp32"),
        threshold=THRESHOLD,
    ),
    *_path(
        "fp16-argmax", "dtypes argmax", partial(long_batch, argmax_of_three("fp16"), dtype="fp16"), threshold=THRESHOLD
    ),
    *_path(
        "fp16-soft-targets",
        "dtypes soft-targets",
        partial(long_batch, argmax_of_three("fp16"), dtype="fp16", soft="fp16"),
    ),
    *_path(
        "fp16-threshold",
        "dtypes threshold",
        partial(long_batch, thresholded(1, "fp16"), dtype="fp16"),
        threshold=THRESHOLD,
    ),
    *_path("first-axis", "dim argmax", _ARGMAX, dim=0),
    *_path("sequences", "dim argmax", _ARGMAX, _SEQUENCES, second="micro f1"),
    *_path("images", "dim argmax", _ARGMAX, _IMAGES, dim=1),
    *_path("masks", "dim threshold", partial(long_batch, thresholded(2)), _IMAGES, dim=1, threshold=THRESHOLD),
    large_case(
        "soft-images",
        "dim soft-targets",
        _FAST_PATH,
        _ARGMAX(2, 32, 32, dim=1, soft="fp32"),
        _ARGMAX(1, 257, 257, dim=1, soft="fp32"),
        CHECK,
        dim=1,
    ),
    with_counts(
        large_case(
            "argmax-batch-with-a-long-rest",
            "counts argmax",
            _CHUNKS,
            _ARGMAX(255),
            _ARGMAX(12_288),
            _ARGMAX(16_383),
            CHECK,
        )
    ),
    large_case("argmax-batch-of-60000", "counts argmax", _CHUNKS, _ARGMAX(60_000), CHECK),
    large_case("argmax-batch-of-100000", "counts argmax", _CHUNKS, _ARGMAX(100_000), CHECK, second="macro precision"),
    large_case(
        "argmax-batch-past-2-pow-20", "counts argmax", _FAST_PATH, _ARGMAX(2**20 + 3), CHECK, second="macro recall"
    ),
    large_case(
        "threshold-batch-of-a-million", "counts threshold", _CHUNKS, _THRESHOLD(10**6), CHECK, threshold=THRESHOLD
    ),
    large_case(
        "threshold-batch-of-2-pow-20",
        "counts threshold",
        _CHUNKS,
        _THRESHOLD(2**20),
        CHECK,
        second="binary f1",
        threshold=THRESHOLD,
    ),
    large_case(
        "for-batch-of-a-long-batch", "for-batch", _FAST_PATH, TWO_CLASSES, _ARGMAX(70_001, for_batch=True), CHECK
    ),
    large_case(
        "view-of-a-long-batch",
        "views",
        "A bulk copy of a long view must follow its strides.",
        _ARGMAX(70_001, view=True),
        CHECK,
    ),
    *_one_outcome("threshold", outcomes, lambda n: outcomes(fp=n), second="binary f1", threshold=0.5),
    *_one_outcome("fp16", partial(outcomes, dtype="fp16"), lambda n: outcomes(fn=n, dtype="fp16"), threshold=0.5),
    *_one_outcome("argmax", lambda n: labels(times(n, 2), times(n, 2)), lambda n: labels(times(n, 2), times(n, 0))),
    case(
        "fp16-hits-past-2048",
        "counts dtypes micro",
        "Summed in FP16, 2,049 hits are 2,048.",
        outcomes(tp=2049, fp=1, dtype="fp16"),
        expect_only(dict.fromkeys(["accuracy", "micro precision", "micro recall", "micro f1"], 2049 / 2050)),
        threshold=0.5,
    ),
    case(
        "argmax-late-in-a-long-batch",
        "argmax macro",
        "A sample's offset, 2 * 32,768, no longer fits 16 bits.",
        labels(times(32_769, 1), times(32_769, 1)),
        expect_only({"accuracy": 1, "macro f1": 1}),
    ),
    large_case(
        "long-batch-is-checked-like-a-short-one",
        "index-targets soft-targets dtypes state",
        "A faster path for long batches may come before the checks of shapes and dtypes.",
        TWO_CLASSES,
        labels(times(70_000, 1), times(70_001, 1), refused=True),
        refused(one_hot_rows(times(4096, 1), 2), one_hot_rows(times(4097, 1), 2)),
        refused(one_hot_rows(times(4096, 1), 2, "int32"), indices(times(4096, 1))),
        CHECK,
    ),
    _refused_late("nan", "nan", _nan_score),
    _refused_late(
        "fp16-nan-under-a-threshold", "nan dtypes threshold", partial(_nan_score, dtype="fp16"), threshold=0.5
    ),
    _refused_late("nan-target", "nan soft-targets", _nan_target),
    _refused_late("stray-target", "target-range", _stray_target),
]
