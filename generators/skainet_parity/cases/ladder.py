"""The sizes at which code tends to change, and cases that stay cheap at those sizes."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from skainet_parity.base.contract import Answer
from skainet_parity.base.metrics import Reading
from skainet_parity.cases.notation import case, reads
from skainet_parity.fixtures.model import Case, Step
from skainet_parity.oracles.golden import Open
from skainet_parity.oracles.reference import counts_at_expects

RUNGS = tuple(sorted([*(2**power for power in range(3, 17)), 100, 1000, 10_000]))
"""Each is tried exactly, and with one more."""
PAST_THE_RUNGS = 2**17 + 3

# Accuracy often has code of its own, and F1 reads all three counters of the others. The rest is added if it is cheap.
_READINGS = ("accuracy", "macro f1", "binary precision", "macro precision", "micro recall", "weighted fbeta")
_CHEAP_READS = 60_000

CHECK = Open()
"""In a `large_case`, expects the values of as many readings as it can afford."""


@dataclass(frozen=True)
class _Few(Open):
    preferred: tuple[str, ...] = ()
    most: int = 0

    def values(self, case_id: str, counts: Mapping[int, tuple[int, int, int]], beta: float) -> dict[Reading, Answer]:
        values = super().values(case_id, counts, beta)
        available = {str(reading) for reading in values}
        chosen = [name for name in self.preferred if name in available][: self.most]
        return {reading: value for reading, value in values.items() if str(reading) in chosen}


def large_case(
    case_id: str, rules: str, why: str, *steps: Step | Open, second: str = "macro f1", **settings: Any
) -> Case:
    """Each reading is one more pass over the data. Accuracy and `second` are asserted whatever they cost."""
    cost = reads(step.update for step in steps if isinstance(step, Step) and step.update)
    preferred = tuple(dict.fromkeys([_READINGS[0], second, *_READINGS]))
    few = _Few(adding="checkable", preferred=preferred, most=max(2, _CHEAP_READS // cost))
    return case(case_id, rules, why, *(few if step is CHECK else step for step in steps), **settings)


def with_counts(filled: Case) -> Case:
    """Also a test of the accumulator on its own."""
    for expect, (_, counts) in zip(filled.expects(), counts_at_expects(filled), strict=True):
        expect.counts = {label: (each.tp, each.fp, each.fn) for label, each in counts.items()}
    return filled
