"""Faults in how state is kept across update, compute, reset and computeForBatch."""

from contextlib import suppress

import numpy as np

from skainet_parity.faults.model import Call, Counts, Fault, ModelMetric, add, fault, refuse, rows, tally
from skainet_parity.fixtures.model import Update
from skainet_reference import ClassCounts, RefusedError
from skainet_reference.classes import align

_NONE = ClassCounts(0, 0, 0)


class _Watching(ModelMetric):
    """Keeps the shapes of the batches accepted since the last reset."""

    shapes: tuple[list[int], ...] = ()

    def update(self, batch: Update) -> None:
        self.count(batch)
        self.shapes += (batch.predictions.shape,)
        self.take(batch, [shape[self.dim] for shape in self.shapes])

    def take(self, batch: Update, columns: list[int]) -> None:
        super().update(batch)

    def reset(self) -> None:
        super().reset()
        self.shapes = ()


class _SizedByFirstBatch(_Watching):
    def take(self, batch: Update, columns: list[int]) -> None:
        super().take(batch, columns)
        self.counts = {label: each for label, each in self.counts.items() if label < max(columns[0], 2)}


class _SizedByLastBatch(_Watching):
    def take(self, batch: Update, columns: list[int]) -> None:
        super().take(batch, columns)
        self.counts = {label: each for label, each in self.counts.items() if label < max(columns[-1], 2)}


class _GrowingForgets(_Watching):
    def take(self, batch: Update, columns: list[int]) -> None:
        if columns[-1] > max([2, *columns[:-1]]):
            self.counts = {}
        super().take(batch, columns)


class _ColumnsMustStay(_Watching):
    def take(self, batch: Update, columns: list[int]) -> None:
        super().take(batch, columns) if columns[-1] == columns[0] else refuse()


class _EveryColumnIsAClass(_Watching):
    def take(self, batch: Update, columns: list[int]) -> None:
        super().take(batch, columns)
        self.counts = dict.fromkeys(range(columns[-1]), _NONE) | self.counts


class _DimResolvedOnce(ModelMetric):
    def update(self, batch: Update) -> None:
        super().update(batch)
        self.dim %= len(batch.predictions.shape)


class _WideBatchDropsThreshold(ModelMetric):
    def update(self, batch: Update) -> None:
        super().update(batch)
        if batch.predictions.shape[self.dim] > 2:
            self.threshold = None


class _MeanOfBatches(ModelMetric):
    batches: tuple[tuple[Counts, int], ...] = ()

    def update(self, batch: Update) -> None:
        if counts := self.count(batch):
            self.batches += ((counts, self.weight(counts) * batch.repeat),)

    def weight(self, counts: Counts) -> int:
        return 1

    def compute(self) -> float:
        if len(self.batches) < 2:
            return self.value(self.batches[0][0] if self.batches else {})
        return sum(self.value(counts) * weight for counts, weight in self.batches) / sum(w for _, w in self.batches)

    def reset(self) -> None:
        self.batches = ()


class _WeightedMeanOfBatches(_MeanOfBatches):
    def weight(self, counts: Counts) -> int:
        return sum(each.tp + each.fn for each in counts.values())


class _ComputeClears(ModelMetric):
    def compute(self) -> float:
        value = super().compute()
        self.counts = {}
        return value


class _ComputeAddsClassOne(ModelMetric):
    def compute(self) -> float:
        value = super().compute()
        self.counts = {1: _NONE} | self.counts
        return value


class _Caching(ModelMetric):
    cached: float | None = None

    def compute(self) -> float:
        self.cached = super().compute() if self.cached is None else self.cached
        return self.cached


class _CacheOutlivesUpdate(_Caching):
    def reset(self) -> None:
        super().reset()
        self.cached = None


class _CacheOutlivesReset(_Caching):
    def update(self, batch: Update) -> None:
        super().update(batch)
        self.cached = None


class _ResetWorksOnce(ModelMetric):
    used = False

    def reset(self) -> None:
        if not self.used:
            self.used = bool(self.counts)
            super().reset()


class _ResetLosesThreshold(ModelMetric):
    def reset(self) -> None:
        super().reset()
        self.threshold = None


class _ResetLosesDim(ModelMetric):
    def reset(self) -> None:
        super().reset()
        self.dim = -1


class _RefusalOutlivesReset(ModelMetric):
    def reset(self) -> None:
        self.counts = {label: _NONE for label in self.counts if label > 1}


def _reset_keeps(name: str, summary: str, *fields: str) -> Fault:
    class Partial(ModelMetric):
        def reset(self) -> None:
            kept = {k: _NONE._replace(**{f: getattr(each, f) for f in fields}) for k, each in self.counts.items()}
            self.counts = {label: each for label, each in kept.items() if any(each) or not fields}

    return fault(f"reset-keeps-{name}", "state", summary, Partial)


class _RefusalClears(ModelMetric):
    def update(self, batch: Update) -> None:
        try:
            super().update(batch)
        except RefusedError:
            self.counts = {}
            raise


class _RefusalCountsAPart(ModelMetric):
    """Counts sample by sample, and notices the trouble on reaching it."""

    def update(self, batch: Update) -> None:
        try:
            super().update(batch)
        except RefusedError:
            with suppress(RefusedError):
                self._count_until_refused(self.call(batch))
            raise

    def _count_until_refused(self, call: Call) -> None:
        scores = rows(align(call.scores, np.zeros_like(call.scores), call.dim, call.threshold)[0])
        if call.targets.ndim == (2 if call.soft else 1):
            for row, target in zip(scores[:, None], call.targets[:, None], strict=False):
                self.counts = add(self.counts, tally(*self.steps.labels(Call(row, target, -1, call.threshold))), 1)


