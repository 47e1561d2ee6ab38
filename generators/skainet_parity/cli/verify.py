"""The command that tests a port."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from skainet_parity.base.contract import TARGETS
from skainet_parity.base.errors import ParityError
from skainet_parity.cli import options
from skainet_parity.cli.options import PROGRAM, Selection
from skainet_parity.cli.outputs import Outputs, output_options

if TYPE_CHECKING:
    from skainet_parity.kotlin.results.model import Failure
    from skainet_parity.kotlin.toolchain.toolchain import Toolchain
    from skainet_parity.kotlin.verify.ports import Port


@contextmanager
def opened(port: str | None, targets: list[str], all_required: bool) -> Iterator[tuple["Port", "Toolchain"]]:
    from skainet_parity.kotlin.toolchain.toolchain import Toolchain
    from skainet_parity.kotlin.verify.ports import RELEASE_PREFIX, release_port, source_port

    if port == "":  # As from an unset variable: the bundled port would pass in its place.
        raise ParityError("--port is empty.")
    version = port.removeprefix(RELEASE_PREFIX) if port and port.startswith(RELEASE_PREFIX) else None
    with Toolchain(targets, for_release=version is not None) as toolchain:
        if version is None:
            yield source_port(Path(port) if port else None), toolchain
        else:
            yield release_port(version, targets, all_required, toolchain.maven), toolchain


@click.command()
@options.port(default_targets="all", default_timeout=60)
@click.option("--watch", is_flag=True, help="Run again after each edit of the port's sources.")
@click.option("--slow", is_flag=True, help="With --watch, include the cases with millions of samples.")
@options.public_only
@options.selection
@options.known_failures
@output_options
def verify(
    port: str | None,
    targets: list[str],
    timeout: float,
    watch: bool,
    slow: bool,
    public_only: bool,
    cases: Selection,
    known_failures: Path | None,
    outputs: Outputs,
) -> None:
    """Compile the tests with a port, and run them on each target."""
    from skainet_parity.fixtures.known_failures import load_known_failures
    from skainet_parity.kotlin.verify.ports import RELEASE_PREFIX, source_port
    from skainet_parity.kotlin.verify.session import Session, edits
    from skainet_parity.reports.report import Report, command_line, pattern_for

    def rerun(failure: "Failure") -> str:
        where = [*(["--port", port] if port else []), *cases.source_arguments, *["--public-only"] * public_only]
        return command_line(
            [*PROGRAM, "verify", *where, "--target", ",".join(failure.targets), "-k", pattern_for(failure.case.id)]
        )

    if watch and (outputs.write_known_failures or (port or "").startswith(RELEASE_PREFIX)):
        raise click.UsageError("--watch needs a port's sources, and writes no known-failures file.")
    suite, notes = cases.without_slow(keep_slow=slow or not watch)
    known = load_known_failures(known_failures, cases.whole)
    outputs.clear()
    with opened(port, targets or list(TARGETS), all_required=bool(targets)) as (under_test, toolchain):
        session = Session(suite, known, toolchain, timeout, public_only)
        if not watch:
            status = outputs.publish(Report(session.verify(under_test), rerun))
        else:
            for _ in edits(under_test):
                start = time.monotonic()
                try:
                    outputs.clear()
                    outputs.publish(Report(session.verify(source_port(Path(port) if port else None), notes), rerun))
                except (ParityError, FileNotFoundError) as error:
                    click.echo(f"Error: {error}")
                click.echo(f"Took {time.monotonic() - start:.1f} s. Watching {under_test.folder}; Ctrl-C stops.\n")
                session.warm_up(under_test)
    sys.exit(status)
