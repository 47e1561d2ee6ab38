"""What is under test: Kotlin sources over the light tensor host, or a published release."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from skainet_parity.base.errors import ParityError
from skainet_parity.base.progress import announce
from skainet_parity.base.resources import shipped
from skainet_parity.kotlin.emit.kotlin import Sources
from skainet_parity.kotlin.emit.placement import LANG_CORE, METRIC_SOURCES
from skainet_parity.kotlin.toolchain import native
from skainet_parity.kotlin.toolchain.maven import Artifact, Maven, UnresolvedError
from skainet_parity.kotlin.toolchain.toolchain import KOTLIN_GROUP

RELEASE_PREFIX = "maven:"
_GROUP = "sk.ainet.core"
_MODULES = ("skainet-lang-core", "skainet-backend-cpu")
_LIGHT_HOST = "Tensors came from the light host, not from SKaiNET."
_BUNDLED = "reference/kotlin/port"


@dataclass(frozen=True)
class Port:
    name: str
    notes: list[str]
    folder: Path | None = None
    sources: Sources = field(default_factory=dict)
    """Read once, so that a build's key and its input cannot differ."""
    libraries: dict[str, list[Path]] = field(default_factory=dict)
    """A release's files, for each target that it was published for."""

    @property
    def is_bundled(self) -> bool:
        return self.folder == shipped(_BUNDLED).absolute()

    def has(self, target: str) -> bool:
        return bool(self.sources) or target in self.libraries


def source_port(path: Path | None) -> Port:
    if path is None:
        name, folder = "the bundled Kotlin port, which is not SKaiNET", shipped(_BUNDLED)
    elif (path / LANG_CORE).is_dir():
        name, folder = (
            f"the metric sources of the SKaiNET checkout {path if path.name else path.resolve()}",
            path / METRIC_SOURCES,
        )
    else:
        name, folder = f"the Kotlin sources in {path}", path
    if not (sources := read_sources(folder)):
        raise ParityError(
            f"{folder}: found no .kt files. A port is a folder of them, a SKaiNET checkout, or maven:VERSION."
        )
    return Port(name, [_LIGHT_HOST], folder.absolute(), sources)


def source_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*.kt") if path.is_file() and not path.name.startswith("."))


def read_sources(folder: Path) -> Sources:
    # As the compiler does, take bytes that are not UTF-8 for unknown characters.
    return {
        PurePosixPath(path.relative_to(folder).as_posix()): path.read_text("utf-8-sig", "replace")
        for path in source_files(folder)
    }


def release_version(port: str | None) -> str | None:
    """Of a `--port` that names a release."""
    return port.removeprefix(RELEASE_PREFIX) if port and port.startswith(RELEASE_PREFIX) else None


def release_port(version: str, targets: Sequence[str], all_required: bool, maven: Maven) -> Port:
    """Resolved on each run, because a snapshot or a local publication may have changed."""
    if not re.fullmatch(r"\w[\w.+-]*", version, re.ASCII):
        raise ParityError(f"{RELEASE_PREFIX}{version}: not a version. Write it as in {RELEASE_PREFIX}0.65.0.")
    libraries, notes = {}, ["Tensors came from the release's own DirectCpuExecutionContext."]
    for target in dict.fromkeys(["jvm", *targets]):  # The survey of its names needs the jars.
        suffix = native.this_machine().gradle_target.lower() if target == "native" else target
        roots = [Artifact(_GROUP, f"{module}-{suffix}", version) for module in _MODULES]
        announce(f"Resolving {_GROUP} {version} for {target} through Maven")
        try:
            libraries[target] = maven.files(roots) if target == "jvm" else _klibs(roots, maven)
        except UnresolvedError as error:
            if all_required or target == "jvm" or error.absent.isdisjoint(f"{r.group}:{r.name}" for r in roots):
                raise
            notes.append(f"Nothing ran on {target}: this release has no klibs for it.")
    return Port(f"the published artifacts {_GROUP}:{' and '.join(_MODULES)} {version}", notes, libraries=libraries)


def _klibs(roots: list[Artifact], maven: Maven) -> list[Path]:
    """Kotlin's own libraries are left out, because they must match the pinned compiler."""
    pinned = ("kotlin-stdlib", "kotlin-test", "kotlin-dom-api-compat", "annotations")
    graph = [a for a in maven.graph(roots) if not (KOTLIN_GROUP.startswith(a.group) and a.name.startswith(pinned))]
    return maven.files([artifact._replace(type="klib", transitive=False) for artifact in graph])
