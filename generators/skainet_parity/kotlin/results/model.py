"""The results of a run."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from skainet_parity.base.metrics import METRICS, READINGS
from skainet_parity.fixtures.known_failures import KnownFailure, KnownFailures, PortAnswer, answer_of, entry_for
from skainet_parity.fixtures.model import AnyCase, ReduceCase
from skainet_parity.kotlin.api import EVERYTHING, REQUIRED, Names
from skainet_parity.kotlin.emit.plan import Kind, KotlinTest, TestKey

_EXCEPTION_NAME = re.compile(r"([\w.$]*(?:Error|Exception|Throwable|NotEstablished))(?::[ \t]*|$)", re.MULTILINE)
_WRONG_LINE = re.compile(r"^wrong\[(.*)\]\r?$\n?", re.MULTILINE)
_WRONG_ANSWER = re.compile(r"(\d{1,9}):([^:;]*):(\w+)")
_OBSERVED_LINE = re.compile(r"##parity\[((?:(?!##parity\[).)*)\]\r?$", re.MULTILINE)
_OBSERVATION = re.compile(rf"{_WRONG_ANSWER.pattern}:(ok|wrong)")
_STACK_FRAME = re.compile(r"^[ \t]+at .*\n?", re.MULTILINE)


class Outcome(Enum):
    """Worst first."""

    FAILED = "failed"
    ERRORED = "errored"
    MISSING = "missing"
    IGNORED = "ignored"
    KNOWN = "known to fail"
    NOT_ESTABLISHED = "not established"
    """The test ran but could not show what it is for. It fails nothing, and the verdict names it."""
    PASSED = "passed"
    NOT_APPLICABLE = "not applicable"

    @cached_property
    def severity(self) -> int:
        return -list(Outcome).index(self)


WRONG = (Outcome.FAILED, Outcome.ERRORED)
UNACCEPTABLE = (*WRONG, Outcome.MISSING, Outcome.IGNORED)


class Observation(NamedTuple):
    """What a port answered: a double's bits in hexadecimal, or words such as `refused` and `threw_TypeError`."""

    step: int
    reading: str
    answer: str
    agrees: bool

    @property
    def value(self) -> PortAnswer:
        return answer_of(self.answer)

    @property
    def is_crash(self) -> bool:
        return self.answer.startswith("threw")


def counts_reading(label: int) -> str:
    """How the accumulator's tests name one class's counts."""
    return f"counts of class {label}"


def counts_answer(counts: tuple[int, int, int] | None) -> str:
    return "tp{} fp{} fn{}".format(*counts) if counts else "absent"


def observations_in(output: str) -> frozenset[Observation]:
    """What one test printed of the port's answers."""
    found = (each for line in _OBSERVED_LINE.findall(output) for each in _OBSERVATION.findall(line))
    return frozenset(Observation(int(step), reading, answer, how == "ok") for step, reading, answer, how in found)


@dataclass(frozen=True)
class Result:
    outcome: Outcome
    message: str = ""
    observations: frozenset[Observation] = frozenset()
    seconds: float = 0.0

    @classmethod
    def of_exception(
        cls, kind: str, message: str, observations: Iterable[Observation] = (), seconds: float = 0.0
    ) -> "Result":
        """For a test that threw. `kind` may be empty, and `message` may start with it and end in a stack trace."""
        message = _STACK_FRAME.sub("", message).strip()
        while named := _EXCEPTION_NAME.match(message):  # Native names the exception twice.
            kind, message = kind or named[1], message[named.end() :].lstrip()
        name = kind.rpartition(".")[2]
        listed = _WRONG_LINE.search(message)
        tokens = _WRONG_ANSWER.findall(listed[1]) if listed else []
        wrong = {Observation(int(step), reading, answer, agrees=False) for step, reading, answer in tokens}
        message = _WRONG_LINE.sub("", message, count=1).strip()
        if name.endswith("ParityNotEstablished"):
            outcome = Outcome.NOT_ESTABLISHED
        elif wrong and not any(each.is_crash for each in wrong):
            outcome = Outcome.FAILED
        else:
            outcome = Outcome.ERRORED
            message = message if wrong else ": ".join(filter(None, [name, message]))
        return cls(outcome, message, frozenset(observations) | wrong, seconds)

    @property
    def wrong_answers(self) -> frozenset[Observation]:
        return frozenset(each for each in self.observations if not each.agrees)

    def is_excused_by(self, entry: KnownFailure) -> bool:
        """An entry without answers excuses any wrong answer, but never a crash."""
        if entry.answers is None:
            return self.outcome is Outcome.FAILED
        wrong = self.wrong_answers
        return bool(wrong) and all(entry.records(each.step, each.reading, each.value) for each in wrong)


@dataclass(frozen=True)
class Failure:
    """One case, and the results of its tests that fail the run, by target."""

    case: AnyCase
    results: dict[str, list[Result]]

    @property
    def targets(self) -> list[str]:
        return list(self.results)

    @property
    def every_result(self) -> list[Result]:
        return [result for results in self.results.values() for result in results]


