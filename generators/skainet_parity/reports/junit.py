"""The report as JUnit XML: a suite for each target, and one for what fails the run as a whole."""

from xml.etree import ElementTree

from skainet_parity.base.files import REPORT_MARK
from skainet_parity.base.text import printable
from skainet_parity.kotlin.results.model import Outcome
from skainet_parity.reports.report import Report

_TAGS = {
    Outcome.FAILED: "failure",
    Outcome.ERRORED: "error",
    Outcome.MISSING: "error",
    Outcome.IGNORED: "error",
    Outcome.KNOWN: "skipped",
    Outcome.NOT_APPLICABLE: "skipped",
}


def xml(report: Report) -> bytes:
    run = report.run
    root = ElementTree.Element("testsuites", name="skainet-parity")
    for target in run.results:
        suite = ElementTree.SubElement(root, "testsuite", name=printable(target))
        properties = ElementTree.SubElement(suite, "properties")
        for name, value in {"port": run.port, **run.tools}.items():
            ElementTree.SubElement(properties, "property", name=name, value=printable(value))
        for test in run.tests:
            result = run.result(target, test)
            case = ElementTree.SubElement(
                suite, "testcase", classname=f"{target}.{test.qualified_class}", name=test.function
            )
            ElementTree.SubElement(
                ElementTree.SubElement(case, "properties"), "property", name="case", value=printable(test.case.id)
            )
            if result.outcome in _TAGS:
                _problem(case, _TAGS[result.outcome], result.outcome.value, result.message or result.outcome.value)
    troubles = [*(("error", each) for each in run.problems), *(("failure", each) for each in report.stale_lines())]
    if troubles:
        suite = ElementTree.SubElement(root, "testsuite", name="run")
        for number, (tag, text) in enumerate(troubles, 1):
            _problem(
                ElementTree.SubElement(suite, "testcase", classname="run", name=f"problem_{number}"), tag, "run", text
            )
    for element in [root, *root]:
        for attribute, tag in {
            "tests": "testcase",
            "failures": "failure",
            "errors": "error",
            "skipped": "skipped",
        }.items():
            element.set(attribute, str(sum(1 for _ in element.iter(tag))))
    ElementTree.indent(root)
    head = f'<?xml version="1.0" encoding="UTF-8"?>\n<!-- {REPORT_MARK} -->\n'
    return f"{head}{ElementTree.tostring(root, 'unicode')}\n".encode()


def _problem(case: ElementTree.Element, tag: str, kind: str, message: str) -> None:
    text = "\n".join(map(printable, message.split("\n")))  # XML 1.0 cannot hold control characters.
    ElementTree.SubElement(case, tag, type=kind, message=text).text = text
