"""Notices when the inputs of a run have been saved."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from skainet_parity.fixtures.suite import SUFFIXES
from skainet_parity.kotlin.verify.ports import source_files

_POLL_SECONDS = 0.025
_QUIET_SECONDS = 0.05
"""An editor's writes follow each other more closely than this."""
_PATIENT_SECONDS = 1.0
"""For what looks like a save that is still going on: an empty file, a file gone, or an error."""


class _Stamp(NamedTuple):
    size: int
    modified: int
    content: bytes
    """Only of a source, which is small. Some file systems keep times to the second."""


class _State(NamedTuple):
    sources: dict[Path, _Stamp]
    data: dict[Path, _Stamp]

    def looks_half_saved(self, before: "_State") -> bool:
        now, earlier = self.sources | self.data, before.sources | before.data
        emptied = (stamp.size == 0 and stamp != earlier.get(path) for path, stamp in now.items())
        return not earlier.keys() <= now.keys() or any(emptied)


class Watcher:
    """Of a port's folder, and of data: fixture files, folders of them, and known failures."""

    def __init__(self, sources: Path, data: Sequence[Path]) -> None:
        self._sources = sources
        self._data = data
        self._seen = self._state()
        self._changed_at = time.monotonic() - _PATIENT_SECONDS

    def saves(self) -> Iterator[bool]:
        """Yields at once, and then after each save. True if the data changed."""
        yield False
        while True:
            before = self._seen
            while self.is_current():
                time.sleep(_POLL_SECONDS)
            while True:
                self._seen, self._changed_at = self._state(), time.monotonic()
                if self._stays_for(_PATIENT_SECONDS if self._seen.looks_half_saved(before) else _QUIET_SECONDS):
                    break
            yield self._seen.data != before.data

    def is_current(self) -> bool:
        """Whether an answer about the last save is still an answer about the files."""
        return self._state() == self._seen

    def was_complete(self) -> bool:
        """Before an error is shown: whether the last save was no pause in a longer one."""
        return self._stays_for(_PATIENT_SECONDS)

    def _stays_for(self, seconds: float) -> bool:
        while (current := self.is_current()) and time.monotonic() < self._changed_at + seconds:
            time.sleep(_POLL_SECONDS)
        return current

    def _state(self) -> _State:
        while True:
            try:
                return _State(
                    {file: _stamp(file, file.read_bytes()) for file in source_files(self._sources)},
                    {file: _stamp(file) for file in self._data_files()},
                )
            except FileNotFoundError:  # An editor is renaming a file just now.
                time.sleep(_POLL_SECONDS)

    def _data_files(self) -> list[Path]:
        in_folders = (file for path in self._data for file in path.rglob("*") if file.suffix.lower() in SUFFIXES)
        return [file for file in (*self._data, *in_folders) if file.is_file()]


def _stamp(file: Path, content: bytes = b"") -> _Stamp:
    stat = file.stat()
    return _Stamp(stat.st_size, stat.st_mtime_ns, content)
