"""The public names of the contract, and how it compares values. docs/contract.md states the rules."""

from typing import Final, Literal, NamedTuple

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
AVERAGINGS = ("macro", "micro", "binary")
AVERAGED_METRICS = ("precision", "recall", "f1")


class Reading(NamedTuple):
    """One number that a port gives: a metric under an averaging. Accuracy has no averaging."""

    metric: str
    averaging: str = ""

    def __str__(self) -> str:
        return f"{self.averaging} {self.metric}".strip()


ACCURACY = Reading("accuracy")
READINGS = (ACCURACY, *(Reading(metric, how) for how in AVERAGINGS for metric in AVERAGED_METRICS))


def level_of(rules: list[str]) -> Level:
    return "hazard" if any(rule in HAZARD_RULES for rule in rules) else "core"


def agrees(reading: Reading, expected: Answer, actual: Answer, classes: int) -> bool:
    """Bit for bit, but for macro, which any order of summation over `classes` may move. NaN never agrees."""
    if isinstance(expected, str) or isinstance(actual, str):
        return expected == actual
    if reading.averaging == "macro":
        return abs(expected - actual) <= (classes + 4) * 2.0**-53
    return float(expected).hex() == float(actual).hex()
