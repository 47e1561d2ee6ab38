"""Runs whose results come from the catalogue's models and not from Kotlin, for tests of what a report says."""

from functools import cache

from skainet_parity.faults.catalogue import FAULTS
from skainet_parity.faults.trial import ReduceTrial, Trial
from skainet_parity.fixtures.known_failures import token_of
from skainet_parity.kotlin.emit.plan import Kind, plan
from skainet_parity.kotlin.results.model import Outcome, Result, Run, effort
from skainet_parity.reports.report import Report

BY_NAME = {fault.name: fault for fault in FAULTS}
# What SKaiNET's sources do. Only JS can have the last.
SKAINET = [
    "nan-never-checked",
    "target-range-unchecked",
    "one-column-argmax-accepted",
    "flat-scores-accepted",
    "no-columns-accepted-unless-read",
    "one-column-targets-by-argmax",
    "threshold-literal-stays-double",
]


def failed(case, *answers):
    """The result of a test that reports these `step:reading:token` answers."""
    return Result.of_exception("AssertionError", f"Case {case.id}\nwrong[{';'.join(answers)}]\nIt is wrong.")


@cache
def _modelled(test, name):
    trial = ReduceTrial(test.case) if test.kind is Kind.REDUCE else Trial(test.case)
    mismatches = (
        trial.mismatches(BY_NAME[name]) if test.kind is not Kind.ACCUMULATOR and trial.catches(BY_NAME[name]) else []
    )
    answers = [f"{each.step}:{each.reading}:{token_of(each.actual)}" for each in mismatches]
    return failed(test.case, *answers) if answers else None


def simulated(tests, faults=(), targets=("jvm",), known=None, **facts):
    """Each test gets the answers of the first fault that it shows."""
    results = {}
    for target in targets:
        names = [name for name in faults if target in (BY_NAME[name].targets or [target])]
        results[target] = {
            test.key: next(filter(None, (_modelled(test, name) for name in names)), Result(Outcome.PASSED))
            for test in tests
        }
    return Run("a simulated port", {}, tests, results, known or {}, **facts)


def quick_tests(suite):
    return plan(suite.where(lambda case: not (case.slow or case.jvm_only) and effort(case)[0] <= 2_000))


def report_of(run):
    return Report(run, lambda failure: f"rerun -k {failure.case.id} on {','.join(failure.targets)}", command="verify")
