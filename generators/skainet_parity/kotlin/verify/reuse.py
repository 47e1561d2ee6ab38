"""Which tests to compile. A narrower selection runs from the build of a wider one, if the cache has that."""

import json
import threading
from contextlib import suppress
from typing import NamedTuple

from skainet_parity.base.resources import cache_folder
from skainet_parity.fixtures.model import Case
from skainet_parity.fixtures.suite import Suite
from skainet_parity.kotlin.api import Names
from skainet_parity.kotlin.emit.kotlin import Sources, render
from skainet_parity.kotlin.emit.plan import KotlinTest, plan
from skainet_parity.kotlin.toolchain.cache import cached, digest
from skainet_parity.kotlin.toolchain.toolchain import Toolchain
from skainet_parity.kotlin.verify.build import is_built
from skainet_parity.kotlin.verify.ports import Port

_CaseIds = frozenset[str]
_IDS_FILE = "cases.json"
_MOST_TRIES = 3  # Each costs the rendering of its tests.
_MOST_LIGHT_WORK = 3_000_000  # Scores to read. Past this, optimising a native program repays its time.


class TestSet(NamedTuple):
    tests: list[KotlinTest]
    sources: Sources
    is_light: bool
    """Of all that the sources hold, so that every selection from them gets the same program."""


class TestSets:
    def __init__(self, whole: Suite, chosen: Suite) -> None:
        self._whole = whole
        self._chosen = frozenset(chosen.by_id)
        self._plans: dict[tuple[_CaseIds, Names], list[KotlinTest]] = {}
        self._sources: dict[tuple[_CaseIds, Names, bool], Sources] = {}
        self._rendering = threading.Lock()

    def due(self, names: Names, target: str) -> list[KotlinTest]:
        """The chosen tests that a port with these names runs on the target."""
        return self._tests(self._chosen, names, target)

    def to_build(self, port: Port, names: Names, target: str, toolchain: Toolchain) -> TestSet:
        """Sources that hold the due tests and maybe more, and the due tests as those sources name them."""
        family = f"builds/selection-{digest(str(port.folder or port.name), target, *sorted(names))}"
        for ids in (self._chosen, *self._wider_selections(family)):
            if is_built(port, self._rendered(ids, names, target), target, toolchain):
                break
        else:
            ids = self._chosen
        if len(ids) > 1:  # Nothing is narrower than one case.
            listing = json.dumps(sorted(ids))
            cached(f"{family}-{digest(listing)}", lambda draft: (draft / _IDS_FILE).write_text(listing))
        held = self._tests(ids, names, target)
        work = sum(test.case.work for test in held if isinstance(test.case, Case))
        due = [test for test in held if test.case.id in self._chosen]
        return TestSet(due, self._rendered(ids, names, target), work <= _MOST_LIGHT_WORK)

    def _wider_selections(self, family: str) -> list[_CaseIds]:
        """Those of earlier runs, the latest first. They are only hints: a build is found by its content."""
        latest_use = {}
        for entry in cache_folder().glob(f"{family}-*"):
            with suppress(OSError, ValueError):  # Another run may be pruning it.
                used = entry.stat().st_mtime
                ids = frozenset(json.loads((entry / _IDS_FILE).read_bytes()))
                if self._chosen < ids <= self._whole.by_id.keys():
                    latest_use[ids] = used
        return sorted(latest_use, key=latest_use.__getitem__, reverse=True)[:_MOST_TRIES]

    def _tests(self, ids: _CaseIds, names: Names, target: str) -> list[KotlinTest]:
        if (ids, names) not in self._plans:
            self._plans[ids, names] = plan(self._whole.where(lambda case: case.id in ids), names)
        return [test for test in self._plans[ids, names] if target == "jvm" or not test.case.jvm_only]

    def _rendered(self, ids: _CaseIds, names: Names, target: str) -> Sources:
        key = ids, names, target == "jvm"
        with self._rendering:
            if key not in self._sources:
                self._sources[key] = render(self._tests(ids, names, target), names, trace=True)
        return self._sources[key]
