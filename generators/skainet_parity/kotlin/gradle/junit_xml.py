"""Reads the results of generated tests from one JUnit XML file, as Gradle or an Android device run writes it."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element

from defusedxml import ElementTree

from skainet_parity.base.errors import ParityError
from skainet_parity.kotlin.api import Names
from skainet_parity.kotlin.emit.placement import module_of
from skainet_parity.kotlin.emit.plan import Kind, TestKey, key_of
from skainet_parity.kotlin.emit.roll_call import class_of, covered_names, name_of
from skainet_parity.kotlin.results.model import Outcome, Result, observations_in

MAX_XML_BYTES = 64 * 2**20
_RETRIED = ("flakyError", "flakyFailure", "rerunError", "rerunFailure")


class Reported(NamedTuple):
    class_name: str
    function: str
    result: Result

    @property
    def key(self) -> TestKey | None:
        """None for a test of the roll call."""
        return key_of(self.class_name, self.function)

    @property
    def module(self) -> Path:
        """The one in which SKaiNET keeps such a test."""
        simple = self.class_name.rpartition(".")[2]
        return module_of(self.key[0] if self.key else next(kind for kind in Kind if class_of(kind) == simple))


def read_xml(path: Path) -> list[Reported]:
    if path.stat().st_size > MAX_XML_BYTES:
        raise ParityError(f"{path}: larger than the limit of {MAX_XML_BYTES // 2**20} MiB.")
    try:
        root = ElementTree.fromstring(path.read_bytes(), forbid_dtd=True)
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise ParityError(f"{path}: not readable as JUnit XML: {error}") from None
    found = []
    for test in root.iter("testcase"):
        name = test.get("classname", ""), function_in(test.get("name", ""))
        if key_of(*name) or name_of(*name):
            found.append(Reported(*name, _result_of(test)))
    return found


def function_in(test_name: str) -> str:
    """Gradle appends the target to the name, as in `name[js, node]`, and JUnit 5 appends `()`."""
    return re.split(r"[\[(]", test_name)[0]


def worst_by_key(tests: Iterable[Reported]) -> dict[TestKey, Reported]:
    """A case has several results after a retry, on several devices, and as a known failure."""
    return {key: test for test in sorted(tests, key=lambda test: test.result.outcome.severity) if (key := test.key)}


def names_called(tests: Iterable[Reported], module: Path) -> Names:
    """The names whose test ran in the module's roll call."""
    ran = (test for test in tests if test.module == module and test.result.outcome is not Outcome.IGNORED)
    return covered_names((test.class_name, test.function) for test in ran)


def _result_of(test: Element) -> Result:
    observations = observations_in(test.findtext("system-out", ""))
    seconds = float(time[0]) if (time := re.fullmatch(r"\d{1,9}(\.\d+)?", test.get("time", ""))) else 0.0
    thrown = [_thrown(each) for each in test if each.tag in ("error", "failure", *_RETRIED)]
    if thrown:
        result = max(thrown, key=lambda each: (each.outcome is Outcome.ERRORED, each.outcome.severity))
        return replace(result, observations=result.observations | observations, seconds=seconds)
    if test.find("skipped") is not None:
        return Result(Outcome.IGNORED, "The test was ignored, but no known-failures file lists it.")
    return Result(Outcome.PASSED, "", observations, seconds)


def _thrown(problem: Element) -> Result:
    """A device gives neither type nor message, but a stack trace. When the process dies, it gives no exception."""
    text = problem.get("message") or problem.findtext("stackTrace") or problem.text or ""
    result = Result.of_exception(problem.get("type", ""), text)
    message = result.message or "The test ended without a message."
    if problem.tag.startswith("flaky"):
        message += "\nIt passed when it was tried again."
    return replace(result, message=message)
