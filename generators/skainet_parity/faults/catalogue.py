"""All faults, and how one is run against a case."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from skainet_parity.base.contract import RULES, Reading
from skainet_parity.faults import counting, deciding, hazards, keeping, reducing, shaping
from skainet_parity.faults.model import Fault, ModelMetric
from skainet_parity.fixtures.model import Case
from skainet_parity.oracles.reference import classes_at_expects
from skainet_parity.oracles.replay import Mismatch, Replay

FAULTS = sorted(
    (fault for kind in (deciding, shaping, counting, reducing, keeping, hazards) for fault in kind.FAULTS),
    key=lambda fault: RULES.index(fault.rule),
)


class Trial:
    """One case, on which any number of faults is tried through the public API."""

    def __init__(self, case: Case) -> None:
        self.case = case
        self.classes_at = classes_at_expects(case)
        self._replay = Replay(case, self.classes_at)
        self._sound_memo: dict[object, Any] = {}

    def mismatches(self, fault: Fault) -> list[Mismatch]:
        with np.errstate(all="ignore"):
            return list(self._run(fault))

    def catches(self, fault: Fault) -> bool:
        with np.errstate(all="ignore"):
            return any(self._run(fault))

    def _run(self, fault: Fault) -> Iterator[Mismatch]:
        memo = self._sound_memo if fault.steps.counts_soundly else {}

        def make(case: Case, reading: Reading) -> ModelMetric:
            return fault.metric(case, reading, fault.steps, memo)

        return self._replay.mismatches(make, fault.readings)
