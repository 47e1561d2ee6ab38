"""Runs compiled tests, and survives a port that hangs or crashes."""

import subprocess
import time
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from skainet_parity.kotlin.emit.plan import KotlinTest, TestKey
from skainet_parity.kotlin.results import teamcity
from skainet_parity.kotlin.results.model import Outcome, Result
from skainet_parity.kotlin.toolchain.cache import scratch
from skainet_parity.kotlin.toolchain.processes import Processes
from skainet_parity.kotlin.verify.build import Built

_MAX_OUTPUT_BYTES = 256 * 2**20
_MAX_CRASHES = 25
_PROGRESS = (b"##teamcity[testFinished", b"##fuzz ")


@dataclass(frozen=True)
class Ending:
    output: str
    status: int
    stopped_because: str = ""

    def crash(self) -> str:
        said = teamcity.other_output(self.output).splitlines()[-12:]
        return "\n".join([f"the process ended with status {self.status}", *(line[:300] for line in said)])


def launch(
    built: Built, classes: Iterable[str], done: Iterable[str], processes: Processes, timeout: float, stdin: str = ""
) -> Ending:
    """Run the command once. `timeout` is the time that any one test may take."""
    with scratch() as folder:
        for name, text in {"classes": "\n".join(classes), "done": "\n".join(done), "input": stdin}.items():
            (folder / name).write_bytes(text.encode())
        log = folder / "output"
        # Files, not pipes: Node writes to a file at once on every system, so a hang loses no report.
        with (folder / "input").open("rb") as source, log.open("wb") as sink:
            command = [*built.command, folder / "classes", folder / "done"]
            with processes.started(command, stdin=source, stdout=sink, stderr=subprocess.STDOUT, cwd=folder) as process:
                stopped_because = _supervise(process, log, timeout)
        with log.open("rb") as written:
            return Ending(written.read(_MAX_OUTPUT_BYTES).decode(errors="replace"), process.returncode, stopped_because)


def _supervise(process: "subprocess.Popen[bytes]", log: Path, timeout: float) -> str:
    deadline = time.monotonic() + timeout
    with log.open("rb") as growing:
        while process.poll() is None:
            news = growing.read()
            if any(sign in news for sign in _PROGRESS):
                deadline = time.monotonic() + timeout
            if time.monotonic() > deadline:
                return f"timed out after {timeout:g} s (see --timeout)"
            if growing.tell() > _MAX_OUTPUT_BYTES:
                return f"printed more than {_MAX_OUTPUT_BYTES // 2**20} MiB"
            time.sleep(0.01)
    return ""


def run_tests(
    built: Built, tests: Sequence[KotlinTest], processes: Processes, timeout: float
) -> tuple[dict[TestKey, Result], str | None]:
    """The results, and why they are incomplete if they are. After a crash, a new process takes the other tests."""
    by_key = {test.key: test for test in tests}
    classes = list(dict.fromkeys(test.qualified_class for test in tests))
    results: dict[TestKey, Result] = {}
    for _ in range(_MAX_CRASHES):
        done = [f"{by_key[key].class_name}.{by_key[key].function}" for key in results]
        ending = launch(built, classes, done, processes, timeout)
        transcript = teamcity.read(ending.output)
        for key, result in transcript.finished:
            if key in results or key not in by_key:
                return results, f"the test {key[1]} ran twice, or was not generated"
            results[key] = result
        if transcript.unfinished not in by_key or transcript.unfinished is None:
            return results, _shortfall(results, tests, ending)
        case_id = by_key[transcript.unfinished].case.id
        cause = ending.stopped_because or f"crashed: {ending.crash()}"
        results[transcript.unfinished] = Result(Outcome.ERRORED, f"Case {case_id} {cause}")
        if ending.stopped_because:
            return results, f"the port was stopped in case {case_id}, which {cause}"
        if len(results) == len(tests):
            return results, None
    return results, f"the port crashed {_MAX_CRASHES} times, so the other tests did not run"


def _shortfall(results: Collection[TestKey], tests: Sequence[KotlinTest], ending: Ending) -> str | None:
    if len(results) == len(tests) and ending.status == 0:
        return None
    return f"{len(results)} of the {len(tests)} generated tests ran, and {ending.stopped_because or ending.crash()}"
