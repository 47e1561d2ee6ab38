"""Finds the folders in which Gradle's test tasks left their results, and the commands that run those tasks."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from skainet_parity.base.errors import ParityError
from skainet_parity.base.files import REPORT_MARK, carries
from skainet_parity.kotlin.gradle.junit_xml import Reported, read_xml
from skainet_parity.kotlin.gradle.modules import MODULES
from skainet_parity.kotlin.gradle.targets import ANDROID_DEVICE, is_known, target_of

_SKIPPED_FOLDERS = {".git", ".gradle", "node_modules", "src"}
_HOST_RESULTS, _DEVICE_RESULTS = "test-results", "androidTest-results"
_DEVICE_TASKS = {"debug": "connectedDebugAndroidTest", "androidMain": "connectedAndroidDeviceTest"}
_SETTINGS = ("settings.gradle.kts", "settings.gradle")


@dataclass(frozen=True, eq=False)
class TaskFolder:
    path: Path
    """Absolute."""
    files: dict[Path, list[Reported]]
    """Only those that hold generated tests."""

    @cached_property
    def tests(self) -> list[Reported]:
        return [test for tests in self.files.values() for test in tests]

    @property
    def on_device(self) -> bool:
        return self.path.name in _DEVICE_TASKS or _DEVICE_RESULTS in self.path.parts

    @cached_property
    def target(self) -> str:
        return ANDROID_DEVICE if self.on_device else target_of(self.path.name)

    @property
    def task(self) -> str:
        if not self.on_device:
            return self.path.name
        return _DEVICE_TASKS.get(self.path.name, "connectedAndroidTest")

    @cached_property
    def module(self) -> Path | None:
        """None for results that were copied out of their module's build folder."""
        for inner in self.path.parents:
            if inner.name in (_HOST_RESULTS, _DEVICE_RESULTS):
                build = inner.parents[1 if inner.parent.name == "outputs" else 0]
                return build.parent if build.name == "build" else None
        return None


def find_task_folders(place: Path) -> list[TaskFolder]:
    """Those with results of generated tests, and those beside them or in SKaiNET's two modules that have none."""
    if not place.exists():
        raise ParityError(f"{place}: no such folder.")
    xml, folders = ([place], []) if place.is_file() else _walk(place)
    by_folder: dict[Path, dict[Path, list[Reported]]] = defaultdict(dict)
    for path in xml:
        if tests := read_xml(path):
            by_folder[path.parent.resolve()][path] = tests
    if not by_folder:
        raise ParityError(f"{place}: no JUnit XML here holds a generated test. Run the build's test tasks first.")
    found = [TaskFolder(path, files) for path, files in by_folder.items()]
    others = (TaskFolder(path, {}) for path in map(Path.resolve, folders) if path not in by_folder)
    return found + [folder for folder in others if _should_have_results(folder, found)]


def _walk(place: Path) -> tuple[list[Path], list[Path]]:
    """The result files and the folders. A checkout holds much other XML, so Gradle's own file names go first."""
    xml, folders = [], []
    for parent, children, names in os.walk(place):
        children[:] = sorted(set(children) - _SKIPPED_FOLDERS)
        folders += [Path(parent, name) for name in children if name.endswith("Test") or name in _DEVICE_TASKS]
        xml += [Path(parent, name) for name in sorted(names) if name.endswith(".xml")]
    own = [path for path in xml if path.name.startswith("TEST-")]
    return own or [path for path in xml if not carries(path, REPORT_MARK)], folders


def _should_have_results(folder: TaskFolder, found: list[TaskFolder]) -> bool:
    in_our_module = bool(folder.module and skainet_module(folder.module))
    if folder.on_device:  # A device's tests need not include commonTest.
        return in_our_module and not any(folder.path.rglob("TEST-*.xml"))
    has_sibling = any(folder.path.parent == other.path.parent for other in found)
    return is_known(folder.target) and (in_our_module or has_sibling)


def skainet_module(module: Path) -> Path | None:
    return next((known for known in MODULES if module.name == known.name), None)


def task_words(module: Path | None, usual_module: Path, task: str) -> list[str]:
    """What names a module's task to Gradle in the build's root folder. Settings may give a module any path."""
    if module is None:
        return [":".join(["", *usual_module.parts, task])]
    settings = next(_settings_above(module), None)
    if settings is None:
        return task_words(None, skainet_module(module) or usual_module, task)
    relative = module.relative_to(settings.parent)
    path = ":".join(relative.parts)
    if not path or re.search(rf"""["']:?{re.escape(path)}["']""", settings.read_text("utf-8", "replace")):
        return [":".join(["", *relative.parts, task])]
    return ["-p", relative.as_posix(), task]


def _settings_above(module: Path) -> Iterator[Path]:
    return (folder / name for folder in (module, *module.parents) for name in _SETTINGS if (folder / name).is_file())
