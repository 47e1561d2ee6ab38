import json
import subprocess
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from commands import FIXTURE, HOSTILE, run, write
from simulated import SKAINET, failed, quick_tests, report_of, simulated
from skainet_parity.base.contract import CORE_RULES, TARGETS
from skainet_parity.base.files import REPORT_MARK
from skainet_parity.base.rules import rule_text
from skainet_parity.base.text import printable
from skainet_parity.cli import verify
from skainet_parity.faults.catalogue import FAULTS
from skainet_parity.fixtures.known_failures import KnownFailure, token_of
from skainet_parity.kotlin.api import OPTIONAL
from skainet_parity.kotlin.emit.plan import Kind, plan
from skainet_parity.kotlin.results.model import Observation, Outcome, Result
from skainet_parity.oracles.loading import load_with_tolerances
from skainet_parity.reports import junit, markdown, terminal
from skainet_parity.reports.commit import commit_of
from skainet_parity.reports.coverage import Choice

REPORTS = {"--junit": "out.xml", "--html": "out.html", "--markdown": "out.md"}
TO_REPORTS = [word for pair in REPORTS.items() for word in pair]


@pytest.fixture(scope="module")
def tests(shipped_suite):
    return quick_tests(shipped_suite)


@pytest.fixture(scope="module")
def hazardous(tests):
    return report_of(simulated(tests, SKAINET, TARGETS, absent=OPTIONAL))


@pytest.fixture
def sound_port(monkeypatch, tests):
    """`verify` without the compiler, for tests of what it does with a result."""
    monkeypatch.setattr(verify, "_run_once", lambda request, cases: simulated(tests[:3]))


def test_hazards_alone_fit_a_screen_with_each_cause_in_full(hazardous):
    lines = terminal.lines(hazardous)
    text = "\n".join(lines)
    core = sum(case.level == "core" for case in hazardous.run.cases.values())
    assert len(lines) <= 57
    assert lines[-1].startswith(f"FAILED: core: all {core} cases pass; hazards: {len(hazardous.run.failures)} fail")
    assert "--level core" in text and "--write-known-failures" in text
    assert len(hazardous.causes) == len(SKAINET)
    for cause in hazardous.causes:
        for part in (rule_text(cause.rule), cause.remedy, cause.extent, hazardous.rerun(cause.smallest)):
            assert part in text
    assert "scores [[0.9], [0.1], [0.8]], targets [[1.0], [0.0], [1.0]], threshold 0.5" in text
    assert "expected 1.0, but the port gave 0.3333333333333333" in text


def test_any_number_of_hazard_causes_fits_a_screen(tests):
    faults = [fault.name for fault in FAULTS if fault.rule not in CORE_RULES and not fault.needs_size]
    hazards = [test for test in tests if test.case.level == "hazard"]
    results = {f"linux-x{n}": simulated(hazards, [name]).results["jvm"] for n, name in enumerate(faults)}
    report = report_of(replace(simulated(hazards), results=results))
    assert len(report.causes) > 15
    assert len(terminal.lines(report)) <= 57


def test_verbose_gives_every_case(hazardous):
    text = "\n".join(terminal.lines(hazardous, verbose=True))
    assert all(hazardous.rerun(failure) in text for failure in hazardous.run.failures)


def test_a_hazard_turns_no_core_rule_red_and_an_absent_name_none_green(hazardous):
    assert any(set(CORE_RULES) & set(failure.case.rules) for failure in hazardous.run.failures)
    core = [row for row in hazardous.matrix if row.level == "core"]
    assert {outcome for row in core for cell in row.cells.values() for outcome in cell} == {Outcome.PASSED}
    assert {"weighted", "fbeta"} == set(CORE_RULES) - {row.rule for row in core}


def test_a_green_verdict_names_what_it_did_not_cover(shipped_suite):
    chosen = shipped_suite.where(lambda case: "dim" not in case.rules)
    facts = {"absent": frozenset(["F1Score", "FBetaScore"]), "untested_metrics": ["Always42"], "partial": True}
    done = simulated(quick_tests(chosen), **facts)
    lines = terminal.lines(replace(report_of(done), choice=Choice(shipped_suite, chosen, has_shipped=True)))
    gaps = "\n".join(line for line in lines if line.startswith("Not covered: "))
    for gap in ("js, wasm-js, wasm-wasi, native", "threshold-literal", "outside the selection", "slow cases"):
        assert gap in gaps
    for gap in ("width of the counters", "required names: F1Score", "optional names: FBetaScore", "Always42"):
        assert gap in gaps
    assert lines[-1].startswith("PASSED: ")
    assert "3 not established" in lines[-1] and "1 required name absent, accepted by --partial" in lines[-1]


def test_differences_show_decimals_and_the_odd_target_with_the_harmless_last(tests):
    pair = [test for test in tests if test.kind is Kind.REDUCE and "macro" in test.case.rules][:2]
    done = simulated(pair, targets=["jvm", "js", "wasm-js"])
    for target, results in done.results.items():
        close = Observation(1, "macro f1", token_of(0.30000000000000004 if target == "jvm" else 0.3), agrees=True)
        results[pair[0].key] = Result(Outcome.PASSED, observations=frozenset([close]))
    done.results["js"][pair[1].key] = failed(pair[1].case, f"1:macro f1:{token_of(0.125)}")
    report = report_of(done)
    assert [(each.case, each.odd, each.harmless) for each in report.differences] == [
        (pair[1].case, ["js"], False),
        (pair[0].case, ["jvm"], True),
    ]
    text = "\n".join(terminal.lines(report))
    assert text.index("0.125 *") < text.index("0.30000000000000004 *")


