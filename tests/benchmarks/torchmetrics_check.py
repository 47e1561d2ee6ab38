"""Replays the shipped fixtures on torchmetrics, and groups the cases by how it answers. It needs torchmetrics."""

import math
from collections import defaultdict

import torch
from torchmetrics import classification

from skainet_parity.base.contract import REFUSED
from skainet_parity.base.metrics import ACCURACY, METRICS
from skainet_parity.base.text import listed
from skainet_parity.fixtures.suite import load

MOST_CLASSES = 10_000  # It builds a classes x classes matrix.


def metric_for(case, reading, columns):
    """What a user of torchmetrics would write for this reading, or None where it has nothing."""
    kind = METRICS[reading.metric]
    beta = {"beta": case.beta} if kind.takes_beta else {}
    if case.threshold is not None and columns <= 2:
        if reading != ACCURACY and reading.averaging != "binary":
            return None
        return getattr(classification, f"Binary{kind.class_name}")(threshold=case.threshold32, **beta)
    average = "none" if reading.averaging == "binary" else reading.averaging or "micro"
    return getattr(classification, f"Multiclass{kind.class_name}")(num_classes=columns, average=average, **beta)


def rows_of(tensor, dim):
    moved = torch.tensor(tensor.array).float().movedim(dim, -1)
    return moved.reshape(-1, moved.shape[-1])


def answer(case, reading, updates, columns):
    if not (metric := metric_for(case, reading, columns)):
        return None
    for update in updates:
        scores, soft = rows_of(update.predictions, case.dim), update.targets.dtype != "int32"
        targets = rows_of(update.targets, case.dim).argmax(1) if soft else torch.tensor(update.targets.array).ravel()
        for _ in range(1 if update.for_batch else update.repeat):
            metric.update(scores[:, -1] if hasattr(metric, "threshold") else scores, targets.long())
    value = metric.compute()
    return float(value[1] if value.ndim else value)


def verdict(case):
    accepted = [update for update in case.updates() if not update.refused]
    widths = {update.predictions.shape[case.dim] for update in accepted}
    if len(widths) != 1 or (columns := max(widths)) > MOST_CLASSES:
        return "not comparable: no accepted update, or a column count that changes or is too large"
    updates, agreeing = [], []
    for step in case.steps:
        if step.expect is None and (step.update is None or step.update.for_batch):
            updates = []
        if step.update and not step.update.refused:
            updates.append(step.update)
        for reading, expected in step.expect.values.items() if step.expect and updates else ():
            try:
                actual = None if expected == REFUSED else answer(case, reading, updates, columns)
            except (ValueError, RuntimeError) as error:
                return f"raises: {str(error)[:64]}"
            if actual is not None:
                agreeing.append(math.isclose(actual, expected, abs_tol=1e-6))
    if not agreeing:
        return "not comparable: no value that it computes"
    if all(agreeing):
        return "agrees to 1e-6"
    last_columns = torch.cat([rows_of(update.predictions, case.dim)[:, -1] for update in accepted])
    sigmoid = case.threshold is not None and columns <= 2 and ((last_columns < 0) | (last_columns > 1)).any()
    return "differs: a thresholded score is outside 0 to 1" if sigmoid else "differs otherwise"


if __name__ == "__main__":
    groups = defaultdict(list)
    for case in load().select(level="core").where(lambda case: not (case.slow or case.jvm_only)).metric_cases:
        groups[verdict(case)].append(case.id)
    for title, ids in sorted(groups.items()):
        print(f"{len(ids)} cases: {title}\n    {listed(ids, 6)}")
