"""Values as Kotlin source. Text that comes from a fixture stays text."""

import math
import textwrap
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skainet_parity.base.text import printable
from skainet_parity.fixtures.model import Case, Counts, Scores, Tensor, shortest

_WIDTH = 96
_LITERALS_PER_TENSOR = 700
_LINES_PER_STRING = 400  # A JVM string constant holds 65,535 bytes.
_FLOAT_NAMES = {"inf": "Float.POSITIVE_INFINITY", "-inf": "Float.NEGATIVE_INFINITY", "nan": "Float.NaN"}


def string(text: str) -> str:
    units = np.frombuffer(text.encode("utf-16-le"), dtype="<u2").tolist()
    plain = (chr(unit) if 32 <= unit < 127 else f"\\u{unit:04x}" for unit in units)
    return '"' + "".join("\\" + each if each in '"\\$' else each for each in plain) + '"'


def comment(text: str) -> str:
    """Line comments, which nothing in the text can end."""
    return "\n".join(f"// {line}" for line in textwrap.wrap(printable(" ".join(text.split())), _WIDTH + 12))


def float32(value: float) -> str:
    return f"{shortest(np.float32(value))}f" if math.isfinite(value) else _FLOAT_NAMES[str(value)]


def threshold(case: Case) -> str:
    """From bits, because Kotlin/JS would keep a literal as a double."""
    assert case.threshold32 is not None
    if case.threshold_literal:
        return float32(case.threshold32)
    bits = int(np.float32(case.threshold32).view(np.uint32))
    return f"Float.fromBits(0x{bits:08x}{'.toInt()' * (bits >= 2**31)}) /* {float32(case.threshold32)} */"


def scores(value: Scores | str) -> str:
    if isinstance(value, str):
        return "refused"
    given = {"precision": value.precision, "recall": value.recall, "f1": value.f1}
    return f"scores({', '.join(f'{name} = {each!r}' for name, each in given.items() if each is not None)})"


def bits_of(tensor: Tensor) -> NDArray[np.int32]:
    flat = tensor.array.ravel()
    return flat if tensor.dtype == "int32" else flat.astype(np.float32).view(np.int32)


def tensor(value: Tensor, packed: bool) -> str:
    head = f"{value.dtype}({', '.join(map(str, value.shape))})"
    if packed or len(value.data) > _LITERALS_PER_TENSOR:
        return _call(f"{head}.ofBits", _packed(bits_of(value)))
    items = list(map(str if value.dtype == "int32" else float32, value.array.ravel().tolist()))
    row = value.shape[-1] if len(value.shape) > 1 else 1
    if 1 < row < len(items) <= 16 * row:
        lines = [line for start in range(0, len(items), row) for line in _wrapped(items[start : start + row])]
    else:
        lines = _wrapped(items)
    return _call(f"{head}.of", lines)


def counts(value: Counts, packed: bool) -> str:
    if packed or 4 * len(value) > _LITERALS_PER_TENSOR:
        numbers = [number for label, each in value.items() for number in (label, *each)]
        return _call("unpackParityCounts", _packed(np.array(numbers, dtype=np.int64)))
    entries = [f"{label} to ClassCounts(tp = {tp}, fp = {fp}, fn = {fn})," for label, (tp, fp, fn) in value.items()]
    return _call("mapOf", entries) if entries else "emptyMap()"


def _call(function: str, lines: list[str]) -> str:
    if len(lines) > 1 or any("\n" in line or len(line) > _WIDTH - 12 for line in lines):
        return f"{function}(\n" + textwrap.indent("\n".join(lines), "    ") + "\n)"
    return f"{function}({''.join(lines).removesuffix(',')})"


def _wrapped(items: list[str]) -> list[str]:
    return list(_lines([f"{item}," for item in items]))


def _lines(words: list[str]) -> Iterator[str]:
    per_line = max(1, _WIDTH // (max(map(len, words), default=0) + 1))
    return (" ".join(words[start : start + per_line]) for start in range(0, len(words), per_line))


def _packed(numbers: NDArray[Any]) -> list[str]:
    """Hexadecimal words in raw strings. `0*40` stands for forty zeros."""
    if not numbers.size:
        return []
    starts = np.flatnonzero(np.concatenate([[True], numbers[1:] != numbers[:-1]]))
    runs = zip(numbers[starts].tolist(), np.diff(starts, append=len(numbers)).tolist(), strict=True)
    lines = list(_lines([f"{number:x}*{times}" if times > 1 else f"{number:x}" for number, times in runs]))
    strings = (lines[start : start + _LINES_PER_STRING] for start in range(0, len(lines), _LINES_PER_STRING))
    return [f'"{part[0]}",' if len(part) == 1 else "\n".join(['"""', *part, '""",']) for part in strings]
