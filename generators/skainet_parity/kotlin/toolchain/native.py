"""Kotlin/Native for this machine: the compiler through Maven and, on Linux, LLVM from conda-forge."""

import platform
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from skainet_parity.base.errors import ParityError
from skainet_parity.base.progress import announce
from skainet_parity.base.resources import cache_folder
from skainet_parity.kotlin.toolchain import conda
from skainet_parity.kotlin.toolchain.cache import cached, digest
from skainet_parity.kotlin.toolchain.maven import Artifact, DamagedDownloadError, Maven

# The compiler would fetch its own LLVM from its maker's site, which no mirror or proxy setting reaches.
_LLVM = ("llvm-tools 21.*", "clangxx 21.*", "lld 21.*", "sysroot_linux-64 2.17.*")
_TRIPLE = "x86_64-conda-linux-gnu"


class Machine(NamedTuple):
    classifier: str
    archive_type: str
    konan_target: str
    gradle_target: str
    """In lower case, it ends the names of a release's artifacts."""
    program_suffix: str = ".kexe"


_MACHINES = {
    ("linux", "x86_64"): Machine("linux-x86_64", "tar.gz", "linux_x64", "linuxX64"),
    ("darwin", "arm64"): Machine("macos-aarch64", "tar.gz", "macos_arm64", "macosArm64"),
    ("darwin", "x86_64"): Machine("macos-x86_64", "tar.gz", "macos_x64", "macosX64"),
    ("win32", "AMD64"): Machine("windows-x86_64", "zip", "mingw_x64", "mingwX64", ".exe"),
}


def this_machine() -> Machine:
    if machine := _MACHINES.get((sys.platform, platform.machine())):
        return machine
    raise ParityError(
        f"Kotlin/Native has no compiler for {sys.platform} on {platform.machine()}. Choose other targets with --target."
    )


def provide(compiler: Artifact, maven: Callable[[], Maven]) -> Path:
    """The compiler's home folder, which Gradle takes as `kotlin.native.home` too."""
    machine = this_machine()
    if "," in str(cache_folder().resolve()):
        raise ParityError(f"{cache_folder()}: Kotlin/Native takes no comma in a path. Set SKAINET_PARITY_CACHE.")
    artifact = compiler._replace(type=machine.archive_type, classifier=machine.classifier)
    settings = ""
    if sys.platform == "linux":
        settings = _settings(conda.install(_LLVM, "Kotlin/Native needs LLVM (240 MB, 1.1 GB on disk)"))

    def unpack_into(draft: Path) -> None:
        more = "" if settings else "; the compiler then downloads its own LLVM into ~/.konan, about 1 GB more"
        announce(f"Fetching Kotlin/Native {artifact.version} through Maven (about 220 MB{more})")
        (archive,) = maven().files([artifact])
        try:
            _unpack(archive, draft, machine)
        except (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError) as error:
            raise DamagedDownloadError(archive, error) from None
        (top,) = draft.iterdir()
        with (top.rename(draft / "home") / "konan/konan.properties").open("a", encoding="ascii") as properties:
            properties.write(settings)

    return cached(f"programs/kotlin-native-{digest(repr(artifact), settings)[:12]}", unpack_into) / "home"


def _unpack(archive: Path, folder: Path, machine: Machine) -> None:
    def is_wanted(name: str) -> bool:
        """Most of the archive serves other machines."""
        parts = PurePosixPath(name).parts[1:4]
        is_for_one = len(parts) == 3 and parts[:2] in (("klib", "platform"), ("konan", "targets"))
        return not is_for_one or parts[2] == machine.konan_target

    if machine.archive_type == "zip":
        with zipfile.ZipFile(archive) as zipped:
            zipped.extractall(folder, [name for name in zipped.namelist() if is_wanted(name)])
    else:
        with tarfile.open(archive) as tar:
            tar.extraction_filter = getattr(tarfile, "data_filter", None)  # Python has it from 3.11.4.
            tar.extractall(folder, (member for member in tar if is_wanted(member.name)))


def _settings(llvm: Path) -> str:
    (gcc,) = (llvm / "lib/gcc" / _TRIPLE).iterdir()
    values = {
        "dependencies": "",
        "llvmHome": llvm,
        "libffiDir": llvm,
        "gccToolchain": llvm,
        "targetToolchain": llvm / _TRIPLE,
        "targetSysRoot": llvm / _TRIPLE / "sysroot",
        "libGcc": f"../../lib/gcc/{_TRIPLE}/{gcc.name}",
        "crtFilesLocation": "usr/lib64",
    }
    lines = [f"{key}.linux_x64={_escaped(str(value))}" for key, value in values.items()]
    return "\n".join(["", "airplaneMode=true", *lines, ""])


def _escaped(text: str) -> str:
    """As a Java properties file wants it."""
    units = memoryview(text.encode("utf-16")[2:]).cast("H")
    return "".join(chr(unit) if 32 <= unit < 127 and chr(unit) != "\\" else f"\\u{unit:04x}" for unit in units)
