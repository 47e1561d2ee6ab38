"""The words in which cases are defined."""

import random
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

import numpy as np
from msgspec.structs import replace

from skainet_parity.base.contract import REFUSED, Answer
from skainet_parity.base.errors import ParityError
from skainet_parity.base.metrics import ACCURACY, AVERAGED_METRICS, READINGS, Reading
from skainet_parity.fixtures.model import (
    Case,
    Counts,
    Dtype,
    Item,
    ReduceCase,
    Reset,
    Step,
    Tensor,
    Tile,
    Update,
    shortest,
)
from skainet_parity.oracles.golden import Open, fill_case, fill_reduce_case

INF = float("inf")
NAN = float("nan")
FLOAT_MAX = float(np.finfo(np.float32).max)
FLOAT_TINY = float(np.finfo(np.float32).smallest_subnormal)

QUICK_READS = 200_000
"""A case that takes more is tagged slow. The others run on each edit, and in a browser, which allows 2 seconds."""
_READS_PER_CALL = 20

Triple = tuple[float, float, float]
_TRIPLE = ("precision", "recall", "f1")
_READINGS = {str(reading): reading for reading in READINGS}


def fp32(values: Any) -> Tensor:
    return Tensor.of(values, "fp32")


def fp16(values: Any) -> Tensor:
    tensor = Tensor.of(values, "fp16")
    if tensor.data != np.ravel(values).tolist() or tensor.data != tensor.array.ravel().tolist():
        raise ValueError(f"Use values that half precision holds, and prints, exactly: {values}")
    return tensor


def int32(values: Any) -> Tensor:
    return Tensor.of(values, "int32")


def above(value: float) -> float:
    """The next float32."""
    return float(np.nextafter(np.float32(value), np.float32(INF)))


def below(value: float) -> float:
    return -above(-value)


def one_hot(classes: Any, columns: int, axis: int = -1) -> Any:
    return np.moveaxis(np.equal.outer(classes, np.arange(columns)), -1, axis)


def column(*scores: float) -> list[list[float]]:
    return [[score] for score in scores]


def drawn(seed: int, below_: int, *shape: int) -> Any:
    """Integers from `random.random`, the one stream that Python promises to keep."""
    stream = random.Random(seed)
    return np.reshape([int(stream.random() * below_) for _ in range(int(np.prod(shape)))], shape)


def update(scores: Any, targets: Any, **how: Any) -> Step:
    """Plain scores are FP32 and plain targets Int32."""
    predictions = scores if isinstance(scores, Tensor) else fp32(scores)
    truth = targets if isinstance(targets, Tensor) else int32(targets)
    return Step(update=Update(predictions=predictions, targets=truth, **how))


def times(count: int, *numbers: float) -> list[Item]:
    """`[*numbers] * count`, as a tile where that is shorter."""
    short = [number if isinstance(number, int) else shortest(np.float32(number)) for number in numbers]
    return [Tile(of=short, times=count)] if count > 1 and count * len(numbers) > 12 else [*short * count]


def one_hot_rows(classes: Sequence[Item], columns: int, dtype: Dtype = "fp32") -> Tensor:
    return Tensor(dtype=dtype, shape=[_length(classes), columns], labels=list(classes))


def indices(classes: Sequence[Item]) -> Tensor:
    return Tensor(dtype="int32", shape=[_length(classes)], data=list(classes))


def _length(items: Sequence[Item]) -> int:
    return sum(len(item.numbers) * item.times if isinstance(item, Tile) else 1 for item in items)


def labels(
    predicted: Sequence[Item], targets: Sequence[Item], columns: int = 0, dtype: Dtype = "fp32", **how: Any
) -> Step:
    """An update with one-hot scores, by default with just enough columns."""
    highest = max(max(item.numbers) if isinstance(item, Tile) else item for item in (1, *predicted, *targets))
    return update(one_hot_rows(predicted, columns or int(highest) + 1, dtype), indices(targets), **how)


def outcomes(tp: int = 0, fp: int = 0, fn: int = 0, tn: int = 0, dtype: Dtype = "fp32", **how: Any) -> Step:
    """An update of one score column with these outcomes at a threshold of 0.5."""
    scores = Tensor(dtype=dtype, shape=[tp + fp + fn + tn, 1], data=times(tp + fp, 1) + times(fn + tn, 0))
    return update(scores, indices(times(tp, 1) + times(fp, 0) + times(fn, 1) + times(tn, 0)), **how)


def refused(scores: Any, targets: Any, **how: Any) -> Step:
    return update(scores, targets, refused=True, **how)


def expect(
    accuracy: float | None = None,
    counts: Counts | None = None,
    also: Mapping[str, float] | None = None,
    **averaged: Triple | Literal["refused"],
) -> Open:
    """Expect these values, worked out without the reference, and every other value that scikit-learn can check.

    An averaging takes a triple, and `also` any reading, as in `{"macro fbeta": 5 / 9}`.
    """
    stated: dict[Reading, Answer] = {} if accuracy is None else {ACCURACY: accuracy}
    for averaging, given in averaged.items():
        if isinstance(given, tuple):
            stated |= {_reading(f"{averaging} {metric}"): value for metric, value in zip(_TRIPLE, given, strict=True)}
        else:
            stated |= {_reading(f"{averaging} {metric}"): REFUSED for metric in AVERAGED_METRICS}
    return Open(stated | {_reading(name): value for name, value in (also or {}).items()}, counts, adding="checkable")


def expect_only(values: Mapping[str, Answer]) -> Open:
    return Open({_reading(name): value for name, value in values.items()}, adding="none")


def _reading(name: str) -> Reading:
    if name not in _READINGS:
        raise ParityError(f"A definition expects {name}, which the table of metrics does not give.")
    return _READINGS[name]


RESET = Step(reset=Reset())
NO_SCORE = (0.0, 0.0, 0.0)
ZEROS = Open(dict.fromkeys(READINGS, 0.0), counts={})
ALL_HITS = expect(accuracy=1.0)

TWO_CLASSES = labels([1, 0, 0, 1, 0, 0], [1, 1, 1, 0, 0, 0])
TWO_CLASSES_VALUES = expect(1 / 2, binary=(1 / 2, 1 / 3, 2 / 5))


def case(case_id: str, rules: str, why: str, *steps: Step | Open, **settings: Any) -> Case:
    filled = fill_case(case_id, why, rules.split(), steps, **settings)
    slow = not filled.jvm_only and reads(filled.updates()) * len(filled.readings) > QUICK_READS
    return replace(filled, tags=[*filled.tags, "slow"]) if slow else filled


def reads(updates: Iterable[Update]) -> int:
    """What one metric spends on these updates, as a number of values read."""
    return sum((each.predictions.volume + each.targets.volume + _READS_PER_CALL) * each.repeat for each in updates)


def refusal(case_id: str, rules: str, why: str, scores: Any, targets: Any, **settings: Any) -> Case:
    """A refused update between a good one and its values, which shows that nothing changed."""
    return case(case_id, rules, why, TWO_CLASSES, refused(scores, targets), TWO_CLASSES_VALUES, **settings)


def reduce_case(case_id: str, rules: str, why: str, counts: Counts, expected: Open, **settings: Any) -> ReduceCase:
    return fill_reduce_case(case_id, why, rules.split(), counts, expected, **settings)
