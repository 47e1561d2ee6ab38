"""From pairs of predicted and target classes to per-class counts. Rule: counts."""

from skainet_reference.averaging import ClassCounts
from skainet_reference.primitives import Array
from skainet_reference.tally import Tally


def count(predicted: Array, targets: Array) -> dict[int, ClassCounts]:
    """The counts of two flat arrays of classes."""
    counter = Tally()
    counter.add(predicted, targets)
    return counter.counts()
