"""Data files in each format, and as people save them."""

import gzip
import io
import json
import os
import pickle
import shlex
import sys
import zipfile

import numpy as np
import pandas
import polars as pl
import pytest

from commands import PROCESS, run, spawn, write
from data_files import WORKED, explained
from skainet_parity.review.samples import sheet

LABELS = "y_true,y_pred\n2,2\n1,0\n1,1\n0,2\n"
SCORES = "label,score_0,score_1,score_2\n2,0.1,0.2,0.7\n1,0.5,0.25,0.25\n1,-1.5,0.5,0.5\n0,0.25,0.25,0.5\n"
NAMES = "target,prediction\nfox,fox\ndog,cat\ndog,dog\ncat,fox\n"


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
        ("label,target,y_pred\n1,0,1\n", "label, target could each hold the targets"),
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


@pytest.mark.parametrize(
    "notes",
    [
        ['a 5" disk', "b", "c", "d"],
        ['a 5" disk', "b", 'a 3" disk', "d"],
        ['"Great" she said', '"never closed', "c", 'a "b" c'],
        ['"one, and\ntwo"', 'a 5"', ' "b, c" ', "d"],
        ["x" * 5_000_000, "b", '"' + "y," * 100_000 + '"', "d"],
    ],
    ids=range(5),
)
def test_any_text_may_stand_in_a_column_that_is_not_read(notes):
    for layout in ("{note},{row}\n", "{row},{note}\r\n"):
        rows = zip(["note", *notes], LABELS.split(), strict=True)
        text = "".join(layout.format(note=note, row=row) for note, row in rows)
        assert explained(write("data.csv", text))["counts"] == WORKED


def test_two_stray_quotation_marks_do_not_swallow_rows():
    text = 'note,y_true,y_pred\n"open,1,1\nb,0,1\n5",0,0\nd,1,1\n'
    assert "row 2 has a quotation mark" in run("explain", write("data.csv", text), status=2)


def parquet(frame, **options):
    frame.write_parquet(file := io.BytesIO(), **options)
    return file.getvalue()


def json_lines(frame):
    return frame.write_ndjson().encode()


def npz(frame):
    np.savez_compressed(file := io.BytesIO(), **{each.name: each.to_list() for each in frame})
    return file.getvalue()


def packed(frame):
    return gzip.compress(frame.write_csv().encode())


SCORE_FRAME = pl.read_csv(SCORES.encode())
NAME_FRAME = pl.read_csv(NAMES.encode())


@pytest.mark.parametrize("save", [parquet, json_lines])
@pytest.mark.parametrize(
    "frame",
    [
        pl.read_csv(LABELS.encode()).with_columns(pl.date(2020, 1, 1), tokens=["a", "b"]),
        SCORE_FRAME,
        SCORE_FRAME.select("label", logits=pl.concat_list(pl.exclude("label"))),
        SCORE_FRAME.select("label", logits=pl.concat_arr(pl.exclude("label").cast(pl.Float32))),
        NAME_FRAME.cast(pl.Categorical),
        NAME_FRAME.select("target", prediction=pl.struct(label="prediction", score=pl.lit(0.9))),
    ],
)
def test_parquet_and_json_lines_are_told_by_their_content_and_may_be_packed(save, frame):
    assert explained(write("data", save(frame)))["counts"] == WORKED
    assert explained(write("data.json.gz", gzip.compress(save(frame))))["counts"] == WORKED


def test_json_lines_may_change_their_types_and_gzip_may_have_several_parts():
    lines = '\ufeff{"label": 2, "pred": "2"}\r\n\n{"pred": 0.0, "label": true}\n{"label": 1, "pred": 1, "new": [1]}\n'
    assert explained(write("data.jsonl", lines + '{"label": 0, "pred": 2}'))["counts"] == WORKED
    parts = b"".join(gzip.compress(line.encode()) for line in LABELS.splitlines(keepends=True))
    assert explained(write("data.csv.gz", parts))["counts"] == WORKED


@pytest.mark.parametrize(
    ("save", "limit"),
    [(save, limit) for save in (parquet, json_lines, npz, packed) for limit in ("MAX_BYTES", "MAX_ROWS", "MAX_VALUES")],
)
def test_the_limits_hold_for_what_is_unpacked(save, limit, monkeypatch):
    content = save(pl.DataFrame({"label": ["cat", "dog"] * 10_000, "pred": "dog"}))
    path = write("data", gzip.compress(content) if save is json_lines else content)
    assert explained(path)["accuracy"] == 0.5
    monkeypatch.setattr(sheet, limit, 10_000)
    assert path.stat().st_size < 10_000
    assert "the limit of" in run("explain", path, status=2)


def test_parquet_past_a_limit_is_refused_by_its_footer_alone(monkeypatch):
    path = write("data.parquet", parquet(pl.DataFrame({"label": [1], "logits": [[0.0] * 20_000]})))
    monkeypatch.setattr(sheet, "MAX_VALUES", 10_000)
    monkeypatch.delattr(pl, "read_parquet")
    assert "the limit of 10,000 values" in run("explain", path, status=2)


def zipped(member):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr(member, LABELS)
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("data.xlsx", zipped("[Content_Types].xml"), "the Excel format is unsupported"),
        ("data.zip", zipped("data.csv"), "the ZIP format is unsupported"),
        ("data.csv", pickle.dumps([1]), "the pickle format is unsupported"),
        ("data.feather", NAME_FRAME.write_ipc(None).getvalue(), "the Arrow or Feather format is unsupported"),
        ("data.json", NAME_FRAME.write_json(), "the JSON format is unsupported"),
        ("data.json", pandas.read_csv(io.StringIO(LABELS)).to_json(), "the JSON format is unsupported"),
        ("data.txt", json.dumps({"label": [1]}, indent=1), "the JSON format is unsupported"),
        ("data.bin", bytes(range(256)), "the binary .bin format is unsupported"),
        ("data.gz", gzip.compress(packed(NAME_FRAME)), "gzip within gzip"),
        ("data.csv.gz", packed(NAME_FRAME)[:-9], "not readable as gzip"),
        ("data.parquet", parquet(NAME_FRAME)[:-9], "not readable as Parquet"),
        ("data.parquet", parquet(NAME_FRAME.clear()), "no row"),
        ("data.parquet", parquet(pl.DataFrame({"label": [1, None], "pred": 1})), "row 2, column label: the value is"),
        ("data.jsonl", '{"label": 1, "pred": 1}\n{"label": 1}\n', "row 2, column pred: the value is missing"),
        ("data.jsonl", '{"label": 1, "pred": 1}\n' * 300 + '{"label": 1, "pr', "line 301 is not a whole JSON object"),
        ("data.jsonl", '{"label": 1, "probs": [0, 1]}\n{"label": 1, "probs": [1]}', "row 2, column probs: its list"),
        ("data.jsonl", '{"label": ' + "[" * 100_000, "line 1 is not a whole JSON object"),
    ],
    ids=range(17),
)
def test_an_unsupported_or_damaged_file_is_named_as_such(name, content, said):
    assert said in run("explain", write(name, content), status=2)


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems have no such file names.")
def test_a_file_name_need_not_be_utf_8_even_in_a_printed_command(monkeypatch):
    monkeypatch.setenv("SKAINET_PARITY_PROGRAM", shlex.join(PROCESS))
    path = write(os.fsdecode(b"-caf\xe9 $(x).csv"), "label,bert\n1,1\n0,1\n")
    command = spawn(*PROCESS, "explain", "--", path, status=2).splitlines()[-1]
    assert "1 hit/2 samples" in spawn("bash", "-c", command)
