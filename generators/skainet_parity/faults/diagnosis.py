"""Names the catalogued faults that a failing port behaves like, or none.

A fault explains a case if the port gave the fault's very answers in it. It is named only if the port passed no case
that would show it, and if it explains more failures than it gets wrong.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from skainet_parity.base.contract import agrees
from skainet_parity.faults.catalogue import FAULTS
from skainet_parity.faults.fault import Fault
from skainet_parity.faults.trial import Trial
from skainet_parity.fixtures.known_failures import PortAnswer
from skainet_parity.fixtures.model import AnyCase, Case
from skainet_parity.kotlin.emit.plan import Kind
from skainet_parity.kotlin.results.model import Observation, Outcome, Run, effort
from skainet_parity.oracles.replay import Mismatch

_MOST_ALTERNATIVES = 3
_FRUITLESS_CASES_PER_RULE = 4
_VALUES_IN_LARGE_CASES = 60_000_000  # For each target's search; about a second.


@dataclass(frozen=True)
class Diagnosis:
    faults: tuple[Fault, ...]
    """More than one where the cases that ran cannot tell them apart. The likeliest is first."""


class _Evidence(NamedTuple):
    """What the port did in one case."""

    readings: frozenset[str]
    wrong: frozenset[Observation]


def diagnose(run: Run) -> dict[tuple[str, str], Diagnosis]:
    """By case id and target."""
    trials = {case.id: Trial(case) for case in sorted(run.cases.values(), key=effort) if isinstance(case, Case)}

    @cache
    def search(evidence: tuple[tuple[str, _Evidence], ...], faults: tuple[Fault, ...]) -> dict[str, Diagnosis]:
        return dict(_Search(trials, dict(evidence), faults).diagnoses())

    found = {}
    for target in dict.fromkeys(target for failure in run.failures for target in failure.targets):
        evidence = tuple((name, seen) for name, trial in trials.items() if (seen := _evidence(run, target, trial.case)))
        possible = tuple(fault for fault in FAULTS if target in (fault.targets or [target]))
        found |= {(case_id, target): diagnosis for case_id, diagnosis in search(evidence, possible).items()}
    return found


def _evidence(run: Run, target: str, case: AnyCase) -> _Evidence | None:
    """None where the test did not run to its end: no modelled fault crashes."""
    result = run.reported(target, case.id).get(Kind.API)
    if result and (result.outcome is Outcome.PASSED or (result.outcome is Outcome.FAILED and result.wrong_answers)):
        return _Evidence(frozenset(run.readings_of(case)), result.wrong_answers)
    return None


class _Search:
    """Takes the smallest failure that is still unexplained, and names the fault that explains it and most others."""

    def __init__(
        self, trials: Mapping[str, Trial], evidence: Mapping[str, _Evidence], faults: tuple[Fault, ...]
    ) -> None:
        self._trials = trials
        self._evidence = evidence
        self._candidates = list(faults)
        self._passed = [case_id for case_id, seen in evidence.items() if not seen.wrong]
        failed = [case_id for case_id, seen in evidence.items() if seen.wrong]
        self._unexplained = sorted(failed, key=lambda case_id: trials[case_id].case.level)
        self._allowance = _VALUES_IN_LARGE_CASES
        self._modelled: dict[tuple[str, str], list[Mismatch]] = {}

    def diagnoses(self) -> Iterator[tuple[str, Diagnosis]]:
        fruitless = Counter[str]()
        for case_id in list(self._unexplained):
            rule = self._trials[case_id].case.rules[0]
            if case_id not in self._unexplained or fruitless[rule] >= _FRUITLESS_CASES_PER_RULE:
                continue
            faults, explained = self._best_for(case_id)
            fruitless[rule] += not faults
            if faults:
                yield from ((each, Diagnosis(faults)) for each in explained)
                self._unexplained = [each for each in self._unexplained if each not in explained]

    def _best_for(self, case_id: str) -> tuple[tuple[Fault, ...], list[str]]:
        trial = self._trials[case_id]
        # What a small case can show, a small case would have shown.
        worth_trying = [fault for fault in self._candidates if fault.needs_size or not trial.is_large]
        worth_trying.sort(key=lambda fault: fault.rule not in trial.case.rules)
        reach = {fault: self._reach(fault) for fault in worth_trying if self._explains(fault, case_id)}
        self._candidates = [fault for fault in self._candidates if reach.get(fault, True)]
        widest = max(reach.values(), key=len, default=[])
        best = [fault for fault, explained in reach.items() if explained and explained == widest]
        best = [fault for fault in best if fault.rule in trial.case.rules] or best
        return (tuple(best), widest) if len(best) <= _MOST_ALTERNATIVES else ((), [])

    def _reach(self, fault: Fault) -> list[str]:
        """The failures that the fault explains, or none if the evidence is against it."""
        likeliest = sorted(self._passed, key=lambda case_id: fault.rule not in self._trials[case_id].case.rules)
        if any(self._mismatches(fault, each) for each in likeliest if not self._trials[each].is_large):
            return []
        explained = [each for each in self._unexplained if self._explains(fault, each)]
        contradicted = [each for each in self._unexplained if each not in explained and self._mismatches(fault, each)]
        if len(explained) <= len(contradicted):
            return []
        large = (each for each in likeliest if fault.needs_size and self._trials[each].is_large)
        return [] if any(self._mismatches(fault, each) for each in large) else explained

    def _explains(self, fault: Fault, case_id: str) -> bool:
        modelled = {(each.step, str(each.reading)): each for each in self._mismatches(fault, case_id)}
        wrong, case = self._evidence[case_id].wrong, self._trials[case_id].case
        return modelled.keys() == {(each.step, each.reading) for each in wrong} and all(
            _is_same_answer(case, modelled[each.step, each.reading], each.value) for each in wrong
        )

    def _mismatches(self, fault: Fault, case_id: str) -> list[Mismatch]:
        """None for a large case once the allowance is spent: it then speaks neither for nor against."""
        trial = self._trials[case_id]
        if (fault.name, case_id) not in self._modelled:
            if trial.is_large and trial.case.volume > self._allowance:
                return []
            self._allowance -= trial.case.volume if trial.is_large else 0
            found = trial.mismatches(fault) if trial.catches(fault) else []
            readings = self._evidence[case_id].readings
            self._modelled[fault.name, case_id] = [each for each in found if str(each.reading) in readings]
        return self._modelled[fault.name, case_id]


def _is_same_answer(case: Case, modelled: Mismatch, answer: PortAnswer) -> bool:
    if isinstance(modelled.actual, str) or isinstance(answer, str):
        return modelled.actual == answer
    expect = case.steps[modelled.step - 1].expect
    both_nan = math.isnan(answer) and math.isnan(modelled.actual)
    return both_nan or agrees(modelled.actual, answer, expect.tolerance_of(modelled.reading) if expect else 0.0)
