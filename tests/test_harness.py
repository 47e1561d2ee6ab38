"""What the generated Kotlin notices and says, compiled and run as `generate` writes it."""

import json
import re
from pathlib import PurePosixPath

import numpy as np
import pytest

from commands import write
from kotlin_ports import plant
from skainet_parity.base.metrics import AVERAGINGS
from skainet_parity.fixtures.known_failures import KnownFailure
from skainet_parity.fixtures.model import Tensor, Tile
from skainet_parity.kotlin.api import EVERYTHING, INTERNAL, OPTIONAL
from skainet_parity.kotlin.emit import inputs, roll_call
from skainet_parity.kotlin.emit.kotlin import render
from skainet_parity.kotlin.emit.plan import GUARD_SUFFIX, Kind, plan
from skainet_parity.kotlin.results.model import Outcome
from skainet_parity.kotlin.toolchain.toolchain import Toolchain
from skainet_parity.kotlin.verify.build import build
from skainet_parity.kotlin.verify.execute import feed, run_tests
from skainet_parity.kotlin.verify.ports import source_port
from skainet_parity.oracles.loading import load_with_tolerances

pytestmark = pytest.mark.toolchain

# One port holds every fault. A case switches its own on by the threshold, which three columns otherwise ignore.
FAULTS = ["sound", "keeps", "remembers", "writes", "reshapes", "live", "shares", "forgets", "trains", "flat"]
FAULTS += ["stuck", "unmade", "misrefuses", "signed", "halves"]
ACCUMULATOR, METRIC = "ConfusionMatrixAccumulator.kt", "CountingMetric.kt"
EDITS = [
    (
        ACCUMULATOR,
        "    fun update(predictions: Tensor<out DType, *>, targets: Tensor<out DType, *>) {",
        f"""
    fun has(fault: String) = threshold == listOf({json.dumps(FAULTS)[1:-1]}).indexOf(fault).toFloat()
    private val pending = mutableListOf<() -> Unit>()
    private var last: Tensor<out DType, *>? = null
    private companion object {{ var latestDim = 0 }}
    init {{ latestDim = dim; if (has("unmade")) throw UnsupportedOperationException("no") }}

    @Suppress("UNCHECKED_CAST")
    fun update(predictions: Tensor<out DType, *>, targets: Tensor<out DType, *>) {{
        if (has("keeps")) {{
            Batch(predictions, targets, dim, threshold)
            pending += {{ count(predictions, targets) }}
            return
        }}
        if (has("remembers") && predictions === last || has("shares") && latestDim != dim) return
        if (has("flat") && predictions is sk.ainet.lang.tensor.TensorView<*, *>) return
        check(!has("misrefuses") || predictions.rank == 2)
        count(predictions, targets)
        last = predictions
        if (has("writes")) (predictions as Tensor<DType, Float>).data[1, 2] = 7f
        if (has("reshapes")) predictions.shape.dimensions[0] = 1
    }}

    private fun count(predictions: Tensor<out DType, *>, targets: Tensor<out DType, *>) {{""",
    ),
    (
        ACCUMULATOR,
        "= totals.toMap()",
        '{ pending.onEach { it() }.clear(); return if (has("live")) totals else totals.toMap() }',
    ),
    (ACCUMULATOR, "totals.clear()", 'if (has("stuck")) throw NullPointerException("null"); totals.clear()'),
    (
        METRIC,
        "Unit = accumulator.update(predictions, targets)",
        'Unit { if (!accumulator.has("trains") || !ctx.inTraining) accumulator.update(predictions, targets) }',
    ),
    (
        METRIC,
        "averaging, ::formula)",
        """averaging, ::formula).let {
        if (accumulator.has("forgets") && it > 0) reset()
        if (accumulator.has("signed") && it == 0.0) -0.0 else if (accumulator.has("halves")) it / 2 else it
    }""",
    ),
    ("Averaging.kt", "    MICRO,", "    MICRO,\n    HARMONIC,"),
    ("Averaging.kt", "        Averaging.MICRO ->", "        Averaging.MICRO, Averaging.HARMONIC ->"),
]


def update(labels, targets, **more):
    predictions = {"dtype": "fp32", "shape": [len(labels), 3], "labels": labels}
    return {"update": {"predictions": predictions, "targets": int32(targets), **more}}


def int32(data):
    return {"dtype": "int32", "shape": [len(data)], "data": data}


