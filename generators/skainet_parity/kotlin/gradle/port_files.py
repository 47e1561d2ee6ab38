"""What a checkout says about a build's results: which tests were generated, and whether its sources changed since."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from skainet_parity.base.errors import ParityError
from skainet_parity.base.files import carries, mark_for
from skainet_parity.kotlin.emit.placement import LANG_CORE, METRIC_SOURCES
from skainet_parity.kotlin.gradle.modules import MODULES
from skainet_parity.kotlin.gradle.task_folders import TaskFolder

_PACKAGE = Path(*METRIC_SOURCES.relative_to(LANG_CORE).parts[3:])


@dataclass(frozen=True)
class PortFiles:
    folder: Path
    sources: list[Path]
    generated_classes: set[str] | None
    """None unless the folder is a checkout with generated tests."""

    @cached_property
    def newest(self) -> Path:
        return max(self.sources, key=lambda path: path.stat().st_mtime)

    def changed_after(self, result_file: Path) -> bool:
        """By the file's time and not the one in it, since Gradle's cache restores old results that still hold."""
        return self.newest.stat().st_mtime > result_file.stat().st_mtime


def port_files(port: Path | None, folders: Iterable[TaskFolder]) -> PortFiles | None:
    """Those of `port`, else of the checkout or the module that the results are in."""
    if port:
        if found := _in_checkout(port) or _among(port, port.rglob("*.kt")):
            return found
        raise ParityError(f"{port}: found no .kt files. --port is a folder of them, or a SKaiNET checkout.")
    for folder in folders:
        if found := next(filter(None, map(_in_checkout, folder.path.parents)), None):
            return found
        if folder.module and (found := _among(folder.module, folder.module.glob("src/*[mM]ain/**/*.kt"))):
            return found
    return None


def _in_checkout(folder: Path) -> PortFiles | None:
    if not (folder / METRIC_SOURCES).is_dir():
        return None
    tests = [path for module in MODULES for path in (folder / module).glob("src/*Test/**/*Parity*.kt")]
    generated = {path.stem for path in tests if carries(path, mark_for(path.name))}
    return _among(folder, (folder / LANG_CORE).glob(f"src/*Main/kotlin/{_PACKAGE.as_posix()}/**/*.kt"), generated)


def _among(folder: Path, paths: Iterable[Path], generated: set[str] | None = None) -> PortFiles | None:
    sources = [path for path in paths if path.is_file() and not path.name.startswith(".")]
    return PortFiles(folder, sources, generated or None) if sources else None
