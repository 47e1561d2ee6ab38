"""Finds Java, Maven and Node, and installs one from conda-forge into the cache if it is missing or too old."""

import os
import re
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from skainet_parity.base.errors import ParityError
from skainet_parity.base.progress import announce
from skainet_parity.base.resources import cache_folder
from skainet_parity.kotlin.toolchain.processes import Processes

_CONDA_FOLDERS = ("bin", "Library/bin", "Library/lib/jvm/bin", "")


@dataclass(frozen=True)
class Need:
    command: str
    oldest: tuple[int, ...]
    package: str
    version_options: tuple[str, ...]
    version_pattern: str
    home_variable: str = ""


JAVA = Need("java", (17,), "openjdk 25.*", ("-XshowSettings:properties", "-version"), r'version "([\d.]+)', "JAVA_HOME")
JAVA_FOR_RELEASES = replace(JAVA, oldest=(21,))
MAVEN = Need("mvn", (3, 6, 3), "maven 3.9.*", ("--batch-mode", "--version"), r"Apache Maven ([\d.]+)")
NODE = Need("node", (20,), "nodejs >=24.4,<25", ("--version",), r"v([\d.]+)")
NODE_FOR_WASM = replace(NODE, oldest=(24, 4))  # Kotlin's WASI loader calls `finalizeBindings`.


@dataclass(frozen=True)
class Program:
    path: Path
    version: str
    description: str
    """All that the program printed about itself."""


def provide(need: Need, processes: Processes, environment: Mapping[str, str] | None = None) -> Program:
    home = os.environ.get(need.home_variable)
    for search_path in [*([str(Path(home, "bin"))] if home else []), None]:
        if program := _usable(need, search_path, processes, environment):
            return program
    prefix = _installed(need, processes)
    if program := _usable(need, _search_path(prefix), processes, environment):
        return program
    raise ParityError(f"{prefix}: the {need.command} installed here does not run. Delete this folder and try again.")


def _usable(
    need: Need, search_path: str | None, processes: Processes, environment: Mapping[str, str] | None
) -> Program | None:
    if not (path := shutil.which(need.command, path=search_path)):
        return None
    try:
        status, output = processes.run([path, *need.version_options], env=environment)
    except OSError:
        return None
    found = re.search(need.version_pattern, output)
    if status or not found or tuple(map(int, re.findall(r"\d+", found[1]))) < need.oldest:
        return None
    return Program(Path(path).absolute(), found[1], output)


def _search_path(prefix: Path) -> str:
    return os.pathsep.join(str(prefix / folder) for folder in _CONDA_FOLDERS)


def _installed(need: Need, processes: Processes) -> Path:
    """A conda prefix cannot be renamed, so it is made in place, under a lock, and marked when whole."""
    prefix = cache_folder() / "programs" / re.sub(r"\W+", "-", need.package).strip("-")
    whole = prefix / "installed"
    if whole.exists():
        return prefix
    from filelock import FileLock

    prefix.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(prefix.with_suffix(".lock")):
        if not whole.exists():
            wanted = f"{need.command} {'.'.join(map(str, need.oldest))} or newer"
            announce(f"Found no {wanted}: installing {need.package} from conda-forge into {prefix}")
            shutil.rmtree(prefix, ignore_errors=True)
            try:
                _install(need.package, prefix)
            except Exception as error:  # py-rattler's errors share no base class.
                raise ParityError(
                    f"Could not install {need.package}: {error}\nPut {wanted} on PATH, or go online."
                ) from None
            if need.command == JAVA.command:
                _share_system_trust(prefix, processes)
            whole.touch()
    return prefix


def _share_system_trust(prefix: Path, processes: Processes) -> None:
    """conda-forge's JDK knows only public authorities, so Maven would fail behind a company's proxy or mirror."""
    import ssl

    authorities = ssl.create_default_context().get_ca_certs(binary_form=True)
    bundle = prefix / "system-authorities.pem"
    bundle.write_text("".join(map(ssl.DER_cert_to_PEM_cert, authorities)), encoding="ascii")
    java = shutil.which(JAVA.command, path=_search_path(prefix)) or JAVA.command
    status, log = processes.run([java, Path(__file__).with_name("helpers") / "TrustStore.java", bundle])
    if status:
        raise ParityError(f"{prefix}: the Java installed here does not run:\n{log}")


def _install(package: str, prefix: Path) -> None:
    import asyncio
    import sys

    import rattler

    async def install() -> None:
        downloads = cache_folder() / "conda"
        records = await rattler.solve(
            ["conda-forge"],
            [package],
            gateway=rattler.Gateway(cache_dir=downloads),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, prefix, cache_dir=downloads, show_progress=sys.stderr.isatty())

    asyncio.run(install())
