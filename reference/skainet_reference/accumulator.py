"""The state behind every metric. Rules: state, snapshot, inputs."""

import math
import operator

from numpy.typing import ArrayLike

from skainet_reference.averaging import ClassCounts
from skainet_reference.classes import align, predicted_classes, target_classes
from skainet_reference.counting import class_counts
from skainet_reference.errors import RefusedError
from skainet_reference.guards import FixedSettings, as_labels
from skainet_reference.primitives import Array, Block, CrossTable


class ConfusionMatrixAccumulator(FixedSettings):
    """Counts tp, fp and fn per class over any number of batches. A refused batch changes nothing."""

    def __init__(self, dim: int = -1, threshold: float | None = None) -> None:
        if threshold is not None and math.isnan(threshold):
            raise RefusedError("nan", "The threshold is NaN: pass a number, or None for argmax")
        self.dim = operator.index(dim)
        self.threshold = None if threshold is None else float(threshold)
        self._confusion = CrossTable()

    def update(self, predictions: ArrayLike, targets: ArrayLike) -> None:
        """Add a batch of scores, with class indices or soft labels as its targets."""
        scores, truth = align(predictions, targets, self.dim, self.threshold)

        def classes_in(block: Block) -> tuple[Array, Array]:
            return predicted_classes(scores[block], self.threshold), target_classes(truth[block], scores.shape[-1])

        self._confusion.add_by_blocks(classes_in, scores.shape)

    def update_labels(self, predicted: ArrayLike, targets: ArrayLike) -> None:
        """Add a batch whose classes are already decided."""
        guesses, truth = as_labels(predicted, targets, self.dim)
        self._confusion.add_by_blocks(lambda block: (guesses[block].ravel(), truth[block].ravel()), (*truth.shape, 1))

    def merge(self, other: "ConfusionMatrixAccumulator") -> None:
        """Add all that `other` has counted, and leave `other` as it is."""
        if not isinstance(other, ConfusionMatrixAccumulator):
            raise TypeError(f"Cannot merge a {type(other).__name__}: pass an accumulator, such as metric.accumulator")
        if (other.dim, other.threshold) != (self.dim, self.threshold):
            raise RefusedError(
                "state",
                f"The other accumulator has dim={other.dim} and threshold={other.threshold}: "
                f"make it with dim={self.dim} and threshold={self.threshold}, like this one",
            )
        self._confusion.merge(other._confusion)

    def counts(self) -> dict[int, ClassCounts]:
        """A snapshot for each class seen in targets or predictions, in ascending order."""
        return class_counts(self._confusion)

    def reset(self) -> None:
        self._confusion = CrossTable()
