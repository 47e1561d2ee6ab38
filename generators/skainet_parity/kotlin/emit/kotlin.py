"""Renders planned tests, and the support code that they call, as Kotlin files."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cache
from pathlib import Path, PurePosixPath

import jinja2

from skainet_parity.base.files import mark_for
from skainet_parity.fixtures.known_failures import KnownFailures
from skainet_parity.fixtures.model import Case
from skainet_parity.kotlin.emit import literals
from skainet_parity.kotlin.emit.plan import LITERALS_PER_CASE, Kind, KotlinTest
from skainet_parity.oracles.reference import classes_at_expects
from skainet_parity.oracles.replay import readings_of

Sources = dict[PurePosixPath, str]

_SUPPORT = {
    Kind.API: ["ParityVerdict", "ParityPacking", "ParityTensors", "ParityProbes", "ParityCase"],
    Kind.ACCUMULATOR: ["ParityVerdict", "ParityPacking", "ParityTensors", "ParityCounts", "ParityAccumulatorCase"],
    Kind.REDUCE: ["ParityVerdict", "ParityPacking", "ParityCounts", "ParityReduceCase"],
}
_HEAVY_WORK = 4_000  # Past this, a case runs once per asserted value, not once per way to make the metric.


def render(tests: Sequence[KotlinTest], ignored: KnownFailures | None = None, trace: bool = False) -> Sources:
    """The files by their path under a source root. With `trace`, each test prints what it saw."""
    classes: dict[tuple[Kind, str], list[KotlinTest]] = defaultdict(list)
    for test in tests:
        classes[test.kind, test.class_name].append(test)
    sources = support({kind for kind, _ in classes}, trace)
    for (kind, name), members in classes.items():
        sources |= _file("tests", kind, name, tests=members, ignored=ignored or {})
    return dict(sorted(sources.items()))


def support(kinds: Collection[Kind], trace: bool = False) -> Sources:
    sources: Sources = {}
    for kind in kinds:
        for name in _SUPPORT[kind]:
            sources |= _file(name, kind, name, trace=trace)
    return sources


def fuzz_driver(target: str) -> Sources:
    """A test that reads cases from standard input, one a line."""
    return support([Kind.API]) | _file("ParityFuzzTest", Kind.API, "ParityFuzzTest", target=target)


def _file(template: str, kind: Kind, name: str, **values: object) -> Sources:
    body = _environment().get_template(f"{template}.kt.j2").render(kind=kind.name, name=name, **values)
    head = f"// {mark_for(name + '.kt')} Do not edit.\npackage {kind.package}\n\n"
    return {PurePosixPath(*kind.package.split("."), f"{name}.kt"): head + body}


def _settings(case: Case, kind: str) -> list[str]:
    """The arguments that differ from their defaults."""
    settings = [f"dim = {case.dim}"] * (case.dim != -1) + ["mayRefuse = true"] * case.may_refuse
    if case.threshold is not None:
        settings.append(f"threshold = {literals.threshold(case)}")
    if kind == Kind.API.name and case.work > _HEAVY_WORK:
        settings.append(f"only = {literals.string(', '.join(map(str, readings_of(case))))}")
    return settings


def _is_packed(case: Case) -> bool:
    counted = sum(4 * len(step.expect.counts or ()) for step in case.steps if step.expect)
    return case.size + counted > LITERALS_PER_CASE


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
        each.__name__: each
        for each in (literals.string, literals.comment, literals.tensor, literals.scores, literals.counts)
    }
    environment.globals |= {"settings": _settings, "is_packed": _is_packed, "classes_at": classes_at_expects}
    return environment
