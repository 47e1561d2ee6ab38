"""Installs packages from conda-forge into the cache."""

import re
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from skainet_parity.base.errors import ParityError
from skainet_parity.base.progress import announce
from skainet_parity.base.resources import cache_folder
from skainet_parity.kotlin.toolchain.cache import digest, discard, scratch
from skainet_parity.kotlin.toolchain.seals import is_intact, seal


def prefix_of(packages: Sequence[str]) -> Path:
    """Named by the cache's path too, because installed files hold it."""
    name = re.split(r"\W", packages[0])[0]
    return cache_folder() / "programs" / f"{name}-{digest(str(cache_folder()), *packages)[:12]}"


def install(packages: Sequence[str], reason: str, finish: Callable[[Path], None] | None = None) -> Path:
    """A prefix cannot be renamed, so it is made in place, under a lock, and sealed when whole."""
    prefix = prefix_of(packages)
    if is_intact(prefix):
        return prefix
    from filelock import FileLock

    prefix.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(prefix.with_suffix(".lock")):
        if not is_intact(prefix):
            names = ", ".join(packages)
            cause = "An earlier installation is damaged" if prefix.exists() else reason
            announce(f"{cause}: installing {names} from conda-forge into {prefix}")
            discard(prefix)
            try:
                _download(packages, prefix)
            except Exception as error:  # py-rattler's errors share no base class.
                discard(cache_folder() / "conda")  # In case the fault lies in its copy of the channel's index.
                raise ParityError(f"{cause}, and {names} could not be installed from conda-forge: {error}") from None
            if finish:
                finish(prefix)
            seal(prefix)
    return prefix


def _download(packages: Sequence[str], prefix: Path) -> None:
    import asyncio

    import rattler

    async def download(unpacked: Path) -> None:
        gateway = rattler.Gateway(cache_dir=cache_folder() / "conda")
        machine = rattler.VirtualPackage.detect()
        records = await rattler.solve(["conda-forge"], packages, gateway=gateway, virtual_packages=machine)
        await rattler.install(records, prefix, cache_dir=unpacked, show_progress=sys.stderr.isatty())

    # Installed files are hard links to the unpacked ones. If those were kept, damage would be installed again.
    with scratch() as unpacked:
        asyncio.run(download(unpacked))
