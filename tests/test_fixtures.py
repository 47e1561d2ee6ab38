import json
import re
import shutil
from pathlib import Path
from types import SimpleNamespace

import jsonschema
import pytest
import yaml

from commands import FIXTURE, ROOT, run, snapshot, write
from skainet_parity.base.contract import RULES
from skainet_parity.base.errors import ParityError
from skainet_parity.base.metrics import Reading
from skainet_parity.base.rules import rule_text
from skainet_parity.cases import fill
from skainet_parity.cases.notation import case, expect, labels
from skainet_parity.fixtures import seal
from skainet_parity.fixtures.expectations import key_of
from skainet_parity.fixtures.suite import load
from skainet_parity.oracles import reference
from skainet_parity.oracles.formula_text import written
from skainet_parity.oracles.loading import load_with_tolerances
from skainet_reference import F1Score

SHIPPED = ROOT / "fixtures"


@pytest.fixture(scope="module")
def refill(tmp_path_factory):
    """`fill` holds each case against both oracles. This gives its folder, and its counts of values."""
    folder = tmp_path_factory.mktemp("refilled")
    numbers = re.search(r"([\d,]+) values checked against scikit-learn, ([\d,]+) stated", run("fill", "--out", folder))
    checked, stated = (int(each.replace(",", "")) for each in numbers.groups())
    return SimpleNamespace(folder=folder, checked=checked, stated=stated)


def test_the_shipped_set_agrees_with_both_oracles(shipped_suite, refill):
    assert list(fill.drift(shipped_suite, SHIPPED)) == []
    assert refill.checked > 5 * refill.stated


def test_a_refill_is_byte_identical(refill):
    assert snapshot(refill.folder) == snapshot(SHIPPED)


def test_every_rule_has_several_cases(shipped_suite):
    for rule in RULES:
        assert len(shipped_suite.select(rule=rule).by_id) >= 3, rule


def test_plain_yaml_readers_and_the_schema_take_the_shipped_set(shipped_suite):
    validator = jsonschema.Draft202012Validator(json.loads((SHIPPED / "schema.json").read_text()))
    for path, cases in shipped_suite.files.items():
        document = yaml.load(path.read_text(), yaml.CSafeLoader)
        validator.validate(document)
        assert [each["id"] for key in ("cases", "reduce_cases") for each in document.get(key, [])] == [
            c.id for c in cases
        ]
    for sound, wrong in [("fp32", "fp64"), ("[threshold]", "[nope]"), ("level:", "levle:")]:
        assert not validator.is_valid(yaml.safe_load(FIXTURE.replace(sound, wrong)))


@pytest.mark.parametrize(
    ("name", "sound", "wrong", "case_id"),
    [
        ("averaging.yaml", "f1: 0.4444444444444444", "f1: 0.444444444444446", "macro-f1-is-mean-of-class-f1"),
        ("averaging.yaml", "accuracy: 0.5", "accuracy: 0.5000000000000001", "macro-f1-is-mean-of-class-f1"),
        ("averaging.yaml", "0: [0, 1, 1]", "0: [0, 2, 1]", "macro-f1-is-mean-of-class-f1"),
        ("averaging.yaml", "binary: refused", "binary: {f1: 0.5}", "macro-f1-is-mean-of-class-f1"),
        ("reduce.yaml", "f1: 0.4444444444444444", "f1: 0.5", "reduce-worked-example"),
        ("hazards.yaml", "          refused: true\n", "", "one-column-needs-a-threshold"),
    ],
)
def test_a_corrupted_value_fails_and_names_its_case(name, sound, wrong, case_id):
    write(name, (SHIPPED / name).read_text().replace(sound, wrong, 1))
    assert re.findall(r"FAILED \S+, case (\S+)", run("check", "--fixtures", name, status=1)) == [case_id]


def test_drift_from_the_definitions_is_found():
    shutil.copytree(SHIPPED, "copy")
    write("copy/state.yaml", (SHIPPED / "state.yaml").read_text().replace("id: for-batch-twice", "id: renamed"))
    write("copy/argmax.yaml", (SHIPPED / "argmax.yaml").read_text().replace("data: [-0.0,", "data: [0,", 1))
    drifted = dict(fill.drift(load([Path("copy")]), Path("copy")))
    assert drifted.keys() == {"for-batch-twice", "renamed", "argmax-signed-zeros-tie"}


def test_scikit_learn_catches_a_wrong_reference(monkeypatch):
    monkeypatch.setattr(reference, "formula_of", reference.formula_of.__wrapped__)  # Without its cache.
    monkeypatch.setattr(F1Score, "formula", staticmethod(lambda tp, fp, fn: tp / (tp + fp + fn)))
    write("mine.yaml", FIXTURE.replace("recall: 0.5", "f1: 0.5"))
    output = run("check", "--fixtures", "mine.yaml", status=1)
    assert "in scikit-learn" in output
    assert "in the reference" not in output
    monkeypatch.setattr(fill, "defined", lambda folder: load([Path("mine.yaml")]))
    run("fill", "--out", "refilled", status=1)
    assert not Path("refilled").exists()


