"""The commands that make, check and translate fixtures."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from skainet_parity.base.errors import ParityError
from skainet_parity.base.resources import IS_CHECKOUT, shipped
from skainet_parity.base.text import counted, printable
from skainet_parity.cli import options
from skainet_parity.cli.options import PATH, Selection

if TYPE_CHECKING:
    from skainet_parity.base.files import Changes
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
    _apply(Changes.between(files_for(folder), folder.glob("*.yaml")), folder)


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


@click.command()
@click.option("--out", type=PATH, help="The folder to write, as a Kotlin source root.")
@click.option("--into", type=PATH, metavar="CHECKOUT", help="Place the tests in a SKaiNET checkout.")
@click.option("--check", "only_check", is_flag=True, help="Write nothing; exit 1 if the files are out of date.")
@click.option("--format", "format_", type=click.Choice(["kotlin", "gguf"]), default="kotlin", show_default=True)
@click.option("--slow", is_flag=True, help="Include the cases with millions of samples.")
@click.option("--public-only", is_flag=True, help="Leave out the tests of internals.")
@options.selection
@options.known_failures
def generate(
    out: Path | None,
    into: Path | None,
    only_check: bool,
    format_: str,
    slow: bool,
    public_only: bool,
    cases: Selection,
    known_failures: Path | None,
) -> None:
    """Write the Kotlin commonTest files, or GGUF ground-truth files."""
    from skainet_parity.fixtures.known_failures import load_known_failures

    place = out or into
    if place is None or (out and into) or (into and format_ == "gguf"):
        raise click.UsageError("Pass either --out DIR or, for Kotlin, --into CHECKOUT.")
    known = load_known_failures(known_failures, cases.whole)
    if format_ == "gguf":
        from skainet_parity.emit import gguf

        changes, left_out, files = gguf.changes(cases.chosen, place, known)
        for reason, ids in left_out.items():
            click.echo(f"Not in GGUF ({reason}): {', '.join(map(printable, ids))}")
        if not files:
            raise ParityError("GGUF can express none of the chosen cases.")
        click.echo(f"{counted(files, 'GGUF file')}, one for each value.")
    else:
        from skainet_parity.emit import placement
        from skainet_parity.emit.plan import Kind, plan

        roots = placement.checkout_roots(place) if into else placement.folder_roots(place)
        suite, notes = cases.without_slow(slow)
        if not (tests := plan(suite, [Kind.API] if public_only else roots)):
            raise ParityError("No test would be written: the chosen cases test only internals.")
        changes = placement.changes(tests, roots, known)
        ignored = sum(test.case.id in known for test in tests)
        notes += ["The accumulator's tests are left out: no module has both it and a tensor context."] * bool(into)
        click.echo("\n".join([f"{counted(len(tests), 'test')}, {ignored} ignored as known failures.", *notes]))
    if only_check:
        _compare(changes, place)
    else:
        _apply(changes, place)


def _apply(changes: "Changes", place: Path) -> None:
    changes.apply()
    click.echo(f"{place}: wrote {counted(len(changes.outdated), 'file')}, removed {len(changes.stale)} stale.")


def _compare(changes: "Changes", place: Path) -> None:
    lines = [f"{'differs' if path.exists() else 'missing'}: {path}" for path in changes.outdated]
    lines += [f"stale: {path}" for path in changes.stale]
    click.echo("\n".join([*lines, f"{place} is {'out of date. Run this without --check' if lines else 'up to date'}."]))
    sys.exit(1 if lines else 0)
