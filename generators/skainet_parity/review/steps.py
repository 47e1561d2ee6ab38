"""The steps of a case in words and tables, as the contract wants them carried out."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from skainet_parity.base.metrics import ACCURACY, AVERAGED_METRICS, METRICS
from skainet_parity.base.text import listed
from skainet_parity.fixtures.model import Case, Item, ReduceCase, Tensor, Tile, Update
from skainet_parity.oracles import reference
from skainet_parity.review.blocks import Block, Paragraph
from skainet_parity.review.decisions import Decisions
from skainet_parity.review.working import Working
from skainet_reference import ClassCounts, RefusedError
from skainet_reference.classes import align, predicted_classes, target_classes

_MOST_ITEMS = 16
_STEPS_AT_EACH_END = 8


@dataclass(frozen=True)
class Batch:
    """An update, and what the reference makes of it."""

    case: Case
    number: int
    update: Update

    @cached_property
    def outcome(self) -> Decisions | RefusedError:
        case, update = self.case, self.update
        try:
            scores, truth = align(update.predictions.array, update.targets.array, case.dim, case.threshold32)
            columns = scores.shape[-1]
            predicted, targets = predicted_classes(scores, case.threshold32), target_classes(truth, columns)
        except RefusedError as refusal:
            return refusal
        floats = truth.reshape(-1, columns) if truth.dtype.kind == "f" else None
        rows = range(1, len(targets) + 1)
        return Decisions(rows, predicted, targets, scores.reshape(-1, columns), case.threshold, floats)

    def blocks(self, most_samples: int) -> list[Block]:
        if isinstance(self.outcome, RefusedError):
            cause = self.outcome.advice.partition(": ")[0]  # The rest is advice to a caller in Python.
            return self.as_written(f" {cause} (rule: {self.outcome.rule}).")
        if self.update.refused:
            return self.as_written(" But the contract accepts it, so the fixture is wrong.")
        if not len(self.outcome.rows):
            return [Paragraph(f"{self._call()} It holds no sample.")]
        return [Paragraph(self._call()), self.outcome.telling(most_samples)]

    def as_written(self, remark: str = "") -> list[Block]:
        """Without expanding the tensors."""
        shape, dim = self.update.predictions.shape, self.case.dim
        classes = max(shape[dim], 2) if -len(shape) <= dim < len(shape) else math.inf
        targets = _written(self.update.targets, classes if self.update.targets.dtype == "int32" else None)
        texts = [self._call() + remark, f"Scores: {_written(self.update.predictions)}", f"Targets: {targets}"]
        return list(map(Paragraph, texts))

    def _call(self) -> str:
        case, update = self.case, self.update
        parts = [
            f"{update.predictions.dtype} scores of shape {update.predictions.shape}"
            f" and {update.targets.dtype} targets of shape {update.targets.shape}",
            f"dim {case.dim}",
        ]
        if case.threshold is not None:
            parts.append(f"threshold {case.threshold}")
        if update.view:
            parts.append("as views of larger tensors")
        if update.repeat > 1:
            parts.append(f"{update.repeat:,} times")
        text = f"Step {self.number}: {'computeForBatch' if update.for_batch else 'update'} with {', '.join(parts)}."
        if update.refused:
            return f"{text} A port must refuse it."
        return f"{text} A port may refuse it." if case.may_refuse else text


def walk(case: Case) -> Iterator[tuple[int, Batch | Working | None]]:
    """Each step's number with its batch, its working, or None for a reset."""
    counts = reference.counts_at_expects(case)
    seen: Counter[tuple[int, int]] = Counter()
    for number, step in enumerate(case.steps, 1):
        if step.expect:
            _, counts_here = next(counts)
            left_out = "" if reference.binary_is_specified(case, number, counts_here) else "binary"
            yield number, Working(counts_here, case.beta, dict(seen), fixture=step.expect.values, left_out=left_out)
            continue
        if step.update is None or step.update.for_batch:
            seen.clear()
        batch = Batch(case, number, step.update) if step.update else None
        if batch and isinstance(batch.outcome, Decisions):
            times = 1 if batch.update.for_batch else batch.update.repeat
            seen.update({pair: samples * times for pair, samples in batch.outcome.pairs.items()})
        yield number, batch


def working_of_counts(case: ReduceCase) -> Working:
    counts = {label: ClassCounts(*each) for label, each in case.counts.items()}
    return Working(counts, case.beta, fixture=case.expect.values, left_out=ACCURACY.metric)


def refused_settings(case: Case) -> Paragraph:
    if case.has_sound_beta:
        return Paragraph(f"A port must refuse to make a metric with threshold {case.threshold}.")
    kinds = (METRICS[metric].class_name for metric in AVERAGED_METRICS if METRICS[metric].takes_beta)
    return Paragraph(f"A port must refuse to make {listed(kinds)} with beta {case.beta}.")


def middle_of(steps: int) -> range:
    """The numbers of the steps that a long case leaves out."""
    return range(_STEPS_AT_EACH_END + 1, steps - _STEPS_AT_EACH_END + 1) if steps > 3 * _STEPS_AT_EACH_END else range(0)


def left_out(middle: range) -> Paragraph:
    return Paragraph(f"Steps {middle[0]} to {middle[-1]} are not shown.")


def _written(tensor: Tensor, classes: float | None = None) -> str:
    """A long list keeps its ends, and the first values that a port must refuse."""

    def is_refused(item: Item) -> bool:
        numbers = (item.of or [item.numbers[-1]]) if isinstance(item, Tile) else [item]
        return any(math.isnan(each) or (classes is not None and not 0 <= each < classes) for each in numbers)

    def shown(item: Item) -> str:
        if not isinstance(item, Tile):
            return str(int(item)) if whole else repr(float(item))
        once = f"({joined(list(item.of))})" if item.of else f"({item.start} until {item.until})"
        return f"{once} x {item.times:,}" if item.times > 1 else once

    def joined(items: list[Item]) -> str:
        if len(items) <= _MOST_ITEMS:
            return ", ".join(map(shown, items))
        refused = np.flatnonzero(list(map(is_refused, items[4:-1])))[:4] + 4
        middle = [f"{shown(items[index])} at index {index}, ..." for index in refused]
        return ", ".join([*map(shown, items[:4]), "...", *middle, shown(items[-1])])

    whole = tensor.dtype == "int32" or tensor.labels is not None
    return f"[{joined(tensor.items)}]" if tensor.labels is None else f"one-hot rows of [{joined(tensor.items)}]"
