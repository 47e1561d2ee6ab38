"""What a refusal of a shape says. Nothing here decides whether to refuse."""

from skainet_reference.primitives import Array

Shape = tuple[int, ...]


def for_dim(shape: Shape, dim: int) -> str:
    fix = "set dim to the class axis" if shape else "pass an array with a class axis"
    return f"Scores of shape {shape} have no axis {dim}: {fix}"


def for_one_column(shape: Shape, dim: int) -> str:
    return (
        f"Axis {dim} of shape {shape} is one score column, which has no argmax: "
        "set a threshold, or set dim if another axis holds the classes"
    )


def for_flat_scores(scores: Array, targets: Array, dim: int, threshold: float | None) -> str:
    samples = _as_samples(scores, targets, dim, threshold)
    return f"Flat scores are one sample: {samples}; for one sample, pass its class index as an integer"


def for_target_shape(scores: Array, targets: Array, dim: int, threshold: float | None) -> str:
    """Names each reading of the call that its shapes allow."""
    soft = targets.dtype.kind == "f"
    fixes = []
    if targets.size == scores.size and scores.shape[dim] > 1:
        if targets.shape == scores.shape or scores.ndim == 1:
            fixes.append(_as_samples(scores, targets, dim, threshold))
        if targets.shape == scores.shape:
            fixes.append("if the targets are one-hot, pass them as floats")
    if soft and targets.shape == _without(scores.shape, dim):
        fixes.append("pass integers if these are class indices")
    if not soft:
        axes = [axis for axis in range(scores.ndim) if targets.shape == _without(scores.shape, axis)]
        fixes += [f"if axis {axis} holds the classes, set dim={axis}" for axis in axes]
    wanted = scores.shape if soft else _without(scores.shape, dim)
    if wanted or not fixes:
        fixes.append(f"pass targets of shape {wanted}" if wanted else "for one sample, pass one class index")
    found = f"{targets.dtype} targets of shape {targets.shape} do not fit scores of shape {scores.shape}"
    return f"{found}: {'; or '.join(fixes)}"


def _as_samples(scores: Array, targets: Array, dim: int, threshold: float | None) -> str:
    """How to make each score a sample: a class axis of length 1 goes where `dim` looks for it."""
    axis = dim % (scores.ndim + 1)
    column = (*scores.shape[:axis], 1, *scores.shape[axis:])
    steps = [f"reshape the scores to {column}"]
    if targets.shape != (wanted := column if targets.dtype.kind == "f" else scores.shape):
        steps.append(f"the targets to {wanted}")
    if threshold is None:
        steps.append("set a threshold")
    return f"for N samples of one score each, as in (N, 1), {' and '.join(steps)}"


def _without(shape: Shape, axis: int) -> Shape:
    return tuple(length for index, length in enumerate(shape) if index != axis % len(shape))
