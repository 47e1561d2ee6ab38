"""The pinned Kotlin toolchain. Each part is fetched on first use, and then works offline."""

import os
import re
import shutil
import threading
import zipfile
import zlib
from collections.abc import Callable, Collection, Sequence
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from types import TracebackType

from skainet_parity.base.progress import announce
from skainet_parity.kotlin.toolchain import native, programs
from skainet_parity.kotlin.toolchain.cache import cached, content_digest, digest, prune, scratch
from skainet_parity.kotlin.toolchain.compiler import (
    COMPILER_JVM_OPTIONS,
    JS_COMPILER,
    JVM_COMPILER,
    NATIVE_COMPILER,
    WASM_COMPILER,
    Compiler,
    Reply,
    Setup,
    classpath,
)
from skainet_parity.kotlin.toolchain.maven import Artifact, DamagedDownloadError, Maven
from skainet_parity.kotlin.toolchain.processes import CannotStartError, Command, Processes
from skainet_parity.kotlin.toolchain.resident import Residents
from skainet_parity.kotlin.toolchain.seals import sealed_files

KOTLIN_VERSION = "2.4.10"
KOTLIN_GROUP = "org.jetbrains.kotlin"
_HELPER_SOURCES = sorted(Path(__file__).with_name("helpers").glob("*.kt"))


def _kotlin(name: str, type_: str = "jar", transitive: bool = True) -> Artifact:
    return Artifact(KOTLIN_GROUP, name, KOTLIN_VERSION, type_, transitive)


def _klibs(*names: str) -> list[Artifact]:
    return [_kotlin(f"kotlin-{name}", "klib", transitive=False) for name in names]


_TEST_LIBRARIES = {
    "jvm": [_kotlin("kotlin-test-junit"), Artifact("junit", "junit", "4.13.2")],
    "js": _klibs("stdlib-js", "test-js", "dom-api-compat"),
    "wasm-js": _klibs("stdlib-wasm-js", "test-wasm-js"),
    "wasm-wasi": _klibs("stdlib-wasm-wasi", "test-wasm-wasi"),
}
COMPILERS = {
    "jvm": JVM_COMPILER,
    "js": JS_COMPILER,
    "wasm-js": WASM_COMPILER,
    "wasm-wasi": WASM_COMPILER,
    "native": NATIVE_COMPILER,
}
NODE_TARGETS = ("js", "wasm-js", "wasm-wasi")


