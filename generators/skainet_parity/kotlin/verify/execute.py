"""Runs compiled tests, and survives a port that hangs or crashes."""

import subprocess
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from skainet_parity.kotlin.emit.plan import KotlinTest, TestKey
from skainet_parity.kotlin.results import teamcity
from skainet_parity.kotlin.results.model import Outcome, Result
from skainet_parity.kotlin.toolchain.cache import scratch
from skainet_parity.kotlin.toolchain.processes import Command, Processes, kill_tree
from skainet_parity.kotlin.toolchain.resident import Residents

_MAX_OUTPUT_BYTES = 256 * 2**20
_MAX_CRASHES = 25
_NATIVE_TESTS_PER_LAUNCH = 150  # Their names go on the command line, which holds 32,767 characters on Windows.
_PROGRESS = (b"##teamcity[testFinished", b"##fuzz ")
_RESIDENT_IS_IDLE = b"##teamcity[runFinished"


@dataclass(frozen=True)
class Built:
    target: str
    command: Command
    """It runs the tests that its further arguments choose."""
    classpath: Sequence[Path] = ()
    residents: Residents | None = None
    """JVMs that load the classpath anew for each run, in place of the command."""


@dataclass(frozen=True)
class Ending:
    output: str
    status: int
    stopped_because: str = ""

    def crash(self) -> str:
        said = teamcity.other_output(self.output).splitlines()
        said = said if len(said) <= 12 else [*said[:6], "...", *said[-6:]]
        return "\n".join([f"the process ended with status {self.status}", *(line[:300] for line in said)])


def feed(built: Built, test: str, stdin: str, processes: Processes, timeout: float) -> Ending:
    """Run one test, named as `package.Class.function`, that reads standard input."""
    return _launch(built, [test], stdin, processes, timeout)


def _launch(built: Built, tests: Sequence[str], stdin: str, processes: Processes, timeout: float) -> Ending:
    """`timeout` is the time that any one test may take."""
    with scratch() as folder:
        chosen, log = folder / "tests", folder / "output"
        chosen.write_bytes("\n".join(tests).encode())
        if built.residents and not stdin:
            with built.residents.serving("\0".join(map(str, [chosen, *built.classpath]))) as (process, log):
                return _supervise(process, log, timeout)
        native = ["--ktest_logger=TEAMCITY", "--ktest_no_exit_code", f"--ktest_filter={':'.join(tests)}"]
        command = [*built.command, *(native if built.target == "native" else [chosen])]
        (folder / "input").write_bytes(stdin.encode())
        # Files, not pipes: Node writes to a file at once on every system, so a hang loses no report.
        with (
            (folder / "input").open("rb") as source,
            log.open("wb") as sink,
            processes.started(command, stdin=source, stdout=sink, stderr=subprocess.STDOUT, cwd=folder) as process,
        ):
            return _supervise(process, log, timeout)


def _supervise(process: "subprocess.Popen[bytes]", log: Path, timeout: float) -> Ending:
    output, stopped_because = bytearray(), ""
    deadline = time.monotonic() + timeout
    with log.open("rb") as growing:
        while True:
            status = process.poll()
            old = len(output)
            output += growing.read(_MAX_OUTPUT_BYTES + 1 - old)
            # A sign may have come in two reads.
            if any(output.find(sign, max(old - len(sign) + 1, 0)) >= 0 for sign in _PROGRESS):
                deadline = time.monotonic() + timeout
            if len(output) > _MAX_OUTPUT_BYTES:
                stopped_because = f"printed more than {_MAX_OUTPUT_BYTES // 2**20} MiB"
            elif status is not None or (_RESIDENT_IS_IDLE in output[-100:] and output.endswith(b"\n")):
                return Ending(output.decode(errors="replace"), status or 0)
            elif time.monotonic() > deadline:
                stopped_because = f"timed out after {timeout:g} s (see --timeout)"
            if stopped_because:
                kill_tree(process)
                return Ending(output.decode(errors="replace"), process.wait(), stopped_because)
            time.sleep(0.01)


def run_tests(
    built: Built, tests: Sequence[KotlinTest], processes: Processes, timeout: float, lanes: int = 1
) -> tuple[dict[TestKey, Result], str | None]:
    """Run these of the built tests, in so many processes. Returns the results, and why they are incomplete, if so."""
    with ThreadPoolExecutor(lanes) as pool:
        shares = [pool.submit(_run_share, built, tests[lane::lanes], processes, timeout) for lane in range(lanes)]
    results = {key: result for share in shares for key, result in share.result()[0].items()}
    problem = next(filter(None, (share.result()[1] for share in shares)), None)
    return results, problem and f"{len(results)} of the {len(tests)} generated tests ran, and {problem}"


def _run_share(
    built: Built, tests: Sequence[KotlinTest], processes: Processes, timeout: float
) -> tuple[dict[TestKey, Result], str | None]:
    """After a crash, a new process takes the other tests."""
    results: dict[TestKey, Result] = {}
    most = _NATIVE_TESTS_PER_LAUNCH if built.target == "native" else None
    crashes = 0
    while chosen := {test.key: test for test in [test for test in tests if test.key not in results][:most]}:
        if crashes == _MAX_CRASHES:
            return results, f"the port crashed {_MAX_CRASHES} times"
        names = [f"{test.qualified_class}.{test.function}" for test in chosen.values()]
        ending = _launch(built, names, "", processes, timeout)
        transcript = teamcity.read(ending.output)
        for key, result in transcript.finished:
            if key in results or key not in chosen:
                return results, f"the test {key[1]} ran twice, or was not chosen"
            results[key] = result
        if transcript.unfinished in chosen and transcript.unfinished is not None:
            case_id = chosen[transcript.unfinished].case.id
            cause = ending.stopped_because or f"crashed: {ending.crash()}"
            results[transcript.unfinished] = Result(Outcome.ERRORED, f"Case {case_id} {cause}")
            if ending.stopped_because:
                return results, f"the port was stopped in case {case_id}, which {cause}"
            crashes += 1
        elif ending.status or not chosen.keys() <= results.keys():
            cause = ending.stopped_because or ending.crash()
            if not results and "##teamcity" not in ending.output:
                return results, f"{built.command[0]} could not start the tests: {cause}"
            return results, cause
    return results, None
