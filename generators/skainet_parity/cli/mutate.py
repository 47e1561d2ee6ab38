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
    from skainet_parity.faults.mutate import catches, require_sound, summary

    require_sound(cases.chosen.metric_cases)
    found = catches(cases.chosen.metric_cases, every_case=all_cases)
    click.echo("\n".join(summary(found, all_cases)))
    sys.exit(0 if all(catch.cases for catch in found) else 1)
