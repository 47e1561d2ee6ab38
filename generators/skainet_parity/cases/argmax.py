"""Which column wins. Ports often write argmax twice, so each table is used as scores and as soft targets."""

from collections.abc import Iterator

from skainet_parity.cases.notation import (
    ALL_HITS,
    FLOAT_MAX,
    FLOAT_TINY,
    INF,
    above,
    below,
    case,
    expect,
    fp32,
    one_hot,
    update,
)
from skainet_parity.fixtures.model import Case


def _both_ways(name: str, why: str, rows: list[list[float]], winners: list[int]) -> Iterator[Case]:
    yield case(f"argmax-{name}", "argmax", why, update(rows, winners), ALL_HITS)
    scores = one_hot(winners, len(rows[0]))
    yield case(f"soft-argmax-{name}", "soft-targets argmax", why, update(scores, fp32(rows)), ALL_HITS)


def _peaks(columns: int, *at: int) -> list[float]:
    return [float(index in at) for index in range(columns)]


_TABLES: list[tuple[str, str, list[list[float]], list[int]]] = [
    (
        "every-order",
        "Comparing with the previous or the first column, not the best so far, picks another one.",
        [[3, 1, 2], [3, 2, 1], [1, 3, 2], [2, 3, 1], [1, 2, 3], [2, 1, 3]],
        [0, 0, 1, 1, 2, 2],
    ),
    (
        "tie-goes-to-lowest",
        "Comparing with >= picks the last of equal columns.",
        [[1, 1, 0], [0, 1, 1], [1, 0, 1], [0.25, 0.25, 0.25], [0, 0, 0]],
        [0, 1, 0, 0, 0],
    ),
    (
        "tie-of-two-columns",
        "A short cut for two columns breaks the tie upwards, or compares with 0.5.",
        [[0.5, 0.5], [3, 3], [0.125, 0.25], [0.875, 0.75]],
        [0, 0, 1, 0],
    ),
    (
        "tie-across-lanes",
        "Searching in lanes of 2, 4 or 8 and merging them loses the order of equal columns.",
        [_peaks(10, 1, 8), _peaks(10, 3, 4), _peaks(10, 7, 9)],
        [1, 3, 7],
    ),
    (
        "tie-of-five-columns",
        "A search by halves, or in lanes of 4, prefers column 4 to an earlier equal one.",
        [_peaks(5, 2, 4), _peaks(5, 3, 4), _peaks(5, 0, 4)],
        [2, 3, 0],
    ),
    (
        "signed-zeros-tie",
        "compareTo, and maxOf with boxed equality, put 0.0 above -0.0.",
        [[-0.0, 0.0, -1], [0.0, -0.0, -1], [-1, -0.0, 0.0]],
        [0, 0, 1],
    ),
    ("signed-zeros-of-two-columns", "compareTo puts 0.0 above -0.0.", [[-0.0, 0.0], [-1, -0.0]], [0, 1]),
    (
        "all-negative",
        "A search that starts from 0 or Float.MIN_VALUE, or compares sizes or bits, goes wrong.",
        [[-3, -1, -2], [-2, -3, -1], [-7, 0, -0.5]],
        [1, 2, 1],
    ),
    (
        "hugely-negative",
        "A search that starts from -1e9 or -Float.MAX_VALUE never finds these winners.",
        [[-3e38, -1e38, -2e38], [-INF, -INF, -FLOAT_MAX], [-FLOAT_MAX, above(-FLOAT_MAX), -INF]],
        [1, 2, 1],
    ),
    (
        "minus-infinity",
        "When nothing beats the starting value, the winner is still column 0, not -1 or the last winner.",
        [[-INF, -FLOAT_MAX], [-INF, -INF]],
        [1, 0],
    ),
    (
        "infinities",
        "Infinity beats Float.MAX_VALUE and ties with itself; a softmax or a subtraction makes NaN of it.",
        [[FLOAT_MAX, INF, 0], [0, INF, INF], [-INF, -INF, -INF], [-INF, 5, INF]],
        [1, 1, 0, 2],
    ),
    (
        "infinity-of-two-columns",
        "Clamping to the finite range makes a tie of the first row.",
        [[FLOAT_MAX, INF], [INF, INF]],
        [1, 0],
    ),
    (
        "one-step-apart",
        "An epsilon, or rounding to half precision, makes ties of neighbouring floats.",
        [[1, above(1), 0], [0, below(0.5), 0.5], [1e10, 0, above(1e10)]],
        [1, 2, 2],
    ),
    (
        "tiny-scores",
        "An epsilon, a flush to zero, or a start from Float.MIN_VALUE hides the smallest floats.",
        [[0, FLOAT_TINY, 0], [FLOAT_TINY, 0, 2 * FLOAT_TINY], [1e-20, 2e-20, 0]],
        [1, 2, 1],
    ),
    ("smallest-float-of-two-columns", "The smallest float is above zero.", [[0, FLOAT_TINY], [-FLOAT_TINY, 0]], [1, 1]),
    (
        "large-logits",
        "A sigmoid, exp or clamp saturates, and makes ties of large logits.",
        [[50, 60, 40], [1000, 900, 1100], [-1000, -900, -1100], [70000, 80000, 0]],
        [1, 2, 1, 1],
    ),
    (
        "fractions",
        "Cast to integers, or rounded, these all tie; none is 1 or above 0.5.",
        [[0.25, 0.375, 0.3125], [0.125, 0.25, 0.4375]],
        [1, 2],
    ),
]

CASES = [
    *(each for table in _TABLES for each in _both_ways(*table)),
    case(
        "argmax-starts-anew-in-each-row",
        "argmax",
        "A best score kept from the row before beats every later row.",
        update([[0, 0, 9], [1, 2, 0], [0.5, 0.25, 0]], [2, 1, 0]),
        ALL_HITS,
    ),
    case(
        "argmax-tie-is-a-miss-for-the-later-class",
        "argmax counts",
        "Testing whether the target holds the top score makes a hit of every tie.",
        update([[1, 1, 0], [0, 2, 2], [0, 0, 1]], [1, 2, 2]),
        expect(1 / 3),
    ),
    case(
        "argmax-tie-of-two-columns-is-a-miss-for-class-one",
        "argmax binary",
        "Testing whether the target holds the top score makes a hit of the tie.",
        update([[1, 1], [0, 1]], [1, 1]),
        expect(binary=(1, 1 / 2, 2 / 3)),
    ),
    case(
        "argmax-tie-along-the-first-axis",
        "argmax dim",
        "A second, strided search may break ties differently.",
        update([[1, -2, -0.0, -INF], [1, -1, 0.0, -INF], [0, -1, -1, -INF]], [0, 1, 0, 0]),
        ALL_HITS,
        dim=0,
    ),
]
