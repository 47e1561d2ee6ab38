import itertools
from pathlib import Path

import pytest

from commands import run
from kotlin_ports import BLIND_AT_THIRTEEN, FAULTS, on_reset, plant
from skainet_parity.base.contract import HAZARD_RULES
from skainet_parity.fixtures.suite import load
from skainet_parity.fuzz.drawing import draw
from skainet_parity.fuzz.wire import line_of
from skainet_parity.oracles.check import check_cases

toolchain = pytest.mark.toolchain


def cases(seed, hazards, count):
    return [case for _, case in itertools.islice(draw(seed, hazards), count)]


def test_a_seed_fixes_the_sequences():
    lines = [list(map(line_of, cases(seed, False, 30))) for seed in (1, 1, 2)]
    assert lines[0] == lines[1] != lines[2]


def test_sequences_stay_within_core_rules_unless_asked():
    assert {case.level for case in cases(0, False, 500)} == {"core"}
    met = {rule for case in cases(0, True, 1000) for rule in case.rules}
    assert met >= set(HAZARD_RULES) - {"threshold-literal"}


def test_scikit_learn_agrees_with_the_drawn_expectations():
    assert check_cases(cases(3, True, 200)).problems == {}


@toolchain
def test_the_bundled_port_has_no_disagreement_on_any_target():
    output = run("fuzz", "--target", "jvm,js,wasm-js,wasm-wasi", "--level", "hazard", "--sequences", 2500, "--seed", 7)
    assert "no disagreement in 2,500 sequences on jvm, js, wasm-js, wasm-wasi" in output
    assert not Path("fuzz-findings.yaml").exists()


@toolchain
def test_a_fault_that_the_fixtures_miss_is_found_shrunk_and_replayed():
    port = plant(Path("port"), BLIND_AT_THIRTEEN)
    run("verify", "--port", port, "--target", "jvm")
    for _ in range(2):
        run("fuzz", "--port", port, "--seed", 1, "--out", "found.yaml", status=1)
    (case,) = load([Path("found.yaml")]).metric_cases
    (update,) = case.updates()
    assert (len(case.steps), len(update.predictions.data)) == (2, 13)
    assert set(update.predictions.data + update.targets.data) <= {0, 1, 12}
    run("verify", "--port", port, "--target", "jvm", "--fixtures", "found.yaml", status=1)
    run("verify", "--target", "jvm", "--fixtures", "found.yaml")


@toolchain
def test_a_hazard_is_found_only_when_asked_for():
    command = ["fuzz", "--port", plant(Path("port"), FAULTS["one-column-argmax-accepted"]), "--sequences", 1000]
    run(*command)
    run(*command, "--level", "hazard", status=1)


@toolchain
def test_a_crash_is_a_finding():
    port = plant(Path("port"), on_reset("kotlin.system.exitProcess(0)"))
    assert "crashed" in run("fuzz", "--port", port, "--sequences", 100, status=1)
    assert load([Path("fuzz-findings.yaml")]).metric_cases[0].size <= 3
