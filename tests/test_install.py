"""The distribution, installed outside the checkout, under a path with spaces and accents."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from commands import ROOT, passing_results, snapshot, spawn, write

pytestmark = pytest.mark.toolchain


def wheel_from_sdist(source):
    spawn(sys.executable, "-m", "build", "--outdir", "dist", source)
    return next(Path("dist").glob("*.whl"))


def git_url(source):
    for command in (
        ["init"],
        ["add", "."],
        ["-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "-m", "Test"],
    ):
        spawn("git", *command, cwd=source)
    return f"git+{source.absolute().as_uri()}"


@pytest.fixture(scope="module")
def venv(tmp_path_factory):
    """The first installation brings the dependencies, and the second finds them."""
    folder = tmp_path_factory.mktemp("installed") / "mön dossier" / "venv"
    spawn(sys.executable, "-m", "venv", folder)
    return folder


@pytest.mark.parametrize("package", [wheel_from_sdist, git_url])
def test_every_command_works_when_installed(package, venv, monkeypatch):
    source = shutil.copytree(
        ROOT, Path("source"), ignore=shutil.ignore_patterns(".venv", ".git", ".*_cache", "__pycache__")
    )
    home = Path("mön dossier").absolute()
    home.mkdir()
    scripts = venv / ("Scripts" if os.name == "nt" else "bin")
    spawn(scripts / "python", "-m", "pip", "uninstall", "--yes", "skainet-parity")
    assert not list(venv.rglob("site-packages/skainet_*"))
    spawn(scripts / "python", "-m", "pip", "install", "--no-compile", package(source))
    shutil.rmtree(source, ignore_errors=True)
    monkeypatch.chdir(home)
    installed = next(venv.rglob("site-packages/skainet_parity"))

    def files():
        return {path: content for path, content in snapshot(installed).items() if path.suffix != ".pyc"}

    def run(*arguments, **options):
        return spawn(scripts / "skainet-parity", *arguments, **options)

    before = files()
    assert all((installed.with_name(name) / "py.typed").exists() for name in ("skainet_parity", "skainet_reference"))
    assert run("--version").startswith("skainet-parity 0.")
    assert "_SKAINET_PARITY_COMPLETE" in run("completion", "bash")
    completing = {"_SKAINET_PARITY_COMPLETE": "bash_complete", "COMP_WORDS": "skainet-parity ver", "COMP_CWORD": "1"}
    assert "verify" in run(env=os.environ | completing)
    run("check", "--compact")
    assert "never written to" in run("fill", status=2)
    if package is wheel_from_sdist:
        run("fill", "--out", "golden")
    run("generate", "--out", "tests é")
    run("generate", "--out", "gguf é", "--format", "gguf", "--rule", "micro")
    assert "4/9" in run("explain", "macro-f1-is-mean-of-class-f1")
    run(
        "add",
        write("données.csv", "label,score\n1,0.75\n0,0.25\n"),
        "--id",
        "my-case",
        "--why",
        "Mine.",
        "--to",
        "mine.yaml",
    )
    run("mutate", "--fixtures", "mine.yaml", status=1)
    run("verify", "--fixtures", "mine.yaml", "--target", "jvm,js", "--html", "é.html", "--junit", "é.xml")
    run("generate", "--out", "mine", "--fixtures", "mine.yaml")
    results = write("build/jvmTest/TEST-mine.xml", passing_results(Path("mine").rglob("*.kt")))
    run("report", results.parent, "--fixtures", "mine.yaml", "--html", "é.html")
    run("fuzz", "--sequences", 50)
    assert files() == before
