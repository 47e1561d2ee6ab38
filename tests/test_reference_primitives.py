"""Each primitive against the plain code that its docstring gives, and what the docs claim of threads and memory."""

import os
import re
import subprocess
import sys
import threading
import tracemalloc
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from skainet_reference import Accuracy, primitives
from skainet_reference.primitives import CrossTable, cross_table, cutting, extremes

FLOATS = st.sampled_from(["f2", ">f2", "f4", ">f4", "f8", np.longdouble])
POOLS = st.sampled_from([[-np.inf], [-np.inf, -0.0, 0.0], [-2, -1, 6e-8, np.inf], np.linspace(-3, 3, 500)])
RANDOM = st.integers(0, 1000).map(np.random.default_rng)
LAYOUTS = {
    "by-row": lambda values: values,
    "by-column": np.asfortranarray,
    "reversed": lambda values: values[::-1, ::-1],
    "sliced": lambda values: np.repeat(values, 2, 0)[::2],
    "rank-3": lambda values: np.stack([values.T, values.T[::-1]]).swapaxes(1, 2),
    "read-only": lambda values: np.broadcast_to(values, values.shape),
}
EITHER_SIDE_OF_EACH_WIDTH = [1, 2, extremes.SHORT_ROW, extremes.SHORT_ROW + 1, 255, 256]


