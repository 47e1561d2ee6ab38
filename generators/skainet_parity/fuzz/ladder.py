"""Grows a batch to a size at which widths overflow and blocks end: in samples, in classes or in updates."""

import math
from dataclasses import replace

from skainet_parity.fuzz.batch import Batch, Staircase, Stretch
from skainet_parity.fuzz.dice import Dice

MOST_VALUES = 2**21
MOST_UPDATES = 2**17
_RUNGS = sorted([*(2**bits for bits in range(6, 21)), *(10**digits for digits in range(2, 7))])


def grown(batch: Batch, dim: int, dice: Dice) -> Batch | Staircase:
    """The batch as it is, if it has nothing to grow."""
    if dice.chance(0.08):  # In a stretched batch, few distinct classes occur.
        classes = _size(math.isqrt(MOST_VALUES), dice)
        return Staircase(classes, dice.below(classes))
    scores = batch.scores
    if not (scores.size and batch.fits(dim)):
        return batch
    if dice.chance(0.15):
        return replace(batch, for_batch=False, repeat=_size(min(MOST_UPDATES, MOST_VALUES // scores.size), dice))
    axis = dim % scores.ndim if scores.shape[dim] > 1 and dice.chance(0.3) else dice.below(scores.ndim)
    copies = [1] * scores.shape[axis]
    size = _size(MOST_VALUES * len(copies) // scores.size, dice)
    # `size` becomes the length of the axis, or the index of what follows, or a count of equal samples.
    end = dice.pick([len(copies), 1 + dice.below(len(copies))])
    added = max(0, size - dice.pick([end, end, 1]))
    first_part = dice.pick([0, 0, dice.below(added)])
    for part in (first_part, added - first_part):
        copies[dice.below(end)] += part
    return replace(batch, stretch=Stretch(axis, tuple(copies)))


def _size(most: int, dice: Dice) -> int:
    """On or beside a rung or its multiple. Low rungs come more often, since they cost less."""
    rungs = [rung for rung in _RUNGS if rung <= most]
    rung = min(dice.pick(rungs), dice.pick(rungs))
    multiple = min(dice.pick([1, 1, 1, 1, 2, 3]), most // rung)
    return int(rung * multiple + dice.pick([-1, 0, 0, 1, 1, 2, dice.below(40)]))
