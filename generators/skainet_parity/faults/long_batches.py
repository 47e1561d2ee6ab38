"""Faults that need many samples in one batch: chunks, fast paths, and narrow counts."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from skainet_parity.faults.argmax import last_of_equals, starting_from, wrong_argmax, wrong_soft
from skainet_parity.faults.counting import each_count, only_samples
from skainet_parity.faults.fault import Fault, fault, signed
from skainet_parity.faults.model import Call, Layout, ModelAccumulator, Totals, add
from skainet_parity.faults.thresholds import wrong_threshold
from skainet_parity.fixtures.model import Tensor
from skainet_reference import RefusedError
from skainet_reference.counting import count
from skainet_reference.primitives import Array

PATHS: dict[str, tuple[str, Callable[[Layout], bool]]] = {
    "one-column": ("one column", lambda b: b.columns == 1),
    "two-column-threshold": ("two columns under a threshold", lambda b: b.thresholded and b.columns == 2),
    "two-column-argmax": ("the argmax of two columns", lambda b: not b.thresholded and b.columns == 2),
    "index": ("argmax with index targets", lambda b: b.columns > 2 and not b.soft and not b.half),
    "soft": ("argmax with soft targets", lambda b: b.soft and not b.thresholded),
    "soft-threshold": ("a threshold with soft targets", lambda b: b.soft and b.thresholded),
    "fp16-argmax": ("argmax in FP16", lambda b: b.half and not b.thresholded),
    "fp16-threshold": ("a threshold in FP16", lambda b: b.half and b.thresholded),
    "first-axis": ("classes along the first axis", lambda b: b.strided and b.rank == 2),
    "sequence": ("rank 3 with classes last", lambda b: not b.strided and b.rank > 2),
    "image": ("argmax along an inner axis", lambda b: b.strided and b.rank > 2 and not b.thresholded),
    "mask": ("a threshold along an inner axis", lambda b: b.strided and b.rank > 2 and b.thresholded),
}
"""The kinds of batch that a port may give code of their own."""


def chunk_faults(size: int) -> Iterator[Fault]:
    def chunked(name: str, summary: str, kept: Callable[[int], object], when: Callable[[int], bool]) -> Fault:
        wrong = only_samples(f"chunk-of-{size}-{name}", f"in chunks of {size:,}, {summary}", lambda p, t: kept(len(t)))
        return wrong.large(lambda batch: when(batch.samples))

    yield chunked("drops-rest", "the rest is lost", lambda n: slice(n - n % size), lambda n: n > size)
    yield chunked("drops-last-full", "a full last chunk is lost", lambda n: slice(n - size), lambda n: n % size == 0)
    yield chunked("restarts", "each starts at sample 0", lambda n: np.arange(n) % size, lambda n: n > size)
    yield chunked("skips-seam", "a sample between chunks is lost", lambda n: np.arange(n) != size, lambda n: n > size)


def on_path(wrong: Fault, path: str, size: int) -> Fault:
    """A fault that is confined to one kind of batch, from a number of samples on."""
    described, takes = PATHS[path]
    named = replace(
        wrong, name=f"{wrong.name}-on-long-{path}", summary=f"from {size:,} samples of {described}, {wrong.summary}"
    )
    return named.large(lambda batch: batch.samples >= size and takes(batch))


def _batch_counts(name: str, summary: str, hold: Callable[[int], int], limit: int) -> Fault:
    counted = each_count(lambda tp, fp, fn: (hold(tp), hold(fp), hold(fn)))
    return fault(f"batch-count-{name}", "counts", summary, count=counted).large(lambda batch: batch.samples >= limit)


def _in_half_tensors(wrong: Fault) -> Fault:
    return wrong.large(lambda batch: batch.half and wrong.steps.when(batch))


def _class_zero_from(size: int) -> Fault:
    def counted(predicted: Array, targets: Array) -> Totals:
        return count(np.where(np.arange(len(predicted)) < size, predicted, 0), targets)

    summary = f"from sample {size:,} on, argmax gives class 0"
    wrong = fault(f"argmax-ends-at-sample-{size}", "argmax", summary, count=counted)
    return wrong.large(lambda batch: batch.samples > size and not batch.thresholded)


def _inner_axis_wraps(size: int) -> Fault:
    def aligned(call: Call) -> Call:
        positions = np.arange(call.scores.shape[-2]) % size
        return call._replace(scores=call.scores[..., positions, :])

    wrong = fault(f"inner-axis-wraps-at-{size}", "dim", f"from rank 3, a position wraps at {size:,}", aligned=aligned)
    return wrong.large(lambda batch: batch.rank > 2 and batch.samples > size)


class _StaleScratch(ModelAccumulator):
    longest: tuple[Array, Array] = (np.zeros(0, dtype=int), np.zeros(0, dtype=int))

    def update(self, predictions: Tensor, targets: Tensor) -> None:
        super().update(predictions, targets)
        samples = Layout.of(predictions, targets, self.dim, self.threshold).samples
        if samples >= max(1024, len(self.longest[0])):
            self.longest = self.steps.labels(Call(predictions.array, targets.array, self.dim, self.threshold))
        elif len(self.longest[0]):
            self.totals = add(self.totals, count(*(side[samples:] for side in self.longest)), self.times)


class _RefusalKeepsChunks(ModelAccumulator):
    def update(self, predictions: Tensor, targets: Tensor) -> None:
        try:
            super().update(predictions, targets)
        except RefusedError:
            if self.dim == -1 and len(predictions.shape) == 2 and predictions.shape[0] > 4096:
                chunk = Call(predictions.array[:4096], targets.array[:4096], -1, self.threshold)
                self.totals = add(self.totals, count(*self.steps.labels(chunk)), 1)
            raise


LAST_SAMPLE_LOST = only_samples("last-sample-lost", "the last sample is lost", lambda p, t: slice(-1))
(_TIES_GO_LAST,) = wrong_argmax("ties-go-last", "gives a tie to the highest index", last_of_equals)
(_STARTS_FROM_ZERO,) = wrong_argmax("starts-from-zero", "starts from a best score of 0", starting_from(0))
_SOFT_TIES_GO_LAST = wrong_soft("ties-go-last", "a tie of soft targets goes to the highest index", last_of_equals)
_INCLUSIVE = wrong_threshold("inclusive", "the threshold uses >=", lambda v, t: v[:, -1] >= t)

FAULTS = [
    only_samples(
        "unrolled-loop-drops-rest",
        "a batch of 8 or more is cut to a multiple of 8",
        lambda p, t: slice(len(t) // 8 * 8 or None),
    ),
    *(each for size in (512, 1000, 4096, 65_536, 100_000, 2**20) for each in chunk_faults(size)),
    *(on_path(LAST_SAMPLE_LOST, path, 100_000) for path in PATHS),
    on_path(_TIES_GO_LAST, "index", 1024),
    on_path(_TIES_GO_LAST, "image", 100_000),
    on_path(_STARTS_FROM_ZERO, "fp16-argmax", 100_000),
    on_path(_SOFT_TIES_GO_LAST, "soft", 100_000),
    on_path(_INCLUSIVE, "one-column", 1024),
    _class_zero_from(32_768),
    _inner_axis_wraps(256),
    _batch_counts("in-byte", "a batch is counted in unsigned bytes", lambda n: n % 256, 256),
    _batch_counts("in-short", "a batch is counted in Shorts", lambda n: signed(n, 16), 2**15),
    _batch_counts("in-char", "a batch is counted in unsigned 16 bits", lambda n: n % 2**16, 2**16),
    _batch_counts("in-float", "a batch is counted in Floats, which stall at 2^24", lambda n: min(n, 2**24), 2**24),
    _in_half_tensors(
        _batch_counts(
            "in-half", "an FP16 batch is counted in FP16, which stalls at 2,048", lambda n: min(n, 2048), 2048
        )
    ),
    fault(
        "stale-scratch",
        "state",
        "after a batch of 1,024 or more, a shorter one also counts its stale rest",
        _StaleScratch,
    ).large(),
    fault(
        "refusal-keeps-chunks", "nan", "a batch that is refused late keeps its first 4,096 samples", _RefusalKeepsChunks
    ).large(),
]
