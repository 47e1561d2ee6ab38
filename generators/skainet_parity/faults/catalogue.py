"""All faults, and how one is run against a case."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from skainet_parity.base.contract import RULES, Reading
from skainet_parity.faults import counting, deciding, hazards, keeping, reducing, shaping
from skainet_parity.faults.model import SOUND, Call, Fault, ModelMetric, Steps
from skainet_parity.fixtures.model import Case
from skainet_parity.oracles.reference import classes_at_expects
from skainet_parity.oracles.replay import Mismatch, Replay
from skainet_reference import RefusedError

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
        """For a case that a sound port passes."""
        with np.errstate(all="ignore"):
            if fault.only_changes_labels and self._labels(fault.steps) == self._sound_labels:
                return False
            return any(self._run(fault))

    @cached_property
    def _sound_labels(self) -> list[object]:
        return self._labels(SOUND)

    def _labels(self, steps: Steps) -> list[object]:
        """Each batch's predicted and target classes, or None where it is refused."""
        found: list[object] = []
        for batch in self.case.updates():
            try:
                both = steps.labels(Call.of(batch, self.case.dim, self.case.threshold32))
                found.append([(labels.shape, labels.astype(np.int64).tobytes()) for labels in both])
            except RefusedError:
                found.append(None)
        return found

    def _run(self, fault: Fault) -> Iterator[Mismatch]:
        memo = self._sound_memo if fault.steps.counts_soundly else {}

        def make(case: Case, reading: Reading) -> ModelMetric:
            return fault.metric(case, reading, fault.steps, memo)

        return self._replay.mismatches(make, fault.readings)
