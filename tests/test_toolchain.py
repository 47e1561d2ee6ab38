import os
import shutil
import socket
import time
from pathlib import Path

import pytest

from commands import PROCESS, spawn, write
from skainet_parity.base.resources import cache_folder
from skainet_parity.kotlin.toolchain.cache import cached, prune

ONE_CASE = ["verify", "--target", "jvm,wasm-wasi", "-k", "threshold-is-strict"]


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SKAINET_PARITY_CACHE", str(tmp_path / "my cäche"))
    yield
    shutil.rmtree(cache_folder(), ignore_errors=True)  # It may hold a gigabyte.


def test_an_interrupted_download_leaves_nothing_and_the_next_one_recovers(empty_cache):
    def interrupted(draft):
        write(draft / "compiler.jar", "half")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cached("libraries/key", interrupted)
    folder = cached("libraries/key", lambda draft: write(draft / "compiler.jar", "whole"))
    assert (folder / "compiler.jar").read_text() == "whole"
    assert cached("libraries/key", interrupted) == folder


def test_only_builds_that_lay_unused_are_pruned(empty_cache):
    old, new = (cached(f"builds/{name}", lambda draft: write(draft / "tests.jar", "")) for name in ("old", "new"))
    os.utime(old, (time.time() - 10 * 86400,) * 2)
    prune()
    assert (old.exists(), new.exists()) == (False, True)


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
def test_a_machine_without_java_maven_or_node_gets_them_once(empty_cache, tmp_path):
    (tmp_path / "bin").mkdir()
    for name in ("sh", "env", "dirname", "basename", "uname", "ls", "expr", "tr", "cat", "which", "readlink"):
        (tmp_path / "bin" / name).symlink_to(shutil.which(name))
    environment = {name: value for name, value in os.environ.items() if name != "JAVA_HOME"}
    environment |= {"PATH": str(tmp_path / "bin"), "MAVEN_OPTS": f"-Dmaven.repo.local={Path('repository').absolute()}"}
    first = spawn(*PROCESS, *ONE_CASE, env=environment)
    assert all(f"Found no {name} " in first for name in ("java", "mvn", "node"))
    # Later runs need neither Maven nor a download.
    shutil.rmtree(next(cache_folder().glob("programs/maven-*/")))
    shutil.rmtree(cache_folder() / "builds")
    assert "..." not in spawn(*PROCESS, *ONE_CASE, env=environment)
