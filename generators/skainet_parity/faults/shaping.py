"""Faults in axes, strides and the checks of shapes."""

import math
from collections.abc import Callable

import numpy as np

from skainet_parity.base.metrics import METRICS
from skainet_parity.faults.fault import Fault, fault
from skainet_parity.faults.model import Call, refuse
from skainet_reference.primitives import Array

Shape = tuple[int, ...]


def _dim_as(name: str, summary: str, change: Callable[[int, int], int]) -> Fault:
    return fault(f"dim-{name}", "dim", summary, call=lambda c: c._replace(dim=change(c.dim, max(c.scores.ndim, 1))))


def _has_axis(call: Call) -> bool:
    return -call.scores.ndim <= call.dim < call.scores.ndim


def _wanted(call: Call) -> Shape:
    return call.scores.shape if call.soft else tuple(np.delete(call.scores.shape, call.dim).tolist())


def _accepts(name: str, soft: bool, summary: str, passes: Callable[[Shape, Shape], bool]) -> Fault:
    """A shape check that lets more through, after which the targets are read as if they fitted."""

    def call(given: Call) -> Call:
        if given.soft != soft or not _has_axis(given) or not passes(given.targets.shape, _wanted(given)):
            return given
        return given._replace(targets=np.resize(given.targets, _wanted(given)))

    rule = "soft-targets" if soft else "index-targets"
    return fault(f"{rule}-{name}", rule, summary, call=call)


def _contiguous_classes(values: Array, dim: int) -> Array:
    """Read as if the class axis were last in memory."""
    return np.moveaxis(values.reshape(np.moveaxis(values, dim, -1).shape), -1, dim)


def _wrong_stride(scores: bool) -> Callable[[Call], Call]:
    def call(given: Call) -> Call:
        if not _has_axis(given):
            return given
        if scores:
            return given._replace(scores=_contiguous_classes(given.scores, given.dim))
        fits = given.soft and given.targets.shape == given.scores.shape
        return given._replace(targets=_contiguous_classes(given.targets, given.dim)) if fits else given

    return call


def _first_along(axis: int, from_rank: int) -> Callable[[Call], Call]:
    def aligned(call: Call) -> Call:
        if call.scores.ndim < from_rank:
            return call
        kept = (*[slice(None)] * axis, slice(1))
        return call._replace(scores=call.scores[kept], targets=call.targets[kept])

    return aligned


def _squeezed(call: Call) -> Call:
    scores = call.scores[0] if call.scores.ndim > 1 and len(call.scores) == 1 else call.scores
    return call._replace(scores=scores)


def _kind_by_shape(soft: bool) -> Callable[[Call], Call]:
    def call(given: Call) -> Call:
        same = given.targets.shape == given.scores.shape
        return given._replace(targets=given.targets.astype(np.float32 if soft else int)) if same == soft else given

    return call


def _empty_returns_early(call: Call) -> Call:
    empty = call.scores.size == 0 and _has_axis(call) and call.scores.shape[call.dim] > 0
    return Call(np.zeros((0, 2)), np.zeros(0, dtype=int), -1, None) if empty else call


