"""The generated tests in a real Gradle build: under Karma, through `verify --gradle`, and as a maven: release."""

import os
import re
import shutil
from pathlib import Path

import pytest
import yaml

from commands import ROOT, run, snapshot, spawn, write
from gradle_builds import (
    BACKEND_PATH,
    TEST,
    built_checkout,
    copy_of,
    gradlew,
    like_skainet,
    one_module,
    outcomes,
    warm_checkout,
)
from kotlin_ports import LITERAL_STAYS_DOUBLE, on_reset, plant
from skainet_parity.base.files import mark_for
from skainet_parity.cli import cli
from skainet_parity.kotlin.emit.placement import BACKEND_CPU, LANG_CORE, METRIC_SOURCES
from skainet_parity.kotlin.gradle.modules import Host, Module
from skainet_parity.kotlin.toolchain.processes import Processes
from skainet_parity.kotlin.toolchain.programs import Need, provide

pytestmark = pytest.mark.toolchain

RELEASE = "maven:0.0.0-bundled"
ACTIONLINT = Need("actionlint", (1, 7), "actionlint 1.7.*", ("--version",), r"([\d.]+)")
LITERALS = {f"threshold-literal-0-{digit}" for digit in "136"}
RESET_CASE = "reset-clears-every-counter"
INT_COUNTERS = ("Averaging.kt", "tp + other.tp", "(tp + other.tp).toInt().toLong()")


@pytest.fixture(scope="module")
def checkout():
    """Its committed tests are of two generations, and neither they nor its own tests compile any more."""
    folder = warm_checkout()
    shutil.rmtree(folder / "kotlin-js-store")
    old = f"// {mark_for('ParityVerdict.kt')}\npackage sk.ainet.exec.metrics\ninternal class ParityVerdict : Gone()\n"
    write(folder / BACKEND_CPU / TEST / "sk/ainet/exec/metrics/ParityVerdict.kt", old)
    write(folder / LANG_CORE / "src/jvmTest/kotlin/OwnTest.kt", "class OwnTest : NotThereYet()\n")
    return folder


def verify(checkout, *arguments, status=0):
    return run("verify", "--port", checkout, "--gradle", "--junit", "out.xml", *arguments, status=status)


def test_the_full_set_runs_under_karma_within_mochas_default_timeout_and_compiles_without_warnings(tmp_path):
    folder = one_module(tmp_path / "build", "browser=true")
    plant(folder / METRIC_SOURCES, LITERAL_STAYS_DOUBLE)
    run("generate", "--out", folder / LANG_CORE / TEST)
    gradlew(folder, "jvmTest", "jsBrowserTest", "wasmJsBrowserTest", "wasmWasiNodeTest", "--continue", status=1)
    output = run("report", folder, "--full", "--target", "jvm,js,wasm-js,wasm-wasi", "--junit", "out.xml", status=1)
    assert outcomes("out.xml") == {("js", case): "failed" for case in LITERALS}
    assert "./gradlew :skainet-lang:skainet-lang-core:jsBrowserTest --tests '*.threshold_literal_0_" in output


def test_a_checkout_is_tested_on_its_own_targets_and_left_as_it_was(checkout):
    plant(checkout / METRIC_SOURCES, LITERAL_STAYS_DOUBLE)
    before = snapshot(copy_of(checkout, "before"))
    output = verify(checkout, "-k", "threshold-literal", "--write-known-failures", "known.yaml", status=1)
    assert outcomes("out.xml") == {("js", case): "failed" for case in LITERALS}
    assert "On jvm, js, wasm-js, wasm-wasi, linux-x64." in output
    assert "macos-arm64 (Gradle does not run it on this machine)" in output
    assert "ios-arm64 (the build has no test task for it)" in output
    assert re.search(r"verify --port '.*a checkout' --target js --gradle -k threshold-literal", output)
    assert snapshot(copy_of(checkout, "after")) == before

    # Nothing has changed, so Gradle would call the task up to date.
    output = verify(checkout, "-k", "threshold-literal", "--target", "js", "--known-failures", "known.yaml")
    assert "3 known" in output


def test_a_half_finished_port_is_tested_in_both_modules_and_for_width(checkout):
    sources = plant(checkout / METRIC_SOURCES, INT_COUNTERS)
    (sources / "F1Score.kt").unlink()
    arguments = ["--target", "jvm", "-k", "reduce-worked-example", "-k", RESET_CASE]
    assert "F1Score" in verify(checkout, *arguments, "-k", "width-of-tp", "--partial", status=1)
    assert outcomes("out.xml") == {("jvm", "width-of-tp"): "failed"}
    assert "F1Score" in verify(checkout, *arguments, status=1)
    assert "F1Score" in verify(checkout, *arguments, "--partial")


