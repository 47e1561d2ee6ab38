"""The results of a run."""

import re
import struct
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from skainet_parity.base.contract import RULES
from skainet_parity.fixtures.known_failures import KnownFailure, KnownFailures, PortAnswer, entry_for
from skainet_parity.fixtures.model import AnyCase
from skainet_parity.kotlin.api import REQUIRED, Names
from skainet_parity.kotlin.emit.plan import KotlinTest, TestKey

_BITS = re.compile(r"[0-9a-f]{16}")
_EXCEPTION_NAME = re.compile(r"([\w.$]*(?:Error|Exception|Throwable|NotEstablished))(?::[ \t]*|$)", re.MULTILINE)
_WRONG_LINE = re.compile(r"^wrong\[(.*)\]\r?$\n?", re.MULTILINE)
_WRONG_ANSWER = re.compile(r"(\d{1,9}):([^:;]*):(\w+)")
_STACK_FRAME = re.compile(r"^\s+at .*\n?", re.MULTILINE)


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

    @property
    def severity(self) -> int:
        return -list(Outcome).index(self)

    @classmethod
    def of_exception(cls, description: str) -> "Outcome":
        """A test fails by an assertion. Any other exception is an error."""
        return cls.FAILED if "Assert" in description.partition(":")[0] else cls.ERRORED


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
        if _BITS.fullmatch(self.answer):
            return float(struct.unpack(">d", bytes.fromhex(self.answer))[0])
        return self.answer.replace("_", " ")

    @property
    def is_crash(self) -> bool:
        return self.answer.startswith("threw_")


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
        elif (wrong or "Assert" in name) and not any(each.is_crash for each in wrong):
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
    """One case, with the targets that gave each message."""

    case: AnyCase
    results: dict[tuple[Outcome, str], list[str]]

    @property
    def targets(self) -> list[str]:
        return list(dict.fromkeys(target for targets in self.results.values() for target in targets))

    @property
    def is_wrong(self) -> bool:
        """As opposed to only lacking a result."""
        return any(outcome in WRONG for outcome, _ in self.results)


class BitDifference(NamedTuple):
    case: AnyCase
    step: int
    reading: str
    answers: dict[str, str]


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

    def totals(self, target: str, rule: str | None = None) -> Counter[Outcome]:
        return Counter(self.result(target, test).outcome for test in self.tests if rule in (None, *test.case.rules))

    @cached_property
    def matrix(self) -> dict[str, dict[str, Counter[Outcome]]]:
        """Rule by target, the rules with failures first."""
        cited = [rule for rule in RULES if any(rule in test.case.rules for test in self.tests)]
        rows = {rule: {target: self.totals(target, rule) for target in self.results} for rule in cited}
        return dict(sorted(rows.items(), key=lambda row: not any(c[o] for c in row[1].values() for o in UNACCEPTABLE)))

    @cached_property
    def failures(self) -> list[Failure]:
        """Wrong before missing, core before hazard, and the smallest first."""
        found: dict[str, Failure] = {}
        for test in self.tests:
            for target in self.results:
                if (result := self.result(target, test)).outcome in UNACCEPTABLE:
                    failure = found.setdefault(test.case.id, Failure(test.case, {}))
                    targets = failure.results.setdefault((result.outcome, result.message), [])
                    targets += [target] * (target not in targets)
        return sorted(
            found.values(), key=lambda f: (-worst(o for o, _ in f.results).severity, f.case.level, f.case.size)
        )

    @cached_property
    def stale_entries(self) -> dict[str, list[str]]:
        """Listed cases that passed, with the targets on which they did."""
        stale: dict[str, list[str]] = {}
        for case_id, entries in self.known.items():
            tests = [test for test in self.tests if test.case.id == case_id]
            for target in (target for target in self.results if any(entry.names(target) for entry in entries)):
                if tests and worst(self.result(target, test).outcome for test in tests) is Outcome.PASSED:
                    stale.setdefault(case_id, []).append(target)
        return stale

    @cached_property
    def compared_targets(self) -> list[str]:
        return [target for target, results in self.results.items() if any(r.observations for r in results.values())]

    @cached_property
    def bit_differences(self) -> list[BitDifference]:
        return [difference for test in self.tests for difference in self._differences_in(test)]

    def _differences_in(self, test: KotlinTest) -> Iterator[BitDifference]:
        seen = {target: self.result(target, test).observations for target in self.compared_targets}
        if len(set(seen.values())) <= 1:
            return
        answers: dict[tuple[int, str], dict[str, str]] = {}
        for target, observations in seen.items():
            for step, reading, answer, _ in sorted(observations):
                by_target = answers.setdefault((step, reading), {})
                by_target[target] = f"{by_target[target]}/{answer}" if target in by_target else answer
        for (step, reading), by_target in sorted(answers.items()):
            if len(set(by_target.values())) > 1:
                yield BitDifference(test.case, step, reading, by_target)

    @property
    def exit_status(self) -> int:
        if self.problems:
            return 2
        lacks_names = bool(self.absent & REQUIRED) and not self.partial
        return int(bool(self.failures or self.stale_entries or self.mismatched or lacks_names))


def worst(outcomes: Iterable[Outcome]) -> Outcome:
    return max(outcomes, key=lambda outcome: outcome.severity)
