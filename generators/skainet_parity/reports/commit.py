"""Which commit a port's sources are at."""

import shutil
import subprocess
from pathlib import Path


def commit_of(folder: Path) -> str | None:
    """None without Git, and for a folder that no repository keeps."""
    if not (git := shutil.which("git")):
        return None

    def ask(*question: str) -> subprocess.CompletedProcess[str]:
        # Asking must not write to the checkout, nor start a program that its configuration names.
        command = [git, "--no-optional-locks", "-c", "core.fsmonitor=false", "-C", str(folder), *question]
        return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")

    head = ask("rev-parse", "--short=12", "HEAD")
    if head.returncode or ask("check-ignore", "--quiet", ".").returncode == 0:
        return None
    changed = ask("status", "--porcelain", "--untracked-files=normal", ".").stdout
    return f"{head.stdout.strip()}, with uncommitted changes" if changed else head.stdout.strip()
