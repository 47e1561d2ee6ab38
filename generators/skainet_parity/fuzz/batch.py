"""The input of one update. A large one is a few values and how often each comes, so it shrinks like a small one."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from skainet_parity.fixtures.model import NUMPY_DTYPES, Dtype, Item, Tensor, Tile, Update, shortest
from skainet_reference.primitives import Array

_DTYPES: tuple[Dtype, ...] = ("fp32", "fp16", "int32")


class Stretch(NamedTuple):
    """Stands for `np.repeat(scores, copies, axis)`, and targets to match."""

    axis: int
    copies: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Batch:
    scores: Array
    targets: Array
    for_batch: bool = False
    view: bool = False
    repeat: int = 1
    stretch: Stretch | None = None
    """Only a batch that `fits` has one."""

    @property
    def soft(self) -> bool:
        return bool(self.targets.dtype.kind == "f")

    def fits(self, dim: int) -> bool:
        """Whether the targets have the shape that the scores call for."""
        shape = self.scores.shape
        if not -len(shape) <= dim < len(shape):
            return False
        return self.targets.shape == (shape if self.soft else tuple(np.delete(shape, dim)))

    def target_axis(self, axis: int, dim: int) -> int | None:
        """Where an axis of the scores is in the targets. Index targets have no class axis."""
        class_axis = dim % self.scores.ndim
        if self.soft or axis < class_axis:
            return axis
        return None if axis == class_axis else axis - 1

    def update(self, dim: int) -> Update:
        targets, their_stretch = self.targets, None
        if self.stretch:
            if (axis := self.target_axis(self.stretch.axis, dim)) is None:
                targets = _renumbered(targets, self.stretch.copies)
            else:
                their_stretch = Stretch(axis, self.stretch.copies)
        return Update(
            predictions=_tensor(self.scores, self.stretch),
            targets=_tensor(targets, their_stretch),
            repeat=1 if self.for_batch else self.repeat,
            for_batch=self.for_batch,
            view=self.view,
        )


class Staircase(NamedTuple):
    """A batch that predicts each class once. The first `misses` samples have the next class as their target."""

    classes: int
    misses: int

    def update(self, dim: int) -> Update:
        shape = [1] * max(2, dim + 1, -dim)
        other_axis = 0 if dim in (-1, len(shape) - 1) else -1
        shape[dim] = shape[other_axis] = self.classes  # The identity matrix reads the same along either axis.
        misses = min(self.misses, self.classes - 1)
        targets: list[Item] = [Tile(start=1, until=misses + 1)] if misses else []
        targets.append(Tile(start=misses, until=self.classes))
        return Update(
            predictions=Tensor(dtype="fp32", shape=shape, labels=[Tile(until=self.classes)]),
            targets=Tensor(dtype="int32", shape=np.delete(shape, dim).tolist(), data=targets),
        )


def _renumbered(labels: Array, copies: tuple[int, ...]) -> Array:
    """Each class becomes its first copy, which wins the tie with the others. A label out of range stays so."""
    added_before = np.cumsum([0, *(times - 1 for times in copies)])
    return np.asarray(labels + added_before.take(labels, mode="clip"), dtype=np.int32)


def _tensor(values: Array, stretch: Stretch | None) -> Tensor:
    dtype = next(dtype for dtype in _DTYPES if values.dtype == NUMPY_DTYPES[dtype])
    if stretch is None or not values.size:
        return Tensor.of(values if stretch is None else values.repeat(stretch.copies, stretch.axis), dtype)
    axis, copies = stretch
    data: list[Item] = []
    for index, slab in enumerate(values.reshape(-1, math.prod(values.shape[axis + 1 :]))):
        numbers = slab.tolist() if dtype == "int32" else list(map(shortest, slab))
        times = copies[index % len(copies)]
        data += numbers if times == 1 else [Tile(of=numbers, times=times)]
    return Tensor(dtype=dtype, shape=[*values.shape[:axis], sum(copies), *values.shape[axis + 1 :]], data=data)
