"""Works a case or a user's samples through, from each sample's decision to each metric."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from skainet_parity.base.text import listed
from skainet_parity.fixtures.model import AnyCase, Case, ReduceCase, Update, shortest
from skainet_parity.oracles import reference
from skainet_parity.review.blocks import Block, Grid, Heading, Paragraph
from skainet_parity.review.working import Working
from skainet_reference import ClassCounts, ConfusionMatrixAccumulator
from skainet_reference.classes import align, predicted_classes, target_classes
from skainet_reference.kernels import Array

if TYPE_CHECKING:
    from skainet_parity.review.samples.reading import Samples

_MOST_SAMPLES = 20
_MOST_SCORES = 6


@dataclass
class Explanation:
    facts: dict[str, Any]
    head: list[Block]
    blocks: list[Block] = field(default_factory=list)
    workings: list[Working] = field(default_factory=list)

    def add(self, working: Working) -> None:
        self.workings.append(working)
        self.blocks += working.blocks()

    @property
    def agrees(self) -> bool:
        return all(working.agrees for working in self.workings)

    def data(self) -> dict[str, Any]:
        """The last results at the top, and any earlier ones of a case under `earlier`."""
        *earlier, last = [working.data() for working in self.workings] or [{}]
        return self.facts | last | ({"earlier": earlier} if earlier else {})


def explain_samples(samples: "Samples") -> Explanation:
    from skainet_parity.oracles import scikit  # Slow to import: the caller may have begun, beside reading the file.

    names = samples.class_names
    head: list[Block] = [Heading(samples.source), *map(Paragraph, samples.description())]
    decisions = _decisions(samples.rows, samples.scores, samples.threshold, samples.predicted, samples.targets, names)
    accumulator = ConfusionMatrixAccumulator()
    accumulator.update_labels(samples.predicted, samples.targets)
    counts = accumulator.counts()
    pairs = _pairs(np.array(list(counts)), samples.predicted, samples.targets)
    explanation = Explanation(
        {"source": samples.source, "classes": names, "threshold": samples.threshold}, head, [decisions]
    )
    explanation.add(Working(counts, pairs, scikit.scores_of_pairs(pairs), names))
    return explanation


def _pairs(seen: Array, predicted: Array, targets: Array) -> dict[tuple[int, int], int]:
    if seen[-1] >= 2**31:  # Their products would overflow, so take each class's rank.
        predicted, targets, labels = (np.searchsorted(seen, predicted), np.searchsorted(seen, targets), seen.tolist())
    else:
        labels = range(seen[-1] + 1)
    codes, times = np.unique(targets * len(labels) + predicted, return_counts=True)
    return {
        (labels[c // len(labels)], labels[c % len(labels)]): n
        for c, n in zip(codes.tolist(), times.tolist(), strict=True)
    }


def explain_case(case: AnyCase) -> Explanation:
    from skainet_parity.oracles import scikit

    facts = {"id": case.id, "why": case.why, "level": case.level, "rules": case.rules}
    about = f"Level {case.level}; rules {', '.join(case.rules)}."
    explanation = Explanation(facts, [Heading(case.id), Paragraph(case.why), Paragraph(about)])
    if isinstance(case, ReduceCase):
        counts = {label: ClassCounts(*each) for label, each in case.counts.items()}
        theirs = scikit.scores_of_counts(case.counts)
        explanation.add(Working(counts, {}, theirs, fixture=case.expect.answers(), left_out="accuracy"))
        return explanation
    reference.require_labels(case)
    counts_at, pairs_at = dict(reference.counts_at_expects(case)), dict(scikit.pairs_at_expects(case))
    for number, step in enumerate(case.steps, 1):
        if step.update:
            explanation.blocks += _update(case, number, step.update)
        elif step.expect:
            explanation.blocks.append(Paragraph(f"Step {number}: compute."))
            left_out = "" if reference.binary_is_specified(case, number, counts_at[number]) else "binary"
            theirs = scikit.scores_of_pairs(pairs_at[number])
            explanation.add(Working(counts_at[number], pairs_at[number], theirs, {}, step.expect.values, left_out))
        else:
            explanation.blocks.append(Paragraph(f"Step {number}: reset."))
    return explanation


def _update(case: Case, number: int, update: Update) -> list[Block]:
    tensors = " and ".join(
        f"{tensor.dtype} {what} of shape {tensor.shape}"
        + f" = {tensor.data}" * (update.refused and len(tensor.data) <= 12)
        for what, tensor in (("scores", update.predictions), ("targets", update.targets))
    )
    call = "computeForBatch" if update.for_batch else "update"
    text = f"Step {number}: {call} with {tensors}, dim {case.dim}" + f", {update.repeat:,} times" * (update.repeat > 1)
    if refusal := reference.refusal_of(case, update):
        return [Paragraph(f"{text}. It is refused. {refusal}.")]
    scores, truth = align(update.predictions.array, update.targets.array, case.dim, case.threshold32)
    predicted, targets = predicted_classes(scores, case.threshold32), target_classes(truth, scores.shape[-1])
    if not len(targets):
        return [Paragraph(f"{text}. It holds no sample.")]
    rows = np.arange(1, len(targets) + 1)
    decisions = _decisions(rows, scores.reshape(len(rows), -1), case.threshold, predicted, targets, {})
    return [Paragraph(f"{text}." + " A port may refuse it instead." * case.may_refuse), decisions]


def _decisions(
    rows: Array,
    scores: Array | None,
    threshold: float | None,
    predicted: Array,
    targets: Array,
    names: Mapping[int, str],
) -> Grid:
    table = []
    for index in range(min(len(rows), _MOST_SAMPLES)):
        guess, truth = (names.get(int(side[index]), str(int(side[index]))) for side in (predicted, targets))
        outcome = f"hit: tp for {truth}" if guess == truth else f"miss: fp for {guess}, fn for {truth}"
        how = [] if scores is None else _decision(scores[index], threshold, int(predicted[index]))
        table.append([str(rows[index]), *how, guess, truth, outcome])
    header = ["row", *["scores", "decided by"] * (scores is not None), "predicted", "target", "counts as"]
    return Grid(
        "Samples" + f", the first {_MOST_SAMPLES} of {len(rows):,}" * (len(rows) > _MOST_SAMPLES), header, table
    )


def _decision(row: Array, threshold: float | None, winner: int) -> list[str]:
    shown = f"[{listed(map(shortest, row[:_MOST_SCORES]))}{', ...' * (len(row) > _MOST_SCORES)}]"
    if threshold is not None and len(row) <= 2:
        return [shown, f"{shortest(row[-1])} {'>' if winner else '<='} {threshold}"]
    tied = bool(np.count_nonzero(row == row[winner]) > 1)
    return [shown, f"{'first ' * tied}largest: {shortest(row[winner])}"]
