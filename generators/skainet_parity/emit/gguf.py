"""Writes cases in SKaiNET's GGUF ground-truth format: one file for each expected value."""

import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import gguf
import numpy as np

from skainet_parity.base.contract import Reading
from skainet_parity.base.files import Changes, mark_for
from skainet_parity.base.progress import tracked
from skainet_parity.fixtures.known_failures import KnownFailures
from skainet_parity.fixtures.model import AnyCase, Case, ReduceCase, Update
from skainet_parity.fixtures.suite import Suite

_FIRST_SUITE = 101  # SKaiNET's own suites end at TS-008.
_CASES_PER_SUITE = 999
_MOST_BATCHES = 64


@dataclass(frozen=True)
class _Value:
    case: Case
    step: int
    reading: Reading
    expected: float
    batches: list[Update]


def changes(suite: Suite, folder: Path, known: KnownFailures) -> tuple[Changes, dict[str, list[str]], int]:
    """What to write, the ids that are left out in whole or in part by reason, and the number of files."""
    values: list[_Value] = []
    left_out: dict[str, list[str]] = {}
    for case in suite.by_id.values():
        found = ["a known failure"] if case.id in known else list(_values(case))
        expressed = [each for each in found if isinstance(each, _Value)]
        values += expressed
        for reason in dict.fromkeys(each for each in found if isinstance(each, str)):
            left_out.setdefault(("in part, " if expressed else "") + reason, []).append(case.id)
    wanted = {}
    with tempfile.TemporaryDirectory() as scratch:
        for index, value in enumerate(tracked(values, "Writing")):
            path = folder / _path(index, value)
            wanted[path] = _file(value, path.name, Path(scratch, "value.gguf"))
    return Changes.between(wanted, folder.glob("TS-*/*.gguf")), dict(sorted(left_out.items())), len(wanted)


def _values(case: AnyCase) -> Iterator[_Value | str]:
    """Each expected value, or the reason why the format has no room for it."""
    if isinstance(case, ReduceCase):
        yield "`reduce` takes no tensors"
        return
    if reason := _obstacle_in_case(case):
        yield reason
        return
    batches: list[Update] = []
    for number, step in enumerate(case.steps, 1):
        if step.update:
            batches = batches + [step.update] * min(step.update.repeat, _MOST_BATCHES + 1)
        elif step.expect and (reason := _obstacle_in_batches(batches)):
            yield reason
        elif step.expect:
            for reading, expected in step.expect.values.items():
                yield ("a refusal" if isinstance(expected, str) else _Value(case, number, reading, expected, batches))
            if not step.expect.values:
                yield "counts alone"


def _obstacle_in_case(case: Case) -> str | None:
    tensors = [tensor for update in case.updates() for tensor in (update.predictions, update.targets)]
    obstacles = {
        "a refusal": case.may_refuse or any(update.refused for update in case.updates()),
        "a threshold literal": case.threshold_literal,
        "reset or computeForBatch": any(s.update.for_batch if s.update else not s.expect for s in case.steps),
        "FP16 tensors": any(tensor.dtype == "fp16" for tensor in tensors),
        "an empty tensor": any(not tensor.data for tensor in tensors),
        "a tensor of rank 0, or above GGUF's 4": any(not 1 <= len(tensor.shape) <= 4 for tensor in tensors),
    }
    return next((reason for reason, applies in obstacles.items() if applies), None)


def _obstacle_in_batches(batches: list[Update]) -> str | None:
    if not batches:
        return "no batch"
    if len(batches) > _MOST_BATCHES:
        return f"more than {_MOST_BATCHES} batches"
    return "index and soft targets together" if len({b.targets.dtype for b in batches}) > 1 else None


def _path(index: int, value: _Value) -> Path:
    suite, number = _FIRST_SUITE + index // _CASES_PER_SUITE, index % _CASES_PER_SUITE + 1
    name = re.sub(r"[^a-z0-9]+", "_", f"{value.case.id[:80]} step{value.step} {value.reading}".lower()).strip("_")
    return Path(f"TS-{suite:03}", f"TS_{suite:03}_UC_{number:03}.{name}.gguf")


def _file(value: _Value, name: str, scratch: Path) -> bytes:
    case = value.case
    writer = gguf.GGUFWriter(scratch, "metric")
    writer.add_name(f"metric.{value.reading.metric}")
    writer.add_description(f"{mark_for(name)} Case {case.id}, step {value.step}: {case.why}")
    writer.add_string("op.target_encoding", "index" if value.batches[0].targets.dtype == "int32" else "one_hot")
    if value.reading.averaging:
        writer.add_string("op.average", value.reading.averaging)
    if case.threshold32 is not None:
        writer.add_float32("op.threshold", case.threshold32)
    if case.dim != -1:
        writer.add_int32("op.dim", case.dim)
    for number, tensor in enumerate(each for batch in value.batches for each in (batch.predictions, batch.targets)):
        writer.add_tensor(f"input_{number}", tensor.array.astype(np.float32))
    writer.add_tensor("result", np.array([value.expected], dtype=np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return scratch.read_bytes()
