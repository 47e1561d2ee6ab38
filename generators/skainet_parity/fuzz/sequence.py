"""A sequence of calls, and the case that the reference makes of it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from skainet_parity.base.contract import HAZARD_RULES, RULES
from skainet_parity.fixtures.model import NUMPY_DTYPES, Case, Dtype, Reset, Step, Tensor, Update, shortest
from skainet_parity.oracles.golden import Open, fill_case
from skainet_reference import ConfusionMatrixAccumulator, RefusedError
from skainet_reference.kernels import Array

_DTYPES: tuple[Dtype, ...] = ("fp32", "fp16", "int32")


@dataclass(frozen=True, eq=False)
class Batch:
    scores: Array
    targets: Array
    for_batch: bool = False

    @property
    def soft(self) -> bool:
        return bool(self.targets.dtype.kind == "f")


Call = Batch | Literal["compute", "reset"]


@dataclass(frozen=True, eq=False)
class Sequence:
    """A last compute is implied."""

    dim: int
    threshold: float | None
    calls: tuple[Call, ...]

    def case(self, hazards: bool) -> Case | None:
        """None if it meets a hazard that was not asked for."""
        rules = {"state", "argmax" if self.threshold is None else "threshold"}
        steps: list[Step | Open] = []
        for call in (*self.calls, "compute"):
            if isinstance(call, Batch):
                refusal = self._refusal(call)
                rules |= {refusal} if refusal else self._rules(call)
                update = Update(
                    predictions=_tensor(call.scores),
                    targets=_tensor(call.targets),
                    for_batch=call.for_batch,
                    refused=bool(refusal),
                )
                steps.append(Step(update=update))
            else:
                steps.append(Open() if call == "compute" else Step(reset=Reset()))
        if not hazards and not rules.isdisjoint(HAZARD_RULES):
            return None
        threshold = None if self.threshold is None else shortest(np.float32(self.threshold))
        cited = [rule for rule in RULES if rule in rules]
        return fill_case(
            "fuzz", "Fuzzed.", cited, steps, dim=self.dim, threshold=threshold, may_refuse="one-column-targets" in rules
        )

    def _refusal(self, batch: Batch) -> str | None:
        try:
            ConfusionMatrixAccumulator(self.dim, self.threshold).update(batch.scores, batch.targets)
        except RefusedError as refusal:
            return refusal.rule
        return None

    def _rules(self, batch: Batch) -> set[str]:
        soft = "one-column-targets" if batch.scores.shape[self.dim] == 1 else "soft-targets"
        applying = {soft: batch.soft, "for-batch": batch.for_batch, "dim": self.dim != -1 or batch.scores.ndim != 2}
        return {rule for rule, applies in applying.items() if applies}


def _tensor(values: Array) -> Tensor:
    return Tensor.of(values, next(dtype for dtype in _DTYPES if values.dtype == NUMPY_DTYPES[dtype]))
