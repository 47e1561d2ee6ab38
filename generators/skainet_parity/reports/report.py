"""What every form of report says."""

import glob
import os
import shlex
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from importlib.metadata import version

from skainet_parity.base.contract import Level
from skainet_parity.base.text import counted, listed
from skainet_parity.faults.notes import Notes
from skainet_parity.kotlin.results.model import WRONG, Failure, Run
from skainet_parity.reports.causes import Cause, causes_of
from skainet_parity.reports.commit import commit_of
from skainet_parity.reports.coverage import Choice, gaps_of
from skainet_parity.reports.differences import Difference, compared_targets, differences_of
from skainet_parity.reports.standings import LEVEL_NAMES, Row, Standing, level_summaries, matrix_of, standings_of

ABOUT_HAZARDS = (
    "A hazard is input that SKaiNET does not specify, for which a port can return a plausible wrong number.",
    "`--level core` leaves hazards out, and `--write-known-failures FILE` records them.",
)


@dataclass(frozen=True)
class Report:
    run: Run
    rerun: Callable[[Failure], str]
    """The command that runs just this case again."""
    choice: Choice | None = None
    command: str = ""
    notes: Notes = field(default_factory=Notes)

    @property
    def word(self) -> str:
        return ("PASSED", "FAILED", "INCOMPLETE")[self.run.exit_status]

    @property
    def summary(self) -> str:
        """Such as "core: all 265 cases pass; hazards: 36 fail, 2 pass"."""
        parts = [f"{LEVEL_NAMES[level]}: {text}" for level, text in self.levels.items()]
        return "; ".join([*(parts or ["no case ran"]), *self.reservations])

    @property
    def reservations(self) -> list[str]:
        """What the verdict rests on besides the cases."""
        run = self.run
        counts = [
            (len(run.absent_required), "required name", "absent, accepted by --partial" if run.partial else "absent"),
            (len(run.mismatched), "name", "with another signature"),
            (len(run.stale_entries), "known failure", "passed"),
        ]
        return [f"{counted(number, noun)} {state}" for number, noun, state in counts if number]

    @property
    def verdict(self) -> str:
        return f"{self.word}: {self.summary}. On {', '.join(self.run.results)}."

    @cached_property
    def standings(self) -> list[Standing]:
        return standings_of(self.run)

    @cached_property
    def levels(self) -> dict[Level, str]:
        return level_summaries(self.standings)

    @cached_property
    def matrix(self) -> list[Row]:
        return matrix_of(self.run, self.standings)

    @cached_property
    def causes(self) -> list[Cause]:
        return causes_of(self.run, self.notes)

    def causes_at(self, level: Level) -> list[Cause]:
        return [cause for cause in self.causes if cause.level == level]

    @cached_property
    def gaps(self) -> list[str]:
        return gaps_of(self.run, self.standings, self.choice)

    @cached_property
    def differences(self) -> list[Difference]:
        return differences_of(self.run)

    @property
    def comparison(self) -> str | None:
        """How the targets' values compare, if anything can be said."""
        if self.differences:
            harmless = sum(each.harmless for each in self.differences)
            cases = len({each.case.id for each in self.differences})
            return (
                f"The targets differ in {counted(len(self.differences), 'value')} of {counted(cases, 'case')};"
                f" {harmless or 'none'} within the tolerance."
            )
        compared = compared_targets(self.run)
        return f"The values are bit for bit the same on {', '.join(compared)}." if len(compared) > 1 else None

    @property
    def objections(self) -> list[str]:
        """What fails the run besides its cases."""
        return [*self.name_objections, *self.stale_objections.values()]

    @property
    def name_objections(self) -> list[str]:
        run = self.run
        found = [f"{name} has another signature: {problem}" for name, problem in run.mismatched.items()]
        if run.absent_required and not run.partial:
            names = ", ".join(run.absent_required)
            found.insert(0, f"Required names are absent: {names}. --partial accepts a port that is not finished.")
        return found

    @property
    def stale_objections(self) -> dict[str, str]:
        return {
            case_id: f"{case_id} is a known failure, but passed on {', '.join(targets)}. Update or remove its entry."
            for case_id, targets in self.run.stale_entries.items()
        }

    @cached_property
    def remarks(self) -> list[str]:
        """Why cases fail the run though the known-failures file lists them."""
        ids = [
            failure.case.id
            for failure in self.run.failures
            if failure.case.id in self.run.known and any(result.outcome in WRONG for result in failure.every_result)
        ]
        if not ids:
            return []
        return [
            f"Listed as known, but not excused: {listed(ids, 3)}. An entry excuses only the answers that it records, on"
            " its targets, and one without answers excuses no crash."
        ]

    @cached_property
    def tools(self) -> dict[str, str]:
        return {"skainet-parity": version("skainet-parity")} | self.run.tools

    @property
    def tools_text(self) -> str:
        return ", ".join(f"{name} {number}" for name, number in self.tools.items())

    @cached_property
    def commit(self) -> str | None:
        return commit_of(self.run.folder) if self.run.folder else None


def command_line(words: Sequence[object]) -> str:
    texts = list(map(str, words))
    return subprocess.list2cmdline(texts) if os.name == "nt" else shlex.join(texts)


def pattern_for(case_id: str) -> str:
    """What to pass to -k. Control characters have no place in a command that is printed."""
    return case_id if case_id.isprintable() else "".join(c if c.isprintable() else "?" for c in glob.escape(case_id))
