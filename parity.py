"""Runs the suite from a checkout, after setting up .venv. It needs only Python 3.11 or later.

python3 parity.py              check the fixtures, then verify the bundled Kotlin port
python3 parity.py test [ARGS]  lint, type-check and test the project; ARGS go to pytest
python3 parity.py COMMAND ...  any skainet-parity command
"""

import hashlib
import os
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = str(VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))


def set_up(extras: str) -> None:
    """Install once, and again when the dependencies change or the checkout moves."""
    state = hashlib.sha256(bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest()[:16]
    if any((VENV / f"installed-{state}{each}").exists() for each in (extras, "[dev]")):
        return
    print(f"Installing skainet-parity{extras} into {VENV} ...", file=sys.stderr, flush=True)
    if subprocess.call([sys.executable, "-m", "venv", str(VENV)]):
        sys.exit(2)
    if subprocess.call([PYTHON, "-m", "pip", "install", "--quiet", "--editable", f".{extras}"], cwd=ROOT):
        sys.exit(2)
    (VENV / f"installed-{state}{extras}").touch()


def set_up_browser() -> None:
    """The tests take the Chromium on PATH, and else Playwright's own."""
    if shutil.which("chromium"):
        return
    if not (shutil.which("apt-get") and os.geteuid() == 0):
        run("playwright", "install", "chromium")
        return
    print("Installing Debian's chromium for the browser tests ...", file=sys.stderr, flush=True)
    for words in (["update"], ["install", "--yes", "chromium"]):
        if subprocess.call(["apt-get", "--quiet", *words], env=os.environ | {"DEBIAN_FRONTEND": "noninteractive"}):
            sys.exit(2)


def run(*arguments: str, cwd: Path | None = None) -> None:
    with subprocess.Popen([PYTHON, "-m", *arguments], cwd=cwd) as process:
        # The command gets Ctrl-C from the terminal too, and needs the time to stop its own children.
        signal.signal(signal.SIGINT, lambda *_: None)
        signal.signal(signal.SIGTERM, lambda *_: process.terminate())
    if process.returncode:
        sys.exit(process.returncode)


def main(arguments: list[str]) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("skainet-parity needs Python 3.11 or later.")
    testing = arguments[:1] == ["test"]
    set_up("[dev]" if testing else "")
    if testing:
        set_up_browser()
        run("ruff", "check", cwd=ROOT)
        run("ruff", "format", "--check", cwd=ROOT)
        run("mypy", cwd=ROOT)
        run("pytest", *(arguments[1:] or ["--numprocesses=2", "--dist=loadgroup"]), cwd=ROOT)
    else:
        # So that the rerun commands in a report work without an install.
        os.environ["SKAINET_PARITY_PROGRAM"] = shlex.join(["python" if os.name == "nt" else "python3", sys.argv[0]])
        for command in [arguments] if arguments else [["check"], ["verify"]]:
            run("skainet_parity", *command)


if __name__ == "__main__":
    main(sys.argv[1:])