@dataclass(frozen=True)
class Run:
    port: str
    tools: dict[str, str]
    tests: list[KotlinTest]
    results: dict[str, dict[TestKey, Result]]
    """By target. A test without an entry is missing."""
    known: KnownFailures
    notes: list[str] = field(default_factory=list)
    """About the port and its tensors."""
    problems: list[str] = field(default_factory=list)
    """Why the run is incomplete."""
    absent: Names = frozenset()
    """The contract's names that the port lacks: required, optional and internal ones."""
    mismatched: Mapping[str, str] = field(default_factory=dict)
    """Names that it has with another signature, and what is wrong with each."""
    partial: bool = False
    """Whether required names may be absent."""
    untested_metrics: Sequence[str] = ()
    """Its Metric classes that the suite has no tests for."""
    files_left_out: Sequence[str] = ()
    not_covered: Sequence[str] = ()
    """Gaps that a report cannot work out from the other fields and the selection. Each follows "Not covered: "."""
    folder: Path | None = None
    """Where the port's sources are, for its commit."""

    def result(self, target: str, test: KotlinTest) -> Result:
        """The result after the known failures are applied."""
        result = self.results[target].get(test.key, Result(Outcome.MISSING, "No result was reported."))
        entries = self.known.get(test.case.id, [])
        if result.outcome is Outcome.IGNORED and entries:  # Common code can only ignore a test on every target.
            return replace(result, outcome=Outcome.KNOWN, message=(entry_for(entries, target) or entries[0]).reason)
        if result.outcome in WRONG and (entry := entry_for(entries, target)) and result.is_excused_by(entry):
            return replace(result, outcome=Outcome.KNOWN, message=entry.reason)
        return result

    @cached_property
    def tests_by_case(self) -> dict[str, list[KotlinTest]]:
        found: dict[str, list[KotlinTest]] = {}
        for test in self.tests:
            found.setdefault(test.case.id, []).append(test)
        return found

    @cached_property
    def cases(self) -> dict[str, AnyCase]:
        return {test.case.id: test.case for test in self.tests}

    def reported(self, target: str, case_id: str) -> dict[Kind, Result]:
        """What the case's tests gave on the target, before the known failures are applied."""
        results = self.results[target]
        return {test.kind: results[test.key] for test in self.tests_by_case[case_id] if test.key in results}

    def readings_of(self, case: AnyCase) -> set[str]:
        """Those that the case asserts and the port has a way to give."""
        names = EVERYTHING - self.absent - self.mismatched.keys()
        if isinstance(case, ReduceCase):  # Its test brings the formulas itself.
            names |= {name for kind in METRICS.values() for name in kind.kotlin_names}
        return {str(reading) for reading in case.readings if reading.is_given_by(names)}

    @cached_property
    def failures(self) -> list[Failure]:
        """Core before hazard, and the smallest first."""
        found: dict[str, Failure] = {}
        for target in self.results:
            for test in self.tests:
                if (result := self.result(target, test)).outcome in UNACCEPTABLE:
                    failure = found.setdefault(test.case.id, Failure(test.case, {}))
                    failure.results.setdefault(target, []).append(result)
        return sorted(found.values(), key=lambda failure: (failure.case.level, *effort(failure.case)))

    @cached_property
    def stale_entries(self) -> dict[str, list[str]]:
        """Listed cases that passed, with the targets on which they did."""
        stale: dict[str, list[str]] = {}
        for case_id in filter(self.cases.__contains__, self.known):
            for target in self.results:
                if any(entry.names(target) and self.disproves(entry, target) for entry in self.known[case_id]):
                    stale.setdefault(case_id, []).append(target)
        return stale

    def disproves(self, entry: KnownFailure, target: str) -> bool:
        """Whether the case passed on the target, in tests that could have given what the entry records."""
        outcomes = {test.kind: self.result(target, test).outcome for test in self.tests_by_case[entry.id]}
        if worst(outcomes.values()) is not Outcome.PASSED:
            return False
        asked = self.readings_of(self.cases[entry.id])
        unasked = {str(reading) for reading in READINGS} - asked
        has_counts = outcomes.get(Kind.ACCUMULATOR) is Outcome.PASSED
        return entry.answers is None or any(
            has_counts if reading.startswith("counts") else reading not in unasked for _, reading, _ in entry.recorded
        )

    @property
    def absent_required(self) -> list[str]:
        return sorted(self.absent & REQUIRED)

    @property
    def exit_status(self) -> int:
        if self.problems:
            return 2
        lacks_names = self.absent_required and not self.partial
        return int(bool(self.failures or self.stale_entries or self.mismatched or lacks_names))


def worst(outcomes: Iterable[Outcome]) -> Outcome:
    return max(outcomes, key=lambda outcome: outcome.severity)


def effort(case: AnyCase) -> tuple[int, int]:
    """Orders cases by how hard they are to follow: a short notation can stand for millions of samples."""
    work = 0 if isinstance(case, ReduceCase) else case.work
    return max(case.size, work), case.size
