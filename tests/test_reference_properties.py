import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics

from skainet_parity.base.contract import agrees, tolerance_for
from skainet_parity.base.metrics import Reading
from skainet_reference import Accuracy, Averaging, ConfusionMatrixAccumulator, F1Score, FBetaScore, Precision, Recall

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@st.composite
def batches(draw):
    """Few distinct scores, so that ties are common, and sizes on both sides of each fast path."""
    columns = draw(st.sampled_from([2, 3, 7, 31, 32, 64, 300, 1100]))
    samples = draw(st.sampled_from([1, 5, 40, 3000] + [40_000] * (columns < 40)))
    rng = np.random.default_rng(draw(st.integers(0, 1000)))
    pool = draw(st.sampled_from([[-np.inf, -0.0, 0.0], [-2, -1, 0.5, np.inf], np.linspace(-3, 3, 500)]))
    scores = rng.choice(pool, (samples, columns)).astype(draw(st.sampled_from([np.float16, np.float32, np.float64])))
    return scores, rng.integers(0, draw(st.integers(1, columns)), samples), rng


def counts(*updates, dim=-1):
    accumulator = ConfusionMatrixAccumulator(dim)
    for scores, targets in updates:
        accumulator.update(scores, targets)
    return accumulator.counts()


@settings(max_examples=30)
@given(batches(), st.sampled_from([0.0, 0.3, 1.0, 2.0, 1e6]))
def test_values_equal_scikit_learns(batch, beta):
    scores, targets, _ = batch
    predicted = [row.index(max(row)) for row in scores.tolist()]
    assert Accuracy().compute_for_batch(scores, targets) == metrics.accuracy_score(targets, predicted)
    for how in Averaging:
        if how is Averaging.BINARY and scores.shape[1] > 2:
            continue
        options = {"average": how.value, "zero_division": 0}
        theirs = metrics.precision_recall_fscore_support(targets, predicted, **options)[:3]
        theirs += (metrics.fbeta_score(targets, predicted, beta=beta, **options),)
        for ours, value in zip((Precision(how), Recall(how), F1Score(how), FBetaScore(beta, how)), theirs, strict=True):
            tolerance = tolerance_for(Reading(ours.name, how.value), len({*predicted, *targets}))
            assert agrees(value, ours.compute_for_batch(scores, targets), tolerance)


@settings(max_examples=30)
@given(batches(), st.integers(1, 9))
def test_splitting_and_shuffling_change_nothing(batch, parts):
    scores, targets, rng = batch
    order = rng.permutation(len(targets))
    pieces = [(scores[part], targets[part]) for part in np.array_split(order, parts)]
    metric = F1Score()
    for piece in pieces:
        metric.update(*piece)
    assert counts(*pieces) == counts((scores, targets))
    assert metric.compute() == F1Score().compute_for_batch(scores, targets)


@settings(max_examples=30)
@given(batches())
def test_layout_and_kind_of_targets_change_nothing(batch):
    scores, targets, _ = batch
    soft = np.eye(scores.shape[1], dtype=np.float32)[targets]
    expected = counts((scores, targets))
    assert counts((scores, soft)) == expected
    assert counts((scores.T[None], targets[None]), dim=1) == expected
    assert counts((np.ascontiguousarray(scores.T), soft.T), dim=0) == expected
