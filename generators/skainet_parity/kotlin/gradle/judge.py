"""`report`: holds the results that a build left against the tests that were generated for it."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from skainet_parity.base.contract import TARGETS
from skainet_parity.base.errors import ParityError, did_you_mean
from skainet_parity.fixtures.known_failures import KnownFailures
from skainet_parity.fixtures.suite import Suite
from skainet_parity.kotlin.api import EVERYTHING, INTERNAL
from skainet_parity.kotlin.emit.placement import BACKEND_CPU, module_of
from skainet_parity.kotlin.emit.plan import KotlinTest, TestKey, plan
from skainet_parity.kotlin.emit.roll_call import name_of
from skainet_parity.kotlin.gradle import targets
from skainet_parity.kotlin.gradle.generation import Demands, Generation, of_any_revision
from skainet_parity.kotlin.gradle.junit_xml import Reported, names_called, worst_by_key
from skainet_parity.kotlin.gradle.modules import MODULES
from skainet_parity.kotlin.gradle.port_files import port_files
from skainet_parity.kotlin.gradle.task_folders import TaskFolder, find_task_folders, skainet_module, task_words
from skainet_parity.kotlin.results.model import UNACCEPTABLE, WRONG, Failure, Outcome, Result, Run

_STALE = "The result is of an older generation of this case. Run `generate` again, then the test task."
_NO_ROLL_CALL = "The task's results do not show that it tested every generated name. Run it again, without a filter."


class _Finding(NamedTuple):
    result: Result
    folder: TaskFolder | None = None
    reported: Reported | None = None


class BuildResults:
    """Here a module stands for the tests that SKaiNET keeps in it, wherever the build at hand has them."""

    def __init__(self, place: Path, whole: Suite, chosen: Suite, demands: Demands) -> None:
        self._place = place
        self._demands = demands
        self._folders = find_task_folders(place)
        self._port = port_files(demands.port, self._folders)
        self._reported = [test for folder in self._folders for test in folder.tests]
        generation = Generation(place, whole, self._reported, self._port.generated_classes if self._port else None)
        self._names, self._called = generation.names(demands), generation.called
        cases = generation.cases(chosen, demands)
        self._is_compact = all(case.compact for case in cases.by_id.values())
        self._every, self._tests = plan(cases), plan(cases, self._names)
        self._shown = {folder: {test.module for test in folder.tests} for folder in self._folders}

    @cached_property
    def targets(self) -> list[str]:
        found = {folder.target for folder in self._folders}
        absent = set(self._demands.targets) - found - set(map(targets.option_value, found))
        for name in absent:
            if not targets.is_known(name):
                choices = targets.in_order({*found, *TARGETS, "native"})
                raise ParityError(f"--target {name} is none of {', '.join(choices)}.{did_you_mean(name, choices)}")
        return targets.in_order(found | absent)

    def run(self, known: KnownFailures) -> Run:
        if not any(self._findings.values()):
            raise ParityError(f"{self._place}: none of the chosen cases has a test in this build.")
        left_out = {test.key: Result(Outcome.NOT_APPLICABLE) for test in self._every}
        wrong = (test for test in self._reported if test.result.outcome in WRONG)
        return Run(
            f"whatever the Gradle build in {self._place} tested",
            {},
            self._every,
            {t: left_out | {key: each.result for key, each in found.items()} for t, found in self._findings.items()},
            known,
            notes=["The build was judged on compact cases alone. --full expects the rest."] if self._is_compact else [],
            absent=EVERYTHING - self._names - (INTERNAL if self._demands.public_only else set()),
            mismatched={
                name: test.result.message for test in wrong if (name := name_of(test.class_name, test.function))
            },
            partial=self._demands.partial,
            not_covered=list(self._gaps()),
            folder=self._port.folder if self._port else None,
        )

    def rerun(self, failure: Failure) -> list[str]:
        """Gradle's arguments: for just the test where it ran, and for the whole task where its result is lacking."""
        words: list[str] = []
        for target in failure.targets:
            found = [
                (t, each) for t in self._tests if t.case is failure.case and (each := self._findings[target].get(t.key))
            ]
            test, (result, folder, reported) = max(found, key=lambda pair: pair[1].result.outcome.severity)
            name = folder.task if folder else targets.usual_task(target)
            task = task_words(folder.module if folder else None, module_of(test.kind), name)
            if folder and reported and result.outcome in WRONG:
                task += _filter_for(reported, folder)
            elif folder:
                task.append("--rerun")
            if not words or "-p" not in (words[0], task[0]):  # A command has one project folder.
                words += task
            elif words[:2] == task[:2]:
                words += task[2:]
        return words

    @cached_property
    def _findings(self) -> dict[str, dict[TestKey, _Finding]]:
        """Of two results for one test, as from Node and a browser, the worse counts."""
        findings: dict[str, dict[TestKey, _Finding]] = {target: {} for target in self.targets}
        for target, module, tests, folders in self._parts:
            each = [pair for folder in folders for pair in self._judge(folder, module, tests)]
            if not folders and self._is_required(target, module):
                lack = _Finding(Result(Outcome.MISSING, f"Found no results of {module.name} for this target."))
                each = [(test.key, lack) for test in tests]
            findings[target] |= sorted(each, key=lambda pair: pair[1].result.outcome.severity)
        return findings

    @cached_property
    def _parts(self) -> list[tuple[str, Path, list[KotlinTest], list[TaskFolder]]]:
        """For each target and module, its tests and the folders that should hold their results."""
        return [
            (target, module, tests, [f for f in self._folders if f.target == target and module in self._owed_by(f)])
            for module in MODULES
            if (tests := [test for test in self._tests if module_of(test.kind) == module])
            for target in self.targets
        ]

    def _owed_by(self, folder: TaskFolder) -> set[Path | None]:
        if folder.module:
            kin = [other for other in self._folders if other.module == folder.module]
        else:
            kin = [folder] if folder.tests else [f for f in self._folders if f.path.parent == folder.path.parent]
        own = skainet_module(folder.module) if folder.module else None
        return {own, *(module for other in kin for module in self._shown[other])}

    def _is_required(self, target: str, module: Path) -> bool:
        """A module is judged on the targets that it ran on, unless it ran on none or the target was named."""
        is_named = bool({target, targets.option_value(target)} & set(self._demands.targets))
        ran_nowhere = not any(module in shown for shown in self._shown.values())
        if module == BACKEND_CPU:
            return is_named or ran_nowhere
        return (is_named and target in TARGETS) or (ran_nowhere and not targets.is_apple_or_android(target))

    def _judge(
        self, folder: TaskFolder, module: Path, tests: Sequence[KotlinTest]
    ) -> Iterator[tuple[TestKey, _Finding]]:
        current = worst_by_key(folder.tests)
        of_some_revision = set(map(of_any_revision, current))
        has_roll_call = bool(self._called[module]) and names_called(folder.tests, module) == self._called[module]
        outdated = self._outdated(folder)
        absence = "No result was reported." if folder.tests else f"{folder.task} left no generated test's result."
        for test in tests:
            if (reported := current.get(test.key)) is None:
                lack = _STALE if of_any_revision(test.key) in of_some_revision else absence
            else:
                lack = outdated or ("" if has_roll_call or reported.result.outcome in UNACCEPTABLE else _NO_ROLL_CALL)
            result = reported.result if reported and not lack else Result(Outcome.MISSING, lack)
            yield test.key, _Finding(result, folder, reported)

    def _outdated(self, folder: TaskFolder) -> str:
        if self._port and any(map(self._port.changed_after, folder.files)):
            return f"The result is older than the port's {self._port.newest.name}. Run the test task again."
        return ""

    def _gaps(self) -> Iterator[str]:
        for module in MODULES:
            idle = [
                t for t, m, _, folders in self._parts if m == module and not folders and not self._is_required(t, m)
            ]
            if idle:
                yield f"the tests in {module.name} on {', '.join(idle)} (it has no results there)"
        if self._demands.public_only:
            yield "the internals (--public-only)"
        if not self._port:
            yield "whether the results are older than the port's sources (--port names them)"


def _filter_for(test: Reported, folder: TaskFolder) -> list[str]:
    if folder.on_device:  # Its task has no --tests.
        return [f"-Pandroid.testInstrumentationRunnerArguments.class={test.class_name}#{test.function}"]
    return ["--tests", f"*.{test.function}"]
