"""Ranks, the class axis, and the shapes of targets."""

from collections.abc import Iterator

import numpy as np

from skainet_parity.cases.notation import ALL_HITS, ZEROS, case, drawn, expect, fp32, one_hot, refusal, refused, update
from skainet_parity.fixtures.model import Case, Step
from skainet_parity.oracles.golden import Open


def _each_dim(kind: str, why: str, *shape: int, dims: range | None = None) -> Iterator[Case]:
    """Index targets, then soft ones. All but the first sample are hits, so any other pairing shows."""
    for dim in dims or range(-len(shape), len(shape)):
        columns = shape[dim]
        predicted = drawn(100 * len(shape) + 7 * dim + 50, columns, *np.delete(shape, dim))
        targets = predicted.copy()
        targets.flat[0] = (targets.flat[0] + 1) % columns
        scores = one_hot(predicted, columns, dim)
        soft: list[Step | Open] = [update(scores, fp32(one_hot(targets, columns, dim))), expect()]
        yield case(
            f"rank{len(shape)}-{kind}-dim-{str(dim).replace('-', 'minus')}",
            "dim index-targets soft-targets",
            why,
            update(scores, targets),
            expect((targets.size - 1) / targets.size),
            *(soft if dim >= 0 else []),
            dim=dim,
        )


_UNEVEN = "A wrong axis or stride reads other samples."
_EVEN = "With equal axes no shape check trips over a wrong axis, or over targets read in another order."

