"""Every plausible way to read a sheet, as far as the user's options leave it open."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise, product

from skainet_parity.base.errors import ParityError
from skainet_parity.review.samples import label_columns as labels
from skainet_parity.review.samples import unnamed
from skainet_parity.review.samples.beside import with_scores
from skainet_parity.review.samples.choices import Proposal
from skainet_parity.review.samples.headers import Claim, Header
from skainet_parity.review.samples.score_columns import score_proposals
from skainet_parity.review.samples.sheet import Column
from skainet_parity.review.samples.spelling import number_in
from skainet_parity.review.samples.splits import may_be_confidence
from skainet_parity.review.samples.trial import Trial

_ROWS_THAT_SHOW_AN_ECHO = 10


def proposals_for(trial: Trial) -> list[Proposal]:
    given, sheet = trial.given, trial.sheet
    chosen = [sheet[name] for name in given.scores or [given.predicted] if name is not None]
    if given.target is None:
        targets = [each for each in _named(trial, lambda header: header.targets) if each not in chosen]
    elif (targets := [sheet[given.target]])[0] in chosen:
        raise ParityError(f"{targets[0].name} cannot hold both the targets and the predictions.")
    if chosen:
        return _of_scores(trial, targets) if given.scores else _of_chosen_predictions(trial, targets, chosen[0])
    targets, predicted = _with_predicted_labels(trial, targets)
    if predicted:
        return _of_labels(trial, targets, predicted) or _of_unfit(trial, targets, predicted)
    if implied := _of_implied_predictions(trial, targets):
        return implied
    scored = _of_scores(trial, targets)
    return scored if any(not each.doubt for each in scored) else [*unnamed.predictions(trial, targets), *scored]


def _named(trial: Trial, claim_of: Callable[[Header], Claim]) -> list[Column]:
    """The plainest header comes first."""
    found = [each for each in trial.sheet.with_role(claim_of) if each.is_wide or _holds_labels(trial, each)]
    return sorted([each for each in found if not each.holds_ids] or found, key=lambda each: -claim_of(each.header))


def _holds_labels(trial: Trial, column: Column) -> bool:
    has_fractions = any(not (number_in(name) or 0.0).is_integer() for name in trial.given.classes)
    return not column.is_fractional or (has_fractions and not column.is_wide)


def _with_predicted_labels(trial: Trial, targets: list[Column]) -> tuple[list[Column], list[Column]]:
    """The columns that may hold the targets and the predicted labels, once their values have been seen."""
    predicted = [
        each
        for each in _named(trial, lambda header: header.predictions)
        if each not in targets and _holds_labels(trial, each)
        if not (targets and labels.holds_whole_scores(each, targets[0]))
        if not labels.is_weak(each) or any(labels.fits(target, each) for target in targets)
    ]
    flags = labels.flags_among([*targets, *predicted])
    kept = [each for each in targets if each not in flags or trial.given.target is not None]
    return kept, [each for each in predicted if each not in flags]


def _of_chosen_predictions(trial: Trial, targets: list[Column], predicted: Column) -> list[Proposal]:
    as_scores = replace(trial, given=replace(trial.given, predicted=None, scores=(predicted.name,)))
    if predicted.is_wide and not any(_are_maps(target, predicted) for target in targets):
        return _of_scores(as_scores, targets)
    if not _holds_labels(trial, predicted) and any(len(set(each.labels.keys)) <= 2 for each in targets):
        return [each._replace(doubt=f"{predicted.name} holds scores.") for each in _of_scores(as_scores, targets)]
    if trial.given.target is not None:
        return [trial.of_labels(targets[0], predicted)]
    pairs = labels.likeliest([(target, predicted) for target in targets])
    return [trial.of_labels(*pair) for pair in pairs] or _of_unfit(trial, targets, [predicted])


def _of_labels(trial: Trial, targets: list[Column], predicted: list[Column]) -> list[Proposal]:
    every = list(product(targets, predicted))
    pairs = labels.likeliest([(t, p) for t, p in every if not p.is_wide]) + [pair for pair in every if _are_maps(*pair)]
    found = []
    for pair in pairs:
        if counts := labels.counts_beside(*pair, trial.sheet):
            raise ParityError(f"with {counts.name}, this is a table of counts. Save one row for each sample.")
        plainest = zip(pair, every[0], strict=True)
        is_second_best = any(labels.is_weak(own) and not labels.is_weak(first) for own, first in plainest)
        doubt = _unlike(*every[0]) if is_second_best else ""
        if trial.given.target is None:
            found += [trial.of_labels(each, pair[1]) for each in labels.hidden_targets(*pair, trial.sheet)]
        if len(pairs) == 1 or trial.asks_for_scores:
            found += with_scores(trial, *pair, doubt)
        else:
            found.append(trial.of_labels(*pair, doubt))
    return found


def _of_unfit(trial: Trial, targets: list[Column], predicted: list[Column]) -> list[Proposal]:
    """No column that is called a target has the classes of one that is called a prediction."""
    narrow = [each for each in predicted if not each.is_wide]
    is_open = trial.given.target is None
    others = [each for column in narrow if is_open for each in unnamed.targets_of_labels(trial, column)]
    is_named = bool(targets) and not (is_open and labels.is_weak(targets[0]))
    if others and not is_named:
        return others
    scored = _of_scores(trial, targets) if trial.given.predicted is None else []
    if not targets or not narrow or any(map(trial.is_sure, scored)):
        return scored
    own, doubt = trial.of_labels(targets[0], narrow[0]), _unlike(targets[0], narrow[0])
    if sure := [each for each in others if not each.doubt]:
        return [each._replace(doubt=doubt) for each in [*sure, own]]
    return [own if is_named and not labels.is_weak(narrow[0]) else own._replace(doubt=doubt)]


def _of_implied_predictions(trial: Trial, targets: list[Column]) -> list[Proposal]:
    """`label` is the prediction beside `true_label`, or before its own score. So is mlr3's `response`."""
    found = []
    for column in _named(trial, lambda header: header.targets):
        if not column.header.words & {"label", "response"} or column.header.says_true or column.is_wide:
            continue
        others = [each for each in targets if each is not column and labels.overlap(each, column) >= labels.ALIKE]
        if not _is_followed_by_its_score(trial, column):
            for target in (each for each in others if each.header.says_true):
                if not labels.says_the_same(target, column):
                    found += [trial.of_labels(target, column), *score_proposals(trial.sheet, target, trial.given)]
        elif others:
            found += [each for target in others for each in with_scores(trial, target, column)]
        elif trial.given.target is None and (rivals := unnamed.targets_of_labels(trial, column)):
            as_targets = _of_scores(trial, [column])
            is_contested = any(not each.doubt for each in as_targets)
            found += [*(each._replace(doubt="") if is_contested else each for each in rivals), *as_targets]
    return found


