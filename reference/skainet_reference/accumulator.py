"""The state behind every metric. Rule: state."""

import math
import operator

from numpy.typing import ArrayLike

from skainet_reference.averaging import ClassCounts
from skainet_reference.classes import align, align_labels, predicted_classes, target_classes
from skainet_reference.errors import RefusedError
from skainet_reference.kernels import blocks, fits_one_block
from skainet_reference.tally import Tally


class ConfusionMatrixAccumulator:
    """Counts tp, fp and fn per class over any number of batches. A refused batch changes nothing."""

    def __init__(self, dim: int = -1, threshold: float | None = None) -> None:
        if threshold is not None and math.isnan(threshold):
            raise RefusedError("nan", "The threshold is NaN: pass a number, or None for argmax")
        self.dim = operator.index(dim)
        self.threshold = threshold
        self._tally = Tally()

    def update(self, predictions: ArrayLike, targets: ArrayLike) -> None:
        """Add a batch of scores, with class indices or soft labels as its targets."""
        scores, truth = align(predictions, targets, self.dim, self.threshold)
        columns = scores.shape[-1]
        if fits_one_block(scores):
            self._tally.add(predicted_classes(scores, self.threshold), target_classes(truth, columns))
            return
        batch = Tally()  # Kept apart, because a later block may still be refused.
        for block in blocks(scores.shape):
            batch.add(predicted_classes(scores[block], self.threshold), target_classes(truth[block], columns))
        self._tally.merge(batch)

    def update_labels(self, predicted: ArrayLike, targets: ArrayLike) -> None:
        """Add a batch whose classes are already decided."""
        guesses, truth = align_labels(predicted, targets)
        for block in blocks((*truth.shape, 1)):
            self._tally.add(guesses[block].flatten(), truth[block].flatten())

    def merge(self, other: "ConfusionMatrixAccumulator") -> None:
        """Add all that `other` has counted, and leave `other` as it is."""
        self._tally.merge(other._tally)

    def counts(self) -> dict[int, ClassCounts]:
        """A snapshot for each class seen in targets or predictions, in ascending order."""
        return self._tally.counts()

    def reset(self) -> None:
        self._tally = Tally()
