"""Holds every expected value of a case against the reference and scikit-learn."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field

from skainet_parity.base.contract import Answer, agrees, tolerance_for
from skainet_parity.base.metrics import Reading
from skainet_parity.base.progress import tracked
from skainet_parity.fixtures.expectations import key_of
from skainet_parity.fixtures.model import AnyCase, Averages, Case, ReduceCase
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
        elif case.construction_refused:
            findings.only_stated += 1
        elif _labels_exist(case):
            problems += _steps_against_scikit_learn(case, findings)
        if problems:
            findings.problems[case.id] = problems
    return findings


def against_reference(case: AnyCase) -> Iterator[str]:
    if isinstance(case, ReduceCase):
        answers = reference.answers_for(case.counts, case.beta)
        yield from _differences(case.expect, answers, len(case.counts), "the reference")
        yield from _wrong_tolerance(case.expect, len(case.counts))
        return
    for step, reading, expected, actual, detail in Replay(case).mismatches(reference.ReferenceMetric):
        yield f"step {step}: {reading} is {expected} in the fixture, but {actual} in the reference. {detail}".strip()
    for number, counts in reference.counts_at_expects(case):
        expect = case.steps[number - 1].expect
        assert expect is not None
        if expect.counts is not None and expect.counts != counts:
            plain = {label: tuple(each) for label, each in counts.items()}
            yield f"step {number}: counts are {expect.counts} in the fixture, but {plain} in the reference"
        yield from (f"step {number}: {problem}" for problem in _wrong_tolerance(expect, len(counts)))


def _wrong_tolerance(expect: Averages, classes: int) -> Iterator[str]:
    """An entry that no value uses does no harm, as when a value was deleted from a copied case."""
    due = expect.due_tolerance(classes)
    used = {key for reading, value in expect.values.items() if not isinstance(value, str) for key in reading}
    if {key: units for key, units in expect.tolerance.items() if key in used and units} != due:
        yield f"the tolerance is {expect.tolerance} in the fixture, but {due} by the contract"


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
        for problem in _weigh(expect, scikit.scores_of_pairs(pairs, case.beta, expect.values), classes, findings):
            yield f"step {number}: {problem}"
        if expect.counts is not None and not pairs:
            findings.only_stated += 1
        elif expect.counts is not None:
            findings.by_scikit_learn += 1
            if expect.counts != (theirs := scikit.counts_of_pairs(pairs)):
                yield f"step {number}: counts are {expect.counts} in the fixture, but {theirs} in scikit-learn"


def _reduce_against_scikit_learn(case: ReduceCase, findings: Findings) -> Iterator[str]:
    from skainet_parity.oracles import scikit

    return _weigh(case.expect, scikit.scores_of_counts(case.counts, case.beta), len(case.counts), findings)


def _weigh(expect: Averages, theirs: Mapping[Reading, float], classes: int, findings: Findings) -> Iterator[str]:
    unchecked = expect.values.keys() - theirs.keys()
    findings.by_scikit_learn += len(expect.values) - len(unchecked)
    findings.only_stated += len(unchecked)
    if expect.stated and (marked := set(expect.stated) - {"counts"}) != (due := set(map(key_of, unchecked))):
        yield f"stated names {sorted(marked)}, but what scikit-learn cannot compute is {sorted(due)}"
    yield from _differences(expect, theirs, classes, "scikit-learn")


def _differences(expect: Averages, actual: Mapping[Reading, Answer], classes: int, judge: str) -> Iterator[str]:
    for reading, value in expect.values.items():
        if reading in actual and not agrees(value, actual[reading], tolerance_for(reading, classes)):
            yield f"{reading} is {value} in the fixture, but {actual[reading]} in {judge}"
