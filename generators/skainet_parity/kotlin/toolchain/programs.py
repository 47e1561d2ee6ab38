"""Finds Java, Maven and Node, and installs one into the cache if it is missing or too old."""

import os
import re
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from skainet_parity.base.errors import ParityError
from skainet_parity.kotlin.toolchain import conda
from skainet_parity.kotlin.toolchain.cache import scratch
from skainet_parity.kotlin.toolchain.processes import CannotStartError, Processes

_CONDA_FOLDERS = ("bin", "Library/bin", "Library/lib/jvm/bin", "")
_MACOS_PLACEHOLDER = "Unable to locate a Java Runtime"  # What /usr/bin/java says where no Java is installed.


@dataclass(frozen=True)
class Need:
    command: str
    oldest: tuple[int, ...]
    package: str
    version_options: tuple[str, ...]
    version_pattern: str
    home_variable: str = ""


_JAVA_OPTIONS = ("-Dsun.stderr.encoding=UTF-8", "-Dstderr.encoding=UTF-8", "-XshowSettings:properties", "-version")
JAVA = Need("java", (17,), "openjdk 25.*", _JAVA_OPTIONS, r'version "([\d.]+)', "JAVA_HOME")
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
    """The user's own if it will do. One that cannot start is an error: another would most likely fail alike."""
    home = os.environ.get(need.home_variable)
    own = [launcher(need.command, [Path(home, "bin")] if home else []), launcher(need.command, os.get_exec_path())]
    reason = f"Found no {need.command} {'.'.join(map(str, need.oldest))} or newer"
    failures = []
    for path in filter(None, dict.fromkeys(own)):
        try:
            program = _started(path, need, processes, environment)
        except CannotStartError as failure:
            if _MACOS_PLACEHOLDER not in str(failure):
                failures.append(failure)
            continue
        if tuple(map(int, re.findall(r"\d+", program.version))) >= need.oldest:
            return program
        reason += f" ({path} is {program.version})"
    if failures and not conda.prefix_of([need.package]).exists():
        raise failures[0]
    finish = partial(_share_system_trust, processes) if need.command == JAVA.command else None
    prefix = conda.install([need.package], reason, finish)
    try:
        return _started(_installed_launcher(need, prefix), need, processes, environment)
    except CannotStartError as failure:
        raise (failures or [failure])[0] from None


def launcher(command: str, folders: Iterable[str | Path]) -> Path | None:
    """Unlike `shutil.which`, it never takes the shell script that lies beside a Windows launcher."""
    suffixes = (".exe", ".cmd", ".bat") if sys.platform == "win32" else ("",)
    paths = (Path(folder, command + suffix).absolute() for folder in folders if folder for suffix in suffixes)
    # os.path.isfile, because Path.is_file raises for a folder that we may not enter.
    return next((path for path in paths if os.path.isfile(path) and os.access(path, os.X_OK)), None)  # noqa: PTH113


def _installed_launcher(need: Need, prefix: Path) -> Path:
    if path := launcher(need.command, [prefix / folder for folder in _CONDA_FOLDERS]):
        return path
    raise ParityError(f"{prefix}: holds no {need.command} that may be run. Does this file system forbid programs?")


def _started(path: Path, need: Need, processes: Processes, environment: Mapping[str, str] | None) -> Program:
    with scratch() as folder:  # A JVM that fails leaves a crash report in its working folder.
        status, output = processes.run([path, *need.version_options], env=environment, cwd=folder)
    found = re.search(need.version_pattern, output)
    if status or not found:
        raise CannotStartError(path, f"{output.strip()}\nAsked for its version, it ended with status {status}.")
    return Program(path, found[1], output)


def _share_system_trust(processes: Processes, prefix: Path) -> None:
    """conda-forge's JDK knows only public authorities, so Maven would fail behind a company's proxy or mirror."""
    import ssl

    authorities = ssl.create_default_context().get_ca_certs(binary_form=True)
    bundle = prefix / "system-authorities.pem"
    bundle.write_text("".join(map(ssl.DER_cert_to_PEM_cert, authorities)), encoding="ascii")
    java = _installed_launcher(JAVA, prefix)
    status, log = processes.run([java, Path(__file__).with_name("helpers") / "TrustStore.java", bundle], cwd=prefix)
    if status:
        raise CannotStartError(java, log)
