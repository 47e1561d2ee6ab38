"""Child processes that do not outlive the command."""

import subprocess
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil

Command = Sequence[str | Path]


class Processes:
    """Starts processes from any thread. `close` ends them all, and lets no more start."""

    def __init__(self) -> None:
        self._running: set[subprocess.Popen[bytes]] = set()
        self._lock = threading.Lock()
        self._closed = False

    @contextmanager
    def started(self, command: Command, **options: Any) -> Iterator["subprocess.Popen[bytes]"]:
        with self._lock:
            if self._closed:
                raise InterruptedError
            options.setdefault("stdin", subprocess.DEVNULL)
            process: subprocess.Popen[bytes] = subprocess.Popen(list(map(str, command)), **options)
            self._running.add(process)
        with process:
            try:
                yield process
            finally:
                _kill_tree(process)
                with self._lock:
                    self._running.discard(process)

    def run(self, command: Command, **options: Any) -> tuple[int, str]:
        """The exit status, and both streams as one text."""
        with self.started(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options) as process:
            output, _ = process.communicate()
        return process.returncode, output.decode(errors="replace")

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for process in self._running:
                _kill_tree(process)


def _kill_tree(process: "subprocess.Popen[bytes]") -> None:
    if process.poll() is not None:
        return
    with suppress(psutil.Error):
        children = psutil.Process(process.pid).children(recursive=True)
        process.kill()
        for child in children:
            with suppress(psutil.Error):
                child.kill()
