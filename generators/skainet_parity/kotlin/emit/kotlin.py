"""Renders planned tests, and the support code that they call, as Kotlin files."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from pathlib import Path, PurePosixPath

import jinja2

from skainet_parity.base.files import mark_for
from skainet_parity.base.metrics import AVERAGINGS, DEFAULT_BETA, METRICS
from skainet_parity.base.text import printable
from skainet_parity.fixtures.known_failures import KnownFailures
from skainet_parity.fixtures.model import LIGHT_WORK
from skainet_parity.kotlin.api import EVERYTHING, Names
from skainet_parity.kotlin.emit import literals, roll_call
from skainet_parity.kotlin.emit.functions import Function, formula, guard
from skainet_parity.kotlin.emit.plan import Kind, KotlinTest
from skainet_parity.kotlin.emit.ways import readings_in, reduce_readings, ways_in

Sources = dict[PurePosixPath, str]

_SUPPORT = {
    Kind.API: ["ParityCase", "ParityWays", "ParityExpectations", "ParityInputs"],
    Kind.ACCUMULATOR: ["ParityAccumulatorCase", "ParityInputs"],
    Kind.REDUCE: ["ParityReduceCase", "ParityExpectations"],
}
_OPTIONAL_SUPPORT = {"counts": "ParityCounts", "known": "ParityKnownFailure"}
_FUZZ_USES = {"views", "text", "skips", "settings"}
_LICENCE = ["SPDX-FileCopyrightText: The skainet-parity contributors", "SPDX-License-Identifier: MIT"]
_IMPORT = re.compile(r"^import .*\n", re.MULTILINE)


def render(
    tests: Sequence[KotlinTest],
    names: Names = EVERYTHING,
    known: KnownFailures | None = None,
    trace: bool = False,
    command: str = "",
) -> Sources:
    """The files by their path under a source root. `trace` is for `verify`: each test then prints what it saw."""
    sources: Sources = {}
    for name in dict.fromkeys(test.kind.package for test in tests):
        own = [test for test in tests if test.kind.package == name]
        sources |= _Package({test.kind for test in own}, names, trace, command).files(own, known or {})
    return dict(sorted(sources.items()))


def is_jvm_only(path: PurePosixPath) -> bool:
    """Of a rendered file. The others are common code, which does not depend on it."""
    return path.stem == "ParityFastForward" or "_Width" in path.stem


def fuzz_driver(target: str, names: Names = EVERYTHING) -> Sources:
    """A test that reads cases from standard input, one a line."""
    package = _Package({Kind.API}, names, trace=False, command="")
    uses = _FUZZ_USES | {"batches"} if "computeForBatch" in names else _FUZZ_USES
    return package.support(uses) | package.file("ParityFuzzTest", target=target)


class _Package:
    """Each package has its own support code, because they go into different modules."""

    def __init__(self, kinds: set[Kind], names: Names, trace: bool, command: str) -> None:
        self._kinds = [kind for kind in Kind if kind in kinds]
        self._names = names
        self._trace = trace
        self._command = command
        public = Kind.API in kinds
        readings = readings_in(names) if public else reduce_readings(names)
        metrics = [key for key in METRICS if any(reading.metric == key for reading in readings)]
        averagings = [key for key in AVERAGINGS if any(reading.averaging == key for reading in readings)]
        self._values = {
            "names": names,
            "trace": trace,
            "public": public,
            "ways": ways_in(names),
            "averagings": averagings,
            "averaged": [key for key in metrics if METRICS[key].averaged],
            "unaveraged": [key for key in metrics if not METRICS[key].averaged],
            "takes_beta": any(METRICS[key].takes_beta for key in metrics),
        }

    def files(self, tests: Sequence[KotlinTest], known: KnownFailures) -> Sources:
        functions = {test: Function(test, self._names) for test in tests}
        uses = {use for function in functions.values() for use in function.uses}
        sources = self.support(uses | {"known" for test in tests if test.case.id in known})
        classes: dict[str, dict[KotlinTest, str]] = defaultdict(dict)
        for test, function in functions.items():
            classes[test.class_name][test] = function.source
        for name, members in classes.items():
            credit = dict.fromkeys(test.case.credit for test in members if test.case.credit)
            sources |= self.file(name, ["tests"], credit, tests=list(members), functions=members, known=known)
        if any(test.case.jvm_only for test in tests):
            sources |= self.file("ParityFastForward")
        if not self._trace:
            called = roll_call.called(self._kinds, self._names)
            sources |= self.file(roll_call.class_of(self._kinds[0]), ["ParityNamesTest"], called=called)
        return sources

    def support(self, uses: Collection[str]) -> Sources:
        templates = [*(name for kind in self._kinds for name in _SUPPORT[kind]), "ParityVerdict"]
        templates += [name for use, name in _OPTIONAL_SUPPORT.items() if use in uses]
        tolerated = [key for key in (*AVERAGINGS, *METRICS) if f"tolerance of {key}" in uses]
        return self.file("ParitySupport", list(dict.fromkeys(templates)), uses=uses, tolerated=tolerated)

    def file(self, name: str, templates: Sequence[str] = (), credit: Iterable[str] = (), **values: object) -> Sources:
        """The templates one after another, below one header and all their imports."""
        parts = [
            _environment().get_template(f"{template}.kt.j2").render(self._values | values, name=name)
            for template in templates or [name]
        ]
        header = [f"// {line}" for line in (*_LICENCE, f"{mark_for(name + '.kt')} Do not edit.")]
        header += [f"// Regenerate with: {printable(self._command)}"] if self._command else []
        header += [literals.comment(f"Data: {text}") for text in credit]
        package = self._kinds[0].package
        imports = "".join(sorted({line for part in parts for line in _IMPORT.findall(part)})).strip()
        blocks = ["\n".join([*header, f"package {package}"]), imports, *(_IMPORT.sub("", p).strip() for p in parts)]
        return {PurePosixPath(*package.split("."), f"{name}.kt"): "\n\n".join(filter(None, blocks)) + "\n"}


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "comment": literals.comment,
        "formula": formula,
        "guard": guard,
        "roll_call_function": roll_call.function_of,
    }
    environment.globals |= {
        "default_beta": DEFAULT_BETA,
        "light_work": LIGHT_WORK,
        "averaging_names": {key: kind.kotlin_name for key, kind in AVERAGINGS.items()},
    }
    return environment
