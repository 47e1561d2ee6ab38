import os
import shutil
import time

import pytest

from commands import write
from skainet_parity.kotlin.toolchain import seals
from skainet_parity.kotlin.toolchain.cache import cached, prune


@pytest.fixture(autouse=True)
def _own_cache(empty_cache, monkeypatch):
    monkeypatch.setattr(seals, "_CLOCK_TICK_NS", 0)  # As for files that were written a while ago.


def make(draft):
    write(draft / "lib/tests.jar", "whole").chmod(0o755)
    (draft / "link").symlink_to("lib/tests.jar")


def interrupted(draft):
    write(draft / "lib/tests.jar", "half")
    raise KeyboardInterrupt


def alter_in_secret(path):
    before = path.stat()
    while path.stat().st_ctime_ns == before.st_ctime_ns:
        path.write_text("wrong")
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def replace_with_a_file(folder):
    shutil.rmtree(folder)
    folder.touch()


DAMAGE = {
    "truncated": lambda folder: os.truncate(folder / "lib/tests.jar", 2),
    "altered, with its size and time kept": lambda folder: alter_in_secret(folder / "lib/tests.jar"),
    "missing": lambda folder: shutil.rmtree(folder / "lib"),
    "link missing": lambda folder: (folder / "link").unlink(),
    "no longer executable": lambda folder: (time.sleep(0.02), (folder / "lib/tests.jar").chmod(0o644)),
    "seal missing": lambda folder: (folder / "seal.json").unlink(),
    "seal truncated": lambda folder: os.truncate(folder / "seal.json", 9),
    "seal empty": lambda folder: write(folder / "seal.json", "{}"),
    "seal of another shape": lambda folder: write(folder / "seal.json", "[1]"),
    "not a folder": replace_with_a_file,
}


def test_an_interrupted_download_leaves_nothing_and_the_next_one_recovers():
    with pytest.raises(KeyboardInterrupt):
        cached("libraries/key", interrupted)
    folder = cached("libraries/key", make)
    assert (folder / "link").read_text() == "whole"
    assert cached("libraries/key", interrupted) == folder


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_entry_is_made_again(damage, capsys):
    DAMAGE[damage](cached("builds/key", make))
    folder = cached("builds/key", make)
    assert f"{folder} is damaged" in capsys.readouterr().err
    assert (folder / "link").read_text() == "whole"
    assert os.access(folder / "link", os.X_OK)


def test_a_restored_copy_of_the_cache_is_read_once_and_kept(monkeypatch):
    folder = cached("libraries/key", make)
    time.sleep(0.02)
    shutil.copytree(folder.rename("backup"), folder, symlinks=True)
    cached("libraries/key", interrupted)
    monkeypatch.delattr(seals, "_record")
    cached("libraries/key", interrupted)


def test_only_builds_that_lay_unused_are_pruned():
    old, used, library = (cached(name, make) for name in ("builds/old", "builds/used", "libraries/old"))
    for folder in (old, used, library):
        os.utime(folder, (time.time() - 100 * 86400,) * 2)
    cached("builds/used", interrupted)
    prune()
    assert [folder.exists() for folder in (old, used, library)] == [False, True, True]
