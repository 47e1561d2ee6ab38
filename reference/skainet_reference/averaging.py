"""From per-class counts to one number. Rules: macro, weighted, micro, binary, zero-division."""

import math
import operator
from collections.abc import Callable, Mapping
from enum import Enum
from itertools import starmap
from typing import NamedTuple

from skainet_reference.errors import RefusedError


class Averaging(Enum):
    BINARY = "binary"
    MACRO = "macro"
    MICRO = "micro"
    WEIGHTED = "weighted"


class ClassCounts(NamedTuple):
    """True positives, false positives and false negatives of one class."""

    tp: int
    fp: int
    fn: int

    @property
    def support(self) -> int:
        """The samples whose target is this class."""
        return self.tp + self.fn


Formula = Callable[[int, int, int], float]


def reduce(counts: Mapping[int, ClassCounts], averaging: Averaging, per_class: Formula) -> float:
    """Apply `per_class(tp, fp, fn)` as `averaging` says. A zero denominator gives 0.0."""

    def score(tp: int, fp: int, fn: int) -> float:
        try:
            value = per_class(tp, fp, fn)
        except ZeroDivisionError:
            return 0.0
        return 0.0 if math.isnan(value) else value

    if not counts:
        return 0.0
    match Averaging(averaging):
        case Averaging.MACRO:
            return math.fsum(starmap(score, counts.values())) / len(counts)
        case Averaging.WEIGHTED:
            supports = [tp + fn for tp, _, fn in counts.values()]
            values = starmap(score, counts.values())
            return math.fsum(map(operator.mul, supports, values)) / sum(supports) if any(supports) else 0.0
        case Averaging.MICRO:
            return score(*map(sum, zip(*counts.values(), strict=True)))
        case Averaging.BINARY:
            if max(counts) > 1:
                raise RefusedError("binary", f"Class {max(counts)} was seen: use MACRO, WEIGHTED or MICRO averaging")
            return score(*counts[1]) if 1 in counts else 0.0
