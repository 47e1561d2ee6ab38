"""A run's failures as a new known-failures file."""

from skainet_parity.base.text import printable
from skainet_parity.fixtures.documents import encode
from skainet_parity.fixtures.known_failures import KnownFailure, KnownFailuresFile
from skainet_parity.kotlin.results.model import WRONG
from skainet_parity.reports.report import Report


def text(report: Report) -> bytes:
    """Entries of the file that the run used keep their reasons, and what this run cannot speak to."""
    run = report.run
    failing: dict[str, list[str]] = {}
    for target, results in run.results.items():
        for test in run.tests:
            if test.key in results and results[test.key].outcome in WRONG:
                failing.setdefault(test.case.id, []).append(target)
    cases = {test.case.id: test.case for test in run.tests}
    entries = [entry for each in run.known.values() for entry in each if entry.id not in cases]
    for case_id, case in cases.items():
        old = next(iter(run.known.get(case_id, [])), None)
        elsewhere = [target for target in (old.targets or [] if old else []) if target not in run.results]
        if targets := list(dict.fromkeys([*failing.get(case_id, []), *elsewhere])):
            everywhere = targets == list(run.results) and not (old and old.targets)
            reason = old.reason if old else f"Does not follow {', '.join(case.rules)} yet. {printable(case.why)[:500]}"
            entries.append(KnownFailure(id=case_id, targets=None if everywhere else targets, reason=reason))
    return encode(KnownFailuresFile(format=1, known_failures=entries)).encode()
