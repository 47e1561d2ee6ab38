"""Runs sequences on a compiled port until one disagrees, and shrinks that one."""

import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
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
from skainet_parity.kotlin.verify.execute import feed
from skainet_parity.kotlin.verify.ports import Port
from skainet_parity.kotlin.verify.session import build_and_run

_SEQUENCES_PER_LAUNCH = 2_000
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


class Trial(NamedTuple):
    sequence: Sequence
    case: Case
    line: str


class Fuzzer:
    """Compiles once for each target. The sequences then reach the port as input."""

    def __init__(self, port: Port, names: Names, toolchain: Toolchain, hazards: bool, timeout: float) -> None:
        toolchain.prepare()
        self._names = names
        self._processes = toolchain.processes
        self._hazards = hazards
        self._timeout = timeout
        self.built = build_and_run(port, lambda target: fuzz_driver(target, names), lambda _, built: built, toolchain)

    def search(self, seed: int, sequences: int) -> Finding | None:
        stream = self._trials(draw(seed, self._hazards, tuple(readings_in(self._names))))
        for start in tracked(range(0, sequences, _SEQUENCES_PER_LAUNCH), "Fuzzing"):
            trials = list(itertools.islice(stream, min(_SEQUENCES_PER_LAUNCH, sequences - start)))
            for target in self.built:
                if wrong := self._first_wrong(target, trials):
                    index, message = wrong
                    shrunk, message = self._shrunk(target, trials[index], message)
                    why = f"Found on {target} by fuzzing with seed {seed}, and shrunk."
                    case = replace(shrunk.case, id=f"fuzz-{digest(line_of(shrunk.case, READINGS))[:8]}", why=why)
                    return Finding(target, start + index + 1, trials[index].case.size, case, message)
        return None

    def _trials(self, sequences: Iterable[Sequence]) -> Iterator[Trial]:
        """Those that stay at the chosen level, and that the port has the names to run."""
        for sequence in sequences:
            if case := sequence.case(self._hazards):
                readings = set(readings_for(case, self._names)).intersection(sequence.readings)
                if readings:
                    yield Trial(sequence, case, line_of(case, readings))

    def _shrunk(self, target: str, trial: Trial, message: str) -> tuple[Trial, str]:
        status(f"{target}: shrinking a disagreement")
        candidates = self._trials(simpler(trial.sequence))
        while trials := list(itertools.islice(candidates, _CANDIDATES_PER_LAUNCH)):
            if wrong := self._first_wrong(target, trials):
                trial, message = trials[wrong[0]], wrong[1]
                candidates = self._trials(simpler(trial.sequence))
        return trial, message

    def _first_wrong(self, target: str, trials: list[Trial]) -> tuple[int, str] | None:
        lines = "".join(f"{trial.line}\n" for trial in trials)
        ending = feed(self.built[target], _DRIVER, lines, self._processes, self._timeout)
        verdicts = _VERDICT.findall(ending.output)
        if verdicts and verdicts[-1][0] == "wrong":
            details = verdicts[-1][1].strip().split("\t")
            return len(verdicts) - 1, "\n".join(details[_LINES_FOR_TOOLS:] or details)
        if len(verdicts) == len(trials):
            return None
        if "testStarted" not in ending.output or "testFinished" in ending.output:
            raise ParityError(f"On {target}, {len(verdicts)} of {len(trials)} sequences ran:\n{ending.output[-2000:]}")
        return len(verdicts), ending.stopped_because or f"crashed: {ending.crash()}"
