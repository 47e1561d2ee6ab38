"""The command that tests a port."""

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
from skainet_parity.cli import options
from skainet_parity.cli.options import PROGRAM, Selection
from skainet_parity.cli.outputs import Outputs, Publishing, output_options
from skainet_parity.faults.notes import Notes

if TYPE_CHECKING:
    from skainet_parity.kotlin.results.model import Failure, Run
    from skainet_parity.kotlin.toolchain.toolchain import Toolchain
    from skainet_parity.kotlin.verify.ports import Port
    from skainet_parity.kotlin.verify.session import Session

_DEFAULT_TIMEOUT = 60


@contextmanager
def opened(
    port: str | None, targets: list[str], all_required: bool, watching: bool = False
) -> Iterator[tuple["Port", "Toolchain"]]:
    from skainet_parity.kotlin.toolchain.toolchain import Toolchain
    from skainet_parity.kotlin.verify.ports import release_port, release_version, source_port

    if port == "":  # As from an unset variable: the bundled port would pass in its place.
        raise ParityError("--port is empty.")
    version = release_version(port)
    with Toolchain(targets, for_release=version is not None, watching=watching) as toolchain:
        if version is None:
            yield source_port(Path(port) if port else None), toolchain
        else:
            yield release_port(version, targets, all_required, toolchain.maven), toolchain


@dataclass(frozen=True)
class _Request:
    port: str | None
    targets: list[str]
    timeout: float
    gradle: bool
    partial: bool
    public_only: bool
    watch: bool
    slow: bool
    known_failures: Path | None


@click.command(cls=Publishing)
@options.gathered(
    "request",
    _Request,
    options.port(default_targets=",".join(TARGETS), default_timeout=_DEFAULT_TIMEOUT),
    click.option("--gradle", is_flag=True, help="Run in the checkout's own build, with its tensors and targets."),
    click.option("--partial", is_flag=True, help="Accept a port that lacks required names, and test the rest."),
    options.public_only,
    click.option("--watch", is_flag=True, help="Run again after each edit of the port, fixtures or known failures."),
    click.option("--slow", is_flag=True, help="With --watch, include the cases that are tagged slow."),
    options.known_failures,
)
@options.selection
@output_options
def verify(request: _Request, cases: Selection, outputs: Outputs) -> None:
    """Compile the tests with a port, and run them on each target."""
    from skainet_parity.kotlin.verify.ports import release_version

    is_release = release_version(request.port) is not None
    if request.watch and (outputs.write_known_failures or is_release or request.gradle):
        raise click.UsageError("--watch needs a port's sources on the light host, and writes no known-failures file.")
    if request.gradle and (is_release or not request.port):
        raise click.UsageError("--gradle needs --port with a SKaiNET checkout.")
    if request.watch:
        _watch(request, cases, outputs)
    run = _run_in_gradle(request, cases) if request.gradle else _run_once(request, cases)
    sys.exit(_publish(run, request, cases, outputs, Notes()))


def _session(request: _Request, cases: Selection) -> "Session":
    from skainet_parity.fixtures.known_failures import load_known_failures
    from skainet_parity.kotlin.verify.session import Session

    chosen, _ = cases.without_slow(keep_slow=request.slow or not request.watch)
    return Session(cases.whole, chosen, load_known_failures(request.known_failures, cases.whole), request.timeout)


def _run_once(request: _Request, cases: Selection) -> "Run":
    session = _session(request, cases)
    with opened(request.port, request.targets or list(TARGETS), bool(request.targets)) as (port, toolchain):
        return session.verify(port, toolchain, request.public_only, request.partial)


def _run_in_gradle(request: _Request, cases: Selection) -> "Run":
    from skainet_parity.fixtures.known_failures import load_known_failures
    from skainet_parity.kotlin.emit.plan import plan
    from skainet_parity.kotlin.gradle.verify import compiled_classes, run_in_checkout
    from skainet_parity.kotlin.verify.survey import no_test_would_run, survey_checkout

    assert request.port
    checkout, suite = Path(request.port), cases.checked
    known = load_known_failures(request.known_failures, cases.whole)
    found = survey_checkout(checkout, request.public_only)
    if not plan(suite, found.names):
        raise no_test_would_run(found)
    run = run_in_checkout(checkout, suite, found.names, request.targets, known, request.timeout)
    if "jvm" in run.results and compiled_classes(checkout).is_dir():
        found = found.with_metrics_in([compiled_classes(checkout)])
    return found.described(run, request.partial)


def _watch(request: _Request, cases: Selection, outputs: Outputs) -> None:
    """Ends only by Ctrl-C, or by an error in the options."""
    from skainet_parity.base.resources import shipped
    from skainet_parity.kotlin.verify.build import warm_up
    from skainet_parity.kotlin.verify.ports import source_port
    from skainet_parity.kotlin.verify.watch import Watcher

    data = [shipped("fixtures"), *cases.fixtures, *filter(None, [request.known_failures])]
    with opened(request.port, request.targets or list(TARGETS), True, watching=True) as (first, toolchain):
        assert first.folder
        watcher = Watcher(first.folder, data)
        session: Session | None = _session(request, cases)
        notes = Notes()
        for data_changed in watcher.saves():
            start = time.monotonic()
            if data_changed:
                session = None
            try:
                outputs.clear()
                if not session:
                    cases = replace(cases)  # A copy has read nothing yet.
                    session = _session(request, cases)
                port = source_port(Path(request.port) if request.port else None)
                run = session.verify(port, toolchain, request.public_only, request.partial)
                if not watcher.is_current():
                    continue
                _publish(run, request, cases, outputs, notes)
            except (ParityError, FileNotFoundError) as error:
                if not watcher.was_complete():
                    continue
                click.echo(f"Error: {error}")
            click.echo(f"Took {time.monotonic() - start:.1f} s. Watching {first.folder}; Ctrl-C stops.\n")
            warm_up(first, toolchain)


def _publish(run: "Run", request: _Request, cases: Selection, outputs: Outputs, notes: Notes) -> int:
    from skainet_parity.reports.report import Report

    return outputs.publish(Report(run, lambda failure: _rerun(failure, request, cases), notes=notes), cases)


def _rerun(failure: "Failure", request: _Request, cases: Selection) -> str:
    """Keeps every option that bears on the case's verdict."""
    from skainet_parity.kotlin.gradle.targets import option_values
    from skainet_parity.reports.report import command_line, pattern_for

    targets = option_values(failure.targets) if request.gradle else failure.targets
    values = {
        "--port": request.port,
        "--known-failures": request.known_failures,
        "--timeout": None if request.timeout == _DEFAULT_TIMEOUT else f"{request.timeout:g}",
        "--target": ",".join(targets),
    }
    flags = {"--gradle": request.gradle, "--partial": request.partial, "--public-only": request.public_only}
    words = [word for option, value in values.items() if value for word in (option, value)]
    words += [flag for flag, given in flags.items() if given]
    return command_line([*PROGRAM, "verify", *words, *cases.source_arguments, "-k", pattern_for(failure.case.id)])
