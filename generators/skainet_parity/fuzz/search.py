"""Runs sequences on a compiled port until one disagrees, and shrinks that one."""

import re
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from msgspec.structs import replace

from skainet_parity.base.errors import ParityError
from skainet_parity.base.metrics import READINGS
from skainet_parity.base.progress import status, tracked
from skainet_parity.fixtures.model import Case
from skainet_parity.fuzz.drawing import draw
from skainet_parity.fuzz.sequence import Sequence
from skainet_parity.fuzz.shrinking import simpler
from skainet_parity.fuzz.wire import line_of
from skainet_parity.kotlin.api import Names
from skainet_parity.kotlin.emit.kotlin import fuzz_driver
from skainet_parity.kotlin.emit.plan import Kind
from skainet_parity.kotlin.emit.ways import readings_for, readings_in
from skainet_parity.kotlin.toolchain.cache import digest
from skainet_parity.kotlin.toolchain.toolchain import Toolchain
from skainet_parity.kotlin.verify.build import build
from skainet_parity.kotlin.verify.execute import feed
from skainet_parity.kotlin.verify.ports import Port
from skainet_parity.kotlin.verify.session import build_and_run

_FIRST_LAUNCH = 1_000  # Most faults show early. Later launches are longer, since each must warm up.
_SEQUENCES_PER_LAUNCH = 3_000
_CANDIDATES_PER_LAUNCH = 200
_DRIVER = f"{Kind.API.package}.ParityFuzzTest.sequences"
_LINES_FOR_TOOLS = 2  # A failure's message starts with its case and its wrong answers as tokens.
_VERDICT = re.compile(r"##fuzz (ok|wrong)(.*)")


@dataclass(frozen=True)
class Finding:
    target: str
    number: int
    size_before: int
    case: Case
    message: str


class _Trial(NamedTuple):
    sequence: Sequence
    line: str


class _Wrong(NamedTuple):
    target: str
    trial: _Trial
    message: str


class Fuzzer:
    """Compiles once for each target. The sequences then reach the port as input."""

    def __init__(self, port: Port, names: Names, toolchain: Toolchain, hazards: bool, timeout: float) -> None:
        toolchain.prepare()
        self._names = names
        self._processes = toolchain.processes
        self._hazards = hazards
        self._timeout = timeout
        self.built = build_and_run(
            [target for target in toolchain.targets if port.has(target)],
            lambda target: build(port, fuzz_driver(target, names), target, toolchain),
            lambda _, built: built,
        )

    def search(self, seed: int, sequences: int) -> Finding | None:
        """The port runs some sequences while the next are drawn."""
        stream = islice(self._trials(draw(seed, self._hazards, tuple(readings_in(self._names)))), sequences)
        trials = list(islice(stream, _FIRST_LAUNCH))
        runner = ThreadPoolExecutor(1)
        try:
            for start in tracked([0, *range(_FIRST_LAUNCH, sequences, _SEQUENCES_PER_LAUNCH)], "Fuzzing"):
                running, upcoming = runner.submit(self._first_wrong, self.built, trials), []
                for trial in islice(stream, _SEQUENCES_PER_LAUNCH):
                    upcoming.append(trial)
                    if running.done() and running.result():
                        break
                if wrong := running.result():
                    return self._finding(seed, start + trials.index(wrong.trial) + 1, wrong)
                trials = upcoming
        finally:
            runner.shutdown(wait=False)  # Leaving the toolchain's `with` block ends what it may still wait for.
        return None

    def _finding(self, seed: int, number: int, first: _Wrong) -> Finding:
        shrunk = self._shrunk(first)
        before, case = (wrong.trial.sequence.case(self._hazards) for wrong in (first, shrunk))
        assert before and case
        why = f"Found on {first.target} by fuzzing with seed {seed}, and shrunk."
        case = replace(case, id=f"fuzz-{digest(line_of(case, READINGS))[:8]}", why=why)
        return Finding(first.target, number, before.size, case, shrunk.message)

    def _trials(self, sequences: Iterable[Sequence]) -> Iterator[_Trial]:
        """Those that stay at the chosen level, and that the port has the names to run."""
        for sequence in sequences:
            case = sequence.case(self._hazards)
            if case and (readings := set(readings_for(case, self._names)).intersection(sequence.readings)):
                yield _Trial(sequence, line_of(case, readings))

    def _shrunk(self, wrong: _Wrong) -> _Wrong:
        status(f"{wrong.target}: shrinking a disagreement")
        candidates = self._trials(simpler(wrong.trial.sequence))
        while trials := list(islice(candidates, _CANDIDATES_PER_LAUNCH)):
            if still_wrong := self._first_wrong([wrong.target], trials):
                wrong = still_wrong
                candidates = self._trials(simpler(wrong.trial.sequence))
        return wrong

    def _first_wrong(self, targets: Iterable[str], trials: list[_Trial]) -> _Wrong | None:
        return next(filter(None, (self._run(target, trials) for target in targets)), None)

    def _run(self, target: str, trials: list[_Trial]) -> _Wrong | None:
        lines = "".join(f"{trial.line}\n" for trial in trials)
        ending = feed(self.built[target], _DRIVER, lines, self._processes, self._timeout)
        verdicts = _VERDICT.findall(ending.output)
        if verdicts and verdicts[-1][0] == "wrong":
            details = verdicts[-1][1].strip().split("\t")
            return _Wrong(target, trials[len(verdicts) - 1], "\n".join(details[_LINES_FOR_TOOLS:] or details))
        if len(verdicts) == len(trials):
            return None
        if "testStarted" not in ending.output or "testFinished" in ending.output:
            raise ParityError(f"On {target}, {len(verdicts)} of {len(trials)} sequences ran:\n{ending.output[-2000:]}")
        return _Wrong(target, trials[len(verdicts)], ending.stopped_because or f"crashed: {ending.crash()}")
