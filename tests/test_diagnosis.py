from dataclasses import replace
from pathlib import Path

import pytest

from kotlin_ports import FAULTS, plant
from simulated import BY_NAME, SKAINET, failed, quick_tests, simulated
from skainet_parity.faults.diagnosis import diagnose
from skainet_parity.faults.evidence import Evidence
from skainet_parity.faults.notes import Notes
from skainet_parity.faults.trial import Trial
from skainet_parity.kotlin.emit.plan import Kind, plan
from skainet_parity.kotlin.results.model import Result, observations_in
from skainet_parity.kotlin.toolchain.toolchain import Toolchain
from skainet_parity.kotlin.verify.ports import source_port
from skainet_parity.kotlin.verify.session import Session
from skainet_parity.reports.causes import causes_of

UNEXPLAINED = "No diagnosis explains these failures"
SHARED_TIE_BUG = ("Batch.kt", "value > best", "value >= best")


def titles(*names):
    return [f"The port behaves like: {BY_NAME[name].summary}" for name in names]


@pytest.fixture(scope="module")
def small_tests(shipped_suite):
    return quick_tests(shipped_suite)


@pytest.fixture(scope="module")
def planted(shipped_suite, small_tests):
    small = {test.case.id for test in small_tests}
    session = Session(shipped_suite, shipped_suite.where(lambda case: case.id in small), {}, 60)
    with Toolchain(["jvm"]) as toolchain:
        yield lambda *edits: session.verify(source_port(plant(Path("port"), *edits)), toolchain, False, False)


@pytest.mark.toolchain
@pytest.mark.parametrize(("name", "edit"), [*FAULTS.items(), ("every-argmax-ties-go-last", SHARED_TIE_BUG)])
def test_a_fault_planted_in_kotlin_is_the_one_cause_of_all_its_failures(planted, name, edit):
    run = planted(edit)
    assert [cause.title for cause in causes_of(run)] == titles(name)
    # A Gradle build reports the wrong answers alone.
    bare = {key: replace(result, observations=result.wrong_answers) for key, result in run.results["jvm"].items()}
    assert diagnose(replace(run, results={"jvm": bare}), Notes()) == diagnose(run, Notes())


def test_notes_from_earlier_runs_change_no_diagnosis_and_spare_the_trials(small_tests, monkeypatch):
    notes = Notes()
    for names in (["f1-is-jaccard"], ["argmax-ties-go-last", "f1-is-jaccard"], ["dim-wraps"]):
        run = simulated(small_tests, names)
        afresh = Notes()
        found = diagnose(run, afresh)
        assert diagnose(run, notes) == found
        assert len(notes.fits) == len(afresh.fits)
    monkeypatch.setattr(Evidence, "fit", lambda *_: pytest.fail("tried again"))
    assert diagnose(run, notes) == found


@pytest.mark.toolchain
def test_a_fault_outside_the_catalogue_gets_no_guess_and_hides_no_other(planted):
    strange = ("F1Score.kt", "2.0 * tp / (2 * tp + fp + fn)", "7.0 * tp / (7 * tp + fp + fn)")
    run = planted(strange, FAULTS["one-column-argmax-accepted"])
    causes = causes_of(run)
    assert [cause.title for cause in causes if cause.is_diagnosed] == titles("one-column-argmax-accepted")
    assert causes[0].title == UNEXPLAINED
    assert causes[0].remedy.startswith("Only f1 values are wrong.")
    assert sum(len(cause.failures) for cause in causes) == len(run.failures)


def test_one_unexplained_case_suppresses_no_diagnosis(small_tests):
    run = simulated(small_tests, SKAINET, targets=["js"])
    odd = next(test for test in small_tests if test.case.id == "nan-in-every-column" and test.kind is Kind.API)
    run.results["js"][odd.key] = failed(odd.case, "1:accuracy:refused")
    *diagnosed, rest = causes_of(run)
    assert sorted(cause.title for cause in diagnosed) == sorted(titles(*SKAINET))
    assert (rest.title, [failure.case for failure in rest.failures]) == (UNEXPLAINED, [odd.case])


