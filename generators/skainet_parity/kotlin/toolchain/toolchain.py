"""The pinned Kotlin toolchain. Each part is fetched on first use, and then works offline."""

import os
import re
import shutil
import threading
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from types import TracebackType

from skainet_parity.base.errors import ParityError
from skainet_parity.base.progress import announce
from skainet_parity.kotlin.toolchain import programs
from skainet_parity.kotlin.toolchain.cache import cached, content_digest, digest, prune_builds
from skainet_parity.kotlin.toolchain.compiler import COMPILER_JVM_OPTIONS, JVM_COMPILER, Compiler, classpath
from skainet_parity.kotlin.toolchain.maven import Artifact, Maven
from skainet_parity.kotlin.toolchain.processes import Processes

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


class Toolchain:
    """Use it in a `with` block, which ends every process that it started."""

    def __init__(self, targets: Sequence[str], for_release: bool = False) -> None:
        self.targets = list(targets)
        self.processes = Processes()
        self._java_need = programs.JAVA_FOR_RELEASES if for_release else programs.JAVA
        self._compiler: Compiler | None = None
        self._lock = threading.Lock()

    def __enter__(self) -> "Toolchain":
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None) -> None:
        try:
            if self._compiler and kind is None:
                self._compiler.finish()
                prune_builds()
        finally:
            self.processes.close()
            if self._compiler:
                self._compiler.close()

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
        home = re.search(r"java\.home = (.+)", programs.provide(programs.JAVA, self.processes).description)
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
                shutil.copyfile(file, draft / file.name)

        folder = cached(f"libraries/{digest(repr(list(artifacts)))}", copy_into)
        return sorted(file for file in folder.iterdir() if file.suffix in (".jar", ".klib"))

    def test_libraries(self, target: str) -> list[Path]:
        return self.fetch(f"the Kotlin {KOTLIN_VERSION} libraries for {target}", _TEST_LIBRARIES[target])

    @cached_property
    def compiler_jars(self) -> list[Path]:
        artifacts = [_kotlin("kotlin-compiler-embeddable"), _kotlin("jvm-abi-gen", transitive=False)]
        return self.fetch(f"the Kotlin {KOTLIN_VERSION} compiler (65 MB)", artifacts)

    @cached_property
    def abi_plugin(self) -> Path:
        return next(jar for jar in self.compiler_jars if jar.name.startswith("jvm-abi-gen"))

    @cached_property
    def helpers(self) -> Path:
        """A jar of our compile server and JUnit runner."""

        def compile_into(draft: Path) -> None:
            libraries = classpath([*self.test_libraries("jvm"), *self.compiler_jars])
            announce("Building the compile server (first use only)")
            java = [self.java.path, *COMPILER_JVM_OPTIONS, "-cp", classpath(self.compiler_jars), JVM_COMPILER]
            options = ["-no-stdlib", "-no-reflect", "-cp", libraries, "-d", draft / "helpers.jar"]
            status, log = self.processes.run([*java, *options, *_HELPER_SOURCES])  # type: ignore[list-item]
            if status:
                raise ParityError(f"The Kotlin compiler does not run on {self.java.path}:\n{log}")

        key = digest(KOTLIN_VERSION, content_digest(*_HELPER_SOURCES))
        return cached(f"libraries/{key}", compile_into) / "helpers.jar"

    def prepare(self) -> dict[str, str]:
        """Fetch what the targets need, one download at a time. Returns the tools' versions."""
        versions = {"Kotlin": KOTLIN_VERSION, "Java": self.java.version}
        if self.targets != ["jvm"]:
            versions["Node"] = self.node.version
        for target in self.targets:
            self.test_libraries(target)
        _ = self.abi_plugin, self.helpers
        return versions

    @property
    def has_compiled(self) -> bool:
        return self._compiler is not None

    @property
    def compiler(self) -> Compiler:
        """Started on first use: a run that finds everything in the cache needs none."""
        with self._lock:
            if self._compiler is None:
                jars = [self.helpers, *(jar for jar in self.compiler_jars if jar != self.abi_plugin)]
                self._compiler = Compiler(self.java, jars, self.targets, self.processes)
            return self._compiler
