"""One `verify`: every target side by side."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import TypeVar

from skainet_parity.base.progress import status
from skainet_parity.base.text import counted
from skainet_parity.fixtures.known_failures import KnownFailures
from skainet_parity.fixtures.suite import Suite
from skainet_parity.kotlin.emit.plan import TestKey, plan
from skainet_parity.kotlin.results.model import Outcome, Result, Run
from skainet_parity.kotlin.toolchain.toolchain import Toolchain
from skainet_parity.kotlin.verify.build import Built, build, probe
from skainet_parity.kotlin.verify.execute import run_tests
from skainet_parity.kotlin.verify.ports import Port
from skainet_parity.kotlin.verify.reuse import TestSets
from skainet_parity.kotlin.verify.survey import no_test_would_run, survey

T = TypeVar("T")
_CORES = os.cpu_count() or 1
_MOST_TEST_PROCESSES = 4  # As many as the default targets have. On the largest cases each takes 1.4 GB.
_SLOWEST_FIRST = ("native", "js")


class Session:
    """The chosen cases of a suite, to be run on a port once or after each edit."""

    def __init__(self, whole: Suite, chosen: Suite, known: KnownFailures, timeout: float) -> None:
        self._tests = plan(chosen)
        self._sets = TestSets(whole, chosen)
        self._known = known
        self._timeout = timeout

    def verify(self, port: Port, toolchain: Toolchain, public_only: bool, partial: bool) -> Run:
        tools = toolchain.prepare()
        with _head_start(port, toolchain):
            found = survey(port, toolchain, public_only)
        due = {target: self._sets.due(found.names, target) if port.has(target) else [] for target in toolchain.targets}
        targets = [target for target, tests in due.items() if tests]
        if not targets and not found.complaints(partial):
            raise no_test_would_run(found)
        tests = {}

        def make(target: str) -> Built:
            tests[target], sources, is_light = self._sets.to_build(found.port, found.names, target, toolchain)
            return build(found.port, sources, target, toolchain, is_light)

        def run(target: str, built: Built) -> tuple[dict[TestKey, Result], str | None]:
            status(f"{target}: running {counted(len(tests[target]), 'test')}")
            # A second process repays its start only if it stays, or if there are slow cases to share.
            is_worth_sharing = built.residents or any(test.case.slow for test in tests[target])
            lanes = max(min(_CORES, _MOST_TEST_PROCESSES) // len(targets), 1) if is_worth_sharing else 1
            return run_tests(built, tests[target], toolchain.processes, self._timeout, lanes)

        finished = build_and_run(targets, make, run)
        results, problems = {}, []
        for target in toolchain.targets:
            ran, problem = finished.get(target, ({}, None))
            idle = {test.key for test in self._tests} - {test.key for test in due[target]}
            results[target] = dict.fromkeys(idle, Result(Outcome.NOT_APPLICABLE)) | ran
            if problem:
                problems.append(f"On {target}, {problem}")
        folder = None if port.is_bundled else port.folder
        return found.described(
            Run(port.name, tools, self._tests, results, self._known, port.notes, problems, folder=folder), partial
        )


@contextmanager
def _head_start(port: Port, toolchain: Toolchain) -> Iterator[None]:
    """The survey takes one core, so the rest compile the port for other targets. Errors come again later."""
    spare = ThreadPoolExecutor(max(_CORES - 1, 1))
    for target in _in_build_order(toolchain.targets):
        if target != "jvm" and port.sources:
            spare.submit(probe, port, {}, target, toolchain)
    try:
        yield
    finally:
        spare.shutdown(wait=False, cancel_futures=True)


def _in_build_order(targets: Sequence[str]) -> list[str]:
    return [target for target in dict.fromkeys([*_SLOWEST_FIRST, *targets]) if target in targets]


def build_and_run(targets: Sequence[str], make: Callable[[str], Built], run: Callable[[str, Built], T]) -> dict[str, T]:
    """One build a core, each target running as soon as it is built."""
    builders, runners = ThreadPoolExecutor(_CORES), ThreadPoolExecutor(len(targets) or 1)

    def built(target: str) -> Built:
        status(f"{target}: compiling")
        return make(target)

    try:
        builds = {target: builders.submit(built, target) for target in _in_build_order(targets)}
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
