"""Child processes that do not outlive the command."""

import os
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil

from skainet_parity.base.errors import ParityError

Command = Sequence[str | Path]


class CannotStartError(ParityError):
    def __init__(self, program: str | Path, cause: str) -> None:
        super().__init__(f"{program} is there, but cannot start:\n{cause.strip()[-3000:]}")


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
            options["env"] = _agreeing_on_file_names(options.get("env") or os.environ)
            try:
                process: subprocess.Popen[bytes] = subprocess.Popen(list(map(str, command)), **options)
            except OSError as error:
                raise CannotStartError(command[0], str(error)) from None
            self._running.add(process)
        with process:
            try:
                yield process
            finally:
                kill_tree(process)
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
                kill_tree(process)


def _agreeing_on_file_names(environment: Mapping[str, str]) -> Mapping[str, str]:
    """Under the C locale, or one that is not installed, Python takes file names for UTF-8 and Java for ASCII."""
    if sys.platform == "linux" and sys.getfilesystemencoding() == "utf-8":
        return {**environment, "LC_ALL": "C.UTF-8"}
    return environment


def kill_tree(process: "subprocess.Popen[bytes]") -> None:
    if process.poll() is not None:
        return
    with suppress(psutil.Error):
        children = psutil.Process(process.pid).children(recursive=True)
        process.kill()
        for child in children:
            with suppress(psutil.Error):
                child.kill()
