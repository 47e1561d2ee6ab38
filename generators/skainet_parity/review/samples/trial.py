"""A sheet with the user's options, on which readings are tried."""

from dataclasses import dataclass, field, replace

import numpy as np

from skainet_parity.base.errors import ParityError
from skainet_parity.review.samples.choices import Choices, Proposal
from skainet_parity.review.samples.reading import Samples, read
from skainet_parity.review.samples.sheet import Column, Sheet


@dataclass(frozen=True)
class Trial:
    sheet: Sheet
    given: Choices
    _outcomes: dict[Choices, Samples | ParityError] = field(default_factory=dict)

    def outcome(self, choices: Choices) -> Samples | ParityError:
        if choices not in self._outcomes:
            try:
                self._outcomes[choices] = read(self.sheet, choices)
            except ParityError as error:
                self._outcomes[choices] = error
        return self._outcomes[choices]

    def is_usable(self, proposal: Proposal) -> bool:
        return isinstance(self.outcome(proposal.choices), Samples)

    def is_sure(self, proposal: Proposal) -> bool:
        return not proposal.doubt and self.is_usable(proposal)

    @property
    def asks_for_scores(self) -> bool:
        return self.given.threshold is not None or self.given.score_class is not None

    def of_labels(self, target: Column, predicted: Column, doubt: str = "") -> Proposal:
        if self.asks_for_scores:
            doubt = f"--threshold and --score-class need scores, and {predicted.name} holds predicted labels."
        return Proposal(Choices(target.name, predicted.name, classes=self.given.classes), doubt)

    def decides_as(self, choices: Choices, predicted: Column, with_ties: bool = False) -> bool:
        """Whether these scores give that column's labels. Rounded scores may tie where the model's did not."""
        samples = self.outcome(replace(choices, target=predicted.name))
        if isinstance(samples, ParityError):
            return False
        differing = np.flatnonzero(samples.predicted != samples.targets)
        if not with_ties or samples.scores is None:
            return not differing.size
        rows = samples.scores[differing]
        if samples.threshold is not None and rows.shape[1] <= 2:
            return bool((rows[:, -1] == samples.threshold).all())
        return bool((rows[np.arange(len(rows)), samples.targets[differing]] == rows.max(axis=1)).all())
