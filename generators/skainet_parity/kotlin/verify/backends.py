"""How each target compiles a module, and makes a program of the host, the port and the tests."""

import shutil
import sys
import threading
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from skainet_parity.base.errors import ParityError
from skainet_parity.kotlin.toolchain.cache import cached, content_digest, digest, discard
from skainet_parity.kotlin.toolchain.compiler import NO_COLLECTOR, Reply, classpath, without_commas
from skainet_parity.kotlin.toolchain.native import this_machine
from skainet_parity.kotlin.toolchain.processes import Command
from skainet_parity.kotlin.toolchain.toolchain import KOTLIN_VERSION, Toolchain
from skainet_parity.kotlin.verify.execute import Built

_NODE_RUNNER = Path(__file__).with_name("node_runner.mjs")
# The largest cases hold several tensors of 280 MB.
NODE_OPTIONS = ["--no-warnings", "--max-old-space-size=4096"]
RUNNER_JVM_OPTIONS = [*NO_COLLECTOR, "-XX:+UseSerialGC", "-XX:-UsePerfData", "-XX:MaxRAMPercentage=60"]
_VECTOR_OPTIONS = ["--enable-preview", "--add-modules", "jdk.incubator.vector"]  # As SKaiNET's own tests have.
_linking = {target: threading.Lock() for target in ("js", "wasm-js", "wasm-wasi")}


@dataclass(frozen=True)
class Module:
    code: Path
    interface: Path
    """What other modules are compiled against."""

    @property
    def key(self) -> str:
        """A digest of what it was compiled from."""
        return self.code.parent.name


class Backend(ABC):
    def __init__(self, target: str, release: Sequence[Path], toolchain: Toolchain) -> None:
        self.target = target
        self._release = release
        self._libraries = [*release, *toolchain.test_libraries(target)]
        self._toolchain = toolchain

    @cached_property
    def setup(self) -> str:
        """A digest of what every build depends on. This file holds the compiler's options."""
        return digest(KOTLIN_VERSION, self._toolchain.java.version, content_digest(Path(__file__), *self._release))

    @abstractmethod
    def compile(self, name: str, sources: Path, below: Sequence[Module], folder: Path) -> Reply:
        """Compile the module `name` into the folder. It sees the internals of the modules below it."""

    @abstractmethod
    def module(self, name: str, folder: Path) -> Module: ...

    @abstractmethod
    def program(self, modules: Sequence[Module], is_light: bool) -> Built:
        """The last module holds the tests. If their work is light, a quick link counts for more than a quick run."""

    def _run(self, *arguments: str | Path) -> Reply:
        return self._toolchain.compile(self.target, ["-nowarn", *arguments])

    def failure(self, doing: str, reply: Reply) -> ParityError:
        lines = reply.messages.strip().splitlines()[:40]
        return ParityError("\n".join([f"The Kotlin compiler failed to {doing} for {self.target}:", *lines]))


class Jvm(Backend):
    def compile(self, name: str, sources: Path, below: Sequence[Module], folder: Path) -> Reply:
        interfaces = [module.interface for module in below]
        options = ["-no-stdlib", "-no-reflect", "-Xdisable-default-scripting-plugin", "-module-name", name]
        options += ["-jvm-target", "21" if self._release else "1.8"]
        options += ["-Xlambdas=class"]  # They load faster than the JVM can spin them.
        options += [f"-Xfriend-paths={without_commas(path)}" for path in interfaces]
        if name != "tests":
            plugin = f"plugin:org.jetbrains.kotlin.jvm.abi:outputDir={without_commas(folder / 'abi.jar')}"
            options += [f"-Xplugin={without_commas(self._toolchain.abi_plugin)}", "-P", plugin]
        libraries = classpath([*interfaces, *self._libraries])
        return self._run(*options, "-cp", libraries, "-d", folder / f"{name}.jar", sources)

    def module(self, name: str, folder: Path) -> Module:
        code = folder / f"{name}.jar"
        return Module(code, code if name == "tests" else folder / "abi.jar")

    def program(self, modules: Sequence[Module], is_light: bool) -> Built:
        jars = [module.code for module in reversed(modules)]

        def runner(more: list[Path], *options: str) -> Command:
            options += (*RUNNER_JVM_OPTIONS, *(_VECTOR_OPTIONS if self._release else []))
            entries = classpath([*more, *self._libraries, self._toolchain.helpers])
            return [self._toolchain.java.path, *options, "-cp", entries, "parity.JUnitRunner"]

        # Classes that are loaded anew for each short run never repay the optimising JIT.
        staying = runner([], "-XX:TieredStopAtLevel=1")
        residents = self._toolchain.residents(staying) if self._toolchain.watching else None
        return Built(self.target, runner(jars), [*jars, *self._libraries], residents)


