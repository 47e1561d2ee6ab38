import json
import re
import shutil
from pathlib import Path

import jsonschema
import pytest
import yaml

from commands import FIXTURE, ROOT, run, snapshot, write
from skainet_parity.base.contract import RULES
from skainet_parity.base.errors import ParityError
from skainet_parity.cases import fill
from skainet_parity.cases.notation import case, expect, labels
from skainet_parity.fixtures.suite import load
from skainet_reference import F1Score

SHIPPED = ROOT / "fixtures"


def test_the_shipped_set_agrees_with_both_oracles():
    assert re.search(r"[\d,]+ values checked against scikit-learn, \d+ stated in the cases", run("check"))


def test_a_refill_is_byte_identical():
    run("fill", "--out", "refilled")
    assert snapshot("refilled") == snapshot(SHIPPED)


def test_every_rule_has_several_cases(shipped_suite):
    for rule in RULES:
        assert len(shipped_suite.select(rule=rule).by_id) >= 3, rule


def test_plain_yaml_readers_and_the_schema_take_the_shipped_set(shipped_suite):
    validator = jsonschema.Draft202012Validator(json.loads((SHIPPED / "schema.json").read_text()))
    for path, cases in shipped_suite.files.items():
        document = yaml.load(path.read_text(), yaml.CSafeLoader)
        validator.validate(document)
        assert [each["id"] for each in document.get("cases") or document["reduce_cases"]] == [c.id for c in cases]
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
    monkeypatch.setattr(F1Score, "formula", staticmethod(lambda tp, fp, fn: tp / (tp + fp + fn)))
    write("mine.yaml", FIXTURE.replace("recall: 0.5", "f1: 0.5"))
    output = run("check", "--fixtures", "mine.yaml", status=1)
    assert "in scikit-learn" in output
    assert "in the reference" not in output
    run("fill", "--out", "refilled", status=1)
    assert not Path("refilled").exists()


def test_a_stated_value_is_held_against_the_reference():
    with pytest.raises(ParityError, match=r"wrongly-stated: accuracy is 0\.5 in the definition"):
        case("wrongly-stated", "micro", "Why.", labels([1], [1]), expect(0.5))


def test_fill_leaves_other_files_alone():
    write("out/state.yaml", FIXTURE)
    assert "left alone" in run("fill", "--out", "out", status=2)
    assert snapshot("out") == {Path("state.yaml"): FIXTURE.encode()}
