"""Fixture steps, run on the Python reference."""

from collections.abc import Iterator, Mapping
from functools import lru_cache

from skainet_parity.base.contract import REFUSED, Answer
from skainet_parity.base.errors import ParityError
from skainet_parity.base.metrics import DEFAULT_BETA, METRICS, READINGS, Reading
from skainet_parity.fixtures.model import Case, Update
from skainet_reference import Averaging, ClassCounts, ConfusionMatrixAccumulator, Metric, RefusedError, metrics, reduce
from skainet_reference.averaging import Formula


def averaging_of(reading: Reading) -> Averaging:
    return Averaging(reading.averaging or "micro")


def metric_for(reading: Reading, beta: float, dim: int = -1, threshold: float | None = None) -> Metric:
    kind = METRICS[reading.metric]
    settings: dict[str, object] = {"dim": dim, "threshold": threshold}
    if reading.averaging:
        settings["averaging"] = averaging_of(reading)
    if kind.takes_beta:
        settings["beta"] = beta
    metric: Metric = getattr(metrics, kind.class_name)(**settings)
    return metric


@lru_cache(maxsize=64)
def formula_of(metric_key: str, beta: float = DEFAULT_BETA) -> Formula:
    return metric_for(Reading(metric_key), beta).formula


class ReferenceMetric:
    """One of the reference's metrics, taking fixture updates."""

    def __init__(self, case: Case, reading: Reading) -> None:
        self._metric = metric_for(reading, case.beta, case.dim, case.threshold32)
        self.compute = self._metric.compute
        self.reset = self._metric.reset

    def update(self, batch: Update) -> None:
        self._metric.update(batch.predictions.array, batch.targets.array)
        if batch.repeat > 1:
            _add(self._metric.accumulator, batch, batch.repeat - 1)

    def compute_for_batch(self, batch: Update) -> float:
        return self._metric.compute_for_batch(batch.predictions.array, batch.targets.array)


def _add(total: ConfusionMatrixAccumulator, batch: Update, times: int) -> None:
    """Count the batch once and double it, so that millions of repeats take no time."""
    part = ConfusionMatrixAccumulator(total.dim, total.threshold)
    part.update(batch.predictions.array, batch.targets.array)
    while times > 1:
        if times % 2:
            total.merge(part)
        part.merge(part)
        times //= 2
    total.merge(part)


def counts_at_expects(case: Case) -> Iterator[tuple[int, dict[int, ClassCounts]]]:
    """The number of each expect step, from 1, with the reference's counts there."""
    if case.construction_refused:
        return
    total = ConfusionMatrixAccumulator(case.dim, case.threshold32)
    for number, step in enumerate(case.steps, 1):
        if step.expect:
            yield number, total.counts()
        elif step.update is None or step.update.for_batch:
            total.reset()
        if step.update:
            try:
                _add(total, step.update, 1 if step.update.for_batch else step.update.repeat)
            except RefusedError:
                continue  # Whether it should be refused is for `replay` to judge.


def answers_for(counts: Mapping[int, tuple[int, int, int]], beta: float = DEFAULT_BETA) -> dict[Reading, Answer]:
    """Every reading of these counts."""
    typed = {label: ClassCounts(*each) for label, each in counts.items()}
    answers: dict[Reading, Answer] = {}
    for reading in READINGS:
        try:
            answers[reading] = reduce(typed, averaging_of(reading), formula_of(reading.metric, beta))
        except RefusedError:
            answers[reading] = REFUSED
    return answers


def binary_is_specified(case: Case, number: int, counts: Mapping[int, ClassCounts]) -> bool:
    """Not so after three or more columns, as long as no class above 1 was seen."""
    wide = False
    for step in case.steps[:number]:
        if step.expect is None and (step.update is None or step.update.for_batch):
            wide = False
        if step.update and not step.update.refused:
            wide = wide or step.update.predictions.shape[case.dim] > 2
    return not wide or max(counts, default=0) > 1


def refusal_of(case: Case, update: Update) -> RefusedError | None:
    try:
        _add(ConfusionMatrixAccumulator(case.dim, case.threshold32), update, 1)
    except RefusedError as refusal:
        return refusal
    return None


def require_labels(case: Case) -> None:
    """Raise unless every update that the case wants accepted has classes to count."""
    for update in case.updates():
        if not update.refused and (refusal := refusal_of(case, update)):
            raise ParityError(f"Case {case.id} expects an update to be accepted that the contract refuses: {refusal}")
