"""Starts a checkout's own Gradle with our init script, and says why it failed."""

import os
import re
import shlex
import shutil
from collections.abc import Sequence
from pathlib import Path

from skainet_parity.base.errors import ParityError
from skainet_parity.base.text import printable
from skainet_parity.kotlin.toolchain.programs import Need, provide
from skainet_parity.kotlin.toolchain.toolchain import Toolchain

GRADLE = Need("gradle", (8,), "gradle 9.3.*", ("--version",), r"Gradle ([\d.]+)")
_BROWSERS = ("google-chrome", "google-chrome-stable", "chromium", "chromium-browser")
_BROWSER_PLACES = (
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
)
_SHOWN_LINES = 15


class Launcher:
    """The daemon that Gradle starts is left running, as after any other build of the checkout."""

    def __init__(self, checkout: Path, work: Path, toolchain: Toolchain) -> None:
        self._checkout = checkout
        self._processes = toolchain.processes
        self._script = Path(shutil.copy(Path(__file__).with_name("parity.init.gradle"), work))
        self.log = work / "gradle.log"
        self.browser = _browser(work)
        self._environment = toolchain.java_environment
        if self.browser:
            self._environment["CHROME_BIN"] = self.browser
        if set(toolchain.targets) - {"jvm"}:  # For a build that does not download its own Node.
            self._environment["PATH"] = f"{toolchain.node.path.parent}{os.pathsep}{self._environment.get('PATH', '')}"

    def run(self, arguments: Sequence[str]) -> str | None:
        """Why the build failed, if it did."""
        command = [*self._program(), "--console=plain", "--init-script", self._script, *arguments]
        status, output = self._processes.run(command, cwd=self._checkout, env=self._environment)
        self.log.write_text(output, encoding="utf-8")
        return f"{_cause(output)}\nGradle's whole output is in {self.log}" if status else None

    def _program(self) -> list[str | Path]:
        wrapper = self._checkout.absolute() / ("gradlew.bat" if os.name == "nt" else "gradlew")
        if wrapper.is_file():  # A checkout from an archive has lost its execute bits.
            return [wrapper] if os.access(wrapper, os.X_OK) else ["sh", wrapper]
        if not any(self._checkout.glob("settings.gradle*")):
            raise ParityError(f"{self._checkout}: has no Gradle build: found neither gradlew nor settings.gradle.kts.")
        return [provide(GRADLE, self._processes, self._environment).path]


def _cause(output: str) -> str:
    """The compiler's errors, else Gradle's own account, else how the output ends."""
    errors = re.findall(r"^e: (?:file://)?(.*)", output, re.MULTILINE)
    account = "".join(re.findall(r"^\* What went wrong:\s(.*?)^\* Try:", output, re.MULTILINE | re.DOTALL))
    account += "".join(re.findall(r"^Disconnected .*\n", output, re.MULTILINE))  # Karma's word for a test that hangs.
    ending = [line for line in output.splitlines() if not re.match(r"\s+at ", line)][-_SHOWN_LINES:]
    lines = [line for line in dict.fromkeys(errors or account.splitlines() or ending) if line.strip()]
    return "\n".join(f"  {printable(line.rstrip())}" for line in lines[:_SHOWN_LINES])


def _browser(work: Path) -> str | None:
    """The Chrome that Karma will start."""
    if chosen := os.environ.get("CHROME_BIN"):
        found: str | None = chosen
    else:
        found = next(filter(None, map(shutil.which, (*_BROWSERS, *_BROWSER_PLACES))), None)
    if found and hasattr(os, "geteuid") and os.geteuid() == 0:  # As in a container. Chrome refuses root its sandbox.
        script = work / "chrome"
        script.write_text(f'#!/bin/sh\nexec {shlex.quote(found)} --no-sandbox "$@"\n', encoding="utf-8")
        script.chmod(0o700)
        return str(script)
    return found
