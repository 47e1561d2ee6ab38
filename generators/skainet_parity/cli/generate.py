"""The command that translates fixtures."""

import shlex
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from skainet_parity.base.errors import ParityError
from skainet_parity.base.text import counted, printable
from skainet_parity.cli import options
from skainet_parity.cli.changes import apply, compare
from skainet_parity.cli.options import PATH, Selection

if TYPE_CHECKING:
    from skainet_parity.base.files import Changes
    from skainet_parity.kotlin.api import Names


@click.command()
@click.option("--out", type=PATH, help="The folder to write, as a Kotlin source root.")
@click.option("--into", type=PATH, metavar="CHECKOUT", help="Place tests for what a SKaiNET checkout has in it.")
@click.option(
    "--port",
    type=PATH,
    help="With --out: write tests for what this folder or checkout has. [default: all but the optional names]",
)
@click.option("--partial", is_flag=True, help="Accept a port that lacks some of the contract's names.")
@click.option("--full", is_flag=True, help="With --into: all cases, in place of its default --compact.")
@click.option("--check", "only_check", is_flag=True, help="Write nothing; exit 1 if the files are out of date.")
@click.option("--format", "format_", type=click.Choice(["kotlin", "gguf"]), default="kotlin", show_default=True)
@click.option("--slow", is_flag=True, help="Include the cases that are tagged slow.")
@click.option("--public-only", is_flag=True, help="Leave out the tests of internals.")
@options.selection
@options.known_failures
def generate(
    out: Path | None,
    into: Path | None,
    port: Path | None,
    partial: bool,
    full: bool,
    only_check: bool,
    format_: str,
    slow: bool,
    public_only: bool,
    cases: Selection,
    known_failures: Path | None,
) -> None:
    """Write the Kotlin commonTest files, or GGUF ground-truth files."""
    place = out or into
    if place is None or (out and into) or (into and format_ == "gguf"):
        raise click.UsageError("Pass either --out DIR or, for Kotlin, --into CHECKOUT.")
    if port and (into or format_ == "gguf"):
        raise click.UsageError("--port goes with --out, for Kotlin. With --into, the checkout is the port.")
    if partial and not (into or port):
        raise click.UsageError("--partial needs a port to ask: pass --into or --port.")
    if full and cases.compact:
        raise click.UsageError("Pass either --compact or --full.")
    if format_ == "gguf":
        changes = _gguf_changes(cases, place, known_failures)
    else:
        from skainet_parity.fixtures.known_failures import load_known_failures
        from skainet_parity.kotlin.api import REQUIRED
        from skainet_parity.kotlin.emit import placement
        from skainet_parity.kotlin.emit.plan import plan

        roots = placement.checkout_roots(place) if into else placement.folder_roots(place)
        notes = []
        if into and not (cases.compact or full or slow or _names_its_cases(cases)):
            cases = replace(cases, compact=True)
            notes.append("These are the compact cases. --full gives the rest.")
        known = load_known_failures(known_failures, cases.whole)
        suite, left_out = cases.without_slow(slow)
        if width := sum(case.jvm_only for case in suite.by_id.values()):
            left_out.append(f"Width cases left out: {width}. They need reflection, so only `verify` runs them.")
        names = _names_of(into or port, partial, public_only)
        if not (tests := plan(suite.where(lambda case: not case.jvm_only), names)):
            reason = "the chosen cases test only internals, or names that the port lacks."
            raise ParityError(" ".join([f"No test would be written: {reason}", *left_out]))
        # Options that made no difference are not in the header, so that they make none to --check.
        in_effect = {"compact": cases.compact, "full": full and bool(into), "partial": not names >= REQUIRED}
        changes = placement.changes(tests, names, roots, known, _command(place, in_effect))
        ignored = sum(test.case.id in known for test in tests)
        summary = f"{counted(len(tests), 'test')}, {ignored} ignored as known failures."
        click.echo("\n".join([summary, *notes, *left_out]))
    if only_check:
        compare(changes, place)
    else:
        apply(changes, place)


def _gguf_changes(cases: Selection, place: Path, known_failures: Path | None) -> "Changes":
    from skainet_parity.fixtures import gguf_export
    from skainet_parity.fixtures.known_failures import load_known_failures

    known = load_known_failures(known_failures, cases.whole)
    changes, left_out, files = gguf_export.changes(cases.checked, place, known)
    for reason, ids in left_out.items():
        click.echo(f"Not in GGUF ({reason}): {', '.join(map(printable, ids))}")
    if not files:
        raise ParityError("GGUF can express none of the chosen cases.")
    click.echo(f"{counted(files, 'GGUF file')}, one for each value.")
    return changes


def _names_its_cases(cases: Selection) -> bool:
    """A user who asks for certain cases wants them all, compact or not."""
    return bool(cases.fixtures or cases.rule or cases.patterns) or cases.level == "hazard"


def _names_of(port: Path | None, partial: bool, public_only: bool) -> "Names":
    from skainet_parity.kotlin.api import INTERNAL, REQUIRED

    if port is None:
        return REQUIRED if public_only else REQUIRED | INTERNAL
    from skainet_parity.kotlin.verify.survey import survey_checkout

    found = survey_checkout(port, public_only)
    if complaints := found.complaints(partial):
        click.echo("\n".join([*complaints, "Nothing was written."]))
        sys.exit(1)
    for remark in found.remarks():
        click.echo(remark)
    return found.names


def _command(place: Path, in_effect: dict[str, bool]) -> str:
    """This command as it is run from `place`. It holds no path of this machine, so `--check` agrees anywhere."""
    context = click.get_current_context()
    words = ["skainet-parity", "generate"]
    for option in context.command.params:
        given = (context.params | in_effect).get(option.name or "")
        if not given or option.name in ("only_check", "format_"):
            continue
        for value in given if isinstance(given, tuple) else [given]:
            words.append(option.opts[0])
            words += [] if value is True else [_seen_from(place, value) if isinstance(value, Path) else value]
    return shlex.join(words)


def _seen_from(place: Path, path: Path) -> str:
    place, path = place.resolve(), path.resolve()
    return path.relative_to(place).as_posix() if path.is_relative_to(place) else f"PATH/TO/{path.name}"
