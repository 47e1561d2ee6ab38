"""Refuses what only Python can pass, and would turn into a plausible wrong number."""

from collections import deque

import numpy as np
from numpy.typing import ArrayLike

from skainet_reference.errors import RefusedError
from skainet_reference.primitives import Array, largest, smallest

_SETTINGS = ("averaging", "beta", "dim", "threshold")


class FixedSettings:
    """As in Kotlin, a setting cannot be assigned: one value would mix batches that were judged in two ways."""

    def __setattr__(self, name: str, value: object) -> None:
        if name in _SETTINGS and hasattr(self, name):
            raise AttributeError(f"{name} cannot be changed: make a new {type(self).__name__}")
        super().__setattr__(name, value)


def as_array(values: ArrayLike, if_empty: type) -> Array:
    """`np.asarray`, unless that would drop a mask. An empty list has no dtype of its own, and gets `if_empty`."""
    if type(values) is np.ndarray:
        return values
    _refuse_masked(values)
    try:
        array = np.asanyarray(values)
    except ValueError as error:
        raise RefusedError("dim", "The rows differ in length: pass a rectangular array") from error
    _refuse_masked(array)  # An object's __array__ may give a masked array.
    untyped = array.size == 0 and isinstance(values, list | tuple)
    return np.asarray(array, dtype=if_empty if untyped else None)


def as_labels(predicted: ArrayLike, targets: ArrayLike, dim: int) -> tuple[Array, Array]:
    """Two arrays of class indices, of one shape."""
    pair = as_array(predicted, if_empty=int), as_array(targets, if_empty=int)
    for labels in pair:
        if labels.dtype.kind not in "iub":
            raise RefusedError("dtypes", f"Labels are {labels.dtype}: pass integers, or call update for scores")
    shape, rank = pair[0].shape, pair[0].ndim
    if shape != pair[1].shape:
        raise RefusedError(
            "index-targets",
            f"Shapes {shape} and {pair[1].shape} differ: pass one class index a sample in each, "
            "which for one-hot rows is their argmax",
        )
    if 0 in shape:
        return pair
    top = max(map(largest, pair))
    if min(map(smallest, pair)) < 0 or top >= 2**63:
        raise RefusedError("target-range", "A label is negative or past 64 bits: number the classes from 0")
    if top == 1 and rank > 1:
        for axis in (dim, -1):
            if -rank <= axis < rank and any(_is_one_hot(labels, axis) for labels in pair):
                raise RefusedError(
                    "index-targets",
                    f"Labels of shape {shape} may be one-hot rows: if they are, pass np.argmax(labels, {axis}) of "
                    "both arrays; if each number is a sample's class, pass np.ravel(labels) of both",
                )
    return pair


def _is_one_hot(bits: Array, axis: int) -> bool:
    width = bits.shape[axis]
    return width > 1 and np.count_nonzero(bits) * width == bits.size and bool(bits.any(axis).all())


def _refuse_masked(values: object) -> None:
    if isinstance(values, list | tuple | deque):
        if not set(map(type, values)) <= {float, int, bool}:
            for part in values:
                _refuse_masked(part)
    elif type(values) is not np.ndarray and np.ma.is_masked(values):
        raise RefusedError(
            "dtypes",
            "Some values are masked: drop their samples from both arrays, or pass np.ma.getdata(values) to count them",
        )
