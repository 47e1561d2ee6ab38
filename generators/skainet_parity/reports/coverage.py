"""What a run did not cover. Each gap completes "Not covered: ..."."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from skainet_parity.base.contract import ALL_TARGETS
from skainet_parity.base.text import counted, listed
from skainet_parity.fixtures.known_failures import is_native
from skainet_parity.fixtures.model import AnyCase
from skainet_parity.fixtures.suite import Suite
from skainet_parity.kotlin.api import INTERNAL, OPTIONAL
from skainet_parity.kotlin.results.model import Outcome, Run
from skainet_parity.reports.standings import JS_ONLY_RULE, Standing, needs_js


@dataclass(frozen=True)
class Choice:
    """The cases that there were, and those that the options chose."""

    whole: Suite
    chosen: Suite
    has_shipped: bool


def gaps_of(run: Run, standings: list[Standing], choice: Choice | None) -> list[str]:
    return [
        *_targets(standings),
        *_cases(standings, choice),
        *_names(run),
        *_inconclusive(run, standings),
        *run.not_covered,
    ]


def _targets(standings: list[Standing]) -> Iterator[str]:
    ran = {
        "native" if is_native(target) else target
        for each in standings
        for target, outcome in each.by_target.items()
        if outcome is not Outcome.NOT_APPLICABLE
    }
    if others := [target for target in ALL_TARGETS if target not in ran]:
        yield f"the {'target' if len(others) == 1 else 'targets'} {', '.join(others)}"
    if any(each.outcome is Outcome.NOT_ESTABLISHED and needs_js(each.case, each.by_target) for each in standings):
        yield f"the rule {JS_ONLY_RULE}, which only js can break"


def _cases(standings: list[Standing], choice: Choice | None) -> Iterator[str]:
    if choice:
        if not choice.has_shipped:
            yield "the shipped cases, which --with-shipped adds"
        if unchosen := [case for case in choice.whole.by_id.values() if case.id not in choice.chosen.by_id]:
            yield f"{_by_level(unchosen)} outside the selection"
        planned = {each.case.id for each in standings}
        left_out = [case for case in choice.chosen.by_id.values() if case.id not in planned and not case.jvm_only]
        if slow := sum(case.slow for case in left_out):
            yield counted(slow, "slow case")
        if others := [case for case in left_out if not case.slow]:
            yield f"{_by_level(others)} that the build does not have"
    idle = [each.case for each in standings if each.outcome is Outcome.NOT_APPLICABLE]
    if sum(case.jvm_only for case in idle) == sum(each.case.jvm_only for each in standings):
        yield "the width of the counters, not established without the width cases of verify on jvm"
    if nameless := sum(not case.jvm_only for case in idle):
        yield f"{counted(nameless, 'case')} of names that were not tested"


def _by_level(cases: list[AnyCase]) -> str:
    levels = Counter(case.level for case in cases)
    return " and ".join(counted(levels[level], f"{level} case") for level in sorted(levels))


def _names(run: Run) -> Iterator[str]:
    required = run.absent_required if run.partial else []  # Otherwise they fail the run, and are named as that.
    kinds = {"required": required, "optional": run.absent & OPTIONAL, "internal": run.absent & INTERNAL}
    for kind, names in kinds.items():
        if names:
            yield f"absent {kind} names: {', '.join(sorted(names))}"
    if run.untested_metrics:
        yield f"the port's metrics that the suite has no tests for: {listed(run.untested_metrics, 30)}"
    if run.files_left_out:
        yield f"files that the tested classes do not need: {listed(run.files_left_out, 30)}"


def _inconclusive(run: Run, standings: list[Standing]) -> Iterator[str]:
    ignored: set[str] = set()
    unsettled: dict[str, str] = {}
    for each in standings:
        for target, outcome in each.by_target.items():
            for result in run.reported(target, each.case.id).values():
                if result.outcome is Outcome.NOT_ESTABLISHED:
                    unsettled.setdefault(each.case.id, result.message.partition("\n")[0])
                elif result.outcome is Outcome.IGNORED and outcome is Outcome.KNOWN:
                    ignored.add(each.case.id)
    if unsettled:
        reason = next(iter(unsettled.values())).rstrip(".")
        yield f"{counted(len(unsettled), 'case')} not established ({listed(unsettled, 2)}): {reason}"
    if ignored:
        yield f"whether the port still fails {counted(len(ignored), 'known failure')}, whose tests the build ignores"
