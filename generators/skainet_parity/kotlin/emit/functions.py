"""A planned test as a Kotlin function."""

import re
from collections.abc import Iterator, Sequence

from skainet_parity.base.contract import REFUSED, Answer
from skainet_parity.base.errors import ParityError
from skainet_parity.base.metrics import AVERAGINGS, DEFAULT_BETA, METRICS, READINGS, Reading
from skainet_parity.base.text import printable
from skainet_parity.fixtures.known_failures import KnownFailure
from skainet_parity.fixtures.model import Averages, Case, Counts, ReduceCase, Step, Tensor, Update
from skainet_parity.kotlin.api import Names
from skainet_parity.kotlin.emit import inputs, literals
from skainet_parity.kotlin.emit.literals import call
from skainet_parity.kotlin.emit.plan import GUARD_SUFFIX, LITERALS_PER_CASE, Kind, KotlinTest, readings_of
from skainet_parity.kotlin.emit.ways import readings_in, reduce_readings
from skainet_parity.oracles.formula_text import written

_RUNNERS = {Kind.API: "parityCase", Kind.ACCUMULATOR: "parityAccumulatorCase", Kind.REDUCE: "parityReduceCase"}
_STEPS_PER_METHOD = 50
_COUNTS = ("tp", "fp", "fn")
_CLASS_LITERALS = 8  # What one class's counts cost.
_KNOWN_KEYS = {*AVERAGINGS, *METRICS, "counts", "tolerance", "stated"}


