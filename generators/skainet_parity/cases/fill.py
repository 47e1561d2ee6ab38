"""Makes the shipped fixture files from their definitions, and finds where the files have drifted."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from skainet_parity.base.files import mark_for
from skainet_parity.cases import (
    aliasing,
    argmax,
    averaging,
    classifiers,
    dtypes,
    formulas,
    hazards,
    long_batches,
    long_runs,
    many_classes,
    optional,
    reduce,
    scale,
    shapes,
    state,
    threshold,
    tours,
    widths,
)
from skainet_parity.cases.compact import COMPACT
from skainet_parity.fixtures.documents import encode
from skainet_parity.fixtures.model import FORMAT, AnyCase, Case, FixtureFile, ReduceCase
from skainet_parity.fixtures.schema import SCHEMA_FILE, schema_text
from skainet_parity.fixtures.seal import sealed
from skainet_parity.fixtures.suite import Suite, unique

_SMALL = (aliasing, argmax, averaging, dtypes, formulas, hazards, optional, reduce, shapes, state, threshold, tours)
_LARGE = (classifiers, long_batches, long_runs, many_classes, scale, widths)


def defined(folder: Path) -> Suite:
    topics = {
        f"{topic.__name__.rpartition('.')[2].replace('_', '-')}.yaml": topic.CASES for topic in (*_SMALL, *_LARGE)
    }
    return unique({folder / name: [_tagged(case) for case in topics[name]] for name in sorted(topics)})


def _tagged(case: AnyCase) -> AnyCase:
    return msgspec.structs.replace(case, tags=[*case.tags, "compact"]) if case.id in COMPACT else case


def files_for(folder: Path) -> dict[Path, bytes]:
    files = {path: text_of(path.name, cases).encode() for path, cases in defined(folder).files.items()}
    return files | {folder / SCHEMA_FILE: schema_text().encode()}


def drift(suite: Suite, folder: Path) -> Iterator[tuple[str, str]]:
    """Each id whose fixture is not what its definition gives, and how."""
    definitions = defined(folder).by_id
    for case_id in definitions | suite.by_id:
        if case_id not in suite.by_id:
            yield case_id, "is defined, but in no fixture file: run `fill`"
        elif case_id not in definitions:
            yield case_id, "has no definition: run `fill`, or keep the case in a file of your own"
        elif msgspec.msgpack.encode(definitions[case_id]) != msgspec.msgpack.encode(suite.by_id[case_id]):
            yield case_id, "differs from its definition: run `fill`"


def text_of(name: str, cases: Sequence[AnyCase]) -> str:
    document = FixtureFile(
        format=FORMAT,
        cases=[case for case in cases if isinstance(case, Case)],
        reduce_cases=[case for case in cases if isinstance(case, ReduceCase)],
    )
    return sealed(
        f"# {mark_for(name)} Edit the case definitions, then run `fill`.\n"
        "# A value may be off by the `tolerance` of its averaging plus that of its metric, times 2^-53.\n"
        "# scikit-learn checked every value but refusals, and those that `stated` names.\n"
        f"# yaml-language-server: $schema={SCHEMA_FILE}\n{encode(document)}"
    )
