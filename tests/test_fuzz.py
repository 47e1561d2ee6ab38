import functools
import itertools
from pathlib import Path

import numpy as np
import pytest

from commands import run
from kotlin_ports import BLIND_AT_THIRTEEN, FAULTS, on_reset, plant
from skainet_parity.base.contract import HAZARD_RULES
from skainet_parity.base.metrics import ACCURACY, READINGS
from skainet_parity.fixtures.suite import load
from skainet_parity.fuzz.batch import Batch, Staircase, Stretch
from skainet_parity.fuzz.drawing import draw
from skainet_parity.fuzz.sequence import Sequence
from skainet_parity.fuzz.shrinking import simpler
from skainet_parity.fuzz.wire import line_of
from skainet_parity.oracles.check import check_cases
from skainet_parity.oracles.reference import counts_at_expects

toolchain = pytest.mark.toolchain


@functools.cache
def cases(seed, hazards, count):
    return list(itertools.islice(filter(None, (each.case(hazards) for each in draw(seed, hazards))), count))


def test_a_seed_fixes_the_sequences_whatever_the_port_has():
    streams = [draw(1, False), draw(1, False, (ACCURACY,)), draw(2, False)]
    drawn = [filter(None, (each.case(False) for each in itertools.islice(stream, 80))) for stream in streams]
    lines = [[line_of(case, READINGS) for case in each] for each in drawn]
    assert lines[0] == lines[1] != lines[2]


def test_sequences_stay_within_core_rules_unless_asked():
    assert {case.level for case in cases(0, False, 1500)} == {"core"}
    met = {rule for case in cases(0, True, 1000) for rule in case.rules}
    assert met >= set(HAZARD_RULES) - {"threshold-literal"}


