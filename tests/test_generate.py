import json
import re
import shlex
from pathlib import Path

import msgspec
import pytest

from commands import FIXTURE, HOSTILE, PROCESS, run, snapshot, spawn, write
from kotlin_ports import plant
from skainet_parity.base.errors import ParityError
from skainet_parity.base.files import mark_for
from skainet_parity.cases import fill
from skainet_parity.fixtures.model import Expect
from skainet_parity.fixtures.suite import Suite, load
from skainet_parity.kotlin.api import REQUIRED
from skainet_parity.kotlin.emit import literals
from skainet_parity.kotlin.emit.kotlin import render
from skainet_parity.kotlin.emit.placement import BACKEND_CPU, LANG_CORE, METRIC_SOURCES
from skainet_parity.kotlin.emit.plan import GUARD_SUFFIX, key_of, plan, unrevised

TESTS = Path("src/commonTest/kotlin")
PUBLIC = Path("sk/ainet/exec/metrics")
TAKEN = ["AccuracyTest", "PrecisionTest", "RecallTest", "F1ScoreTest", "MetricsFp16Test", "MetricsPlatformParityTest"]
TAKEN += ["ConfusionMatrixAccumulatorTest"]


def text_of(folder):
    return b"".join(snapshot(folder).values()).decode()


def test_output_is_deterministic_across_processes():
    run("generate", "--out", "first")
    spawn(*PROCESS, "generate", "--out", "second")
    assert snapshot("first") == snapshot("second")


def test_each_case_is_one_public_test_in_common_code(shipped_suite):
    said = run("generate", "--out", "out")
    assert "Slow cases left out" in said
    public = text_of("out" / PUBLIC)
    quick = [
        case.id.replace("-", "_")
        for case in shipped_suite.metric_cases
        if not (case.slow or case.jvm_only) and any(reading.is_given_by(REQUIRED) for reading in case.readings)
    ]
    assert sorted(re.findall(r"@Test\n +fun (\w+)_r\d{6}\(", public)) == sorted(quick)
    assert not re.search(r"ConfusionMatrixAccumulator|ClassCounts|\breduce\(", public)
    assert not set(re.findall(r"class (\w+)", text_of("out"))) & set(TAKEN)


def test_large_cases_stay_short_and_none_needs_the_jvm_or_an_optional_name():
    assert "Width cases left out" in run("generate", "--out", "out", "--slow")
    text = text_of("out")
    assert "int32(16_777_218)" in text
    assert len(text) < 1_000_000
    assert all(name.startswith(("kotlin.", "sk.ainet.")) for name in re.findall(r"^import (\S+)", text, re.M))
    assert not re.search(r"FBetaScore|WEIGHTED|fbeta =|weighted =|FastForward|\b0x", text)


def test_only_the_literal_cases_keep_their_threshold_as_a_literal():
    run("generate", "--out", "out")
    assert sorted(re.findall(r"threshold = ([\d.]+f), keepsLiteral", text_of("out"))) == ["0.1f", "0.3f", "0.6f"]


def test_a_fraction_stands_only_for_its_very_bits():
    shown = map(literals.share, [0.375, 2 / 3, 5 / 9, 0.5555555555555555, 1e-20])
    assert list(shown) == ["0.375", "2.0 / 3", "5.0 / 9", "0.5555555555555555", "1e-20"]


def test_a_revision_follows_the_content_of_a_case_and_not_its_wording():
    def test_of(text):
        return plan(load([write("mine.yaml", text)]))[0]

    first = test_of(FIXTURE)
    assert unrevised(first.function) == "my_case"
    assert key_of(first.qualified_class, first.function + GUARD_SUFFIX) == first.key
    assert test_of(FIXTURE.replace("A test of mine", "Reworded")).function == first.function
    for old, new in [("0.75", ".inf"), ("0.75", ".nan"), ("recall: 0.5", "recall: 1"), ("old: 0.5", "old: 0.6")]:
        assert test_of(FIXTURE.replace(old, new)).function != first.function


def test_a_case_without_a_call_for_its_settings_gets_no_test():
    suite = load([write("mine.yaml", FIXTURE)])
    assert plan(suite, frozenset({"Metric", "Averaging.BINARY", "binaryRecall"}))
    assert not plan(suite, frozenset({"Metric", "Averaging.BINARY", "recall", "binaryF1Score", "Accuracy"}))


def test_an_expectation_that_no_test_can_assert_is_an_error():
    class Wider(Expect):
        samples: float | None = None

    suite = load([write("mine.yaml", FIXTURE)])
    step = suite.metric_cases[0].steps[1]
    step.expect = Wider(**msgspec.structs.asdict(step.expect), samples=0.5)
    with pytest.raises(ParityError, match="my-case: no Kotlin test can assert samples"):
        render(plan(suite))


def test_headers_give_the_licence_the_credit_and_a_command_without_this_machines_paths(tmp_path):
    credited = FIXTURE.replace("    level:", f"    credit: {json.dumps(HOSTILE, ensure_ascii=False)}\n    level:")
    run("generate", "--out", tmp_path / "out", "--fixtures", write(tmp_path / "mine.yaml", credited), "-k", "my*")
    header = ("out" / PUBLIC / "ParityMineTest.kt").read_text().partition("\npackage ")[0]
    assert all(line.startswith("// ") for line in header.splitlines())
    assert "SPDX-License-Identifier: MIT" in header
    assert "// Data: it's" in header
    assert "skainet-parity generate --out . --fixtures PATH/TO/mine.yaml -k 'my*'\n" in header
    run("generate", "--check", "-k", "my*", "--fixtures", "mine.yaml", "--out", "out")