FAULTS = [
    _dim_as("ignored", "the last axis is always the class axis", lambda dim, rank: -1),
    _dim_as("defaults-to-one", "dim -1 means axis 1", lambda dim, rank: min(1, rank - 1) if dim == -1 else dim),
    _dim_as("negative-means-last", "every negative dim means the last axis", lambda dim, rank: max(dim, -1)),
    _dim_as("absolute", "a dim below -1 loses its sign", lambda dim, rank: -dim if dim < -1 else dim),
    _dim_as("zero-means-default", "dim 0 counts as not given", lambda dim, rank: dim or -1),
    _dim_as("wraps", "a dim out of range wraps around", lambda dim, rank: dim % rank),
    _dim_as("clamped-above", "a dim past the last axis is clamped", lambda dim, rank: min(dim, rank - 1)),
    _dim_as("clamped-below", "a dim before the first axis is clamped", lambda dim, rank: max(dim, -rank)),
    _dim_as("minus-rank-refused", "dim = -rank is refused", lambda dim, rank: rank if dim == -rank else dim),
    *(
        _dim_as(f"lost-in-{metric}", f"{metric} does not pass its dim on", lambda dim, rank: -1).only(metric)
        for metric in METRICS
    ),
    fault(
        "class-stride-is-one",
        "dim",
        "scores are read as if the class axis were last in memory",
        call=_wrong_stride(scores=True),
    ),
    fault(
        "soft-class-stride-is-one",
        "dim",
        "soft targets are read as if the class axis were last in memory",
        call=_wrong_stride(scores=False),
    ),
    fault(
        "targets-column-major",
        "dim",
        "index targets are read in column-major order",
        aligned=lambda c: c if c.soft else c._replace(targets=c.targets.ravel("F")),
    ),
    fault(
        "rank3-first-position-only",
        "dim",
        "from rank 3, only the first position of each batch entry counts",
        aligned=_first_along(1, 3),
    ),
    fault(
        "rank3-first-entry-only", "dim", "from rank 3, only the first batch entry counts", aligned=_first_along(0, 3)
    ),
    fault(
        "rank4-inner-axis-skipped",
        "dim",
        "from rank 4, the third sample axis is not walked",
        aligned=_first_along(2, 4),
    ),
    fault("rank1-refused", "dim", "scores of rank 1 are refused", call=lambda c: refuse() if c.scores.ndim == 1 else c),
    fault(
        "rank4-refused",
        "dim",
        "scores of rank 4 and more are refused",
        call=lambda c: refuse() if c.scores.ndim > 3 else c,
    ),
    fault(
        "rank6-refused",
        "dim",
        "scores of rank 6 and more are refused",
        call=lambda c: refuse() if c.scores.ndim > 5 else c,
    ),
    fault("batch-of-one-squeezed", "dim", "a batch of one loses its axis", call=_squeezed),
    _accepts(
        "checked-by-volume",
        False,
        "index targets need only the right volume",
        lambda given, wanted: math.prod(given) == math.prod(wanted),
    ),
    _accepts(
        "checked-by-rank",
        False,
        "index targets need only the right rank",
        lambda given, wanted: len(given) == len(wanted),
    ),
    _accepts(
        "checked-by-first-axis",
        False,
        "index targets need only the right first axis",
        lambda given, wanted: given[:1] == wanted[:1],
    ),
    _accepts(
        "may-be-longer",
        False,
        "spare index targets are ignored",
        lambda given, wanted: len(given) == len(wanted) and given > wanted,
    ),
    _accepts(
        "may-be-shorter",
        False,
        "too few index targets are accepted",
        lambda given, wanted: len(given) == len(wanted) and given < wanted,
    ),
    _accepts(
        "may-keep-class-axis",
        False,
        "index targets may have a last axis of 1",
        lambda given, wanted: given == (*wanted, 1),
    ),
    _accepts(
        "checked-by-volume",
        True,
        "soft targets need only the right volume",
        lambda given, wanted: math.prod(given) == math.prod(wanted),
    ),
    _accepts(
        "class-axis-unchecked",
        True,
        "soft targets may have another number of columns",
        lambda given, wanted: given[:-1] == wanted[:-1],
    ),
    _accepts(
        "batch-axis-unchecked",
        True,
        "soft targets may have another number of rows",
        lambda given, wanted: given[1:] == wanted[1:],
    ),
    fault(
        "one-hot-integers-accepted",
        "index-targets",
        "Int32 targets shaped like the scores count as soft",
        call=_kind_by_shape(soft=True),
    ),
    fault(
        "float-indices-accepted",
        "soft-targets",
        "float targets shaped like indices are cast",
        call=_kind_by_shape(soft=False),
    ),
    fault(
        "empty-batch-skips-checks",
        "state",
        "an empty batch returns before its targets are checked",
        call=_empty_returns_early,
    ),
    fault(
        "empty-batch-refused", "state", "an empty batch is refused", aligned=lambda c: c if c.scores.size else refuse()
    ),
]
