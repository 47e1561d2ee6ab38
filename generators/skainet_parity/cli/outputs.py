"""The forms in which `verify` and `report` publish a run."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from skainet_parity.base.errors import ParityError
from skainet_parity.base.files import ensure_replaceable, write_whole
from skainet_parity.cli import options
from skainet_parity.cli.options import PATH, Selection

if TYPE_CHECKING:
    from skainet_parity.reports.report import Report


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

    def publish(self, report: "Report", cases: Selection | None = None) -> int:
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


class Publishing(click.Command):
    """A command with `output_options`."""


output_options = options.gathered(
    "outputs",
    Outputs,
    click.option("--junit", type=PATH, help="Also write the results as JUnit XML."),
    click.option("--html", type=PATH, help="Also write the results as one HTML page."),
    click.option("--write-known-failures", type=PATH, help="Write this run's failures to a new known-failures file."),
)
