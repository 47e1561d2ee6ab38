"""Totals past 32 bits. No port could be fed so many samples, so `verify` skips ahead through the repeats."""

from typing import Any

from skainet_parity.cases.ladder import with_counts
from skainet_parity.cases.notation import RESET, TWO_CLASSES, case, expect, fp16, labels, outcomes, update
from skainet_parity.fixtures.model import Case, Step
from skainet_parity.oracles.golden import Open

_VALUES = expect()
_BACKGROUND = outcomes(tp=1, fp=2, fn=3, tn=4, repeat=10**7 + 1)


def _width(name: str, why: str, *steps: Step | Open, **settings: Any) -> Case:
    return with_counts(case(f"width-{name}", "counts", why, *steps, tags=["width"], **settings))


def _one_counter(outcome: str) -> Case:
    batch: dict[str, Any] = {outcome: 3}
    more = outcomes(**batch, repeat=2**31 // 3 + 1)
    why = f"Only {outcome} passes 2^31, and then 2^32, where an unsigned Int ends too."
    return _width(f"of-{outcome}", why, _BACKGROUND, more, _VALUES, more, _VALUES, threshold=0.5)


CASES = [
    *map(_one_counter, ("tp", "fp", "fn", "tn")),
    _width(
        "of-doubled-tp",
        "Every count and sum fits an Int, but 2 * tp does not.",
        _BACKGROUND,
        outcomes(tp=1, repeat=2**30),
        _VALUES,
        threshold=0.5,
    ),
    _width(
        "of-a-denominator",
        "Each count fits an Int, but tp + fp and tp + fn do not.",
        outcomes(tp=2, fp=3, fn=4, repeat=500_000_001),
        _VALUES,
        threshold=0.5,
    ),
    _width(
        "of-sums-over-classes",
        "Each class's counts fit an Int, but their sums over the classes do not.",
        labels([0, 0, 1, 2, 2, 3, 4, 4, 1, 3, 4, 0, 2], [0, 0, 1, 2, 2, 3, 4, 4, 3, 1, 1, 3, 4], repeat=430_000_001),
        _VALUES,
    ),
    _width(
        "by-argmax",
        "The counters of the argmax path pass 2^31 and 2^32, then the table grows, and then it is reset.",
        labels([2, 2, 2, 0, 0, 2, 2], [2, 2, 2, 2, 2, 1, 1], repeat=1_100_000_001),
        _VALUES,
        labels([2, 2, 0, 0, 2, 2], [2, 2, 2, 2, 1, 1], repeat=1_100_000_001),
        labels([40], [2]),
        _VALUES,
        RESET,
        TWO_CLASSES,
        _VALUES,
    ),
    _width(
        "with-soft-fp16-targets",
        "Soft targets and FP16 may have counters of their own.",
        update(fp16([[0, 1], [0, 1], [0, 1], [1, 0]]), fp16([[0, 1], [0, 1], [1, 0], [1, 0]]), repeat=2_000_000_000),
        TWO_CLASSES,
        _VALUES,
    ),
    _width(
        "of-exactly-2-pow-32",
        "In 32 bits this many samples, and then this many updates, look like none.",
        labels([1] * 4, [1] * 4, repeat=2**30),
        _VALUES,
        *[labels([0], [1], repeat=2**30)] * 4,
        _VALUES,
    ),
    _width(
        "past-2-pow-40",
        "Counters that share a Long have fewer than 64 bits each.",
        outcomes(tp=701, fp=601, fn=577, tn=3, repeat=2_000_000_000),
        _BACKGROUND,
        _VALUES,
        threshold=0.5,
    ),
]
