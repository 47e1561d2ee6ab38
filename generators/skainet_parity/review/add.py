"""Turns a user's samples into a fixture case."""

import numpy as np

from skainet_parity.base.errors import ParityError
from skainet_parity.base.text import counted, listed
from skainet_parity.fixtures import limits
from skainet_parity.fixtures.model import Case, Step, Tensor, Update, shortest
from skainet_parity.oracles.golden import Open, fill_case
from skainet_parity.review.samples.reading import Samples, decide
from skainet_reference.primitives import Array


def case_of(samples: Samples, case_id: str, why: str, beta: float) -> Case:
    rows = len(samples.rows)
    highest = int(max(samples.predicted.max(), samples.targets.max(), 1))
    columns = highest + 1 if samples.scores is None else samples.scores.shape[1]
    _require_room(rows, columns, written=max(rows, columns) if samples.scores is None else rows * columns)
    rules = ["counts", "macro", "micro", "binary"] if columns <= 2 else ["counts", "macro", "micro"]
    settings = {"beta": beta}
    if samples.scores is None:
        predictions = Tensor(dtype="fp32", shape=[rows, columns], labels=samples.predicted.tolist())
    else:
        predictions = Tensor.of(_in_float32(samples, samples.scores), "fp32")
        rules.insert(0, "threshold" if samples.threshold is not None and columns <= 2 else "argmax")
        if samples.threshold is not None:
            with np.errstate(over="ignore"):
                settings["threshold"] = shortest(np.float32(samples.threshold))
    update = Update(predictions=predictions, targets=Tensor.of(samples.targets, "int32"))
    return fill_case(case_id, why, rules, [Step(update=update), Open(adding="checkable")], **settings)


def _require_room(rows: int, columns: int, written: int) -> None:
    for size, limit, what in ((written, limits.LIST_ITEMS, "list"), (rows * columns, limits.TENSOR_VALUES, "tensor")):
        if size > limit:
            raise ParityError(
                f"{counted(rows, 'row')} of {counted(columns, 'column')} take {size:,} values,"
                f" past the limit of {limit:,} a {what}. Keep the rows that matter."
            )


def _in_float32(samples: Samples, scores: Array) -> Array:
    with np.errstate(over="ignore"):
        rounded = scores.astype(np.float32)
        changed = samples.rows[decide(rounded, samples.threshold) != samples.predicted]
    if changed.size:
        raise ParityError(
            "Kotlin holds scores in float32, and rounding to it changes the prediction in"
            f" {'rows' if changed.size > 1 else 'row'} {listed(changed.tolist(), 20)}."
            " Drop them, or save float32 scores."
        )
    return rounded
