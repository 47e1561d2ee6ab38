"""Scores beside predicted labels. They may confirm the labels, be the confidence in them, or contradict them."""

from collections import defaultdict

import numpy as np

from skainet_parity.base.errors import ParityError
from skainet_parity.review.samples.choices import Choices, Proposal
from skainet_parity.review.samples.headers import Claim
from skainet_parity.review.samples.label_columns import is_renaming
from skainet_parity.review.samples.reading import Samples
from skainet_parity.review.samples.score_columns import score_proposals
from skainet_parity.review.samples.sheet import Column
from skainet_parity.review.samples.spelling import keys_of
from skainet_parity.review.samples.splits import may_be_confidence
from skainet_parity.review.samples.trial import Trial


def with_scores(trial: Trial, target: Column, predicted: Column, doubt: str = "") -> list[Proposal]:
    """The labels, or scores that say the same, and then any scores that say otherwise."""
    own = trial.of_labels(target, predicted, doubt)
    if predicted.is_wide:
        return [own, *score_proposals(trial.sheet, target, trial.given)] if target.is_one_hot else [own]
    texts = [*target.labels.texts, *predicted.labels.texts]
    groups: dict[tuple[str, ...], list[Proposal]] = defaultdict(list)
    for each in score_proposals(trial.sheet, target, trial.given):
        groups[each.choices.scores].append(each)
    confirming, others = [], []
    for names, group in groups.items():
        first = trial.sheet[names[0]]
        is_single = len(names) == 1 and not first.is_wide
        agreeing = [each.choices for each in group if trial.decides_as(each.choices, predicted, with_ties=True)]
        if not agreeing and is_single and (len(keys_of(texts)) > 2 or may_be_confidence(first, texts)):
            continue
        if trial.asks_for_scores:
            others += list(map(Proposal, agreeing)) or group
        elif agreeing:
            confirming += [e for e in agreeing if trial.decides_as(e, predicted) and _can_stand_for(trial, e, own)]
        elif first.header.scores is Claim.PLAIN or not is_single:
            others += [each for each in group if trial.is_sure(each) and not _is_of_true_class(trial, each, own)]
    return [Proposal(confirming[0]) if confirming and not own.doubt else own, *others]


def _is_of_true_class(trial: Trial, scores: Proposal, labels: Proposal) -> bool:
    """Whether a single score is high for every hit, of either class, and low for every miss."""
    scored, labelled = trial.outcome(scores.choices), trial.outcome(labels.choices)
    if not isinstance(scored, Samples) or not isinstance(labelled, Samples) or scored.threshold is None:
        return False
    hits = labelled.targets == labelled.predicted
    return np.array_equal(scored.predicted, hits) and len(np.unique(labelled.targets[hits])) == 2


def _can_stand_for(trial: Trial, scores: Choices, labels: Proposal) -> bool:
    """Scores show more than labels do. Only plain headers may also change the order of the classes."""
    scored, labelled = trial.outcome(scores), trial.outcome(labels.choices)
    if isinstance(scored, ParityError):
        return False
    if isinstance(labelled, ParityError):
        return len(scores.scores) > 1
    first, second = (np.concatenate([each.targets, each.predicted]) for each in (scored, labelled))
    is_plain = trial.sheet[scores.scores[0]].header.scores is Claim.PLAIN
    return np.array_equal(first, second) or (is_plain and is_renaming(first, second))
