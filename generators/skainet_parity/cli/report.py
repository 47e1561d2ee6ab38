"""The command that reports on a Gradle build."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from skainet_parity.cli import options
from skainet_parity.cli.options import PATH, Selection
from skainet_parity.cli.outputs import Outputs, output_options

if TYPE_CHECKING:
    from skainet_parity.kotlin.results.model import Failure


@click.command()
@click.argument("folder", metavar="DIR", type=PATH)
@click.option("--slow", is_flag=True, help="Expect the slow cases too, as after `generate --slow`.")
@options.public_only
@options.selection
@options.known_failures
@output_options
def report(
    folder: Path, slow: bool, public_only: bool, cases: Selection, known_failures: Path | None, outputs: Outputs
) -> None:
    """Report on a Gradle build, from its JUnit XML."""
    from skainet_parity.fixtures.known_failures import load_known_failures
    from skainet_parity.kotlin.results.gradle import read_results, run_of
    from skainet_parity.reports.report import Report, command_line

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