class _Klibs(Backend):
    """A klib holds no code of the klibs below it: inline functions too are only expanded when they are linked."""

    def module(self, name: str, folder: Path) -> Module:
        klib = folder / f"{name}.klib"
        return Module(klib, klib)

    def _as_common_code(self, name: str, sources: Path) -> list[str]:
        """Off the JVM, only common code may have annotations such as @JvmStatic, which SKaiNET's has."""
        return ["-Xmulti-platform", f"-Xcommon-sources={sources}"] if name == "port" else []

    def _link_key(self, modules: Sequence[Module], *more: str) -> str:
        return f"builds/{digest(self.setup, self.target, *(module.key for module in modules), *more)}"


class Web(_Klibs):
    """JS and Wasm, which run on Node."""

    def compile(self, name: str, sources: Path, below: Sequence[Module], folder: Path) -> Reply:
        klibs = [module.code for module in below]
        options = [*self._options(name, klibs, folder), f"-Xklib-relative-path-base={sources}"]
        options += [f"-Xfriend-modules={classpath(klibs)}"] if klibs else []
        return self._run(*options, *self._as_common_code(name, sources), "-Xir-produce-klib-file", sources)

    def program(self, modules: Sequence[Module], is_light: bool) -> Built:
        watching = self._toolchain.watching

        def link(draft: Path) -> None:
            reply = self._relink(modules, draft) if watching else self._link([each.code for each in modules], draft)
            if reply.exit_code != "OK":
                raise self.failure("link the tests", reply)
            if self.target == "js":  # Node would take `.js` for an ES module under a package.json that says so.
                (draft / "tests.js").rename(draft / "tests.cjs")

        # No other run takes a program that was linked incrementally.
        folder = cached(self._link_key(modules, self._toolchain.workspace.name if watching else ""), link)
        start = folder / ("tests.cjs" if self.target == "js" else "tests.mjs")
        return Built(self.target, [self._toolchain.node.path, *NODE_OPTIONS, _NODE_RUNNER, self.target, start])

    def _link(self, klibs: Sequence[Path], folder: Path, *more: str) -> Reply:
        options = self._options("tests", klibs[:-1], folder)
        return self._run(*options, "-Xir-produce-js", f"-Xinclude={klibs[-1]}", "-main", "noCall", *more)

    def _relink(self, modules: Sequence[Module], folder: Path) -> Reply:
        """The compiler lowers only the files that changed. It knows a klib by its path, so the paths stay."""
        place = self._toolchain.workspace / self.target
        with _linking[self.target]:
            state = place / content_digest(modules[-1].code)
            for _ in range(2):
                is_new = not state.exists()
                if is_new:
                    discard(place)
                    (state / "cache").mkdir(parents=True)
                klibs = [Path(shutil.copy(module.code, state)) for module in modules]
                reply = self._link(klibs, folder, f"-Xcache-directory={state / 'cache'}")
                if reply.exit_code != "OK":  # On Wasm it may fail when the port uses more of the standard library.
                    discard(place)
                if reply.exit_code == "OK" or is_new:
                    break
            return reply

    def _options(self, name: str, klibs: Sequence[Path], folder: Path) -> list[str]:
        options = ["-libraries", classpath([*self._libraries, *klibs]), "-ir-output-name", name]
        options += [] if self.target == "js" else [f"-Xwasm-target={self.target}"]
        return [*options, "-ir-output-dir", str(folder)]


class Native(_Klibs):
    def compile(self, name: str, sources: Path, below: Sequence[Module], folder: Path) -> Reply:
        klibs = [module.code for module in below]
        options = [*self._options(klibs), *(["-friend-modules", classpath(klibs)] if klibs else [])]
        options += self._as_common_code(name, sources)
        return self._run(*options, "-produce", "library", "-module-name", name, "-o", folder / name, sources)

    def program(self, modules: Sequence[Module], is_light: bool) -> Built:
        # The compiler brings the standard library as machine code, which an optimised program cannot use.
        compiled = self._toolchain.native_home / "klib/cache/linux_x64-gSTATIC-system"
        mode = f"-Xcache-directory={compiled}" if is_light and sys.platform == "linux" else "-opt"

        def link(draft: Path) -> None:
            options = [*self._options([module.code for module in modules[:-1]]), "-generate-test-runner", mode]
            reply = self._run(*options, f"-Xinclude={modules[-1].code.resolve()}", "-o", draft / "tests")
            if reply.exit_code != "OK":
                raise self.failure("link the tests", reply)

        folder = cached(self._link_key(modules, mode), link)
        return Built(self.target, [folder / f"tests{this_machine().program_suffix}"])

    def _options(self, klibs: Sequence[Path]) -> list[str]:
        libraries = [word for klib in [*self._libraries, *klibs] for word in ("-library", str(klib))]
        return ["-target", this_machine().konan_target, *libraries, *([] if self._release else ["-no-default-libs"])]


def backend_for(target: str, release: Sequence[Path], toolchain: Toolchain) -> Backend:
    kind = Jvm if target == "jvm" else Native if target == "native" else Web
    return kind(target, release, toolchain)
