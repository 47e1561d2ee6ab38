"""Processes that stay between the runs of a watch, so that they are warm."""

import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from skainet_parity.kotlin.toolchain.cache import scratch
from skainet_parity.kotlin.toolchain.processes import Command, Processes


class Residents:
    """As many as are asked for at once."""

    def __init__(self, command: Command, processes: Processes) -> None:
        self._command = command
        self._processes = processes
        self._all: list[_Resident] = []
        self._idle: list[_Resident] = []

    @contextmanager
    def serving(self, request: str) -> Iterator[tuple["subprocess.Popen[bytes]", Path]]:
        """A process at work on one line of input, and a file of its output since."""
        try:
            resident = self._idle.pop()
        except IndexError:
            self._all.append(resident := _Resident(self._command, self._processes))
        yield resident.serve(request)
        self._idle.append(resident)

    def close(self) -> None:
        for resident in self._all:
            resident.close()


class _Resident:
    def __init__(self, command: Command, processes: Processes) -> None:
        self._command = command
        self._processes = processes
        self._resources = ExitStack()
        self._process: subprocess.Popen[bytes] | None = None

    def serve(self, request: str) -> tuple["subprocess.Popen[bytes]", Path]:
        """If the process has ended, another starts."""
        if self._process is None or self._process.poll() is not None:
            self._start()
        assert self._process and self._process.stdin
        self._output.seek(0)  # The process shares this position.
        self._output.truncate()
        with suppress(OSError):  # If it could not start, its output and status say so.
            self._process.stdin.write(f"{request}\n".encode())
        return self._process, Path(self._output.name)

    def _start(self) -> None:
        self.close()
        folder = self._resources.enter_context(scratch())
        self._output = self._resources.enter_context((folder / "output").open("wb", buffering=0))
        streams = {"stdin": subprocess.PIPE, "stdout": self._output, "stderr": subprocess.STDOUT, "bufsize": 0}
        self._process = self._resources.enter_context(self._processes.started(self._command, cwd=folder, **streams))

    def close(self) -> None:
        self._resources.close()
