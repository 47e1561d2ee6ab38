"""What a checkout's modules build for, and which of their test tasks this machine can run."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

import msgspec

from skainet_parity.kotlin.emit.placement import BACKEND_CPU, LANG_CORE
from skainet_parity.kotlin.gradle.targets import ANDROID, target_of

MODULES = (BACKEND_CPU, LANG_CORE)


class Module(msgspec.Struct):
    """As the init script describes it."""

    path: str
    kotlin_targets: list[str]
    test_tasks: dict[str, bool]
    """Whether Gradle has each enabled on this host."""
    tools: dict[str, str]

    @property
    def targets(self) -> list[str]:
        return [target_of(name) for name in self.kotlin_targets]

    def tasks_for(self, target: str) -> list[str]:
        """Node before a browser, which is slower and may be absent."""
        return sorted((task for task in self.test_tasks if target_of(task) == target), key=_needs_browser)

    def task(self, target: str) -> str | None:
        return next((task for task in self.tasks_for(target) if self.test_tasks[task]), None)


@dataclass(frozen=True)
class Host:
    has_browser: bool
    has_android_sdk: bool

    def obstacle(self, module: Module, target: str) -> str | None:
        """Why the module's tests cannot run for the target here."""
        if not module.tasks_for(target):
            return "the build has no test task for it"
        if not (task := module.task(target)):
            return "Gradle does not run it on this machine"
        if _needs_browser(task) and not self.has_browser:
            return "found no Chrome; set CHROME_BIN"
        if target == ANDROID and not self.has_android_sdk:
            return "found no Android SDK; set ANDROID_HOME"
        return None


def has_android_sdk(checkout: Path) -> bool:
    local = checkout / "local.properties"
    declared = local.is_file() and re.search(rb"^\s*sdk\.dir\b", local.read_bytes(), re.MULTILINE)
    return bool(declared or os.environ.get("ANDROID_HOME") or os.environ.get("ANDROID_SDK_ROOT"))


def _needs_browser(task: str) -> bool:
    return task.endswith("BrowserTest")
