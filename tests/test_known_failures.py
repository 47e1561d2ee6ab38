import math
from dataclasses import replace

import pytest

from commands import write
from simulated import SKAINET, failed, quick_tests, report_of, simulated
from skainet_parity.base.errors import ParityError
from skainet_parity.fixtures.known_failures import load_known_failures, token_of
from skainet_parity.kotlin.emit.plan import Kind
from skainet_parity.kotlin.results.model import Outcome, Result
from skainet_parity.reports import known_failures

CASE = "one-column-float-targets"
WRONG_VALUE = f"2:binary f1:{token_of(0.0)}"
CRASH = "1:accuracy:threw_NullPointerException"


@pytest.fixture(scope="module")
def hazards(shipped_suite):
    return [test for test in quick_tests(shipped_suite) if test.case.level == "hazard"]


@pytest.fixture
def listing(shipped_suite):
    def load(entries, version=2):
        return load_known_failures(write("known.yaml", f"format: {version}\nknown_failures: {entries}"), shipped_suite)

    return load


@pytest.fixture
def recorded(shipped_suite):
    return lambda run: load_known_failures(write("known.yaml", known_failures.text(report_of(run))), shipped_suite)


@pytest.fixture
def answering(hazards):
    """A run of one test, which gives these wrong answers on each target."""
    test = next(test for test in hazards if test.case.id == CASE and test.kind is Kind.API)

    def make(*answers, targets=("jvm",), known=None):
        run = simulated([test], targets=targets, known=known)
        for results in run.results.values():
            results.update({test.key: failed(test.case, *answers)} if answers else {})
        return run

    return make


def test_a_written_file_excuses_the_run_and_says_what_happened(hazards, recorded):
    run = simulated(hazards, SKAINET, ["jvm", "js"])
    known = recorded(run)
    assert (run.exit_status, replace(run, known=known).exit_status) == (1, 0)
    assert recorded(replace(run, known=known)) == known
    (entry,) = known["nan-in-every-column"]
    assert (entry.targets, entry.answers) == (["jvm", "js"], {"step 2": "accepted"})
    assert entry.reason == "Fails the rule nan at step 2, every metric: the port accepted input that it must refuse."
    assert [entry.targets for entry in known["threshold-literal-0-3"]] == [["js"]]


@pytest.mark.parametrize("value", [0.0, -0.0, 1e-7, 1 / 3, math.nan, math.inf])
def test_only_the_recorded_answer_is_excused(answering, recorded, value):
    answer = f"2:binary f1:{token_of(value)}"
    known = recorded(answering(answer))
    assert answering(answer, known=known).exit_status == 0
    other = f"2:binary f1:{token_of(-value if value == 0 else 0.75)}"
    for answers in ([other], [CRASH], [answer, CRASH], [answer.replace("f1", "recall")], [answer.replace("2:", "1:")]):
        run = answering(*answers, known=known)
        assert run.exit_status == 1
        assert CASE in report_of(run).remarks[0]


def test_a_recorded_crash_excuses_that_crash_alone(answering, recorded):
    known = recorded(answering(CRASH))
    assert answering(CRASH, known=known).exit_status == 0
    assert answering(CRASH.replace("NullPointer", "Arithmetic"), known=known).exit_status == 1


@pytest.mark.parametrize("version", [1, 2])
def test_an_entry_without_answers_excuses_a_wrong_answer_but_no_crash(answering, listing, version):
    known = listing(f"[{{id: {CASE}, reason: Not yet.}}]", version)
    assert answering(WRONG_VALUE, targets=["jvm", "linux-x64"], known=known).exit_status == 0
    assert answering(CRASH, known=known).exit_status == 1
    died = answering(known=known)
    died.results["jvm"][died.tests[0].key] = Result(Outcome.ERRORED, "The process ended.")
    assert died.exit_status == 1
    assert "1 crash without an answer to record" in known_failures.advice(report_of(died), "new.yaml")


@pytest.mark.parametrize(
    ("target", "status"), [("js", 1), ("native", 1), ("android", 0), ("linux-x64", 0), ("ios-simulator-arm64", 0)]
)
def test_a_jvm_run_speaks_for_no_target_that_verify_could_have_run(answering, recorded, target, status):
    known = recorded(answering(WRONG_VALUE))
    assert answering(WRONG_VALUE, targets=[target], known=known).exit_status == status
    assert answering(CRASH, targets=[target], known=known).exit_status == 1
    assert answering(targets=[target], known=known).exit_status == 0


def test_writing_keeps_what_the_run_cannot_speak_to(answering, listing, recorded):
    old = listing(f"[{{id: {CASE}, targets: [jvm, js], reason: Mine.}}, {{id: nan-threshold, reason: Later.}}]", 1)
    new = recorded(answering(WRONG_VALUE, known=old))
    assert new["nan-threshold"] == old["nan-threshold"]
    assert [(each.targets, each.reason, each.answers) for each in new[CASE]] == [
        (["jvm"], "Mine.", {"step 2, binary f1": 0.0}),
        (["js"], "Mine.", None),
    ]
    assert [each.targets for each in recorded(answering(known=new))[CASE]] == [["js"]]


def test_an_entry_is_stale_only_where_its_answers_were_asked_for(answering, recorded):
    known = recorded(answering(WRONG_VALUE))
    assert answering(known=known).stale_entries == {CASE: ["jvm"]}
    without_f1 = replace(answering(known=known), absent=frozenset(["F1Score", "f1Score", "binaryF1Score"]))
    assert not without_f1.stale_entries
    assert not answering(known=recorded(answering("2:counts of class 1:absent"))).stale_entries


@pytest.mark.parametrize(
    ("more", "said"),
    [
        ("answers: {two: accepted}}", "`two` is no key of answers"),
        ("answers: {step 2: '$x'}}", r"`\$x` is no answer"),
        ("answers: {}}", "length >= 1"),
        (f"targets: [js]}}, {{id: {CASE}, reason: b, targets: [jvm, js]}}", "different targets"),
    ],
)
def test_a_bad_entry_is_refused(listing, more, said):
    with pytest.raises(ParityError, match=f"known.yaml, case {CASE}.*{said}"):
        listing(f"[{{id: {CASE}, reason: a, {more}]")