def test_the_widest_case_fits_the_heap_of_a_build_that_sets_none(checkout):
    plant(checkout / METRIC_SOURCES)
    verify(checkout, "--target", "jvm", "-k", "target-past-2-pow-24")


def test_a_test_that_hangs_is_ended(checkout):
    plant(checkout / METRIC_SOURCES, on_reset("while (totals.isNotEmpty()) Unit.hashCode()"))
    output = verify(checkout, "--target", "jvm", "--public-only", "-k", RESET_CASE, "--timeout", 5, status=2)
    assert "It gave no answer in 5 s" in output


def test_a_build_that_fails_gives_its_cause_and_no_earlier_result(checkout):
    plant(checkout / METRIC_SOURCES)
    broken = write(checkout / BACKEND_CPU / "src/jvmMain/kotlin/Broken.kt", "internal val broken = absent()\n")
    output = verify(checkout, "--target", "jvm", "-k", "threshold-literal-0-3", status=2)
    broken.unlink()
    assert re.search(r"Broken.kt:1:\d+ Unresolved reference 'absent'", output)
    assert not Path("out.xml").exists()


def test_a_named_target_that_the_build_lacks_and_a_folder_without_a_build_are_errors():
    folder = like_skainet(Path("checkout"))
    assert "No test can run on native" in verify(folder, "--target", "jvm,native", "--compact", status=2)
    assert "--gradle needs a SKaiNET checkout" in verify(folder / METRIC_SOURCES, status=2)
    for name in ("gradlew", "settings.gradle"):
        (folder / name).unlink()
    assert "has no Gradle build" in verify(folder, "--compact", status=2)


def test_a_target_runs_where_the_machine_has_what_it_needs():
    tasks = dict.fromkeys(["jsBrowserTest", "jsNodeTest", "wasmJsBrowserTest", "testAndroidHostTest"], True)
    module = Module(BACKEND_PATH, ["js", "wasmJs", "android"], tasks, {})
    assert module.task("js") == "jsNodeTest"
    assert [Host(True, True).obstacle(module, target) for target in module.targets] == [None, None, None]
    assert [Host(False, False).obstacle(module, target) for target in module.targets] == [
        None,
        "found no Chrome; set CHROME_BIN",
        "found no Android SDK; set ANDROID_HOME",
    ]


def test_a_checkout_is_found_and_never_written_to():
    folder = copy_of(built_checkout(), Path("checkout"))
    before = snapshot(folder)
    output = run("verify", "--port", folder, "--target", "jvm", "-k", "threshold-literal")
    assert "SKaiNET checkout" in output
    assert "light host" in output
    assert snapshot(folder) == before


def test_a_publication_runs_on_each_target_whose_klibs_resolve(monkeypatch, tmp_path):
    repository = shutil.copytree(warm_checkout() / "build/repository", tmp_path / "repository")
    monkeypatch.setenv("MAVEN_OPTS", f"-Dmaven.repo.local={repository}")
    output = run("verify", "--port", RELEASE, "--rule", "threshold-literal", "--junit", "out.xml", status=1)
    assert outcomes("out.xml") == {("js", case): "failed" for case in LITERALS}
    assert "On jvm, js, wasm-js, wasm-wasi." in output
    assert "no disagreement in 100 sequences" in run("fuzz", "--port", RELEASE, "--sequences", 100)

    for klibs in repository.glob("sk/ainet/core/*-js"):
        shutil.rmtree(klibs)
    assert "no klibs" in run("verify", "--port", RELEASE, "--rule", "threshold-literal")
    assert "could not fetch" in run("verify", "--port", RELEASE, "--target", "js", status=2)


def test_the_guides_workflow_passes_actionlint_and_its_commands_parse():
    (text,) = re.findall(r"```yml\n(.*?)```", (ROOT / "docs/guides/add-to-skainet.md").read_text("utf-8"), re.DOTALL)
    actionlint = provide(ACTIONLINT, Processes(), os.environ).path
    spawn(actionlint, write("good.yml", text))
    spawn(actionlint, write("bad.yml", text.replace("cancelled()", "canceled()")), status=1)
    scripts = [step.get("run", "").split() for step in yaml.safe_load(text)["jobs"]["parity"]["steps"]]
    commands = [words[1:] for words in scripts if words[:1] == ["skainet-parity"]]
    for name, *arguments in commands:
        cli.commands[name].make_context(name, arguments)
    assert [name for name, *_ in commands] == ["verify", "generate", "report"]
