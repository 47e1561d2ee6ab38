"""Calls that would give a plausible wrong number are refused, and what the refusal advises mends them."""

from collections import deque

import numpy as np
import pytest

import skainet_reference as ref
from skainet_reference import Accuracy, Averaging, ConfusionMatrixAccumulator, F1Score, FBetaScore, RefusedError


def advice(call, *arguments):
    with pytest.raises(RefusedError) as refusal:
        call(*arguments)
    return str(refusal.value)


def test_flat_float_targets_that_hold_1_twice_are_not_one_sample():
    said = advice(Accuracy().compute_for_batch, [1.0, 0.0, 0.0, 0.0], [1.0, 1.0, 1.0, 1.0])
    assert "scores to (4, 1) and the targets to (4, 1) and set a threshold" in said
    assert "rule: flat-scores" in said
    assert Accuracy(threshold=0.5).compute_for_batch([[1.0], [0.0], [0.0], [0.0]], np.ones((4, 1))) == 1 / 4
    for one_sample in ([1.0, 0.0, 0.0], [0.5, 0.5, 0.0], 0):
        assert Accuracy().compute_for_batch([1.0, 0.0, 0.0], one_sample) == 1


@pytest.mark.parametrize(
    ("dim", "shapes", "target_dtype", "advised", "mended"),
    [
        (-1, [(3,), (3,)], int, "reshape the scores to (3, 1)", [(3, 1), (3,)]),
        (0, [(3,), (3,)], int, "reshape the scores to (1, 3)", [(1, 3), (3,)]),
        (-1, [(3,), (3, 1)], bool, "scores to (3, 1) and the targets to (3,)", [(3, 1), (3,)]),
        (-1, [(3,), (3,)], float, "scores to (3, 1) and the targets to (3, 1)", [(3, 1), (3, 1)]),
        (-1, [(1, 3), (1, 3)], int, "reshape the scores to (1, 3, 1)", [(1, 3, 1), (1, 3)]),
        (-1, [(3, 1), (3, 1)], int, "pass targets of shape (3,)", [(3, 1), (3,)]),
        (-1, [(3, 1), (3,)], float, "pass targets of shape (3, 1)", [(3, 1), (3, 1)]),
    ],
)
def test_the_advised_shapes_mend_a_binary_call(dim, shapes, target_dtype, advised, mended):
    metric = F1Score(Averaging.BINARY, dim, 0.5)
    arrays = np.array([0.9, 0.7, 0.2]), np.array([1, 0, 0], dtype=target_dtype)
    said = advice(metric.update, *map(np.reshape, arrays, shapes))
    assert advised in said
    assert "()" not in said
    assert metric.compute_for_batch(*map(np.reshape, arrays, mended)) == 2 / 3


def test_advice_names_integer_one_hot_targets_and_the_axis_that_fits():
    scores = np.eye(3)[[0, 2]]
    assert "one-hot, pass them as floats" in advice(F1Score().update, scores, scores.astype(int))
    assert "set dim=0" in advice(F1Score().update, scores.T, [0, 2])
    assert F1Score(dim=0).compute_for_batch(scores.T, [0, 2]) == F1Score().compute_for_batch(scores, scores) == 1


@pytest.mark.parametrize(
    ("dim", "predicted", "targets", "axis"),
    [
        (-1, [[1, 0, 0], [0, 1, 0]], [[0, 1, 0], [0, 0, 1]], -1),
        (-1, [[1, 1, 0], [0, 0, 0]], np.eye(3, dtype=bool)[:2], -1),
        (-1, [[[1, 0]]], [[[1, 1]]], -1),
        (0, [[1, 0, 0], [0, 1, 1]], [[1, 1, 1], [0, 0, 0]], 0),
        (5, [[1, 0]], [[0, 1]], -1),
    ],
)
def test_labels_that_may_be_one_hot_are_refused(dim, predicted, targets, axis):
    metric = Accuracy(dim)
    said = advice(metric.update_labels, predicted, targets)
    assert f"np.argmax(labels, {axis})" in said
    assert "np.ravel(labels)" in said
    metric.update_labels(np.argmax(predicted, axis), np.argmax(targets, axis))
    metric.update_labels(np.ravel(predicted), np.ravel(targets))


@pytest.mark.parametrize(
    "labels", [[0, 1, 0], [[1], [1]], [[1, 1], [0, 0]], [[0, 0], [0, 0]], [[0, 2], [1, 0]], [[1, 0], [1, 1]], 1]
)
def test_labels_that_cannot_be_one_hot_are_counted(labels):
    accumulator = ConfusionMatrixAccumulator()
    accumulator.update_labels(labels, labels)
    assert sum(counts.tp for counts in accumulator.counts().values()) == np.size(labels)


class GivesMaskedArray:
    def __array__(self, dtype=None, copy=None):
        return np.ma.masked_less(np.eye(2), 1)


MASKED_ROW, MASKED_LABELS = np.ma.masked_less([0.0, 1.0], 1), np.ma.masked_less([0, 1], 1)


@pytest.mark.parametrize(
    ("method", "first", "second"),
    [
        ("update", np.ma.masked_less(np.eye(2), 1), [0, 1]),
        ("update", [MASKED_ROW, [1.0, 0.0]], [0, 1]),
        ("update", deque([(MASKED_ROW,)]), [[0]]),
        ("update", [[np.ma.masked, 1.0]], [0]),
        ("update", GivesMaskedArray(), [0, 1]),
        ("update", np.eye(2), MASKED_LABELS),
        ("update", np.eye(2), list(MASKED_LABELS)),
        ("update", np.eye(2), [MASKED_ROW, MASKED_ROW]),
        ("update_labels", MASKED_LABELS, [0, 1]),
        ("update_labels", [[0, 2]], [MASKED_LABELS]),
    ],
)
def test_masked_values_are_refused(method, first, second):
    assert "masked" in advice(getattr(F1Score(), method), first, second)


def test_a_masked_array_that_masks_nothing_is_counted():
    assert Accuracy().compute_for_batch(np.ma.masked_invalid(np.eye(2)), np.ma.array([0, 0])) == 1 / 2


@pytest.mark.parametrize(
    ("owner", "settings"),
    [
        (FBetaScore(2, threshold=0.5), {"beta": 2, "averaging": Averaging.MACRO, "dim": -1, "threshold": 0.5}),
        (Accuracy(1), {"averaging": Averaging.MICRO, "dim": 1, "threshold": None}),
        (ConfusionMatrixAccumulator(0, 0.25), {"dim": 0, "threshold": 0.25}),
    ],
)
def test_settings_can_be_read_but_not_assigned(owner, settings):
    for name, value in settings.items():
        with pytest.raises(AttributeError, match=f"{name} cannot be changed: make a new"):
            setattr(owner, name, 1)
        assert getattr(owner, name) == value


def test_a_threshold_in_an_array_is_copied():
    threshold = np.array(0.5)
    metric = ref.binary_accuracy(threshold)
    threshold[...] = 1
    assert metric.compute_for_batch([[0.75]], [1]) == 1


@pytest.mark.parametrize("settings", [(-1, 0.25), (-1, None), (0, 0.5)])
def test_merge_refuses_other_settings(settings):
    total, other = ConfusionMatrixAccumulator(-1, 0.5), ConfusionMatrixAccumulator(*settings)
    other.update_labels([1], [1])
    assert "make it with dim=-1 and threshold=0.5" in advice(total.merge, other)
    assert total.counts() == {}


def test_merge_refuses_a_metric():
    with pytest.raises(TypeError, match=r"metric\.accumulator"):
        ConfusionMatrixAccumulator().merge(F1Score())
