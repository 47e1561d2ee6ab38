"""The results of a run."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cached_property
from typing import NamedTuple

from skainet_parity.base.contract import RULES
from skainet_parity.fixtures.known_failures import KnownFailures
from skainet_parity.fixtures.model import AnyCase
from skainet_parity.kotlin.emit.plan import KotlinTest, TestKey


class Outcome(Enum):
    """Worst first."""

    FAILED = "failed"
    ERRORED = "errored"
    MISSING = "missing"
    IGNORED = "ignored"
    KNOWN = "known to fail"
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
    """What a port answered: a double's bits in hexadecimal, `refused`, `accepted` or `other`."""

    step: int
    reading: str
    answer: str
    agrees: bool


@dataclass(frozen=True)
class Result:
    outcome: Outcome
    message: str = ""
    observations: frozenset[Observation] = frozenset()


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
    problems: list[str] = field(default_factory=list)
    """Why the run is incomplete."""

    def result(self, target: str, test: KotlinTest) -> Result:
        """The result after the known failures are applied."""
        result = self.results[target].get(test.key, Result(Outcome.MISSING, "No result was reported."))
        entry = self.known.get(test.case.id)
        # Common code can only ignore a test on every target.
        if entry and (result.outcome is Outcome.IGNORED or (result.outcome in WRONG and entry.covers(target))):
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
        for case_id, entry in self.known.items():
            tests = [test for test in self.tests if test.case.id == case_id]
            for target in filter(entry.covers, self.results):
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
        return 2 if self.problems else 1 if self.failures or self.stale_entries else 0


def worst(outcomes: Iterable[Outcome]) -> Outcome:
    return max(outcomes, key=lambda outcome: outcome.severity)
