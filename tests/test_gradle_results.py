"""`report` on the XML of one real Gradle build, as it was written and with what can go wrong with it."""

import os
import re
import shlex
import shutil
import time
from pathlib import Path
from xml.etree import ElementTree

import pytest

from commands import run, write
from gradle_builds import BACKEND_PATH, TEST, built_checkout, copy_of, gradlew, outcomes
from kotlin_ports import plant
from skainet_parity.kotlin.emit.placement import BACKEND_CPU, LANG_CORE, METRIC_SOURCES
from skainet_parity.kotlin.gradle.targets import target_of

pytestmark = pytest.mark.toolchain

CHECKOUT = Path("checkout")
BACKEND, CORE = (CHECKOUT / module / "build/test-results" for module in (BACKEND_CPU, LANG_CORE))
COMPACT = "TEST-sk.ainet.exec.metrics.ParityCompactTest.xml"


@pytest.fixture(scope="module")
def known(tmp_path_factory):
    """With it, the build's results pass."""
    path = tmp_path_factory.mktemp("report") / "known.yaml"
    run("report", built_checkout(), "--write-known-failures", path, status=1)
    return path


@pytest.fixture
def report(known):
    copy_of(built_checkout(), CHECKOUT)

    def report(*arguments, status=0, place=CHECKOUT):
        return run("report", place, "--known-failures", known, "--junit", "out.xml", *arguments, status=status)

    return report


def wrong_targets():
    return {(target, outcome) for (target, _), outcome in outcomes("out.xml").items()}


def reruns(output):
    return [shlex.split(line)[1:] for line in re.findall(r"rerun +(\./gradlew .*)", output)]


def edit(path, change):
    tree = ElementTree.parse(path)
    change(tree.getroot())
    tree.write(path)


def replace_in(folder, pattern, replacement):
    for path in folder.glob("*.xml"):
        path.write_text(re.sub(pattern, replacement, path.read_text()))


def test_each_module_is_judged_on_its_own_targets_and_the_gaps_are_named(report):
    output = report("--target", "jvm,js,native")
    assert "On jvm, js, linux-x64." in output
    assert "the tests in skainet-lang-core on linux-x64" in output
    assert "compact cases alone" in output
    shutil.copytree(BACKEND / "linuxX64Test", "apple/test-results/iosSimulatorArm64Test")
    known = write("none.yaml", "format: 2\nknown_failures: []\n")
    assert "whether the results are older" in report("--known-failures", known, place="apple", status=1)
    assert wrong_targets() == {("ios-simulator-arm64", "failed")}


def test_a_failure_reads_the_same_on_each_target_and_its_rerun_runs_just_that_test():
    output = run("report", built_checkout(), "--junit", "out.xml", status=1)
    assert wrong_targets() == {("jvm", "failed"), ("js", "failed"), ("linux-x64", "failed")}
    suites = ElementTree.parse("out.xml").iter("testsuite")
    on_jvm, on_js, on_native = ({failure.text for failure in suite.iter("failure")} for suite in suites)
    assert on_native <= on_jvm == on_js
    command = reruns(output)[0]
    assert command[::3] == [f"{BACKEND_PATH}:{task}" for task in ("jvmTest", "jsNodeTest", "linuxX64Test")]
    folder = copy_of(built_checkout(), CHECKOUT)
    assert gradlew(folder, *command, "--continue", status=1).count("1 test completed, 1 failed") == 3
    run("report", folder, "--junit", "out.xml", status=1)
    assert ("jvm", "missing") in wrong_targets()


def test_a_rerun_names_the_task_that_failed_and_a_module_that_settings_have_moved(report):
    shutil.copytree(BACKEND / "jsNodeTest", BACKEND / "jsBrowserTest")
    replace_in(BACKEND / "jsNodeTest", r"(?s)<failure.*?</failure>", "")
    assert f"{BACKEND_PATH}:jsBrowserTest" in reruns(run("report", CHECKOUT, status=1))[0]
    write(CHECKOUT / "settings.gradle", "include 'cpu'\n")
    assert reruns(run("report", CHECKOUT, status=1))[0][:3] == ["-p", BACKEND_CPU.as_posix(), "jvmTest"]


def test_known_failures_are_ignored_in_the_build_and_must_be_listed_in_the_report(known):
    folder = copy_of(built_checkout(), CHECKOUT)
    shutil.rmtree(BACKEND)
    shutil.rmtree(CORE)
    run("generate", "--into", folder, "--known-failures", known)
    gradlew(folder, "jvmTest")
    run("report", folder, "--known-failures", known)
    run("report", folder, "--junit", "out.xml", status=1)
    assert wrong_targets() == {("jvm", "ignored")}


def test_tests_generated_for_a_half_finished_port_need_partial():
    folder = copy_of(built_checkout(), CHECKOUT)
    shutil.rmtree(BACKEND)
    shutil.rmtree(CORE)
    (plant(folder / METRIC_SOURCES) / "F1Score.kt").unlink()
    run("generate", "--into", folder, "--partial")
    gradlew(folder, "jvmTest")
    assert "F1Score" in run("report", folder, status=1)
    assert "absent required names: F1Score" in run("report", folder, "--partial")


@pytest.mark.parametrize("revision", ["", "_r000000"])
def test_results_of_another_generation_are_stale(report, revision):
    replace_in(BACKEND / "jsNodeTest", r"_r\d{6}", revision)
    assert "Run `generate` again" in report(status=1)
    assert wrong_targets() == {("js", "missing")}


