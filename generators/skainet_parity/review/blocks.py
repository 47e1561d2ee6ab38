"""A document as a list of blocks, and its plain-text and Markdown forms."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from skainet_parity.base.text import columns, printable


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Paragraph:
    text: str


@dataclass(frozen=True)
class Grid:
    caption: str
    header: list[str]
    rows: list[list[str]]
    heat: list[list[float]] | None = None
    """For a confusion matrix, each count's share of the largest."""
    marked: frozenset[tuple[int, int]] = frozenset()
    """The row and column of each wrong answer."""


Block = Heading | Paragraph | Grid


def as_text(blocks: Iterable[Block]) -> str:
    parts = []
    for block in blocks:
        if isinstance(block, Grid):
            lines = columns([list(map(printable, row)) for row in [block.header, *block.rows]])
            parts.append("\n".join([block.caption, *(f"  {line}" for line in lines)]))
        else:
            text = printable(block.text)
            parts.append(f"{text}\n{'=' * min(len(text), 100)}" if isinstance(block, Heading) else text)
    return "\n\n".join(parts)


def as_markdown(blocks: Iterable[Block]) -> str:
    parts = []
    for block in blocks:
        if isinstance(block, Grid):
            rows = [
                list(map(markdown_escaped, block.header)),
                ["---"] * len(block.header),
                *(list(map(markdown_escaped, r)) for r in block.rows),
            ]
            parts.append("\n".join([f"**{block.caption}**", "", *(f"| {' | '.join(row)} |" for row in rows)]))
        else:
            text = markdown_escaped(block.text)
            parts.append(f"### {text}" if isinstance(block, Heading) else text)
    return "\n\n".join(parts)


def markdown_escaped(text: str) -> str:
    safe = re.sub(r"[\\`*\[\]|$~#!]|(?<!\w)_|_(?!\w)", r"\\\g<0>", printable(text))
    return safe.replace("&", "&amp;").replace("<", "&lt;")
