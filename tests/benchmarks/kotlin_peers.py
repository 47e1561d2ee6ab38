"""The other ways to run the generated tests, against which `verify` is timed."""

import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import psutil

from commands import PROCESS, spawn
from gradle_builds import MAIN, TEST, TEST_TASKS, gradlew, one_module
from skainet_parity.base.contract import TARGETS
from skainet_parity.base.resources import PACKAGE
from skainet_parity.kotlin.emit.placement import LANG_CORE, METRIC_SOURCES
from skainet_parity.kotlin.toolchain.compiler import COMPILER_JVM_OPTIONS, classpath
from skainet_parity.kotlin.toolchain.toolchain import COMPILERS, Toolchain
from skainet_parity.kotlin.verify.backends import NODE_OPTIONS, RUNNER_JVM_OPTIONS

TASKS = dict(zip(TARGETS, TEST_TASKS, strict=True))


def tests_in(folder):
    """As `package.Class.function`."""
    return [
        ".".join([*path.relative_to(folder).with_suffix("").parts, function])
        for path in folder.rglob("*.kt")
        for function in re.findall(r"@Test\s+fun (\w+)", path.read_text())
    ]


class Gradle:
    """A build of the light host and a copy of the port."""

    def __init__(self, folder, port, layout=one_module):
        stock_jvms = ["org.gradle.jvmargs=-Xmx3g", "kotlin.daemon.jvmargs=-Xmx3g"]
        self.folder = layout(folder, "org.gradle.caching=false", *stock_jvms, "mochaTimeout=120s")
        self.module, self.port = folder / LANG_CORE, folder / METRIC_SOURCES
        self.tests = self.module / TEST
        shutil.rmtree(self.port)
        shutil.copytree(port, self.port)

    def generate(self, *options):
        spawn(*PROCESS, "generate", "--port", self.port, "--out", self.tests, *options)

    def prepare(self):
        """Download what the build needs."""
        gradlew(self.folder, "kotlinNpmInstall", "kotlinWasmNpmInstall", "jvmMainClasses")

    def test(self, targets, warm):
        """Each as is quickest: with Kotlin's daemon, and if warm with the configuration cache."""
        options = ["--continue", "--configuration-cache" if warm else "--no-configuration-cache"]
        results = self.module / "build/test-results"
        shutil.rmtree(results, ignore_errors=True)
        command = [self.folder / "gradlew", *options, *map(TASKS.get, targets)]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)  # A port may fail tests.
        ran = sum(path.read_text().count("<testcase ") for path in results.glob("*/*.xml"))
        assert ran == len(targets) * len(tests_in(self.tests)), (ran, done.stdout[-3000:], done.stderr[-3000:])

    def clean(self):
        self.stop()
        for made in [self.folder / ".kotlin", *(each.with_name("build") for each in self.folder.glob("*/*/src"))]:
            shutil.rmtree(made, ignore_errors=True)

    def stop(self):
        """Kotlin's daemon ends by itself a little later. Until then, the next build would find it warm."""
        gradlew(self.folder, "--stop")
        start = psutil.Process().create_time()
        daemons = [
            each
            for each in psutil.process_iter(["cmdline", "create_time"])
            if each.info["create_time"] > start and "KotlinCompileDaemon" in " ".join(each.info["cmdline"] or [])
        ]
        _, alive = psutil.wait_procs(daemons, timeout=120)
        assert not alive


def separate_calls(module):
    """One compiler process a call, with the JVM options that suit a short run."""
    with Toolchain(TARGETS) as toolchain, tempfile.TemporaryDirectory() as out:
        java = [toolchain.java.path, *COMPILER_JVM_OPTIONS, "-cp", classpath(toolchain.compiler_jars)]
        sources, tests, chosen = [module / MAIN, module / TEST], tests_in(module / TEST), Path(out, "tests")
        chosen.write_text("\n".join(tests))
        for target in TARGETS:
            libraries, folder = toolchain.test_libraries(target), Path(out, target)
            compiler = [*java, COMPILERS[target]]
            if target == "jvm":
                spawn(*compiler, "-no-stdlib", "-cp", classpath(libraries), "-d", folder, *sources)
                entries = classpath([folder, *libraries, toolchain.helpers])
                command = [java[0], *RUNNER_JVM_OPTIONS, "-cp", entries, "parity.JUnitRunner"]
            else:
                compiler += [] if target == "js" else [f"-Xwasm-target={target}"]
                compiler += ["-libraries", classpath(libraries), "-ir-output-name", "tests", "-ir-output-dir"]
                spawn(*compiler, folder / "klib", "-Xir-produce-klib-file", *sources)
                spawn(*compiler, folder / "out", "-Xir-produce-js", f"-Xinclude={folder / 'klib/tests.klib'}")
                linked = folder / "out/tests.mjs"
                if target == "js":
                    linked = linked.with_suffix(".js").rename(linked.with_suffix(".cjs"))
                command = [
                    toolchain.node.path,
                    *NODE_OPTIONS,
                    PACKAGE / "kotlin/verify/node_runner.mjs",
                    target,
                    linked,
                ]
            assert spawn(*command, chosen).count("##teamcity[testFinished") == len(tests)