class Toolchain:
    """Use it in a `with` block, which ends every process that it started.

    With `watching`, builds keep what makes the next one quicker, at some cost to the first.
    """

    def __init__(self, targets: Sequence[str], for_release: bool = False, watching: bool = False) -> None:
        self.targets = list(targets)
        self.watching = watching
        self.processes = Processes()
        self._java_need = programs.JAVA_FOR_RELEASES if for_release else programs.JAVA
        self._servers: dict[str, Compiler] = {}
        self._residents: dict[str, Residents] = {}
        self._resources = ExitStack()
        self._lock = threading.RLock()

    def __enter__(self) -> "Toolchain":
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None) -> None:
        with self._resources:
            try:
                if self._servers and kind is None:
                    for server in self._servers.values():
                        server.finish()
                    prune()
            finally:
                self.processes.close()

    @cached_property
    def java(self) -> programs.Program:
        return programs.provide(self._java_need, self.processes)

    @cached_property
    def node(self) -> programs.Program:
        wasm = any(target.startswith("wasm") for target in self.targets)
        return programs.provide(programs.NODE_FOR_WASM if wasm else programs.NODE, self.processes)

    @property
    def java_environment(self) -> dict[str, str]:
        """For Maven, which keeps the user's Java even where a release needs a newer one."""
        java = self.java if self._java_need is programs.JAVA else programs.provide(programs.JAVA, self.processes)
        home = re.search(r"java\.home = (.+)", java.description)
        return dict(os.environ) | ({"JAVA_HOME": home[1].strip()} if home else {})

    @cached_property
    def maven(self) -> Maven:
        environment = self.java_environment
        return Maven(programs.provide(programs.MAVEN, self.processes, environment), environment, self.processes)

    def fetch(self, name: str, artifacts: Sequence[Artifact]) -> list[Path]:
        """Copies of the artifacts and their dependencies, in the cache."""

        def copy_into(draft: Path) -> None:
            announce(f"Fetching {name} through Maven (first use only)")
            for file in self.maven.files(artifacts):
                if file.suffix in (".jar", ".klib"):
                    _check_archive(file)
                    shutil.copyfile(file, draft / file.name)

        return sealed_files(cached(f"libraries/{artifacts[0].name}-{digest(repr(list(artifacts)))[:12]}", copy_into))

    def test_libraries(self, target: str) -> list[Path]:
        if target == "native":  # Its compiler brings them.
            return []
        return self.fetch(f"the Kotlin {KOTLIN_VERSION} libraries for {target}", _TEST_LIBRARIES[target])

    @cached_property
    def compiler_jars(self) -> list[Path]:
        artifacts = [_kotlin("kotlin-compiler-embeddable"), _kotlin("jvm-abi-gen", transitive=False)]
        return self.fetch(f"the Kotlin {KOTLIN_VERSION} compiler (65 MB)", artifacts)

    @cached_property
    def abi_plugin(self) -> Path:
        return next(jar for jar in self.compiler_jars if jar.name.startswith("jvm-abi-gen"))

    @cached_property
    def native_home(self) -> Path:
        return native.provide(_kotlin("kotlin-native-prebuilt", transitive=False), lambda: self.maven)

    @cached_property
    def helpers(self) -> Path:
        """A jar of our compile server and JUnit runner."""

        def compile_into(draft: Path) -> None:
            libraries = classpath([*self.test_libraries("jvm"), *self.compiler_jars])
            announce("Building the compile server (first use only)")
            java = [self.java.path, *COMPILER_JVM_OPTIONS, "-cp", classpath(self.compiler_jars), JVM_COMPILER]
            options = ["-no-stdlib", "-no-reflect", "-cp", libraries, "-d", draft / "helpers.jar"]
            status, log = self.processes.run([*java, *options, *_HELPER_SOURCES], cwd=draft)  # type: ignore[list-item]
            if status:
                raise CannotStartError(
                    self.java.path, f"{log}\nRunning the Kotlin compiler, it ended with status {status}."
                )

        key = digest(KOTLIN_VERSION, content_digest(*_HELPER_SOURCES))
        return cached(f"libraries/helpers-{key[:12]}", compile_into) / "helpers.jar"

    def prepare(self) -> dict[str, str]:
        """Fetch what the targets need, one download at a time. Returns the tools' versions."""
        versions = {"Kotlin": KOTLIN_VERSION, "Java": self.java.version}
        if any(target in NODE_TARGETS for target in self.targets):
            versions["Node"] = self.node.version
        for target in self.targets:
            self.test_libraries(target)
        _ = self.abi_plugin, self.helpers, "native" in self.targets and self.native_home
        return versions

    @property
    def has_compiled(self) -> bool:
        return bool(self._servers)

    def compile(self, target: str, arguments: Command) -> Reply:
        """A server starts on first use: a run that finds everything in the cache needs none."""
        if target == "native":
            server = self._server("native", self._native_setup, ())
        else:
            archived = {COMPILERS[each] for each in self.targets if each != "native"} | {JVM_COMPILER}
            server = self._server("light", lambda: Setup(self.java, [self.helpers, *self.compiler_jars]), archived)
        return server.compile(COMPILERS[target], arguments)

    def _native_setup(self) -> Setup:
        jars = [self.helpers, self.native_home / "konan/lib/kotlin-native-compiler-embeddable.jar"]
        return Setup(self.java, jars, [f"-Dkonan.home={self.native_home}", "-Dfile.encoding=UTF-8"])

    def _server(self, name: str, setup: Callable[[], Setup], archived: Collection[str]) -> Compiler:
        with self._lock:
            if name not in self._servers or self._servers[name].has_ended:
                self._servers[name] = Compiler(setup(), archived, self.processes)
                self._resources.callback(self._servers[name].close)
            return self._servers[name]

    def residents(self, command: Command) -> Residents:
        with self._lock:
            if (key := repr(command)) not in self._residents:
                self._residents[key] = Residents(command, self.processes)
                self._resources.callback(self._residents[key].close)
            return self._residents[key]

    @cached_property
    def workspace(self) -> Path:
        """A folder that lasts as long as this toolchain."""
        return self._resources.enter_context(scratch())


def _check_archive(file: Path) -> None:
    try:
        with zipfile.ZipFile(file) as archive:
            if wrong := archive.testzip():
                raise zipfile.BadZipFile(f"wrong checksum of {wrong}")
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise DamagedDownloadError(file, error) from None
