"""Every plausible way to read a sheet, as far as the user's options leave it open."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import combinations, product

import numpy as np

from skainet_parity.base.errors import ParityError
from skainet_parity.review.samples import label_columns as labels
from skainet_parity.review.samples.choices import Choices, Proposal
from skainet_parity.review.samples.headers import Claim
from skainet_parity.review.samples.reading import Samples
from skainet_parity.review.samples.score_columns import score_proposals, unnamed_score_proposals
from skainet_parity.review.samples.sheet import Column, Sheet
from skainet_parity.review.samples.spelling import keys_of, number_in
from skainet_parity.review.samples.splits import may_be_confidence

_ROWS_THAT_SHOW_AN_ECHO = 10
_MOST_UNNAMED = 4


@dataclass(frozen=True)
class Proposer:
    sheet: Sheet
    given: Choices
    attempt: Callable[[Choices], Samples | ParityError]

    def proposals(self) -> list[Proposal]:
        given, sheet = self.given, self.sheet
        targets = [sheet[given.target]] if given.target is not None else self._named(lambda each: each.targets)
        if given.scores or given.predicted is not None:
            chosen = [sheet[name] for name in given.scores] or [sheet[given.predicted or ""]]
            if given.target is None:
                targets = [each for each in targets if each not in chosen]
            elif targets[0] in chosen:
                raise ParityError(f"{targets[0].name} cannot hold both the targets and the predictions.")
        if given.scores:
            return self._of_scores(targets)
        if given.predicted is not None:
            return self._of_chosen_predictions(targets, chosen[0])
        predicted = [each for each in self._named(lambda each: each.predictions) if each not in targets]
        predicted = [each for each in predicted if self._holds_labels(each)]
        predicted = [each for each in predicted if not (targets and labels.holds_whole_scores(each, targets[0]))]
        kept = labels.without_flags([*targets, *predicted])
        targets = [each for each in targets if each in kept or given.target is not None]
        predicted = [each for each in predicted if each in kept]
        predicted = [p for p in predicted if not labels.is_weak(p) or any(labels.fits(t, p) for t in targets)]
        if predicted:
            return self._of_labels(targets, predicted) or self._of_unfit(targets, predicted)
        if implied := self._of_implied_predictions(targets):
            return implied
        scored = self._of_scores(targets)
        return scored if any(not each.doubt for each in scored) else [*self._of_unnamed(targets), *scored]

    def _named(self, claim_of: Callable[..., Claim]) -> list[Column]:
        """The plainest header comes first."""
        found = self.sheet.with_role(claim_of)
        kept = [each for each in found if self._holds_labels(each) or each.is_wide]
        kept = [each for each in kept if not each.holds_ids] or kept
        return sorted(kept, key=lambda each: -claim_of(each.header))

    def _holds_labels(self, column: Column) -> bool:
        has_fractions = any(not (number_in(name) or 0.0).is_integer() for name in self.given.classes)
        return not column.is_fractional or (has_fractions and not column.is_wide)

    def _pair(self, target: Column, predicted: Column, doubt: str = "") -> Proposal:
        if self.given.threshold is not None or self.given.score_class is not None:
            doubt = f"--threshold and --score-class need scores, and {predicted.name} holds predicted labels."
        return Proposal(Choices(target.name, predicted.name, classes=self.given.classes), doubt)

    def _of_chosen_predictions(self, targets: list[Column], predicted: Column) -> list[Proposal]:
        as_scores = replace(self, given=replace(self.given, predicted=None, scores=(predicted.name,)))
        if predicted.is_wide and not any(_are_maps(target, predicted) for target in targets):
            return as_scores._of_scores(targets)
        if not self._holds_labels(predicted) and any(len(keys_of(each.labels.texts)) <= 2 for each in targets):
            return [each._replace(doubt=f"{predicted.name} holds scores.") for each in as_scores._of_scores(targets)]
        if self.given.target is not None:
            return [self._pair(targets[0], predicted)]
        pairs = labels.likeliest([(target, predicted) for target in targets])
        return [self._pair(*pair) for pair in pairs] or self._of_unfit(targets, [predicted])

    def _of_labels(self, targets: list[Column], predicted: list[Column]) -> list[Proposal]:
        found = []
        pairs = [(t, p) for t, p in product(targets, predicted) if not p.is_wide]
        pairs = labels.likeliest(pairs) + [pair for pair in product(targets, predicted) if _are_maps(*pair)]
        for target, column in pairs:
            if counts := labels.counts_beside(target, column, self.sheet):
                raise ParityError(f"with {counts.name}, this is a table of counts. Save one row for each sample.")
            doubt = ""
            for chosen, first in ((target, targets[0]), (column, predicted[0])):
                if labels.is_weak(chosen) and not labels.is_weak(first):
                    doubt = f"{targets[0].name} and {predicted[0].name} do not have the same classes."
            found += [self._pair(each, column) for each in labels.unnamed_rivals(target, column, self.sheet)]
            own = self._pair(target, column, doubt)
            found += self._beside_scores(own, target, column) if len(pairs) == 1 or own.doubt else [own]
        return found

    def _beside_scores(self, own: Proposal, target: Column, predicted: Column) -> list[Proposal]:
        """Scores may confirm the predicted labels, be the confidence in them, or contradict them."""
        if predicted.is_wide:
            return [own, *score_proposals(self.sheet, target, self.given)] if target.is_one_hot else [own]
        texts = [*target.labels.texts, *predicted.labels.texts]
        groups: dict[tuple[str, ...], list[Proposal]] = {}
        for each in score_proposals(self.sheet, target, self.given):
            groups.setdefault(each.choices.scores, []).append(each)
        confirming, contradicting = [], []
        for names, group in groups.items():
            first = self.sheet[names[0]]
            is_single = len(names) == 1 and not first.is_wide
            agreeing = [each for each in group if self._decides_as(each.choices, predicted, with_ties=True)]
            if not agreeing and is_single and (len(keys_of(texts)) > 2 or may_be_confidence(first, texts)):
                continue
            if self.given.threshold is not None or self.given.score_class is not None:
                contradicting += [each._replace(doubt="") for each in agreeing] or group
            elif agreeing:
                confirming += [each.choices for each in agreeing if self._can_stand_for(each.choices, own, predicted)]
            elif first.header.scores is Claim.PLAIN or not is_single:
                contradicting += [e for e in group if self._is_sure(e) and not self._follows_the_target(e.choices, own)]
        return [Proposal(confirming[0]) if confirming and not own.doubt else own, *contradicting]

    def _decides_as(self, choices: Choices, predicted: Column, with_ties: bool = False) -> bool:
        samples = self.attempt(replace(choices, target=predicted.name))
        if isinstance(samples, ParityError):
            return False
        differing = np.flatnonzero(samples.predicted != samples.targets)
        if not with_ties or samples.scores is None:
            return not differing.size
        rows = samples.scores[differing]  # Scores that were rounded may tie where the model's did not.
        if samples.threshold is not None and rows.shape[1] <= 2:
            return bool((rows[:, -1] == samples.threshold).all())
        return bool((rows[np.arange(len(rows)), samples.targets[differing]] == rows.max(axis=1)).all())

    def _follows_the_target(self, choices: Choices, own: Proposal) -> bool:
        """Whether a single score is the true class's: high for every hit, of either class, and low for every miss."""
        scored, labelled = self.attempt(choices), self.attempt(own.choices)
        if not isinstance(scored, Samples) or not isinstance(labelled, Samples) or scored.threshold is None:
            return False
        hits = labelled.targets == labelled.predicted
        return np.array_equal(scored.predicted, hits) and len(np.unique(labelled.targets[hits])) == 2

    def _can_stand_for(self, choices: Choices, own: Proposal, predicted: Column) -> bool:
        """Scores show more than labels do. Only plain headers may also change the order of the classes."""
        scored, labelled = self.attempt(choices), self.attempt(own.choices)
        if isinstance(scored, ParityError) or not self._decides_as(choices, predicted):
            return False
        if isinstance(labelled, ParityError):
            return len(choices.scores) > 1
        if np.array_equal(scored.targets, labelled.targets) and np.array_equal(scored.predicted, labelled.predicted):
            return True
        is_plain = self.sheet[choices.scores[0]].header.scores is Claim.PLAIN
        return is_plain and labels.is_renaming(
            *(np.concatenate([each.targets, each.predicted]) for each in (scored, labelled))
        )

    def _of_implied_predictions(self, targets: list[Column]) -> list[Proposal]:
        """`label` is the prediction beside `true_label`, or before its own score, as pipelines write it."""
        found = []
        nouns = [each for each in self._named(lambda each: each.targets) if not each.header.says_true]
        for column in (each for each in nouns if not each.is_wide and self.given.target != each.name):
            others = [each for each in targets if each is not column and labels.overlap(each, column) >= labels.ALIKE]
            is_output = self._is_followed_by_its_score(column)
            for target in others:
                is_copy = labels.says_the_same(target, column)
                if is_output or (target.header.says_true and not is_copy):
                    found += self._beside_scores(self._pair(target, column), target, column)
            if is_output and not others and self.given.target is None:
                found += self._of_output_without_named_targets(column)
        return found

    def _is_followed_by_its_score(self, column: Column) -> bool:
        after = self.sheet.columns[self.sheet.columns.index(column) + 1 :][:1]
        if "label" not in column.header.words or not after or after[0] not in self.sheet.readable:
            return False
        if not after[0].header.scores or not after[0].header.is_bare or not after[0].is_fractional:
            return False
        own = score_proposals(self.sheet, column, replace(self.given, scores=(after[0].name,)))
        is_echo = column.shape[0] >= _ROWS_THAT_SHOW_AN_ECHO and any(self._decides_as(e.choices, column) for e in own)
        return is_echo or may_be_confidence(after[0], column.labels.texts)

    def _of_output_without_named_targets(self, column: Column) -> list[Proposal]:
        partners = labels.unnamed_partners(column, self.sheet)
        if not partners:
            return []
        as_targets = self._of_scores([column])
        if any(not each.doubt for each in as_targets):
            return [*(self._pair(each, column) for each in partners), *as_targets]
        return [*self._with_unnamed_targets(column), *as_targets]

    def _of_scores(self, targets: list[Column]) -> list[Proposal]:
        if not targets:
            return self._of_scores_without_named_targets()
        close = [each for each in targets if targets[0].header.targets - each.header.targets <= 1]
        found = {target: score_proposals(self.sheet, target, self.given) for target in close}
        readable = [target for target in close if any(map(self._is_sure, found[target]))]
        first = readable[0] if readable else targets[0]
        if labels.is_weak(first) and not labels.is_weak(targets[0]) and not labels.says_the_same(first, targets[0]):
            doubt = f"the scores do not fit {targets[0].name}."
            return [*found[targets[0]], *(each._replace(doubt=doubt) for each in found[first])]
        return [
            proposal
            for each in close
            if each is first
            or labels.overlap(each, first) >= labels.ALIKE
            or (each in readable and not labels.is_weak(each))
            for proposal in found[each]
        ]

    def _is_sure(self, proposal: Proposal) -> bool:
        return not proposal.doubt and self._is_usable(proposal)

    def _of_scores_without_named_targets(self) -> list[Proposal]:
        return [
            each._replace(doubt="no header names the targets.")
            for target in labels.unnamed_labels(self.sheet)[::-1][: 4 * _MOST_UNNAMED]
            for each in score_proposals(self.sheet, target, self.given)
            if self._is_usable(each) and target.name not in each.choices.scores
        ]

    def _is_usable(self, proposal: Proposal) -> bool:
        return isinstance(self.attempt(proposal.choices), Samples)

    def _with_unnamed_targets(self, predicted: Column) -> list[Proposal]:
        partners = labels.unnamed_partners(predicted, self.sheet)
        is_sure = (
            len(partners) == 1 and labels.has_own_classes(predicted) and predicted.header.predictions != Claim.WEAK
        )
        return [self._pair(each, predicted, "" if is_sure else "no header names the targets.") for each in partners]

    def _of_unfit(self, targets: list[Column], predicted: list[Column]) -> list[Proposal]:
        """No column that is called a target has the classes of one that is called a prediction."""
        narrow = [each for each in predicted if not each.is_wide]
        is_named = bool(targets) and (self.given.target is not None or not labels.is_weak(targets[0]))
        unnamed = [each for column in narrow for each in self._with_unnamed_targets(column)]
        if unnamed and not is_named:
            return unnamed
        scored = self._of_scores(targets) if self.given.predicted is None else []
        if not targets or not narrow or any(map(self._is_sure, scored)):
            return scored
        doubt = f"{targets[0].name} and {narrow[0].name} do not have the same classes."
        pair = self._pair(targets[0], narrow[0], "" if is_named and not labels.is_weak(narrow[0]) else doubt)
        if self.given.target is None and any(not each.doubt for each in unnamed):
            return [each._replace(doubt=doubt) for each in [*unnamed, pair]]
        return [pair]

    def _of_unnamed(self, targets: list[Column]) -> Iterator[Proposal]:
        for target in targets:
            others = [each for each in targets if each is not target and labels.overlap(target, each) >= labels.ALIKE]
            for each in [*others, *labels.unnamed_partners(target, self.sheet)]:
                if not each.header.says_true:
                    yield self._pair(target, each, _NO_PREDICTIONS)
            yield from unnamed_score_proposals(self.sheet, target, self.given)
        unnamed = labels.unnamed_labels(self.sheet)
        if not targets and len(unnamed) <= _MOST_UNNAMED:
            for first, second in combinations(unnamed, 2):
                if labels.overlap(first, second) >= labels.ALIKE:
                    yield self._pair(first, second, "no header names the targets or the predictions.")
                    yield self._pair(second, first, "no header names the targets or the predictions.")


_NO_PREDICTIONS = "no header names the predictions."


def _are_maps(target: Column, predicted: Column) -> bool:
    """Whether both may hold a label in each cell. Rows that are one-hot in both are not taken so."""
    is_whole = not target.is_fractional and not predicted.is_fractional
    return is_whole and target.shape == predicted.shape and (target.is_map or predicted.is_map)