def test_sequences_reach_every_reading_many_betas_and_large_sizes_but_stay_short():
    drawn = cases(0, False, 1500)
    assert {reading for case in drawn for reading in case.readings} == set(READINGS)
    assert {0, 0.5, 1, 2, 1e100} < {case.beta for case in drawn}
    updates = [(case.dim, update) for case in drawn for update in case.updates() if not update.refused]
    classes = [update.predictions.shape[dim] for dim, update in updates]
    assert max(classes) > 2**11
    assert max(update.predictions.volume // update.predictions.shape[dim] for dim, update in updates) > 2**16
    assert max(update.repeat for _, update in updates) > 2**11
    assert any(update.predictions.labels for _, update in updates)
    assert any(update.view for _, update in updates)
    assert max(case.size for case in drawn) < 10_000


def test_scikit_learn_agrees_with_the_drawn_expectations():
    assert check_cases(cases(0, True, 1000)[:150]).problems == {}


@pytest.mark.parametrize("axis", range(3))
def test_a_stretched_batch_is_the_repeated_one(axis):
    scores = np.random.default_rng(axis).random((3, 3, 3), dtype=np.float32)
    stretch = Stretch(axis, (2, 1, 4))
    repeated = scores.repeat(stretch.copies, axis)
    indexed = Batch(scores, scores.argmax(1).astype(np.int32), stretch=stretch).update(dim=1)
    assert np.array_equal(indexed.predictions.array, repeated)
    assert np.array_equal(indexed.targets.array, repeated.argmax(1))
    assert np.array_equal(Batch(scores, scores, stretch=stretch).update(dim=1).targets.array, repeated)


@pytest.mark.parametrize("dim", range(-3, 3))
def test_a_staircase_predicts_each_class_once(dim):
    ((_, counts),) = counts_at_expects(Sequence(dim, None, (Staircase(4, 2),)).case(False))
    assert counts == {0: (0, 1, 0), 1: (0, 1, 1), 2: (1, 0, 1), 3: (1, 0, 0)}


SMALL = np.eye(3, dtype=np.float16), np.int32([0, 2, 2])


@pytest.mark.parametrize(
    ("large", "measure", "least"),
    [
        (
            Batch(*SMALL, stretch=Stretch(1, (700, 1, 400))),
            lambda counts: sum(c.support for c in counts.values()),
            1000,
        ),
        (Batch(*SMALL, stretch=Stretch(0, (200, 90, 7))), lambda counts: max(counts, default=0) + 1, 257),
        (Batch(*SMALL, repeat=5000), lambda counts: max((c.tp for c in counts.values()), default=0), 2049),
        (Staircase(300, 70), len, 65),
    ],
    ids=["samples", "class-ids", "updates", "classes"],
)
def test_a_fault_of_size_shrinks_to_the_least_size_that_shows_it(large, measure, least):
    def still_fails(sequence):
        case = sequence.case(False)
        return case and any(measure(counts) >= least for _, counts in counts_at_expects(case))

    sequence = Sequence(0, None, (large,))
    while shrunk := next(filter(still_fails, simpler(sequence)), None):
        sequence = shrunk
    (update,) = sequence.case(False).updates()
    assert max(update.repeat, *update.predictions.shape) == least
    assert update.predictions.written <= 8


@toolchain
def test_the_bundled_port_has_no_disagreement_on_any_target():
    output = run("fuzz", "--target", "all", "--level", "hazard", "--sequences", 1200, "--seed", 7)
    assert "no disagreement in 1,200 sequences on jvm, js, wasm-js, wasm-wasi, native" in output
    assert not Path("fuzz-findings.yaml").exists()


@toolchain
def test_a_fault_that_the_fixtures_miss_is_found_shrunk_and_replayed(shipped_suite):
    accepted = [
        (case, update) for case in shipped_suite.metric_cases for update in case.updates() if not update.refused
    ]
    assert 13 not in {update.predictions.shape[case.dim] for case, update in accepted}
    port = plant(Path("port"), BLIND_AT_THIRTEEN)
    run("fuzz", "--port", port, "--seed", 1, "--out", "found.yaml", status=1)
    (case,) = load([Path("found.yaml")]).metric_cases
    (update,) = case.updates()
    assert (len(case.steps), len(update.predictions.data)) == (2, 13)
    assert set(update.predictions.data + update.targets.data) <= {0, 1, 12}
    run("verify", "--port", port, "--target", "jvm", "--fixtures", "found.yaml", status=1)
    run("verify", "--target", "jvm", "--fixtures", "found.yaml")


@toolchain
def test_a_hazard_is_found_only_when_asked_for():
    command = ["fuzz", "--port", plant(Path("port"), FAULTS["one-column-argmax-accepted"]), "--sequences", 300]
    assert "Not covered: the hazard rules (--level hazard); js, wasm-js, wasm-wasi, native" in run(*command)
    run(*command, "--level", "hazard", status=1)


@toolchain
def test_a_crash_is_a_finding_and_is_saved_once():
    port = plant(Path("port"), on_reset("kotlin.system.exitProcess(0)"))
    for _ in range(2):
        assert "crashed" in run("fuzz", "--port", port, "--sequences", 100, status=1)
    (case,) = load([Path("fuzz-findings.yaml")]).metric_cases
    assert case.size <= 3


@toolchain
def test_a_fault_that_needs_a_long_batch_is_found_and_saved_in_short():
    port = plant(Path("port"), ("ConfusionMatrixAccumulator.kt", "tp[target]++", "if (tp[target] < 2048) tp[target]++"))
    run("fuzz", "--port", port, status=1)
    (case,) = load([Path("fuzz-findings.yaml")]).metric_cases
    assert case.size < 30
    assert 2048 < max(size for update in case.updates() for size in update.predictions.shape) <= 2050


@toolchain
def test_the_optional_names_are_fuzzed():
    port = plant(Path("port"), ("FBetaScore.kt", "it * it", "it + it"))  # Right at 0 and at the default of 2.
    assert "fbeta" in run("fuzz", "--port", port, "--sequences", 100, status=1)
    assert load([Path("fuzz-findings.yaml")]).metric_cases[0].beta not in (0, 2)


@toolchain
def test_a_half_finished_port_is_fuzzed_as_far_as_it_goes():
    port = plant(Path("port"))
    for name in ("Recall", "F1Score", "FBetaScore"):
        (port / f"{name}.kt").unlink()
    command = ["fuzz", "--port", port, "--sequences", 100]
    assert "FAILED: no disagreement in 100 sequences" in run(*command, status=1)
    output = run(*command, "--partial")
    assert "F1Score, Recall, binaryF1Score" in output
    assert "FBetaScore (optional" in output
    assert "6 required names absent, accepted by --partial" in output.splitlines()[-1]
    precision = port / "Precision.kt"
    precision.write_text(precision.read_text().replace("tp + fp", "tp + fn"))
    assert "verify --port port --partial" in run(*command, "--partial", status=1)
