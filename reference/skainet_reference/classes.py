"""From scores and targets to one class per sample. Each refusal names its rule."""

import numpy as np
from numpy.typing import ArrayLike

from skainet_reference.errors import RefusedError
from skainet_reference.kernels import Array, first_argmax, largest, without_nan


def align(predictions: ArrayLike, targets: ArrayLike, dim: int, threshold: float | None) -> tuple[Array, Array]:
    """Check a batch's dtypes and shapes, and return it with the class axis last."""
    scores, truth = _array(predictions), _array(targets)
    if scores.dtype.kind != "f":
        raise RefusedError("dtypes", f"Scores are {scores.dtype}: pass floats, or call update_labels for labels")
    if truth.dtype.kind not in "fiub":
        raise RefusedError("dtypes", f"Targets are {truth.dtype}: pass class indices or float soft labels")
    shape, rank, soft = scores.shape, scores.ndim, truth.dtype.kind == "f"
    if not -rank <= dim < rank:
        raise RefusedError("dim", f"Scores of shape {shape} have no axis {dim}: set dim to the class axis")
    axis = dim % rank
    if shape[axis] == 0:
        raise RefusedError("no-columns", f"Axis {dim} of shape {shape} is empty: pass a score for each class")
    if shape[axis] == 1 and threshold is None:
        raise RefusedError("one-column-argmax", "One score column has no argmax: set a threshold")
    if soft and rank == 1 and (threshold is not None or np.count_nonzero(truth == 1) > 1):
        raise RefusedError("flat-scores", "Flat scores are one sample: for N samples, reshape to (N, 1)")
    wanted = shape if soft else shape[:axis] + shape[axis + 1 :]
    if truth.shape != wanted:
        raise RefusedError(
            "soft-targets" if soft else "index-targets",
            f"{truth.dtype} targets have shape {truth.shape}: for scores of shape {shape}, pass {wanted}"
            + (", or integers if these are class indices" if soft else ""),
        )
    if axis == rank - 1:
        return scores, truth
    return np.moveaxis(scores, axis, -1), np.moveaxis(truth, axis, -1) if soft else truth


def predicted_classes(scores: Array, threshold: float | None) -> Array:
    """Rules threshold and argmax, over the last axis."""
    if threshold is not None and scores.shape[-1] <= 2:
        return _last_column_above(scores, threshold)
    return first_argmax(scores)


def target_classes(targets: Array, columns: int) -> Array:
    """Rules soft-targets, one-column-targets, index-targets and target-range."""
    if targets.dtype.kind == "f":
        return _last_column_above(targets, 0.5) if columns == 1 else first_argmax(targets)
    indices = targets.astype(np.int64).ravel()
    classes = max(columns, 2)
    if indices.size and largest(indices.view(np.uint64)) >= classes:  # Unsigned, a negative is huge.
        stray = targets[(targets < 0) | (targets >= classes)][0]
        raise RefusedError("target-range", f"Target {stray} is outside 0 to {classes - 1}: fix or drop its sample")
    return indices


def align_labels(predicted: ArrayLike, targets: ArrayLike) -> tuple[Array, Array]:
    """Check two arrays of class indices."""
    pair = _array(predicted), _array(targets)
    if pair[0].shape != pair[1].shape:
        raise RefusedError(
            "index-targets", f"Shapes {pair[0].shape} and {pair[1].shape} differ: pass one pair a sample"
        )
    for labels in pair:
        if labels.dtype.kind not in "iub":
            raise RefusedError("dtypes", f"Labels are {labels.dtype}: pass integers, or call update for scores")
        if labels.size and not 0 <= int(labels.min()) <= int(labels.max()) < 2**63:
            raise RefusedError("target-range", "A label is negative or past 64 bits: number the classes from 0")
    return pair


def _last_column_above(values: Array, threshold: float) -> Array:
    checked = without_nan(values)  # Widened, so that float16 is compared in float32.
    return np.ravel(checked[..., -1] > checked.dtype.type(threshold))


def _array(values: ArrayLike) -> Array:
    if isinstance(values, list) and not values:
        return np.empty(0, dtype=np.int64)  # NumPy would call an empty list float.
    try:
        return np.asarray(values)
    except ValueError as error:
        raise RefusedError("dim", "The rows differ in length: pass a rectangular array") from error
