"""Cases that each go through a whole rule at once, and assert few values. They keep the compact subset short."""

import numpy as np

from skainet_parity.base.contract import REFUSED
from skainet_parity.cases.notation import (
    FLOAT_MAX,
    FLOAT_TINY,
    INF,
    RESET,
    above,
    case,
    column,
    expect_only,
    fp16,
    fp32,
    indices,
    int32,
    labels,
    one_hot,
    one_hot_rows,
    refused,
    times,
    update,
)
from skainet_parity.fixtures.model import Tensor, Tile
from skainet_parity.oracles.golden import Open

_HARD_ROWS = {
    (3, 1, 2): 0,
    (1, 3, 2): 1,
    (-1, -0.0, 0): 1,
    (-INF, -INF, -FLOAT_MAX): 2,
    (FLOAT_MAX, INF, INF): 1,
    (0, FLOAT_TINY, 0): 1,
}
_HARD_PAIRS = {(0.5, 0.5): 0, (0.125, 0.25): 1}
_HARD = (_HARD_ROWS, _HARD_PAIRS, {(0, 0, 1, 0, 1): 2})
_NOT_BINARY = expect_only({"binary f1": REFUSED})
_TWO_SAMPLES = one_hot_rows([1, 0], 2)


def _values(accuracy: float, macro_f1: float) -> Open:
    return expect_only({"accuracy": accuracy, "macro f1": macro_f1})


_HITS = _values(1, 1)
_WIDE_TIE = Tensor(dtype="fp32", shape=[1, 2048], data=[*times(2046, -2), -1, -1])

