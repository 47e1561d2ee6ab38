"""Which Kotlin tests a suite becomes, and what they are called."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from functools import cached_property

import msgspec

from skainet_parity.base.metrics import Reading
from skainet_parity.fixtures.model import AnyCase, ReduceCase
from skainet_parity.fixtures.suite import Suite
from skainet_parity.kotlin.api import EVERYTHING, Names
from skainet_parity.kotlin.emit.ways import readings_for, reduce_readings

GUARD_SUFFIX = "_fails_only_as_known"
LITERALS_PER_CASE = 400
_CONSTANTS_PER_CLASS = 30_000  # A JVM class holds 65,535.
_CONSTANTS_PER_STEP = 40
_PLAIN_ID = re.compile(r"[a-z][a-z0-9]*(-[a-z0-9]+)+")
_REVISION = re.compile(r"_r\d{6}$")
_NOT_CONTENT = ("why", "credit", "tags", "stated")


class Kind(Enum):
    """What a test calls. The value starts the names of its classes."""

    API = "Parity"
    ACCUMULATOR = "AccumulatorParity"
    REDUCE = "ReduceParity"

    @property
    def package(self) -> str:
        return "sk.ainet.exec.metrics" if self is Kind.API else "sk.ainet.lang.nn.metrics"


TestKey = tuple[Kind, str]


@dataclass(frozen=True, eq=False)
class KotlinTest:
    kind: Kind
    class_name: str
    case: AnyCase

    @cached_property
    def function(self) -> str:
        """Only `[a-z0-9_]`. The revision at its end ties a result to the content of the case."""
        revision = _digest(msgspec.msgpack.encode(_content(msgspec.to_builtins(self.case)))) % 10**6
        return f"{_identifier(self.case.id)}_r{revision:06}"

    @property
    def key(self) -> TestKey:
        return self.kind, self.function

    @property
    def qualified_class(self) -> str:
        return f"{self.kind.package}.{self.class_name}"


def _identifier(case_id: str) -> str:
    """Any id but a plain one gets a number, so that it has no twin."""
    if _PLAIN_ID.fullmatch(case_id) and len(case_id) <= 80:
        return case_id.replace("-", "_")
    words = re.findall(r"[a-z0-9]+", case_id.lower())
    return f"{'_'.join(['case', *words])[:60]}__{_digest(case_id.encode()) % 10**14}"


def _content(value: object) -> object:
    """The same however a file spells it: 1 or 1.0, keys in any order, `reset:` or `reset: {}`."""
    if isinstance(value, dict):
        return {key: _content(value[key]) for key in sorted(value) if key not in _NOT_CONTENT} or None
    if isinstance(value, list | tuple):
        return [float(each) if isinstance(each, int | float) else _content(each) for each in value]
    return value


def _digest(content: bytes) -> int:
    return int.from_bytes(hashlib.sha256(content).digest())


def unrevised(function: str) -> str:
    return _REVISION.sub("", function)


def key_of(class_name: str, function: str) -> TestKey | None:
    """The key of a case's test that a runner names, or else None. A known failure's guard has its test's key."""
    simple = class_name.rpartition(".")[2]
    kind = next((kind for kind in Kind if re.fullmatch(rf"{kind.value}\w*Test\d*", simple)), None)
    if kind is None or simple == "ParityNamesTest":
        return None
    return kind, function.removesuffix(GUARD_SUFFIX)


def readings_of(kind: Kind, case: AnyCase, names: Names) -> list[Reading]:
    """The values that the case's test of this kind asks a port with these names for."""
    if isinstance(case, ReduceCase):
        return [reading for reading in reduce_readings(names) if reading in case.expect.values]
    return readings_for(case, names) if kind is Kind.API else []


def plan(suite: Suite, names: Names = EVERYTHING) -> list[KotlinTest]:
    """The tests that compile against these names, and assert something."""
    groups: dict[tuple[Kind, str], list[AnyCase]] = defaultdict(list)
    spellings = {"names": "NamesFile"}  # Some file systems ignore letter case, and ParityNamesTest is taken.
    for path, cases in suite.files.items():
        topic = "".join(word.capitalize() for word in re.findall(r"[A-Za-z0-9]+", path.stem))[:60]
        for case in cases:
            for kind in _kinds_of(case, names):
                name = _topic(case, "" if kind is Kind.REDUCE and topic == "Reduce" else topic)
                groups[kind, spellings.setdefault(name.lower(), name)].append(case)
    return [test for (kind, topic), cases in groups.items() for test in _classes(kind, topic, cases)]


def _topic(case: AnyCase, of_file: str) -> str:
    if case.jvm_only:
        return "_Width"  # No file's name gives an underscore, so no other case joins these.
    return f"{of_file}Slow" if case.slow else "Compact" if case.compact else of_file


def _kinds_of(case: AnyCase, names: Names) -> Iterator[Kind]:
    if isinstance(case, ReduceCase):
        if readings_of(Kind.REDUCE, case, names):
            yield Kind.REDUCE
        return
    if readings_of(Kind.API, case, names):
        yield Kind.API
    if {"ConfusionMatrixAccumulator", "ClassCounts"} <= names and any(e.counts is not None for e in case.expects()):
        yield Kind.ACCUMULATOR


def _classes(kind: Kind, topic: str, cases: list[AnyCase]) -> Iterator[KotlinTest]:
    part, constants = 1, 0
    for case in cases:
        steps = 1 if isinstance(case, ReduceCase) else len(case.steps)
        weight = 50 + min(case.size, LITERALS_PER_CASE) + _CONSTANTS_PER_STEP * steps
        if constants and constants + weight > _CONSTANTS_PER_CLASS:
            part, constants = part + 1, 0
        constants += weight
        yield KotlinTest(kind, f"{kind.value}{topic}Test{part if part > 1 else ''}", case)
