"""Reads a sheet if every plausible reading gives the same result, and otherwise refuses with all of them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from skainet_parity.base.errors import ParityError
from skainet_parity.base.text import listed
from skainet_parity.review.pairs import pairs_of
from skainet_parity.review.samples.choices import Choices, Proposal
from skainet_parity.review.samples.classes import UnclearClassesError, require_labels
from skainet_parity.review.samples.headers import Claim
from skainet_parity.review.samples.label_columns import is_renaming, lacks_header
from skainet_parity.review.samples.proposing import proposals_for
from skainet_parity.review.samples.reading import Samples
from skainet_parity.review.samples.sheet import Sheet
from skainet_parity.review.samples.trial import Trial

_MOST_TRIED = 40


class Offer(NamedTuple):
    choices: Choices
    samples: Samples

    def summary(self) -> str:
        hits, total = int(np.sum(self.samples.targets == self.samples.predicted)), len(self.samples.rows)
        return f"{' '.join(self.samples.description())} Accuracy {hits:,}/{total:,}."


class UnsettledError(ParityError):
    """The options of each offer settle it, and have been tried."""

    def __init__(self, message: str, offers: Sequence[Offer]) -> None:
        super().__init__(message)
        self.offers = offers


def samples_of(sheet: Sheet, given: Choices) -> Samples:
    trial = Trial(sheet, given)
    proposals = proposals_for(trial)
    if not proposals:
        raise _nothing_to_read(sheet, given)
    weighed = [each for each in proposals if not each.doubt] or proposals
    found = [outcome for proposal in weighed[:_MOST_TRIED] for outcome in _outcomes(trial, proposal)]
    offers = _distinct([each for each in found if isinstance(each, Offer)])
    objection = next((each for each in found if isinstance(each, str) and each), "")
    if objection:
        raise UnsettledError(objection, offers)
    if len(offers) > 1 or len(weighed) > _MOST_TRIED:
        raise UnsettledError(_disagreement(offers), offers)
    return offers[0].samples


def _outcomes(trial: Trial, proposal: Proposal) -> Iterator[Offer | str]:
    """What it gives, and what stands against it."""
    outcome = trial.outcome(proposal.choices)
    if isinstance(outcome, Samples):
        yield Offer(proposal.choices, outcome)
        yield proposal.doubt
        return
    yield str(outcome)
    for order in outcome.orders if isinstance(outcome, UnclearClassesError) else []:
        choices = replace(proposal.choices, classes=order)
        if isinstance(remedied := trial.outcome(choices), Samples):
            yield Offer(choices, remedied)


def _distinct(offers: list[Offer]) -> list[Offer]:
    kept: list[Offer] = []
    for offer in offers:
        if not any(_give_the_same(offer, other) for other in kept):
            kept.append(offer)
    return kept


def _give_the_same(first: Offer, second: Offer) -> bool:
    """The same counts, or the same samples once by name and once by number."""
    both = first.samples, second.samples
    if pairs_of(both[0].targets, both[0].predicted) == pairs_of(both[1].targets, both[1].predicted):
        return True
    if first.choices.target == second.choices.target or len(both[0].rows) != len(both[1].rows):
        return False
    is_name_and_number = bool(both[0].order) != bool(both[1].order)
    return is_name_and_number and is_renaming(*(np.concatenate([each.targets, each.predicted]) for each in both))


def _disagreement(offers: list[Offer]) -> str:
    if len(targets := dict.fromkeys(each.choices.target for each in offers)) > 1:
        return f"the columns {listed(targets)} could each hold the targets."
    sources = dict.fromkeys(each.choices.predicted or listed(each.choices.scores, 3) for each in offers)
    first, last = offers[0].samples, offers[-1].samples
    what = f"the predictions of {' and of '.join(sources)}" if len(sources) > 1 else "the plausible readings"
    if first.predicted.shape != last.predicted.shape or not (first.predicted != last.predicted).any():
        return f"{what} disagree."
    differing = first.rows[first.predicted != last.predicted]
    return f"{what} disagree in rows {listed(differing[:10].tolist())}{' and more' if len(differing) > 10 else ''}."


def _nothing_to_read(sheet: Sheet, given: Choices) -> ParityError:
    named = [
        each for each in sheet.columns if each.header.targets >= Claim.USUAL or each.header.predictions >= Claim.USUAL
    ]
    for column in [*named, *(each for each in sheet.columns if each.header.scores >= Claim.USUAL)]:
        if column not in sheet.readable or (column in named and not column.is_wide and column.header.is_bare):
            require_labels([column.labels])  # Names the cause, if that column is unfit.
    if sheet.readable and all(map(lacks_header, sheet.readable)):
        return ParityError("its first row is no header. Add one, such as y_true,y_pred.")
    has_targets = given.target is not None or any(each.header.targets for each in named)
    has_predictions = (
        given.predicted is not None
        or bool(given.scores)
        or any(each.header.scores or each.header.predictions for each in sheet.columns)
    )
    if has_targets:
        lack, options = "predicted labels or scores", "--predicted-column or --score-columns"
    elif has_predictions:
        lack, options = "the targets", "--target-column"
    else:
        lack, options = "targets or predictions", "--target-column, and --predicted-column or --score-columns"
    return ParityError(f"none of the columns {sheet.names} seems to hold {lack}. If the file has them, use {options}.")
