"""A sequence of calls, and the case that the reference makes of it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from msgspec.structs import replace

from skainet_parity.base.contract import HAZARD_RULES, RULES
from skainet_parity.base.metrics import DEFAULT_BETA, READINGS, Reading
from skainet_parity.fixtures.model import Case, Reset, Step, Update, shortest
from skainet_parity.fuzz.batch import Batch, Staircase
from skainet_parity.oracles.golden import Open, fill_case
from skainet_reference import ConfusionMatrixAccumulator, RefusedError

Action = Batch | Staircase | Literal["compute", "reset"]


@dataclass(frozen=True, eq=False)
class Sequence:
    """A last compute is implied."""

    dim: int
    threshold: float | None
    actions: tuple[Action, ...]
    beta: float = DEFAULT_BETA
    readings: tuple[Reading, ...] = READINGS
    """Those that the port is asked for. The case has them all."""

    def case(self, hazards: bool) -> Case | None:
        """None if it meets a hazard that was not asked for."""
        rules = {"state", "argmax" if self.threshold is None else "threshold"}
        steps: list[Step | Open] = []
        for action in (*self.actions, "compute"):
            if isinstance(action, Batch | Staircase):
                update = action.update(self.dim)
                refusal = self._refusal(update)
                rules |= {refusal} if refusal else self._rules(update)
                steps.append(Step(update=replace(update, refused=True, repeat=1) if refusal else update))
            else:
                steps.append(Open() if action == "compute" else Step(reset=Reset()))
        if not hazards and not rules.isdisjoint(HAZARD_RULES):
            return None
        return fill_case(
            "fuzz",
            "Fuzzed.",
            [rule for rule in RULES if rule in rules],
            steps,
            dim=self.dim,
            threshold=None if self.threshold is None else shortest(np.float32(self.threshold)),
            beta=self.beta,
            may_refuse="one-column-targets" in rules,
        )

    def _refusal(self, update: Update) -> str | None:
        try:
            ConfusionMatrixAccumulator(self.dim, self.threshold).update(update.predictions.array, update.targets.array)
        except RefusedError as refusal:
            return refusal.rule
        return None

    def _rules(self, update: Update) -> set[str]:
        shape = update.predictions.shape
        applying = {
            "one-column-targets" if shape[self.dim] == 1 else "soft-targets": update.targets.dtype != "int32",
            "for-batch": update.for_batch,
            "views": update.view,
            "dim": self.dim != -1 or len(shape) != 2,
        }
        return {rule for rule, applies in applying.items() if applies}
