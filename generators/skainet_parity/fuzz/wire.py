"""A case as one line of words, which the template ParityFuzzTest reads."""

import struct
from collections.abc import Iterator

from skainet_parity.fixtures.model import Case, Scores, Tensor
from skainet_parity.kotlin.emit.literals import bits_of
from skainet_parity.oracles.reference import classes_at_expects


def line_of(case: Case) -> str:
    return " ".join(map(str, _words(case))).lower()


def _words(case: Case) -> Iterator[object]:
    yield from (case.dim, case.may_refuse, _bits("f", "i", case.threshold32))
    classes_at = classes_at_expects(case)
    for number, step in enumerate(case.steps, 1):
        if update := step.update:
            verb = "batch" if update.for_batch else "update"
            yield from (verb, *_tensor(update.predictions), *_tensor(update.targets), update.refused)
        elif expect := step.expect:
            yield from ("expect", classes_at[number], _bits("d", "q", expect.accuracy))
            for scores in (expect.macro, expect.micro, expect.binary):
                if isinstance(scores, Scores):
                    yield from (
                        "scores",
                        *(_bits("d", "q", each) for each in (scores.precision, scores.recall, scores.f1)),
                    )
                else:
                    yield scores
        else:
            yield "reset"


def _tensor(tensor: Tensor) -> list[object]:
    return [tensor.dtype, len(tensor.shape), *tensor.shape, len(tensor.data), *bits_of(tensor).tolist()]


def _bits(float_format: str, int_format: str, value: float | None) -> object:
    return None if value is None else struct.unpack(int_format, struct.pack(float_format, value))[0]
