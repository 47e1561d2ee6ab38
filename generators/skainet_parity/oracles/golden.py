"""Turns a draft, whose expect steps are open, into a case with the reference's values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from msgspec.structs import replace

from skainet_parity.base.contract import REFUSED, Answer, agrees, level_of, tolerance_for
from skainet_parity.base.errors import ParityError
from skainet_parity.base.metrics import DEFAULT_BETA, Reading
from skainet_parity.fixtures.expectations import key_of
from skainet_parity.fixtures.model import Averages, Case, Counts, Expect, ReduceCase, Step
from skainet_parity.oracles import reference

# Counts get a Kotlin test of their own, which repeats the case's data: worth it for small cases about counting.
_RULES_WITH_COUNTS = {"counts", "state"}
_COUNTS_UP_TO_SIZE = 60
_COUNTS_UP_TO_WORK = 4_000


@dataclass(frozen=True)
class Open:
    """An expect step to fill. The reference must agree with what is stated here.

    `adding` says which other values join the stated ones: all, those that scikit-learn can check, or none.
    """

    stated: dict[Reading, Answer] = field(default_factory=dict)
    counts: Counts | None = None
    adding: Literal["all", "checkable", "none"] = "all"

    def values(self, case_id: str, counts: Mapping[int, tuple[int, int, int]], beta: float) -> dict[Reading, Answer]:
        if self.counts is not None and self.counts != counts:
            raise ParityError(f"{case_id}: counts are {self.counts} in the definition, but {counts} in the reference")
        values = {}
        for reading, value in reference.answers_for(counts, beta).items():
            stated = self.stated.get(reading)
            if stated is not None and not agrees(stated, value, tolerance_for(reading, len(counts))):
                raise ParityError(f"{case_id}: {reading} is {stated} in the definition, but {value} in the reference")
            if (
                stated is not None
                or self.adding == "all"
                or (self.adding == "checkable" and _is_checkable(value, counts))
            ):
                values[reading] = value
        return values


def fill_case(case_id: str, why: str, rules: list[str], steps: Sequence[Step | Open], **settings: Any) -> Case:
    """Fill the open steps, leaving out what the contract does not specify."""
    placeholder = Step(expect=Expect(counts={}))
    filled = [placeholder if isinstance(step, Open) else step for step in steps]
    case = Case(id=case_id, why=why, level=level_of(rules), rules=rules, steps=list(filled), **settings)
    small = case.size <= _COUNTS_UP_TO_SIZE and case.work <= _COUNTS_UP_TO_WORK
    about_counting = not _RULES_WITH_COUNTS.isdisjoint(rules)
    for number, counts in reference.counts_at_expects(case):
        draft = steps[number - 1]
        assert isinstance(draft, Open)
        values = draft.values(case_id, counts, case.beta)
        if not reference.binary_is_specified(case, number, counts):
            values = {reading: value for reading, value in values.items() if reading.averaging != "binary"}
        shown = draft.counts is not None or (small and about_counting and bool(counts))
        plain = {label: (each.tp, each.fp, each.fn) for label, each in counts.items()}
        stated = _stated_keys(values, counts)
        if shown and not counts:
            stated.insert(0, "counts")
        filled[number - 1] = Step(expect=Expect.of(values, len(counts), counts=plain if shown else None, stated=stated))
    return replace(case, steps=filled)


def fill_reduce_case(
    case_id: str, why: str, rules: list[str], counts: Counts, draft: Open, beta: float = DEFAULT_BETA
) -> ReduceCase:
    values = {reading: value for reading, value in draft.values(case_id, counts, beta).items() if reading.averaging}
    expect = Averages.of(values, len(counts), stated=_stated_keys(values, counts))
    return ReduceCase(id=case_id, why=why, level=level_of(rules), rules=rules, beta=beta, counts=counts, expect=expect)


def _is_checkable(value: Answer, counts: Mapping[int, tuple[int, int, int]]) -> bool:
    """scikit-learn has no answer for a refusal, or without samples."""
    return value != REFUSED and any(map(any, counts.values()))


def _stated_keys(values: Mapping[Reading, Answer], counts: Mapping[int, tuple[int, int, int]]) -> list[str]:
    return list(dict.fromkeys(key_of(reading) for reading, value in values.items() if not _is_checkable(value, counts)))
