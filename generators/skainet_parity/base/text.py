"""Small pieces of wording that many messages share."""

from collections.abc import Iterable


def counted(number: int, noun: str) -> str:
    plural = noun + ("es" if noun.endswith(("s", "ch")) else "s")
    return f"{number:,} {noun if number == 1 else plural}"


def listed(items: Iterable[object], most: int = 10) -> str:
    """The first few items, and how many more there are."""
    every = list(items)
    rest = f" and {len(every) - most:,} more" if len(every) > most else ""
    return ", ".join(map(str, every[:most])) + rest


def printable(text: str) -> str:
    """The text on one line, with control characters spelled out, so that it cannot act as markup."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def columns(rows: list[list[str]]) -> list[str]:
    """The rows as lines, with their cells aligned."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
