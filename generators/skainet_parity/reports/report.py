"""What every form of report says."""

import glob
import os
import shlex
import subprocess
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from skainet_parity.base.text import counted, printable
from skainet_parity.kotlin.results.model import Failure, Outcome, Run

if TYPE_CHECKING:
    from skainet_parity.faults.diagnosis import Diagnosis


@dataclass(frozen=True)
class Report:
    run: Run
    rerun: Callable[[Failure], str]
    """The command that runs just this case again."""

    @cached_property
    def diagnoses(self) -> "list[Diagnosis]":
        if not self.run.failures:
            return []
        from skainet_parity.faults.diagnosis import diagnose  # A green run need not load the catalogue.

        return diagnose(self.run, self.wrong_fixtures)

    @cached_property
    def wrong_fixtures(self) -> dict[str, str]:
        """By case id, why the reference fails a failed case too."""
        if not self.run.failures:
            return {}
        from skainet_parity.oracles.check import against_reference

        cases = (failure.case for failure in self.run.failures if failure.is_wrong)
        return {case.id: problem for case in cases if (problem := next(against_reference(case), None))}

    @property
    def verdict(self) -> str:
        run = self.run
        word = ("PASSED", "FAILED", "INCOMPLETE")[run.exit_status]
        total = sum((run.totals(target) for target in run.results), Counter[Outcome]())
        cases = len({test.case.id for test in run.tests})
        stale = f"; {counted(len(run.stale_entries), 'known failure')} passed" if run.stale_entries else ""
        scope = f"{counted(len(run.tests), 'test')} of {counted(cases, 'case')} on {', '.join(run.results)}"
        return f"{word}: {scope}: {tally(total)}{stale}."

    def wrong_fixture_lines(self) -> Iterator[str]:
        for case_id, problem in self.wrong_fixtures.items():
            yield f"The fixture {printable(case_id)} is wrong itself: {problem}"

    def stale_lines(self) -> Iterator[str]:
        for case_id, targets in self.run.stale_entries.items():
            yield f"{printable(case_id)} is a known failure, but passed on {', '.join(targets)}. Update its entry."

    def bit_lines(self) -> list[str]:
        differences = self.run.bit_differences
        if len(self.run.compared_targets) < 2:
            return []
        if not differences:
            return [f"The values are bit for bit the same on {', '.join(self.run.compared_targets)}."]
        return [f"The bits differ between targets in {counted(len(differences), 'value')}:"] + [
            f"{printable(case.id)}, step {step}, {reading}: " + ", ".join(f"{t} {a}" for t, a in answers.items())
            for case, step, reading, answers in differences
        ]


def tally(outcomes: Counter[Outcome]) -> str:
    return ", ".join(f"{outcomes[outcome]:,} {outcome.value}" for outcome in Outcome if outcomes[outcome])


def cell(outcomes: Counter[Outcome]) -> str:
    """A tally that is short enough for the matrix."""
    return tally(outcomes).replace(Outcome.NOT_APPLICABLE.value, "n/a").replace(Outcome.KNOWN.value, "known")


def command_line(words: Sequence[object]) -> str:
    texts = list(map(str, words))
    return subprocess.list2cmdline(texts) if os.name == "nt" else shlex.join(texts)


def pattern_for(case_id: str) -> str:
    """What to pass to -k. Control characters have no place in a command that is printed."""
    return case_id if case_id.isprintable() else "".join(c if c.isprintable() else "?" for c in glob.escape(case_id))
