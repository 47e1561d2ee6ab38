"""A sheet as samples, by choices that leave nothing open."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from skainet_parity.base.errors import ParityError
from skainet_parity.base.text import counted, listed
from skainet_parity.review.samples.choices import Choices
from skainet_parity.review.samples.classes import UnclearClassesError, class_order, numbered, require_labels
from skainet_parity.review.samples.score_classes import classes_named, places_named, subjects_of
from skainet_parity.review.samples.sheet import Column, Labels, Sheet, quoted
from skainet_parity.review.samples.spelling import in_own_order, key_of, keys_of, polarity_of
from skainet_reference.classes import predicted_classes
from skainet_reference.primitives import Array


@dataclass(frozen=True)
class Samples:
    rows: Array
    targets: Array
    predicted: Array
    order: Sequence[str]
    """The classes from 0 up. Empty where the labels are the class numbers themselves."""
    columns_used: str
    scores: Array | None = None
    threshold: float | None = None

    @property
    def class_names(self) -> dict[int, str]:
        return dict(enumerate(self.order))

    def description(self) -> list[str]:
        lines = [f"{counted(len(self.rows), 'sample')}. {self.columns_used}"]
        if self.order:
            mapping = listed((f"{number} = {name}" for number, name in enumerate(self.order)), 100)
            lines.append(f"Classes: {mapping}.")
        if len(self.order) in (1, 2):
            lines[-1] += f" Binary values are those of {self.class_names.get(1, 'class 1, which never occurs')}."
        return lines


def read(sheet: Sheet, choices: Choices) -> Samples:
    assert choices.target is not None
    target = sheet[choices.target]
    if choices.predicted is not None:
        return _of_labels(target, sheet[choices.predicted], choices.classes)
    columns = [sheet[name] for name in choices.scores]
    labels, scores = labels_and_scores(target, columns)
    if scores.shape[1] == 1:
        return _of_one_score(labels, scores, columns[0], choices)
    if choices.score_class is not None:
        raise ParityError("--score-class is for a single score, and there are several.")
    return _of_scores(labels, scores, columns, choices)


def decide(scores: Array, threshold: float | None) -> Array:
    return predicted_classes(scores, threshold).astype(np.int64)


def _of_labels(target: Column, predicted: Column, given: Sequence[str]) -> Samples:
    cell_by_cell = target.is_wide and target.shape == predicted.shape
    columns = [each.cells if cell_by_cell else each.labels for each in (target, predicted)]
    if not cell_by_cell and (target.is_map or predicted.is_map or len(columns[0].codes) != len(columns[1].codes)):
        raise _shapes_differ([target, predicted])
    require_labels(columns, given)
    order = given or class_order(columns)
    used = f"Targets are in {target.name}, predicted labels in {predicted.name}"
    used += ", one in each cell." if cell_by_cell else "."
    return Samples(columns[0].rows, numbered(columns[0], order), numbered(columns[1], order), order, used)


def labels_and_scores(target: Column, columns: Sequence[Column]) -> tuple[Labels, Array]:
    """The targets, and a row of scores for each."""
    if any(each.shape[0] != target.shape[0] or (len(each.shape) > 2 and len(columns) > 1) for each in columns):
        raise _shapes_differ([target, *columns])
    arrays = [each.numbers for each in columns]
    if len(marks := {each.decimal_mark: each.name for each in columns if each.decimal_mark}) > 1:
        raise ParityError(f"{marks['.']} has decimal points, but {marks[',']} has commas. Write all numbers one way.")
    scores = arrays[0] if len(arrays) == 1 and arrays[0].ndim > 1 else np.column_stack(arrays)
    if scores.shape[:-1] == target.shape and not (scores.ndim > 2 and _without_second(scores.shape) == target.shape):
        return target.cells, scores.reshape(-1, scores.shape[-1])
    if scores.shape != target.shape:
        raise _shapes_differ([target, *columns])
    if target.is_map and target.is_binary:
        return target.cells, scores.reshape(-1, 1)
    return target.largest, scores.reshape(-1, scores.shape[-1])


def _without_second(shape: tuple[int, ...]) -> tuple[int, ...]:
    """If the targets have this shape too, the classes may be on the second axis."""
    return shape[:1] + shape[2:]


def _shapes_differ(columns: Sequence[Column]) -> ParityError:
    what = "length" if len({each.shape[0] for each in columns}) > 1 else "shape, or the class axis is unclear"
    return ParityError(f"the arrays differ in {what}: {listed(f'{each.name} {each.shape}' for each in columns)}.")


def _of_one_score(labels: Labels, scores: Array, column: Column, choices: Choices) -> Samples:
    assert choices.threshold is not None
    scored = choices.score_class
    require_labels([labels], choices.classes)
    order = list(choices.classes) or class_order([labels])
    if scored is not None and not choices.classes and not polarity_of(set(labels.keys)):
        names = in_own_order(labels.texts)
        order = [*([name for name in names if key_of(name) != key_of(scored)] or [f"not {scored}"]), scored]
    if not choices.classes and len(set(labels.keys)) > 2:
        rarest = min(labels.texts, key=labels.times.__getitem__)
        raise ParityError(
            f"{labels.place_of(rarest)}: with {quoted(rarest)} there are more than two classes, but {column.name} is"
            " a single score. The file needs predicted labels, or a score for each class."
        )
    samples = _decided(labels, scores, [column], order, choices.threshold)
    place = 1 if scored is None else _place_of_scored(scored, order)
    name = order[place] if order else f"class {place}"
    used = f"Targets are in {labels.column}, scores in {column.name}: above {choices.threshold:g} is {name}."
    if place == 1:
        return replace(samples, columns_used=used)
    # A metric's single score is class 1's, so only the decisions can be kept.
    return Samples(samples.rows, samples.targets, 1 - samples.predicted, order, used)


def _place_of_scored(scored: str, order: Sequence[str]) -> int:
    try:
        return int(numbered(Labels("", np.ones(1), [scored], np.zeros(1, np.intp)), order or ["0", "1"])[0])
    except ParityError:
        raise ParityError(f"--score-class {scored} is none of the classes {listed(order or [0, 1])}.") from None


def _of_scores(labels: Labels, scores: Array, columns: list[Column], choices: Choices) -> Samples:
    has_headers = len(columns) == scores.shape[1]
    given = list(choices.classes)
    subjects = subjects_of(columns)[0]
    if has_headers and all(subjects) and len({each.title for each in columns}) < len(columns):
        raise ParityError(f"the columns {listed(each.title for each in columns)} are not one score for each class.")
    named = classes_named(columns, given or labels.texts) if has_headers else []
    places = places_named(columns) if has_headers else []
    require_labels([labels], [*given, *(each for each in labels.texts if each in named)])
    if named:
        is_ordered = polarity_of(keys_of(named)) or all(isinstance(key, int) for key in keys_of(named))
        order = given or (in_own_order(named) if is_ordered else named)
        _require_as_many(order, scores)
        places = numbered(Labels("", np.ones(1), named, np.arange(len(named))), order).tolist()
        if not given and order == list(map(str, range(len(order)))):
            order = []
    else:
        order = given or _order_of_unnamed(labels, scores.shape[1], subjects if has_headers and not places else [])
    if places != sorted(places):
        moves = np.argsort(places)
        scores, columns = scores[:, moves], [columns[place] for place in moves]
    return _decided(labels, scores, columns, order, choices.threshold)


def _order_of_unnamed(labels: Labels, width: int, subjects: list[str]) -> list[str]:
    order, names = class_order([labels]), in_own_order(labels.texts)
    if not order or (width == 2 and polarity_of(keys_of(order))):
        return order
    if keys_of(subjects) & keys_of(names) and (strays := [n for n in names if key_of(n) not in keys_of(subjects)]):
        raise ParityError(f"{labels.place_of(strays[0])}: {quoted(strays[0])} has no score.")
    message = f"the scores do not say which of {listed(names)} they stand for."
    if len(names) == width == 2:
        raise UnclearClassesError(message, names, names[::-1])
    if len(names) > width:
        raise ParityError(f"{labels.column} has {len(names):,} classes, but the scores are for {width:,}.")
    raise UnclearClassesError(f"{message} --classes takes all {width:,} classes, in the order of the scores.", names)


def _require_as_many(order: Sequence[str], scores: Array) -> None:
    if len(order) not in (0, classes := max(scores.shape[1], 2)):
        raise ParityError(f"{len(order)} classes are named, but the scores are for {classes}.")


def _decided(
    labels: Labels, scores: Array, columns: list[Column], order: Sequence[str], threshold: float | None
) -> Samples:
    if np.isnan(scores.max()):
        sample, place = np.argwhere(np.isnan(scores))[0]
        name = columns[min(place, len(columns) - 1)].name
        raise ParityError(f"row {labels.rows[sample]}, column {name}: the value is missing.")
    if threshold is not None and math.isnan(threshold):
        raise ParityError("--threshold is not a number.")
    _require_as_many(order, scores)
    targets, classes = numbered(labels, order), max(scores.shape[1], 2)
    if targets.max() >= classes:
        beyond = int((targets >= classes).argmax())
        message = (
            f"row {labels.rows[beyond]}, column {labels.column}: class {targets[beyond]} has no score;"
            f" the scores are for 0 to {classes - 1}."
        )
        names = in_own_order(labels.texts)
        raise UnclearClassesError(message, names) if len(names) == classes and targets.min() else ParityError(message)
    used = f"Targets are in {labels.column}, scores in {listed(each.name for each in columns)}."
    return Samples(labels.rows, targets, decide(scores, threshold), order, used, scores, threshold)
