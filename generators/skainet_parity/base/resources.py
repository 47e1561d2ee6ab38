"""Finds the data that ships with the suite, and the user's cache."""

import os
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent.parent
_PACKAGED_DATA = PACKAGE / "data"
IS_CHECKOUT = not _PACKAGED_DATA.is_dir()


def shipped(relative: str) -> Path:
    """A path of the repository: the wheel's copy if there is one, else the checkout's."""
    return (PACKAGE.parent.parent if IS_CHECKOUT else _PACKAGED_DATA) / relative


def cache_folder() -> Path:
    import platformdirs

    chosen = os.environ.get("SKAINET_PARITY_CACHE")
    return (Path(chosen) if chosen else platformdirs.user_cache_path("skainet-parity")).absolute()
