"""Works out what `generate` wrote for a build: the names that its tests cover, and whether it was the compact set."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from skainet_parity.base.errors import ParityError
from skainet_parity.base.text import listed
from skainet_parity.fixtures.suite import Suite
from skainet_parity.kotlin.api import INTERNAL, REQUIRED, Names
from skainet_parity.kotlin.emit.placement import BACKEND_CPU, LANG_CORE
from skainet_parity.kotlin.emit.plan import Kind, TestKey, plan, unrevised
from skainet_parity.kotlin.gradle.junit_xml import Reported, names_called
from skainet_parity.kotlin.gradle.modules import MODULES


@dataclass(frozen=True)
class Demands:
    """What the user says about the build."""

    targets: Sequence[str]
    port: Path | None
    full: bool
    slow: bool
    partial: bool
    public_only: bool


def of_any_revision(key: TestKey) -> TestKey:
    return key[0], unrevised(key[1])


class Generation:
    def __init__(
        self, place: Path, whole: Suite, reported: Sequence[Reported], committed_classes: Collection[str] | None
    ) -> None:
        keys = {of_any_revision(key) for test in reported if (key := test.key)}
        every = plan(whole)
        if strangers := sorted(function for _, function in keys - {of_any_revision(test.key) for test in every}):
            raise ParityError(
                f"{place}: holds results of tests that the fixtures do not give: {listed(strangers, 3)}."
                " Pass the --fixtures that `generate` had, or generate again and rerun the build."
            )
        self._has_checkout = committed_classes is not None
        self.called = {module: names_called(reported, module) for module in MODULES}
        self._seen = [t for t in every if of_any_revision(t.key) in keys or t.class_name in (committed_classes or ())]

    def names(self, demands: Demands) -> Names:
        """Where no roll call ran, every name is expected, so that its tests show as missing."""
        public = self.called[BACKEND_CPU] or REQUIRED
        may_lack_internals = self._has_checkout or demands.partial
        if demands.public_only or (may_lack_internals and not self._shows_internals):
            return public
        return public | (self.called[LANG_CORE] or INTERNAL)

    def cases(self, chosen: Suite, demands: Demands) -> Suite:
        """One test beyond the compact set shows a full generation, and one slow test a generation with --slow."""
        slow = demands.slow or any(test.case.slow for test in self._seen)
        full = demands.full or slow or not all(test.case.compact for test in self._seen)
        expected = chosen.where(lambda case: not case.jvm_only and (slow or not case.slow))
        compact = expected.where(lambda case: case.compact)
        return expected if full or not compact.files else compact

    @property
    def _shows_internals(self) -> bool:
        return bool(self.called[LANG_CORE]) or any(test.kind is not Kind.API for test in self._seen)