class _ForBatchSkipsReset(ModelMetric):
    def compute_for_batch(self, batch: Update) -> float:
        self.update(batch)
        return self.compute()


class _ForBatchResetsAfter(ModelMetric):
    def compute_for_batch(self, batch: Update) -> float:
        value = super().compute_for_batch(batch)
        self.reset()
        return value


class _ForBatchOnScratch(ModelMetric):
    def compute_for_batch(self, batch: Update) -> float:
        return self.value(self.count(batch))


class _ForBatchAlsoAccumulates(ModelMetric):
    def compute_for_batch(self, batch: Update) -> float:
        self.update(batch)
        return self.value(self.count(batch))


class _ForBatchReturnsOldValue(ModelMetric):
    def compute_for_batch(self, batch: Update) -> float:
        before = self.value({label: each for label, each in self.counts.items() if label <= 1})
        super().compute_for_batch(batch)
        return before


class _ForBatchSkipsEmpty(ModelMetric):
    def compute_for_batch(self, batch: Update) -> float:
        return super().compute_for_batch(batch) if self.count(batch) else 0.0


class _ForBatchSwallowsRefusal(ModelMetric):
    def compute_for_batch(self, batch: Update) -> float:
        self.reset()
        with suppress(RefusedError):
            self.update(batch)
        return self.compute()


FAULTS = [
    fault(
        "last-batch-only", "state", "each update replaces the counts", add=lambda total, batch, times: batch or total
    ),
    fault(
        "first-batch-only",
        "state",
        "updates after the first are ignored",
        add=lambda total, batch, times: total or batch,
    ),
    fault(
        "class-counts-overwritten",
        "state",
        "a batch overwrites the counts of its classes",
        add=lambda total, batch, times: total | batch,
    ),
    fault(
        "repeated-batch-skipped",
        "state",
        "a batch that was just seen is skipped",
        add=lambda total, batch, times: add(total, batch, 1),
    ),
    fault(
        "empty-batch-clears",
        "state",
        "an empty batch clears the counts",
        add=lambda total, batch, times: add(total, batch, times) if batch else {},
    ),
    fault("mean-of-batches", "state", "the result is the mean of the batches' values", _MeanOfBatches),
    fault(
        "weighted-mean-of-batches",
        "state",
        "the result is the mean of the batches' values, weighted by size",
        _WeightedMeanOfBatches,
    ),
    fault("sized-by-first-batch", "state", "classes beyond the first batch's columns are dropped", _SizedByFirstBatch),
    fault("sized-by-last-batch", "state", "classes beyond the last batch's columns are dropped", _SizedByLastBatch),
    fault("growing-forgets", "state", "a batch with more columns clears the counts", _GrowingForgets),
    fault("columns-must-stay", "state", "a batch with another number of columns is refused", _ColumnsMustStay),
    fault("macro-over-all-columns", "macro", "macro counts every unused column as 0", _EveryColumnIsAClass).only(
        "macro"
    ),
    fault("dim-resolved-once", "state", "a negative dim is resolved on the first batch only", _DimResolvedOnce),
    fault(
        "wide-batch-drops-threshold",
        "state",
        "a batch of three columns switches the threshold off",
        _WideBatchDropsThreshold,
    ),
    fault("compute-clears", "state", "compute clears the counts", _ComputeClears),
    fault("compute-adds-class-one", "state", "compute adds class 1 to the classes seen", _ComputeAddsClassOne),
    fault("cache-outlives-update", "state", "a cached result outlives update", _CacheOutlivesUpdate),
    fault("cache-outlives-reset", "state", "a cached result outlives reset", _CacheOutlivesReset),
    _reset_keeps("everything", "reset does nothing", "tp", "fp", "fn"),
    _reset_keeps("tp", "reset keeps the true positives", "tp"),
    _reset_keeps("fp", "reset keeps the false positives", "fp"),
    _reset_keeps("fn", "reset keeps the false negatives", "fn"),
    _reset_keeps("classes", "reset zeroes the counts but keeps their classes"),
    fault("reset-works-once", "state", "only the first reset clears anything", _ResetWorksOnce),
    fault("reset-loses-threshold", "state", "reset loses the threshold", _ResetLosesThreshold),
    fault("reset-loses-dim", "state", "reset loses dim", _ResetLosesDim),
    fault("binary-refusal-outlives-reset", "binary", "binary goes on refusing after reset", _RefusalOutlivesReset).only(
        "binary"
    ),
    fault("refusal-clears", "state", "a refused update clears the counts", _RefusalClears),
    fault(
        "refusal-counts-a-part", "state", "a refused update keeps the samples before the bad one", _RefusalCountsAPart
    ),
    fault("for-batch-skips-reset", "for-batch", "computeForBatch does not reset", _ForBatchSkipsReset),
    fault("for-batch-resets-after", "for-batch", "computeForBatch leaves the metric empty", _ForBatchResetsAfter),
    fault("for-batch-on-scratch", "for-batch", "computeForBatch leaves the earlier state in place", _ForBatchOnScratch),
    fault(
        "for-batch-also-accumulates",
        "for-batch",
        "computeForBatch returns the batch's value but adds to the state",
        _ForBatchAlsoAccumulates,
    ),
    fault(
        "for-batch-returns-old-value",
        "for-batch",
        "computeForBatch computes before it updates",
        _ForBatchReturnsOldValue,
    ),
    fault(
        "for-batch-skips-empty", "for-batch", "computeForBatch does not reset for an empty batch", _ForBatchSkipsEmpty
    ),
    fault("for-batch-swallows-refusal", "for-batch", "computeForBatch swallows a refusal", _ForBatchSwallowsRefusal),
]
