import contextlib
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from commands import FIXTURE, PROCESS, run, spawn, write
from oversized import OVERSIZED, capped_memory
from skainet_parity.base.errors import ParityError
from skainet_parity.fixtures.suite import load
from skainet_parity.kotlin.emit.kotlin import render
from skainet_parity.kotlin.emit.plan import plan
from skainet_parity.kotlin.gradle.junit_xml import read_xml
from skainet_parity.kotlin.results import teamcity
from skainet_parity.oracles.check import check_cases
from skainet_parity.oracles.loading import load_with_tolerances

CASE = FIXTURE[FIXTURE.index("  - id") :]
EXPECT = FIXTURE[FIXTURE.index("      - expect") :]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "empty"),
        ("# nothing yet\n", "empty"),
        ("format: 1\n", "no cases"),
        ("- 1\n", "format: 2"),
        (FIXTURE[:-10], "line 14, case my-case: not valid YAML"),
        (FIXTURE.replace("format: 1", "format: 3\nnew_key: 1"), "Upgrade"),
        (FIXTURE.replace("threshold: 0.5", "treshold: 0.5"), "case my-case: unknown key `treshold`"),
        (FIXTURE.replace("level: core", "level: core\n    level: core"), "case my-case: duplicate key level"),
        (FIXTURE + CASE, "case my-case: duplicate id"),
        (FIXTURE.replace("[3, 1]", "[4, 1]"), "case my-case, step 1 update.predictions: shape [4, 1] needs 4"),
        (FIXTURE.replace("[1, 0, 1]", "[1, 0.5, 1]"), "0.5, which int32 cannot hold"),
        (FIXTURE.replace("0.75", "1e39"), "which fp32 cannot hold"),
        (FIXTURE.replace("0.75", "true"), "Expected `int | float | object`, got `bool`"),
        (FIXTURE.replace(EXPECT, ""), "case my-case: the case asserts nothing"),
        (FIXTURE.replace(EXPECT, "      - expect: {macro: {}}\n"), "asserts nothing"),
        (FIXTURE.replace("      - expect", "        expect"), "exactly one of"),
        (FIXTURE.replace("[threshold]", "[treshold]"), "The rules are argmax"),
        (FIXTURE.replace("fp32", "float32"), "Use one of fp32, fp16, int32"),
        (FIXTURE.replace("level: core", "level: Core"), "Use one of core, hazard"),
        (FIXTURE.replace("[threshold]", "[nan]"), "needs level: hazard"),
        (FIXTURE.replace("recall: 0.5", "recall: .nan"), "case my-case, step 2"),
        (FIXTURE.replace("recall: 0.5", "jaccard: 0.5"), "unknown key `jaccard`"),
        (FIXTURE.replace("binary:", "samples:"), "unknown key `samples`"),
        (FIXTURE.replace("threshold: 0.5", "beta: -1"), "beta must be finite"),
        (FIXTURE.replace("threshold: 0.5", "refused: true"), "has no steps"),
        (FIXTURE.replace("[1, 0, 1]", "[{of: [1], times: 4}]"), "needs 3 values, but data has 4"),
        (FIXTURE.replace("[1, 0, 1]", "[{of: [0.5], times: 3}]"), "0.5, which int32 cannot hold"),
        (FIXTURE.replace("[1, 0, 1]", "[{times: 3}]"), "a tile has either"),
        (FIXTURE.replace("[1, 0, 1]", "[{from: 3, until: 0}]"), "no integer from 3 until 0"),
        (FIXTURE.replace("data: [0.75, 0.000001, 0.5]", "labels: [0, 1, 0]"), "1, which is none of 1 columns"),
        (FIXTURE.replace("data: [1,", "labels: [0], data: [1,"), "either data or labels"),
        (FIXTURE.replace("why: A", "why: !!python/name:os.system A"), "tag"),
        (FIXTURE + "---\n" + FIXTURE, "second YAML document"),
        (FIXTURE.replace("mine", "café").encode("latin-1"), "UTF-8"),
    ],
)
def test_a_bad_fixture_file_is_named_with_its_cause(text, said):
    write("bad.yaml", text)
    for command in (["check"], ["generate", "--out", "out"], ["verify"], ["mutate"]):
        output = run(*command, "--fixtures", "bad.yaml", status=2)
        assert "bad.yaml" in output
        assert said in output


@pytest.mark.parametrize(
    ("entries", "said"),
    [
        ("[{id: my-cas, reason: x}]", "unknown id. Did you mean my-case?"),
        ("[{id: my-case}]", "case my-case: missing key `reason`"),
        ("[{id: my-case, reason: ' '}]", "reason is empty"),
        ("[{id: my-case, reason: x, target: js}]", "unknown key `target`"),
        ("[{id: my-case, reason: x, targets: [wasm]}]", "unknown target wasm"),
        ("[{id: my-case, reason: x}, {id: my-case, reason: y}]", "duplicate id"),
        ("[{id: my-case, rea", "not valid YAML"),
    ],
)
def test_a_bad_known_failures_file_is_named_with_its_cause(entries, said):
    write("mine.yaml", FIXTURE)
    write("known.yaml", f"format: 1\nknown_failures: {entries}\n")
    output = run("verify", "--fixtures", "mine.yaml", "--known-failures", "known.yaml", status=2)
    assert "known.yaml" in output
    assert said in output


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["-k", "my-cas?x"], "no case matches -k my-cas?x"),
        (["-k", "my", "-k", "other"], "no case matches -k other"),
        (["--level", "hazard"], "no case matches --level hazard"),
        (["--fixtures", "absent.yaml"], "absent.yaml: No such file"),
    ],
)
def test_choosing_nothing_is_an_error(arguments, said):
    write("mine.yaml", FIXTURE)
    assert said in run("check", "--fixtures", "mine.yaml", *arguments, status=2)


