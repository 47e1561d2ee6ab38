"""A record of a folder's files, which shows later whether one was cut short, altered or lost."""

import hashlib
import json
import os
import stat
import time
from contextlib import suppress
from pathlib import Path

from skainet_parity.base.files import write_whole

_SEAL = "seal.json"
_CLOCK_TICK_NS = 2 * 10**9  # The coarsest that file systems have.

Records = dict[str, list[str]]
"""By a file's path in the folder: a hash of its content, and its status when that was taken."""


def seal(folder: Path) -> None:
    files = sorted(path for path in folder.rglob("*") if path.is_symlink() or path.is_file())
    _write(folder, {path.relative_to(folder).as_posix(): _record(path) for path in files})


def sealed_files(folder: Path) -> list[Path]:
    return [folder / name for name in _read(folder)]


def is_intact(folder: Path) -> bool:
    """As Git does, it reads only the files whose size or times have changed. Added files do not count."""
    try:
        records = _read(folder)
        touched = [name for name, (_, status) in records.items() if status != _status(os.lstat(f"{folder}/{name}"))]
        renewed = {name: _record(folder / name) for name in touched}
    except (OSError, ValueError, TypeError, AttributeError):  # The seal itself may be what is damaged.
        return False
    if not records or any(content != records[name][0] for name, (content, _) in renewed.items()):
        return False
    if records | renewed != records:
        with suppress(OSError):  # It only saves the next run some reading.
            _write(folder, records | renewed)
    return True


def _record(path: Path) -> list[str]:
    status = path.lstat()
    if stat.S_ISLNK(status.st_mode):
        content = str(path.readlink())
    else:
        with path.open("rb") as file:
            content = f"{hashlib.file_digest(file, 'sha256').hexdigest()[:24]} {status.st_mode & stat.S_IXUSR}"
    # A second write within one tick of the clock would leave the same times.
    is_settled = time.time_ns() - status.st_ctime_ns > _CLOCK_TICK_NS
    return [content, _status(status) if is_settled else ""]


def _status(status: os.stat_result) -> str:
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _read(folder: Path) -> Records:
    records: Records = json.loads((folder / _SEAL).read_bytes())
    return records


def _write(folder: Path, records: Records) -> None:
    write_whole({folder / _SEAL: json.dumps(records).encode()})
