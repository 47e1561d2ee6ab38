import json

import numpy as np
import pytest

from commands import HOSTILE, run, write
from skainet_parity.review.blocks import Paragraph, as_markdown
from skainet_parity.review.explain import explain_case

WORKED = {"0": {"tp": 0, "fp": 1, "fn": 1}, "1": {"tp": 1, "fp": 0, "fn": 1}, "2": {"tp": 1, "fp": 1, "fn": 0}}
LABELS = "y_true,y_pred\n2,2\n1,0\n1,1\n0,2\n"
SCORES = "label,score_0,score_1,score_2\n2,0.1,0.2,0.7\n1,0.5,0.25,0.25\n1,-1.5,0.5,0.5\n0,0.25,0.25,0.5\n"
NAMES = "target,prediction\nfox,fox\ndog,cat\ndog,dog\ncat,fox\n"


def explained(*arguments):
    return json.loads(run("explain", *arguments, "--json"))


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
    assert [case.id for case in shipped_suite.by_id.values() if not explain_case(case).agrees] == []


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


@pytest.mark.parametrize(
    "text",
    [
        LABELS,
        SCORES,
        NAMES,
        LABELS.replace(",", "\t"),
        LABELS.replace("\n", "\r"),
        LABELS.replace("2", "2.0").replace(",", " , "),
        "# " + LABELS.replace("2", "2.000000000000000000e+00"),
        "\ufeffsep=;\r\n" + SCORES.replace(",", ";").replace(".", ",").replace("\n", "\r\n"),
        "Results, run 7\n\nlabel\n" + SCORES.upper().replace("\n1,0.5", "\n,,,\n\n1,0.5") + "\n \n",
        ',Y True,Y-Pred,note\n0,2,2,"a, ""b""\nc"\n1,1,0,\n2,1,1,\n3,0,2,\n',
        SCORES.replace("0.25", '"0,25"')
        .replace("0.5", "50%")
        .replace("0.1,0.2,0.7", "1,2,7")
        .replace("-1.5", "\u22122"),
        "score_2,label,score_0,score_1\n0.7,2,0.1,0.2\n0.25,1,0.5,0.25\n0.5,1,-1.5,0.5\n0.5,0,0.25,0.25\n",
        NAMES.replace("dog,dog", "Dog, DOG"),
        NAMES.replace("dog,dog", "dog,\uff44\uff4f\uff47")
        .replace("fox,fox", "fo\u0301x,f\xf3x")
        .replace("fox", "f\xf3x"),
        "label,prob_cat,prob_dog,prob_fox\nfox,0,0,1\ndog,1,0,0\ndog,0,1,0\ncat,0,0,1\n",
        "label,score_1,score_2,score_3\n3,0,0,1\n2,1,0,0\n2,0,1,0\n1,0,0,1\n",
    ],
)
def test_a_file_as_people_save_it_gives_the_worked_example(text):
    assert explained(write("mes données [1].csv", text))["counts"] == WORKED


def test_class_names_are_shown_and_can_be_ordered():
    assert "Classes: 0 = cat, 1 = dog, 2 = fox." in run("explain", write("data.csv", NAMES))
    write("data.csv", "truth,p\nspam,0.9\nham,0.6\nspam,0.7\n")
    options = ["--target-column", "truth", "--score-columns", "p", "--classes", "ham,spam"]
    assert explained("data.csv", *options)["binary"]["precision"] == 2 / 3
    assert explained("data.csv", *options, "--threshold", "0.6")["binary"]["precision"] == 1


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "empty"),
        ("y_true,y_pred\n", "no row below"),
        ("a,b\n1,2\n", "--target-column"),
        ("label,b\n1,2\n", "--predicted-column"),
        ("label,target,y_pred\n1,1,1\n", "label, target could each hold the targets"),
        ("label,logit_0,logit_1,prob_0,prob_1\n1,0,1,0,1\n", "not one score for each class"),
        ("Title\n\n" + LABELS.replace("1,0", "\n1,"), "row 6, column y_pred: the value is missing"),
        ("id,label,y_pred\n1,1,1\n2,,\n", "row 3, column label: the value is missing"),
        (NAMES.replace("dog,cat", "NA,cat"), "row 3, column target: the value is missing"),
        (SCORES.replace("-1.5", ""), "row 4, column score_0: the value is missing"),
        (SCORES.replace("-1.5", "NaN"), "row 4, column score_0: the value is missing"),
        (SCORES.replace("-1.5", "high"), "row 4, column score_0: `high` is not a number"),
        (SCORES.replace("-1.5", '"1,500"'), "row 4, column score_0: `1,500` is not a number"),
        (SCORES.replace("-1.5", "-1,5"), "row 4 has more cells"),
        (SCORES.replace("-1.5,0.5", "-1,5,0,5"), "row 4 has more cells"),
        (SCORES.replace("\n2,", "\n3,"), "row 2, column label: class 3 has no score"),
        (LABELS.replace("1,0", '1,"0'), "quotation mark"),
        (LABELS.replace("1,0", "1,0.7"), "row 3, column y_pred: 0.7 is not a class number"),
        (LABELS.replace("1,0", "-100,0"), "row 3, column y_true: -100 is no class"),
        (LABELS + "Total,4\n", "row 6, column y_true: `Total` is a name"),
        (NAMES + NAMES, "row 6, column target: the header is repeated"),
        ("label,y_pred\nA,a\n", "may be one class or two"),
        (NAMES.replace("dog,dog", "dog,dog."), "row 4, column prediction: `dog` and `dog.` may be one class or two"),
        ("label,score\ncat,0.9\ndog,0.1\n", "--classes"),
        ("label,y_pred,score\n1,1,0.9\n1,1,0.4\n", "disagree in rows 3"),
        (NAMES.replace("cat", "café").encode("cp1252"), "UTF-8"),
        (NAMES.encode("utf-16"), "UTF-8"),
    ],
)
def test_an_unclear_file_is_refused_with_its_row_or_column(text, said):
    output = run("explain", write("data.csv", text), status=2)
    assert output.startswith("Error: data.csv: ")
    assert said in output


def test_npz_holds_labels_names_or_scores():
    scores, targets = np.eye(3, dtype=np.float32)[[2, 0, 1, 2]], [2, 1, 1, 0]
    for arrays in (
        {"y_true": targets, "y_pred": [2, 0, 1, 2]},
        {"labels": np.eye(3)[targets], "logits": scores},
        {"targets": np.reshape(targets, (4, 1)), "predictions": scores},
        {"y_true": ["fox", "dog", "dog", "cat"], "y_pred": [b"fox", b"cat", b"dog", b"fox"]},
    ):
        np.savez_compressed("data.npz", **arrays)
        assert explained("data.npz")["counts"] == WORKED


def test_a_bad_npz_is_refused_and_never_unpickled():
    np.savez("data.npz", y_true=np.array([{}], dtype=object), y_pred=[1])
    assert "without pickle" in run("explain", "data.npz", status=2)
    np.savez("data.npz", y_true=[1, 0], y_pred=[1])
    assert "differ in length" in run("explain", "data.npz", status=2)
    assert "not readable as NPZ" in run("explain", write("data.npz", "y_true"), status=2)