@pytest.mark.parametrize(
    "text",
    [
        FIXTURE.replace("\n", "\r\n"),
        "\ufeff# Mine\n---\n" + FIXTURE.replace("core", "core  # for now"),
        FIXTURE.replace("0.000001", "1e-6").replace("0.75", ".75").replace("[1, 0, 1]", "[1.0, 0, +1,]"),
        FIXTURE.replace("threshold: 0.5", "threshold: &half 0.5").replace("recall: 0.5", "recall: *half"),
        FIXTURE.encode("utf-16"),
    ],
)
def test_a_file_as_people_write_it_generates_the_same_tests(text):
    clean = render(plan(load([write("clean/mine.yaml", FIXTURE)])))
    write("typed/mine.yml", text)
    assert render(plan(load([Path("typed")]))) == clean


@pytest.mark.parametrize("name", OVERSIZED)
def test_input_past_a_limit_is_refused_under_a_memory_cap(name):
    make, said = OVERSIZED[name]
    write("big.yaml", make())
    cap = {"preexec_fn": capped_memory} if sys.platform == "linux" else {}
    assert said in spawn(*PROCESS, "generate", "--out", "out", "--fixtures", "big.yaml", status=2, **cap)


def damaged(text, tokens):
    edit = st.tuples(st.integers(0, len(text)), st.integers(0, 12), st.sampled_from(tokens) | st.text(max_size=3))

    def apply(edits):
        result = text
        for start, length, insertion in edits:
            result = result[:start] + insertion + result[start + length :]
        return result

    return st.lists(edit, min_size=1, max_size=3).map(apply)


def with_values_swapped(text, values):
    """Damage that keeps the YAML whole, and so reaches the stages behind the parser."""
    places = [
        "0.75",
        "0.5",
        "[3, 1]",
        "[3]",
        "[1, 0, 1]",
        "fp32",
        "int32",
        "1.0",
        "my-case",
        "{precision: 1.0, recall: 0.5}",
    ]
    return st.builds(lambda old, new: text.replace(old, new, 1), st.sampled_from(places), st.sampled_from(values))


YAML_TOKENS = ["[", "]", "{", "}", "&a ", "*a", ": ", "- ", "\n", "? ", "|", '"', "\t", "<<: ", "%", "\0"]
VALUES = [
    "",
    "-1",
    "1e999",
    ".nan",
    "9" * 400,
    "[]",
    "{}",
    "[1, 3]",
    "[[1]]",
    "[-5, 9, 1]",
    "int32",
    "fp16",
    "refused",
    "no",
    "[{of: [1], times: 3}]",
    "[{until: 3}]",
]


@settings(max_examples=500)
@given(damaged(FIXTURE, YAML_TOKENS) | with_values_swapped(FIXTURE, VALUES))
def test_fuzzed_fixtures_are_refused_or_usable(tmp_path_factory, text):
    path = write(tmp_path_factory.getbasetemp() / "fuzzed.yaml", text)
    try:
        suite = load_with_tolerances([path])
    except ParityError as error:
        assert str(path) in str(error)
    else:
        findings = check_cases(suite.by_id.values())
        assert findings.problems or findings.by_scikit_learn + findings.only_stated
        assert render(plan(suite))


XML = (
    '<?xml version="1.0" encoding="UTF-8"?><testsuite><testcase name="my_case[jvm]" classname="a.ParityMineTest">'
    '<failure message="m" type="AssertionError">trace</failure></testcase></testsuite>'
)
PASSING = (
    "##teamcity[testSuiteStarted name='ParityMineTest']\n##teamcity[testStarted name='first']\n"
    "##teamcity[testFinished name='first']\n##teamcity[testStarted name='my_case']\n"
)
FAILING = (
    "##teamcity[testFailed message='a|'b' details='IllegalStateException']\n##teamcity[testFinished name='my_case']\n"
)


@settings(max_examples=300)
@given(damaged(XML, ["<", ">", "&", '"', "<!DOCTYPE x [<!ENTITY a 'b'>]>", "<skipped/>", "utf-7", "big5"]))
def test_fuzzed_junit_xml_is_refused_or_keeps_its_failure(tmp_path_factory, text):
    path = write(tmp_path_factory.getbasetemp() / "jvmTest" / "TEST-fuzzed.xml", text)
    with contextlib.suppress(ParityError):
        outcomes = {test.result.outcome.value for test in read_xml(path)}
        assert "<failure " not in text or "passed" not in outcomes


@settings(max_examples=300)
@given(st.lists(st.sampled_from(["|", "'", "]", "\n", "\r", "##teamcity[", "##parity[", ";"]) | st.text(max_size=3)))
def test_whatever_a_port_prints_its_failure_stays_a_failure(pieces):
    for noise in ("".join(pieces), "".join(pieces) + "\n"):
        finished = teamcity.read(PASSING + noise + FAILING).finished
        assert [(key[1], result.outcome.value) for key, result in finished] == [
            ("first", "passed"),
            ("my_case", "errored"),
        ]
