"""Names the catalogued faults that a failing port behaves like, or none."""

import math
import struct
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from skainet_parity.base.contract import agrees
from skainet_parity.faults.catalogue import FAULTS, Trial
from skainet_parity.faults.model import Fault
from skainet_parity.fixtures.model import Case
from skainet_parity.kotlin.emit.plan import Kind
from skainet_parity.kotlin.results.model import WRONG, Observation, Outcome, Run
from skainet_parity.oracles.replay import Mismatch

_MOST_NAMED = 3

Evidence = Mapping[str, frozenset[Observation] | None]
"""Each case's wrong answers. None where the port threw or crashed, which no modelled fault does."""


@dataclass(frozen=True)
class Diagnosis:
    faults: list[Fault]
    """More than one where the cases that ran cannot tell them apart."""
    smallest: Case
    targets: list[str]

    @property
    def text(self) -> str:
        unnamed = len(self.faults) - _MOST_NAMED
        rest = [f"{unnamed} more that these cases cannot tell apart"] * (unnamed > 0)
        return "; or ".join([fault.summary for fault in self.faults[:_MOST_NAMED]] + rest)


def diagnose(run: Run, wrong_fixtures: Collection[str] = ()) -> list[Diagnosis]:
    """A case that is wrong itself is no evidence: every fault would fail it as the port does."""
    if not run.failures:
        return []
    tests = [test for test in run.tests if test.kind is Kind.API and test.case.id not in wrong_fixtures]
    cases = sorted((test.case for test in tests if isinstance(test.case, Case)), key=lambda case: case.size)
    trials = {case.id: Trial(case) for case in cases}
    targets_by_evidence: dict[tuple[tuple[str, frozenset[Observation] | None], ...], list[str]] = {}
    for target in run.compared_targets:
        results = {test.case.id: run.results[target].get(test.key) for test in tests}
        evidence = tuple(
            (
                case.id,
                None
                if result.outcome is Outcome.ERRORED
                else frozenset(o for o in result.observations if not o.agrees),
            )
            for case in cases
            if (result := results[case.id]) and result.outcome in (*WRONG, Outcome.PASSED)
        )
        targets_by_evidence.setdefault(evidence, []).append(target)
    unlisted = {failure.case.id for failure in run.failures}
    return [
        Diagnosis(faults, trials[next(each for each in explained if each in unlisted)].case, targets)
        for evidence, targets in targets_by_evidence.items()
        for explained, faults in _explanations(dict(evidence), trials).items()
        if not unlisted.isdisjoint(explained)
    ]


def _explanations(evidence: Evidence, trials: Mapping[str, Trial]) -> dict[tuple[str, ...], list[Fault]]:
    """Faults by the cases that they explain. A level's failures are explained all together, or not at all."""
    found: dict[tuple[str, ...], list[Fault]] = {}
    for level in ("core", "hazard"):
        cases = {case_id: wrong for case_id, wrong in evidence.items() if trials[case_id].case.level == level}
        unexplained = [case_id for case_id, wrong in cases.items() if wrong is None or wrong]
        for fault in (fault for faults in found.values() for fault in faults):
            unexplained = [each for each in unexplained if not _same(trials[each], fault, cases[each])]
        # A hazard's failure is not put down to a fault that the core cases rule out.
        relevant = cases if level == "core" else evidence
        at_level: dict[tuple[str, ...], list[Fault]] = {}
        while unexplained:
            first = unexplained[0]
            matches = {
                fault: _explained(fault, relevant, trials)
                for fault in FAULTS
                if _same(trials[first], fault, cases[first])
            }
            widest = max(matches.values(), key=len, default=())
            if not widest:
                at_level = {}
                break
            at_level[widest] = [fault for fault, explained in matches.items() if explained == widest]
            unexplained = [each for each in unexplained if each not in widest]
        found |= at_level
    return found


def _explained(fault: Fault, cases: Evidence, trials: Mapping[str, Trial]) -> tuple[str, ...]:
    """The cases that catch the fault, provided that the port gave the fault's very answers in each."""
    explained = []
    for case_id, wrong in cases.items():
        if trials[case_id].catches(fault):
            if not _same(trials[case_id], fault, wrong):
                return ()
            explained.append(case_id)
    return tuple(explained)


def _same(trial: Trial, fault: Fault, wrong: frozenset[Observation] | None) -> bool:
    if not wrong:
        return False
    modelled = {(each.step, str(each.reading)): each for each in trial.mismatches(fault)}
    return modelled.keys() == {(each.step, each.reading) for each in wrong} and all(
        _same_answer(modelled[each.step, each.reading], each.answer, trial) for each in wrong
    )


def _same_answer(modelled: Mismatch, answer: str, trial: Trial) -> bool:
    if isinstance(modelled.actual, str) or len(answer) != 16:
        return modelled.actual == answer
    (value,) = struct.unpack(">d", bytes.fromhex(answer))
    both_nan = math.isnan(value) and math.isnan(modelled.actual)
    return both_nan or agrees(modelled.reading, modelled.actual, value, trial.classes_at[modelled.step])
