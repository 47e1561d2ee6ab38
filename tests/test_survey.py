"""What `verify` finds out about a port from the compiler: half-finished ports, other signatures, unneeded files."""

import re
import shlex
from pathlib import Path
from xml.etree import ElementTree

import pytest

from commands import run, write
from kotlin_ports import FAULTS, on_reset, plant
from skainet_parity.base.errors import ParityError
from skainet_parity.kotlin.api import EVERYTHING, INTERNAL, OPTIONAL
from skainet_parity.kotlin.emit.placement import METRIC_SOURCES
from skainet_parity.kotlin.toolchain.toolchain import Toolchain
from skainet_parity.kotlin.verify.build import jvm_classes
from skainet_parity.kotlin.verify.ports import Port, source_port
from skainet_parity.kotlin.verify.signatures import SIGNATURES
from skainet_parity.kotlin.verify.survey import survey, survey_checkout

pytestmark = pytest.mark.toolchain

PORT = Path("port")
VERIFY = ["verify", "--target", "jvm", "--port", PORT]
F1_NAMES = {"F1Score", "f1Score", "binaryF1Score"}
HEADER = """package sk.ainet.lang.nn.metrics
import sk.ainet.context.ExecutionContext
import sk.ainet.lang.tensor.Tensor
import sk.ainet.lang.types.DType
"""
USES_A_GAP = ("CountingMetric.kt", "accumulator.update(predictions,", "accumulator.update(ctx.ops.relu(predictions),")


def metric_body(update=""):
    return f"""Metric {{
    override val name = "other"
    override fun <T : DType, V> update(
        predictions: Tensor<T, V>, targets: Tensor<out DType, *>, ctx: ExecutionContext,
    ) {{
        {update}
    }}
    override fun compute() = 42.0
    override fun reset() {{}}
}}
"""


UNRELATED = {
    "MeanSquaredError.kt": "/** Unlike F1Score. */ class MeanSquaredError : "
    + metric_body("ctx.ops.subtract(predictions, predictions)"),
    "more/Factories.kt": "fun meanSquaredError(): Metric = MeanSquaredError()",
}


def port_with(*edits, without=(), files=None, folder=PORT):
    plant(folder, *edits)
    for name in without:
        (folder / name).unlink()
    for name, text in (files or {}).items():
        write(folder / name, HEADER + text)
    return folder


def surveyed(folder, **options):
    with Toolchain(["jvm"]) as toolchain:
        return survey(source_port(folder), toolchain, **options)


def test_the_bundled_port_has_every_name():
    found = surveyed(None)
    assert found.names == EVERYTHING == set(SIGNATURES)
    assert found.complaints(partial=False) == found.remarks() == []


def test_absent_names_fail_unless_partial_and_the_rest_is_still_tested():
    command = [*VERIFY, "-k", "macro-is-unweighted"]
    port_with(without=["F1Score.kt"])
    for output in (run(*command, status=1), run(*command, "--partial")):
        assert "F1Score, binaryF1Score, f1Score" in output
    port_with(("Recall.kt", "(tp + fn)", "(tp + fp)"), without=["F1Score.kt"])
    rerun = shlex.split(re.search(r"rerun .*? (verify .*)", run(*command, "--partial", status=1))[1])
    assert "--partial" in rerun
    port_with(without=["F1Score.kt"])
    run(*rerun)


def test_a_port_of_accuracy_alone_is_tested():
    alone = "class Accuracy(dim: Int = -1, threshold: Float? = null) : " + metric_body()
    kept = {"Metric.kt"}
    port_with(without={path.name for path in plant(PORT).iterdir()} - kept, files={"Accuracy.kt": alone})
    run(
        *VERIFY,
        "--partial",
        "-k",
        "updates-go-on-after-a-refusal",
        "-k",
        "for-batch-twice",
        "--junit",
        "out.xml",
        status=1,
    )
    failures = [failure.text for failure in ElementTree.parse("out.xml").iter("failure")]
    assert any("42.0" in text for text in failures)
    assert "No test would run" in run(*VERIFY, "--partial", "-k", "reduce-", status=2)
    assert "Precision" in run(*VERIFY, "-k", "reduce-", status=1)


def test_no_spelling_of_a_declaration_switches_its_tests_off():
    annotated = ("Averaging.kt", "internal fun reduce(", '@Suppress("unused") internal\nfun `reduce` (')
    port_with(annotated, FAULTS["zero-division-gives-one"])
    run(*VERIFY, "-k", "reduce-", status=1)


def test_a_name_with_another_signature_is_never_absent():
    port_with(
        ("Recall.kt", "binaryRecall(threshold: Float = 0.5f)", "binaryRecall(threshold: Float)"),
        ("Recall.kt", "public fun recall(", "private fun recall("),
        ("Precision.kt", "public fun precision(", "internal fun precision("),
        ("F1Score.kt", "dim: Int = -1): F1Score = F1Score(averaging, dim)", "dim: Int = -1): Double = 0.0"),
        ("FBetaScore.kt", "dim: Int = -1, threshold", "axis: Int = -1, threshold"),
        ("FBetaScore.kt", "averaging, dim, threshold", "averaging, axis, threshold"),
        ("Averaging.kt", "    averaging: Averaging,\n", "    averaging: Averaging?,\n    unused: Int = 0,\n"),
        ("Averaging.kt", "when (averaging)", "when (averaging!!)"),
        ("CountingMetric.kt", "averaging, ::formula", "averaging, 0, ::formula"),
    )
    found = surveyed(PORT)
    assert set(found.mismatched) == {"binaryRecall", "recall", "precision", "f1Score", "FBetaScore", "reduce"}
    assert found.absent == set()
    assert found.names == EVERYTHING - set(found.mismatched)
    assert "private" in found.mismatched["recall"]
    assert "not public" in found.mismatched["precision"]
    assert "reduce" not in surveyed(PORT, public_only=True).mismatched
    output = run(*VERIFY, "--partial", "-k", "macro-is-unweighted", "--verbose", status=1)
    assert "binaryRecall(threshold: Float = 0.5f)" in output
    assert "absent" not in output.lower()


