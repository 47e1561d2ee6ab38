import math
import pickle
import sys
from fractions import Fraction

import numpy as np
import pytest

import skainet_reference as ref
from skainet_reference import Accuracy, Averaging, ConfusionMatrixAccumulator, F1Score, FBetaScore, RefusedError

PREDICTED, TARGETS = [2, 0, 1, 2], [2, 1, 1, 0]
SCORES = np.eye(3)[PREDICTED]


def test_worked_example():
    accumulator = ConfusionMatrixAccumulator()
    accumulator.update(SCORES, TARGETS)
    assert accumulator.counts() == {0: (0, 1, 1), 1: (1, 0, 1), 2: (1, 1, 0)}
    assert F1Score().compute_for_batch(SCORES, TARGETS) == 4 / 9
    for factory in (ref.precision, ref.recall, ref.f1_score):
        assert factory(Averaging.MICRO).compute_for_batch(SCORES, TARGETS) == 0.5


def test_factories_pass_their_arguments_on():
    scores, targets = [[0.9], [0.4], [0.1], [0.2]], [1, 1, 1, 0]
    binary = [ref.binary_precision, ref.binary_recall, ref.binary_f1_score, ref.binary_accuracy]
    assert [factory().name for factory in binary] == ["precision", "recall", "f1", "accuracy"]
    assert [factory().compute_for_batch(scores, targets) for factory in binary] == [1, 1 / 3, 1 / 2, 1 / 2]
    assert [factory(0.15).compute_for_batch(scores, targets) for factory in binary] == [2 / 3, 2 / 3, 2 / 3, 1 / 2]
    for factory in (ref.precision, ref.recall, ref.f1_score, ref.accuracy):
        assert factory(dim=0).compute_for_batch(SCORES.T, TARGETS) == factory().compute_for_batch(SCORES, TARGETS)


@pytest.mark.parametrize(
    ("scores", "targets", "advice"),
    [
        ([[0, 1]], [1], "update_labels"),
        ([[0.5], [0.1]], [1, 0], "set a threshold"),
        ([[0.0, 1.0]], [1.0], "integers if these are class indices"),
        ([[0.0, 1.0]], [[1]], r"pass targets of shape \(1,\)"),
        ([[0.0, 1.0]], [-100], "Target -100"),
        ([[0.0, 1.0]], np.array([2**63], dtype=np.uint64), "outside 0 to 1"),
        ([[0.0, math.nan]], [1], "NaN"),
        ([[0.0, 1.0]], ["cat"], "class indices"),
        ([[0.0, 1.0], [1.0]], [1, 0], "rectangular"),
        (0.5, 1, "no axis -1: pass an array"),
        ([], [], "need a class axis"),
    ],
)
def test_a_refusal_says_how_to_fix_the_call_and_changes_nothing(scores, targets, advice):
    metric = F1Score()
    metric.update(SCORES, TARGETS)
    with pytest.raises(ValueError, match=advice):
        metric.update(scores, targets)
    assert metric.compute() == 4 / 9


@pytest.mark.parametrize("columns", [2, 10, 100, 3000])
@pytest.mark.parametrize("dtype", [np.float16, ">f2", np.float32, np.float64])
def test_a_nan_in_the_last_block_refuses_the_whole_batch(columns, dtype):
    scores = np.zeros((6_000_000 // columns, columns), dtype=dtype)
    scores[-1, columns // 2] = -np.nan
    accumulator = ConfusionMatrixAccumulator()
    with pytest.raises(RefusedError, match="NaN"):
        accumulator.update(scores, np.zeros(len(scores), dtype=int))
    assert accumulator.counts() == {}


@pytest.mark.parametrize(
    ("scores", "positive"),
    [(np.float32([[0.3]]), False), ([[0.3]], False), ([[0.3 + 1e-12]], True), (np.float16([[0.3]]), True)],
)
def test_the_threshold_is_compared_in_the_scores_precision_and_never_in_half(scores, positive):
    assert Accuracy(threshold=np.float64(0.3)).compute_for_batch(scores, [positive]) == 1


def test_the_callers_arrays_may_change_after_an_update():
    accumulator, labels = ConfusionMatrixAccumulator(), np.array([1, 0])
    accumulator.update(np.eye(2), labels)
    accumulator.update_labels(labels, labels)
    labels[:] = 0
    assert accumulator.counts() == {0: (1, 1, 1), 1: (1, 1, 1)}


def test_labels_may_be_sparse_or_empty_but_not_negative():
    accumulator = ConfusionMatrixAccumulator()
    accumulator.update_labels([], [])
    accumulator.update_labels([10**15, 3], np.array([10**15, 10**15], dtype=np.uint64))
    for predicted, targets in [([-1], [0]), ([0.5], [0]), ([0, 1], [0])]:
        with pytest.raises(RefusedError):
            accumulator.update_labels(predicted, targets)
    assert accumulator.counts() == {3: (0, 1, 0), 10**15: (1, 0, 1)}


def test_merged_accumulators_stay_independent():
    first, second = ConfusionMatrixAccumulator(), ConfusionMatrixAccumulator()
    second.update_labels([1], [1])
    first.merge(second)
    first.merge(first)
    assert (first.counts(), second.counts()) == ({1: (2, 0, 0)}, {1: (1, 0, 0)})


def test_counts_do_not_wrap_and_survive_pickling():
    accumulator = ConfusionMatrixAccumulator(threshold=0.5)
    accumulator.update_labels([1, 1], [1, 0])
    for _ in range(70):
        accumulator.merge(pickle.loads(pickle.dumps(accumulator)))
    accumulator.update_labels([5], [1])
    assert accumulator.counts() == {0: (0, 0, 2**70), 1: (2**70, 2**70, 1), 5: (0, 1, 0)}


def test_weighted_averaging_weighs_by_support():
    assert ref.precision(Averaging.WEIGHTED).compute_for_batch(SCORES, TARGETS) == (0 + 2 * 1 + 1 / 2) / 4
    assert ref.reduce({0: ref.ClassCounts(0, 3, 0)}, Averaging.WEIGHTED, lambda tp, fp, fn: 1.0) == 0.0


@pytest.mark.parametrize("beta", [0, 5e-324, 1e-170, 1e-9, 0.5, 1, 3, 1e9, 1e100, 1e154, 1e200, sys.float_info.max])
@pytest.mark.parametrize(
    "counts", [(3, 1, 5), (1, 2**63, 0), (1, 0, 2**63), (2**63, 2**62, 2**61), (0, 0, 4), (0, 4, 0)]
)
def test_fbeta_is_right_for_every_finite_beta(beta, counts):
    (tp, fp, fn), weight = counts, Fraction(beta) ** 2
    exact = (1 + weight) * tp / ((1 + weight) * tp + weight * fn + fp) if tp else 0
    value = ref.reduce({1: ref.ClassCounts(*counts)}, Averaging.BINARY, FBetaScore(beta).formula)
    assert value == pytest.approx(float(exact), rel=1e-15, abs=0)


def test_the_fbeta_factories_pass_their_arguments_on():
    assert ref.fbeta_score(0, Averaging.WEIGHTED, 0).compute_for_batch(SCORES.T, TARGETS) == 5 / 8
    assert ref.binary_fbeta_score(2, 0.15).compute_for_batch([[0.2], [0.1]], [1, 1]) == 5 / 9


@pytest.mark.parametrize("beta", [-1, -1e-300, math.inf, math.nan])
def test_an_unsound_beta_is_refused(beta):
    with pytest.raises(RefusedError, match="rule: fbeta"):
        FBetaScore(beta)
