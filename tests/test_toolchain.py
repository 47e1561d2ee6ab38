"""Finding, installing and starting the tools."""

import os
import platform
import shutil
import socket
import sys
import time
from pathlib import Path

import pytest

from commands import PROCESS, run, spawn, write
from kotlin_ports import plant
from skainet_parity.base.errors import ParityError
from skainet_parity.base.resources import cache_folder
from skainet_parity.kotlin.toolchain import conda, native, programs
from skainet_parity.kotlin.toolchain.compiler import COMPILER_JVM_OPTIONS
from skainet_parity.kotlin.toolchain.maven import Artifact, Maven
from skainet_parity.kotlin.toolchain.processes import Processes
from skainet_parity.kotlin.toolchain.toolchain import Toolchain
from skainet_parity.kotlin.verify.backends import RUNNER_JVM_OPTIONS

ONE_CASE = ["-k", "threshold-is-strict"]


@pytest.fixture
def only_program(empty_cache, tmp_path, monkeypatch):
    """A function that makes a script the only program on PATH. Nothing can be downloaded."""

    def offline(packages, prefix):
        raise OSError("offline")

    def put(name, script):
        write(f"bin/{name}", script).chmod(0o755)
        return tmp_path / "bin" / name

    monkeypatch.setattr(conda, "_download", offline)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.delenv("JAVA_HOME", raising=False)
    return put


def failure_to_provide(need):
    with pytest.raises(ParityError) as failure:
        programs.provide(need, Processes())
    return str(failure.value)


@pytest.mark.parametrize("need", [programs.JAVA, programs.MAVEN, programs.NODE], ids=lambda need: need.command)
@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("#!/bin/sh\necho 'Could not reserve enough space' >&2; exit 1", "Could not reserve enough space"),
        ("#!/bin/sh\nkill -9 $$", "status -9"),
        ("\x7fELF for another processor", "Exec format error"),
    ],
    ids=["refuses", "killed", "foreign"],
)
def test_a_tool_that_cannot_start_is_named_and_not_downloaded_again(only_program, need, script, cause):
    path = only_program(need.command, script)
    message = failure_to_provide(need)
    assert message.startswith(f"{path} is there, but cannot start:")
    assert cause in message


def test_a_tool_that_is_too_old_or_only_a_placeholder_is_installed(only_program):
    path = only_program("java", "#!/bin/sh\necho 'openjdk version \"11.0.2\"'")
    assert f"Found no java 17 or newer ({path} is 11.0.2), and openjdk" in failure_to_provide(programs.JAVA)
    only_program("java", "#!/bin/sh\necho 'Unable to locate a Java Runtime.'; exit 1")
    assert "Found no java 17 or newer, and openjdk" in failure_to_provide(programs.JAVA)


def test_an_installed_tool_that_cannot_start_is_kept(only_program, monkeypatch):
    downloads = []

    def download(packages, prefix):
        downloads.append(write(prefix / "bin/node", "#!/bin/sh\necho 'out of memory'; exit 1").chmod(0o755))

    monkeypatch.setattr(conda, "_download", download)
    assert all("cannot start:\nout of memory" in failure_to_provide(programs.NODE) for _ in range(2))
    assert len(downloads) == 1


def test_windows_gets_the_launcher_and_not_the_shell_script_beside_it(only_program, monkeypatch):
    script, launcher = only_program("mvn", ""), only_program("mvn.cmd", "")
    assert programs.launcher("mvn", ["bin"]) == script
    monkeypatch.setattr(sys, "platform", "win32")
    assert programs.launcher("mvn", ["bin"]) == launcher


def test_a_damaged_file_in_mavens_repository_is_named(empty_cache, monkeypatch):
    monkeypatch.setattr(Maven, "files", lambda *_: [write("cut.jar", "PK")])
    with Toolchain(["jvm"]) as toolchain, pytest.raises(ParityError, match=r"cut\.jar: Maven's copy is damaged"):
        toolchain.fetch("a library", [Artifact("group", "cut", "1")])


