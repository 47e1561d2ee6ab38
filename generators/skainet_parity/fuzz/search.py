"""Runs sequences on a compiled port until one disagrees, and shrinks that one."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass

from msgspec.structs import replace

from skainet_parity.base.errors import ParityError
from skainet_parity.base.progress import status, tracked
from skainet_parity.fixtures.model import Case
from skainet_parity.fuzz.drawing import draw
from skainet_parity.fuzz.sequence import Sequence
from skainet_parity.fuzz.shrinking import simpler
from skainet_parity.fuzz.wire import line_of
from skainet_parity.kotlin.emit.kotlin import fuzz_driver
from skainet_parity.kotlin.emit.plan import Kind
from skainet_parity.kotlin.toolchain.cache import digest
from skainet_parity.kotlin.toolchain.toolchain import Toolchain
from skainet_parity.kotlin.verify.execute import launch
from skainet_parity.kotlin.verify.ports import Port
from skainet_parity.kotlin.verify.session import build_and_run

_SEQUENCES_PER_LAUNCH = 2_000
_CANDIDATES_PER_LAUNCH = 200
_VERDICT = re.compile(r"##fuzz (ok|wrong)(.*)")


@dataclass(frozen=True)
class Finding:
    target: str
    number: int
    size_before: int
    case: Case
    message: str


class Fuzzer:
    """Compiles once for each target. The sequences then reach the port as input."""

    def __init__(self, port: Port, toolchain: Toolchain, hazards: bool, timeout: float) -> None:
        toolchain.prepare()
        self._processes = toolchain.processes
        self._hazards = hazards
        self._timeout = timeout
        self.built = build_and_run(port, fuzz_driver, lambda _, built: built, toolchain)

    def search(self, seed: int, sequences: int) -> Finding | None:
        stream = draw(seed, self._hazards)
        for start in tracked(range(0, sequences, _SEQUENCES_PER_LAUNCH), "Fuzzing"):
            drawn = list(itertools.islice(stream, min(_SEQUENCES_PER_LAUNCH, sequences - start)))
            lines = [line_of(case) for _, case in drawn]
            for target in self.built:
                if wrong := self._first_wrong(target, lines):
                    index, message = wrong
                    sequence, message = self._shrunk(target, drawn[index][0], message)
                    case = sequence.case(self._hazards)
                    assert case
                    why = f"Found on {target} by fuzzing with seed {seed}, and shrunk."
                    case = replace(case, id=f"fuzz-{digest(line_of(case))[:8]}", why=why)
                    return Finding(target, start + index + 1, drawn[index][1].size, case, message)
        return None

    def _shrunk(self, target: str, sequence: Sequence, message: str) -> tuple[Sequence, str]:
        status(f"{target}: shrinking a disagreement")
        while simplest := next(self._still_wrong(target, simpler(sequence)), None):
            sequence, message = simplest
        return sequence, message

    def _still_wrong(self, target: str, candidates: list[Sequence]) -> Iterator[tuple[Sequence, str]]:
        for start in range(0, len(candidates), _CANDIDATES_PER_LAUNCH):
            chunk = candidates[start : start + _CANDIDATES_PER_LAUNCH]
            valid = [(each, case) for each in chunk if (case := each.case(self._hazards))]
            if wrong := self._first_wrong(target, [line_of(case) for _, case in valid]):
                yield valid[wrong[0]][0], wrong[1]

    def _first_wrong(self, target: str, lines: list[str]) -> tuple[int, str] | None:
        driver = [f"{Kind.API.package}.ParityFuzzTest"]
        ending = launch(
            self.built[target], driver, [], self._processes, self._timeout, "".join(f"{x}\n" for x in lines)
        )
        verdicts = _VERDICT.findall(ending.output)
        if verdicts and verdicts[-1][0] == "wrong":
            details = verdicts[-1][1].strip().split("\t")
            return len(verdicts) - 1, "\n".join(details[1:] or details)
        if len(verdicts) == len(lines):
            return None
        if "testStarted" not in ending.output or "testFinished" in ending.output:
            raise ParityError(f"On {target}, {len(verdicts)} of {len(lines)} sequences ran:\n{ending.output[-2000:]}")
        return len(verdicts), ending.stopped_because or f"crashed: {ending.crash()}"
