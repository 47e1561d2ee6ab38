"""A tensor as the Kotlin that makes it. Tiles and labels are never expanded."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby
from typing import NamedTuple

import numpy as np

from skainet_parity.fixtures.model import NUMPY_DTYPES, Dtype, Tensor, Tile
from skainet_parity.kotlin.emit import literals

_EXACT_IN_FP16 = 2048
_MOST_CHAINED_CALLS = 8
_WORDS = {"Float.POSITIVE_INFINITY": "Infinity", "Float.NEGATIVE_INFINITY": "-Infinity", "Float.NaN": "NaN"}


class Stretch(NamedTuple):
    """Literals, or a range of integers, so many times over."""

    numbers: list[str] | range
    times: int


class Content(NamedTuple):
    is_labels: bool
    stretches: list[Stretch]


def content_of(tensor: Tensor, rows_are_samples: bool = False) -> Content:
    if rows_are_samples and (labels := _labels_in(tensor)) is not None:
        return Content(True, [Stretch(list(map(str, labels)), 1)])
    is_labels = tensor.labels is not None
    return Content(is_labels, list(_stretches(tensor, "int32" if is_labels else tensor.dtype)))


def _labels_in(tensor: Tensor) -> list[int] | None:
    """Of plain data that is one-hot rows, bit for bit."""
    is_plain = tensor.data and not any(isinstance(item, Tile) for item in tensor.data)
    if not is_plain or tensor.dtype == "int32" or not tensor.shape or tensor.shape[-1] < 2:
        return None
    rows = tensor.array.reshape(-1, tensor.shape[-1])
    ones = rows == 1
    is_one_hot = (ones.sum(axis=1) == 1).all() and (ones | (rows == 0)).all() and not np.signbit(rows).any()
    return ones.argmax(axis=1).tolist() if is_one_hot else None


def _stretches(tensor: Tensor, dtype: Dtype) -> Iterator[Stretch]:
    for are_tiles, items in groupby(tensor.items, lambda item: isinstance(item, Tile)):
        if not are_tiles:
            yield Stretch(_literals(list(items), dtype), 1)
            continue
        for tile in items:
            assert isinstance(tile, Tile)
            numbers = tile.numbers
            # Kotlin's FP16 tensors round nothing, so a range that FP16 cannot hold is rounded here.
            stays_range = isinstance(numbers, range) and (dtype != "fp16" or numbers[-1] <= _EXACT_IN_FP16)
            yield Stretch(numbers if stays_range else _literals(numbers, dtype), tile.times)  # type: ignore[arg-type]


def _literals(numbers: Sequence[object], dtype: Dtype) -> list[str]:
    held = np.array(numbers, dtype=np.float64).astype(NUMPY_DTYPES[dtype])
    if dtype == "int32":
        return list(map(str, held.tolist()))
    return list(map(_float_of_bits, held.astype(np.float32).view(np.int32).tolist()))


@cache
def _float_of_bits(bits: int) -> str:
    return literals.float32(float(np.int32(bits).view(np.float32)))


def literal_count(content: Content) -> int:
    """How much it costs as calls. A long chain of them counts as too much."""
    if len(content.stretches) > _MOST_CHAINED_CALLS:
        return 2**31
    return sum(2 if isinstance(numbers, range) else len(numbers) for numbers, _ in content.stretches)


def as_calls(tensor: Tensor, content: Content) -> str:
    source = _head(tensor)
    function = ".oneHot" if content.is_labels else ".of"
    row = tensor.shape[-1] if len(tensor.shape) > 1 and not content.is_labels and len(content.stretches) == 1 else 1
    for numbers, times in content.stretches:
        repeats = [f"times = {literals.integer(times)}"] if times > 1 else []
        if isinstance(numbers, range):
            source += literals.call(function, [f"{numbers.start} until {numbers.stop}", *repeats])
            continue
        words = [f"{number}," for number in numbers]
        if 1 < row < len(words):
            lines = [
                line for start in range(0, len(words), row) for line in literals.wrapped(words[start : start + row])
            ]
        else:
            lines = literals.wrapped(words)
        if len(lines) == 1 and len(source.rpartition("\n")[2] + lines[0]) < literals.WIDTH - 16:
            source += f"{function}({', '.join([*numbers, *repeats])})"
        else:
            source += literals.block(function, [*lines, *(f"{each}," for each in repeats)])
    return source


def as_read_call(tensor: Tensor, content: Content) -> str:
    if not content.stretches:
        return _head(tensor)
    return literals.call(f"{_head(tensor)}.read", literals.raw_strings(_words(content)), literals.WIDTH - 4)


def as_text(tensor: Tensor) -> str:
    """One line, which `ParityInput.read` takes."""
    return " ".join(_words(content_of(tensor)))


def _words(content: Content) -> list[str]:
    words = ["oneHot;"] if content.is_labels else []
    for numbers, times in content.stretches:
        if isinstance(numbers, range):
            words += [str(numbers.start), "until", str(numbers.stop)]
        else:
            words += [_WORDS.get(number) or number.removesuffix("f") for number in numbers]
        words += ["*", str(times)] if times > 1 else []
        words[-1] += ";"
    return words


def _head(tensor: Tensor) -> str:
    return f"{tensor.dtype}({', '.join(map(literals.integer, tensor.shape))})"
