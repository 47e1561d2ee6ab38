"""One `verify`: every target side by side, once or after each edit."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from skainet_parity.base.errors import ParityError
from skainet_parity.base.progress import status
from skainet_parity.base.text import counted
from skainet_parity.emit.kotlin import Sources, render
from skainet_parity.emit.plan import Kind, TestKey, plan
from skainet_parity.fixtures.known_failures import KnownFailures
from skainet_parity.fixtures.suite import Suite
from skainet_parity.results.model import Outcome, Result, Run
from skainet_parity.toolchain.toolchain import Toolchain
from skainet_parity.verify.build import build
from skainet_parity.verify.execute import run_tests
from skainet_parity.verify.ports import Port, read_sources

T = TypeVar("T")


class Session:
    def __init__(self, suite: Suite, known: KnownFailures, toolchain: Toolchain, timeout: float, public_only: bool) -> None:
        self._tests = plan(suite)
        self._known = known
        self._toolchain = toolchain
        self._timeout = timeout
        self._public_only = public_only
        self._rendered: dict[frozenset[Kind], Sources] = {}

    def verify(self, port: Port, notes: Sequence[str] = ()) -> Run:
        kinds = frozenset({Kind.API} if self._public_only else port.kinds)
        tests = [test for test in self._tests if test.kind in kinds]
        if not tests:
            raise ParityError(f"No test would run: the chosen cases test internals that {port.name} does not expose.")
        if kinds not in self._rendered:
            self._rendered[kinds] = render(tests, trace=True)
        tools = self._toolchain.prepare()

        def on(target: str) -> tuple[dict[TestKey, Result], str | None]:
            if not port.has(target):
                return {}, None
            status(f"{target}: compiling")
            built = build(port, self._rendered[kinds], target, self._toolchain)
            status(f"{target}: running {counted(len(tests), 'test')}")
            return run_tests(built, tests, self._toolchain.processes, self._timeout)

        results, problems = {}, []
        for target, (ran, problem) in side_by_side(on, self._toolchain.targets).items():
            left_out = [test.key for test in self._tests if test.kind not in kinds or not port.has(target)]
            results[target] = dict.fromkeys(left_out, Result(Outcome.NOT_APPLICABLE)) | ran
            problems += [f"On {target}, {problem}"] if problem else []
        if len(tests) < len(self._tests):
            notes = [*notes, "Tests of internals that the port does not expose count as not applicable."]
        return Run(port.name, tools, self._tests, results, self._known, [*port.notes, *notes], problems)


def side_by_side(work: Callable[[str], T], targets: Sequence[str]) -> dict[str, T]:
    """An interrupt returns at once: leaving the toolchain's `with` block then ends what the threads wait for."""
    pool = ThreadPoolExecutor(len(targets))
    try:
        futures = {target: pool.submit(work, target) for target in targets}
        while wait(futures.values(), timeout=0.5).not_done:  # On Windows, an endless wait ignores Ctrl-C.
            pass
        return {target: future.result() for target, future in futures.items()}
    finally:
        pool.shutdown(wait=False)


def edits(folder: Path, seen: Sources) -> Iterator[None]:
    """Yields whenever the sources differ from the time before."""
    while True:
        time.sleep(0.05)
        with suppress(FileNotFoundError):  # An editor may be renaming a file just now.
            if (current := read_sources(folder)) != seen:
                seen = current
                yield
