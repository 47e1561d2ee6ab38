"""Values and calls as Kotlin source. Text that comes from a fixture stays text."""

import math
import textwrap
from collections.abc import Sequence
from fractions import Fraction
from functools import cache

import numpy as np

from skainet_parity.base.text import printable
from skainet_parity.fixtures.model import shortest

WIDTH = 108
"""Of a statement in a test's body."""
_LINES_PER_STRING = 400  # A JVM string constant holds 65,535 bytes.
_SHORT_DECIMAL = 8
_LARGEST_DENOMINATOR = 9_999
_NOT_FINITE = {"inf": "POSITIVE_INFINITY", "-inf": "NEGATIVE_INFINITY", "nan": "NaN"}


def string(text: str) -> str:
    units = np.frombuffer(text.encode("utf-16-le"), dtype="<u2").tolist()
    plain = (chr(unit) if 32 <= unit < 127 else f"\\u{unit:04x}" for unit in units)
    return '"' + "".join("\\" + each if each in '"\\$' else each for each in plain) + '"'


def comment(text: str) -> str:
    """Line comments, which nothing in the text can end."""
    return "\n".join(f"// {line}" for line in textwrap.wrap(printable(" ".join(text.split())), WIDTH + 4))


def float32(value: float) -> str:
    return f"{shortest(np.float32(value))}f" if math.isfinite(value) else f"Float.{_NOT_FINITE[str(value)]}"


def double(value: float) -> str:
    return repr(float(value)) if math.isfinite(value) else f"Double.{_NOT_FINITE[str(value)]}"


def share(value: float) -> str:
    """A long decimal as a fraction, where that has the very same bits."""
    decimal = double(value)
    return decimal if len(decimal) <= _SHORT_DECIMAL else _fraction(value) or decimal


@cache
def _fraction(value: float) -> str | None:
    top, bottom = Fraction(value).limit_denominator(_LARGEST_DENOMINATOR).as_integer_ratio()
    return f"{top}.0 / {bottom}" if top / bottom == value else None


def integer(value: int) -> str:
    return f"{value:_}" if abs(value) >= 100_000 else str(value)


def call(function: str, arguments: Sequence[str], width: int = WIDTH) -> str:
    """On one line if it fits, and else with an argument a line."""
    line = f"{function}({', '.join(arguments)})"
    return line if len(line) <= width and "\n" not in line else block(function, [f"{each}," for each in arguments])


def block(function: str, lines: Sequence[str]) -> str:
    return f"{function}(\n{indented(lines)}\n)"


def indented(lines: Sequence[str]) -> str:
    return "    " + "\n".join(lines).replace("\n", "\n    ")


def wrapped(words: Sequence[str]) -> list[str]:
    per_line = max(1, (WIDTH - 8) // (max(map(len, words), default=0) + 1))
    return [" ".join(words[start : start + per_line]) for start in range(0, len(words), per_line)]


def raw_strings(words: Sequence[str]) -> list[str]:
    """Numbers and punctuation, as the arguments of a function that joins them again."""
    lines = wrapped(words)
    parts = (lines[start : start + _LINES_PER_STRING] for start in range(0, len(lines), _LINES_PER_STRING))
    return [f'"{part[0]}"' if len(part) == 1 else "\n".join(['"""', *part, '"""']) for part in parts]