CASES = [
    case(
        "argmax-of-hard-rows",
        "argmax",
        "The first of the largest scores wins, whatever their sign or size.",
        *(update(list(rows), list(rows.values())) for rows in _HARD),
        _HITS,
    ),
    case(
        "argmax-of-hard-targets",
        "soft-targets",
        "Soft targets go by the same argmax as scores.",
        *(update(one_hot(list(rows.values()), len(next(iter(rows)))), fp32(list(rows))) for rows in _HARD[:2]),
        _HITS,
    ),
    case(
        "threshold-on-each-width",
        "threshold",
        "Strictly above, on the last of one or two columns. Three go by argmax.",
        update([[0.5, 1, 2], [3, 1, 2]], [2, 0]),
        RESET,
        update([[3, 1, 2]], [0]),
        update(column(0.1, above(0.1), -3), [0, 1, 0]),
        update([[0, 0.1], [9, 0.25]], [0, 1]),
        expect_only(dict.fromkeys(["accuracy", "macro precision", "micro recall", "macro f1"], 1)),
        threshold=0.1,
    ),
    case(
        "threshold-spares-targets",
        "threshold soft-targets dtypes",
        "The threshold is a Float, even for FP16 scores, and is never applied to targets.",
        update(fp16(column(1025, 1024)), [1, 0]),
        update(fp16([[0, 1025], [0, 1025]]), fp16([[0.125, 0.25], [0, 1]])),
        _HITS,
        threshold=1024.9,
    ),
    case(
        "ill-fitting-tensors",
        "index-targets soft-targets dtypes",
        "Each refusal leaves the counts as they were.",
        labels([1, 0], [1, 1]),
        refused(_TWO_SAMPLES, [1]),
        refused(_TWO_SAMPLES, [[1], [0]]),
        refused(_TWO_SAMPLES, [[0, 1], [1, 0]]),
        refused(np.zeros((0, 2)), [1]),
        refused(_TWO_SAMPLES, fp32([1, 0])),
        refused(_TWO_SAMPLES, fp32([0, 1, 1, 0])),
        refused(_TWO_SAMPLES, one_hot_rows([1, 0], 3)),
        refused(_TWO_SAMPLES, one_hot_rows([1], 2)),
        refused(int32([[0, 1]]), [1]),
        _values(1 / 2, 1 / 3),
        refused(_TWO_SAMPLES, [1], for_batch=True),
    ),
    case(
        "dim-at-each-rank",
        "dim",
        "A negative dim is counted from the end of each batch's own shape.",
        update([[0, 1, 0], [1, 0, 1]], [1, 0, 1]),
        update(one_hot([[1, 1]], 2, -2), fp32(one_hot([[1, 1]], 2, -2))),
        refused([0, 1], 1),
        RESET,
        update([[0], [1]], [1], for_batch=True),
        update(one_hot([[1, 0]], 3, -2), [[1, 0]]),
        expect_only(dict.fromkeys(["accuracy", "macro precision", "macro recall", "macro f1"], 1)),
        dim=-2,
    ),
    case(
        "dim-zero-is-an-axis",
        "dim",
        "Zero does not stand for the default.",
        update([[0, 0, 1], [1, 1, 0]], fp32([[0, 1, 1], [1, 0, 0]])),
        expect_only({"accuracy": 2 / 3, "binary precision": 1 / 2}),
        dim=0,
    ),
    case("dim-names-no-axis", "dim", "It is not clamped to the last one.", refused(_TWO_SAMPLES, [1, 0]), dim=2),
    case(
        "samples-on-many-axes",
        "dim index-targets",
        "Every position on the other axes is a sample, in row-major order.",
        update(
            Tensor(dtype="fp32", shape=[2, 2, 2, 1, 1, 3], labels=[0, 1, 2, 2, 1, 1, 0, 2]),
            np.reshape([0, 1, 2, 2, 1, 1, 0, 0], (2, 2, 2, 1, 1)),
        ),
        update([0, 2, 1], fp32([1, 2, 2])),
        update([1, 0], 0),
        _values(9 / 10, 31 / 35),
    ),
    case(
        "binary-takes-two-classes",
        "binary",
        "A class above 1 is refused on either side, until reset.",
        labels([2], [0]),
        _NOT_BINARY,
        RESET,
        labels([0], [2]),
        _NOT_BINARY,
        RESET,
        labels([0], [0]),
        expect_only({"binary f1": 0}),
    ),
    case(
        "epoch-after-epoch",
        "for-batch zero-division",
        "compute changes nothing, and reset and computeForBatch forget everything.",
        labels([0], [0]),
        _HITS,
        update(np.zeros((0, 2)), []),
        labels([0], [0]),
        _HITS,
        labels([1, 1], [0, 0]),
        _values(1 / 2, 1 / 3),
        labels([1, 0], [1, 1], for_batch=True),
        _values(1 / 2, 1 / 3),
        RESET,
        _values(0, 0),
        labels([1], [1]),
        update(np.zeros((0, 2)), [], for_batch=True),
        expect_only({"accuracy": 0, "macro f1": 0, "weighted f1": 0}),
    ),
    case(
        "thousands-of-samples",
        "threshold argmax dtypes",
        "Long batches count in full, at an exact multiple of a chunk and with a rest.",
        update(Tensor(dtype="fp32", shape=[4096, 3], data=times(4096, 0, 1, 1)), indices(times(4096, 1))),
        update(
            Tensor(dtype="fp16", shape=[5000, 1], data=[*times(4501, 1), *times(499, 0.5)]), indices(times(5000, 1))
        ),
        update(
            Tensor(dtype="fp32", shape=[1, 300, 2], labels=[*times(299, 0), 1]),
            Tensor(dtype="int32", shape=[1, 300], data=times(300, 1)),
        ),
        _values(8598 / 9396, 8598 / 17_994),
        threshold=0.5,
    ),
    case(
        "thousands-of-classes",
        "macro argmax dtypes",
        "No class is special, and none is lost as the table grows, or narrowed to FP16.",
        labels([1], [0]),
        labels([Tile(until=70)], [Tile(until=70)]),
        labels([255, 2049], [255, 2049], dtype="fp16"),
        update(_WIDE_TIE, [2046]),
        update(one_hot_rows([2046], 2048), _WIDE_TIE),
        _values(74 / 75, (71 + 4 / 3) / 73),
    ),
    case(
        "thousands-of-updates",
        "for-batch",
        "No update is lost or counted twice, and no count outlives 256 resets.",
        labels([2], [0]),
        labels([0], [1], repeat=256, for_batch=True),
        labels([1], [1], repeat=1743),
        expect_only({"accuracy": 1743 / 1744}),
        labels([1], [1], repeat=256),
        expect_only({"accuracy": 1999 / 2000}),
        labels([1], [1], repeat=48),
        _values(2047 / 2048, 2047 / 4095),
    ),
]
