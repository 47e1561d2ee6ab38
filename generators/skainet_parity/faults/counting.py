"""Faults in counting a batch."""

from collections.abc import Callable
from typing import Any

import numpy as np

from skainet_parity.faults.fault import Fault, fault
from skainet_parity.faults.model import Totals
from skainet_reference import ClassCounts
from skainet_reference.counting import count
from skainet_reference.primitives import Array


def each_count(change: Callable[[int, int, int], tuple[int, int, int]]) -> Callable[[Array, Array], Totals]:
    def changed(predicted: Array, targets: Array) -> Totals:
        return {label: ClassCounts(*change(*each)) for label, each in count(predicted, targets).items()}

    return changed


def only_samples(name: str, summary: str, keep: Callable[[Array, Array], Any]) -> Fault:
    def counted(predicted: Array, targets: Array) -> Totals:
        kept = keep(predicted, targets)
        return count(predicted[kept], targets[kept])

    return fault(name, "counts", summary, count=counted)


def _fn_for_every_other_class(predicted: Array, targets: Array) -> Totals:
    misses = int((predicted != targets).sum())
    return {label: each._replace(fn=misses - each.fp) for label, each in count(predicted, targets).items()}


FAULTS = [
    fault("fp-and-fn-exchanged", "counts", "FP and FN are exchanged", count=lambda p, t: count(t, p)),
    fault("miss-adds-no-fn", "counts", "a miss adds no FN", count=each_count(lambda tp, fp, fn: (tp, fp, 0))),
    fault("miss-adds-no-fp", "counts", "a miss adds no FP", count=each_count(lambda tp, fp, fn: (tp, 0, fn))),
    fault(
        "miss-charged-to-target",
        "counts",
        "a miss adds its FP to the target class",
        count=each_count(lambda tp, fp, fn: (tp, fn, fn)),
    ),
    fault(
        "hit-also-adds-fp",
        "counts",
        "FP counts every prediction of the class",
        count=each_count(lambda tp, fp, fn: (tp, fp + tp, fn)),
    ),
    fault(
        "miss-adds-fn-everywhere", "counts", "a miss adds an FN to every other class", count=_fn_for_every_other_class
    ),
    fault(
        "one-count-per-batch",
        "counts",
        "each counter grows by at most 1 a batch",
        count=each_count(lambda tp, fp, fn: (min(tp, 1), min(fp, 1), min(fn, 1))),
    ),
    only_samples("first-sample-skipped", "the first sample of a batch is skipped", lambda p, t: slice(1, None)),
    only_samples("last-sample-skipped", "the last sample of a batch is skipped", lambda p, t: slice(-1)),
    only_samples("class-zero-is-padding", "samples with target 0 are skipped as padding", lambda p, t: t != 0),
    fault(
        "accuracy-counts-class-one-only",
        "counts",
        "accuracy leaves out the samples of class 0",
        count=lambda p, t: count(p[(p > 0) | (t > 0)], t[(p > 0) | (t > 0)]),
    ).only("accuracy"),
    fault(
        "labels-made-binary",
        "counts",
        "under binary averaging, every class above 0 is class 1",
        count=lambda p, t: count(np.minimum(p, 1), np.minimum(t, 1)),
    ).only("binary"),
]
