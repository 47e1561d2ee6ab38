"""The commands that report on a port."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from skainet_parity.base.contract import TARGETS
from skainet_parity.base.errors import ParityError
from skainet_parity.base.files import ensure_replaceable, write_whole
from skainet_parity.cli import options
from skainet_parity.cli.options import PATH, PROGRAM, Selection

if TYPE_CHECKING:
    from skainet_parity.reports.report import Report
    from skainet_parity.results.model import Failure
    from skainet_parity.toolchain.toolchain import Toolchain
    from skainet_parity.verify.ports import Port


@dataclass(frozen=True)
class Outputs:
    junit: Path | None
    html: Path | None
    write_known_failures: Path | None

    def clear(self) -> None:
        """Before the work: refuse files that are not ours, and leave no old report to be taken for this run's."""
        chosen = [path.resolve() for path in (self.junit, self.html, self.write_known_failures) if path]
        if len(set(chosen)) < len(chosen):
            raise ParityError("--junit, --html and --write-known-failures each need a file of their own.")
        if self.write_known_failures and self.write_known_failures.exists():
            raise ParityError(
                f"{self.write_known_failures}: it exists, and belongs to the port. Write a new file, and compare."
            )
        reports = [path for path in (self.junit, self.html) if path]
        for path in reports:
            ensure_replaceable(path)
        for path in reports:
            path.resolve().unlink(missing_ok=True)

    def publish(self, report: "Report") -> int:
        from importlib.metadata import version

        from skainet_parity.reports import junit, known_failures, terminal

        report = replace(
            report, run=replace(report.run, tools={"skainet-parity": version("skainet-parity")} | report.run.tools)
        )
        click.echo("\n".join(terminal.lines(report)))
        for problem in report.run.problems:
            click.echo(f"Error: {problem}", err=True)
        if self.junit:
            write_whole({self.junit: junit.xml(report)})
        if self.html:
            from skainet_parity.reports import html

            write_whole({self.html: html.page(report)})
        if self.write_known_failures and not report.run.problems:
            write_whole({self.write_known_failures: known_failures.text(report)})
            click.echo(
                f"Wrote {self.write_known_failures}. Put each real reason in it, and pass it as --known-failures."
            )
        return report.run.exit_status


_outputs = options.gathered(
    "outputs",
    Outputs,
    click.option("--junit", type=PATH, help="Also write the results as JUnit XML."),
    click.option("--html", type=PATH, help="Also write the results as one HTML page."),
    click.option("--write-known-failures", type=PATH, help="Write this run's failures to a new known-failures file."),
)
_public_only = click.option("--public-only", is_flag=True, help="Count the tests of internals as not applicable.")


@contextmanager
def opened(port: str | None, targets: list[str], all_required: bool) -> Iterator[tuple["Port", "Toolchain"]]:
    from skainet_parity.toolchain.toolchain import Toolchain
    from skainet_parity.verify.ports import RELEASE_PREFIX, release_port, source_port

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
@_public_only
@options.selection
@options.known_failures
@_outputs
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
    from skainet_parity.reports.report import Report, command_line, pattern_for
    from skainet_parity.verify.ports import RELEASE_PREFIX, source_port
    from skainet_parity.verify.session import Session, edits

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


@click.command()
@click.argument("folder", metavar="DIR", type=PATH)
@click.option("--slow", is_flag=True, help="Expect the slow cases too, as after `generate --slow`.")
@_public_only
@options.selection
@options.known_failures
@_outputs
def report(
    folder: Path, slow: bool, public_only: bool, cases: Selection, known_failures: Path | None, outputs: Outputs
) -> None:
    """Report on a Gradle build, from its JUnit XML."""
    from skainet_parity.fixtures.known_failures import load_known_failures
    from skainet_parity.reports.report import Report, command_line
    from skainet_parity.results.gradle import read_results, run_of

    results, tasks = read_results(folder)
    known = load_known_failures(known_failures, cases.whole, results)
    outputs.clear()
    run = run_of(folder, results, cases.whole, cases.chosen, known, slow, public_only)

    def rerun(failure: "Failure") -> str:
        function = next(test.function for test in run.tests if test.case is failure.case)
        return command_line(
            ["./gradlew", *(w for t in failure.targets for w in (tasks[t], "--tests", f"*.{function}"))]
        )

    sys.exit(outputs.publish(Report(run, rerun)))
