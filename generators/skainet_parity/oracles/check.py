"""Holds every expected value of a case against the reference and scikit-learn."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field

from skainet_parity.base.contract import Answer, Reading, agrees
from skainet_parity.base.progress import tracked
from skainet_parity.fixtures.model import AnyCase, Case, ReduceCase
from skainet_parity.oracles import reference
from skainet_parity.oracles.replay import Replay


@dataclass
class Findings:
    """Disagreements by case id, and how many values had which kind of evidence."""

    problems: dict[str, list[str]] = field(default_factory=dict)
    by_scikit_learn: int = 0
    only_stated: int = 0


def check_cases(cases: Collection[AnyCase]) -> Findings:
    findings = Findings()
    for case in tracked(cases, "Checking"):
        problems = list(against_reference(case))
        if isinstance(case, ReduceCase):
            problems += _reduce_against_scikit_learn(case, findings)
        elif _labels_exist(case):
            problems += _steps_against_scikit_learn(case, findings)
        if problems:
            findings.problems[case.id] = problems
    return findings


def against_reference(case: AnyCase) -> Iterator[str]:
    if isinstance(case, ReduceCase):
        answers = reference.answers_for(case.counts)
        yield from _differences(case.expect.answers(), answers, len(case.counts), "the reference")
        return
    counts_at = dict(reference.counts_at_expects(case))
    replay = Replay(case, {number: len(counts) for number, counts in counts_at.items()})
    for step, reading, expected, actual, detail in replay.mismatches(reference.ReferenceMetric):
        yield f"step {step}: {reading} is {expected} in the fixture, but {actual} in the reference. {detail}".strip()
    for number, counts in counts_at.items():
        expect = case.steps[number - 1].expect
        if expect and expect.counts is not None and expect.counts != counts:
            plain = {label: tuple(each) for label, each in counts.items()}
            yield f"step {number}: counts are {expect.counts} in the fixture, but {plain} in the reference"


def _labels_exist(case: Case) -> bool:
    """Whether every update that should be accepted has labels to hand to scikit-learn."""
    return all(update.refused or reference.refusal_of(case, update) is None for update in case.updates())


def _steps_against_scikit_learn(case: Case, findings: Findings) -> Iterator[str]:
    from skainet_parity.oracles import scikit  # Slow to import, and the reference's verdict needs none of it.

    findings.only_stated += sum(update.refused for update in case.updates())
    for number, pairs in scikit.pairs_at_expects(case):
        expect = case.steps[number - 1].expect
        assert expect is not None
        classes = len({label for pair in pairs for label in pair})
        for problem in _weigh(expect.values, scikit.scores_of_pairs(pairs), classes, findings):
            yield f"step {number}: {problem}"
        if expect.counts is not None and not pairs:
            findings.only_stated += 1
        elif expect.counts is not None:
            findings.by_scikit_learn += 1
            if expect.counts != (theirs := scikit.counts_of_pairs(pairs)):
                yield f"step {number}: counts are {expect.counts} in the fixture, but {theirs} in scikit-learn"


def _reduce_against_scikit_learn(case: ReduceCase, findings: Findings) -> Iterator[str]:
    from skainet_parity.oracles import scikit

    return _weigh(case.expect.answers(), scikit.scores_of_counts(case.counts), len(case.counts), findings)


def _weigh(
    expected: Mapping[Reading, Answer], theirs: Mapping[Reading, float], classes: int, findings: Findings
) -> Iterator[str]:
    findings.by_scikit_learn += len(expected.keys() & theirs.keys())
    findings.only_stated += len(expected.keys() - theirs.keys())
    return _differences(expected, theirs, classes, "scikit-learn")


def _differences(
    expected: Mapping[Reading, Answer], actual: Mapping[Reading, Answer], classes: int, judge: str
) -> Iterator[str]:
    for reading, value in expected.items():
        if reading in actual and not agrees(reading, value, actual[reading], classes):
            yield f"{reading} is {value} in the fixture, but {actual[reading]} in {judge}"