def test_a_literal_on_js_is_not_put_down_to_an_inclusive_threshold(small_tests):
    literals = [test for test in small_tests if "threshold-literal" in test.case.rules]
    on_js = simulated(literals, ["threshold-literal-stays-double"], targets=["js"])
    assert [cause.title for cause in causes_of(on_js)] == titles("threshold-literal-stays-double")
    (on_jvm,) = causes_of(replace(on_js, results={"jvm": on_js.results["js"]}))
    assert "literal" not in on_jvm.title


def test_a_case_that_many_faults_fit_names_none(small_tests):
    tests = [test for test in small_tests if test.case.id == "argmax-signed-zeros-of-two-columns"]
    assert [cause.title for cause in causes_of(simulated(tests, ["argmax-ties-go-last"]))] == [UNEXPLAINED]


def test_a_fault_is_not_named_if_the_port_passed_a_case_that_shows_it(small_tests):
    run = simulated(small_tests, ["integer-scores-accepted"])
    mended = run.failures[-1].case
    passed = simulated([test for test in small_tests if test.case is mended]).results["jvm"]
    run = replace(run, results={"jvm": run.results["jvm"] | passed})
    assert titles("integer-scores-accepted")[0] not in [cause.title for cause in causes_of(run)]


def test_counts_alone_are_enough(small_tests):
    fault = BY_NAME["fp-and-fn-exchanged"]
    tests = [test for test in small_tests if test.kind is Kind.ACCUMULATOR]
    run = simulated(tests)
    for test in tests:
        wrong = [
            f"{step}:counts of class {label}:tp{tp}_fp{fp}_fn{fn}"
            for step, counts in Trial(test.case).counts(fault).items()
            for label, (tp, fp, fn) in counts.items()
            if fp != fn
        ]
        if wrong:
            run.results["jvm"][test.key] = failed(test.case, wrong[0])
    assert [cause.title for cause in causes_of(run)] == titles(fault.name)


def test_a_case_too_large_to_try_is_named_as_that(shipped_suite, small_tests):
    (huge,) = [t for t in plan(shipped_suite) if t.case.id == "batch-of-hits-past-2-pow-24" and t.kind is Kind.API]
    run = simulated(small_tests, ["f1-is-jaccard"])
    run = replace(run, tests=[*small_tests, huge])
    run.results["jvm"][huge.key] = failed(huge.case, f"2:{huge.case.readings[0]}:3fe0000000000000")
    assert [cause.title for cause in causes_of(run)] == [*titles("f1-is-jaccard"), "Too large to try a diagnosis on"]


@pytest.mark.parametrize(
    ("answer", "title", "rule"),
    [
        ("0:inputs:kept", "The port reads tensors after the call has returned", "inputs"),
        ("2:snapshot:changed", "`counts()` is a live view", "snapshot"),
        ("1:accuracy:threw_NullPointerException", "The port threw NullPointerException", "argmax"),
    ],
)
def test_what_a_test_saw_for_itself_is_the_cause(small_tests, answer, title, rule):
    test = next(test for test in small_tests if test.case.rules == ["argmax"])
    run = simulated([test])
    run.results["jvm"][test.key] = failed(test.case, answer)
    assert [(cause.title, cause.rule) for cause in causes_of(run)] == [(title, rule)]


@pytest.mark.parametrize(
    ("kind", "message"),
    [
        ("java.lang.AssertionError", "Case a\nwrong[2:macro f1:refused]\nstep 2"),
        (
            "kotlin.AssertionError",
            "kotlin.AssertionError: kotlin.AssertionError: Case a\nwrong[2:macro f1:refused]\nstep 2",
        ),
        ("", "java.lang.AssertionError: Case a\r\nwrong[2:macro f1:refused]\r\nstep 2\n\tat org.junit.Assert.fail"),
    ],
)
def test_every_runner_gives_the_same_result(kind, message):
    result = Result.of_exception(kind, message)
    assert (result.outcome.value, result.message.splitlines()) == ("failed", ["Case a", "step 2"])
    assert [(each.step, each.reading, each.value) for each in result.wrong_answers] == [(2, "macro f1", "refused")]


def test_what_a_port_prints_hides_no_observation():
    (seen,) = observations_in("##parity[1:accuracy:refused:wrong " * 20_000 + "##parity[2:accuracy:accepted:ok]")
    assert (seen.step, seen.agrees) == (2, True)


def test_an_assertion_of_the_port_itself_is_a_crash():
    assert Result.of_exception("java.lang.AssertionError", "unreachable").outcome.value == "errored"
