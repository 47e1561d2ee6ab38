"""Compiles a port and tests for one target. Each build is cached under a digest of all its inputs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from skainet_parity.base.errors import ParityError
from skainet_parity.base.resources import shipped
from skainet_parity.kotlin.emit.kotlin import Sources
from skainet_parity.kotlin.toolchain.cache import cached, content_digest, digest, scratch
from skainet_parity.kotlin.toolchain.compiler import JS_COMPILER, JVM_COMPILER, WASM_COMPILER, classpath
from skainet_parity.kotlin.toolchain.processes import Command
from skainet_parity.kotlin.toolchain.toolchain import KOTLIN_VERSION, Toolchain
from skainet_parity.kotlin.verify.ports import Port, read_sources

_MESSAGE_LINES = 40
_NODE_RUNNER = Path(__file__).with_name("node_runner.mjs")


@dataclass(frozen=True)
class Built:
    """A command that runs the tests. It takes two files: the test classes, and the tests to leave out."""

    command: Command
    classpath: Sequence[Path] = ()


def build(port: Port, tests: Sources, target: str, toolchain: Toolchain) -> Built:
    builder = _Builder(port, target, toolchain)
    return builder.for_jvm(tests) if target == "jvm" else builder.for_node(tests)


class _Builder:
    def __init__(self, port: Port, target: str, toolchain: Toolchain) -> None:
        self._port = port
        self._target = target
        self._toolchain = toolchain
        self._release = port.libraries.get(target, [])
        self._libraries = [*self._release, *toolchain.test_libraries(target)]
        host = read_sources(shipped("reference/kotlin/host"))
        self._under_test = {"host": host, "port": port.sources} if port.sources else {}

    def for_jvm(self, tests: Sources) -> Built:
        """The tests depend on the port's ABI alone, so an edit inside a function recompiles only the port."""
        interface: list[Path] = []
        implementation: list[Path] = []
        if self._under_test:
            port = self._cached(self._under_test, "", self._compile_port)
            interface, implementation = [port / "abi"], [port / "classes"]

        def compile_tests(sources: Path, draft: Path) -> None:
            friends = [f"-Xfriend-paths={path}" for path in interface]
            self._compile_jvm(sources, "tests", draft / "tests.jar", [*interface, *self._libraries], friends)

        compiled = self._cached({"tests": tests}, content_digest(*interface), compile_tests)
        entries = [compiled / "tests.jar", *implementation, *self._libraries]
        # SKaiNET's own tests run with these.
        vectors = ["--enable-preview", "--add-modules", "jdk.incubator.vector"] if self._release else []
        options = [
            "-XX:+UseSerialGC",
            "-XX:-UsePerfData",
            *vectors,
            "-cp",
            classpath([*entries, self._toolchain.helpers]),
        ]
        return Built([self._toolchain.java.path, *options, "parity.JUnitRunner"], entries)

    def for_node(self, tests: Sources) -> Built:
        compiled = self._cached(self._under_test | {"tests": tests}, "", self._compile_and_link)
        module = compiled / ("tests.cjs" if self._target == "js" else "tests.mjs")
        return Built([self._toolchain.node.path, "--no-warnings", _NODE_RUNNER, module])

    def _compile_port(self, sources: Path, draft: Path) -> None:
        plugin = f"-Xplugin={self._toolchain.abi_plugin}"
        abi = [plugin, "-P", f"plugin:org.jetbrains.kotlin.jvm.abi:outputDir={draft / 'abi'}"]
        self._compile_jvm(sources, "port", draft / "classes", self._libraries, abi)

    def _compile_jvm(self, sources: Path, module: str, output: Path, libraries: list[Path], extra: list[str]) -> None:
        # Lambdas as classes load faster than the JVM can spin them.
        options = [
            "-no-stdlib",
            "-no-reflect",
            "-Xdisable-default-scripting-plugin",
            "-Xlambdas=class",
            "-module-name",
            module,
            "-jvm-target",
            self._jvm_target,
        ]
        self._compile(JVM_COMPILER, [*options, *extra, "-cp", classpath(libraries), "-d", output, sources], sources)

    @property
    def _jvm_target(self) -> str:
        return "21" if self._release else "1.8"

    def _compile_and_link(self, sources: Path, draft: Path) -> None:
        is_js = self._target == "js"
        compiler = JS_COMPILER if is_js else WASM_COMPILER
        options = ["-libraries", classpath(self._libraries), "-ir-output-name", "tests"]
        options += [] if is_js else [f"-Xwasm-target={self._target}"]
        with scratch() as klib:
            self._compile(compiler, [*options, "-Xir-produce-klib-file", "-ir-output-dir", klib, sources], sources)
            linking = ["-Xir-produce-js", f"-Xinclude={klib / 'tests.klib'}", "-main", "noCall"]
            self._compile(compiler, [*options, *linking, "-ir-output-dir", draft], sources)
        if is_js:  # Node would take `.js` for an ES module under a package.json that says so.
            (draft / "tests.js").rename(draft / "tests.cjs")

    def _cached(self, groups: dict[str, Sources], depends_on: str, make: Callable[[Path, Path], None]) -> Path:
        files = {Path(group, path): text for group, sources in groups.items() for path, text in sources.items()}

        def from_snapshot(draft: Path) -> None:
            with scratch() as folder:
                for path, text in files.items():
                    (folder / path).parent.mkdir(parents=True, exist_ok=True)
                    (folder / path).write_bytes(text.encode())
                make(folder, draft)

        # This file holds the compiler's options.
        setup = [
            KOTLIN_VERSION,
            self._toolchain.java.version,
            self._target,
            content_digest(Path(__file__), *self._release),
        ]
        key = digest(*setup, depends_on, *(part for path, text in files.items() for part in (str(path), text)))
        return cached(f"builds/{key}", from_snapshot)

    def _compile(self, compiler: str, arguments: Command, sources: Path) -> None:
        messages = self._toolchain.compiler.compile(compiler, ["-nowarn", *arguments])
        if messages is None:
            return
        lines = [self._located(line, sources) for line in messages.strip().splitlines()]
        errors = [line for line in lines if ": error:" in line]
        only_internals = errors and all(line.startswith("tests/sk/ainet/lang/") for line in errors)
        more = [f"... and {len(lines) - _MESSAGE_LINES} more lines"] * (len(lines) > _MESSAGE_LINES)
        hint = ["Only the tests of internals fail to compile. --public-only leaves them out."] * bool(only_internals)
        head = f"The tests of {self._port.name} do not compile for {self._target}:"
        raise ParityError("\n".join([head, *lines[:_MESSAGE_LINES], *more, *hint]))

    def _located(self, line: str, sources: Path) -> str:
        """Name the user's file, not our snapshot of it."""
        _, found, rest = line.replace("\\", "/").partition(f"{sources.name}/")
        if not found:
            return line
        return f"{self._port.folder}/{rest.removeprefix('port/')}" if rest.startswith("port/") else rest
