import re
from pathlib import Path

import gguf
import numpy as np
import pytest
from sklearn import metrics

from commands import run, snapshot, write

SCORERS = {"precision": metrics.precision_score, "recall": metrics.recall_score, "f1": metrics.f1_score}


def labels_of(keys, scores, targets):
    dim, threshold = keys.get("op.dim", -1), keys.get("op.threshold")
    if threshold is not None and scores.shape[dim] <= 2:
        predicted = scores.take(-1, dim) > np.float32(threshold)
    else:
        predicted = scores.argmax(dim)
    actual = targets if keys["op.target_encoding"] == "index" else targets.argmax(dim)
    assert actual.shape == predicted.shape
    return np.stack([actual.ravel(), predicted.ravel()]).astype(int)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_every_file_reads_back_to_scikit_learns_value(shipped_suite):
    output = run("generate", "--format", "gguf", "--out", "out")
    written = set()
    for path in Path("out").rglob("*.gguf"):
        assert re.fullmatch(r"out/TS-008/skainet-parity/TS_008_UC_\d{3,}\.\w+\.gguf", path.as_posix())
        reader = gguf.GGUFReader(path)
        keys = {name: field.contents() for name, field in reader.fields.items()}
        tensors = {tensor.name: tensor.data for tensor in reader.tensors}
        assert {key for key in keys if key.startswith("op.")} <= {
            "op.target_encoding",
            "op.average",
            "op.threshold",
            "op.dim",
        }
        assert {data.dtype.name for data in tensors.values()} == {"float32"}
        (result,) = tensors.pop("result")
        batches = [(tensors[f"input_{k}"], tensors[f"input_{k + 1}"]) for k in range(0, len(tensors), 2)]
        actual, predicted = np.hstack([labels_of(keys, *batch) for batch in batches])
        metric = keys["general.name"].removeprefix("metric.")
        if metric == "accuracy":
            assert "op.average" not in keys
            expected = metrics.accuracy_score(actual, predicted)
        else:
            assert keys["op.average"] in ("macro", "micro", "binary")
            expected = SCORERS[metric](actual, predicted, average=keys["op.average"], zero_division=0)
        assert abs(result - expected) < 1e-6, path
        written.add(re.search(r"Case (\S+),", keys["general.description"])[1])
    listed = {each for line in re.findall(r"^Not in GGUF \(.*?\): (.*)", output, re.M) for each in line.split(", ")}
    assert len(written) > 100
    assert written | listed == shipped_suite.by_id.keys()


def test_stale_files_go_and_others_stay():
    run("generate", "--format", "gguf", "--out", "out", "--rule", "micro")
    write("out/TS-008/TS_008_UC_001.theirs.gguf", b"GGUF")
    misplaced = next(Path("out/TS-008/skainet-parity").iterdir())
    write(Path("out/TS-101", misplaced.name), misplaced.read_bytes())
    arguments = ["generate", "--format", "gguf", "--out", "out", "-k", "threshold-is-strict"]
    run(*arguments, "--check", status=1)
    run(*arguments)
    run(*arguments, "--check")
    assert len(snapshot("out")) == 10 + 1
