"""From scores and targets to one class per sample. Each refusal names its rule."""

import math

import numpy as np
from numpy.typing import ArrayLike

from skainet_reference import advice
from skainet_reference.errors import RefusedError
from skainet_reference.guards import as_array
from skainet_reference.primitives import Array, largest, largest_and_argmax, smallest, widened


def align(predictions: ArrayLike, targets: ArrayLike, dim: int, threshold: float | None) -> tuple[Array, Array]:
    """Check a batch's dtypes and shapes, and return it with the class axis last."""
    scores, truth = as_array(predictions, if_empty=float), as_array(targets, if_empty=int)
    if scores.dtype.kind != "f":
        raise RefusedError("dtypes", f"Scores are {scores.dtype}: pass floats, or call update_labels for labels")
    if truth.dtype.kind not in "fiub":
        raise RefusedError("dtypes", f"Targets are {truth.dtype}: pass class indices or float soft labels")
    shape, rank, soft = scores.shape, scores.ndim, truth.dtype.kind == "f"
    if not -rank <= dim < rank:
        raise RefusedError("dim", advice.for_dim(shape, dim))
    axis = dim % rank
    if shape[axis] == 0:
        raise RefusedError("no-columns", f"Axis {dim} of shape {shape} is empty: even 0 samples need a class axis")
    if shape[axis] == 1 and threshold is None:
        raise RefusedError("one-column-argmax", advice.for_one_column(shape, dim))
    if soft and rank == 1 and (threshold is not None or np.count_nonzero(truth == 1) > 1):
        raise RefusedError("flat-scores", advice.for_flat_scores(scores, truth, dim, threshold))
    if truth.shape != (shape if soft else shape[:axis] + shape[axis + 1 :]):
        rule = "soft-targets" if soft else "index-targets"
        raise RefusedError(rule, advice.for_target_shape(scores, truth, dim, threshold))
    if axis == rank - 1:
        return scores, truth
    return np.moveaxis(scores, axis, -1), np.moveaxis(truth, axis, -1) if soft else truth


def predicted_classes(scores: Array, threshold: float | None) -> Array:
    """Rules threshold and argmax, over the last axis. The result is flat."""
    if threshold is not None and scores.shape[-1] <= 2:
        return _last_column_above(scores, threshold)
    return _argmax(scores)


def target_classes(targets: Array, columns: int) -> Array:
    """Rules soft-targets, one-column-targets, index-targets and target-range. The result is flat."""
    if targets.dtype.kind == "f":
        return _last_column_above(targets, 0.5) if columns == 1 else _argmax(targets)
    classes = max(columns, 2)
    if targets.size and (smallest(targets) < 0 or largest(targets) >= classes):
        stray = smallest(targets) if smallest(targets) < 0 else largest(targets)
        raise RefusedError("target-range", f"Target {stray} is outside 0 to {classes - 1}: fix or drop its sample")
    return targets.astype(np.int64).ravel()


def without_nan(values: Array) -> Array:
    """The values in float32 or wider, unless one of them is NaN."""
    values = widened(values)
    if values.size:
        _refuse_nan(largest(values))
    return values


def _argmax(values: Array) -> Array:
    """Rule argmax is NumPy's: the lowest index wins a tie, 0.0 ties with -0.0, and an infinity with its equal."""
    top, indices = largest_and_argmax(values)
    _refuse_nan(top)
    return indices


def _last_column_above(values: Array, threshold: float) -> Array:
    """Rule threshold: strictly above, with the threshold rounded to the values' precision, float32 at the least."""
    checked = without_nan(values)
    return np.ravel(checked[..., -1] > checked.dtype.type(threshold))


def _refuse_nan(top: float) -> None:
    """Rule nan. The largest of some values is NaN if any of them is."""
    if math.isnan(top):
        raise RefusedError("nan", "Scores or soft targets hold NaN: fix or drop those samples")
