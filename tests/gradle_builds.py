"""A small, real Kotlin Multiplatform build of the bundled port."""

import os
import shutil
from contextlib import contextmanager

from commands import ROOT, spawn
from kotlin_ports import BUNDLED, HOST
from skainet_parity.base.contract import TARGETS
from skainet_parity.kotlin.emit.placement import BACKEND_CPU, LANG_CORE, METRIC_SOURCES
from skainet_parity.kotlin.toolchain.programs import Need, provide
from skainet_parity.kotlin.toolchain.toolchain import KOTLIN_VERSION, Toolchain

GRADLE = Need("gradle", (9,), "gradle 9.3.*", ("--version",), r"Gradle ([\d.]+)")
MAIN, TEST = "src/commonMain/kotlin", "src/commonTest/kotlin"
TEST_TASKS = ["jvmTest", "jsNodeTest", "wasmJsNodeTest", "wasmWasiNodeTest"]


def one_module(folder):
    shutil.copytree(ROOT / "tests/gradle_build", folder)
    shutil.copytree(BUNDLED, folder / METRIC_SOURCES)
    shutil.copytree(HOST, folder / LANG_CORE / MAIN / "host")
    return folder


def like_skainet(folder):
    host = one_module(folder) / LANG_CORE / MAIN / "host"
    for name, module in {"DirectCpuExecutionContext.kt": BACKEND_CPU, "Types.kt": "types"}.items():
        (folder / module / MAIN).mkdir(parents=True)
        (host / name).rename(folder / module / MAIN / name)
    return folder


@contextmanager
def gradle_in(folder):
    """A function that runs Gradle, with a daemon of its own that ends with the block."""
    with Toolchain(TARGETS) as toolchain:
        environment = toolchain.java_environment
        environment["PATH"] = f"{toolchain.node.path.parent}{os.pathsep}{environment['PATH']}"
        program = provide(GRADLE, toolchain.processes, environment).path
    options = [
        f"-PkotlinVersion={KOTLIN_VERSION}",
        "--console=plain",
        f"-Dorg.gradle.daemon.registry.base={folder / 'daemon'}",
    ]

    def gradle(*arguments, status=0):
        return spawn(program, *options, *arguments, cwd=folder, env=environment, status=status)

    try:
        yield gradle
    finally:
        gradle("--stop")
