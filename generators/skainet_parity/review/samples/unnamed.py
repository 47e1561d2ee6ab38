"""Readings that take a column by its values alone, since no header names its role. Nearly all come with a doubt."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from skainet_parity.review.samples import label_columns as labels
from skainet_parity.review.samples.choices import Proposal
from skainet_parity.review.samples.headers import Claim
from skainet_parity.review.samples.score_columns import score_proposals, unnamed_score_groups
from skainet_parity.review.samples.sheet import Column
from skainet_parity.review.samples.trial import Trial

_NO_TARGETS = "no header names the targets."
_NO_PREDICTIONS = "no header names the predictions."
_MOST_PAIRED = 4
_MOST_TRIED = 16


def targets_of_labels(trial: Trial, predicted: Column) -> list[Proposal]:
    partners = labels.unnamed_partners(predicted, trial.sheet)
    is_sure = len(partners) == 1 and labels.has_own_classes(predicted) and predicted.header.predictions != Claim.WEAK
    return [trial.of_labels(each, predicted, "" if is_sure else _NO_TARGETS) for each in partners]


def targets_of_scores(trial: Trial) -> list[Proposal]:
    """Targets tend to come after the features, so the last columns are tried."""
    return [
        each._replace(doubt=_NO_TARGETS)
        for target in labels.unnamed_labels(trial.sheet)[::-1][:_MOST_TRIED]
        for each in score_proposals(trial.sheet, target, trial.given)
        if target.name not in each.choices.scores and trial.is_usable(each)
    ]


def predictions(trial: Trial, targets: list[Column]) -> Iterator[Proposal]:
    for target in targets:
        others = [each for each in targets if each is not target and labels.overlap(target, each) >= labels.ALIKE]
        for each in [*others, *labels.unnamed_partners(target, trial.sheet)]:
            if not each.is_wide and (labels.is_weak(target) or not each.header.says_true):
                yield trial.of_labels(target, each, _NO_PREDICTIONS)
        for group in unnamed_score_groups(trial.sheet, target):
            given = replace(trial.given, scores=tuple(each.name for each in group))
            yield from (each._replace(doubt=_NO_PREDICTIONS) for each in score_proposals(trial.sheet, target, given))
    columns = [] if targets else [e for e in labels.unnamed_labels(trial.sheet) if not labels.lacks_header(e)]
    for pair in combinations(columns, 2) if len(columns) <= _MOST_PAIRED else []:
        if labels.overlap(*pair) >= labels.ALIKE:
            for target, predicted in (pair, pair[::-1]):
                yield trial.of_labels(target, predicted, "no header names the targets or the predictions.")
