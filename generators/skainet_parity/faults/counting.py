"""Faults in counting, and in the types that hold classes and counts."""

from collections.abc import Callable
from typing import Any

import numpy as np

from skainet_parity.faults.model import Counts, Fault, add, fault, tally
from skainet_reference import ClassCounts
from skainet_reference.kernels import Array


def _each(change: Callable[[int, int, int], tuple[int, int, int]]) -> Callable[[Array, Array], Counts]:
    def changed(predicted: Array, targets: Array) -> Counts:
        return {label: ClassCounts(*change(*each)) for label, each in tally(predicted, targets).items()}

    return changed


def _samples(name: str, summary: str, keep: Callable[[Array, Array], Any]) -> Fault:
    return fault(name, "counts", summary, tally=lambda p, t: tally(p[keep(p, t)], t[keep(p, t)]))


def _classes_in(name: str, summary: str, modulus: int) -> Fault:
    return fault(name, "counts", summary, tally=lambda p, t: tally(p.astype(int) % modulus, t.astype(int) % modulus))


def _counters(name: str, summary: str, hold: Callable[[int], int]) -> Fault:
    def narrow(total: Counts, batch: Counts, times: int) -> Counts:
        return {label: ClassCounts(*map(hold, each)) for label, each in add(total, batch, times).items()}

    return fault(name, "counts", summary, add=narrow)


def _wrapped(bits: int) -> Callable[[int], int]:
    return lambda count: (count + 2 ** (bits - 1)) % 2**bits - 2 ** (bits - 1)


def _fn_for_every_other_class(predicted: Array, targets: Array) -> Counts:
    misses = int((predicted != targets).sum())
    return {label: each._replace(fn=misses - each.fp) for label, each in tally(predicted, targets).items()}


FAULTS = [
    fault("fp-and-fn-exchanged", "counts", "FP and FN are exchanged", tally=lambda p, t: tally(t, p)),
    fault("miss-adds-no-fn", "counts", "a miss adds no FN", tally=_each(lambda tp, fp, fn: (tp, fp, 0))),
    fault("miss-adds-no-fp", "counts", "a miss adds no FP", tally=_each(lambda tp, fp, fn: (tp, 0, fn))),
    fault(
        "miss-charged-to-target",
        "counts",
        "a miss adds its FP to the target class",
        tally=_each(lambda tp, fp, fn: (tp, fn, fn)),
    ),
    fault(
        "hit-also-adds-fp",
        "counts",
        "FP counts every prediction of the class",
        tally=_each(lambda tp, fp, fn: (tp, fp + tp, fn)),
    ),
    fault(
        "miss-adds-fn-everywhere", "counts", "a miss adds an FN to every other class", tally=_fn_for_every_other_class
    ),
    fault(
        "one-count-per-batch",
        "counts",
        "each counter grows by at most 1 a batch",
        tally=_each(lambda tp, fp, fn: (min(tp, 1), min(fp, 1), min(fn, 1))),
    ),
    fault(
        "batch-count-in-byte",
        "counts",
        "a batch is counted in unsigned bytes",
        tally=_each(lambda tp, fp, fn: (tp % 256, fp % 256, fn % 256)),
    ).large(),
    _samples("first-sample-skipped", "the first sample of a batch is skipped", lambda p, t: slice(1, None)),
    _samples("last-sample-skipped", "the last sample of a batch is skipped", lambda p, t: slice(-1)),
    _samples(
        "unrolled-loop-drops-rest",
        "a batch of 8 or more is cut to a multiple of 8",
        lambda p, t: slice(len(t) // 8 * 8 or None),
    ),
    _samples(
        "chunk-of-512-drops-rest",
        "a batch of 512 or more is cut to a multiple of 512",
        lambda p, t: slice(len(t) // 512 * 512 or None),
    ).large(),
    _samples("class-zero-is-padding", "samples with target 0 are skipped as padding", lambda p, t: t != 0),
    _samples("table-of-ten-classes", "classes from 10 on are dropped", lambda p, t: (p < 10) & (t < 10)),
    _classes_in("classes-in-bit-mask", "classes wrap at 32, as in a bit mask", 32),
    _classes_in("classes-in-byte", "classes are held in a Byte", 256).large(),
    _counters("counters-in-byte", "counters are Bytes", _wrapped(8)),
    _counters("counters-in-short", "counters are Shorts", _wrapped(16)),
    _counters("counters-in-char", "counters are unsigned 16-bit", lambda count: count % 2**16),
    _counters(
        "counters-in-half", "counters are half-precision floats, which stall at 2,048", lambda count: min(count, 2**11)
    ),
    _counters("counters-in-float", "counters are Floats, which stall at 2^24", lambda count: min(count, 2**24)),
    fault(
        "accuracy-counts-class-one-only",
        "counts",
        "accuracy leaves out the samples of class 0",
        tally=lambda p, t: tally(p[(p > 0) | (t > 0)], t[(p > 0) | (t > 0)]),
    ).only("accuracy"),
    fault(
        "labels-made-binary",
        "counts",
        "under binary averaging, every class above 0 is class 1",
        tally=lambda p, t: tally(np.minimum(p, 1), np.minimum(t, 1)),
    ).only("binary"),
]