STEPS = [
    update([1, 2], [1, 1]),
    update([2, 2], [2, 2], view=True),
    update([0, 2], [0, 2], view=True),
    {"update": {"predictions": {"dtype": "fp32", "shape": [], "data": [1]}, "targets": int32([0]), "refused": True}},
    {"expect": {"accuracy": 5 / 6, "counts": {0: [1, 0, 0], 1: [1, 0, 1], 2: [3, 1, 0]}}},
    {"reset": {}},
    {"expect": {"accuracy": 0.0, "counts": {}}},
]
KNOWN = {
    "halves": [{"step 5, accuracy": 5 / 12}],
    "signed": [{"step 7, accuracy": 0.0}],
    "misrefuses": [{"step 4": "threw IllegalStateException"}],
    "stuck": [None],
    "writes": [None],
}
TENSORS = [
    Tensor(dtype="fp32", shape=[2, 4], data=[0.1, -0.0, 1e-45, 3.4028235e38, np.inf, -np.inf, np.nan, 16777217]),
    Tensor(dtype="fp16", shape=[7], data=[0.1, Tile(start=2047, until=2051), Tile(of=[-0.0], times=2)]),
    Tensor(dtype="int32", shape=[9], data=[-(2**31), 2**31 - 1, Tile(until=3, times=2), 5]),
    Tensor(dtype="fp16", shape=[2, 3, 4], labels=[3, Tile(until=2, times=2), 0]),
    Tensor(dtype="int32", shape=[2, 2], labels=[1, 0]),
    Tensor(dtype="fp32", shape=[2, 2], data=[0, 1, 1, 0]),
    Tensor(dtype="fp32", shape=[2, 2], data=[-0.0, 1, 1, 0]),
    Tensor(dtype="fp32", shape=[0, 3], data=[]),
    Tensor(dtype="fp32", shape=[], data=[2.5]),
]


def printing_tensors():
    contents = [(tensor, inputs.content_of(tensor, rows_are_samples=True)) for tensor in TENSORS]
    made = ",\n".join(write(*each) for each in contents for write in (inputs.as_calls, inputs.as_read_call))
    return f"""package sk.ainet.exec.metrics
class Printing {{
    @kotlin.test.Test fun tensors() = with(ParityInputs()) {{
        for (input in listOf({made})) for (asView in listOf(false, true)) {{
            val tensor = input.buffer(ParityCase.context, asView).tensor
            var cells = listOf(IntArray(0))
            for (size in tensor.shape.dimensions) cells = cells.flatMap {{ cell -> List(size) {{ cell + it }} }}
            println("bits " + cells.map {{ (tensor.data.get(*it) as Number).toDouble().toBits() }})
        }}
    }}
}}"""


class Built:
    def __init__(self, port, tests, sources, target, toolchain):
        self._built, self._processes = build(port, sources, target, toolchain), toolchain.processes
        results, problem = run_tests(self._built, tests, self._processes, 60)
        assert problem is None
        self.results = {(test.kind, test.case.id): results[test.key] for test in tests}

    def output_of(self, test):
        return feed(self._built, test, "", self._processes, 60).output

    def passes(self, test):
        output = self.output_of(test)
        assert "testFinished" in output
        return "testFailed" not in output


@pytest.fixture(scope="module")
def toolchain():
    with Toolchain(["jvm", "js"]) as opened:
        yield opened


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    folder = tmp_path_factory.mktemp("harness")
    cases = [
        {"id": fault, "why": "Why.", "level": "core", "rules": ["state"], "threshold": number, "steps": STEPS}
        for number, fault in enumerate(FAULTS)
    ]
    long_steps = [update([1] * 30, [1] * 30), {"expect": {"accuracy": 1.0}}] * 400
    cases.append({**cases[0], "id": "long", "steps": long_steps})
    text = re.sub(r'"(\d)":', r"\1:", json.dumps({"format": 2, "cases": cases}))
    return source_port(plant(folder / "port", *EDITS)), plan(load_with_tolerances([write(folder / "mine.yaml", text)]))


@pytest.fixture(scope="module", params=["jvm", "js"])
def built(request, faulty, toolchain):
    port, tests = faulty
    sources = render(tests) | {PurePosixPath("Printing.kt"): printing_tensors()}
    return Built(port, tests, sources, request.param, toolchain)


def wrong(result):
    return {(each.step, each.reading, each.answer) for each in result.wrong_answers}


def test_a_sound_port_passes_though_its_averaging_has_another_value(built):
    assert {result.outcome for (_, case), result in built.results.items() if case in ("sound", "long")} == {
        Outcome.PASSED
    }


