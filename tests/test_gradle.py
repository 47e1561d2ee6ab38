"""The generated tests in a real Gradle build, `report` on its XML, and its publication as a maven: port."""

import re
import shutil
from pathlib import Path

import pytest

from commands import run, snapshot, write
from gradle_builds import TEST, TEST_TASKS, gradle_in, like_skainet, one_module
from kotlin_ports import LITERAL_STAYS_DOUBLE, plant
from skainet_parity.kotlin.emit.placement import BACKEND_CPU, LANG_CORE, METRIC_SOURCES
from skainet_parity.kotlin.results.gradle import target_of

pytestmark = pytest.mark.toolchain

RELEASE = "maven:0.0.0-bundled"
KNOWN = "format: 1\nknown_failures:\n- {id: threshold-literal-0-3, targets: [js], reason: A literal stays a double.}\n"


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """Laid out like SKaiNET, and like it wrong about threshold literals on JS. One such case is listed as known."""
    folder = like_skainet(tmp_path_factory.mktemp("gradle") / "checkout")
    plant(folder / METRIC_SOURCES, LITERAL_STAYS_DOUBLE)
    run("generate", "--into", folder, "--known-failures", write(folder / "known.yaml", KNOWN))
    with gradle_in(folder) as gradle:
        gradle("publish")
        gradle(*TEST_TASKS, "--continue", status=1)
    return folder


def test_every_generated_file_passes_without_warnings_on_each_target(tmp_path):
    folder = one_module(tmp_path / "build")
    run("generate", "--out", folder / LANG_CORE / TEST)
    with gradle_in(folder) as gradle:
        gradle(*TEST_TASKS)
    assert re.search(r"PASSED: .* on jvm, js, wasm-js, wasm-wasi: [\d,]+ passed\.", run("report", folder))


def test_report_shows_what_failed_where(checkout):
    output = run("report", checkout, "--known-failures", checkout / "known.yaml", "--junit", "out.xml", status=1)
    assert re.findall(r"^FAILED (\S+) .* on (.*)", output, re.M) == [
        ("threshold-literal-0-1", "js"),
        ("threshold-literal-0-6", "js"),
    ]
    assert "rerun: ./gradlew jsNodeTest --tests '*.threshold_literal_0_1'" in output
    assert "2 failed, 4 known to fail" in output
    assert Path("out.xml").read_text().count("<failure") == 2


def test_a_test_that_is_ignored_but_not_listed_fails_the_report(checkout):
    assert "IGNORED threshold-literal-0-3" in run("report", checkout, "-k", "threshold-literal-0-3", status=1)


def test_a_case_without_a_result_is_missing_and_native_results_join_in(checkout):
    results = checkout / BACKEND_CPU / "build/test-results"
    shutil.copytree(results / "jvmTest", "results/jvmTest")
    shutil.copytree(results / "wasmWasiNodeTest", "results/iosSimulatorArm64Test")
    core = ["report", "results", "--level", "core"]
    assert "MISSING reduce-" in run(*core, status=1)
    assert "on jvm, ios-simulator-arm64" in run(*core, "--public-only")
    assert "MISSING count-past-2-pow-24" in run(*core, "--public-only", "--slow", status=1)
    next(Path("results/jvmTest").glob("*ParityStateTest.xml")).unlink()
    assert re.search(r"MISSING \S+ .* on jvm\n", run(*core, "--public-only", status=1))
    assert "no JUnit XML" in run("report", checkout / METRIC_SOURCES, status=2)
    write("results/jvmTest/TEST-cut.xml", "<testsuite><testcase")
    assert "TEST-cut.xml: not readable" in run(*core, status=2)


@pytest.mark.parametrize(
    ("task", "target"),
    [
        ("jsTest", "js"),
        ("wasmJsBrowserTest", "wasm-js"),
        ("linuxX64Test", "linux-x64"),
        ("testAndroidHostTest", "android"),
    ],
)
def test_a_gradle_task_names_its_target(task, target):
    assert target_of(task) == target


def test_a_checkout_is_found_and_never_written_to(checkout):
    before = snapshot(checkout / LANG_CORE)
    output = run("verify", "--port", checkout, "--target", "jvm", "--rule", "micro")
    assert "SKaiNET checkout" in output
    assert "light host" in output
    assert snapshot(checkout / LANG_CORE) == before


def test_a_publication_runs_on_each_target_whose_klibs_resolve(checkout, monkeypatch, tmp_path):
    repository = shutil.copytree(checkout / "build/repository", tmp_path / "repository")
    monkeypatch.setenv("MAVEN_OPTS", f"-Dmaven.repo.local={repository}")
    output = run("verify", "--port", RELEASE, status=1)
    assert re.findall(r"^FAILED threshold-literal\S+ .* on (.*)", output, re.M) == ["js"] * 3
    assert re.search(r"on jvm, js, wasm-js, wasm-wasi: 3 failed, 1,\d+ passed", output)
    assert "no disagreement in 500 sequences" in run("fuzz", "--port", RELEASE, "--sequences", 500)

    for klibs in repository.glob("sk/ainet/core/*-js"):
        shutil.rmtree(klibs)
    assert "Nothing ran on js" in run("verify", "--port", RELEASE, "--rule", "threshold-literal")
    assert "could not fetch" in run("verify", "--port", RELEASE, "--target", "js", status=2)
