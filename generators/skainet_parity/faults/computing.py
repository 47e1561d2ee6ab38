"""Faults in compute and computeForBatch."""

from contextlib import suppress
from typing import Any

from skainet_parity.faults.fault import fault
from skainet_parity.faults.model import UNSEEN, ModelMetric, Totals
from skainet_reference import RefusedError


class _MeanOfBatches(ModelMetric):
    batches: tuple[tuple[Totals, int], ...] = ()

    def update(self, predictions: Any, targets: Any) -> None:
        if counts := self.accumulator.count(predictions, targets):
            self.batches += ((counts, self.weight(counts) * self.accumulator.times),)

    def weight(self, counts: Totals) -> int:
        return 1

    def compute(self) -> float:
        if len(self.batches) < 2:
            return self.value(self.batches[0][0] if self.batches else {})
        return sum(self.value(counts) * weight for counts, weight in self.batches) / sum(w for _, w in self.batches)

    def reset(self) -> None:
        self.batches = ()


class _WeightedMeanOfBatches(_MeanOfBatches):
    def weight(self, counts: Totals) -> int:
        return sum(each.tp + each.fn for each in counts.values())


class _EveryColumnIsAClass(ModelMetric):
    widest = 0

    def update(self, predictions: Any, targets: Any) -> None:
        super().update(predictions, targets)
        self.widest = max(self.widest, predictions.shape[self.dim])

    def compute(self) -> float:
        seen = self.accumulator.counts()
        return super().compute() * (len(seen) / max(self.widest, max(seen, default=0) + 1))

    def reset(self) -> None:
        super().reset()
        self.widest = 0


class _ComputeClears(ModelMetric):
    def compute(self) -> float:
        value = super().compute()
        self.accumulator.totals = {}
        return value


class _ComputeAddsClassOne(ModelMetric):
    def compute(self) -> float:
        value = super().compute()
        self.accumulator.totals = {1: UNSEEN} | self.accumulator.totals
        return value


class Caching(ModelMetric):
    cached: float | None = None

    def compute(self) -> float:
        self.cached = super().compute() if self.cached is None else self.cached
        return self.cached


class _CacheOutlivesUpdate(Caching):
    def reset(self) -> None:
        super().reset()
        self.cached = None


class _CacheOutlivesReset(Caching):
    def update(self, predictions: Any, targets: Any) -> None:
        super().update(predictions, targets)
        self.cached = None


class _ForBatchSkipsReset(ModelMetric):
    def compute_for_batch(self, predictions: Any, targets: Any) -> float:
        self.update(predictions, targets)
        return self.compute()


class _ForBatchResetsAfter(ModelMetric):
    def compute_for_batch(self, predictions: Any, targets: Any) -> float:
        value = super().compute_for_batch(predictions, targets)
        self.reset()
        return value


class _ForBatchOnScratch(ModelMetric):
    def compute_for_batch(self, predictions: Any, targets: Any) -> float:
        return self.value(self.accumulator.count(predictions, targets))


class _ForBatchAlsoAccumulates(ModelMetric):
    def compute_for_batch(self, predictions: Any, targets: Any) -> float:
        self.update(predictions, targets)
        return self.value(self.accumulator.count(predictions, targets))


class _ForBatchReturnsOldValue(ModelMetric):
    def compute_for_batch(self, predictions: Any, targets: Any) -> float:
        before = self.value({label: each for label, each in self.accumulator.totals.items() if label <= 1})
        super().compute_for_batch(predictions, targets)
        return before


class _ForBatchSkipsEmpty(ModelMetric):
    def compute_for_batch(self, predictions: Any, targets: Any) -> float:
        return super().compute_for_batch(predictions, targets) if self.accumulator.count(predictions, targets) else 0.0


class _ForBatchSwallowsRefusal(ModelMetric):
    def compute_for_batch(self, predictions: Any, targets: Any) -> float:
        self.reset()
        with suppress(RefusedError):
            self.update(predictions, targets)
        return self.compute()


FAULTS = [
    fault("mean-of-batches", "state", "the result is the mean of the batches' values", _MeanOfBatches),
    fault(
        "weighted-mean-of-batches",
        "state",
        "the result is the mean of the batches' values, weighted by size",
        _WeightedMeanOfBatches,
    ),
    fault("macro-over-all-columns", "macro", "macro counts every unused column as 0", _EveryColumnIsAClass).only(
        "macro"
    ),
    fault("compute-clears", "state", "compute clears the counts", _ComputeClears),
    fault("compute-adds-class-one", "state", "compute adds class 1 to the classes seen", _ComputeAddsClassOne),
    fault("cache-outlives-update", "state", "a cached result outlives update", _CacheOutlivesUpdate),
    fault("cache-outlives-reset", "state", "a cached result outlives reset", _CacheOutlivesReset),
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
