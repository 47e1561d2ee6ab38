"""A case as far as a port's first wrong answer, with that answer beside the expected one.

Reports embed these blocks, so nothing here imports scikit-learn or expands a large tensor.
"""

from collections.abc import Iterator, Mapping
from itertools import islice

from skainet_parity.base.contract import REFUSED, agrees
from skainet_parity.base.metrics import READINGS, Reading
from skainet_parity.base.text import listed
from skainet_parity.fixtures.model import AnyCase, Averages, Case, ReduceCase
from skainet_parity.oracles.replay import ACCEPTED
from skainet_parity.review import steps
from skainet_parity.review.blocks import Block, Grid, Paragraph
from skainet_parity.review.decisions import MOST_SAMPLES
from skainet_parity.review.working import Working

PortAnswers = Mapping[str, Mapping[tuple[int, Reading], float | str]]
"""By the title of a column, such as a target: what the port answered at a step. Making the metric is step 0."""

_MOST_EXPANDED = 300_000
_DECIDING_SAMPLES = 6


def failure_blocks(case: AnyCase, port: PortAnswers) -> list[Block]:
    if isinstance(case, ReduceCase):
        working = steps.working_of_counts(case)
        number = min(_numbers(port), default=0)
        return [*working.counting(), _results(case.expect, working, _at(port, number))]
    if case.construction_refused:
        return [steps.refused_settings(case), *_verdicts(REFUSED, _at(port, 0))]
    last = next((n for n in sorted(_numbers(port)) if _is_wrong(case, n, _at(port, n))), len(case.steps))
    if not last:
        return [Paragraph("A port must accept the settings of this case."), *_verdicts(ACCEPTED, _at(port, 0))]
    blocks: list[Block] = []
    middle = steps.middle_of(last)
    for number, made in islice(_walk(case), last):
        expect = case.steps[number - 1].expect
        if number in middle:
            if number == middle[0]:
                blocks.append(steps.left_out(middle))
        elif isinstance(made, steps.Batch):
            blocks += _batch(made, MOST_SAMPLES)
            if number == last:
                blocks += _verdicts(_required(case, number), _at(port, number))
        else:
            blocks.append(Paragraph(f"Step {number}: {'compute' if expect else 'reset'}."))
            if expect and (number == last or not _numbers(port)):
                blocks += made.counting() if made else []
                blocks.append(_results(expect, made, _at(port, number)))
    return blocks


def deciding_samples(case: AnyCase, step: int) -> list[Block]:
    """A few samples of the last update up to this step, or the tensors of one that must be refused."""
    if isinstance(case, ReduceCase):
        return [Paragraph(f"Counts (tp, fp, fn): {listed(f'{label}: {each}' for label, each in case.counts.items())}")]
    if case.construction_refused:
        return [steps.refused_settings(case)]
    batches = [steps.Batch(case, n, each.update) for n, each in enumerate(case.steps[:step], 1) if each.update]
    return _batch(batches[-1], _DECIDING_SAMPLES) if batches else []


def _walk(case: Case) -> Iterator[tuple[int, steps.Batch | Working | None]]:
    if case.volume <= _MOST_EXPANDED:
        return steps.walk(case)
    return ((n, steps.Batch(case, n, each.update) if each.update else None) for n, each in enumerate(case.steps, 1))


def _batch(batch: steps.Batch, most_samples: int) -> list[Block]:
    return batch.blocks(most_samples) if batch.case.volume <= _MOST_EXPANDED else batch.as_written()


_AtStep = dict[str, dict[Reading, float | str]]


def _numbers(port: PortAnswers) -> set[int]:
    return {number for answers in port.values() for number, _ in answers}


def _at(port: PortAnswers, number: int) -> _AtStep:
    return {title: {r: answer for (n, r), answer in answers.items() if n == number} for title, answers in port.items()}


def _required(case: Case, number: int) -> str:
    update = case.steps[number - 1].update if number else None
    return REFUSED if update and update.refused else ACCEPTED


def _is_wrong(case: Case, number: int, port: _AtStep) -> bool:
    if number > len(case.steps):
        return False
    answers = [
        (reading, answer)
        for column in port.values()
        for reading, answer in column.items()
        if not (answer == REFUSED and case.may_refuse)
    ]
    if number and (expect := case.steps[number - 1].expect):
        return any(_differs(expect, reading, answer) for reading, answer in answers)
    return any(
        answer != _required(case, number)
        for reading, answer in answers
        if not (number and answer == REFUSED and reading.averaging == "binary")  # It may refuse in update already.
    )


def _differs(expect: Averages, reading: Reading, answer: float | str | None) -> bool:
    if answer is None or (expected := expect.values.get(reading)) is None:
        return False
    return answer != expected if isinstance(answer, str) else not agrees(expected, answer, expect.tolerance_of(reading))


def _results(expect: Averages, working: Working | None, port: _AtStep) -> Grid:
    answered = [reading for reading in expect.values if any(reading in column for column in port.values())]
    header = ["value", "working", "expected"] if working else ["value", "expected"]
    rows, marked = [], set()
    for row, reading in enumerate(answered or expect.values):
        answers = [column.get(reading) for column in port.values()]
        arithmetic = [working.arithmetic(reading)] if working else []
        rows.append([str(reading), *arithmetic, *map(_shown, [expect.values[reading], *answers])])
        marked |= {(row, at) for at, answer in enumerate(answers, len(header)) if _differs(expect, reading, answer)}
    return Grid("Results", [*header, *port], rows, marked=frozenset(marked))


def _verdicts(required: str, port: _AtStep) -> list[Block]:
    """Whether the port took a call. Readings that fared alike share a row."""
    alike: dict[tuple[str, ...], list[Reading]] = {}
    for reading in READINGS:
        if any(reading in column for column in port.values()):
            alike.setdefault(tuple(_shown(column.get(reading)) for column in port.values()), []).append(reading)
    rows = [[listed(readings, 3), required, *answers] for answers, readings in alike.items()]
    marked = {
        (row, at)
        for row, answers in enumerate(alike)
        for at, text in enumerate(answers, 2)
        if text not in (required, "-")
    }
    return [Grid("This call", ["metrics", "must be", *port], rows, marked=frozenset(marked))] if rows else []


def _shown(answer: float | str | None) -> str:
    """Every digit, since the last may be what differs."""
    return "-" if answer is None else str(answer)
