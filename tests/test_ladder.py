"""The catalogue holds each kind of fault at a few sizes. Here each kind is tried at every rung, and in each metric."""

from dataclasses import replace

import pytest

from skainet_parity.base.metrics import READINGS
from skainet_parity.cases.ladder import RUNGS
from skainet_parity.cases.notation import QUICK_READS, reads
from skainet_parity.faults.catalogue import FAULTS
from skainet_parity.faults.counting import only_samples
from skainet_parity.faults.long_batches import PATHS, chunk_faults, on_path
from skainet_parity.faults.long_runs import flush_faults, window_of
from skainet_parity.faults.many_classes import block_faults, growth_loses_fp, ignored_label
from skainet_parity.faults.mutate import catches

BY_NAME = {each.name: each for each in FAULTS}
ARGMAX_SLIPS = ["ties-go-last", "starts-from-zero", "uses-compare-to", "of-integers"]


def lost_at_exactly(size):
    lost = only_samples(f"lost-at-{size}", "the batch is lost", lambda p, t: slice(0))
    return lost.large(lambda batch: batch.samples == size)


def slips_on(path):
    """The everyday faults of the path's own way of deciding, and those of chunks."""
    if "threshold" in path or path in ("one-column", "mask"):
        names = ["threshold-inclusive", "threshold-fixed-at-half", "threshold-on-magnitude"]
    else:
        names = [f"argmax-{slip}" for slip in ARGMAX_SLIPS]
    names += [f"soft-{slip}" for slip in ARGMAX_SLIPS if path == "soft"]
    yield from (on_path(BY_NAME[name], path, 100_000) for name in names)
    _, takes = PATHS[path]
    for wrong in (each for size in (64, 1000, 4096, 65_536) for each in chunk_faults(size)):
        named = replace(wrong, name=f"{wrong.name}-on-{path}")
        yield named.large(lambda batch, chunked=wrong.steps.when: takes(batch) and chunked(batch))


ANY_METRIC = {
    "samples": [each for size in RUNGS for each in (*chunk_faults(size), lost_at_exactly(size))],
    "paths": [each for path in PATHS for each in slips_on(path)],
    "columns": [each for size in RUNGS for each in block_faults(size)],
    "labels": [ignored_label(label) for label in (*range(0, 260, 19), 254, 255, 999, *(size - 1 for size in RUNGS))],
    "updates": [each for size in RUNGS for each in (*flush_faults(size), window_of(size))],
    "catalogue": [
        each for each in FAULTS if each.needs_size and each.only_miscounts_batches and each.readings == READINGS
    ],
}


def survivors(suite, faults):
    return [catch.fault.name for catch in catches(suite.metric_cases, faults, enough=1) if not catch.cases]


@pytest.mark.parametrize("kind", ANY_METRIC)
@pytest.mark.parametrize("metrics", [["accuracy"], ["precision", "recall", "f1"]], ids=["accuracy", "the-others"])
def test_a_fault_in_accuracy_alone_or_in_the_others_alone_is_caught(shipped_suite, kind, metrics):
    assert survivors(shipped_suite, [each.only(*metrics) for each in ANY_METRIC[kind]]) == []


def test_a_table_may_grow_at_any_rung(shipped_suite):
    assert survivors(shipped_suite, [growth_loses_fp(size) for size in RUNGS]) == []


def test_a_case_is_slow_exactly_if_it_costs_much(shipped_suite):
    for case in shipped_suite.metric_cases:
        assert case.jvm_only or case.slow == (reads(case.updates()) * len(case.readings) > QUICK_READS), case.id
