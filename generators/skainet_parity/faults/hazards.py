"""Faults that accept hazardous input and give a number for it."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from skainet_parity.base.metrics import Reading
from skainet_parity.faults.fault import Fault, fault, finite, rows
from skainet_parity.faults.model import Call, ModelAccumulator, Totals, check_settings
from skainet_parity.fixtures.model import Tensor
from skainet_reference import RefusedError
from skainet_reference.classes import align, target_classes, without_nan
from skainet_reference.counting import count
from skainet_reference.primitives import Array


def _unchecked(rule: str, name: str, summary: str, when: Callable[[Call], bool] = lambda call: True) -> Fault:
    """The rule's check is missing. Every case of it fails on the acceptance, whatever is counted."""

    def lenient(scores: Array, targets: Array, dim: int, threshold: float | None) -> tuple[Array, Array]:
        try:
            return align(scores, targets, dim, threshold)
        except RefusedError as refusal:
            if refusal.rule != rule or not when(Call(scores, targets, dim, threshold)):
                raise
            return np.zeros((1, 2)), np.zeros(1, dtype=int)

    return fault(name, rule, summary, align=lenient)


def _one_column_targets(name: str, summary: str, positive: Callable[[Array, float], Array]) -> Fault:
    def aligned(call: Call) -> Call:
        if not call.soft or call.scores.shape[-1] != 1 or call.threshold is None:
            return call
        return call._replace(targets=np.asarray(positive(without_nan(call.targets)[..., 0], call.threshold)))

    return fault(f"one-column-targets-{name}", "one-column-targets", summary, aligned=aligned)


def _targets_let_through(name: str, summary: str, passes: Callable[[Array, int], Array]) -> Fault:
    def targets(truth: Array, columns: int) -> Array:
        if truth.dtype.kind != "f":
            stray = (truth < 0) | (truth >= max(columns, 2))
            truth = np.where(stray & passes(truth, max(columns, 2)), 0, truth)
        return target_classes(truth, columns)

    return fault(f"target-{name}", "target-range", summary, targets=targets)


def _nan_unseen(name: str, summary: str, unseen: Callable[[Call], object]) -> Fault:
    def aligned(call: Call) -> Call:
        return call._replace(scores=np.where(np.asarray(unseen(call)), finite(call.scores), call.scores))

    return fault(f"nan-{name}", "nan", summary, aligned=aligned)


def _columns(call: Call) -> Array:
    return np.arange(call.scores.shape[-1])


def _after_first_sample(call: Call) -> Array:
    return np.arange(len(rows(call.scores))).reshape(*call.scores.shape[:-1], 1) > 0


def _nan_never_checked(call: Call) -> Call:
    return call._replace(scores=finite(call.scores), targets=finite(call.targets) if call.soft else call.targets)


def _any_threshold(reading: Reading, beta: float, threshold: float | None) -> None:
    check_settings(reading, beta, None)


class _LiteralStaysDouble(ModelAccumulator):
    def count(self, predictions: Tensor, targets: Tensor) -> Totals:
        if not self.case.threshold_literal or predictions.dtype == "int32":
            return super().count(predictions, targets)
        literal = float(str(np.float32(self.threshold)))
        return count(*self.steps.labels(Call(predictions.array.astype(float), targets.array, self.dim, literal)))


FAULTS = [
    _one_column_targets("by-argmax", "one float target column is always class 0", lambda v, t: v > np.inf),
    _one_column_targets("at-threshold", "one float target column is split at the threshold", lambda v, t: v > t),
    _one_column_targets("inclusive", "a float target of 0.5 is class 1", lambda v, t: v >= 0.5),
    _one_column_targets("truncated", "one float target column is cast to integers", lambda v, t: v >= 1),
    _unchecked("one-column-argmax", "one-column-argmax-accepted", "one score column is accepted without a threshold"),
    _unchecked("flat-scores", "flat-scores-accepted", "flat scores with float targets are read as one sample"),
    _unchecked(
        "flat-scores",
        "few-flat-scores-accepted",
        "one or two flat scores with float targets are accepted",
        lambda c: c.scores.size <= 2,
    ),
    _unchecked(
        "flat-scores",
        "flat-scores-accepted-without-threshold",
        "without a threshold, flat float targets may hold 1 more than once",
        lambda c: c.threshold is None,
    ),
    _unchecked("no-columns", "no-columns-accepted", "a class axis of size 0 is accepted"),
    _unchecked(
        "no-columns",
        "no-columns-accepted-unless-read",
        "a class axis of size 0 is accepted, unless a threshold reads a score from it",
        lambda c: c.threshold is None or not c.targets.size,
    ),
    _unchecked(
        "no-columns",
        "no-columns-accepted-with-threshold",
        "under a threshold, a class axis of size 0 is accepted",
        lambda c: c.threshold is not None,
    ),
    _targets_let_through("range-unchecked", "any index target is accepted", lambda t, classes: t == t),
    _targets_let_through("negative-accepted", "negative targets are accepted", lambda t, classes: t < 0),
    _targets_let_through("too-high-accepted", "targets beyond the columns are accepted", lambda t, classes: t > 0),
    _targets_let_through(
        "range-off-by-one", "a target equal to the number of classes is accepted", lambda t, classes: t == classes
    ),
    _targets_let_through(
        "narrowed-before-check",
        "targets are narrowed to 16 bits before the check",
        lambda t, classes: t % 2**16 < classes,
    ),
    _targets_let_through("255-ignored", "the target 255 is taken for an ignore label", lambda t, classes: t == 255),
    _targets_let_through(
        "range-unchecked-in-long-batches",
        "from 100,000 samples on, any index target is accepted",
        lambda t, classes: t == t,
    ).large(lambda batch: batch.samples >= 100_000),
    _nan_unseen("skipped", "NaN scores are skipped", lambda c: True),
    _nan_unseen("checked-in-first-column-only", "only column 0 is checked for NaN", lambda c: _columns(c) > 0),
    _nan_unseen("unchecked-in-first-column", "column 0 is not checked for NaN", lambda c: _columns(c) == 0),
    _nan_unseen("checked-in-first-sample-only", "only the first sample is checked for NaN", _after_first_sample),
    _nan_unseen(
        "unchecked-under-threshold",
        "scores are not checked for NaN under a threshold",
        lambda c: c.threshold is not None,
    ),
    fault(
        "nan-in-targets-skipped",
        "nan",
        "NaN in soft targets is skipped",
        aligned=lambda c: c._replace(targets=finite(c.targets)) if c.soft else c,
    ),
    fault("nan-threshold-accepted", "nan", "a NaN threshold is accepted", check_settings=_any_threshold),
    fault(
        "nan-never-checked",
        "nan",
        "nothing is checked for NaN",
        aligned=_nan_never_checked,
        check_settings=_any_threshold,
    ),
    _nan_unseen(
        "unchecked-in-long-batches", "from 100,000 samples on, scores are not checked for NaN", lambda c: True
    ).large(lambda batch: batch.samples >= 100_000),
    _nan_unseen(
        "unchecked-in-wide-rows", "only the first 4,096 columns are checked for NaN", lambda c: _columns(c) >= 4096
    ).large(lambda batch: batch.columns > 4096),
    replace(
        fault(
            "threshold-literal-stays-double",
            "threshold-literal",
            "a threshold literal stays a double, as on Kotlin/JS",
            _LiteralStaysDouble,
        ),
        targets=("js",),
    ),
]
