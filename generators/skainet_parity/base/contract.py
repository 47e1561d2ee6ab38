"""The public names of the contract, and how it compares values. docs/contract.md states the rules."""

from collections.abc import Iterable
from typing import Final, Literal

from skainet_parity.base.metrics import AVERAGINGS, METRICS, Reading

Level = Literal["core", "hazard"]
REFUSED: Final = "refused"
Answer = float | Literal["refused"]

CORE_RULES = (
    "argmax",
    "dim",
    "threshold",
    "index-targets",
    "soft-targets",
    "dtypes",
    "counts",
    "formulas",
    "zero-division",
    "macro",
    "micro",
    "binary",
    "state",
    "for-batch",
    "snapshot",
    "inputs",
    "views",
    "weighted",
    "fbeta",
)
HAZARD_RULES = (
    "one-column-targets",
    "one-column-argmax",
    "flat-scores",
    "target-range",
    "nan",
    "no-columns",
    "threshold-literal",
)
RULES = CORE_RULES + HAZARD_RULES

TARGETS = ("jvm", "js", "wasm-js", "wasm-wasi")
ALL_TARGETS = (*TARGETS, "native")

TOLERANCE_UNIT = 2.0**-53


def level_of(rules: list[str]) -> Level:
    return "hazard" if any(rule in HAZARD_RULES for rule in rules) else "core"


def tolerances(readings: Iterable[Reading], classes: int) -> dict[str, int]:
    """What each averaging and metric of these readings may add to an error, in TOLERANCE_UNITs."""
    by_averaging, by_metric = {}, {}
    for reading in readings:
        if reading.averaging and (fixed := AVERAGINGS[reading.averaging].tolerance):
            by_averaging[reading.averaging] = classes + fixed
        if fixed := METRICS[reading.metric].tolerance:
            by_metric[reading.metric] = fixed
    return by_averaging | by_metric


def tolerance_for(reading: Reading, classes: int) -> float:
    return sum(tolerances([reading], classes).values()) * TOLERANCE_UNIT


def agrees(expected: Answer, actual: Answer, tolerance: float) -> bool:
    """Without a tolerance, bit for bit. NaN never agrees."""
    if isinstance(expected, str) or isinstance(actual, str):
        return expected == actual
    if tolerance:
        return abs(expected - actual) <= tolerance
    return float(expected).hex() == float(actual).hex()
