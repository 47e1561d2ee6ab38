"""What differs between the back ends: incremental builds, Kotlin/Native, and Android's dexer."""

import re
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree

import pytest

from commands import run, spawn, write
from kotlin_ports import FAULTS, on_reset, plant
from skainet_parity.base.contract import ALL_TARGETS
from skainet_parity.kotlin.api import EVERYTHING
from skainet_parity.kotlin.emit.kotlin import render
from skainet_parity.kotlin.emit.plan import Kind, plan
from skainet_parity.kotlin.toolchain.compiler import classpath
from skainet_parity.kotlin.toolchain.maven import Artifact
from skainet_parity.kotlin.toolchain.toolchain import Toolchain
from skainet_parity.kotlin.verify import reuse
from skainet_parity.kotlin.verify.build import build, is_built, probe
from skainet_parity.kotlin.verify.execute import run_tests
from skainet_parity.kotlin.verify.ports import source_port

pytestmark = pytest.mark.toolchain

D8 = Artifact("com.android.tools", "r8", "8.5.35", transitive=False)
THRESHOLD, RESET, MACRO = "threshold-boundary-half", "reset-keeps-the-dim", "macro-f1-is-mean-of-class-f1"
INLINE = ("Precision.kt", "public fun binaryPrecision(", "public inline fun binaryPrecision(")


@pytest.fixture
def three_tests(shipped_suite):
    cases = shipped_suite.where(lambda case: case.id in (THRESHOLD, RESET, MACRO))
    return [test for test in plan(cases) if test.kind is Kind.API]


def failing(built, tests, toolchain):
    results, problem = run_tests(built, tests, toolchain.processes, 60)
    assert problem is None
    assert list(results.keys() - {test.key for test in tests}) == []
    assert all(result.seconds > 0 for result in results.values() if result.outcome.value == "passed")
    return {test.case.id for test in tests if results[test.key].outcome.value != "passed"}


@pytest.mark.parametrize("target", ["jvm", "js", "wasm-wasi"])
def test_a_watch_answers_for_the_sources_as_they_are_now(target, three_tests):
    sources = render(three_tests, trace=True)
    with Toolchain([target], watching=True) as toolchain:
        toolchain.prepare()

        def failing_after(*edits, same_abi=False):
            port = source_port(plant(Path("port"), INLINE, *edits))
            assert not same_abi or is_built(port, sources, target, toolchain)
            return failing(build(port, sources, target, toolchain), three_tests, toolchain)

        assert failing_after() == set()
        assert MACRO in failing_after(FAULTS["f1-is-jaccard"], same_abi=True)
        assert failing_after(("Precision.kt", "Float = 0.5f", "Float = 0.4f")) == {THRESHOLD}
        more_of_the_library = on_reset('check("abc".padEnd(5).substring(1).toCharArray().sortedArray().size == 9)')
        assert failing_after(more_of_the_library) == {RESET}
        assert failing_after(on_reset("// Sound again.")) == set()
        new_members = ("Batch.kt", "    private fun advance()", "    fun more() = 1\n    private fun advance()")
        assert MACRO in failing_after(new_members, FAULTS["f1-is-jaccard"], same_abi=True)


@pytest.mark.parametrize("watching", [False, True])
def test_processes_that_share_the_tests_run_each_once_and_report_one_that_hangs(watching, three_tests):
    sources = render(three_tests, trace=True)
    with Toolchain(["jvm"], watching=watching) as toolchain:

        def outcomes(edit, lanes):
            built = build(source_port(plant(Path("port"), edit)), sources, "jvm", toolchain)
            results, problem = run_tests(built, three_tests, toolchain.processes, 3, lanes)
            return {key: (result.outcome, result.observations) for key, result in results.items()}, problem

        alone = outcomes(FAULTS["f1-is-jaccard"], 1)
        assert len(alone[0]) == 3
        assert outcomes(FAULTS["f1-is-jaccard"], 2) == outcomes(FAULTS["f1-is-jaccard"], 4) == alone
        _, problem = outcomes(on_reset("while (dim != 99) Thread.sleep(9)"), 3)
        assert problem.startswith(f"3 of the 3 generated tests ran, and the port was stopped in case {RESET}")


