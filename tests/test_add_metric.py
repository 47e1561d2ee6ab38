"""Follows the maintainers' guide to add Jaccard to a copy of the project, by the guide's own code blocks."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest

from commands import PROCESS, ROOT, spawn, write

GUIDE = (ROOT / "docs/guides/maintain.md").read_text(encoding="utf-8").partition("## Add a metric")[2]
CASE = "macro-f1-is-mean-of-class-f1"
LAST_ENTRIES = {"metrics.py": '    MetricKind("fbeta"', "scikit.py": '    "fbeta":'}


def follow_the_guide(copy):
    steps = re.findall(r"`(\S+/\S+)`[^`]*?:\n\n *```\w+\n(.*?)^ *```", GUIDE, re.MULTILINE | re.DOTALL)
    assert len(steps) == 4
    for name, block in steps:
        path, code = copy / name, re.sub(r"^   ", "", block, flags=re.MULTILINE)
        text = path.read_text() if path.exists() else ""
        if name.startswith("generators"):
            assert LAST_ENTRIES[path.name] in text
            write(path, text.replace(LAST_ENTRIES[path.name], f"    {code}{LAST_ENTRIES[path.name]}"))
        else:
            write(path, f"{text}\n\n{code}".lstrip())


@pytest.mark.toolchain
def test_jaccard_takes_four_edits():
    copy = Path("copy").absolute()
    for folder in ("docs", "fixtures", "generators", "reference"):
        shutil.copytree(ROOT / folder, copy / folder)
    follow_the_guide(copy)
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(str(copy / each) for each in ("reference", "generators"))}

    def command(*arguments, status=0):
        return spawn(*PROCESS, *arguments, env=environment, status=status)

    assert "PASSED" in command("fill")
    assert "jaccard: 0.3333333333333333" in (copy / "fixtures/averaging.yaml").read_text()

    explained = json.loads(command("explain", "--predicted", "2,0,1,2", "--targets", "2,1,1,0", "--json"))
    assert explained["macro"]["jaccard"] == explained["scikit_learn"]["macro"]["jaccard"] == 1 / 3
    assert "(0 + 1/2 + 1/2)/3 = 1/3" in command("explain", CASE)

    port = copy / "reference/kotlin/port"
    chosen = ["-k", CASE, "-k", "reduce-worked-example"]
    command("generate", "--out", "with", "--port", port, *chosen)
    assert any("jaccard = " in path.read_text() for path in Path("with").rglob("*.kt"))
    command("generate", "--out", "without", *chosen)
    assert not any("JaccardScore" in path.read_text() for path in Path("without").rglob("*.kt"))

    assert "PASSED" in command("verify", "--target", "jvm", *chosen)
    source = port / "JaccardScore.kt"
    write(source, source.read_text().replace("tp + fp + fn", "tp + fp"))
    assert "macro jaccard" in command("verify", "--target", "jvm", *chosen, status=1)
