import json
import re
import shlex
import signal
import subprocess
import time
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import psutil
import pytest

from commands import FIXTURE, HOSTILE, PROCESS, run, write
from kotlin_ports import FAULTS, LITERAL_STAYS_DOUBLE, on_reset, plant
from skainet_parity.base.contract import TARGETS
from skainet_parity.base.text import printable
from skainet_parity.kotlin.emit.plan import plan
from skainet_parity.kotlin.toolchain.toolchain import Toolchain
from skainet_parity.kotlin.verify import reuse

pytestmark = pytest.mark.toolchain

JVM = ["verify", "--target", "jvm"]
RESETS = ["-k", "reset-keeps-the-dim", "-k", "threshold-is-strict", "-k", "reset-works-every-time"]


def rerun_in(output):
    return shlex.split(re.search(r"rerun .*? (verify .*)", output)[1])


def outcomes(file="out.xml"):
    """How many tests had each outcome."""
    found = (case.find("*[@type]") for case in ElementTree.parse(file).iter("testcase"))
    return Counter("passed" if problem is None else problem.get("type") for problem in found)


def test_the_bundled_port_passes_every_test_on_every_target(shipped_suite):
    output = run("verify", "--junit", "out.xml", "--html", "out.html")
    assert "PASSED" in Path("out.html").read_text(encoding="utf-8")
    assert "not SKaiNET" in output
    assert "bit for bit the same on jvm, js, wasm-js, wasm-wasi" in output
    tests = plan(shipped_suite)
    jvm_only = sum(test.case.jvm_only for test in tests)
    totals = [
        [suite.get("name"), *(int(suite.get(key)) for key in ("tests", "failures", "errors", "skipped"))]
        for suite in ElementTree.parse("out.xml").getroot()
    ]
    assert totals == [[target, len(tests), 0, 0, 0 if target == "jvm" else jvm_only] for target in TARGETS]


def test_a_wrong_port_gets_a_page_about_every_case():
    port = plant(Path("my-port"), FAULTS["threshold-inclusive"])
    assert "FAILED" in run(*JVM, "--port", port, "--html", "report.html", status=1)
    assert "The port behaves like" in Path("report.html").read_text(encoding="utf-8")


def test_a_planted_fault_fails_and_its_rerun_command_runs_one_case():
    port = plant(Path("my pört"), FAULTS["f1-is-jaccard"])
    output = run(
        *JVM, "--port", port, "-k", "macro-*", "--public-only", "--timeout", 90, "--junit", "out.xml", status=1
    )
    tests = ElementTree.parse("out.xml").iterfind(".//property[@value='macro-f1-is-mean-of-class-f1']/../..")
    message = next(tests).find("failure").text
    assert "macro-f1-is-mean-of-class-f1 (rules: macro, counts)" in message
    assert "macro f1 by F1Score(averaging, dim, threshold): expected 0.4444444444444444" in message
    assert "actual 0.3333333333333333" in message
    rerun = rerun_in(output)
    assert {"--public-only", "--timeout", "90"} <= set(rerun)
    run(*rerun, "--junit", "out.xml", status=1)
    assert outcomes()["failed"] == 1
    assert outcomes()["passed"] == 0


def test_a_narrower_selection_runs_from_the_build_of_a_wider_one(monkeypatch):
    case = FIXTURE[FIXTURE.index("  - id") :]
    write("cases.yaml", FIXTURE + "".join(case.replace("my-case", f"new-{n}-{time.time_ns()}") for n in range(2)))
    command = [*JVM, "--fixtures", "cases.yaml", "--junit", "out.xml"]
    run(*command, "-k", "new-")
    with monkeypatch.context() as patch:
        patch.setattr(Toolchain, "compile", lambda *_: pytest.fail("The compiler was called."))
        run(*command, "-k", "new-1-")
    assert outcomes() == {"passed": 1}


