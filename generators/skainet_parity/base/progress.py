"""Progress on a terminal. A pipe gets none."""

import sys
from collections.abc import Collection, Iterable
from typing import TypeVar

T = TypeVar("T")


def tracked(items: Collection[T], doing: str) -> Iterable[T]:
    """The items, with a bar that appears once the work has taken half a second."""
    if not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    return tqdm(items, desc=doing, delay=0.5, leave=False)


def status(doing: str) -> None:
    if sys.stderr.isatty():
        sys.stderr.write(f"{doing} ...\n")


def announce(doing: str) -> None:
    """For downloads, which a CI log should show too."""
    sys.stderr.write(f"{doing} ...\n")