@pytest.mark.parametrize("size", [0, extremes.FEW_VALUES, 2 * extremes.FEW_VALUES, extremes.COPIED_VALUES + 600])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_largest_and_argmax(layout, size):
    rng = np.random.default_rng(size)
    for columns in EITHER_SIDE_OF_EACH_WIDTH:
        for dtype, pool in [("f2", [-np.inf, -0.0, 0.0]), ("f4", range(-300, 0)), (">f8", [-1, 0.5, np.inf])]:
            values = rng.choice(np.array(pool, dtype=dtype), (size // columns, columns))
            assert_is_max_and_argmax(LAYOUTS[layout](values))
            values[-1:, columns // 2 :] = np.nan
            assert_is_max_and_argmax(LAYOUTS[layout](values))


@given(st.lists(st.integers(1, 6), max_size=3), st.integers(1, 300), FLOATS, POOLS, RANDOM, st.integers(1, 2000))
def test_largest_and_argmax_however_it_is_cut(samples, columns, dtype, pool, rng, copied):
    values = rng.choice(pool, rng.permutation([*samples, columns])).astype(dtype)
    values = values.transpose(rng.permutation(values.ndim))
    with mock.patch.multiple(extremes, FEW_VALUES=0, COPIED_VALUES=copied):
        assert_is_max_and_argmax(values)


def assert_is_max_and_argmax(values):
    top, indices = primitives.largest_and_argmax(values)
    assert np.array_equal(top, values.max(initial=-np.inf), equal_nan=True)
    assert np.array_equal(indices, values.argmax(-1).ravel())


@given(st.sampled_from([1, 9, extremes.FEW_VALUES + 1]), st.sampled_from(["?", "i1", ">i4", "u8", "f4"]), RANDOM)
def test_largest_and_smallest(size, dtype, rng):
    values = rng.integers(-200, 200, (2, size)).astype(dtype)[:1, ::-1]
    if dtype == "f4" and rng.integers(2):
        values[0, rng.integers(size)] = np.nan
    np.testing.assert_equal(primitives.largest(values), values.max().item())
    np.testing.assert_equal(primitives.smallest(values), values.min().item())


@pytest.mark.parametrize("dtype", ["<f2", ">f2", "f4", "f8"])
def test_widened(dtype):
    values = np.arange(2**16, dtype=np.uint16).view(np.float16).byteswap().astype(dtype)[::-1]
    np.testing.assert_array_equal(
        primitives.widened(values), values.astype(np.promote_types(dtype, np.float32)), strict=True
    )


@given(st.lists(st.integers(0, 5), max_size=3), st.integers(1, 5), st.integers(1, 40), st.integers(1, 9))
def test_blocks(samples, columns, most_values, most_rows):
    whole = np.arange(np.prod(samples, dtype=int) * columns).reshape(*samples, columns)
    with mock.patch.object(cutting, "BLOCK_ROWS", most_rows):
        parts = [whole[block] for block in primitives.blocks(whole.shape, most_values)]
    assert [value for part in parts for value in part.ravel()] == whole.ravel().tolist()
    for part in parts:
        assert part.shape[-1] == columns
        assert part.size <= max(columns, min(most_values, most_rows * columns))


def plain_margins(rows, columns):
    present, dense = np.unique([rows, columns], return_inverse=True)
    table = np.zeros((len(present), len(present)), dtype=int)
    np.add.at(table, tuple(dense.reshape(2, -1)), 1)
    return np.column_stack([present, table.diagonal(), table.sum(1), table.sum(0)]).tolist()


@given(
    st.lists(
        st.tuples(
            st.sampled_from([0, 1, 50, cross_table.ENOUGH_PAIRS - 1, cross_table.ENOUGH_PAIRS]),
            st.sampled_from([(2, 1, "?"), (5, 50, "u1"), (9, 1, ">i2"), (300, 3, "i4"), (7, 2**60, "u8")]),
            st.sampled_from(["add", "merge", "double", "read"]),
        ),
        max_size=5,
    ),
    RANDOM,
)
def test_cross_table(steps, rng):
    table, so_far = CrossTable(), np.zeros((2, 0), dtype=int)
    for size, (distinct, spacing, dtype), how in steps:
        pairs = rng.integers(0, distinct, (2, size)) * spacing
        so_far = np.hstack([so_far, pairs])
        given_away, receiver = pairs.astype(dtype), CrossTable() if how == "merge" else table
        receiver.add(*given_away)
        given_away[...] = 0
        if how == "merge":
            table.merge(receiver)
            assert receiver.margins() == plain_margins(*pairs)
        if how == "double":
            table.merge(table)
            so_far = np.hstack([so_far, so_far])
        if how == "read":
            assert table.margins() == plain_margins(*so_far)
    assert table.margins() == plain_margins(*so_far)


def pretend_cores(monkeypatch, cores):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(cores), raising=False)


@pytest.mark.parametrize(("cores", "threads"), [(1, 1), (3, 3), (64, cutting.MOST_THREADS)])
def test_adding_by_blocks(monkeypatch, cores, threads):
    pretend_cores(monkeypatch, cores)
    pairs = np.random.default_rng(0).integers(0, 20, (2, 3, 5000))
    table, before, shares = CrossTable(), threading.active_count(), []

    def counted(function, items):
        shares.append(len(items))
        return cutting.in_threads(function, items)

    def pairs_in(block):
        if (pairs[0][block] < 0).any():
            raise LookupError
        return pairs[0][block].ravel(), pairs[1][block].ravel()

    monkeypatch.setattr(cross_table, "in_threads", counted)
    table.add_by_blocks(pairs_in, (3, 5000, 1000))
    expected = plain_margins(*pairs.reshape(2, -1))
    for position in (0, 2500, 4999):
        pairs[0, -1] = np.where(np.arange(5000) == position, -1, 0)
        with pytest.raises(LookupError):
            table.add_by_blocks(pairs_in, (3, 5000, 1000))
    assert table.margins() == expected
    assert (set(shares), threading.active_count()) == ({threads}, before)


def test_in_threads_runs_the_items_at_once():
    everyone = threading.Barrier(3, timeout=60)
    assert cutting.in_threads(lambda item: (everyone.wait(), item)[1], "abc") == list("abc")


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_large_batch_is_counted_after_a_fork_and_at_exit():
    program = """
import atexit, os, numpy as np, skainet_reference as ref
os.sched_getaffinity = lambda _: range(2)
def report():
    print(ref.Accuracy().compute_for_batch(np.zeros((8000, 1000)), np.arange(8000) % 2), flush=True)
report()
if os.fork() == 0:
    report()
    os._exit(0)
os.wait()
atexit.register(report)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=120, check=True)
    assert (done.stdout.split(), done.stderr) == (["0.5"] * 3, "")


def claimed(pattern):
    page = (Path(__file__).parents[1] / "docs/python-reference.md").read_text(encoding="utf-8")
    return float(re.search(pattern, page)[1])


def peak_bytes(function, *arguments):
    tracemalloc.start()
    try:
        function(*arguments)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("shape", "dim", "dtype", "threshold", "cores"),
    [
        ((2**27, 2), 1, np.float32, None, 1),
        ((2**24, 2), 1, np.float16, 0.5, 1),
        ((2**22, 10), 1, np.float64, None, 1),
        ((2**22, 10), 1, np.float16, None, 1),
        ((2**18, 1024), 1, np.float32, None, 1),
        ((2**16, 1024), 1, np.float16, None, 1),
        ((1, 16, 2048, 2048), 1, np.float32, None, 1),
        ((1024, 2**15), 0, np.float64, None, 1),
        ((2**23, 10), 1, np.float32, None, 4),
    ],
)
def test_scratch_memory_is_what_the_docs_claim(monkeypatch, shape, dim, dtype, threshold, cores):
    pretend_cores(monkeypatch, cores)
    scores = np.zeros(shape, dtype=dtype)
    targets = np.broadcast_to(np.uint8(1), np.delete(shape, dim))
    metric = Accuracy(dim, threshold)
    assert peak_bytes(metric.update, scores, targets) <= cores * claimed(r"at most (\S+) MB a thread") * 1e6
    assert metric.accumulator.counts() == {0: (0, targets.size, 0), 1: (0, 0, targets.size)}


def test_scratch_memory_for_many_classes_is_what_the_docs_claim(monkeypatch):
    pretend_cores(monkeypatch, 1)
    classes = 100_000
    labels = np.random.default_rng(0).integers(0, classes, (2, 2_000_000), dtype=np.int32)
    assert peak_bytes(Accuracy().update_labels, *labels) <= classes * claimed(r"up to (\S+) bytes a class")