@pytest.mark.parametrize(
    "edit",
    [
        ("Recall.kt", "= Recall(averaging, dim)", "= Recall(averaging)"),
        ("Precision.kt", "threshold: Float = 0.5f", "threshold: Float = 0.49f"),
        (
            "F1Score.kt",
            "class F1Score(averaging: Averaging = Averaging.MACRO",
            "class F1Score(averaging: Averaging = Averaging.MICRO",
        ),
        ("F1Score.kt", '"f1"', '"f1_score"'),
        (
            "ConfusionMatrixAccumulator.kt",
            "private val totals = mutableMapOf<Int, ClassCounts>()",
            "private companion object { val totals = mutableMapOf<Int, ClassCounts>() }\n    init { totals.clear() }",
        ),
        ("Batch.kt", "require(isFloat(predictions))", "check(isFloat(predictions))"),
    ],
    ids=["factory", "default-threshold", "default-averaging", "name", "shared-state", "exception-type"],
)
def test_faults_that_only_kotlin_can_have_are_caught(edit):
    chosen = [
        "-k",
        "threshold-boundary-half",
        "-k",
        "rank2-uneven-dim-0",
        "-k",
        "macro-is-unweighted",
        "-k",
        "integer-scores",
    ]
    run(*JVM, "--port", plant(Path("port"), edit), *chosen, "--junit", "out.xml", status=1)
    assert outcomes()["failed"] + outcomes()["errored"] > 0


def test_binary_may_refuse_at_update_and_one_target_column_may_be_refused():
    early = (
        "CountingMetric.kt",
        "Unit = accumulator.update(predictions, targets)",
        "Unit {\n if (averaging == Averaging.BINARY) {\n"
        " val alone = ConfusionMatrixAccumulator(d, t).also { it.update(predictions, targets) }\n"
        " reduce(alone.counts(), averaging, ::formula)"
        "\n }\n accumulator.update(predictions, targets)\n }\n private val d = dim\n private val t = threshold",
    )
    strict = ("Batch.kt", "require(columns > 0)", "require(columns > 0 && !(hasSoftTargets && columns == 1))")
    run(
        *JVM, "--port", plant(Path("port"), early, strict), "-k", "binary-*", "-k", "one-*", "-k", "macro-is-unweighted"
    )


@pytest.mark.parametrize(
    "mistake",
    [["--port", "port"], ["--port", ""], ["--fixtures", "port"], ["--known-failures", "none.yaml"], ["--target", "x"]],
    ids=" ".join,
)
def test_a_run_that_ends_in_an_error_leaves_no_earlier_report(mistake):
    plant(Path("port"), ("Recall.kt", "(tp + fn)", "(tp + nope)"))
    command = [*JVM, *RESETS, "--junit", "out.xml", "--html", "out.html"]
    run(*command)
    run(*command, *mistake, status=2)
    assert list(Path().glob("out.*")) == []


def test_a_report_never_replaces_someones_file():
    assert "left alone" in run(*JVM, "--junit", write("pom.xml", "<project/>"), status=2)
    assert "belongs to the port" in run(*JVM, "--write-known-failures", "pom.xml", status=2)
    assert Path("pom.xml").read_text() == "<project/>"


def test_public_only_counts_the_tests_of_internals_as_not_applicable():
    run(*JVM, *RESETS, "--public-only", "--junit", "out.xml")
    assert outcomes().keys() == {"passed", "not applicable"}
    assert "No test would run" in run(*JVM, "--public-only", "-k", "reduce-", status=2)


def test_a_platform_difference_shows_and_can_be_listed_as_known():
    port = plant(Path("port"), LITERAL_STAYS_DOUBLE)
    command = ["verify", "--port", port, "--target", "jvm,js", "-k", "threshold-literal-0-1", "--junit", "out.xml"]
    output = run(*command, "--write-known-failures", "known.yaml", status=1)
    assert re.search(r"threshold-literal-0-1, step 3, accuracy +1\.0 +1\.0 +0\.3333333333333333 \*", output)
    assert "a threshold literal stays a double" in output
    failed = outcomes()["failed"]
    command += ["--known-failures", "known.yaml"]
    run(*command)
    assert outcomes()["known to fail"] == failed > 0
    listed = Path("known.yaml").read_text()
    write("known.yaml", listed.replace("[js]", "[js, jvm]", 1))
    assert "passed on jvm" in run(*command, status=1)
    write("known.yaml", listed.replace("[js]", "[wasm-js]", 1))
    assert "--known-failures" in rerun_in(run(*command, status=1))
    assert outcomes()["failed"] == failed


