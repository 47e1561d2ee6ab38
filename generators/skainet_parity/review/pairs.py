"""How many samples had each pair of target and predicted class."""

import numpy as np

from skainet_reference.primitives import Array

Pairs = dict[tuple[int, int], int]
_BLOCK = 2**20
_NARROW_LABELS = 2**31  # Below this, a pair fits into one integer.


def pairs_of(targets: Array, predicted: Array) -> Pairs:
    pairs: Pairs = {}
    for start in range(0, len(targets), _BLOCK):
        both = np.array([side[start : start + _BLOCK] for side in (targets, predicted)], dtype=np.int64)
        if (end := int(both.max()) + 1) > _NARROW_LABELS:
            distinct, times = np.unique(both, axis=1, return_counts=True)
        else:
            codes, times = np.unique(both[0] * end + both[1], return_counts=True)
            distinct = np.array(divmod(codes, end))
        for target, guess, samples in zip(*distinct.tolist(), times.tolist(), strict=True):
            pairs[target, guess] = pairs.get((target, guess), 0) + samples
    return pairs
