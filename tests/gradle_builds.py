"""A small, real Kotlin Multiplatform build of the bundled port, and the one Gradle daemon that all its copies share."""

import atexit
import os
import shlex
import shutil
import tempfile
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

from commands import ROOT, run, spawn
from kotlin_ports import BUNDLED, FAULTS, HOST, LITERAL_STAYS_DOUBLE, plant
from skainet_parity.base.contract import TARGETS
from skainet_parity.kotlin.emit.placement import BACKEND_CPU, LANG_CORE, METRIC_SOURCES
from skainet_parity.kotlin.gradle.launcher import GRADLE
from skainet_parity.kotlin.toolchain.programs import provide
from skainet_parity.kotlin.toolchain.toolchain import KOTLIN_VERSION, Toolchain

MAIN, TEST = "src/commonMain/kotlin", "src/commonTest/kotlin"
BACKEND_PATH = ":skainet-backends:skainet-backend-cpu"
TEST_TASKS = ["jvmTest", "jsNodeTest", "wasmJsNodeTest", "wasmWasiNodeTest"]


def one_module(folder, *properties):
    """Each property is a line for gradle.properties."""
    shutil.copytree(ROOT / "tests/gradle_build", folder)
    shutil.copytree(BUNDLED, folder / METRIC_SOURCES)
    shutil.copytree(HOST, folder / LANG_CORE / MAIN / "host")
    shutil.copy(_wrapper(), folder)
    with (folder / "gradle.properties").open("a") as file:
        print(f"kotlinVersion={KOTLIN_VERSION}", *properties, sep="\n", file=file)
    return folder


def like_skainet(folder, *properties):
    host = one_module(folder, *properties) / LANG_CORE / MAIN / "host"
    for name, module in {"DirectCpuExecutionContext.kt": BACKEND_CPU, "Types.kt": "types"}.items():
        (folder / module / MAIN).mkdir(parents=True)
        (host / name).rename(folder / module / MAIN / name)
    return folder


@cache
def warm_checkout():
    """Published while wrong only about threshold literals on JS, as SKaiNET is. Then ties are broken, and the compact
    tests run: on the JVM and JS in both modules, and on Native in backend-cpu alone, as Apple's do in SKaiNET.

    A test may change it. `built_checkout` stays as that run left it.
    """
    with Toolchain(["native"]) as toolchain:
        folder = like_skainet(_wrapper().with_name("a checkout"), f"kotlin.native.home={toolchain.native_home}")
    plant(folder / METRIC_SOURCES, LITERAL_STAYS_DOUBLE)
    gradlew(folder, *(f"publish{name}PublicationToMavenRepository" for name in ("Jvm", "Js", "WasmJs", "WasmWasi")))
    plant(folder / METRIC_SOURCES, LITERAL_STAYS_DOUBLE, FAULTS["argmax-ties-go-last"])
    run("generate", "--into", folder)
    gradlew(folder, "jvmTest", "jsNodeTest", f"{BACKEND_PATH}:linuxX64Test", "--continue", status=1)
    copy_of(folder, folder.with_name("built"))
    return folder


def built_checkout():
    return warm_checkout().with_name("built")


def copy_of(checkout, folder):
    """Its sources and test results, with their times."""

    def ignored(parent, names):
        return set(names) - {"test-results"} if Path(parent).name == "build" else {".gradle", ".kotlin"}

    return shutil.copytree(checkout, folder, ignore=ignored)


def outcomes(report):
    """From our own JUnit XML, what is wrong with each case on each target."""
    return {
        (suite.get("name"), case_id.get("value")): problem.get("type")
        for suite in ElementTree.parse(report).iter("testsuite")
        for test in suite.iter("testcase")
        for case_id in test.iterfind("properties/property[@name='case']")
        for problem in [*test.iter("failure"), *test.iter("error")]
    }


def gradlew(folder, *arguments, status=0):
    return spawn(folder.absolute() / "gradlew", *arguments, cwd=folder, status=status)


@cache
def _wrapper():
    """A gradlew whose daemon and build cache belong to this process, and end with it."""
    home = Path(tempfile.mkdtemp(prefix="gradle-"))
    with Toolchain(TARGETS) as toolchain:
        environment = toolchain.java_environment
        program = provide(GRADLE, toolchain.processes, environment).path
        variables = {"JAVA_HOME": environment["JAVA_HOME"], "CHROME_BIN": shutil.which("chromium") or ""}
        variables["GRADLE_OPTS"] = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"  # For the client, which lives briefly.
        variables["PATH"] = f"{toolchain.node.path.parent}{os.pathsep}{environment['PATH']}"
    (home / "cache.gradle").write_text(f"beforeSettings {{ it.buildCache.local.directory = '{home / 'cache'}' }}")
    command = ["env", *(f"{name}={value}" for name, value in variables.items()), str(program)]
    command += [f"-Dorg.gradle.daemon.registry.base={home}", f"--init-script={home / 'cache.gradle'}"]
    script = home / "gradlew"
    script.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
    script.chmod(0o755)
    atexit.register(shutil.rmtree, home, ignore_errors=True)
    atexit.register(spawn, script, "--stop", cwd=home)
    return script
