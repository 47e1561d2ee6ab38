from commands import FIXTURE, run, write
from skainet_parity.base.contract import RULES
from skainet_parity.faults.catalogue import FAULTS
from skainet_parity.faults.model import fault
from skainet_parity.faults.mutate import catches


def test_each_fault_is_caught_twice_and_once_by_a_readable_case(shipped_suite):
    assert [catch.fault.name for catch in catches(shipped_suite.metric_cases) if not catch.is_firm] == []


def test_the_model_without_a_fault_is_caught_by_nothing(shipped_suite):
    (catch,) = catches(shipped_suite.metric_cases, [fault("none", "state", "nothing is wrong")])
    assert catch.cases == []


def test_the_catalogue_covers_every_rule_under_distinct_names():
    assert len({each.name for each in FAULTS}) == len(FAULTS) >= 70
    assert {each.rule for each in FAULTS} == set(RULES)


def test_a_weak_set_leaves_survivors():
    write("mine.yaml", FIXTURE)
    output = run("mutate", "--fixtures", "mine.yaml", status=1)
    assert "threshold-inclusive [threshold]: the threshold uses >=\n    caught by 1 case: my-case" in output
    assert "SURVIVED argmax-ties-go-last" in output


def test_a_wrong_fixture_earns_no_score():
    write("mine.yaml", FIXTURE.replace("recall: 0.5", "recall: 0.25"))
    assert "my-case is wrong itself" in run("mutate", "--fixtures", "mine.yaml", status=2)
