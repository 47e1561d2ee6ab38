"""The command that measures a set of fixtures."""

import sys

import click

from skainet_parity.cli import options
from skainet_parity.cli.options import Selection


@click.command()
@click.option("--all-cases", is_flag=True, help="Name every case that catches a fault, not the three smallest.")
@options.selection
def mutate(all_cases: bool, cases: Selection) -> None:
    """Score fixtures against a catalogue of wrong ports. Exits 1 if one survives."""
    from skainet_parity.faults.mutate import NAMED_CASES, catches, require_sound, summary

    chosen = cases.chosen.metric_cases
    require_sound(chosen)
    found = catches(chosen, enough=len(chosen) if all_cases else NAMED_CASES)
    click.echo("\n".join(summary(found, all_cases)))
    sys.exit(0 if all(catch.cases for catch in found) else 1)
