"""From pairs of predicted and target classes to per-class counts. Rule: counts."""

from skainet_reference.averaging import ClassCounts
from skainet_reference.primitives import Array, CrossTable


def class_counts(confusion: CrossTable) -> dict[int, ClassCounts]:
    """A hit is a tp. A miss is an fp for the predicted class and an fn for the target class.

    `confusion` has a row for each predicted class and a column for each target class.
    """
    return {
        label: ClassCounts(hits, predicted - hits, targeted - hits)
        for label, hits, predicted, targeted in confusion.margins()
    }


def count(predicted: Array, targets: Array) -> dict[int, ClassCounts]:
    """The counts of two flat arrays of classes."""
    confusion = CrossTable()
    confusion.add(predicted, targets)
    return class_counts(confusion)
