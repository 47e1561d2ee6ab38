"""How each case stands, and the counts of cases by level, rule and target."""

from collections import Counter
from dataclasses import dataclass

from skainet_parity.base.contract import CORE_RULES, HAZARD_RULES, Level
from skainet_parity.base.metrics import AVERAGINGS, METRICS
from skainet_parity.fixtures.model import AnyCase
from skainet_parity.kotlin.emit.plan import Kind
from skainet_parity.kotlin.results.model import Outcome, Run, worst

LEVEL_NAMES: dict[Level, str] = {"core": "core", "hazard": "hazards"}
JS_ONLY_RULE = "threshold-literal"

_RULES = {"core": CORE_RULES, "hazard": HAZARD_RULES}
_PREDICATES = {  # For one case, and for several.
    Outcome.FAILED: ("fails", "fail"),
    Outcome.ERRORED: ("fails", "fail"),
    Outcome.MISSING: ("has no result", "have no result"),
    Outcome.IGNORED: ("has no result", "have no result"),
    Outcome.KNOWN: ("known to fail", "known to fail"),
    Outcome.NOT_ESTABLISHED: ("not established", "not established"),
    Outcome.PASSED: ("passes", "pass"),
}


@dataclass(frozen=True)
class Standing:
    case: AnyCase
    by_target: dict[str, Outcome]
    """The worst of the case's tests."""

    @property
    def outcome(self) -> Outcome:
        return worst(self.by_target.values())


@dataclass(frozen=True)
class Row:
    """A row of the matrix. Without a rule, it counts the whole level."""

    level: Level
    rule: str | None
    cells: dict[str, Counter[Outcome]]


def standings_of(run: Run) -> list[Standing]:
    found = []
    for case_id, tests in run.tests_by_case.items():
        case = run.cases[case_id]
        outcomes = {target: worst(run.result(target, test).outcome for test in tests) for target in run.results}
        if needs_js(case, outcomes):
            outcomes = {
                target: Outcome.NOT_ESTABLISHED if outcome is Outcome.PASSED else outcome
                for target, outcome in outcomes.items()
            }
        found.append(Standing(case, outcomes))
    return found


def needs_js(case: AnyCase, outcomes: dict[str, Outcome]) -> bool:
    """Whether the case is about what only JS gets wrong, and did not run there."""
    return JS_ONLY_RULE in case.rules and outcomes.get("js", Outcome.NOT_APPLICABLE) is Outcome.NOT_APPLICABLE


def matrix_of(run: Run, standings: list[Standing]) -> list[Row]:
    """A case counts only under rules of its own level, so a hazard never turns a core rule red."""
    untested = _rules_of_untested_names(run)
    rows = []
    for level in LEVEL_NAMES:
        at_level = [each for each in standings if each.case.level == level]
        for rule in (None, *(rule for rule in _RULES[level] if rule not in untested)):
            if cited := [each for each in at_level if rule is None or rule in each.case.rules]:
                cells = {target: Counter(each.by_target[target] for each in cited) for target in cited[0].by_target}
                rows.append(Row(level, rule, cells))
    return rows


def _rules_of_untested_names(run: Run) -> set[str]:
    """Their cases ran for the other values in them, which says nothing about these rules."""
    untested = {key for key, kind in METRICS.items() if kind.class_name in run.absent}
    untested |= {key for key, kind in AVERAGINGS.items() if kind.kotlin_name in run.absent}
    outcomes = (run.result(t, test).outcome for test in run.tests if test.kind is Kind.ACCUMULATOR for t in run.results)
    return untested if any(each is not Outcome.NOT_APPLICABLE for each in outcomes) else {*untested, "snapshot"}


def level_summaries(standings: list[Standing]) -> dict[Level, str]:
    """Such as "all 265 cases pass" or "36 fail, 2 pass", for each level that had a case to run."""
    summaries = {}
    for level in LEVEL_NAMES:
        outcomes = [each.outcome for each in standings if each.case.level == level]
        counts = Counter(_PREDICATES[each] for each in sorted(outcomes, key=list(Outcome).index) if each in _PREDICATES)
        if counts.keys() == {_PREDICATES[Outcome.PASSED]}:
            summaries[level] = f"all {counts.total():,} cases pass" if counts.total() > 1 else "1 case passes"
        elif counts:
            summaries[level] = ", ".join(f"{n:,} {one if n == 1 else several}" for (one, several), n in counts.items())
    return summaries


def cell_parts(cell: Counter[Outcome]) -> dict[Outcome, str]:
    """Worst first, and short enough for the matrix."""
    short = {Outcome.NOT_APPLICABLE: "n/a", Outcome.KNOWN: "known"}
    return {outcome: f"{cell[outcome]:,} {short.get(outcome, outcome.value)}" for outcome in Outcome if cell[outcome]}
