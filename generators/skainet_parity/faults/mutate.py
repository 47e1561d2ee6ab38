"""Scores a set of fixtures by the faults that it catches."""

from collections.abc import Sequence
from dataclasses import dataclass

from skainet_parity.base.errors import ParityError
from skainet_parity.base.progress import tracked
from skainet_parity.base.text import counted, printable
from skainet_parity.faults.catalogue import FAULTS
from skainet_parity.faults.fault import Fault
from skainet_parity.faults.trial import LARGE_VOLUME, Trial
from skainet_parity.fixtures.model import Case
from skainet_parity.oracles.check import against_reference

READABLE_SIZE = 64
NAMED_CASES = 3


@dataclass(frozen=True)
class Catch:
    fault: Fault
    cases: list[Case]
    """The smallest first."""

    @property
    def is_firm(self) -> bool:
        """Caught twice, and once by a case that is small enough to read. For a fault that needs size, once will do."""
        if self.fault.needs_size:
            return bool(self.cases)
        return len(self.cases) >= 2 and self.cases[0].volume <= READABLE_SIZE


def catches(cases: Sequence[Case], faults: Sequence[Fault] = FAULTS, enough: int = NAMED_CASES) -> list[Catch]:
    """Smaller cases go first. A fault is not tried on large ones once it is caught, or on any once `enough` have."""
    found = [Catch(fault, []) for fault in faults]
    for case in tracked(sorted(cases, key=lambda case: (case.volume, case.work)), "Trying faults"):
        trial = Trial(case)
        wanted = 1 if trial.is_large else enough
        for catch in found:
            if len(catch.cases) < wanted and trial.catches(catch.fault):
                catch.cases.append(case)
    return found


def require_sound(cases: Sequence[Case]) -> None:
    """A wrong expectation would catch every fault."""
    for case in cases:
        if problem := next(against_reference(case), None):
            raise ParityError(f"Case {case.id} is wrong itself, so it cannot judge faults: {problem}")


def summary(found: Sequence[Catch], every_case: bool) -> list[str]:
    lines = []
    for catch in sorted(found, key=lambda catch: not catch.cases):
        ids = [printable(case.id) for case in catch.cases]
        more = " or more" if len(ids) == NAMED_CASES and not every_case else ""
        by = f"caught by {counted(len(ids), 'case')}{more}: {', '.join(ids)}"
        lines += [f"{'' if ids else 'SURVIVED '}{catch.fault.name} [{catch.fault.rule}]: {catch.fault.summary}"]
        lines += [f"    {by}"] if ids else []
    caught = sum(bool(catch.cases) for catch in found)
    small = [catch for catch in found if not catch.fault.needs_size]
    return [
        *lines,
        "",
        f"Caught {caught} of {len(found)} faults; {len(found) - caught} survived.",
        f"Of the {len(small)} that need no size, {sum(catch.is_firm for catch in small)} are caught by two cases "
        f"or more, one of at most {READABLE_SIZE} numbers.",
        f"A case of over {LARGE_VOLUME:,} numbers was tried only on faults that no smaller case caught.",
    ]
