"""Values that differ between targets."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from skainet_parity.fixtures.model import AnyCase
from skainet_parity.kotlin.emit.plan import KotlinTest
from skainet_parity.kotlin.results.model import Observation, Outcome, Run
from skainet_parity.reports.answers import expected_at, in_order, step_name


@dataclass(frozen=True)
class Difference:
    case: AnyCase
    place: str
    expected: str
    answers: dict[str, str]
    odd: list[str]
    """The targets that are wrong or, if none is, those in the minority."""
    harmless: bool
    """Every answer is within the tolerance."""


def compared_targets(run: Run) -> list[str]:
    """Those that reported their right answers too, which a Gradle build does not."""
    return [
        target
        for target, results in run.results.items()
        if any(each.agrees for result in results.values() for each in result.observations)
    ]


def differences_of(run: Run) -> list[Difference]:
    """The harmless ones last."""
    return sorted((each for test in run.tests for each in _differences_in(run, test)), key=lambda each: each.harmless)


def _differences_in(run: Run, test: KotlinTest) -> Iterator[Difference]:
    ran = (Outcome.PASSED, Outcome.FAILED, Outcome.ERRORED)
    results = {target: r for target, found in run.results.items() if (r := found.get(test.key)) and r.outcome in ran}
    if len({result.observations for result in results.values()}) <= 1:
        return
    seen: dict[tuple[int, str], dict[str, list[Observation]]] = {}
    for target, result in results.items():
        for each in in_order(result.observations):
            seen.setdefault((each.step, each.reading), {}).setdefault(target, []).append(each)
    for (step, reading), observed in seen.items():
        wrong = [target for target, found in observed.items() if not all(each.agrees for each in found)]
        answers = {}
        for target, result in results.items():
            if target in observed:
                answers[target] = " / ".join(str(each.value) for each in observed[target])
            elif wrong and result.outcome is Outcome.PASSED:
                answers[target] = "as expected"
        if len(set(answers.values())) > 1:
            usual = Counter(answers.values()).most_common(1)[0][0]
            minority = [target for target, answer in answers.items() if answer != usual]
            odd = wrong if 0 < len(wrong) < len(answers) else minority
            expected = str(expected_at(test.case, step, reading))
            yield Difference(test.case, f"{step_name(step)}, {reading}", expected, answers, odd, harmless=not wrong)
