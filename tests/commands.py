"""Runs the command line as a user does, and holds the small fixture file that many tests start from."""

import re
import subprocess
import sys
from pathlib import Path

from click.testing import CliRunner

from skainet_parity.cli import cli

ROOT = Path(__file__).resolve().parent.parent
PROCESS = [sys.executable, "-m", "skainet_parity"]

FIXTURE = """\
format: 1
cases:
  - id: my-case
    why: A test of mine.
    level: core
    rules: [threshold]
    threshold: 0.5
    steps:
      - update:
          predictions: {dtype: fp32, shape: [3, 1], data: [0.75, 0.000001, 0.5]}
          targets: {dtype: int32, shape: [3], data: [1, 0, 1]}
      - expect:
          binary: {precision: 1.0, recall: 0.5}
"""
HOSTILE = 'it\'s "quoted" $x ${y} */ /* \\u0041 \n<script>alert(1)</script> ]]> & `é😀` \x1b[2J {{ 1 }}'


def run(*arguments, status=0):
    """In this process. An exception that would be a traceback fails the test."""
    result = CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def spawn(*command, status=0, **options):
    done = subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options)
    output = done.stdout.decode(errors="replace")
    assert done.returncode == status, output[-6000:]
    return output


def write(name, text):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def snapshot(folder):
    return {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def passing_results(sources):
    """What a build of these generated tests would report."""
    tests = [(path.stem, name) for path in sources for name in re.findall(r"@Test\s+fun (\w+)", path.read_text())]
    cases = "".join(f'<testcase classname="{class_name}" name="{name}"/>' for class_name, name in tests)
    return f"<testsuite>{cases}</testsuite>"