CASES = [
    case(
        "rank1-is-one-sample",
        "dim index-targets",
        "Its target has no axes, and its scores are not three samples.",
        update([0.25, 0.5, 0.25], 1),
        update([0.5, 0.25, 0.25], 2),
        expect(1 / 2),
    ),
    case(
        "rank1-dim-0",
        "dim soft-targets",
        "Rank 1 is one sample, with an index target or a soft one.",
        update([1, 2], 1),
        update([1, 2, 3], fp32([0, 0.25, 0.75])),
        update([2, 1], fp32([0, 1])),
        expect(2 / 3),
        dim=0,
    ),
    *_each_dim("uneven", _UNEVEN, 3, 4),
    *_each_dim("uneven", _UNEVEN, 2, 3, 4),
    *_each_dim("uneven", _UNEVEN, 2, 3, 2, 4),
    *_each_dim("even", _EVEN, 3, 3, dims=range(2)),
    *_each_dim("even", _EVEN, 3, 3, 3, dims=range(-3, 3, 2)),
    *_each_dim("even", _EVEN, 2, 2, 2, 2, dims=range(-3, 3, 2)),
    *_each_dim("uneven", "Loops written out for each rank stop at 4.", 2, 1, 2, 2, 2, dims=range(-3, 0, 2)),
    *_each_dim("uneven", "An index of fixed length ends at 5 or 6 axes.", 2, 1, 1, 2, 1, 3, dims=range(-1, 0)),
    *_each_dim("uneven", "An index of fixed length ends before 8 axes.", 2, 1, 2, 1, 3, 1, 2, 2, dims=range(4, 5)),
    case(
        "flat-soft-targets-may-tie",
        "dim soft-targets",
        "Only a repeated 1 marks flat targets as several samples.",
        update([0, 2, 1], fp32([0, 0.5, 0.5])),
        ALL_HITS,
    ),
    case(
        "flat-soft-targets-may-be-votes",
        "dim soft-targets",
        "A single 1 among larger votes is still one sample.",
        update([0, 2, 1], fp32([1, 2, 2])),
        update([0, 2], fp32([0, 1])),
        ALL_HITS,
    ),
    case(
        "rank3-targets-are-row-major",
        "dim index-targets",
        "Reading the targets column by column exchanges two of them.",
        update(one_hot([[0, 1], [2, 2]], 3), [[0, 1], [2, 2]]),
        ALL_HITS,
    ),
    case(
        "rank3-soft-targets-follow-dim",
        "dim soft-targets",
        "Soft targets have their classes along dim too.",
        update([[[0, 0], [1, 1]]], fp32([[[0, 0], [1, 1]]])),
        ALL_HITS,
        dim=1,
    ),
    case(
        "batch-of-one-keeps-its-axis",
        "dim",
        "Squeezing the batch axis turns three scores into three samples.",
        update([[0.25, 0.5, 0.25]], [1]),
        expect(micro=(1, 1, 1)),
    ),
    case(
        "axes-of-one-keep-their-place",
        "dim",
        "Squeezing axes of size 1 moves the class axis.",
        update([[[[0, 5]], [[1, 0]], [[0, 0]]]], [[[1, 0]]]),
        ALL_HITS,
        dim=1,
    ),
    case(
        "dim-past-the-last-axis",
        "dim",
        "A dim equal to the rank is refused, not wrapped or clamped.",
        refused([[0, 1], [1, 0]], [1, 0]),
        ZEROS,
        dim=2,
    ),
    case(
        "dim-before-the-first-axis",
        "dim",
        "Adding the rank twice, or a modulo, accepts dim -3 at rank 2.",
        refused([[0, 1], [1, 0]], [1, 0]),
        ZEROS,
        dim=-3,
    ),
    case(
        "dim-is-checked-on-each-update",
        "dim state",
        "dim 1 fits rank 2, and no longer fits rank 1.",
        update([[0, 1], [1, 0]], [1, 1]),
        refused([0, 1], 1),
        refused([0, 1], fp32([0, 1])),
        expect(1 / 2),
        dim=1,
    ),
    case(
        "negative-dim-is-checked-on-each-update",
        "dim state",
        "dim -2 fits rank 2, and no longer fits rank 1.",
        update([[0, 1], [1, 0]], [1, 1]),
        refused([0, 1], 1),
        expect(1 / 2),
        dim=-2,
    ),
    refusal("scalar-scores-have-no-axis", "dim", "Rank 0 has no class axis.", 0.75, 1, threshold=0.5),
    refusal(
        "index-targets-too-few",
        "index-targets state",
        "Counting until the targets run out leaves a part counted.",
        [[0, 1], [0, 1], [1, 0]],
        [1, 1],
    ),
    refusal("index-targets-too-many", "index-targets", "Spare targets are not ignored.", [[0, 1], [1, 0]], [1, 0, 1]),
    refusal(
        "index-targets-do-not-broadcast",
        "index-targets",
        "One target is not spread over the batch.",
        [[0, 1], [1, 0]],
        [1],
    ),
    refusal(
        "index-targets-keep-no-class-axis",
        "index-targets",
        "Shape [N, 1] has the right volume and the wrong rank.",
        [[0, 1], [1, 0]],
        [[1], [0]],
    ),
    refusal(
        "index-targets-like-one-score-column",
        "index-targets threshold",
        "Int32 targets drop the class axis even when it has size 1.",
        [[1], [0]],
        [[1], [0]],
        threshold=0.5,
    ),
    refusal(
        "index-targets-are-not-one-hot",
        "index-targets",
        "The dtype says what targets are, not their shape.",
        [[0, 1], [1, 0]],
        [[0, 1], [1, 0]],
    ),
    refusal(
        "index-targets-are-not-one-hot-of-three",
        "index-targets",
        "Int32 rows are not soft targets.",
        [[0, 1, 0]],
        [[0, 1, 0]],
    ),
    refusal(
        "index-targets-flattened",
        "index-targets",
        "Comparing volumes accepts [4] for [2, 2].",
        np.zeros((2, 2, 2)),
        [0, 1, 1, 0],
    ),
    refusal(
        "index-targets-transposed",
        "index-targets",
        "Comparing ranks and volumes accepts [3, 2] for [2, 3].",
        np.zeros((2, 3, 2)),
        np.zeros((3, 2)),
    ),
    refusal(
        "index-targets-differ-in-a-later-axis",
        "index-targets",
        "Comparing the batch axis alone accepts [1, 3] for [1, 2].",
        np.zeros((1, 2, 2)),
        [[0, 1, 0]],
    ),
    refusal(
        "index-targets-for-flat-scores",
        "index-targets dim",
        "Rank 1 is one sample, so it cannot have three targets.",
        [0.25, 0.75, 0.5],
        [0, 1, 0],
        threshold=0.5,
    ),
    refusal(
        "index-target-of-one-sample-has-no-axis", "index-targets dim", "Shape [1] is not the empty shape.", [0, 1], [1]
    ),
    case(
        "index-targets-drop-the-wrong-axis",
        "index-targets dim",
        "With dim 0, shape [2, 3] has three samples.",
        refused([[0, 1, 0], [1, 0, 1]], [0, 1]),
        ZEROS,
        dim=0,
    ),
    refusal(
        "soft-targets-are-not-indices",
        "soft-targets",
        "Floats shaped like indices are refused, not cast.",
        [[0, 1], [1, 0]],
        fp32([1, 0]),
    ),
    refusal(
        "soft-targets-are-not-indices-for-one-column",
        "soft-targets threshold",
        "Floats shaped like indices are refused, not cast.",
        [[1], [0]],
        fp32([1, 0]),
        threshold=0.5,
    ),
    refusal(
        "soft-targets-with-more-columns",
        "soft-targets",
        "The class axis must match too.",
        [[0, 1], [1, 0]],
        fp32([[0, 1, 0], [1, 0, 0]]),
    ),
    refusal(
        "soft-targets-with-fewer-columns",
        "soft-targets",
        "The class axis must match too.",
        [[0, 1, 0], [1, 0, 0]],
        fp32([[0, 1], [1, 0]]),
    ),
    refusal(
        "soft-targets-with-more-rows", "soft-targets", "Spare rows are not ignored.", [[0, 1]], fp32([[0, 1], [1, 0]])
    ),
    refusal(
        "soft-targets-with-fewer-rows",
        "soft-targets state",
        "One row is not spread over the batch.",
        [[0, 1], [1, 0]],
        fp32([[0, 1]]),
    ),
    refusal(
        "soft-targets-transposed",
        "soft-targets",
        "Comparing volumes accepts [2, 3] for [3, 2].",
        np.zeros((3, 2)),
        fp32(np.zeros((2, 3))),
    ),
    refusal(
        "soft-targets-flattened",
        "soft-targets",
        "Comparing volumes accepts [4] for [2, 2].",
        [[0, 1], [1, 0]],
        fp32([0, 1, 1, 0]),
    ),
]
