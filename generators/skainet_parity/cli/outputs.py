"""The forms in which `verify` and `report` publish a run."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from skainet_parity.base.errors import ParityError
from skainet_parity.base.files import REPORT_MARK, carries, ensure_replaceable, write_whole
from skainet_parity.cli import options
from skainet_parity.cli.options import PATH, PROGRAM, Selection

if TYPE_CHECKING:
    from skainet_parity.reports.report import Report

_COMMAND_WORDS = "skainet_parity.command_words"


@dataclass(frozen=True)
class Outputs:
    verbose: bool
    junit: Path | None
    html: Path | None
    markdown: Path | None
    write_known_failures: Path | None

    @property
    def _job_summary(self) -> Path | None:
        """GitHub's file is shared by all the commands of a step, so it is added to and never replaced."""
        summary = os.environ.get("GITHUB_STEP_SUMMARY")
        is_summary = self.markdown and summary and self.markdown.resolve() == Path(summary).resolve()
        return self.markdown if is_summary else None

    def clear(self) -> None:
        """Before the work: leave no old report to be taken for this run's, and refuse files that are not ours."""
        reports = [path for path in (self.junit, self.html, self.markdown) if path and path != self._job_summary]
        for path in reports:
            if carries(path, REPORT_MARK):
                path.resolve().unlink()
        for path in reports:
            ensure_replaceable(path)
        chosen = [path.resolve() for path in (self.junit, self.html, self.markdown, self.write_known_failures) if path]
        if len(set(chosen)) < len(chosen):
            raise ParityError("--junit, --html, --markdown and --write-known-failures each need a file of their own.")
        if self.write_known_failures and self.write_known_failures.exists():
            raise ParityError(
                f"{self.write_known_failures}: it exists, and belongs to the port. Write a new file, and compare."
            )

    def publish(self, report: "Report", cases: Selection) -> int:
        from skainet_parity.reports import terminal
        from skainet_parity.reports.coverage import Choice
        from skainet_parity.reports.report import command_line

        choice = Choice(cases.whole, cases.chosen, has_shipped=cases.with_shipped or not cases.fixtures)
        report = replace(report, choice=choice, command=command_line(click.get_current_context().meta[_COMMAND_WORDS]))
        click.echo("\n".join(terminal.lines(report, self.verbose)))
        for problem in report.run.problems:
            click.echo(f"Error: {problem}", err=True)
        self._write(report)
        return report.run.exit_status

    def _write(self, report: "Report") -> None:
        """All files or none, so that an error here leaves no verdict behind either."""
        from skainet_parity.reports import html, junit, known_failures, markdown

        known = None if report.run.problems else self.write_known_failures
        forms = {self.junit: junit.xml, self.html: html.page, self.markdown: markdown.text, known: known_failures.text}
        write_whole({path: form(report) for path, form in forms.items() if path and path != self._job_summary})
        if self._job_summary:
            with self._job_summary.open("ab") as summary:
                summary.write(b"\n" + markdown.text(report))
        if known:
            click.echo(known_failures.advice(report, known))
        elif self.write_known_failures:
            click.echo(f"{self.write_known_failures} was not written, since the run is incomplete.", err=True)


_OPTIONS = (
    click.option("--verbose", is_flag=True, help="Give every failed case, and not only the smallest of each cause."),
    click.option("--junit", type=PATH, help="Also write the results as JUnit XML."),
    click.option("--html", type=PATH, help="Also write the results as one HTML page."),
    click.option("--markdown", type=PATH, help="Also write the short verdict, for a comment or a job summary."),
    click.option("--write-known-failures", type=PATH, help="Write this run's failures to a new known-failures file."),
)
output_options = options.gathered("outputs", Outputs, *_OPTIONS)


class Publishing(click.Command):
    """A command with `output_options`. It clears its outputs first, since even a mistyped option ends a run."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta[_COMMAND_WORDS] = [*PROGRAM, ctx.info_name, *args]
        completing = ctx.resilient_parsing
        if not completing and set(ctx.help_option_names).isdisjoint(args):
            ours = click.Command(None, params=[each for each in self.params if each.name in Outputs.__annotations__])
            found = ours.make_context(None, list(args), resilient_parsing=True, ignore_unknown_options=True)
            Outputs(**found.params).clear()
        return super().parse_args(ctx, args)
