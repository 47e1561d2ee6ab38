"""Names the catalogued faults that a failing port behaves like, or none.

A fault explains a case if the port gave the fault's very answers in it. It is named only if the port passed no case
that would show it, and if it explains more failures than it gets wrong.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from skainet_parity.faults.catalogue import FAULTS
from skainet_parity.faults.evidence import Evidence, Fit, evidence_on
from skainet_parity.faults.fault import Fault
from skainet_parity.faults.notes import Notes
from skainet_parity.faults.trial import ReduceTrial, Trial
from skainet_parity.fixtures.model import AnyCase, Case
from skainet_parity.kotlin.results.model import Run, effort

_MOST_ALTERNATIVES = 3
_FRUITLESS_CASES_PER_RULE = 3
_VALUES_IN_LARGE_CASES = 30_000_000  # What one search may read of them: about a second's worth.


@dataclass(frozen=True)
class Diagnosis:
    faults: tuple[Fault, ...]
    """More than one where the cases that ran cannot tell them apart."""
    is_tried: bool = True
    """False for a failed case that was too large to try the faults on."""


def diagnose(run: Run, notes: Notes) -> dict[tuple[str, str], Diagnosis]:
    """By case id and target."""
    cases = sorted(run.cases.values(), key=lambda case: (case.level, effort(case)))
    notes.trials = {case.id: _trial_of(case, notes) for case in cases}
    targets = dict.fromkeys(target for failure in run.failures for target in failure.targets)
    seen = {target: list(evidence_on(target, run, notes.trials)) for target in targets}
    notes.fits = {each: notes.fits.get(each, {}) for evidence in seen.values() for each in evidence}
    found: dict[tuple[str, str], Diagnosis] = {}
    for target in targets:
        possible = [fault for fault in FAULTS if target in (fault.targets or [target])]
        search = _Search(seen[target], possible, notes.fits)
        found |= {(evidence.case.id, target): diagnosis for evidence, diagnosis in search.diagnoses()}
    return found


def _trial_of(case: AnyCase, notes: Notes) -> Trial | ReduceTrial:
    if (kept := notes.trials.get(case.id)) and kept.case is case:
        return kept
    return Trial(case) if isinstance(case, Case) else ReduceTrial(case)


class _Search:
    """Takes the smallest failure that is still unexplained, and names the fault that explains it and most others."""

    def __init__(self, evidence: Sequence[Evidence], faults: list[Fault], fits: dict[Evidence, dict[str, Fit]]) -> None:
        self._passed = [each for each in evidence if not each.wrong]
        self._unexplained = sorted((each for each in evidence if each.wrong), key=lambda each: each.trial.is_large)
        self._candidates = faults
        self._fits = fits
        self._allowance = _VALUES_IN_LARGE_CASES
        self._paid: set[tuple[str, str | None]] = set()

    def diagnoses(self) -> Iterator[tuple[Evidence, Diagnosis]]:
        fruitless = Counter[str]()
        named: list[Fault] = []
        for evidence in list(self._unexplained):
            rule = evidence.case.rules[0]
            if evidence not in self._unexplained or fruitless[rule] >= _FRUITLESS_CASES_PER_RULE:
                continue
            faults, explained = self._best_for(evidence)
            fruitless[rule] += not faults
            named += faults
            yield from ((each, Diagnosis(faults)) for each in explained)
            self._unexplained = [each for each in self._unexplained if each not in explained]
        for evidence in self._unexplained:
            if any(self._fit(evidence, fault) is None for fault in named):
                yield evidence, Diagnosis((), is_tried=False)

    def _best_for(self, evidence: Evidence) -> tuple[tuple[Fault, ...], list[Evidence]]:
        rules = evidence.case.rules
        # A fault that needs no size would have shown in a small case.
        worth_trying = [fault for fault in self._candidates if fault.needs_size or not evidence.trial.is_large]
        worth_trying.sort(key=lambda fault: fault.rule not in rules)
        reach = {fault.name: self._reach(fault) for fault in worth_trying if self._fit(evidence, fault) is Fit.SAME}
        self._candidates = [fault for fault in self._candidates if reach.get(fault.name, True)]
        widest = max(reach.values(), key=len, default=[])
        best = [fault for fault in worth_trying if widest and reach.get(fault.name) == widest]
        best = [fault for fault in best if fault.rule in rules] or best
        return (tuple(best), widest) if len(best) <= _MOST_ALTERNATIVES else ((), [])

    def _reach(self, fault: Fault) -> list[Evidence]:
        """The failures that the fault explains, or none if the evidence is against it."""
        passed = [each for each in self._passed if fault.needs_size or not each.trial.is_large]
        passed.sort(key=lambda each: (each.trial.is_large, fault.rule not in each.case.rules))
        if any(self._fit(each, fault) is Fit.OTHER for each in passed if not each.trial.is_large):
            return []
        fits = {each: self._fit(each, fault) for each in self._unexplained}
        explained = [each for each, fit in fits.items() if fit is Fit.SAME]
        if len(explained) <= sum(fit is Fit.OTHER for fit in fits.values()):
            return []
        return [] if any(self._fit(each, fault) is Fit.OTHER for each in passed) else explained

    def _fit(self, evidence: Evidence, fault: Fault) -> Fit | None:
        """None if the case is larger than what is left of the allowance."""
        case = evidence.case
        if isinstance(case, Case) and evidence.trial.is_large:
            costs = {(case.id, None): case.volume, (case.id, fault.name): evidence.values_read_by(fault)}
            cost = sum(values for key, values in costs.items() if key not in self._paid)
            if cost > self._allowance:
                return None
            self._allowance -= cost
            self._paid.update(costs)
        fits = self._fits[evidence]
        if fault.name not in fits:
            try:
                fits[fault.name] = evidence.fit(fault)
            except (ArithmeticError, LookupError, ValueError):  # Faulty code may crash on a case that is new to it.
                fits[fault.name] = Fit.SILENT
        return fits[fault.name]
