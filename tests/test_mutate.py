from commands import FIXTURE, run, write
from skainet_parity.base.contract import RULES
from skainet_parity.faults.catalogue import FAULTS
from skainet_parity.faults.fault import fault
from skainet_parity.faults.mutate import catches
from skainet_parity.faults.remedies import REMEDIES
from skainet_parity.faults.trial import ReduceTrial, Trial
from skainet_parity.fixtures.model import Case


def test_each_fault_is_caught_twice_and_once_by_a_readable_case(shipped_suite):
    assert [catch.fault.name for catch in catches(shipped_suite.metric_cases, enough=2) if not catch.is_firm] == []


def test_the_model_without_a_fault_is_caught_by_nothing(shipped_suite):
    sound = fault("none", "state", "nothing is wrong")
    for case in shipped_suite.by_id.values():
        trial = Trial(case) if isinstance(case, Case) else ReduceTrial(case)
        assert trial.mismatches(sound) == [], case.id


def test_the_catalogue_covers_every_rule_under_distinct_names():
    assert len({each.name for each in FAULTS}) == len(FAULTS) >= 70
    # A Python model shares no memory with its caller. tests/test_planted.py breaks these three rules in Kotlin.
    assert set(RULES) - {each.rule for each in FAULTS} == {"snapshot", "inputs", "views"}


def test_every_fault_has_a_remedy_and_every_remedy_a_fault():
    assert [each.name for each in FAULTS if not each.remedy] == []
    assert {each.remedy for each in FAULTS} == {remedy for _, remedy in REMEDIES}


def test_a_large_case_is_tried_only_where_no_small_one_catches(shipped_suite):
    small, large = (shipped_suite.by_id[name] for name in ("threshold-is-strict", "threshold-batch-of-4096"))
    inclusive = [each for each in FAULTS if each.name == "threshold-inclusive"]
    assert catches([large, small], inclusive)[0].cases == [small]
    assert catches([large], inclusive)[0].cases == [large]


def test_the_public_bugs_of_size_are_caught_by_their_own_cases(shipped_suite):
    faults = {each.name: each for each in FAULTS}
    for name, case_id in {
        "target-in-half": "fp16-target-2049",
        "batch-count-in-half": "fp16-hits-past-2048",
        "argmax-ends-at-sample-32768": "argmax-late-in-a-long-batch",
        "label-255-ignored": "label-255-is-a-class",
        "batch-count-in-float": "batch-of-hits-past-2-pow-24",
    }.items():
        assert Trial(shipped_suite.by_id[case_id]).catches(faults[name]), name


def test_a_fault_in_reduce_shows_in_a_reduce_case_even_of_class_two_billion(shipped_suite):
    trials = [ReduceTrial(case) for case in shipped_suite.by_id.values() if not isinstance(case, Case)]
    caught = {(each.name, trial.case.id) for each in FAULTS for trial in trials if trial.catches(each)}
    assert ("macro-up-to-highest-class", "reduce-sparse-classes") in caught
    assert "macro-f1-of-means" not in dict(caught)  # It lies in F1Score.


def test_a_weak_set_leaves_survivors():
    write("mine.yaml", FIXTURE)
    output = run("mutate", "--fixtures", "mine.yaml", status=1)
    assert "threshold-inclusive [threshold]: the threshold uses >=\n    caught by 1 case: my-case" in output
    assert "SURVIVED argmax-ties-go-last" in output


def test_a_wrong_fixture_earns_no_score():
    write("mine.yaml", FIXTURE.replace("recall: 0.5", "recall: 0.25"))
    assert "my-case is wrong itself" in run("mutate", "--fixtures", "mine.yaml", status=2)
