"""Compiles the host, a port and tests, each as a module that is cached under a digest of its inputs.

Of the port, the tests' inputs hold only the ABI that they can reach, so most edits recompile nothing but the port.
"""

import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath

from skainet_parity.base.errors import ParityError
from skainet_parity.base.resources import shipped
from skainet_parity.kotlin.emit.kotlin import Sources
from skainet_parity.kotlin.toolchain.cache import cached, digest, find, scratch
from skainet_parity.kotlin.toolchain.toolchain import Toolchain
from skainet_parity.kotlin.verify.abi import abi_digest
from skainet_parity.kotlin.verify.backends import Module, backend_for
from skainet_parity.kotlin.verify.diagnostics import CompileError, Diagnostic, errors_in
from skainet_parity.kotlin.verify.execute import Built
from skainet_parity.kotlin.verify.ports import Port, read_sources

__all__ = ["Built", "CompileError", "Diagnostic", "build", "is_built", "jvm_classes", "probe", "warm_up"]

_ERRORS = "errors.txt"


def build(port: Port, tests: Sources, target: str, toolchain: Toolchain, is_light: bool = False) -> Built:
    stack = _Stack(port, target, toolchain)
    stack.add("tests", tests)
    return stack.backend.program(stack.modules, is_light)


def is_built(port: Port, tests: Sources, target: str, toolchain: Toolchain) -> bool:
    """Whether these tests are compiled already, against the port's present ABI."""
    return find(_Stack(port, target, toolchain).entry("tests", tests)) is not None


def probe(port: Port, probes: Sources, target: str, toolchain: Toolchain) -> list[Diagnostic]:
    """The errors in code that calls the port. Errors in the port itself are raised."""
    stack = _Stack(port, target, toolchain)
    try:
        if probes:
            stack.add("tests", probes)
    except CompileError as error:
        return error.diagnostics
    return []


def jvm_classes(port: Port, toolchain: Toolchain) -> list[Path]:
    """The jars that hold the port's classes, private members and all."""
    return [_Stack(port, "jvm", toolchain).modules[-1].code] if port.sources else port.libraries["jvm"]


def warm_up(port: Port, toolchain: Toolchain) -> None:
    """If all came from the cache, load the compiler now, so that the first edit does not wait for it."""
    if not toolchain.has_compiled:
        nonce = {PurePosixPath("WarmUp.kt"): f"// {time.time_ns()}"}
        with suppress(ParityError):
            _Stack(replace(port, sources=port.sources | nonce), "jvm", toolchain)


class _Stack:
    """The modules of one target. It starts with the host and the port, or with none for a release."""

    def __init__(self, port: Port, target: str, toolchain: Toolchain) -> None:
        self._port = port
        self._toolchain = toolchain
        self.backend = backend_for(target, port.libraries.get(target, []), toolchain)
        self.modules: list[Module] = []
        if port.sources:
            self.add("host", read_sources(shipped("reference/kotlin/host")))
            self.add("port", port.sources)

    def entry(self, name: str, sources: Sources) -> str:
        below = [module.key for module in self.modules]
        if name == "tests" and self._port.sources:
            on_jvm = self if self.backend.target == "jvm" else _Stack(self._port, "jvm", self._toolchain)
            below[-1] = abi_digest(on_jvm.modules[-1].interface, sources)
        files = [part for path, text in sources.items() for part in (str(path), text)]
        return f"builds/{digest(self.backend.setup, self.backend.target, name, *below, *files)}"

    def add(self, name: str, sources: Sources) -> None:
        """Errors in the sources are cached too, since a probe is there to have some."""
        # Java cannot open a file whose name is not valid text.
        paths = {
            f"{name}/{path}".encode(errors="backslashreplace").decode().replace("\\", "_"): path for path in sources
        }

        def compile_into(draft: Path) -> None:
            with scratch() as snapshot:
                for copy, path in paths.items():
                    (snapshot / copy).parent.mkdir(parents=True, exist_ok=True)
                    (snapshot / copy).write_bytes(sources[path].encode())
                reply = self.backend.compile(name, snapshot / name, self.modules, draft)
            if reply.exit_code == "COMPILATION_ERROR" and errors_in(reply.messages, name, paths):
                (draft / _ERRORS).write_text(reply.messages, encoding="utf-8")
            elif reply.exit_code != "OK":
                raise self.backend.failure(f"compile the {name}", reply)

        folder = cached(self.entry(name, sources), compile_into)
        if (folder / _ERRORS).exists():
            errors = errors_in((folder / _ERRORS).read_text(encoding="utf-8"), name, paths)
            raise CompileError(self._port, self.backend.target, errors)
        self.modules.append(self.backend.module(name, folder))