def test_check_compares_without_writing():
    assert "missing:" in run("generate", "--out", "out", "--check", status=1)
    assert not Path("out").exists()
    run("generate", "--out", "out")
    file = "out" / PUBLIC / "ParityStateTest.kt"
    write(file, file.read_bytes().replace(b"\n", b"\r\n"))
    run("generate", "--out", "out", "--check")
    write(file, file.read_text().replace("accuracy = 0.6", "accuracy = 0.7"))
    assert f"differs: {file}" in run("generate", "--out", "out", "--check", status=1)
    assert "stale:" in run("generate", "--out", "out", "--check", "--level", "hazard", status=1)


def test_regenerating_removes_our_stale_files_and_nobody_elses():
    run("generate", "--out", "out")
    folder = "out" / PUBLIC
    theirs = [
        write(folder / "ParityMyOwnTest.kt", "class X"),
        write(folder / "Copy.kt", (folder / "ParityStateTest.kt").read_text()),
    ]
    run("generate", "--out", "out", "--level", "hazard")
    assert not (folder / "ParityStateTest.kt").exists()
    assert all(path.exists() for path in theirs)


def test_a_foreign_file_in_the_way_stops_all_writing():
    write("out" / PUBLIC / "ParityStateTest.kt", "// Mine")
    before = snapshot("out")
    assert "ParityStateTest.kt: not generated" in run("generate", "--out", "out", status=2)
    assert snapshot("out") == before


def checkout(*without):
    (Path("checkout") / BACKEND_CPU).mkdir(parents=True)
    sources = plant("checkout" / METRIC_SOURCES)
    for name in without:
        (sources / name).unlink()
    return Path("checkout")


@pytest.mark.toolchain
def test_into_writes_a_compact_set_that_replaces_older_files(monkeypatch):
    assert "not a SKaiNET checkout" in run("generate", "--into", ".", status=2)
    root = checkout()
    older = write(root / BACKEND_CPU / TESTS / PUBLIC / "ParityProbes.kt", f"// {mark_for('ParityProbes.kt')}")
    assert "--full gives the rest" in run("generate", "--into", root)
    assert not older.exists()
    public, internal = (text_of(root / module / TESTS) for module in (BACKEND_CPU, LANG_CORE))
    assert "FBetaScore(" in public
    assert all(word in internal for word in ("parityReduceCase(", "parityAccumulatorCase(", "DefaultDataExecution"))
    assert "DirectCpuExecutionContext" not in internal
    text = public + internal
    assert text.count("\n") < 1_800
    assert len(text.encode()) < 67_000
    assert not re.search(r'\b0x|"""|\.read\(', text)

    (command,) = set(re.findall(r"Regenerate with: skainet-parity (.*)", text))
    monkeypatch.chdir(root)
    assert "up to date" in run(*shlex.split(command), "--check")
    assert "up to date" in run("generate", "--into", ".", "--partial", "--check")
    assert "missing:" in run("generate", "--into", ".", "--full", "--check", status=1)


@pytest.mark.toolchain
def test_into_a_half_finished_checkout_needs_partial():
    root = checkout("F1Score.kt", "FBetaScore.kt")
    before = snapshot(root)
    assert "F1Score, binaryF1Score, f1Score. --partial" in run("generate", "--into", root, status=1)
    assert snapshot(root) == before
    assert "F1Score" in run("generate", "--into", root, "--partial")
    written = text_of(root / BACKEND_CPU)
    assert "Recall(" in written
    assert not re.search("F1Score|FBetaScore", written)
    run("generate", "--out", "out", "--port", root, "--partial", "--public-only")
    assert "Averaging.WEIGHTED" in text_of("out")


@pytest.mark.parametrize(
    "arguments",
    [["--into", "a", "--port", "b"], ["--out", "a", "--partial"], ["--out", "a", "--full", "--compact"], ["--full"]],
)
def test_options_that_contradict_each_other_are_refused(arguments):
    assert "Usage:" in run("generate", *arguments, status=2)


def test_known_failures_are_ignored_explained_and_guarded():
    write("known.yaml", "format: 1\nknown_failures:\n- {id: threshold-literal-0-3, targets: [js], reason: Not yet.}\n")
    run("generate", "--out", "out", "--known-failures", "known.yaml", "--public-only")
    text = text_of("out")
    assert text.count("@Ignore") == text.count(GUARD_SUFFIX) == 1
    assert "// Known failure on js: Not yet.\n    @Ignore\n    @Test\n    fun threshold_literal_0_3_r" in text


@pytest.mark.parametrize(
    "command",
    [
        ["fill", "--out", "out"],
        ["generate", "--out", "out"],
        ["add", "data.csv", "--id", "new-case", "--why", "Why.", "--to", "out/mine.yaml"],
    ],
)
def test_an_interrupted_write_leaves_the_old_files_whole(command, monkeypatch):
    few = load([write("few.yaml", FIXTURE)]).metric_cases
    monkeypatch.setattr(fill, "defined", lambda folder: Suite({folder / "state.yaml": few}))
    write("data.csv", "label,prediction\n1,0\n")
    write("out/mine.yaml", FIXTURE)
    write("out/state.yaml", "# Generated by skainet-parity as state.yaml.")
    run("generate", "--out", "out", "--level", "hazard")
    before = snapshot("out")
    write_bytes = Path.write_bytes

    def interrupted(path, content):
        write_bytes(path, content[: len(content) // 2])
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", interrupted)
        run(*command, status=130)
    assert snapshot("out") == before
    run(*command)
    assert snapshot("out") != before
