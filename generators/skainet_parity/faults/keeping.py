"""Faults in how counts are kept across updates, refusals and resets."""

from contextlib import suppress

import numpy as np

from skainet_parity.faults.fault import Fault, fault, rows
from skainet_parity.faults.model import UNSEEN, Call, ModelAccumulator, Totals, add, refuse
from skainet_parity.fixtures.model import Tensor
from skainet_reference import RefusedError
from skainet_reference.classes import align
from skainet_reference.counting import count


class Watching(ModelAccumulator):
    """Keeps the number of columns of each batch accepted since the last reset."""

    columns: tuple[int, ...] = ()

    def update(self, predictions: Tensor, targets: Tensor) -> None:
        batch = self.count(predictions, targets)
        self.columns += (predictions.shape[self.dim],)
        self.totals = self.joined(add({}, batch, self.times))

    def joined(self, batch: Totals) -> Totals:
        return add(self.totals, batch, 1)

    def reset(self) -> None:
        super().reset()
        self.columns = ()


class _SizedByFirstBatch(Watching):
    def joined(self, batch: Totals) -> Totals:
        return {label: each for label, each in super().joined(batch).items() if label < max(self.columns[0], 2)}


class _SizedByLastBatch(Watching):
    def joined(self, batch: Totals) -> Totals:
        return {label: each for label, each in super().joined(batch).items() if label < max(self.columns[-1], 2)}


class _GrowingForgets(Watching):
    def joined(self, batch: Totals) -> Totals:
        return batch if self.columns[-1] > max([2, *self.columns[:-1]]) else super().joined(batch)


class _ColumnsMustStay(Watching):
    def joined(self, batch: Totals) -> Totals:
        return super().joined(batch) if self.columns[-1] == self.columns[0] else refuse()


class _DimResolvedOnce(ModelAccumulator):
    def update(self, predictions: Tensor, targets: Tensor) -> None:
        super().update(predictions, targets)
        self.dim %= len(predictions.shape)


class _WideBatchDropsThreshold(ModelAccumulator):
    def update(self, predictions: Tensor, targets: Tensor) -> None:
        super().update(predictions, targets)
        if predictions.shape[self.dim] > 2:
            self.threshold = None


class _ResetWorksOnce(ModelAccumulator):
    used = False

    def reset(self) -> None:
        if not self.used:
            self.used = bool(self.totals)
            super().reset()


class _ResetLosesThreshold(ModelAccumulator):
    def reset(self) -> None:
        super().reset()
        self.threshold = None


class _ResetLosesDim(ModelAccumulator):
    def reset(self) -> None:
        super().reset()
        self.dim = -1


class _RefusalOutlivesReset(ModelAccumulator):
    def reset(self) -> None:
        self.totals = {label: UNSEEN for label in self.totals if label > 1}


def _reset_keeps(name: str, summary: str, *fields: str) -> Fault:
    class Partial(ModelAccumulator):
        def reset(self) -> None:
            kept = {k: UNSEEN._replace(**{f: getattr(each, f) for f in fields}) for k, each in self.totals.items()}
            self.totals = {label: each for label, each in kept.items() if any(each) or not fields}

    return fault(f"reset-keeps-{name}", "state", summary, Partial)


class _RefusalClears(ModelAccumulator):
    def update(self, predictions: Tensor, targets: Tensor) -> None:
        try:
            super().update(predictions, targets)
        except RefusedError:
            self.totals = {}
            raise


class _RefusalCountsAPart(ModelAccumulator):
    """Totals sample by sample, and notices the trouble on reaching it."""

    def update(self, predictions: Tensor, targets: Tensor) -> None:
        try:
            super().update(predictions, targets)
        except RefusedError:
            with suppress(RefusedError):
                self._count_until_refused(Call(predictions.array, targets.array, self.dim, self.threshold))
            raise

    def _count_until_refused(self, call: Call) -> None:
        scores = rows(align(call.scores, np.zeros_like(call.scores), call.dim, call.threshold)[0])
        if call.targets.ndim == (2 if call.soft else 1):
            for row, target in zip(scores[:, None], call.targets[:, None], strict=False):
                self.totals = add(self.totals, count(*self.steps.labels(Call(row, target, -1, call.threshold))), 1)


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
    fault("sized-by-first-batch", "state", "classes beyond the first batch's columns are dropped", _SizedByFirstBatch),
    fault("sized-by-last-batch", "state", "classes beyond the last batch's columns are dropped", _SizedByLastBatch),
    fault("growing-forgets", "state", "a batch with more columns clears the counts", _GrowingForgets),
    fault("columns-must-stay", "state", "a batch with another number of columns is refused", _ColumnsMustStay),
    fault("dim-resolved-once", "state", "a negative dim is resolved on the first batch only", _DimResolvedOnce),
    fault(
        "wide-batch-drops-threshold",
        "state",
        "a batch of three columns switches the threshold off",
        _WideBatchDropsThreshold,
    ),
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
]