def _is_followed_by_its_score(trial: Trial, column: Column) -> bool:
    """By the confidence in it, or by a score that gives its every label."""
    after = dict(pairwise(trial.sheet.readable)).get(column)
    if after is None or not (after.header.scores and after.header.is_bare and after.is_fractional):
        return False
    own = score_proposals(trial.sheet, column, replace(trial.given, scores=(after.name,)))
    is_echo = column.shape[0] >= _ROWS_THAT_SHOW_AN_ECHO and any(trial.decides_as(e.choices, column) for e in own)
    return is_echo or may_be_confidence(after, column.labels.texts)


def _of_scores(trial: Trial, targets: list[Column]) -> list[Proposal]:
    if not targets:
        return unnamed.targets_of_scores(trial)
    close = [each for each in targets if targets[0].header.targets - each.header.targets <= 1]
    found = {target: score_proposals(trial.sheet, target, trial.given) for target in close}
    readable = [target for target in close if any(map(trial.is_sure, found[target]))]
    first = readable[0] if readable else targets[0]
    if labels.is_weak(first) and not labels.is_weak(targets[0]) and not labels.says_the_same(first, targets[0]):
        doubt = f"the scores do not fit {targets[0].name}."
        return [*found[targets[0]], *(each._replace(doubt=doubt) for each in found[first])]
    rivals = [
        each
        for each in close
        if each is first
        or labels.overlap(each, first) >= labels.ALIKE
        or (each in readable and not labels.is_weak(each))
    ]
    return [proposal for each in rivals for proposal in found[each]]


def _unlike(target: Column, predicted: Column) -> str:
    return f"{target.name} and {predicted.name} do not have the same classes."


def _are_maps(target: Column, predicted: Column) -> bool:
    """Whether both may hold a label in each cell. Rows that are one-hot in both are not taken so."""
    is_whole = not target.is_fractional and not predicted.is_fractional
    return is_whole and target.shape == predicted.shape and (target.is_map or predicted.is_map)
