"""One `verify`: every target side by side, once or after each edit."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath
from typing import TypeVar

from skainet_parity.base.contract import TARGETS
from skainet_parity.base.errors import ParityError
from skainet_parity.base.progress import status
from skainet_parity.base.text import counted
from skainet_parity.fixtures.known_failures import KnownFailures
from skainet_parity.fixtures.suite import Suite
from skainet_parity.kotlin.emit.kotlin import Sources, render
from skainet_parity.kotlin.emit.plan import Kind, TestKey, plan
from skainet_parity.kotlin.results.model import Outcome, Result, Run
from skainet_parity.kotlin.toolchain.toolchain import Toolchain
from skainet_parity.kotlin.verify.build import Built, build
from skainet_parity.kotlin.verify.execute import run_tests
from skainet_parity.kotlin.verify.ports import Port, read_sources

T = TypeVar("T")


class Session:
    def __init__(
        self, suite: Suite, known: KnownFailures, toolchain: Toolchain, timeout: float, public_only: bool
    ) -> None:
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

        def run(target: str, built: Built) -> tuple[dict[TestKey, Result], str | None]:
            status(f"{target}: running {counted(len(tests), 'test')}")
            return run_tests(built, tests, self._toolchain.processes, self._timeout)

        finished = build_and_run(port, lambda _: self._rendered[kinds], run, self._toolchain)
        results, problems = {}, []
        for target in self._toolchain.targets:
            ran, problem = finished.get(target, ({}, None))
            left_out = [test.key for test in self._tests if test.kind not in kinds or not port.has(target)]
            results[target] = dict.fromkeys(left_out, Result(Outcome.NOT_APPLICABLE)) | ran
            problems += [f"On {target}, {problem}"] if problem else []
        if len(tests) < len(self._tests):
            notes = [*notes, "Tests of internals that the port does not expose count as not applicable."]
        return Run(port.name, tools, self._tests, results, self._known, [*port.notes, *notes], problems)

    def warm_up(self, port: Port) -> None:
        """If all came from the cache, load the compiler now, so that the first edit does not wait for it."""
        if not self._toolchain.has_compiled:
            nonce = {PurePosixPath("WarmUp.kt"): f"// {time.time_ns()}"}
            with suppress(ParityError):
                build(
                    replace(port, sources=port.sources | nonce),
                    render(self._tests[:1]),
                    self._toolchain.targets[0],
                    self._toolchain,
                )


def build_and_run(
    port: Port, sources: Callable[[str], Sources], run: Callable[[str, Built], T], toolchain: Toolchain
) -> dict[str, T]:
    """One build a core, each target running as soon as it is built. JS takes longest, so it starts first."""
    targets = [target for target in toolchain.targets if port.has(target)]
    builders, runners = ThreadPoolExecutor(os.cpu_count()), ThreadPoolExecutor(len(TARGETS))

    def built(target: str) -> Built:
        status(f"{target}: compiling")
        return build(port, sources(target), target, toolchain)

    try:
        builds = {target: builders.submit(built, target) for target in sorted(targets, key=lambda t: t != "js")}
        runs = {target: runners.submit(lambda t: run(t, builds[t].result()), target) for target in targets}
        # On Windows, an endless wait would ignore Ctrl-C.
        while (progress := wait(runs.values(), 0.5, FIRST_EXCEPTION)).not_done:
            for future in progress.done:
                future.result()
        return {target: future.result() for target, future in runs.items()}
    finally:
        # Leaving the toolchain's `with` block ends what the threads may still wait for.
        builders.shutdown(wait=False, cancel_futures=True)
        runners.shutdown(wait=False)


def edits(port: Port) -> Iterator[None]:
    """Yields at once, and then whenever the sources differ from the time before."""
    assert port.folder
    seen = None
    while True:
        with suppress(FileNotFoundError):  # An editor may be renaming a file just now.
            if (current := read_sources(port.folder)) != seen:
                seen = current
                yield
        time.sleep(0.03)