def test_a_machine_without_a_native_compiler_is_told_so(monkeypatch):
    monkeypatch.setattr(platform, "machine", lambda: "riscv64")
    with pytest.raises(ParityError, match=r"no compiler for \w+ on riscv64"):
        native.this_machine()


@pytest.mark.toolchain
@pytest.mark.parametrize("collector", ["Serial", "Parallel", "G1", "Z"])
def test_the_users_choice_of_a_garbage_collector_stops_no_jvm_of_ours(collector):
    environment = os.environ | {"JAVA_TOOL_OPTIONS": f"-XX:+Use{collector}GC"}
    with Toolchain(["jvm"]) as toolchain:
        for options in (COMPILER_JVM_OPTIONS, RUNNER_JVM_OPTIONS):
            spawn(toolchain.java.path, *options, "-version", env=environment)


@pytest.mark.toolchain
def test_a_java_that_tells_its_version_but_cannot_run_the_compiler_is_named():
    run("verify", "--target", "jvm", *ONE_CASE)
    port = plant(Path("port"))
    write(port / "New.kt", f"// {time.time_ns()}")
    environment = os.environ | {"JAVA_TOOL_OPTIONS": "-XX:+UnlockExperimentalVMOptions -XX:+UseEpsilonGC"}
    output = spawn(*PROCESS, "verify", "--target", "jvm", "--port", port, *ONE_CASE, env=environment, status=2)
    assert "java is there, but cannot start" in output
    assert "Multiple garbage collectors selected" in output
    output = spawn(*PROCESS, "verify", "--target", "jvm", *ONE_CASE, env=environment, status=2)
    assert "java could not start the tests" in output


@pytest.mark.toolchain
def test_the_users_maven_settings_apply_and_a_failed_download_is_an_error(empty_cache, tmp_path):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unanswered.getsockname()[1]}/"
        mirror = f"<mirror><id>mine</id><mirrorOf>*</mirrorOf><url>{url}</url></mirror>"
        write(".m2/settings.xml", f"<settings><mirrors>{mirror}</mirrors></settings>")
        environment = os.environ | {"MAVEN_OPTS": f"-Duser.home={tmp_path}"}
        output = spawn(*PROCESS, "verify", "--target", "jvm", env=environment, status=2)
    assert "Maven could not fetch" in output
    assert url in output


@pytest.mark.toolchain
def test_a_bare_machine_in_the_c_locale_gets_its_tools_once_and_mends_them(empty_cache, tmp_path):
    (tmp_path / "bin").mkdir()
    for name in ("sh", "env", "dirname", "basename", "uname", "ls", "expr", "tr", "cat", "which", "readlink"):
        (tmp_path / "bin" / name).symlink_to(shutil.which(name))
    environment = {name: value for name, value in os.environ.items() if name != "JAVA_HOME"} | {"LC_ALL": "C"}
    environment |= {"PATH": str(tmp_path / "bin"), "MAVEN_OPTS": f"-Dmaven.repo.local={Path('repository').absolute()}"}
    port = plant(Path("pört"))
    (port / "Batch.kt").rename(port / "Bätch.kt")
    (port / "Recall.kt").rename(port / os.fsdecode("Récall.kt".encode("latin-1")))

    def verify():
        return spawn(*PROCESS, "verify", "--target", "jvm,wasm-wasi", "--port", port, *ONE_CASE, env=environment)

    first = verify()
    assert all(f"Found no {name} " in first for name in ("java", "mvn", "node"))

    cache = cache_folder()
    patterns = ["programs/nodejs-*/bin/node", "libraries/*/junit-*.jar", "class-archives/*/*.jsa"]
    patterns += ["builds/*/port.jar", "builds/*/tests.jar", "builds/*/tests.wasm"]
    damaged = [file for pattern in patterns for file in cache.glob(pattern)]
    for file in damaged:
        os.truncate(file, 100)
    assert verify().count("is damaged") == len(damaged) >= len(patterns)

    shutil.rmtree(next(cache.glob("programs/maven-*/")))
    assert "..." not in verify()
