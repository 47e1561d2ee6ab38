"""A run's failures, grouped by what causes them."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from skainet_parity.base.contract import HAZARD_RULES, Level
from skainet_parity.base.rules import rule_text
from skainet_parity.base.text import counted
from skainet_parity.faults.notes import Notes
from skainet_parity.fixtures.model import AnyCase
from skainet_parity.kotlin.results.model import WRONG, Failure, Outcome, Result, Run
from skainet_parity.reports.answers import READING_NAMED

if TYPE_CHECKING:
    from skainet_parity.faults.diagnosis import Diagnosis


@dataclass(frozen=True)
class Cause:
    title: str
    rule: str | None
    remedy: str
    failures: list[Failure]
    """Core before hazard and the smallest first, each on the targets where this is its cause."""
    is_diagnosed: bool

    @property
    def smallest(self) -> Failure:
        return self.failures[0]

    @property
    def level(self) -> Level:
        return self.smallest.case.level

    @property
    def rule_text(self) -> str:
        return rule_text(self.rule) if self.rule else ""

    @property
    def targets(self) -> list[str]:
        return list(dict.fromkeys(target for failure in self.failures for target in failure.targets))

    @property
    def extent(self) -> str:
        """Such as "12 cases on jvm, js"."""
        hazards = sum(failure.case.level != self.level for failure in self.failures)
        if hazards:
            cases = f"{len(self.failures) - hazards:,} core and {counted(hazards, 'hazard case')}"
        else:
            cases = counted(len(self.failures), "case")
        return f"{cases} on {', '.join(self.targets)}"


@dataclass(frozen=True)
class _Heading:
    """What the failures of one cause have in common."""

    title: str
    remedy: str
    rule: str | None = None
    is_diagnosed: bool = True
    level: Level | None = None


# Faults that the tests see for themselves, by the reading and answer that they report.
_SYMPTOMS = {
    ("inputs", "written"): _Heading("The port writes to its input", "Only read the tensors.", "inputs"),
    ("inputs", "kept"): _Heading(
        "The port reads tensors after the call has returned", "Count inside `update`, and keep no tensor.", "inputs"
    ),
    ("snapshot", "changed"): _Heading(
        "`counts()` is a live view", "Return a copy of the map and its values.", "snapshot"
    ),
    ("compute", "matters"): _Heading("`compute` changes what follows", "Change nothing in `compute`.", "state"),
    ("phase", "matters"): _Heading("The context's phase changes the result", "Count alike in every phase.", "state"),
    ("instances", "shared"): _Heading("Instances share state", "Keep all state in the instance.", "state"),
    ("rerun", "differs"): _Heading("Two runs of one case differ", "Share no state between instances.", "state"),
}
_TOO_LARGE = _Heading(
    "Too large to try a diagnosis on", "Mend the diagnosed causes, and run again.", is_diagnosed=False
)
# One check stands behind each of these, while another core fault breaks the cases of many rules.
_SEPARATE_RULES = (*HAZARD_RULES, "views")


def causes_of(run: Run, notes: Notes | None = None) -> list[Cause]:
    """Core before hazard, diagnosed before not, and the widest first."""
    if not run.failures:
        return []
    from skainet_parity.faults.diagnosis import diagnose  # A green run need not load the catalogue.

    diagnoses = diagnose(run, notes or Notes())
    groups: dict[_Heading, dict[str, Failure]] = {}
    for failure in run.failures:
        case = failure.case
        for target, results in failure.results.items():
            diagnosis = diagnoses.get((case.id, target))
            heading = _of_diagnosis(diagnosis) if diagnosis else _of_results(case, results)
            groups.setdefault(heading, {}).setdefault(case.id, Failure(case, {})).results[target] = results
    causes = [_cause(heading, list(failures.values())) for heading, failures in groups.items()]
    return sorted(causes, key=lambda cause: (cause.level, not cause.is_diagnosed, -len(cause.failures)))


def _of_diagnosis(diagnosis: "Diagnosis") -> _Heading:
    if not diagnosis.is_tried:
        return _TOO_LARGE
    title = f"The port behaves like: {'; or '.join(fault.summary for fault in diagnosis.faults)}"
    remedy = " Or: ".join(dict.fromkeys(fault.remedy for fault in diagnosis.faults))
    return _Heading(title, remedy, diagnosis.faults[0].rule)


def _of_results(case: AnyCase, results: list[Result]) -> _Heading:
    result = max(results, key=lambda each: each.outcome.severity)
    if result.outcome is Outcome.IGNORED:
        remedy = "Pass the --known-failures file that generate had, or generate again without it."
        return _Heading(result.message.rstrip("."), remedy, is_diagnosed=False, level=case.level)
    if result.outcome is Outcome.MISSING:
        remedy = "Run these tests to their end, as generated from these cases."
        return _Heading(result.message.rstrip("."), remedy, is_diagnosed=False, level=case.level)
    wrong = sorted(each for result in results for each in result.wrong_answers)
    if symptom := next(filter(None, (_SYMPTOMS.get((each.reading, each.answer)) for each in wrong)), None):
        return symptom
    rule = next((rule for rule in case.rules if rule in _SEPARATE_RULES), None)
    if thrown := next((each.value for each in wrong if each.is_crash), None):
        title = f"The port {thrown}"
        remedy = "Throw `IllegalArgumentException` where the rule says to refuse, and nothing else."
    elif any(each.outcome is Outcome.ERRORED for each in results):
        title = "The test crashed or was stopped"
        remedy = "Run the smallest case alone, and read its message."
    elif rule == "views":
        title = "Cases on sliced views fail, and no diagnosis explains them"
        remedy = "Read each element with `data.get(*indices)`, never from the buffer behind the tensor."
    else:
        title = "No diagnosis explains these failures"
        remedy = "Hold the port's code against the rule, on the smallest case."
    return _Heading(title, remedy, rule, is_diagnosed=False, level=case.level)


def _cause(heading: _Heading, failures: list[Failure]) -> Cause:
    results = [result for failure in failures for result in failure.every_result]
    if heading.is_diagnosed or heading is _TOO_LARGE or not any(result.outcome in WRONG for result in results):
        return Cause(heading.title, heading.rule, heading.remedy, failures, heading.is_diagnosed)
    # Of the smallest case's rules, the one that most of the others cite too.
    usual = max(failures[0].case.rules, key=lambda rule: sum(rule in each.case.rules for each in failures))
    remedy = heading.remedy
    # Where all wrong answers concern one metric or one averaging, that says where to look.
    wrong = {each.reading for result in results for each in result.wrong_answers if not each.is_crash}
    if len(failures) > 1 and wrong and wrong <= READING_NAMED.keys():
        shared = [word for word in min(wrong).split() if all(word in reading.split() for reading in wrong)]
        remedy = f"Only {' '.join(shared)} values are wrong. {remedy}" if shared else remedy
    return Cause(heading.title, heading.rule or usual, remedy, failures, is_diagnosed=False)
