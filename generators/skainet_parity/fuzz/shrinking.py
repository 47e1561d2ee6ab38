"""The sequences that are one step simpler than a given one."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from skainet_parity.base.metrics import DEFAULT_BETA
from skainet_parity.fuzz.batch import Batch, Staircase, Stretch
from skainet_parity.fuzz.sequence import Action, Sequence
from skainet_reference.primitives import Array


def complexity(sequence: Sequence) -> tuple[int, ...]:
    """Each accepted step lowers it, so shrinking ends."""
    batches = [action for action in sequence.actions if isinstance(action, Batch)]
    arrays = [array for batch in batches for array in (batch.scores, batch.targets)]
    copies = [times for batch in batches if batch.stretch for times in batch.stretch.copies if times > 1]
    copies += [sum(action) for action in sequence.actions if isinstance(action, Staircase)]
    unusual = [sequence.dim != -1, sequence.beta != DEFAULT_BETA]
    unusual += [sequence.threshold is not None, sequence.threshold not in (None, 0.5)]
    unusual += [flag for batch in batches for flag in (batch.for_batch, batch.view)]
    unusual += [array.dtype == np.float16 for array in arrays]
    return (
        len(sequence.actions),
        sum(array.size + sum(array.shape) for array in arrays),
        sum(copies) + sum(batch.repeat for batch in batches),
        sum(unusual),
        sum(
            int(np.count_nonzero(array[array != 1]) + np.count_nonzero((array != 0) | np.signbit(array)))
            for array in arrays
        ),
    )


def simpler(sequence: Sequence) -> list[Sequence]:
    """The simplest first."""
    bound = complexity(sequence)
    ranked = sorted(((complexity(each), each) for each in _variations(sequence)), key=lambda pair: pair[0])
    return [each for rank, each in ranked if rank < bound]


def _variations(sequence: Sequence) -> Iterator[Sequence]:
    actions = sequence.actions
    yield from (replace(sequence, actions=actions[:start] + actions[end:]) for start, end in _spans(len(actions)))
    yield from (replace(sequence, threshold=threshold) for threshold in (None, 0.5))
    yield replace(sequence, beta=DEFAULT_BETA)
    moved = tuple(_classes_last(each, sequence.dim) if isinstance(each, Batch) else each for each in actions)
    yield replace(sequence, dim=-1, actions=moved)
    for index, action in enumerate(actions):
        for batch in _in_place_of(action, sequence.dim):
            yield replace(sequence, actions=(*actions[:index], batch, *actions[index + 1 :]))


def _in_place_of(action: Action, dim: int) -> Iterator[Action]:
    if isinstance(action, Batch):
        yield from _batches(action, dim)
    elif isinstance(action, Staircase):
        yield from (Staircase(classes, action.misses) for classes in _fewer(action.classes))
        yield from (Staircase(action.classes, misses) for misses in {0, *_fewer(max(action.misses, 1))})


def _spans(length: int) -> Iterator[tuple[int, int]]:
    """The whole, halves, quarters and so on, down to single items when there are few enough."""
    size = length
    while size and length // size <= 64:
        yield from ((start, min(start + size, length)) for start in range(0, length, size))
        size //= 2


def _fewer(times: int) -> set[int]:
    """Taking the least of these that still fails, round after round, is a binary search."""
    return {1, *(times - 2**bit for bit in range((times - 1).bit_length()))}


def _classes_last(batch: Batch, dim: int) -> Batch:
    if not batch.fits(dim):
        return batch
    axes = list(range(batch.scores.ndim))
    axes.append(axes.pop(dim))
    return replace(
        batch,
        scores=batch.scores.transpose(axes),
        targets=batch.targets.transpose(axes) if batch.soft else batch.targets,
        stretch=batch.stretch and Stretch(axes.index(batch.stretch.axis), batch.stretch.copies),
    )


def _batches(batch: Batch, dim: int) -> Iterator[Batch]:
    yield replace(batch, for_batch=False)
    yield replace(batch, view=False)
    yield from (replace(batch, repeat=times) for times in _fewer(batch.repeat))
    yield from (replace(batch, scores=scores) for scores in _arrays(batch.scores))
    yield from (replace(batch, targets=targets) for targets in _arrays(batch.targets))
    if batch.stretch:
        yield from (replace(batch, stretch=shorter) for shorter in _shorter(batch.stretch))
    if batch.fits(dim):
        if batch.soft and batch.scores.shape[dim]:
            yield replace(batch, targets=np.asarray(batch.targets.argmax(dim), dtype=np.int32))
        for axis in range(batch.scores.ndim):
            yield from _cut_together(batch, axis, dim)
    else:
        yield from (replace(batch, scores=scores) for scores in _cut(batch.scores))
        yield from (replace(batch, targets=targets) for targets in _cut(batch.targets))


def _shorter(stretch: Stretch) -> Iterator[Stretch]:
    axis, copies = stretch
    for index, times in enumerate(copies):
        yield from (Stretch(axis, (*copies[:index], fewer, *copies[index + 1 :])) for fewer in _fewer(times))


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


def _cut_together(batch: Batch, axis: int, dim: int) -> Iterator[Batch]:
    scores, targets, stretch = batch.scores, batch.targets, batch.stretch
    target_axis = batch.target_axis(axis, dim)
    stretched = stretch is not None and stretch.axis == axis
    if scores.shape[axis] == 1 and scores.ndim > 2 and axis != dim % scores.ndim and not stretched:
        moved = Stretch(stretch.axis - 1, stretch.copies) if stretch and stretch.axis > axis else stretch
        squeezed = replace(batch, scores=scores.squeeze(axis), targets=targets.squeeze(target_axis), stretch=moved)
        if squeezed.fits(dim):
            yield squeezed
    for start, end in _spans(scores.shape[axis]):
        if target_axis is None:  # The later classes move down.
            kept = np.asarray(np.where(targets >= end, targets - (end - start), np.where(targets >= start, 0, targets)))
        else:
            kept = np.delete(targets, slice(start, end), target_axis)
        cut = replace(batch, scores=np.delete(scores, slice(start, end), axis), targets=kept)
        if stretch and stretched:
            yield from (replace(cut, stretch=each) for each in _without_span(stretch, start, end))
        else:
            yield cut


def _without_span(stretch: Stretch, start: int, end: int) -> Iterator[Stretch | None]:
    """Its copies go, or a neighbour takes them over, so that a fault of size still shows."""
    copies = [*stretch.copies[:start], *stretch.copies[end:]]
    if not copies:
        yield None
        return
    yield Stretch(stretch.axis, tuple(copies))
    copies[max(start - 1, 0)] += sum(stretch.copies[start:end])
    yield Stretch(stretch.axis, tuple(copies))
