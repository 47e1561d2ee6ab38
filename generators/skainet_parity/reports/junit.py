"""The report as JUnit XML: a suite for each target, and one for what fails the run as a whole."""

from collections.abc import Iterable
from xml.etree.ElementTree import Element, SubElement, indent, tostring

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
    Outcome.NOT_ESTABLISHED: "skipped",
    Outcome.NOT_APPLICABLE: "skipped",
}
_TOTALS = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


def xml(report: Report) -> bytes:
    root = Element("testsuites", name="skainet-parity")
    root.extend(_suite(report, target) for target in report.run.results)
    troubles = [*(("error", each) for each in report.run.problems), *(("failure", each) for each in report.objections)]
    if troubles:
        suite = SubElement(root, "testsuite", name="run")
        for number, (tag, text) in enumerate(troubles, 1):
            _problem(
                SubElement(suite, "testcase", classname="run", name=f"problem_{number}", time="0"), tag, "run", text
            )
    for element in [root, *root]:
        for attribute, tag in _TOTALS.items():
            element.set(attribute, str(sum(1 for _ in element.iter(tag))))
        element.set("time", f"{sum(float(case.attrib['time']) for case in element.iter('testcase')):.3f}")
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<!-- {REPORT_MARK} -->\n{tostring(root, "unicode")}\n'.encode()


def _suite(report: Report, target: str) -> Element:
    suite = Element("testsuite", name=printable(target))
    about = {"port": report.run.port, **report.tools, "command": report.command, "verdict": report.verdict}
    about |= {"commit": report.commit} if report.commit else {}
    _properties(suite, [*about.items(), *(("not covered", gap) for gap in report.gaps)])
    for test in report.run.tests:
        result = report.run.result(target, test)
        names = {"classname": printable(f"{target}.{test.qualified_class}"), "name": test.function}
        case = SubElement(suite, "testcase", names, time=f"{result.seconds:.3f}")
        _properties(case, [("case", test.case.id), ("level", test.case.level)])
        if result.outcome in _TAGS:
            _problem(case, _TAGS[result.outcome], result.outcome.value, result.message or result.outcome.value)
    return suite


def _properties(parent: Element, values: Iterable[tuple[str, str]]) -> None:
    properties = SubElement(parent, "properties")
    for name, value in values:
        SubElement(properties, "property", name=name, value=printable(value))


def _problem(case: Element, tag: str, kind: str, message: str) -> None:
    text = "\n".join(map(printable, message.split("\n")))  # XML 1.0 cannot hold control characters.
    SubElement(case, tag, type=kind, message=text).text = text
