"""Folders in the user's cache that are named by their inputs, appear whole or not at all, and are remade if damaged."""

import hashlib
import os
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from skainet_parity.base.progress import announce
from skainet_parity.base.resources import cache_folder
from skainet_parity.kotlin.toolchain.seals import is_intact, seal

_KEEP_DAYS = {"builds": 3, "gradle": 3, "class-archives": 30}
_makers: dict[Path, threading.Lock] = {}


def digest(*parts: str | bytes) -> str:
    hashes = (hashlib.sha256(p if isinstance(p, bytes) else p.encode(errors="surrogatepass")).digest() for p in parts)
    return hashlib.sha256(b"".join(hashes)).hexdigest()[:24]


def content_digest(*files: Path) -> str:
    return digest(*(file.read_bytes() for file in files))


@contextmanager
def scratch() -> Iterator[Path]:
    """A folder for one use. If the process is killed, `prune` removes it later."""
    builds = cache_folder() / "builds"
    builds.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="scratch-", dir=builds, ignore_cleanup_errors=True) as folder:
        yield Path(folder)


def find(name: str) -> Path | None:
    """The folder `name`, if it is as it was made. A damaged one is thrown away."""
    place = cache_folder() / name
    if not os.path.lexists(place):
        return None
    if is_intact(place):
        with suppress(OSError):
            os.utime(place)
        return place
    announce(f"{place} is damaged: making it again")
    discard(place)
    return None


def cached(name: str, make: Callable[[Path], object]) -> Path:
    """The folder `name`. If there is none, `make` fills a draft, which then takes its place in one rename."""
    place = cache_folder() / name
    with _makers.setdefault(place, threading.Lock()):
        if find(name):
            return place
        with scratch() as parent:
            draft = parent / "draft"
            draft.mkdir()
            make(draft)
            seal(draft)
            place.parent.mkdir(parents=True, exist_ok=True)
            try:
                draft.rename(place)
            except OSError:
                if not is_intact(place):  # Otherwise another run was quicker, with the same inputs.
                    raise
    return place


def discard(place: Path) -> None:
    with scratch() as bin_, suppress(FileNotFoundError):  # Another run may be quicker.
        place.rename(bin_ / place.name)


def prune() -> None:
    """Remove what lay unused."""
    for kind, days in _KEEP_DAYS.items():
        for entry in cache_folder().glob(f"{kind}/*"):
            with suppress(OSError):
                if time.time() - entry.stat().st_mtime > days * 24 * 3600:
                    discard(entry)
