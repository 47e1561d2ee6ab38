"""The commands that make and check fixtures."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from skainet_parity.base.errors import ParityError
from skainet_parity.base.resources import IS_CHECKOUT, shipped
from skainet_parity.base.text import counted, printable
from skainet_parity.cli import options
from skainet_parity.cli.changes import apply
from skainet_parity.cli.options import PATH, Selection

if TYPE_CHECKING:
    from skainet_parity.fixtures.suite import Suite
    from skainet_parity.oracles.check import Findings


@click.command()
@click.option("--out", type=PATH, help="The folder to write. [default: fixtures/ of the checkout]")
def fill(out: Path | None) -> None:
    """Write the shipped fixtures from their definitions.

    It stops if scikit-learn disagrees.
    """
    from skainet_parity.base.files import Changes
    from skainet_parity.cases.fill import defined, files_for
    from skainet_parity.oracles.check import check_cases

    if out is None and not IS_CHECKOUT:
        raise ParityError("The installed package is never written to. Pass --out DIR, or work in a checkout.")
    folder = out or shipped("fixtures")
    suite = defined(folder)
    _conclude(suite, check_cases(suite.by_id.values()))
    apply(Changes.between(files_for(folder), folder.glob("*.yaml")), folder)


@click.command()
@options.selection
def check(cases: Selection) -> None:
    """Check fixtures against the reference and scikit-learn."""
    from skainet_parity.oracles.check import check_cases

    findings = check_cases(cases.chosen.by_id.values())
    if not cases.fixtures:
        from skainet_parity.cases.fill import drift

        for case_id, how in drift(cases.whole, shipped("fixtures")):
            findings.problems.setdefault(case_id, []).append(how)
    _conclude(cases.whole, findings, len(cases.chosen.by_id))


def _conclude(suite: "Suite", findings: "Findings", checked: int | None = None) -> None:
    homes = {case.id: f"{path}, " for path, cases in suite.files.items() for case in cases}
    for case_id, problems in findings.problems.items():
        click.echo("\n  ".join([f"FAILED {homes.get(case_id, '')}case {printable(case_id)}", *problems]))
    click.echo(
        f"{counted(checked or len(suite.by_id), 'case')}: {counted(findings.by_scikit_learn, 'value')} checked against"
        f" scikit-learn, {findings.only_stated:,} stated in the cases (refusals, and values without samples)."
    )
    if findings.problems:
        click.echo(f"FAILED: {counted(len(findings.problems), 'case')} in disagreement.")
        sys.exit(1)
    click.echo("PASSED: the fixtures, the reference and scikit-learn agree.")
