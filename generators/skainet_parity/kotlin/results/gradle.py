"""Reads the JUnit XML of a Gradle build, where each test task has a folder of its own."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.etree.ElementTree import Element

from defusedxml import ElementTree

from skainet_parity.base.contract import TARGETS
from skainet_parity.base.errors import ParityError
from skainet_parity.base.files import REPORT_MARK, carries
from skainet_parity.base.text import listed
from skainet_parity.fixtures.known_failures import KnownFailures
from skainet_parity.fixtures.suite import Suite
from skainet_parity.kotlin.emit.plan import Kind, TestKey, key_of, plan
from skainet_parity.kotlin.results.model import Outcome, Result, Run

MAX_XML_BYTES = 64 * 2**20
_TASK_WORDS = {"test", "node", "browser", "d8", "host", "unit", "debug", "release"}
_SKIPPED_FOLDERS = {"node_modules", "src"}


def read_results(folder: Path) -> tuple[dict[str, dict[TestKey, Result]], dict[str, str]]:
    """Our tests' results by target, and each target's Gradle task.

    Of two results for one test, as from Node and a browser, the worse counts.
    """
    if not folder.exists():
        raise ParityError(f"{folder}: no such folder.")
    results: dict[str, dict[TestKey, Result]] = {}
    tasks = {}
    for path in _result_files(folder):
        for key, result in _read(path):
            task = path.absolute().parent.name
            tasks[target_of(task)] = task
            found = results.setdefault(target_of(task), {})
            if key not in found or result.outcome.severity > found[key].outcome.severity:
                found[key] = result
    if not results:
        raise ParityError(f"{folder}: no JUnit XML here holds a generated test. Run the build's test tasks first.")
    return {target: results[target] for target in _in_order(list(results))}, tasks


def target_of(task: str) -> str:
    """`wasmJsNodeTest` is wasm-js, `iosSimulatorArm64Test` ios-simulator-arm64, `testAndroidHostTest` android."""
    words = [word.lower() for word in re.findall(r"[A-Za-z][a-z0-9]*", task)]
    return "-".join(word for word in words if word not in _TASK_WORDS) or ("android" if "unit" in words else "jvm")


def _in_order(targets: Sequence[str]) -> list[str]:
    return [target for target in TARGETS if target in targets] + sorted(set(targets) - set(TARGETS))


def _result_files(folder: Path) -> list[Path]:
    """A checkout holds much other XML, so Gradle's own file names go first."""
    if folder.is_file():
        return [folder]
    every = [p for p in sorted(folder.rglob("*.xml")) if _SKIPPED_FOLDERS.isdisjoint(p.relative_to(folder).parts)]
    return [path for path in every if path.name.startswith("TEST-")] or [
        path for path in every if not carries(path, REPORT_MARK)
    ]


def _read(path: Path) -> Iterator[tuple[TestKey, Result]]:
    if path.stat().st_size > MAX_XML_BYTES:
        raise ParityError(f"{path}: larger than the limit of {MAX_XML_BYTES // 2**20} MiB.")
    try:
        root = ElementTree.fromstring(path.read_bytes(), forbid_dtd=True)
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise ParityError(f"{path}: not readable as JUnit XML: {error}") from None
    for test in root.iter("testcase"):
        # Gradle appends the target to the name, as in `name[js, node]`, and JUnit 5 appends `()`.
        if key := key_of(test.get("classname", ""), re.split(r"[\[(]", test.get("name", ""))[0]):
            yield key, _result_of(test)


def _result_of(test: Element) -> Result:
    for tag in ("error", "failure"):
        if (problem := test.find(tag)) is not None:
            kind = problem.get("type", "AssertionError")
            message = (problem.get("message") or problem.text or "").removeprefix(f"{kind}: ")
            return Result(Outcome.ERRORED if tag == "error" else Outcome.of_exception(kind), message)
    if test.find("skipped") is not None:
        return Result(Outcome.IGNORED, "The test was ignored, but no known-failures file lists it.")
    return Result(Outcome.PASSED)


def run_of(
    folder: Path,
    results: dict[str, dict[TestKey, Result]],
    whole: Suite,
    chosen: Suite,
    known: KnownFailures,
    slow: bool,
    public_only: bool,
) -> Run:
    """The results beside the tests that `generate` writes, so that one without a result shows as missing."""
    reported = {key for found in results.values() for key in found}
    if strangers := sorted(function for _, function in reported - {test.key for test in plan(whole)}):
        raise ParityError(
            f"{folder}: holds results of tests that the fixtures do not give: {listed(strangers, 3)}."
            " Pass the --fixtures that `generate` had, or generate again and rerun the build."
        )
    every = plan(chosen)
    slow = slow or any(test.case.slow and test.key in reported for test in every)
    tests = [test for test in every if slow or not test.case.slow]
    notes = ["Slow cases are not expected. --slow expects them."] * (len(tests) < len(every))
    absent = {Kind.ACCUMULATOR, Kind.REDUCE} if public_only else set()
    if not any(kind is Kind.ACCUMULATOR for kind, _ in reported):  # `generate --into` writes none.
        absent.add(Kind.ACCUMULATOR)
        notes.append("The build has no tests of the accumulator, so they count as not applicable.")
    left_out = {test.key: Result(Outcome.NOT_APPLICABLE) for test in tests if test.kind in absent}
    if len(left_out) == len(tests):
        raise ParityError(f"{folder}: none of the chosen cases has a test in this build.")
    completed = {target: left_out | found for target, found in results.items()}
    return Run(f"whatever the Gradle build in {folder} tested", {}, tests, completed, known, notes)
