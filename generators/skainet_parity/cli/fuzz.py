"""The command that searches beyond the fixtures."""

import sys
import time
from pathlib import Path

import click

from skainet_parity.base.errors import ParityError
from skainet_parity.base.text import counted, printable
from skainet_parity.cli import options
from skainet_parity.cli.options import PATH, PROGRAM
from skainet_parity.cli.verify import opened


@click.command()
@options.port(default_targets="jvm", default_timeout=10)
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
    port: str | None, targets: list[str], timeout: float, seed: int, sequences: int, level: str, out: Path
) -> None:
    """Search a port for disagreements with the reference.

    It runs seeded random sequences of calls, and shrinks a disagreement to a fixture.
    """
    from skainet_parity.fixtures.append import append_case, cases_of
    from skainet_parity.fuzz.search import Fuzzer
    from skainet_parity.reports.report import command_line

    present = {case.id for case in cases_of(out)}
    with opened(port, targets or ["jvm"], all_required=True) as (under_test, toolchain):
        fuzzer = Fuzzer(under_test, toolchain, level == "hazard", timeout)
        start = time.monotonic()
        finding = fuzzer.search(seed, sequences)
        seconds = time.monotonic() - start
    click.echo("\n".join([f"Port: {under_test.name}.", *under_test.notes]))
    if finding is None:
        speed = f"{seconds:.1f} s, {sequences / seconds * 60:,.0f} a minute"
        scope = f"{counted(sequences, 'sequence')} on {', '.join(fuzzer.built)}"
        click.echo(f"PASSED: no disagreement in {scope} (seed {seed}; {speed}).")
        return
    from skainet_parity.oracles.check import check_cases

    case = finding.case
    if problems := check_cases([case]).problems:
        raise ParityError(
            f"The reference and scikit-learn disagree on sequence {finding.number} of seed {seed}: {problems}"
        )
    if case.id not in present:
        append_case(out, case)
    click.echo(f"FAILED: sequence {finding.number:,} of seed {seed} disagrees on {finding.target}.")
    click.echo("\n".join(f"  {printable(line)}" for line in finding.message.splitlines()[:5]))
    click.echo(
        f"Shrunk from {finding.size_before:,} numbers to {case.size:,}, and saved in {out} as {case.id}. Replay it:"
    )
    replay = [*(["--port", port] if port else []), "--target", finding.target, "--fixtures", out, "-k", case.id]
    click.echo(f"  {command_line([*PROGRAM, 'verify', *replay])}")
    sys.exit(1)