def test_an_exception_is_an_error_and_not_a_failure_on_every_target():
    port = plant(Path("port"), on_reset("IntArray(1)[totals.size + 9].let { listOf(1)[9] }"))
    output = run("verify", "--port", port, *RESETS, "--junit", "out.xml", status=1)
    assert outcomes() == {"errored": 16, "passed": 4}  # On Wasm it is a trap, after which a new process goes on.
    assert "behaves like" not in output


def test_a_port_that_exits_is_not_green():
    port = plant(Path("port"), on_reset("kotlin.system.exitProcess(0)"))
    assert "crashed: the process ended with status 0" in run(*JVM, "--port", port, *RESETS, status=1)


def test_a_port_that_hangs_is_stopped_on_every_target(leftover_processes):
    port = plant(Path("port"), on_reset("while (totals.isNotEmpty()) totals.remove(-1)"))
    output = run("verify", "--port", port, *RESETS, "--timeout", 8, status=2)
    stops = re.findall(r"Error: On .* the port was stopped in case reset-\S+ which timed out after 8 s", output)
    assert len(stops) == 4
    assert leftover_processes() == []


def test_tests_that_do_not_run_are_an_error(monkeypatch):
    render = reuse.render

    def one_test_lost(tests, *names, **options):
        return render(tests[1:], *names, **options)

    monkeypatch.setattr(reuse, "render", one_test_lost)
    assert "4 of the 5 generated tests ran" in run(*JVM, *RESETS, status=2)


def test_an_edit_that_the_tests_inline_is_not_hidden_by_the_cache():
    inline = ("Precision.kt", "public fun binaryPrecision(", "public inline fun binaryPrecision(")
    command = [*JVM, "--port", "port", "-k", "threshold-boundary-half"]
    plant(Path("port"), inline)
    run(*command)
    plant(Path("port"), inline, ("Precision.kt", "Float = 0.5f", "Float = 0.4f"))
    run(*command, status=1)


def test_an_interrupt_leaves_no_process_and_two_runs_share_the_cache():
    port = plant(Path("port"), on_reset(f"// {time.time_ns()}"))
    command = [*PROCESS, *JVM, "--port", str(port), *RESETS]
    with subprocess.Popen([*command, "--target", "js"], stderr=subprocess.DEVNULL) as interrupted:
        children = []
        while not any("parity.CompileServer" in line for line in map(command_line, children)):
            assert interrupted.poll() is None
            time.sleep(0.05)
            children = psutil.Process(interrupted.pid).children(recursive=True)
        time.sleep(1)
        interrupted.send_signal(signal.SIGINT)
    assert interrupted.returncode == 130
    assert psutil.wait_procs(children, timeout=10)[1] == []
    both = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for _ in range(2)]
    assert [process.wait() for process in both] == [0, 0]


def command_line(process):
    try:
        return process.cmdline()
    except psutil.Error:
        return []


def test_hostile_text_and_large_cases_compile_and_run_on_every_target():
    hostile = FIXTURE.replace("my-case", json.dumps(HOSTILE, ensure_ascii=False)).replace(
        "A test of mine.", json.dumps(HOSTILE, ensure_ascii=False)
    )
    case = FIXTURE[FIXTURE.index("  - id") :].replace("0.5]", "0.25]")  # Off the threshold, so that it passes.
    awkward = "".join(
        case.replace("my-case", name) for name in ("class", "wait", "my_case", "My-Case", "my-case", "1-2")
    )
    long_case = case.replace("my-case", "long-case") + case[case.index("      - update") :] * 400
    write("fix tures é/1 `odd`.yaml", hostile + awkward + long_case)
    rng = np.random.default_rng(0)
    np.savez("big.npz", y_true=rng.integers(0, 10, 10_000), scores=rng.normal(size=(10_000, 10)).astype(np.float32))
    run("add", "big.npz", "--id", "big-case", "--why", "100,000 scores.", "--to", "fix tures é/big.yaml")
    port = plant(Path("port"), FAULTS["threshold-inclusive"])
    output = run("verify", "--port", port, "--fixtures", "fix tures é", "--junit", "out.xml", status=1)
    assert outcomes() == {"failed": 4, "passed": 32}
    assert "\x1b" not in output
    for failure in ElementTree.parse("out.xml").iter("failure"):
        assert printable(HOSTILE) in failure.text
    run(*rerun_in(output), "--junit", "out.xml", status=1)
    assert outcomes() == {"failed": 4}
