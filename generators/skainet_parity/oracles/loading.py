"""Fixture files as the later stages need them: with every tolerance, and with no wrong expectation."""

from collections.abc import Iterable
from pathlib import Path

from skainet_parity.base.errors import ParityError
from skainet_parity.base.text import printable
from skainet_parity.fixtures.model import AnyCase, ReduceCase
from skainet_parity.fixtures.seal import is_intact
from skainet_parity.fixtures.suite import Suite, load


def load_with_tolerances(paths: Iterable[Path] = ()) -> Suite:
    """Format 1 has no tolerances, and a file written by hand may leave them out. The contract then gives them."""
    suite = load(paths)
    for case in suite.by_id.values():
        if any(not expect.tolerance and expect.due_tolerance(0) for expect in case.expects()):
            _add_tolerances(case)
    return suite


def require_right(suite: Suite) -> None:
    """A wrong expectation would pass a wrong port."""
    for path, cases in suite.files.items():
        if is_intact(path):
            continue
        from skainet_parity.oracles.check import against_reference

        for case in cases:
            if problem := next(against_reference(case), None):
                raise ParityError(f"{path}, case {printable(case.id)}: the fixture is wrong itself: {problem}")


def _add_tolerances(case: AnyCase) -> None:
    from skainet_parity.oracles.reference import counts_at_expects

    if isinstance(case, ReduceCase):
        seen = [len(case.counts)]
    else:
        seen = [len(counts) for _, counts in counts_at_expects(case)]
    for expect, classes in zip(case.expects(), seen, strict=True):
        expect.tolerance = expect.tolerance or expect.due_tolerance(classes)
