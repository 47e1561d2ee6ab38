"""`verify --gradle`: the generated tests in a checkout's own build, with its tensors, compiler and targets."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
from filelock import FileLock

from skainet_parity.base.contract import ALL_TARGETS, TARGETS
from skainet_parity.base.errors import ParityError
from skainet_parity.base.progress import announce
from skainet_parity.base.resources import cache_folder
from skainet_parity.fixtures.known_failures import KnownFailures
from skainet_parity.fixtures.suite import Suite
from skainet_parity.kotlin.api import Names
from skainet_parity.kotlin.emit.kotlin import is_jvm_only, render
from skainet_parity.kotlin.emit.placement import LANG_CORE, module_of
from skainet_parity.kotlin.emit.plan import KotlinTest, TestKey, plan
from skainet_parity.kotlin.gradle.junit_xml import read_xml, worst_by_key
from skainet_parity.kotlin.gradle.launcher import Launcher
from skainet_parity.kotlin.gradle.modules import MODULES, Host, Module, has_android_sdk
from skainet_parity.kotlin.gradle.targets import in_order, option_value
from skainet_parity.kotlin.gradle.watchdog import watched
from skainet_parity.kotlin.results.model import Outcome, Result, Run
from skainet_parity.kotlin.toolchain.cache import digest
from skainet_parity.kotlin.toolchain.toolchain import Toolchain

_SLOW_FACTOR = 10  # A build's test binaries are not optimised, and real tensors are slower to read.


class _Job(NamedTuple):
    """One module's tests on one target."""

    target: str
    task_path: str
    results: Path
    tests: list[KotlinTest]


def run_in_checkout(
    checkout: Path, suite: Suite, names: Names, targets: Sequence[str], known: KnownFailures, timeout: float
) -> Run:
    """Without `targets`, on every target that the build has and this machine runs."""
    for module in MODULES:
        if not (checkout / module).is_dir():
            raise ParityError(f"{checkout}: --gradle needs a SKaiNET checkout, but {module} is missing.")
    every, tests = plan(suite), plan(suite, names)
    if not tests:
        raise ParityError(f"No test would run: {checkout} has nothing of what the chosen cases test.")
    limits = {test.key: timeout * _SLOW_FACTOR if test.case.slow else timeout for test in tests}
    # The folder is the same on each run, so that Gradle can reuse what it configured and compiled.
    work = cache_folder() / "gradle" / digest(str(checkout.resolve()))
    work.mkdir(parents=True, exist_ok=True)
    with FileLock(work / "lock"), Toolchain([each for each in targets or TARGETS if each in TARGETS]) as toolchain:
        _fill(work, checkout, tests, names, max(limits.values()))
        gradle = Launcher(checkout, work, toolchain)
        modules = _describe(gradle, checkout, work)
        host = Host(bool(gradle.browser), has_android_sdk(checkout))
        jobs, not_covered = _jobs(modules, tests, targets, host, work)
        announce(f"Running the tests with Gradle on {', '.join(dict.fromkeys(job.target for job in jobs))}")
        with watched([job.results for job in jobs], limits) as overdue:
            failure = gradle.run(["--continue", *(job.task_path for job in jobs)])
        reported = [_results_of(job, overdue.get(job.results), limits) for job in jobs]
    if failure and not any(reported):
        raise ParityError(f"{checkout}: its build failed before any test ran:\n{failure}")

    results = {job.target: dict.fromkeys((test.key for test in every), Result(Outcome.NOT_APPLICABLE)) for job in jobs}
    absent = Result(Outcome.MISSING, "Gradle reported no result.")
    for job, found in zip(jobs, reported, strict=True):
        results[job.target] |= {test.key: found.get(test.key, absent) for test in job.tests}
    return Run(
        f"the SKaiNET checkout {checkout}, in its own Gradle build",
        modules[LANG_CORE].tools,
        every,
        results,
        known,
        notes=["Tensors came from the checkout's own build."],
        problems=[f"the build failed:\n{failure}"] if failure else [],
        not_covered=not_covered,
        folder=checkout,
    )