@pytest.mark.parametrize(
    ("fault", "kind", "answer", "said"),
    [
        ("keeps", Kind.API, (0, "inputs", "kept"), "kept and read later"),
        ("keeps", Kind.ACCUMULATOR, (0, "inputs", "kept"), "kept and read later"),
        ("remembers", Kind.API, (0, "inputs", "kept"), "tensors are overwritten"),
        ("writes", Kind.API, (1, "inputs", "written"), "by Accuracy(dim, threshold): expected unchanged"),
        ("writes", Kind.ACCUMULATOR, (1, "inputs", "written"), "by ConfusionMatrixAccumulator"),
        ("reshapes", Kind.API, (1, "inputs", "written"), "actual written"),
        ("live", Kind.ACCUMULATOR, (1, "snapshot", "changed"), "by counts()"),
        ("shares", Kind.API, (0, "instances", "shared"), "other instances"),
        ("forgets", Kind.API, (0, "compute", "matters"), "compute() is also called"),
        ("trains", Kind.API, (0, "phase", "matters"), "Phase.TRAIN"),
        ("flat", Kind.API, (5, "accuracy", "3fe0000000000000"), "expected 0.8333333333333334, actual 0.5"),
        ("flat", Kind.ACCUMULATOR, (5, "counts of class 0", "absent"), "expected tp1 fp0 fn0"),
        ("signed", Kind.API, (7, "accuracy", "8000000000000000"), "expected 0.0, actual -0.0"),
    ],
)
def test_a_wrong_answer_names_its_cause(built, fault, kind, answer, said):
    result = built.results[kind, fault]
    assert result.outcome is Outcome.FAILED
    assert result.message.startswith(f"Case {fault} (rules: state)\n")
    assert answer in wrong(result)
    assert said in result.message


@pytest.mark.parametrize(("kind", "reading"), [(Kind.API, "accuracy"), (Kind.ACCUMULATOR, "counts")])
@pytest.mark.parametrize(
    ("fault", "step", "thrown"),
    [
        ("unmade", 0, "UnsupportedOperationException"),
        ("misrefuses", 4, "IllegalStateException"),
        ("stuck", 6, "NullPointerException"),
    ],
)
def test_an_exception_is_an_error_that_names_its_class_and_step(built, kind, reading, fault, step, thrown):
    result = built.results[kind, fault]
    assert result.outcome is Outcome.ERRORED
    assert (step, reading, f"threw_{thrown}") in wrong(result)
    assert re.search(rf"step {step}, {reading} by .*(Accuracy|Accumulator).* actual threw {thrown}", result.message)


def test_calls_text_and_views_all_give_the_bits_of_the_fixture(built):
    printed = re.findall(r"^bits (\[.*\])", built.output_of("sk.ainet.exec.metrics.Printing.tensors"), re.M)
    held = [tensor.array.ravel().astype(np.float64).view(np.int64).tolist() for tensor in TENSORS]
    assert list(map(json.loads, printed)) == [bits for bits in held for _ in range(4)]


def test_a_known_failure_excuses_its_recorded_answers_alone(faulty, toolchain):
    port, tests = faulty
    tests = [test for test in tests if test.kind is Kind.API and test.case.id in KNOWN]
    known = {
        case: [KnownFailure(id=case, reason="Not yet.", answers=answers) for answers in entries]
        for case, entries in KNOWN.items()
    }
    built = Built(port, [], render(tests, known=known), "jvm", toolchain)
    excused = [test.case.id for test in tests if built.passes(f"{test.qualified_class}.{test.function}{GUARD_SUFFIX}")]
    assert excused == ["writes", "misrefuses", "halves"]


EVERY_AVERAGING = {kind.kotlin_name for kind in AVERAGINGS.values()}


@pytest.mark.parametrize(
    "names",
    [
        {"Metric", "Accuracy"},
        {"Averaging.MICRO", *INTERNAL},
        {"Metric", "computeForBatch", "binaryRecall", "f1Score", *EVERY_AVERAGING - OPTIONAL},
        {"Metric", "FBetaScore", "Averaging.WEIGHTED", "ClassCounts", "ConfusionMatrixAccumulator"},
    ],
    ids=["accuracy", "internals", "factories", "optional"],
)
def test_any_subset_of_the_names_compiles_and_mentions_no_other(names, shipped_suite, toolchain):
    names = frozenset(names)
    tests = plan(shipped_suite.select(compact=True), names)
    sources = render(tests, names)
    code = re.sub(r'//.*|/\*\*.*\*/|"[^"\n]*"', "", "".join(sources.values()))
    assert not [name for name in EVERYTHING - names if re.search(rf"(?<![\w.]){name}[(,)>]", code) and name[0] < "a"]
    assert not [name for name in EVERYTHING - names if re.search(rf"(?<![\w.]){name}\(|metric\.{name}", code)]
    built = Built(source_port(None), tests, sources, "jvm", toolchain)
    assert {result.outcome for result in built.results.values()} == {Outcome.PASSED}
    called = [
        (f"{'.'.join(path.parent.parts)}.{path.stem}", function)
        for path, text in sources.items()
        for function in re.findall(r"fun (has_\w+)", text)
    ]
    assert roll_call.covered_names(called) == names
    assert built.passes("\n".join(map(".".join, called)))
