"""The small test classes whose results tell which of the contract's names a build was given tests for."""

from collections.abc import Collection, Iterable

from skainet_parity.base.metrics import AVERAGINGS
from skainet_parity.kotlin.api import EVERYTHING, Names
from skainet_parity.kotlin.emit.plan import Kind
from skainet_parity.kotlin.emit.ways import readings_in, reduce_readings, ways_in

_PUBLIC_CLASS, _INTERNAL_CLASS = "ParityNamesTest", "InternalParityNamesTest"
_IMPLIED = {_PUBLIC_CLASS: "Metric", _INTERNAL_CLASS: "ClassCounts"}


def class_of(kind: Kind) -> str:
    return _PUBLIC_CLASS if kind is Kind.API else _INTERNAL_CLASS


def function_of(name: str) -> str:
    return f"has_{name.replace('.', '_')}"


def called(kinds: Collection[Kind], names: Names) -> list[str]:
    """The names that get a test each, in the package of these kinds of tests."""
    if Kind.API in kinds:
        readings, own = readings_in(names), [*(way.name for way in ways_in(names)), "computeForBatch"]
    else:
        readings, own = reduce_readings(names), ["ConfusionMatrixAccumulator"]
        own += ["reduce"] if readings else []
    own += [AVERAGINGS[reading.averaging].kotlin_name for reading in readings if reading.averaging]
    return [name for name in dict.fromkeys(own) if name in names]


def name_of(class_name: str, function: str) -> str | None:
    """The name that a test stands for, unless it is not one of these."""
    if class_name.rpartition(".")[2] not in _IMPLIED:
        return None
    return next((name for name in EVERYTHING if function_of(name) == function), None)


def covered_names(tests: Iterable[tuple[str, str]]) -> Names:
    """From the class and function of each test that a runner reports."""
    found = [(name, class_name) for class_name, function in tests if (name := name_of(class_name, function))]
    return frozenset(each for name, class_name in found for each in (name, _IMPLIED[class_name.rpartition(".")[2]]))