@pytest.mark.parametrize(
    ("facts", "status"),
    [
        ({}, 0),
        ({"absent": OPTIONAL}, 0),
        ({"absent": frozenset(["Recall"]), "partial": True}, 0),
        ({"absent": frozenset(["Recall"])}, 1),
        ({"mismatched": {"Recall": "It takes no dim."}, "partial": True}, 1),
        ({"known": {"nan-in-every-column": [KnownFailure(id="nan-in-every-column", reason="Old.")]}}, 1),
        ({"faults": ["nan-never-checked"]}, 1),
        ({"problems": ["It timed out."]}, 2),
    ],
)
def test_whatever_fails_the_run_fails_in_the_xml(tests, facts, status):
    done = simulated([test for test in tests if "nan" in test.case.rules], **facts)
    root = ElementTree.fromstring(junit.xml(report_of(done)))
    assert done.exit_status == status
    assert (int(root.get("failures")) + int(root.get("errors")) > 0) == (status > 0)
    assert all(float(each.get("time")) >= 0 for each in root.iter() if each.tag.startswith("test"))


def test_the_xml_adds_up_the_times(tests):
    done = simulated(tests[:3], targets=["jvm", "js"])
    done.results["js"].update({test.key: Result(Outcome.PASSED, seconds=0.25) for test in tests[:3]})
    root = ElementTree.fromstring(junit.xml(report_of(done)))
    assert [each.get("time") for each in (root, *root)] == ["0.750", "0.000", "0.750"]


@pytest.mark.parametrize("text", [HOSTILE, "[a](http://b.example) ![c](d) <img src=x> **e** _f_", "# g", "1. h", "- i"])
def test_users_text_stays_text_in_markdown(text):
    (test,) = plan(
        load_with_tolerances([write("mine.yaml", FIXTURE.replace("my-case", json.dumps(text, ensure_ascii=False)))])
    )

    def tags(said):
        done = replace(simulated([test], notes=[said], problems=[said], untested_metrics=[said]), port=said)
        done.results["jvm"][test.key] = Result(Outcome.ERRORED, said)
        tokens = (
            MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(markdown.text(report_of(done)).decode())
        )
        inline = [child for token in tokens for child in token.children or []]
        assert printable(said) in "".join(each.content for each in inline)
        return [each.type for each in tokens + inline if each.type not in ("text", "code_inline")]

    assert tags(text) == tags("plain")


def test_markdown_gives_each_cause_with_its_code_as_code(hazardous):
    text = markdown.text(hazardous).decode()
    assert hazardous.summary in text
    for cause in hazardous.causes:
        assert f"  - Change: {cause.remedy}\n" in text
        assert f"  - Rerun: `{hazardous.rerun(cause.smallest)}`" in text


def test_markdown_mentions_no_one(tests):
    text = markdown.text(report_of(simulated(tests[:1], notes=["Ask @someone about #12"]))).decode()
    assert "`Ask @someone about #12`" in text


@pytest.mark.parametrize(
    "command",
    [
        ["verify", "--no-such-option"],
        ["verify", "--level", "soft"],
        ["verify", "--fixtures", "absent.yaml"],
        ["verify", "--known-failures", "absent.yaml"],
        ["verify", "--write-known-failures", "out.xml"],
        ["report"],
        ["report", "absent"],
    ],
)
def test_an_error_leaves_no_earlier_verdict(command):
    for name in REPORTS.values():
        write(name, f"<!-- {REPORT_MARK} -->\nPASSED")
    run(*command, *TO_REPORTS, status=2)
    assert not list(Path().iterdir())


@pytest.mark.usefixtures("sound_port")
def test_an_interrupt_leaves_no_earlier_verdict_but_help_does(monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    run("verify", *TO_REPORTS)
    run("verify", *TO_REPORTS, "--help")
    assert all("PASSED" in Path(name).read_text() for name in REPORTS.values())
    monkeypatch.setattr(verify, "_run_once", interrupted)
    run("verify", *TO_REPORTS, status=130)
    assert not list(Path().iterdir())


def test_a_file_that_is_not_ours_stays_while_ours_go():
    write("out.md", "My notes.")
    write("out.html", f"<!-- {REPORT_MARK} -->\nPASSED")
    assert "left alone" in run("verify", *TO_REPORTS, status=2)
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"out.md": "My notes."}


@pytest.mark.usefixtures("sound_port")
def test_a_job_summary_is_added_to_and_never_removed(monkeypatch):
    summary = write("summary", "")
    run("verify", "--markdown", summary, "--level", "soft", status=2)
    assert summary.read_text() == ""
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(summary.absolute()))
    write(summary, "Said earlier in the step.")
    for _ in range(2):
        run("verify", "--markdown", summary)
    assert summary.read_text().startswith("Said earlier in the step.\n")
    assert summary.read_text().count("## skainet-parity: PASSED") == 2
    assert "Command: `skainet-parity verify --markdown summary`" in summary.read_text()


def test_the_commit_is_that_of_the_ports_sources():
    def git(*words):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        return subprocess.run(["git", *identity, *words], check=True, capture_output=True, text=True).stdout

    write("port/A.kt", "")
    write("ignored/A.kt", "")
    write(".gitignore", "ignored")
    assert commit_of(Path("port")) is None
    for words in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        git(*words)
    head = git("rev-parse", "HEAD")[:12]
    write("elsewhere.txt", "")
    assert (commit_of(Path("port")), commit_of(Path("ignored"))) == (head, None)
    write("port/B.kt", "")
    assert commit_of(Path("port")) == f"{head}, with uncommitted changes"