def test_a_stated_value_is_held_against_the_reference():
    with pytest.raises(ParityError, match=r"wrongly-stated: accuracy is 0\.5 in the definition"):
        case("wrongly-stated", "micro", "Why.", labels([1], [1]), expect(0.5))


def test_fill_leaves_other_files_alone(monkeypatch):
    monkeypatch.setattr(fill, "defined", lambda folder: load([Path("out/state.yaml")]))
    write("out/state.yaml", FIXTURE)
    assert "left alone" in run("fill", "--out", "out", status=2)
    assert snapshot("out") == {Path("state.yaml"): FIXTURE.encode()}


def test_the_marks_name_every_value_that_scikit_learn_did_not_check(shipped_suite, refill):
    marked = 0
    for each in shipped_suite.by_id.values():
        for expected in each.expects():
            marked += ("counts" in expected.stated) + sum(key_of(r) in expected.stated for r in expected.values)
    for each in shipped_suite.metric_cases:
        marked += each.construction_refused + sum(update.refused for update in each.updates())
    assert marked == refill.stated > 0


def test_a_parser_alone_gets_every_tolerance(shipped_suite):
    for each in shipped_suite.by_id.values():
        for expected in each.expects():
            for reading, value in expected.values.items():
                exact = {"macro", "weighted", "fbeta"}.isdisjoint(reading)
                assert value == "refused" or (expected.tolerance_of(reading) == 0) == exact, each.id


def test_format_1_opens_and_gets_its_tolerances():
    write("old.yaml", FIXTURE.replace("binary: {precision: 1.0, recall: 0.5}", "macro: {f1: 0.6666666666666667}"))
    (old,) = load_with_tolerances([Path("old.yaml")]).metric_cases
    assert old.steps[1].expect.tolerance_of(Reading("f1", "macro")) == 6 * 2**-53
    assert "PASSED" in run("check", "--fixtures", "old.yaml")


@pytest.mark.parametrize(
    ("tensor", "values"),
    [
        ("shape: [5], data: [7, {of: [1, 0], times: 2}]", [7, 1, 0, 1, 0]),
        ("shape: [2, 3], data: [{from: 2, until: 5, times: 2}]", [[2, 3, 4], [2, 3, 4]]),
        ("shape: [3, 2], labels: [1, {until: 2}]", [[0, 1], [1, 0], [0, 1]]),
        ("shape: [3], labels: [2]", [0, 0, 1]),
        ("shape: [0, 3], labels: []", []),
    ],
)
def test_tiles_and_labels_expand(tensor, values):
    write("mine.yaml", FIXTURE.replace("shape: [3, 1], data: [0.75, 0.000001, 0.5]", tensor))
    (mine,) = load([Path("mine.yaml")]).metric_cases
    assert mine.steps[0].update.predictions.array.tolist() == values


@pytest.mark.parametrize("command", [["generate", "--out", "out"], ["verify"], ["report", "."]])
@pytest.mark.parametrize(
    ("expected", "said"),
    [
        ("accuracy: 1.0", "accuracy is 1.0 in the fixture"),
        ("macro: {f1: 0.6666666666666666}\n          tolerance: {macro: 99}", "but {'macro': 6} by the contract"),
    ],
)
def test_a_wrong_fixture_stops_every_command_that_would_judge_a_port(command, expected, said):
    write("mine.yaml", FIXTURE.replace("binary: {precision: 1.0, recall: 0.5}", expected))
    output = run(*command, "--fixtures", "mine.yaml", status=2)
    assert "mine.yaml, case my-case: the fixture is wrong itself" in output
    assert said in output
    assert not Path("out").exists()


def test_an_edited_shipped_file_is_held_against_the_reference_too(monkeypatch):
    shutil.copytree(SHIPPED, "fixtures")
    monkeypatch.setattr(seal, "shipped", Path)
    path = Path("fixtures/averaging.yaml")
    assert seal.is_intact(path)
    write(path, path.read_text().replace("accuracy: 0.5", "accuracy: 1.0", 1))
    assert "wrong itself" in run("generate", "--out", "out", "--fixtures", path, status=2)


def test_formulas_are_written_from_the_reference():
    assert written("f1") == "2 * tp / (2 * tp + fp + fn)"
    assert written("fbeta", 3, 1, 2, beta=0.5) == "1.25 * 3 / (1.25 * 3 + 0.25 * 2 + 1)"


def test_every_rule_has_its_text():
    assert all(rule_text(rule).endswith(".") for rule in RULES)
