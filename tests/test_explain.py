import sys

import numpy as np
import pytest

from commands import FIXTURE, HOSTILE, run, spawn, write
from data_files import WORKED, explained
from skainet_parity.base.metrics import ACCURACY
from skainet_parity.fixtures.model import Step, Tensor, Update
from skainet_parity.oracles.golden import Open, fill_case
from skainet_parity.review.blocks import Paragraph, as_markdown, as_text
from skainet_parity.review.explain import explain_case
from skainet_parity.review.failure import deciding_samples, failure_blocks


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


def test_support_the_weighted_row_and_beta():
    lists = ["--predicted", "1,0,0,1,0", "--targets", "1,1,1,0,0"]
    output = " ".join(run("explain", *lists, "--beta", "0.5").split())
    assert "class tp fp fn support" in output
    assert "weighted precision (2*1/3 + 3*1/2)/5 = 13/30 0.433333 0.433333" in output
    assert "binary fbeta 1.25*1/(1.25*1+0.25*2+1) 0.454545 0.454545" in output
    data = explained(*lists)
    assert (data["support"], data["beta"], data["binary"]["fbeta"]) == ({"0": 2, "1": 3}, 2, 5 / 14)
    other_beta = explained("macro-f1-is-mean-of-class-f1", "--beta", "1")
    assert other_beta["macro"]["fbeta"] == pytest.approx(4 / 9)
    for beta in ("-1", "nan", "inf"):
        assert "finite, and 0 or more" in run("explain", *lists, "--beta", beta, status=2)


def test_json_keeps_its_keys():
    shared = {"samples", "confusion", "counts", "accuracy", "macro", "micro", "binary", "scikit_learn", "agrees"}
    shared.add("f1_of_macro_means")
    assert explained("--predicted", "1", "--targets", "1").keys() >= shared | {"source", "classes", "threshold"}
    assert explained("macro-f1-is-mean-of-class-f1").keys() >= shared | {"id", "why", "level", "rules"}


def test_every_shipped_case_can_be_explained_briefly(shipped_suite):
    """Of the cases with millions of values, the smallest stands for all."""
    cases = shipped_suite.by_id.values()
    huge = sorted((case for case in cases if getattr(case, "volume", 0) > 10**7), key=lambda case: case.volume)
    for case in cases:
        assert len(as_text(failure_blocks(case, {}))) < 60_000, case.id
        if case.id not in [each.id for each in huge[1:]]:
            explanation = explain_case(case, case.beta)
            assert explanation.agrees, case.id
            assert len(as_text(explanation.blocks)) < 60_000, case.id


def case_of(scores, targets, refused=False, **settings):
    """Lists of floats are fp32, and those of integers int32."""
    tensors = [Tensor.of(each, "fp32" if np.asarray(each).dtype.kind == "f" else "int32") for each in (scores, targets)]
    update = Update(predictions=tensors[0], targets=tensors[1], refused=refused)
    return fill_case("mine", "A test.", ["argmax"], [Step(update=update), Open()], **settings)


def words(blocks):
    return " ".join(as_text(blocks).split())


def test_a_failure_shows_the_tie_wherever_it_lies():
    scores = np.tile(np.arange(100.0), (50, 1))
    scores[40, 70] = 99
    shown = words(deciding_samples(case_of(scores, [99] * 50), 2))
    assert "41 [0: 0.0, ..., 70: 99.0, ..., 98: 98.0, 99: 99.0] first largest: 99.0, a tie of columns 70, 99" in shown
    assert "[-0.0, 0.0] first largest: -0.0" in words(deciding_samples(case_of([[1.0, 0.0]], [[-0.0, 0.0]]), 2))
    on_threshold = case_of([[0.1]] * 30 + [[0.3]] + [[0.1]] * 30, [0] * 61, threshold=0.3)
    assert "31 [0.3] 0.3 <= 0.3" in words(deciding_samples(on_threshold, 2))


def test_a_failure_has_the_ports_values_beside_the_expected_ones():
    answers = {"jvm": {(2, ACCURACY): 0.5}, "js": {(2, ACCURACY): 0.5000000000000001}}
    results = failure_blocks(case_of([[1.0, 0.0], [0.0, 1.0]], [0, 0]), answers)[-1]
    assert results.header == ["value", "working", "expected", "jvm", "js"]
    assert results.rows == [["accuracy", "1 hit/2 samples = 1/2", "0.5", "0.5", "0.5000000000000001"]]
    assert results.marked == {(0, 4)}


def test_a_refusal_is_worded_as_required_and_shows_the_value_that_causes_it():
    scores = np.ones((40, 2))
    scores[20, 1] = np.nan
    shown = words(failure_blocks(case_of(scores, [0] * 40, refused=True), {"jvm": {(1, ACCURACY): "accepted"}}))
    assert "A port must refuse it." in shown
    assert "nan at index 41" in shown
    assert shown.endswith("metrics must be jvm accuracy refused accepted")


def test_a_refusal_that_the_contract_does_not_ask_for_is_a_disagreement():
    for text in (
        FIXTURE.replace("- update:", "- update:\n          refused: true"),
        FIXTURE.partition("steps")[0] + "refused: true",
    ):
        assert "the fixture is wrong" in run("explain", "my-case", "--fixtures", write("mine.yaml", text), status=1)


def test_a_failure_is_shown_without_scikit_learn():
    script = "import sys, skainet_parity.review.failure; print('sklearn' in sys.modules, 'polars' in sys.modules)"
    assert spawn(sys.executable, "-c", script).split() == ["False", "False"]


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
