"""Runs the commands in the docs, page by page, and holds the docs' tables against the code.

In a page, `# exits 1` gives a command's status, a `text` block is part of the output before it, and a `yaml` or `csv`
block is the file that the text before it names last.
"""

import doctest
import itertools
import os
import re
import shlex
import subprocess
from pathlib import Path, PurePosixPath

import pytest

from commands import PROCESS, ROOT, run, write
from gradle_builds import gradlew, like_skainet
from kotlin_ports import FAULTS, LITERAL_STAYS_DOUBLE, plant
from skainet_parity.base.contract import RULES
from skainet_parity.cases import notation
from skainet_parity.cli import cli
from skainet_parity.fixtures import limits
from skainet_parity.kotlin.emit.placement import METRIC_SOURCES
from skainet_parity.kotlin.results import teamcity
from skainet_parity.kotlin.toolchain.toolchain import KOTLIN_VERSION, Toolchain
from skainet_parity.kotlin.verify.build import build
from skainet_parity.kotlin.verify.execute import feed
from skainet_parity.kotlin.verify.ports import source_port
from skainet_parity.oracles.check import check_cases

PAGES = {
    path.name: path for path in [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
}
BLOCK = re.compile(r"^ *```(\w+)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
RUN_ELSEWHERE = {
    "python3 parity.py": ".ci/run",
    "python3 parity.py test": ".ci/run",
    "pip install .": "test_install.py",
    "skainet-parity verify --port my-port --html report.html": "test_verify.py",
    "skainet-parity mutate": "test_mutate.py",
}


def text_of(name):
    return PAGES[name].read_text(encoding="utf-8")


def first_answer_of_watch(arguments):
    """It must be the verdict of the same command without --watch."""
    with subprocess.Popen([*PROCESS, *arguments], stdout=subprocess.PIPE, text=True) as watching:
        try:
            answer = "".join(itertools.takewhile(lambda line: not line.startswith("Took "), watching.stdout))
        finally:
            watching.terminate()
    once = run(*(word for word in arguments if word != "--watch"), status=1)
    assert answer.splitlines()[-1] == once.splitlines()[-1]
    return answer


def obey(line):
    status = int(line.partition("# exits ")[2][:1] or 0)
    match shlex.split(line, comments=True):
        case words if shlex.join(words) in RUN_ELSEWHERE:
            pass
        case ["skainet-parity", *arguments]:
            return first_answer_of_watch(arguments) if "--watch" in arguments else run(*arguments, status=status)
        case ["cd", folder]:
            os.chdir(folder)
        case ["./gradlew", *arguments]:
            return gradlew(Path.cwd(), *arguments, status=status)
        case _:
            pytest.fail(f"Nothing runs {line}")
    return ""


@pytest.mark.toolchain
@pytest.mark.parametrize("name", [name for name in PAGES if "```sh" in text_of(name)])
def test_the_commands_of_a_page_work(name):
    plant(Path("my-port"), FAULTS["threshold-inclusive"])
    plant(like_skainet(Path("SKaiNET")) / METRIC_SOURCES, LITERAL_STAYS_DOUBLE)
    text, output = text_of(name), ""
    for block in BLOCK.finditer(text):
        language, body = block.groups()
        if language in ("yaml", "csv"):
            write(re.findall(rf"`(\S+\.{language})`", text[: block.start()])[-1], body)
        elif language == "sh":
            output = " ".join("".join(map(obey, body.splitlines())).split())
        elif language == "text":
            for line in body.splitlines():
                assert " ".join(line.split()) in output


@pytest.mark.toolchain
def test_the_reproductions_fail_on_a_port_with_their_bugs_alone():
    (source,) = (body for language, body in BLOCK.findall(text_of("skainet-findings.md")) if language == "kotlin")
    one_column = ("Batch.kt", "if (columns == 1) lastColumnAbove(targets, 0.5f) else argmax", "argmax")
    ports = {True: None, False: plant(Path("buggy"), one_column, LITERAL_STAYS_DOUBLE)}
    functions = re.findall(r"@Test\s+fun (\w+)", source)
    assert len(functions) == 2
    with Toolchain(["js"]) as toolchain:
        toolchain.prepare()
        for passes, port in ports.items():
            built = build(source_port(port), {PurePosixPath("Findings.kt"): f"package p\n{source}"}, "js", toolchain)
            for function in functions:
                ending = feed(built, f"p.ParityFindingsTest.{function}", "", toolchain.processes, timeout=60)
                ((_, result),) = teamcity.read(ending.output).finished
                assert (result.outcome.value == "passed") == passes, function


def test_the_python_examples_work():
    failed, attempted = doctest.testfile(str(PAGES["python-reference.md"]), module_relative=False, encoding="utf-8")
    assert attempted > failed == 0
    definition = next(body for language, body in BLOCK.findall(text_of("maintain.md")) if language == "python")
    assert check_cases([eval(definition, dict(vars(notation)))]).problems == {}


def test_the_tables_match_the_code():
    def first_column(name):
        return re.findall(r"^\| `([a-z][a-z-]*)[ A-Z]*` \|", text_of(name), re.MULTILINE)

    assert first_column("contract.md")[: len(RULES)] == list(RULES)
    assert sorted(first_column("commands.md")) == sorted(cli.commands)
    assert KOTLIN_VERSION in text_of("toolchain.md")
    spelled = {limits.FILE_BYTES: f"{limits.FILE_BYTES // 2**20} MiB", 2**50: "2⁵⁰"}
    stated = re.findall(r"\| (\d[^|]*) \|$", text_of("fixture-format.md").partition("## Limits")[2], re.MULTILINE)
    assert stated == [spelled.get(value, f"{value:,}") for name, value in vars(limits).items() if name.isupper()]


@pytest.mark.parametrize("name", PAGES)
def test_links_and_options_exist(name):
    for link in re.findall(r"\]\((?!https:)([^)#]+)", text_of(name)):
        assert (PAGES[name].parent / link).exists(), link
    options = {option for command in cli.commands.values() for each in command.params for option in each.opts}
    of_others = {"--help", "--version", "--continue", "--tests", "--rerun", "--edits"}
    assert set(re.findall(r"(?<![\w-])--[a-z][a-z-]+", text_of(name))) <= options | of_others