class Function:
    """`source` is the function, and `uses` names the optional parts of the support code that it calls."""

    def __init__(self, test: KotlinTest, names: Names) -> None:
        self._test = test
        self._readings = readings_of(test.kind, test.case, names)
        self._offered = reduce_readings(names) if test.kind is Kind.REDUCE else readings_in(names)
        self._literals_left = LITERALS_PER_CASE
        self.uses: set[str] = set()
        case = test.case
        settings = [] if isinstance(case, ReduceCase) else list(self._settings(case))
        body = self._reduce_body(case) if isinstance(case, ReduceCase) else self._body(case)
        arguments = [literals.string(printable(case.id)), literals.string(", ".join(case.rules)), *settings]
        head = f"fun {test.function}() = {_RUNNERS[test.kind]}"
        line = ", ".join(arguments)
        # A long head has its arguments on one line of their own, if they fit there.
        head = call(head, [line] if len(line) < literals.WIDTH else arguments, literals.WIDTH + 6)
        self.source = f"{head} {{\n{literals.indented(body)}\n}}"

    def _settings(self, case: Case) -> Iterator[str]:
        """The arguments that differ from their defaults."""
        if case.dim != -1:
            yield f"dim = {case.dim}"
        if case.threshold32 is not None:
            yield f"threshold = {literals.float32(case.threshold32)}"
        if case.beta != DEFAULT_BETA and self._metrics_with_beta():
            yield f"beta = {literals.double(case.beta)}"
        if case.may_refuse:
            yield "mayRefuse = true"
        if case.threshold_literal:
            self.uses.add("literals")
            yield "keepsLiteral = true"

    def _metrics_with_beta(self) -> list[str]:
        return list(dict.fromkeys(each.metric for each in self._readings if METRICS[each.metric].takes_beta))

    def _reduce_body(self, case: ReduceCase) -> list[str]:
        changed = self._metrics_with_beta() if case.beta != DEFAULT_BETA else []
        formulas = [f'formulas["{key}"] = {formula(key, case.beta)}' for key in changed]
        return [*formulas, f"counts = {self._counts(case.counts)}", self._expect(case.expect)]

    def _body(self, case: Case) -> list[str]:
        if case.construction_refused:
            self.uses.add("settings")
            return [call("expectRefusedSettings", list(dict.fromkeys(f'"{each.metric}"' for each in self._readings)))]
        calls = [self._step(step, case) for step in case.steps]
        if len(calls) > _STEPS_PER_METHOD:
            self.uses.add("parts")
            parts = (calls[start : start + _STEPS_PER_METHOD] for start in range(0, len(calls), _STEPS_PER_METHOD))
            calls = [f"part {{\n{literals.indented(part)}\n}}" for part in parts]
        return ["repeater = ::parityFastForward", *calls] if case.jvm_only else calls

    def _step(self, step: Step, case: Case) -> str:
        if step.update:
            return self._update(step.update, case.dim)
        if not step.expect:
            return "reset()"
        if self._test.kind is Kind.ACCUMULATOR and step.expect.counts is not None:
            return f"expectCounts({self._counts(step.expect.counts)})"
        if any(reading in step.expect.values for reading in self._readings):
            return self._expect(step.expect)
        self.uses.add("skips")
        return "skipStep()"

    def _update(self, update: Update, dim: int) -> str:
        rows_are_samples = dim in (-1, len(update.predictions.shape) - 1)
        arguments = [self._tensor(tensor, rows_are_samples) for tensor in (update.predictions, update.targets)]
        if update.repeat > 1:
            arguments.append(f"times = {literals.integer(update.repeat)}")
        if update.refused:
            arguments.append("mustRefuse = true")
        if update.view:
            self.uses.add("views")
            arguments.append("asViews = true")
        if update.for_batch:
            self.uses.add("batches")
        return call("computeForBatch" if update.for_batch else "update", arguments)

    def _tensor(self, tensor: Tensor, rows_are_samples: bool) -> str:
        content = inputs.content_of(tensor, rows_are_samples)
        if not self._affords(inputs.literal_count(content)):
            self.uses.add("text")
            return inputs.as_read_call(tensor, content)
        if any(isinstance(stretch.numbers, range) for stretch in content.stretches):
            self.uses.add("ranges")
        return inputs.as_calls(tensor, content)

    def _counts(self, counts: Counts) -> str:
        if not self._affords(_CLASS_LITERALS * len(counts)):
            self.uses.add("counts")
            rows = [f"{label} {tp} {fp} {fn};" for label, (tp, fp, fn) in counts.items()]
            return call("parityCounts", literals.raw_strings(rows))
        entries = [
            f"{label} to "
            + call("ClassCounts", [f"{n} = {literals.integer(c)}" for n, c in zip(_COUNTS, each, strict=True)])
            for label, each in counts.items()
        ]
        return call("mapOf", entries, literals.WIDTH - 16) if entries else "emptyMap()"

    def _affords(self, count: int) -> bool:
        """Past its share of literals, which are slow to compile and fill a JVM method, a case's data is text."""
        if count > self._literals_left:
            return False
        self._literals_left -= count
        return True

    def _expect(self, expect: Averages) -> str:
        unknown = {key for key in expect.__struct_fields__ if getattr(expect, key) is not None} - _KNOWN_KEYS
        if unknown := unknown or {str(reading) for reading in expect.values if reading not in READINGS}:
            raise ParityError(f"Case {self._test.case.id}: no Kotlin test can assert {', '.join(sorted(unknown))}.")
        values = {reading: value for reading, value in expect.values.items() if reading in self._readings}
        arguments = [f"{r.metric} = {literals.share(float(value))}" for r, value in values.items() if not r.averaging]
        for averaging in AVERAGINGS:
            if scores := {reading: value for reading, value in values.items() if reading.averaging == averaging}:
                arguments.append(f"{averaging} = {self._scores(scores)}")
        in_play = {key for reading in values for key in reading}
        if units := [f"{key} = {units}" for key, units in expect.tolerance.items() if units and key in in_play]:
            self.uses |= {f"tolerance of {key}" for key in expect.tolerance.keys() & in_play}
            arguments.append(f"tolerance = {call('units', units)}")
        return call("expect", arguments)

    def _scores(self, scores: dict[Reading, Answer]) -> str:
        if REFUSED in scores.values():
            return "refused"
        shares = {reading.metric: literals.share(float(value)) for reading, value in scores.items()}
        every_metric = {reading.metric for reading in self._offered if reading.averaging}
        if len(shares) > 1 and set(shares) == every_metric and len(alike := set(shares.values())) == 1:
            return f"each({alike.pop()})"
        return call("scores", [f"{metric} = {share}" for metric, share in shares.items()], literals.WIDTH - 12)


def formula(metric: str, beta: float) -> str:
    """A lambda on doubles."""
    text = re.sub(r"(?<![\w.+-])\d{10,}(?![\w.])", r"\g<0>.0", written(metric, *_COUNTS, beta))
    return f"{{ {', '.join(name if name in text else '_' for name in _COUNTS)} -> {text} }}"


def guard(test: KotlinTest, entries: Sequence[KnownFailure]) -> str:
    """Runs an ignored test after all. Common code cannot tell its target, so each target's answers are excused."""
    recorded = (
        f"{literals.string(place)} to {literals.string(one) if isinstance(one, str) else literals.double(one)}"
        for entry in entries
        for place, answers in (entry.answers or {}).items()
        for one in (answers if isinstance(answers, list) else [answers])
    )
    arguments = list(dict.fromkeys(recorded))
    if any(entry.answers is None for entry in entries):
        arguments.append("anyWrongAnswer = true")
    return call(f"fun {test.function}{GUARD_SUFFIX}() = parityKnownFailure", arguments) + f" {{ {test.function}() }}"