def test_a_metric_interface_with_another_signature_leaves_only_the_internals_to_test():
    for path in plant(PORT).iterdir():
        path.write_text(path.read_text().replace("compute()", "value()"))
    found = surveyed(PORT)
    assert set(found.mismatched) == {"Metric"}
    assert {name for name in found.names if not name.startswith("Averaging.")} == INTERNAL


def test_a_port_may_have_internals_of_its_own():
    for path in plant(PORT).iterdir():
        path.write_text(path.read_text().replace("ClassCounts", "Triple3") + "// class ClassCounts")
    write(PORT / "Draft.kt", HEADER + "private class ClassCounts")
    found = surveyed(PORT)
    assert (found.names, found.absent, found.mismatched) == (EVERYTHING - INTERNAL, set(), {})
    output = run(*VERIFY, "-k", "macro-is-unweighted")
    assert "ClassCounts, which is private" in output
    assert "reduce, which has another signature" in output


def test_metrics_without_tests_are_named_in_sources_and_in_jars():
    others = f"""class Answer : {metric_body()}
abstract class Base : Metric
class Jaccard : CountingMetric("jaccard", Averaging.MACRO, -1, null) {{
    override fun formula(tp: Long, fp: Long, fn: Long) = 1234567890123L * 0.25
}}
fun nameless(): Metric = object : {metric_body()}"""
    delegate = ("Recall.kt", "Recall = Recall(averaging, dim)", "Metric = object : Metric by Recall(averaging, dim) {}")
    port_with(delegate, files={"Others.kt": others})
    assert "Answer, Jaccard, nameless()" in run(*VERIFY, "-k", "macro-is-unweighted")
    with Toolchain(["jvm"]) as toolchain:
        release = Port("a release", [], libraries={"jvm": jvm_classes(source_port(PORT), toolchain)})
        assert survey(release, toolchain).untested_metrics == ["Answer", "Jaccard", "nameless()"]


def test_files_that_nothing_tested_needs_are_left_out_and_named():
    port_with(without=["F1Score.kt"], files=UNRELATED)
    found = surveyed(PORT)
    assert (found.absent, found.files_left_out) == (F1_NAMES, list(UNRELATED))
    assert "MeanSquaredError.kt" in run(*VERIFY, "--partial", "-k", "macro-is-unweighted")


@pytest.mark.parametrize(
    "edit",
    [
        ("Recall.kt", "(tp + fn)", "(tp + nope)"),
        ("FBetaScore.kt", "weight * fn", "weight * nope"),
        ("Batch.kt", "return winner", "return nope"),
    ],
    ids=["required", "optional", "helper"],
)
def test_a_broken_tested_class_is_an_error_of_the_port_and_never_absent(edit):
    port_with(edit, files=UNRELATED)
    output = run(*VERIFY, "--partial", status=2)
    assert re.search(
        rf"{re.escape(str(PORT.absolute() / edit[0]))}:\d+:\d+: error: unresolved reference 'nope'", output
    )
    assert "MeanSquaredError" not in output
    assert "light host" not in output


def test_a_syntax_error_that_swallows_a_class_is_an_error():
    port_with(("FBetaScore.kt", " */\npublic class", "public class"), folder=Path("checkout") / METRIC_SOURCES)
    for ask in (surveyed, survey_checkout):
        with pytest.raises(ParityError, match=r"FBetaScore\.kt.*syntax error"):
            ask(Path("checkout"))


def test_a_gap_is_named_as_the_hosts():
    port_with(USES_A_GAP, ("Batch.kt", "import sk.ainet.lang.types.FP16", "import sk.ainet.lang.memory.FP16"))
    output = run(*VERIFY, status=2)
    assert "The light host lacks sk.ainet.lang.memory, relu." in output
    assert "--gradle" in output


def test_a_checkout_is_surveyed_though_the_light_host_cannot_compile_it():
    outside = ("Recall.kt", 'CountingMetric("recall", averaging, dim, threshold)', "sk.ainet.lang.nn.Base()")
    no_default = ("Precision.kt", "threshold: Float = 0.5f", "threshold: Float")
    private = ("Precision.kt", "public fun precision(", "private fun precision(")
    without = ["F1Score.kt", "FBetaScore.kt"]
    port_with(USES_A_GAP, outside, no_default, private, without=without, folder=Path("checkout") / METRIC_SOURCES)
    found = survey_checkout(Path("checkout"))
    assert found.absent == F1_NAMES | (OPTIONAL - {"Averaging.WEIGHTED"})
    assert set(found.mismatched) == {"binaryPrecision", "precision"}
    assert found.names == EVERYTHING - found.absent - set(found.mismatched)


def test_the_host_behaves_as_skainets_tensors_do():
    port_with(on_reset("checkTheHost()"))
    write(PORT / "HostBehaviour.kt", Path(__file__).with_name("HostBehaviour.kt").read_text())
    run("verify", "--port", PORT, "--target", "jvm,js", "-k", "reset-keeps-the-dim")
