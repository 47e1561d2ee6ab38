"""From counts to every metric, with the arithmetic shown."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from itertools import islice
from typing import Any

from skainet_parity.base.contract import REFUSED, Answer, agrees, tolerance_for
from skainet_parity.base.errors import ParityError
from skainet_parity.base.metrics import ACCURACY, AVERAGED_METRICS, AVERAGINGS, METRICS, Reading
from skainet_parity.base.text import counted
from skainet_parity.fixtures.expectations import key_of
from skainet_parity.oracles.formula_text import written
from skainet_parity.oracles.reference import answers_for, formula_of
from skainet_parity.review.blocks import Block, Grid, Paragraph
from skainet_reference import ClassCounts

_MOST_CLASSES = 20
_LONGEST_SUM = 60
_LONGEST_DENOMINATOR = 10**12


@dataclass(frozen=True)
class Working:
    counts: Mapping[int, ClassCounts]
    beta: float
    pairs: Mapping[tuple[int, int], int] = field(default_factory=dict)
    """Samples by (target, predicted). Empty for counts that come without samples."""
    names: Mapping[int, str] = field(default_factory=dict)
    scikit_learn: Mapping[Reading, float] = field(default_factory=dict)
    fixture: Mapping[Reading, Answer] = field(default_factory=dict)
    left_out: str = ""
    """`accuracy` or `binary`, where it has no meaning here."""

    @cached_property
    def answers(self) -> dict[Reading, Answer]:
        return {r: value for r, value in answers_for(self.counts, self.beta).items() if key_of(r) != self.left_out}

    @property
    def agrees(self) -> bool:
        return all(
            agrees(self.answers[reading], value, tolerance_for(reading, len(self.counts)))
            for reading, value in [*self.scikit_learn.items(), *self.fixture.items()]
            if reading in self.answers
        )

    @cached_property
    def f1_of_means(self) -> float | None:
        """The F1 of macro precision and macro recall, where it is not macro F1."""
        p, r, f1 = (float(self.answers[Reading(metric, "macro")]) for metric in ("precision", "recall", "f1"))
        trap = 2 * p * r / (p + r) if p + r else 0.0
        return trap if abs(trap - f1) > 1e-12 else None

    def blocks(self) -> Iterator[Block]:
        yield from self.counting()
        judges: dict[str, Mapping[Reading, Answer]] = {"reference": self.answers, "scikit-learn": self.scikit_learn}
        if self.fixture:
            judges["fixture"] = self.fixture
        rows = [[str(r), self.arithmetic(r), *(_shown(each.get(r)) for each in judges.values())] for r in self.answers]
        yield Grid("Results", ["value", "working", *judges], rows)
        if not self.agrees:
            yield Paragraph("The columns DISAGREE. `check` shows where, to the last digit.")
        if self.f1_of_means is not None:
            f1 = _shown(self.answers[Reading("f1", "macro")])
            yield Paragraph(
                f"The trap: the F1 of macro precision and macro recall is {self.f1_of_means:.6f}."
                f" Macro F1 is the mean of the classes' F1 values, {f1}."
            )

    def counting(self) -> Iterator[Block]:
        if self.pairs:
            yield self._confusion()
        if self.counts:
            yield self._per_class()
        else:
            yield Paragraph("No class was seen, so every denominator is 0 and every value is 0.")

    def data(self) -> dict[str, Any]:
        return {
            "samples": sum(self.pairs.values()),
            "confusion": [{"target": t, "predicted": p, "samples": n} for (t, p), n in sorted(self.pairs.items())],
            "counts": {label: each._asdict() for label, each in self.counts.items()},
            "support": {label: each.support for label, each in self.counts.items()},
            "beta": self.beta,
            **_nested(self.answers),
            "scikit_learn": _nested(self.scikit_learn),
            "f1_of_macro_means": self.f1_of_means,
            "agrees": self.agrees,
        }

    def arithmetic(self, reading: Reading) -> str:
        if self.answers.get(reading) == REFUSED:
            return f"class {max(self.counts)} was seen: a port must refuse"
        match reading.averaging:
            case "":
                hits, samples = self._pooled.tp, self._pooled.support
                value = self._value(reading.metric, self._pooled)
                return f"{counted(hits, 'hit')}/{counted(samples, 'sample')}{_as_fraction(value)}"
            case "micro":
                return self._formula(reading.metric, self._pooled)
            case "binary":
                return self._formula(reading.metric, self.counts.get(1, ClassCounts(0, 0, 0)))
            case "macro" | "weighted":
                return self._mean(reading.metric, by_support=reading.averaging == "weighted")
        raise ParityError(f"{__file__}: no working for the averaging {reading.averaging}.")

    @cached_property
    def _pooled(self) -> ClassCounts:
        return ClassCounts(*(sum(each[index] for each in self.counts.values()) for index in range(3)))

    def _name(self, label: int) -> str:
        return f"{label} ({self.names[label]})" if label in self.names else str(label)

    def _confusion(self) -> Grid:
        if len(self.counts) > _MOST_CLASSES:
            misses = sorted(
                (pair for pair in self.pairs if pair[0] != pair[1]), key=lambda pair: (-self.pairs[pair], pair)
            )
            rows = [[self._name(t), self._name(p), str(self.pairs[t, p])] for t, p in misses[:_MOST_CLASSES]]
            return Grid(
                f"The commonest misses among {len(self.counts):,} classes", ["target", "predicted", "samples"], rows
            )
        matrix = [[self.pairs.get((target, predicted), 0) for predicted in self.counts] for target in self.counts]
        largest = max(self.pairs.values())
        return Grid(
            "Confusion matrix: a row for each target, a column for each predicted class",
            ["target", *map(self._name, self.counts)],
            [[self._name(label), *map(str, row)] for label, row in zip(self.counts, matrix, strict=True)],
            heat=[[cell / largest for cell in row] for row in matrix],
        )

    def _per_class(self) -> Grid:
        rows = [
            [
                self._name(label),
                *map(str, (*each, each.support)),
                *(f"{self._formula(m, each)} = {float(self._value(m, each)):.4f}" for m in AVERAGED_METRICS),
            ]
            for label, each in islice(self.counts.items(), _MOST_CLASSES)
        ]
        caption = "Per class"
        if len(self.counts) > _MOST_CLASSES:
            caption += f", the first {_MOST_CLASSES} of {len(self.counts):,}"
        formulas = [f"{self._title(metric)} = {self._written(metric)}" for metric in AVERAGED_METRICS]
        return Grid(caption, ["class", *ClassCounts._fields, "support", *formulas], rows)

    def _title(self, metric: str) -> str:
        return f"{metric}({self.beta:g})" if METRICS[metric].takes_beta else metric

    def _written(self, metric: str, counts: tuple[object, object, object] = ("tp", "fp", "fn")) -> str:
        return written(metric, *counts, self.beta).replace(" ", "")

    def _formula(self, metric: str, counts: ClassCounts) -> str:
        return self._written(metric, counts) + _as_fraction(self._value(metric, counts))

    def _value(self, metric: str, counts: ClassCounts) -> Fraction | float:
        """The reference's own formula, in fractions unless it brings a float of its own."""
        numbers: list[Any] = [Fraction(count) for count in counts]
        try:
            return formula_of(metric, self.beta)(*numbers)
        except ZeroDivisionError:
            return Fraction()

    def _mean(self, metric: str, by_support: bool) -> str:
        total = self._pooled.support if by_support else len(self.counts)
        if not total:
            return "nothing to average"
        if len(self.counts) > _MOST_CLASSES:
            return f"the mean of {len(self.counts):,} classes' values{', by support' if by_support else ''}"
        terms = []
        mean: Fraction | float = Fraction()
        for each in self.counts.values():
            value, weight = self._value(metric, each), each.support if by_support else 1
            text = str(value) if isinstance(value, Fraction) else f"{value:.4g}"
            terms.append(f"{weight}*{text}" if by_support else text)
            mean += weight * value / total
        if len(" + ".join(terms)) > _LONGEST_SUM and len(terms) > 2:
            terms = [terms[0], "...", terms[-1]]
        return f"({' + '.join(terms)})/{total}{_as_fraction(mean)}"


def _as_fraction(value: Fraction | float) -> str:
    return f" = {value}" if isinstance(value, Fraction) and value.denominator < _LONGEST_DENOMINATOR else ""


def _shown(answer: Answer | None) -> str:
    return "-" if answer is None else answer if isinstance(answer, str) else f"{answer:.6f}"


def _nested(values: Mapping[Reading, Answer]) -> dict[str, Any]:
    """Shaped like a fixture's `expect`."""
    nested: dict[str, Any] = {ACCURACY.metric: values[ACCURACY]} if ACCURACY in values else {}
    for averaging in AVERAGINGS:
        if scores := {reading.metric: value for reading, value in values.items() if reading.averaging == averaging}:
            nested[averaging] = REFUSED if REFUSED in scores.values() else scores
    return nested