def test_results_older_than_the_sources_do_not_count(report):
    shutil.copytree(CHECKOUT, "results", ignore=shutil.ignore_patterns("src"))
    source = CHECKOUT / METRIC_SOURCES / "Recall.kt"
    os.utime(source, (time.time(),) * 2)
    for output in (
        report(status=1),
        report(place=BACKEND, status=1),
        report("--port", CHECKOUT, place="results", status=1),
    ):
        assert "older than the port's Recall.kt" in output
        assert "--rerun" in reruns(output)[0]
    report(place="results")


@pytest.mark.parametrize(
    ("removed", "arguments", "target"),
    [
        (BACKEND / "jsNodeTest/*.xml", [], "js"),
        (CORE / "jsNodeTest/*.xml", [], "js"),
        (BACKEND / "jvmTest" / COMPACT, [], "jvm"),
        (BACKEND / "jvmTest/*NamesTest.xml", [], "jvm"),
        (CORE / "jvmTest/*Accumulator*.xml", [], "jvm"),
        (CORE / "jsNodeTest", ["--target", "js"], "js"),
        (BACKEND / "linuxX64Test", ["--target", "native"], "native"),
        (BACKEND / "linuxX64Test", ["--target", "macos-arm64"], "macos-arm64"),
    ],
    ids=str,
)
def test_absent_results_are_missing(report, removed, arguments, target):
    for path in list(Path().glob(str(removed))):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    report(*arguments, status=1)
    assert wrong_targets() == {(target, "missing")}


def test_a_module_without_any_result_is_missing_unless_it_has_no_generated_tests(report):
    shutil.rmtree(CORE)
    report("--partial", status=1)
    assert ("jvm", "missing") in wrong_targets()
    assert "--public-only" in report("--public-only")
    shutil.rmtree(CHECKOUT / LANG_CORE / TEST)
    assert "absent internal names" in report()


def test_more_than_the_compact_set_is_expected_when_asked_for_or_generated(report):
    report("--full", status=1)
    without_slow = outcomes("out.xml")
    report("--slow", status=1)
    assert set(without_slow) < set(outcomes("out.xml"))
    run("generate", "--into", CHECKOUT, "--full")
    report(status=1)
    assert outcomes("out.xml") == without_slow


@pytest.mark.parametrize("tag", ["flakyFailure", "flakyError", "rerunFailure", "rerunError"])
def test_a_test_that_passed_only_when_tried_again_fails(report, tag):
    def retry(suite):
        passed = next(test for test in suite.iter("testcase") if not len(test))
        ElementTree.SubElement(passed, tag, type="java.lang.NullPointerException", message="Once.")

    edit(BACKEND / "jvmTest" / COMPACT, retry)
    assert "NullPointerException: Once." in report(status=1)
    assert wrong_targets() == {("jvm", "errored")}


def test_a_failed_roll_call_fails_the_report(report):
    def fail(suite):
        ElementTree.SubElement(suite.find("testcase"), "failure", type="AssertionError", message="Another name.")

    edit(next(BACKEND.glob("jvmTest/*NamesTest.xml")), fail)
    assert "Another name." in report(status=1)


@pytest.mark.parametrize(
    ("variant", "task"), [("debug", "connectedDebugAndroidTest"), ("androidMain", "connectedAndroidDeviceTest")]
)
def test_a_devices_results_tell_a_crash_from_a_wrong_value(report, variant, task):
    """No device runs here, so the JVM's XML is put into a device's form: its failures have only a stack trace."""
    device = shutil.copytree(BACKEND / "jvmTest", BACKEND.parent / "outputs/androidTest-results/connected" / variant)
    replace_in(device, r"<failure [^>]*>", "<failure>")
    replace_in(device, r"\[jvm\]", "")
    assert "android-device" in report("--target", "android-device")

    def crash(suite):
        first, second, *_ = (test for test in suite.iter("testcase") if not len(test))
        ElementTree.SubElement(first, "failure").text = "java.lang.NullPointerException\n\tat a.B.c(B.kt:1)"
        ElementTree.SubElement(second, "failure")

    edit(device / COMPACT, crash)
    name, option = reruns(report(status=1))[0]
    assert list(outcomes("out.xml").values()) == ["errored"] * 2
    assert name == f"{BACKEND_PATH}:{task}"
    assert re.fullmatch(r"-Pandroid.testInstrumentationRunnerArguments.class=sk\S+ParityCompactTest#\w+", option)


def test_bad_input_is_refused(report):
    assert "Did you mean wasm-js" in report("--target", "wasmjs", status=2)
    assert "no JUnit XML" in report(place=CHECKOUT / METRIC_SOURCES, status=2)
    assert "found no .kt files" in report("--port", BACKEND, status=2)
    replace_in(BACKEND / "jvmTest", r'(<testcase name=")(?!has_)', r"\1other_")
    assert "tests that the fixtures do not give: other_" in report(status=2)
    write(BACKEND / "jvmTest/TEST-cut.xml", "<testsuite><testcase")
    assert "TEST-cut.xml: not readable" in report(status=2)


@pytest.mark.parametrize(
    ("task", "target"),
    [
        ("jsTest", "js"),
        ("wasmJsBrowserTest", "wasm-js"),
        ("macosArm64Test", "macos-arm64"),
        ("testAndroidHostTest", "android"),
        ("testDebugUnitTest", "android"),
    ],
)
def test_a_gradle_task_names_its_target(task, target):
    assert target_of(task) == target
