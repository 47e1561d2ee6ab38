"""A file, or two lists of labels, as samples that the reference has decided."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from skainet_parity.base.errors import ParityError
from skainet_parity.base.text import counted, listed
from skainet_parity.review.samples.classes import classes_of
from skainet_parity.review.samples.columns import Choices
from skainet_parity.review.samples.npz import read_npz
from skainet_parity.review.samples.table import MAX_FILE_BYTES, Labels, Table
from skainet_reference.classes import predicted_classes
from skainet_reference.primitives import Array, blocks

DEFAULT_THRESHOLD = 0.5


@dataclass(frozen=True)
class Samples:
    source: str
    rows: Array
    targets: Array
    predicted: Array
    scores: Array | None
    threshold: float | None
    class_names: dict[int, str]
    reading: str
    """Which columns were used."""

    def description(self) -> list[str]:
        mapping = listed((f"{number} = {name}" for number, name in self.class_names.items()), 100)
        return [f"{counted(len(self.rows), 'sample')}. {self.reading}", *[f"Classes: {mapping}."] * bool(mapping)]


def reader_for(path: Path) -> Callable[[Path, Choices], Table]:
    if path.suffix.lower() == ".npz":
        return read_npz
    from skainet_parity.review.samples.delimited import read_delimited  # Polars takes a while to import.

    return read_delimited


def read_samples(path: Path, choices: Choices) -> Samples:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise ParityError(f"larger than the limit of {MAX_FILE_BYTES // 2**30} GiB.")
        if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".npy"):
            raise ParityError("not a CSV, TSV or NPZ file. Save it as one.")
        return _decided(str(path), reader_for(path)(path, choices), choices)
    except ParityError as error:
        raise ParityError(f"{path}: {error}") from None


def typed_samples(predicted: list[str], targets: list[str], choices: Choices) -> Samples:
    if len(predicted) != len(targets):
        raise ParityError(f"--predicted has {len(predicted)} labels, but --targets has {len(targets)}.")
    rows = np.arange(1, len(targets) + 1)
    table = Table(rows, Labels.of("--targets", np.array(targets)), Labels.of("--predicted", np.array(predicted)))
    return _decided("Typed labels", table, choices)


def decide(scores: Array, threshold: float | None) -> Array:
    return np.concatenate([predicted_classes(scores[block], threshold) for block in blocks(scores.shape)]).astype(
        np.int64
    )


def _decided(source: str, table: Table, choices: Choices) -> Samples:
    table = _in_class_order(table, list(choices.classes))
    classes = classes_of(table, choices.classes)
    targets = classes.of(table.targets)
    reading = f"Targets are in {table.targets.column}, "
    if table.scores is None:
        assert table.predicted
        if choices.threshold is not None:
            raise ParityError("--threshold needs scores, and these are predicted labels.")
        reading += f"predicted labels in {table.predicted.column}."
        return Samples(source, table.rows, targets, classes.of(table.predicted), None, None, classes.names, reading)
    columns = table.scores.shape[1]
    threshold = DEFAULT_THRESHOLD if columns == 1 and choices.threshold is None else choices.threshold
    _require_complete(table, table.scores, targets, len(classes.names), threshold)
    predicted = decide(table.scores, threshold)
    if table.predicted and (differing := table.rows[classes.of(table.predicted) != predicted]).size:
        raise ParityError(
            f"column {table.predicted.column} and the scores disagree in rows {listed(differing.tolist())}."
            " Choose with --predicted-column or --score-columns."
        )
    reading += f"scores in {listed(table.score_columns)}."
    return Samples(source, table.rows, targets, predicted, table.scores, threshold, classes.names, reading)


def _in_class_order(table: Table, given: list[str]) -> Table:
    """Score columns whose headers say their class are put in the order of the classes."""
    named = table.score_classes
    if table.scores is None or len(named) != table.scores.shape[1] or len(named) < 2:
        return table
    if all(name.isdecimal() for name in named):
        order = sorted(range(len(named)), key=lambda index: int(named[index]))
    elif given:
        folded = [name.casefold() for name in named]
        if sorted(folded) != sorted(name.casefold() for name in given):
            raise ParityError(f"--classes lists {listed(given)}, but the score columns are for {listed(named)}.")
        order = [named.index(name) if name in named else folded.index(name.casefold()) for name in given]
    else:
        return table
    if order == sorted(order):
        return table
    columns, classes = ([each[index] for index in order] for each in (table.score_columns, named))
    return replace(table, scores=table.scores[:, order], score_columns=columns, score_classes=classes)


def _require_complete(table: Table, scores: Array, targets: Array, named_classes: int, threshold: float | None) -> None:
    classes = max(scores.shape[1], 2)
    if np.isnan(scores.max()):
        sample, column = np.argwhere(np.isnan(scores))[0]
        name = table.score_columns[min(column, len(table.score_columns) - 1)]
        raise ParityError(f"row {table.rows[sample]}, column {name}: the value is missing.")
    if named_classes not in (0, classes):
        raise ParityError(f"{named_classes} classes are named, but the scores are for {classes}.")
    if (beyond := targets >= classes).any():
        place = f"row {table.rows[beyond.argmax()]}, column {table.targets.column}"
        raise ParityError(
            f"{place}: class {targets[beyond.argmax()]} has no score; the scores are for 0 to {classes - 1}."
        )
    if threshold is not None and math.isnan(threshold):
        raise ParityError("--threshold is not a number.")
