"""Which Kotlin tests a suite becomes, and what they are called."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from enum import Enum
from functools import cached_property

from skainet_parity.fixtures.model import AnyCase, ReduceCase
from skainet_parity.fixtures.suite import Suite
from skainet_parity.oracles.replay import readings_of

LITERALS_PER_CASE = 2_500  # A JVM method overflows at about 8,200.
_CONSTANTS_PER_CLASS = 30_000  # A JVM class holds 65,535.
_PLAIN_ID = re.compile(r"[a-z][a-z0-9]*(-[a-z0-9]+)+")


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
        """Only `[a-z0-9_]`. Any id but a plain one gets a hash, so that it is no keyword and no twin."""
        if _PLAIN_ID.fullmatch(self.case.id) and len(self.case.id) <= 80:
            return self.case.id.replace("-", "_")
        words = re.findall(r"[a-z0-9]+", self.case.id.lower())
        return "_".join(["case", *words])[:60] + "__" + hashlib.sha256(self.case.id.encode()).hexdigest()[:12]

    @property
    def key(self) -> TestKey:
        return self.kind, self.function

    @property
    def qualified_class(self) -> str:
        return f"{self.kind.package}.{self.class_name}"


def key_of(class_name: str, function: str) -> TestKey | None:
    """The key of a test that a runner names, unless it is none of ours."""
    simple = class_name.rpartition(".")[2]
    return next(((kind, function) for kind in Kind if re.fullmatch(rf"{kind.value}\w*Test\d*", simple)), None)


def plan(suite: Suite, kinds: Collection[Kind] = tuple(Kind)) -> list[KotlinTest]:
    groups: dict[tuple[Kind, str], list[AnyCase]] = defaultdict(list)
    spellings: dict[str, str] = {}  # Some file systems ignore letter case.
    for path, cases in suite.files.items():
        topic = "".join(word.capitalize() for word in re.findall(r"[A-Za-z0-9]+", path.stem))[:60]
        for case in cases:
            name = topic + "Slow" * case.slow
            for kind in _kinds_of(case):
                short = "" if kind is Kind.REDUCE and name == "Reduce" else name
                groups[kind, spellings.setdefault(short.lower(), short)].append(case)
    return [test for (kind, topic), cases in groups.items() if kind in kinds for test in _classes(kind, topic, cases)]


def _kinds_of(case: AnyCase) -> Iterator[Kind]:
    if isinstance(case, ReduceCase):
        yield Kind.REDUCE
        return
    if readings_of(case):
        yield Kind.API
    if any(step.expect and step.expect.counts is not None for step in case.steps):
        yield Kind.ACCUMULATOR


def _classes(kind: Kind, topic: str, cases: list[AnyCase]) -> Iterator[KotlinTest]:
    part, constants = 1, 0
    for case in cases:
        weight = 50 + min(case.size, LITERALS_PER_CASE) + (0 if isinstance(case, ReduceCase) else 25 * len(case.steps))
        if constants and constants + weight > _CONSTANTS_PER_CLASS:
            part, constants = part + 1, 0
        constants += weight
        yield KotlinTest(kind, f"{kind.value}{topic}Test{part if part > 1 else ''}", case)
