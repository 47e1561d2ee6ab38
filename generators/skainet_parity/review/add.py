"""Turns a user's samples into a fixture case."""

import numpy as np

from skainet_parity.base.errors import ParityError
from skainet_parity.base.text import listed
from skainet_parity.fixtures import limits
from skainet_parity.fixtures.model import Case, Step, Tensor, Update, shortest
from skainet_parity.oracles.golden import Open, fill_case
from skainet_parity.review.samples.reading import Samples, decide
from skainet_reference.primitives import Array


def case_of(samples: Samples, case_id: str, why: str) -> Case:
    highest = int(max(samples.predicted.max(), samples.targets.max(), 1))
    columns = highest + 1 if samples.scores is None else samples.scores.shape[1]
    if (size := len(samples.rows) * columns) > limits.TENSOR_VALUES:
        raise ParityError(
            f"{samples.source}: {len(samples.rows):,} rows of {columns:,} columns are {size:,} scores,"
            f" past the limit of {limits.TENSOR_VALUES:,} a tensor. Keep the rows that matter."
        )
    rules = ["counts", "macro", "micro", *["binary"] * (columns <= 2)]
    settings = {}
    if samples.scores is None:
        scores = np.equal.outer(samples.predicted, np.arange(columns))
    else:
        scores = _in_float32(samples, samples.scores)
        rules.insert(0, "threshold" if samples.threshold is not None and columns <= 2 else "argmax")
        if samples.threshold is not None:
            with np.errstate(over="ignore"):
                settings["threshold"] = shortest(np.float32(samples.threshold))
    update = Update(predictions=Tensor.of(scores, "fp32"), targets=Tensor.of(samples.targets, "int32"))
    return fill_case(case_id, why, rules, [Step(update=update), Open(adding="checkable")], **settings)


def _in_float32(samples: Samples, scores: Array) -> Array:
    with np.errstate(over="ignore"):
        rounded = scores.astype(np.float32)
        changed = samples.rows[decide(rounded, samples.threshold) != samples.predicted]
    if changed.size:
        raise ParityError(
            f"{samples.source}: Kotlin holds scores in float32, and rounding to it changes the prediction in"
            f" row{'s' * (changed.size > 1)} {listed(changed.tolist(), 20)}. Drop them, or save float32 scores."
        )
    return rounded
