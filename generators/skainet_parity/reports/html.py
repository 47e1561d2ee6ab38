"""The report as one self-contained page."""

from collections import defaultdict
from pathlib import Path

import jinja2

from skainet_parity.base.errors import ParityError
from skainet_parity.base.files import REPORT_MARK
from skainet_parity.faults.model import Fault
from skainet_parity.faults.mutate import catches
from skainet_parity.fixtures.model import AnyCase, Case
from skainet_parity.kotlin.results.model import UNACCEPTABLE, Outcome, worst
from skainet_parity.oracles.check import against_reference
from skainet_parity.reports.report import Report, cell
from skainet_parity.review.blocks import Block, Grid, Paragraph
from skainet_parity.review.explain import explain_case


def page(report: Report) -> bytes:
    run = report.run
    cases = {test.case.id: test.case for test in run.tests}
    outcomes: dict[str, list[Outcome]] = defaultdict(list)
    for test in run.tests:
        outcomes[test.case.id] += [run.result(target, test).outcome for target in run.results]
    caught: dict[str, list[Fault]] = defaultdict(list)
    for catch in catches(
        [case for case in cases.values() if isinstance(case, Case) and not any(against_reference(case))]
    ):
        for case in catch.cases:
            caught[case.id].append(catch.fault)
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        undefined=jinja2.StrictUndefined,
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.tests["grid"] = lambda block: isinstance(block, Grid)
    environment.filters |= {"cell": cell, "worst": worst, "tone": _tone}
    failing = {failure.case.id for failure in run.failures}
    text = environment.get_template("report.html.j2").render(
        mark=REPORT_MARK,
        report=report,
        run=run,
        explanations={f.case.id: _explanation(f.case) for f in run.failures if f.is_wrong},
        others=[(case, worst(outcomes[case.id])) for case in cases.values() if case.id not in failing],
        caught=caught,
    )
    return text.encode(errors="replace")


def _explanation(case: AnyCase) -> list[Block]:
    try:
        return explain_case(case).blocks
    except ParityError as error:
        return [Paragraph(str(error))]


def _tone(outcome: Outcome) -> str:
    return "bad" if outcome in UNACCEPTABLE else "good" if outcome is Outcome.PASSED else "muted"
