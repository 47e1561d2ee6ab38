"""The command that searches beyond the fixtures."""

import sys
import time
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from skainet_parity.base.errors import ParityError
from skainet_parity.base.text import counted, printable
from skainet_parity.cli import options
from skainet_parity.cli.options import PATH, PROGRAM
from skainet_parity.cli.verify import opened

if TYPE_CHECKING:
    from skainet_parity.fuzz.search import Finding


@click.command()
@options.port(default_targets="jvm", default_timeout=10)
@click.option("--partial", is_flag=True, help="Accept a port that lacks some public names, and test the rest.")
@click.option(
    "--seed", type=click.IntRange(0), default=0, show_default=True, help="The same seed gives the same sequences."
)
@click.option("--sequences", type=click.IntRange(1), default=10_000, show_default=True, help="How many to try.")
@click.option(
    "--level",
    type=click.Choice(["core", "hazard"]),
    default="core",
    show_default=True,
    help="hazard adds hazardous input.",
)
@click.option(
    "--out", type=PATH, default="fuzz-findings.yaml", show_default=True, help="The fixture file to add a finding to."
)
def fuzz(
    port: str | None,
    targets: list[str],
    timeout: float,
    partial: bool,
    seed: int,
    sequences: int,
    level: str,
    out: Path,
) -> None:
    """Search a port for disagreements with the reference.

    It runs seeded random sequences of calls, and shrinks a disagreement to a fixture.
    """
    from skainet_parity.fixtures.append import cases_of
    from skainet_parity.fuzz.gaps import gaps
    from skainet_parity.fuzz.search import Fuzzer
    from skainet_parity.kotlin.api import REQUIRED
    from skainet_parity.kotlin.emit.ways import readings_in
    from skainet_parity.kotlin.verify.survey import survey
    from skainet_parity.reports.report import command_line

    cases_of(out)  # A file that cannot take a finding is refused before the search.
    hazards = level == "hazard"
    with opened(port, targets or ["jvm"], all_required=True) as (under_test, toolchain):
        found = survey(under_test, toolchain, public_only=True)
        if not readings_in(found.names):
            raise ParityError("\n".join([f"{under_test.name} has no metric to fuzz.", *found.complaints(False)]))
        fuzzer = Fuzzer(found.port, found.names, toolchain, hazards, timeout)
        start = time.monotonic()
        finding = fuzzer.search(seed, sequences)
        seconds = time.monotonic() - start
    found = replace(found, not_covered=[] if finding else gaps(found.names, fuzzer.built, hazards))
    complaints = found.complaints(partial)
    click.echo("\n".join([f"Port: {under_test.name}.", *under_test.notes, *found.remarks(), *complaints]))
    if finding:
        _save(finding, seed, out)
        replay = ["verify", *(["--port", port] if port else []), *(["--partial"] if partial else [])]
        replay += ["--target", finding.target, "--fixtures", str(out), "-k", finding.case.id]
        click.echo(f"  {command_line([*PROGRAM, *replay])}")
        sys.exit(1)
    scope = f"{counted(sequences, 'sequence')} on {', '.join(fuzzer.built)}"
    summary = f"no disagreement in {scope} (seed {seed}; {seconds:.1f} s, {sequences / seconds * 60:,.0f} a minute)"
    if absent := found.absent & REQUIRED:
        summary += f"; {counted(len(absent), 'required name')} absent{', accepted by --partial' if partial else ''}"
    if found.mismatched:
        summary += f"; {counted(len(found.mismatched), 'name')} with another signature"
    click.echo(f"{'FAILED' if complaints else 'PASSED'}: {summary}.")
    sys.exit(1 if complaints else 0)


def _save(finding: "Finding", seed: int, out: Path) -> None:
    from skainet_parity.fixtures.append import append_case, cases_of
    from skainet_parity.oracles.check import check_cases

    case = finding.case
    if problems := check_cases([case]).problems:
        raise ParityError(
            f"The reference and scikit-learn disagree on sequence {finding.number} of seed {seed}: {problems}"
        )
    if case.id not in {each.id for each in cases_of(out)}:
        append_case(out, case)
    click.echo(f"FAILED: sequence {finding.number:,} of seed {seed} disagrees on {finding.target}.")
    click.echo("\n".join(f"  {printable(line)}" for line in finding.message.splitlines()[:5]))
    click.echo(
        f"Shrunk from {finding.size_before:,} numbers to {case.size:,}, and saved in {out} as {case.id}. Replay it:"
    )
