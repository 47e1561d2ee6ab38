"""Folders in the user's cache that are named by their inputs, and appear whole or not at all."""

import hashlib
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from skainet_parity.base.resources import cache_folder

_KEEP_BUILDS_SECONDS = 3 * 24 * 3600


def digest(*parts: str | bytes) -> str:
    hashes = (hashlib.sha256(p if isinstance(p, bytes) else p.encode(errors="replace")).digest() for p in parts)
    return hashlib.sha256(b"".join(hashes)).hexdigest()[:24]


def content_digest(*paths: Path) -> str:
    """Of files, and of all that folders hold."""
    parts: list[str | bytes] = []
    for path in paths:
        for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
            if file.is_file():
                parts += [file.relative_to(path).as_posix(), file.read_bytes()]
    return digest(*parts)


@contextmanager
def scratch() -> Iterator[Path]:
    """A folder for one use. If the process is killed, `prune_builds` removes it later."""
    builds = cache_folder() / "builds"
    builds.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="scratch-", dir=builds, ignore_cleanup_errors=True) as folder:
        yield Path(folder)


def cached(name: str, make: Callable[[Path], object]) -> Path:
    """The folder `name`. If it is missing, `make` fills a draft, which then takes its place in one rename."""
    place = cache_folder() / name
    if place.is_dir():
        with suppress(OSError):
            (place / "last-used").touch()
        return place
    with scratch() as parent:
        draft = parent / "draft"
        draft.mkdir()
        make(draft)
        (draft / "last-used").touch()
        place.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.rename(place)
        except OSError:
            if not place.is_dir():  # Otherwise another run was quicker, with the same inputs.
                raise
    return place


def prune_builds() -> None:
    with scratch() as bin_:
        for entry in bin_.parent.iterdir():
            with suppress(OSError):  # Another run may prune it first.
                stamp = entry / "last-used"
                if time.time() - (stamp if stamp.exists() else entry).stat().st_mtime > _KEEP_BUILDS_SECONDS:
                    shutil.rmtree(entry.rename(bin_ / entry.name))
