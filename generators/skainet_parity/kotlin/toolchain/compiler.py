"""One JVM that serves all compiler calls of a run, so that the compiler is loaded and warmed up once."""

import itertools
import os
import subprocess
import sys
import threading
from collections.abc import Iterable, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from pathlib import Path

from skainet_parity.base.errors import ParityError
from skainet_parity.base.resources import cache_folder
from skainet_parity.kotlin.toolchain.cache import digest, scratch
from skainet_parity.kotlin.toolchain.processes import Command, Processes
from skainet_parity.kotlin.toolchain.programs import Program

JVM_COMPILER = "org.jetbrains.kotlin.cli.jvm.K2JVMCompiler"
JS_COMPILER = "org.jetbrains.kotlin.cli.js.K2JSCompiler"
WASM_COMPILER = "org.jetbrains.kotlin.cli.js.KotlinWasmCompiler"
# A run is too short for the optimising JIT to pay off.
COMPILER_JVM_OPTIONS = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:MaxRAMPercentage=60", "-Xss8m"]
_SERVER_OPTIONS = ["-Xms1g", "-Xmn700m", "-XX:ReservedCodeCacheSize=256m", "-XX:MetaspaceSize=512m", "-Xlog:disable"]
if sys.platform == "linux":
    _SERVER_OPTIONS.append("-XX:+UseTransparentHugePages")


def classpath(entries: Iterable[Path]) -> str:
    return os.pathsep.join(map(str, entries))


class Compiler:
    def __init__(self, java: Program, jars: Sequence[Path], targets: Sequence[str], processes: Processes) -> None:
        self._resources = ExitStack()
        self._folder = self._resources.enter_context(scratch())
        # The JVM maps the classes that an earlier run loaded from this archive, which halves its start-up.
        key = digest(str(java.path.resolve()), java.version, classpath(jars), *sorted(targets))
        self._archive = cache_folder() / "class-archives" / f"{key}.jsa"
        self._new_archive = None if self._archive.exists() else self._folder / "classes.jsa"
        sharing = (
            f"ArchiveClassesAtExit={self._new_archive}" if self._new_archive else f"SharedArchiveFile={self._archive}"
        )
        options = [*COMPILER_JVM_OPTIONS, *_SERVER_OPTIONS, f"-XX:{sharing}"]
        log = self._resources.enter_context((self._folder / "server.log").open("wb"))
        command: Command = [java.path, *options, "-cp", classpath(jars), "parity.CompileServer"]
        server = processes.started(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, bufsize=0)
        self._process = self._resources.enter_context(server)
        self._numbers = itertools.count()
        self._waiting: dict[bytes, Future[bytes]] = {}
        self._lock = threading.Lock()
        self._ended = False
        threading.Thread(target=self._read_answers, daemon=True).start()

    def compile(self, compiler: str, arguments: Command) -> str | None:
        """None on success, else the compiler's messages. Calls from several threads run side by side."""
        assert self._process.stdin
        answer: Future[bytes] = Future()
        with self._lock:
            number = str(next(self._numbers))
            request = self._folder / number
            request.write_text("\0".join(map(str, [compiler, *arguments])), encoding="utf-8")
            self._waiting[number.encode()] = answer
            if self._ended:
                answer.set_result(b"")
            with suppress(OSError):  # If the server has ended, the reader answers.
                self._process.stdin.write(f"{number} {request}\n".encode())
        status = answer.result()
        if not status:
            log = (self._folder / "server.log").read_text(encoding="utf-8", errors="replace")
            raise ParityError(f"The Kotlin compiler's process ended unexpectedly.\n{log[-3000:]}")
        return None if status == b"OK" else request.read_text(encoding="utf-8")

    def _read_answers(self) -> None:
        assert self._process.stdout
        with suppress(OSError, ValueError):  # The pipe is closed under us when a run is interrupted.
            for line in self._process.stdout:
                number, _, status = line.strip().partition(b" ")
                with self._lock:
                    if number in self._waiting:
                        self._waiting.pop(number).set_result(status)
        with self._lock:
            self._ended = True
            for answer in self._waiting.values():
                answer.set_result(b"")

    def finish(self) -> None:
        """Let a first run's JVM write its class archive."""
        assert self._process.stdin
        if self._new_archive:
            self._process.stdin.close()
            if self._process.wait() == 0 and self._new_archive.exists():
                self._archive.parent.mkdir(exist_ok=True)
                with suppress(OSError):  # On Windows, another run may have mapped its own by now.
                    self._new_archive.replace(self._archive)

    def close(self) -> None:
        self._resources.close()
