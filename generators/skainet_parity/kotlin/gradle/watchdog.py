"""Ends a test process of Gradle's when one test takes too long. Gradle itself can only limit a whole task."""

import math
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from skainet_parity.kotlin.emit.plan import TestKey, key_of
from skainet_parity.kotlin.gradle.junit_xml import function_in

_MARK = "SKAINET_PARITY_RESULTS"  # The init script sets it for each test process.
_POLL_SECONDS = 0.5


@contextmanager
def watched(result_folders: Sequence[Path], limits: Mapping[TestKey, float]) -> Iterator[dict[Path, TestKey]]:
    """Gives, by its task's result folder, each test that had to be ended."""
    overdue: dict[Path, TestKey] = {}
    done = threading.Event()

    def watch() -> None:
        while not done.wait(_POLL_SECONDS):
            for folder in set(result_folders) - set(overdue):
                with suppress(OSError, ValueError, psutil.Error):  # Between tests the note is gone, or half written.
                    note = folder / "running"
                    daemon, class_name, name = note.read_text(encoding="utf-8").split("\n")
                    key, age = key_of(class_name, function_in(name)), time.time() - note.stat().st_mtime
                    if key and age > limits.get(key, math.inf) and _end_processes_of(folder, int(daemon)):
                        overdue[folder] = key

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield overdue
    finally:
        done.set()
        watcher.join()


def _end_processes_of(folder: Path, daemon: int) -> bool:
    """The daemon's other children are its compilers and the other tasks' tests."""
    ended = False
    for process in psutil.Process(daemon).children(recursive=True):
        with suppress(psutil.Error):
            if (mark := process.environ().get(_MARK)) and Path(mark).resolve() == folder.resolve():
                process.kill()
                ended = True
    return ended
