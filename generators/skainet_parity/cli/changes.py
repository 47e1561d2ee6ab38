"""Bringing generated files up to date, or saying that they are not."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from skainet_parity.base.text import counted

if TYPE_CHECKING:
    from skainet_parity.base.files import Changes


def apply(changes: "Changes", place: Path) -> None:
    changes.apply()
    click.echo(f"{place}: wrote {counted(len(changes.outdated), 'file')}, removed {len(changes.stale)} stale.")


def compare(changes: "Changes", place: Path) -> None:
    lines = [f"{'differs' if path.exists() else 'missing'}: {path}" for path in changes.outdated]
    lines += [f"stale: {path}" for path in changes.stale]
    click.echo("\n".join([*lines, f"{place} is {'out of date. Run this without --check' if lines else 'up to date'}."]))
    sys.exit(1 if lines else 0)
