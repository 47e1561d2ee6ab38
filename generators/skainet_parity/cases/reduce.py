"""`reduce` alone, on counts that need no tensors."""

from skainet_parity.base.contract import REFUSED
from skainet_parity.cases.notation import NO_SCORE, drawn, expect, reduce_case

_NOTHING = expect(macro=NO_SCORE, micro=NO_SCORE, binary=NO_SCORE)
_BIG = 2**32

CASES = [
    reduce_case(
        "reduce-worked-example",
        "macro micro binary",
        "Macro applies the formula per class; micro applies it once.",
        {0: (0, 1, 1), 1: (1, 0, 1), 2: (1, 1, 0)},
        expect(macro=(1 / 2, 1 / 2, 4 / 9), micro=(1 / 2, 1 / 2, 1 / 2), binary=REFUSED),
    ),
    reduce_case(
        "reduce-micro-pools-each-counter",
        "micro",
        "The fp and fn add up differently, so exchanging them shows.",
        {0: (3, 1, 4), 1: (2, 0, 1)},
        expect(micro=(5 / 6, 1 / 2, 5 / 8)),
    ),
    reduce_case(
        "reduce-binary-takes-class-one",
        "binary",
        "Class 1 is found by its key, not by its place in the map.",
        {1: (1, 1, 2), 0: (5, 2, 1)},
        expect(binary=(1 / 2, 1 / 3, 2 / 5)),
    ),
    reduce_case(
        "reduce-binary-without-class-one",
        "binary zero-division",
        "A missing class 1 gives 0.",
        {0: (4, 0, 0)},
        expect(macro=(1, 1, 1), binary=NO_SCORE),
    ),
    reduce_case(
        "reduce-binary-refuses-two-high-classes",
        "binary",
        "Two entries are not binary when a key is above 1.",
        {1: (1, 0, 1), 5: (1, 1, 0)},
        expect(binary=REFUSED),
    ),
    reduce_case("reduce-no-classes", "zero-division", "A mean over no classes is NaN.", {}, _NOTHING),
    reduce_case("reduce-only-zeros", "zero-division", "Every formula is 0/0.", {0: (0, 0, 0), 1: (0, 0, 0)}, _NOTHING),
    reduce_case(
        "reduce-explicit-zero-entry-counts",
        "macro zero-division",
        "A class with tp + fp + fn = 0 that is handed in counts as 0.",
        {0: (2, 0, 0), 1: (0, 0, 0)},
        expect(macro=(1 / 2, 1 / 2, 1 / 2), micro=(1, 1, 1), binary=NO_SCORE),
    ),
    reduce_case(
        "reduce-one-undefined-class",
        "macro zero-division",
        "One 0/0 becomes 0 by itself, and does not spoil the mean.",
        {0: (1, 0, 1), 1: (0, 0, 3), 2: (0, 2, 0)},
        expect(macro=(1 / 3, 1 / 6, 2 / 9)),
    ),
    reduce_case(
        "reduce-sparse-classes",
        "macro",
        "The mean is over the entries, not over 0 to the highest key.",
        {7: (1, 1, 0), 2_000_000_000: (1, 0, 3)},
        expect(macro=(3 / 4, 5 / 8, 8 / 15), binary=REFUSED),
    ),
    reduce_case(
        "reduce-counts-past-32-bits",
        "counts binary",
        "An Int cannot hold these counts, and a Float rounds them.",
        {0: (5, 3 * _BIG, _BIG + 7), 1: (_BIG + 1, _BIG + 7, 3 * _BIG)},
        expect(),
    ),
    reduce_case(
        "reduce-sums-past-32-bits",
        "counts micro",
        "Each count fits an Int; the pooled counts do not.",
        {label: (2**31 - 1 - label, 2**30 + 3, 2**31 - 9) for label in range(3)},
        expect(),
    ),
    reduce_case(
        "reduce-weighted-by-support",
        "weighted",
        "The weight is tp + fn. The fp add up differently, so any other weight or divisor shows.",
        {0: (3, 1, 1), 1: (1, 0, 1), 4: (0, 5, 0)},
        expect(weighted=(5 / 6, 2 / 3, 13 / 18)),
    ),
    reduce_case(
        "reduce-weighted-without-support",
        "weighted zero-division",
        "There is a class, but the weights add up to 0.",
        {0: (0, 3, 0)},
        expect(weighted=NO_SCORE),
    ),
    reduce_case(
        "reduce-fbeta-below-one",
        "fbeta macro micro",
        "The formula is any function of tp, fp and fn, and is applied to each class or to the sums.",
        {0: (1, 1, 0), 1: (1, 0, 3)},
        expect(also={"macro fbeta": (5 / 9 + 5 / 8) / 2, "micro fbeta": 10 / 17, "binary fbeta": 5 / 8}),
        beta=0.5,
    ),
    reduce_case(
        "reduce-counts-past-48-bits",
        "counts macro micro weighted",
        "A product of two counts overflows a Long.",
        {0: (2**48 + 1, 2**47 + 5, 2**46 + 3), 1: (3 * 2**46 + 7, 2**46 + 3, 2**47 + 5)},
        expect(),
    ),
    reduce_case(
        "reduce-thousand-classes",
        "macro",
        "A sum in float32 drifts; any order of summation in doubles passes.",
        {label: (tp, fp, fn) for label, (tp, fp, fn) in enumerate(drawn(1, 9, 1000, 3).tolist())},
        expect(),
    ),
]
