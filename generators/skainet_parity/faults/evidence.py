"""What a port did in one test, held against what a fault would do there."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import Enum, auto

from skainet_parity.base.contract import agrees
from skainet_parity.faults.fault import Fault
from skainet_parity.faults.model import Layout
from skainet_parity.faults.trial import ReduceTrial, Trial
from skainet_parity.fixtures.known_failures import PortAnswer
from skainet_parity.fixtures.model import AnyCase
from skainet_parity.kotlin.emit.plan import Kind
from skainet_parity.kotlin.results.model import Observation, Outcome, Run, counts_answer, counts_reading
from skainet_parity.oracles.replay import Mismatch


class Fit(Enum):
    SILENT = auto()
    """The fault would pass this test."""
    SAME = auto()
    """It would fail with the port's very answers."""
    OTHER = auto()
    """It would fail, and the port passed or gave other answers."""


@dataclass(frozen=True)
class Evidence:
    trial: Trial | ReduceTrial
    readings: frozenset[str]
    """Those that the test asked for."""
    wrong: frozenset[Observation]

    @property
    def case(self) -> AnyCase:
        return self.trial.case

    def fit(self, fault: Fault) -> Fit:
        if not self.trial.catches(fault):
            return Fit.SILENT
        mismatches = {(each.step, str(each.reading)): each for each in self.trial.mismatches(fault)}
        modelled = {place: each for place, each in mismatches.items() if place[1] in self.readings}
        if not modelled:
            return Fit.SILENT
        same = modelled.keys() == {(each.step, each.reading) for each in self.wrong} and all(
            self._is_same(modelled[each.step, each.reading], each.value) for each in self.wrong
        )
        return Fit.SAME if same else Fit.OTHER

    def values_read_by(self, fault: Fault) -> int:
        """To try the fault, beyond what all faults share."""
        if isinstance(self.trial, ReduceTrial) or fault.steps.counts_soundly:
            return 0
        case = self.trial.case
        return sum(
            update.predictions.volume
            for update in case.updates()
            if fault.steps.when(Layout.of(update.predictions, update.targets, case.dim, case.threshold32))
        )

    def _is_same(self, modelled: Mismatch, answer: PortAnswer) -> bool:
        if isinstance(modelled.actual, str) or isinstance(answer, str):
            return modelled.actual == answer
        trial = self.trial
        expect = trial.case.expect if isinstance(trial, ReduceTrial) else trial.case.steps[modelled.step - 1].expect
        both_nan = math.isnan(answer) and math.isnan(modelled.actual)
        return both_nan or agrees(modelled.actual, answer, expect.tolerance_of(modelled.reading) if expect else 0.0)


@dataclass(frozen=True)
class _CountsEvidence(Evidence):
    """The accumulator's test reports one wrong class, or one wrong refusal."""

    trial: Trial

    def fit(self, fault: Fault) -> Fit:
        modelled: dict[tuple[int, str], PortAnswer] = {}
        for step, totals in self.trial.counts(fault).items():
            expect = self.trial.case.steps[step - 1].expect
            due = (expect and expect.counts) or {}
            wrong_labels = (label for label in {*due, *totals} if due.get(label) != totals.get(label))
            modelled |= {(step, counts_reading(label)): counts_answer(totals.get(label)) for label in wrong_labels}
        if not modelled:
            return Fit.SILENT
        same = all(modelled.get((each.step, each.reading)) == each.value for each in self.wrong)
        return Fit.SAME if same else Fit.OTHER


def evidence_on(target: str, run: Run, trials: Mapping[str, Trial | ReduceTrial]) -> Iterator[Evidence]:
    """No modelled fault crashes or mistreats a tensor, so a test that saw such a thing gives none."""
    for case_id, trial in trials.items():
        results = run.reported(target, case_id)
        counts = results.pop(Kind.ACCUMULATOR, None)
        readings = frozenset(run.readings_of(trial.case))
        for result in results.values():
            only_values = all(each.reading in readings for each in result.wrong_answers)
            if only_values and result.outcome in (Outcome.PASSED, Outcome.FAILED):
                yield Evidence(trial, readings, result.wrong_answers)
        only_counts_fail = all(result.outcome.severity <= Outcome.PASSED.severity for result in results.values())
        if counts and counts.outcome is Outcome.FAILED and only_counts_fail and isinstance(trial, Trial):
            yield _CountsEvidence(trial, readings, counts.wrong_answers)
