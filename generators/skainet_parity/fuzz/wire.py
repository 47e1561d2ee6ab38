"""A case as one line of fields, which the template ParityFuzzTest reads. Doubles go as their bits."""

import struct
from collections.abc import Collection, Iterator

from skainet_parity.base.metrics import Reading
from skainet_parity.fixtures.model import Case, Expect, Update
from skainet_parity.kotlin.emit.inputs import as_text


def line_of(case: Case, readings: Collection[Reading]) -> str:
    """It asks for these readings only."""
    fields = [case.dim, _bits(case.threshold32), _bits(case.beta), case.may_refuse]
    for step in case.steps:
        if step.update:
            fields += _update(step.update)
        elif step.expect:
            fields += _expect(step.expect, readings)
        else:
            fields.append("reset")
    return "|".join(map(str, fields))


def _update(update: Update) -> Iterator[object]:
    yield "batch" if update.for_batch else "update"
    for tensor in (update.predictions, update.targets):
        yield from (tensor.dtype, len(tensor.shape), *tensor.shape, as_text(tensor))
    yield from (update.repeat, update.refused, update.view)


def _expect(expect: Expect, readings: Collection[Reading]) -> Iterator[object]:
    values = {reading: _bits(value) for reading, value in expect.values.items() if reading in readings}
    yield "expect"
    for mapping in (values, expect.tolerance):
        yield len(mapping)
        for entry in mapping.items():
            yield from entry


def _bits(value: float | str | None) -> object:
    return struct.unpack("q", struct.pack("d", value))[0] if isinstance(value, float | int) else value
