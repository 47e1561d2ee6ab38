from pathlib import Path

import pytest

from kotlin_ports import FAULTS, plant
from skainet_parity.faults.diagnosis import diagnose
from skainet_parity.toolchain.toolchain import Toolchain
from skainet_parity.verify.ports import source_port
from skainet_parity.verify.session import Session

pytestmark = pytest.mark.toolchain


@pytest.fixture(scope="module")
def diagnosed(shipped_suite):
    with Toolchain(["jvm"]) as toolchain:
        session = Session(shipped_suite.where(lambda case: not case.slow), {}, toolchain, 60, public_only=False)

        def names_for(*edits):
            run = session.verify(source_port(plant(Path("port"), *edits)))
            assert run.exit_status == 1
            diagnoses = diagnose(run)
            assert all(each.smallest in [failure.case for failure in run.failures] for each in diagnoses)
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
