"""The command that translates fixtures."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from skainet_parity.base.errors import ParityError
from skainet_parity.base.text import counted, printable
from skainet_parity.cli import options
from skainet_parity.cli.changes import apply, compare
from skainet_parity.cli.options import PATH, Selection

if TYPE_CHECKING:
    pass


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
        from skainet_parity.fixtures import gguf_export

        changes, left_out, files = gguf_export.changes(cases.chosen, place, known)
        for reason, ids in left_out.items():
            click.echo(f"Not in GGUF ({reason}): {', '.join(map(printable, ids))}")
        if not files:
            raise ParityError("GGUF can express none of the chosen cases.")
        click.echo(f"{counted(files, 'GGUF file')}, one for each value.")
    else:
        from skainet_parity.kotlin.emit import placement
        from skainet_parity.kotlin.emit.plan import Kind, plan

        roots = placement.checkout_roots(place) if into else placement.folder_roots(place)
        suite, notes = cases.without_slow(slow)
        if not (tests := plan(suite, [Kind.API] if public_only else roots)):
            raise ParityError("No test would be written: the chosen cases test only internals.")
        changes = placement.changes(tests, roots, known)
        ignored = sum(test.case.id in known for test in tests)
        notes += ["The accumulator's tests are left out: no module has both it and a tensor context."] * bool(into)
        click.echo("\n".join([f"{counted(len(tests), 'test')}, {ignored} ignored as known failures.", *notes]))
    if only_check:
        compare(changes, place)
    else:
        apply(changes, place)
