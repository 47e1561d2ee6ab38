"""What the compact subset promises. tests/test_pit.py adds the mutants of the Kotlin port."""

from skainet_parity.base.contract import CORE_RULES
from skainet_parity.cases.compact import COMPACT
from skainet_parity.faults.catalogue import FAULTS
from skainet_parity.faults.mutate import catches
from skainet_parity.kotlin.emit.plan import Kind, plan


def survivors(cases, faults):
    return [catch.fault for catch in catches(cases, faults, enough=1) if not catch.cases]


def test_it_is_the_listed_quick_core_cases(shipped_suite):
    compact = [case for case in shipped_suite.by_id.values() if case.compact]
    assert {case.id for case in compact} == COMPACT
    assert [case.id for case in compact if case.level != "core" or case.slow or case.jvm_only] == []


def test_it_catches_every_core_fault_that_a_quick_case_can(shipped_suite):
    quick = [case for case in shipped_suite.metric_cases if not (case.slow or case.jvm_only)]
    missed = survivors([case for case in quick if case.compact], [each for each in FAULTS if each.rule in CORE_RULES])
    assert [each.name for each in missed if not each.needs_size] == []
    assert [each.name for each in missed] == [each.name for each in survivors(quick, missed)]


def test_it_has_the_internals_and_the_rules_that_no_modelled_fault_breaks(shipped_suite):
    tests = plan(shipped_suite.where(lambda case: case.compact))
    assert {test.kind for test in tests} == set(Kind)
    assert {"inputs", "views"} <= {rule for test in tests if test.kind is Kind.API for rule in test.case.rules}
    assert "snapshot" in {rule for test in tests if test.kind is Kind.ACCUMULATOR for rule in test.case.rules}