def compiled_classes(checkout: Path) -> Path:
    """Where a run on the JVM leaves the classes of the metrics' module."""
    return checkout / LANG_CORE / "build/classes/kotlin/jvm/main"


def _fill(work: Path, checkout: Path, tests: Sequence[KotlinTest], names: Names, timeout: float) -> None:
    """Write what the init script reads, and leave nothing of an earlier run."""
    places = {str((checkout / module).resolve()): module.name for module in MODULES}
    (work / "modules.json").write_bytes(msgspec.json.encode(places))
    (work / "timeout-ms").write_text(str(round(min(timeout * 1000 + 1, 2**31 - 1))), encoding="ascii")
    for module in MODULES:
        if (folder := work / module.name).exists():
            shutil.rmtree(folder)
        folder.mkdir()
        own = [test for test in tests if module_of(test.kind) == module]
        for path, text in render(own, names, trace=True).items():
            file = folder / "sources" / ("jvmTest" if is_jvm_only(path) else "commonTest") / path
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text, encoding="utf-8")


def _describe(gradle: Launcher, checkout: Path, work: Path) -> dict[Path, Module]:
    announce(f"Configuring the Gradle build in {checkout}")
    if failure := gradle.run(["skainetParityDescribe"]):
        raise ParityError(f"{checkout}: Gradle could not configure its build:\n{failure}")
    modules = {}
    for module in MODULES:
        if not (file := work / module.name / "module.json").is_file():
            raise ParityError(f"{checkout}: {module} is not a Kotlin Multiplatform module of its build.")
        modules[module] = msgspec.json.decode(file.read_bytes(), type=Module)
    return modules


def _jobs(
    modules: dict[Path, Module], tests: Sequence[KotlinTest], asked: Sequence[str], host: Host, work: Path
) -> tuple[list[_Job], list[str]]:
    """What to run, and a phrase for each part that cannot run. A target that was asked for by name must run."""
    named = [] if list(asked) == list(ALL_TARGETS) else asked
    built = in_order({target for module in modules.values() for target in module.targets})
    jobs, obstacles = [], dict[str, list[str]]()
    for target in (target for target in built if not named or option_value(target) in named):
        for place, module in modules.items():
            own = [t for t in tests if module_of(t.kind) == place and (target == "jvm" or not t.case.jvm_only)]
            if not own:
                continue
            if target not in module.targets:
                obstacles.setdefault(f"{place.name} is not built for it", []).append(f"its tests on {target}")
            elif obstacle := host.obstacle(module, target):
                obstacles.setdefault(obstacle, []).append(target)
            else:
                task = module.task(target)
                jobs.append(_Job(target, f"{module.path}:{task}", work / place.name / f"results/{task}", own))
    not_covered = [f"{', '.join(dict.fromkeys(parts))} ({why})" for why, parts in obstacles.items()]
    ran = {option_value(job.target) for job in jobs}
    lacking = ", ".join(target for target in named if target not in ran)
    if not jobs or (lacking and not all(test.case.jvm_only for test in tests)):
        reasons = "".join(f" Cannot run {phrase}." for phrase in not_covered)
        raise ParityError(f"No test can run on {lacking or 'this machine'}. The build has {', '.join(built)}.{reasons}")
    return jobs, not_covered


def _results_of(job: _Job, overdue: TestKey | None, limits: dict[TestKey, float]) -> dict[TestKey, Result]:
    tests = [test for path in sorted(job.results.glob("*.xml")) for test in read_xml(path)]
    # None of these tests is ignored. Gradle calls a test skipped when its process ends under it.
    ended = Result(Outcome.ERRORED, "The test process ended during this test.")
    results = {
        key: ended if test.result.outcome is Outcome.IGNORED else test.result
        for key, test in worst_by_key(tests).items()
    }
    if overdue:
        message = f"It gave no answer in {limits[overdue]:g} s. --timeout allows longer."
        results[overdue] = Result(Outcome.ERRORED, message)
    return results
