"""The sequences that are one step simpler than a given one."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from skainet_parity.fuzz.sequence import Batch, Sequence
from skainet_reference.kernels import Array


def complexity(sequence: Sequence) -> tuple[int, ...]:
    """Each accepted step lowers it, so shrinking ends."""
    batches = [call for call in sequence.calls if isinstance(call, Batch)]
    arrays = [array for batch in batches for array in (batch.scores, batch.targets)]
    return (
        len(sequence.calls),
        sum(array.size + sum(array.shape) for array in arrays),
        (sequence.dim != -1) + (sequence.threshold is not None) + (sequence.threshold not in (None, 0.5)),
        sum(batch.for_batch for batch in batches) + sum(array.dtype == np.float16 for array in arrays),
        sum(
            int(((array != 0) & (array != 1)).sum()) + int(((array != 0) | np.signbit(array)).sum()) for array in arrays
        ),
    )


def simpler(sequence: Sequence) -> list[Sequence]:
    """The simplest first."""
    bound = complexity(sequence)
    ranked = sorted(((complexity(each), each) for each in _variations(sequence)), key=lambda pair: pair[0])
    return [each for rank, each in ranked if rank < bound]


def _variations(sequence: Sequence) -> Iterator[Sequence]:
    calls = sequence.calls
    yield from (replace(sequence, calls=calls[:start] + calls[end:]) for start, end in _spans(len(calls)))
    yield from (replace(sequence, threshold=threshold) for threshold in (None, 0.5))
    moved = tuple(_classes_last(call, sequence.dim) if isinstance(call, Batch) else call for call in calls)
    yield replace(sequence, dim=-1, calls=moved)
    for index, call in enumerate(calls):
        for batch in _batches(call, sequence.dim) if isinstance(call, Batch) else ():
            yield replace(sequence, calls=(*calls[:index], batch, *calls[index + 1 :]))


def _spans(length: int) -> Iterator[tuple[int, int]]:
    """The whole, halves, quarters and so on, down to single items when there are few enough."""
    size = length
    while size and length // size <= 64:
        yield from ((start, min(start + size, length)) for start in range(0, length, size))
        size //= 2


def _fits(batch: Batch, dim: int) -> bool:
    shape = batch.scores.shape
    return -len(shape) <= dim < len(shape) and batch.targets.shape == (
        shape if batch.soft else tuple(np.delete(shape, dim))
    )


def _classes_last(batch: Batch, dim: int) -> Batch:
    if not _fits(batch, dim):
        return batch
    targets = np.moveaxis(batch.targets, dim, -1) if batch.soft else batch.targets
    return replace(batch, scores=np.moveaxis(batch.scores, dim, -1), targets=targets)


def _batches(batch: Batch, dim: int) -> Iterator[Batch]:
    yield replace(batch, for_batch=False)
    yield from (replace(batch, scores=scores) for scores in _arrays(batch.scores))
    yield from (replace(batch, targets=targets) for targets in _arrays(batch.targets))
    if _fits(batch, dim):
        yield from _cut_together(batch, dim % batch.scores.ndim)
    else:
        yield from (replace(batch, scores=scores) for scores in _cut(batch.scores))
        yield from (replace(batch, targets=targets) for targets in _cut(batch.targets))


def _arrays(values: Array) -> Iterator[Array]:
    if values.dtype == np.float16:
        yield values.astype(np.float32)
    for start, end in _spans(values.size):
        for plain in (0, 1):
            changed = values.copy()
            changed.flat[start:end] = plain
            yield changed


def _cut(values: Array) -> Iterator[Array]:
    return (np.delete(values, slice(*span), axis) for axis, size in enumerate(values.shape) for span in _spans(size))


def _cut_together(batch: Batch, class_axis: int) -> Iterator[Batch]:
    scores, targets = batch.scores, batch.targets
    if batch.soft and scores.shape[class_axis]:
        yield replace(batch, targets=np.asarray(targets.argmax(class_axis), dtype=np.int32))
    for axis, size in enumerate(scores.shape):
        target_axis = axis - (axis > class_axis and not batch.soft)
        if size == 1 and axis != class_axis and scores.ndim > 2:
            yield replace(batch, scores=scores.squeeze(axis), targets=targets.squeeze(target_axis))
        for start, end in _spans(size):
            if axis == class_axis and not batch.soft:  # The later classes move down.
                kept = np.asarray(
                    np.where(targets >= end, targets - (end - start), np.where(targets >= start, 0, targets))
                )
            else:
                kept = np.delete(targets, slice(start, end), target_axis)
            yield replace(batch, scores=np.delete(scores, slice(start, end), axis), targets=kept)
