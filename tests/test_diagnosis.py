from pathlib import Path

import pytest

from commands import FIXTURE, run, write
from kotlin_ports import FAULTS, plant
from skainet_parity.faults.diagnosis import diagnose
from skainet_parity.kotlin.toolchain.toolchain import Toolchain
from skainet_parity.kotlin.verify.ports import source_port
from skainet_parity.kotlin.verify.session import Session

pytestmark = pytest.mark.toolchain


@pytest.fixture(scope="module")
def diagnosed(shipped_suite):
    with Toolchain(["jvm"]) as toolchain:
        session = Session(shipped_suite.where(lambda case: not case.slow), {}, toolchain, 60, public_only=False)

        def names_for(*edits):
            done = session.verify(source_port(plant(Path("port"), *edits)))
            assert done.exit_status == 1
            diagnoses = diagnose(done)
            assert all(each.smallest in [failure.case for failure in done.failures] for each in diagnoses)
            return [[fault.name for fault in each.faults] for each in diagnoses]

        yield names_for


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_planted_in_kotlin_is_named(diagnosed, name):
    assert diagnosed(FAULTS[name]) == [[name]]


def test_two_separate_faults_are_both_named(diagnosed):
    names = ["integer-scores-accepted", "one-column-argmax-accepted"]
    assert diagnosed(*map(FAULTS.get, names)) == [[name] for name in names]


@pytest.mark.parametrize(
    "edit",
    [
        ("F1Score.kt", "2.0 * tp / (2 * tp + fp + fn)", "3.0 * tp / (3 * tp + fp + fn)"),
        ("Averaging.kt", "if (value.isNaN()) 0.0", "if (value.isNaN()) 0.5"),
    ],
)
def test_a_fault_outside_the_catalogue_gets_no_guess(diagnosed, edit):
    assert diagnosed(edit) == []


def test_a_wrong_fixture_is_not_blamed_on_the_port():
    write("mine.yaml", FIXTURE.replace("recall: 0.5", "recall: 0.25"))
    output = run("verify", "--target", "jvm", "--fixtures", "mine.yaml", status=1)
    assert "The fixture my-case is wrong itself: step 2: binary recall is 0.25 in the fixture, but 0.5" in output
    assert "behaves like" not in output


def test_too_few_cases_to_tell_faults_apart_name_only_some():
    write("mine.yaml", FIXTURE)
    port = plant(Path("port"), FAULTS["threshold-inclusive"])
    output = run("verify", "--target", "jvm", "--port", port, "--fixtures", "mine.yaml", status=1)
    assert output.count("; or ") == 3
    assert "more that these cases cannot tell apart" in output
