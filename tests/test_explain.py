
from commands import HOSTILE, run
from data_files import WORKED, explained
from skainet_parity.review.blocks import Paragraph, as_markdown
from skainet_parity.review.explain import explain_case


def test_the_worked_example_shows_its_arithmetic_and_the_trap():
    for arguments in (["macro-f1-is-mean-of-class-f1"], ["--predicted", "2,0,1,2", "--targets", "2,1,1,0"]):
        output = " ".join(run("explain", *arguments).split())
        assert "miss: fp for 0, fn for 1" in output
        assert "2*1/(2*1+0+1) = 2/3 = 0.6667" in output
        assert "macro f1 (0 + 2/3 + 2/3)/3 = 4/9 0.444444 0.444444" in output
        assert "the F1 of macro precision and macro recall is 0.500000" in output
        data = explained(*arguments)
        assert (data["counts"], data["macro"]["f1"], data["binary"]) == (WORKED, 4 / 9, "refused")
    assert "trap" not in run("explain", "--predicted", "0,1", "--targets", "0,1")


def test_every_shipped_case_can_be_explained(shipped_suite):
    assert [case.id for case in shipped_suite.by_id.values() if not explain_case(case, case.beta).agrees] == []


def test_markdown_has_tables_and_keeps_text_as_text():
    assert "| macro f1 | (0 + 2/3 + 2/3)/3 = 4/9 |" in run("explain", "macro-f1-is-mean-of-class-f1", "--markdown")
    text = as_markdown([Paragraph(HOSTILE)])
    assert "<" not in text
    assert "\n" not in text


def test_ids_are_suggested_and_listed():
    assert "Did you mean threshold-is-strict" in run("explain", "treshold-is-strict", status=2)
    assert [case["id"] for case in explained("--rule", "threshold-literal")] == [
        f"threshold-literal-0-{n}" for n in "136"
    ]
