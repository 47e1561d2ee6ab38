"""The command that reports on a Gradle build."""

import sys
from pathlib import Path

import click

from skainet_parity.base.contract import ALL_TARGETS
from skainet_parity.cli import options
from skainet_parity.cli.options import PATH, Selection
from skainet_parity.cli.outputs import Outputs, Publishing, output_options


def _target_names(context: click.Context, parameter: click.Parameter, texts: tuple[str, ...]) -> list[str]:
    names = [name for text in texts for name in options.comma_list(context, parameter, text)]
    return [target for name in names for target in (ALL_TARGETS if name == "all" else [name])]


@click.command(cls=Publishing)
@click.argument("folder", metavar="DIR", type=PATH)
@click.option(
    "--target",
    "targets",
    multiple=True,
    callback=_target_names,
    metavar="LIST",
    help="Targets that must have results, such as jvm,js,linux-x64.",
)
@click.option(
    "--port", type=PATH, help="The sources that the results must not be older than. [default: DIR's checkout]"
)
@click.option("--full", is_flag=True, help="Expect more than the compact set, as after `generate --full`.")
@click.option("--slow", is_flag=True, help="Expect the slow cases too, as after `generate --slow`.")
@click.option("--partial", is_flag=True, help="Accept tests that lack required names, as after `generate --partial`.")
@options.public_only
@options.selection
@options.known_failures
@output_options
def report(
    folder: Path,
    targets: list[str],
    port: Path | None,
    full: bool,
    slow: bool,
    partial: bool,
    public_only: bool,
    cases: Selection,
    known_failures: Path | None,
    outputs: Outputs,
) -> None:
    """Report on a Gradle build, from its JUnit XML."""
    from skainet_parity.fixtures.known_failures import load_known_failures
    from skainet_parity.kotlin.gradle.generation import Demands
    from skainet_parity.kotlin.gradle.judge import BuildResults
    from skainet_parity.reports.report import Report, command_line

    build = BuildResults(folder, cases.whole, cases.checked, Demands(targets, port, full, slow, partial, public_only))
    run = build.run(load_known_failures(known_failures, cases.whole, build.targets))
    sys.exit(outputs.publish(Report(run, lambda failure: command_line(["./gradlew", *build.rerun(failure)])), cases))
