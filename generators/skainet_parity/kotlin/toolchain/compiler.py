"""One JVM that serves all compiler calls of a run, so that the compiler is loaded and warmed up once."""

import itertools
import os
import subprocess
import sys
import threading
from collections.abc import Collection, Iterable, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

from skainet_parity.base.errors import ParityError
from skainet_parity.base.resources import cache_folder
from skainet_parity.kotlin.toolchain.cache import cached, digest, find, scratch
from skainet_parity.kotlin.toolchain.processes import CannotStartError, Command, Processes
from skainet_parity.kotlin.toolchain.programs import Program

JVM_COMPILER = "org.jetbrains.kotlin.cli.jvm.K2JVMCompiler"
JS_COMPILER = "org.jetbrains.kotlin.cli.js.K2JSCompiler"
WASM_COMPILER = "org.jetbrains.kotlin.cli.js.KotlinWasmCompiler"
NATIVE_COMPILER = "org.jetbrains.kotlin.cli.bc.K2Native"
# Java refuses two garbage collectors, and JAVA_TOOL_OPTIONS may name one.
NO_COLLECTOR = [f"-XX:-Use{name}GC" for name in ("Serial", "Parallel", "G1", "Z", "Shenandoah")]
# A run is too short for the optimising JIT to pay off.
COMPILER_JVM_OPTIONS = ["-XX:TieredStopAtLevel=1", "-XX:MaxRAMPercentage=60", "-Xss8m"]
COMPILER_JVM_OPTIONS += [*NO_COLLECTOR, "-XX:+UseParallelGC"]
# No -Xms, which would keep Java from starting where JAVA_TOOL_OPTIONS sets a lower maximum.
_SERVER_OPTIONS = [
    "-XX:InitialRAMPercentage=10",
    "-Xmn700m",
    "-XX:ReservedCodeCacheSize=256m",
    "-XX:MetaspaceSize=512m",
]
_SERVER_OPTIONS.append("-Xlog:disable")
if sys.platform == "linux":
    _SERVER_OPTIONS.append("-XX:+UseTransparentHugePages")
_ARCHIVE = "classes.jsa"


def classpath(entries: Iterable[Path]) -> str:
    return os.pathsep.join(map(str, entries))


def without_commas(path: Path) -> Path:
    """A path in the cache, from a server's working folder. Some options split at commas, which the cache's may hold."""
    return Path("../..", path.relative_to(cache_folder()))


class Setup(NamedTuple):
    java: Program
    jars: Sequence[Path]
    options: Sequence[str] = ()


class Reply(NamedTuple):
    exit_code: str
    """The name of Kotlin's ExitCode."""
    messages: str


class Compiler:
    """`archived` are the compilers whose classes later runs should map from an archive, which halves start-up."""

    def __init__(self, setup: Setup, archived: Collection[str], processes: Processes) -> None:
        self._java = setup.java.path
        self._resources = ExitStack()
        self._folder = self._resources.enter_context(scratch())
        self._unarchived = set(archived)
        # The JVM ignores an archive once a jar's time has changed.
        files = [f"{path} {path.stat().st_mtime_ns}" for path in [self._java.resolve(), *setup.jars]]
        self._archive, widest = (
            f"class-archives/{digest(setup.java.version, *files, *sorted(compilers))}"
            for compilers in (archived, (JVM_COMPILER, JS_COMPILER, WASM_COMPILER))
        )
        options = [*COMPILER_JVM_OPTIONS, *_SERVER_OPTIONS, *setup.options]
        archive = (find(widest) or find(self._archive)) if archived else None
        self._is_recording = bool(archived) and not archive
        if archive:
            options.append(f"-XX:SharedArchiveFile={archive / _ARCHIVE}")
        elif archived:
            options.append(f"-XX:ArchiveClassesAtExit={_ARCHIVE}")
        log = self._resources.enter_context((self._folder / "server.log").open("wb"))
        command: Command = [self._java, *options, "-cp", classpath(setup.jars), "parity.CompileServer"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": log, "bufsize": 0}
        self._process = self._resources.enter_context(processes.started(command, cwd=self._folder, **pipes))
        self._numbers = itertools.count()
        self._waiting: dict[str, Future[str]] = {}
        self._said: list[str] = []
        self._lock = threading.Lock()
        self._is_ready = self.has_ended = False
        threading.Thread(target=self._read_answers, daemon=True).start()

    def compile(self, compiler: str, arguments: Command) -> Reply:
        """Calls from several threads run side by side."""
        assert self._process.stdin
        answer: Future[str] = Future()
        with self._lock:
            number = str(next(self._numbers))
            request = self._folder / number
            request.write_text("\0".join(map(str, [compiler, *arguments])), encoding="utf-8")
            self._waiting[number] = answer
            self._unarchived.discard(compiler)
            if self.has_ended:
                answer.set_result("")
            with suppress(OSError):  # If the server has ended, the reader answers.
                self._process.stdin.write(f"{number}\n".encode())
        if exit_code := answer.result():
            return Reply(exit_code, request.read_text(encoding="utf-8"))
        said = "\n".join([*self._said, (self._folder / "server.log").read_text("utf-8", "replace")]).strip()
        status = self._process.wait()
        if not self._is_ready:
            raise CannotStartError(self._java, f"{said}\nStarting the Kotlin compiler, it ended with status {status}.")
        raise ParityError(f"The Kotlin compiler's process, {self._java}, ended with status {status}.\n{said[-3000:]}")

    def _read_answers(self) -> None:
        assert self._process.stdout
        with suppress(OSError, ValueError):  # The pipe is closed under us when a run is interrupted.
            for raw in self._process.stdout:
                line = raw.decode(errors="replace").strip()
                number, _, exit_code = line.partition(" ")
                with self._lock:
                    if number in self._waiting:
                        self._waiting.pop(number).set_result(exit_code)
                    elif line == "ready":
                        self._is_ready = True
                    else:  # The JVM says on standard output why it cannot start.
                        self._said.append(line)
        with self._lock:
            self.has_ended = True
            for answer in self._waiting.values():
                answer.set_result("")

    def finish(self) -> None:
        """Let the JVM write its class archive, if this run has loaded all that belongs in it."""
        assert self._process.stdin
        if self._is_recording and not self._unarchived:
            self._process.stdin.close()
            written = self._folder / _ARCHIVE
            if self._process.wait() == 0 and written.exists():
                cached(self._archive, lambda draft: written.rename(draft / _ARCHIVE))

    def close(self) -> None:
        self._resources.close()