def test_a_warm_jvm_keeps_nothing_of_a_run_and_outlives_a_crash_and_a_hang(three_tests, leftover_processes):
    sources = render(three_tests, trace=True)
    resets = [test for test in three_tests if test.case.id == RESET]
    with Toolchain(["jvm"], watching=True) as toolchain:

        def built_with(statement):
            port = plant(Path("port"), on_reset(statement))
            (port / "Runs.kt").write_text("package sk.ainet.lang.nn.metrics\ninternal var resets = 0")
            return build(source_port(port), sources, "jvm", toolchain)

        counting = built_with('check(resets++ > 0) { "the first reset" }')
        assert [failing(counting, resets, toolchain) for _ in range(2)] == [{RESET}] * 2
        assert failing(built_with("kotlin.system.exitProcess(0)"), three_tests, toolchain) == {RESET}
        _, problem = run_tests(built_with("while (resets == 0) Thread.sleep(9)"), resets, toolchain.processes, 3)
        assert "timed out after 3 s" in problem
        assert failing(built_with(""), three_tests, toolchain) == set()
    assert leftover_processes() == []


@pytest.mark.parametrize("target", ALL_TARGETS)
def test_a_port_is_common_code_and_may_have_jvm_annotations(target):
    write(
        "port/Label.kt",
        "import kotlin.jvm.*\n@JvmInline value class Label(val id: Int)\nobject L { @JvmStatic fun f() = 1 }",
    )
    calls = {PurePosixPath("Calls.kt"): "fun sound() = Label(L.f())\nfun unsound() = L.g()"}
    with Toolchain([target]) as toolchain:
        errors = probe(source_port(Path("port")), calls, target, toolchain)
    assert [(str(error.path), error.line, "unresolved reference 'g'" in error.message) for error in errors] == [
        ("Calls.kt", 2, True)
    ]


def test_native_fails_a_wrong_value_and_survives_a_crash_and_a_hang(leftover_processes):
    stopping = on_reset(
        "if (dim != -1) while (totals.isNotEmpty()) totals.remove(-1) else kotlin.system.exitProcess(3)"
    )
    port = plant(Path("port"), FAULTS["f1-is-jaccard"], stopping)
    chosen = ["-k", MACRO, "-k", "reset-works-every-time", "-k", "reduce-no-classes"]
    output = run("verify", "--port", port, "--target", "native", *chosen, "-k", RESET, "--timeout", 5, status=2)
    stop = f"the port was stopped in case {RESET}, which timed out after 5 s"
    assert re.search(rf"On native, \d+ of the \d+ generated tests ran, and {stop}", output)
    output = run("verify", "--port", port, "--target", "jvm,native", *chosen, "--junit", "out.xml", status=1)
    assert "bit for bit the same on jvm, native" in output
    jvm, native = (
        [(test.find("error") is not None, test.find("failure") is not None) for test in suite.iter("testcase")]
        for suite in ElementTree.parse("out.xml").getroot()
    )
    assert jvm == native
    assert set(native) == {(True, False), (False, True), (False, False)}
    assert "crashed: the process ended with status 3" in output
    assert leftover_processes() == []


@pytest.mark.parametrize(("pattern", "is_light"), [("threshold-is-*", True), ("count-past-2-pow-24-tp", False)])
def test_only_heavy_cases_are_worth_an_optimised_program(shipped_suite, pattern, is_light):
    chosen = shipped_suite.where(lambda case: fnmatch(case.id, pattern))
    with Toolchain(["jvm"]) as toolchain:
        built = reuse.TestSets(chosen, chosen).to_build(source_port(None), EVERYTHING, "jvm", toolchain)
    assert built.tests
    assert built.is_light == is_light


def test_the_generated_tests_dex_for_android_api_24(shipped_suite):
    tests = [test for test in plan(shipped_suite) if not test.case.jvm_only]
    with Toolchain(["jvm"]) as toolchain:
        java_home = toolchain.java_environment["JAVA_HOME"]
        d8 = [toolchain.java.path, "-XX:TieredStopAtLevel=1", "-cp", classpath(toolchain.fetch("D8", [D8]))]

        def dex(sources, status):
            jar, *others = build(source_port(None), sources, "jvm", toolchain).classpath
            options = [
                "--min-api",
                24,
                "--lib",
                java_home,
                *(word for each in others for word in ("--classpath", each)),
            ]
            return spawn(*d8, "com.android.tools.r8.D8", *options, "--output", ".", jar, status=status)

        assert not re.search("Error|was not found", dex(render(tests), 0))
        dexed = b"".join(path.read_bytes() for path in Path().glob("*.dex"))
        assert [test.function for test in tests if test.function.encode() not in dexed] == []
        assert "Space characters" in dex({PurePosixPath("Spaced.kt"): "fun `a name with spaces`() {}"}, 1)
