"""From counts to every metric, with the arithmetic shown and scikit-learn's values beside it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any

from skainet_parity.base.contract import ACCURACY, AVERAGED_METRICS, AVERAGINGS, REFUSED, Answer, Reading, agrees
from skainet_parity.base.text import counted
from skainet_parity.oracles.reference import METRICS, answers_for
from skainet_parity.review.blocks import Block, Grid, Paragraph
from skainet_reference import ClassCounts

_MOST_CLASSES = 20
_LONGEST_DENOMINATOR = 10**12
_WRITTEN = {"precision": "{tp}/({tp}+{fp})", "recall": "{tp}/({tp}+{fn})", "f1": "2*{tp}/(2*{tp}+{fp}+{fn})"}


@dataclass(frozen=True)
class Working:
    counts: Mapping[int, ClassCounts]
    pairs: Mapping[tuple[int, int], int]
    """Samples by (target, predicted). Empty for counts that come without samples."""
    scikit_learn: Mapping[Reading, float]
    names: Mapping[int, str] = field(default_factory=dict)
    fixture: Mapping[Reading, Answer] = field(default_factory=dict)
    left_out: str = ""
    """`accuracy` or `binary`, where it has no meaning here."""

    @cached_property
    def answers(self) -> dict[Reading, Answer]:
        return {r: value for r, value in answers_for(self.counts).items() if self.left_out != (r.averaging or r.metric)}

    @property
    def agrees(self) -> bool:
        others = [*self.scikit_learn.items(), *self.fixture.items()]
        return all(agrees(r, self.answers[r], value, len(self.counts)) for r, value in others if r in self.answers)

    @cached_property
    def f1_of_means(self) -> float | None:
        """The F1 of macro precision and macro recall, where it is not macro F1."""
        p, r, f1 = (float(self.answers[Reading(metric, "macro")]) for metric in AVERAGED_METRICS)
        trap = 2 * p * r / (p + r) if p + r else 0.0
        return trap if abs(trap - f1) > 1e-12 else None

    def blocks(self) -> Iterator[Block]:
        if self.pairs:
            yield self._confusion()
        if self.counts:
            yield self._per_class()
        else:
            yield Paragraph("No class was seen, so every denominator is 0 and every value is 0.")
        header = ["value", "working", "ours", "scikit-learn", *["fixture"] * bool(self.fixture)]
        rows = [
            [
                str(r),
                self._working(r),
                *(_shown(each.get(r)) for each in (self.answers, self.scikit_learn, self.fixture)),
            ]
            for r in self.answers
        ]
        yield Grid("Results", header, [row[: len(header)] for row in rows])
        if not self.agrees:
            yield Paragraph("The columns DISAGREE. `check` shows where, to the last digit.")
        if self.f1_of_means is not None:
            f1 = _shown(self.answers[Reading("f1", "macro")])
            yield Paragraph(
                f"The trap: the F1 of macro precision and macro recall is {self.f1_of_means:.6f}."
                f" Macro F1 is the mean of the classes' F1 values, {f1}."
            )

    def data(self) -> dict[str, Any]:
        return {
            "samples": sum(self.pairs.values()),
            "confusion": [{"target": t, "predicted": p, "samples": n} for (t, p), n in sorted(self.pairs.items())],
            "counts": {label: each._asdict() for label, each in self.counts.items()},
            **_nested(self.answers),
            "scikit_learn": _nested(self.scikit_learn),
            "f1_of_macro_means": self.f1_of_means,
            "agrees": self.agrees,
        }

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
        return Grid(
            "Confusion matrix: a row for each target, a column for each predicted class",
            ["target", *map(self._name, self.counts)],
            [[self._name(label), *map(str, row)] for label, row in zip(self.counts, matrix, strict=True)],
            heat=[[cell / max(self.pairs.values()) for cell in row] for row in matrix],
        )

    def _per_class(self) -> Grid:
        rows = [
            [
                self._name(label),
                *map(str, each),
                *(f"{_formula(m, each)} = {float(_exact(m, each)):.4f}" for m in AVERAGED_METRICS),
            ]
            for label, each in list(self.counts.items())[:_MOST_CLASSES]
        ]
        rest = f", the first {_MOST_CLASSES} of {len(self.counts):,}" * (len(self.counts) > _MOST_CLASSES)
        header = ["class", "tp", "fp", "fn", "precision = tp/(tp+fp)", "recall = tp/(tp+fn)", "f1 = 2tp/(2tp+fp+fn)"]
        return Grid(f"Per class{rest}", header, rows)

    def _working(self, reading: Reading) -> str:
        if self.answers[reading] == REFUSED:
            return f"class {max(self.counts)} was seen"
        pooled = ClassCounts(*(sum(each[index] for each in self.counts.values()) for index in range(3)))
        if reading == ACCURACY:
            return (
                f"{counted(pooled.tp, 'hit')}/{counted(pooled.tp + pooled.fn, 'sample')} = {_exact('recall', pooled)}"
            )
        if reading.averaging != "macro":
            return _formula(
                reading.metric, pooled if reading.averaging == "micro" else self.counts.get(1, ClassCounts(0, 0, 0))
            )
        if not 0 < len(self.counts) <= _MOST_CLASSES:
            return f"the mean of {len(self.counts):,} classes' values"
        terms = [_exact(reading.metric, each) for each in self.counts.values()]
        mean = sum(terms, Fraction()) / len(terms)
        shown = [str(term) for term in terms]
        shown = shown if len(" + ".join(shown)) <= 60 else [shown[0], "...", shown[-1]]
        return f"({' + '.join(shown)})/{len(terms)}" + f" = {mean}" * (mean.denominator < _LONGEST_DENOMINATOR)


def _exact(metric: str, counts: ClassCounts) -> Fraction:
    """The reference's own formula, in fractions."""
    numbers: list[Any] = [Fraction(count) for count in counts]
    return Fraction(METRICS[metric].formula(*numbers)) if counts.tp else Fraction()


def _formula(metric: str, counts: ClassCounts) -> str:
    return f"{_WRITTEN[metric].format(**counts._asdict())} = {_exact(metric, counts)}"


def _shown(answer: Answer | None) -> str:
    return "-" if answer is None else answer if isinstance(answer, str) else f"{answer:.6f}"


def _nested(values: Mapping[Reading, Answer]) -> dict[str, Any]:
    """Shaped like a fixture's `expect`."""
    nested: dict[str, Any] = {"accuracy": values[ACCURACY]} if ACCURACY in values else {}
    for averaging in AVERAGINGS:
        if scores := {reading.metric: value for reading, value in values.items() if reading.averaging == averaging}:
            nested[averaging] = REFUSED if REFUSED in scores.values() else scores
    return nested
