"""Faults of size, width and aliasing, planted in Kotlin, and sound ports that keep their counts in unusual ways."""

import pytest

from commands import run
from kotlin_ports import switchable

pytestmark = pytest.mark.toolchain

# By the cases that must catch them, which spares running the others.
WRONG = {
    "snapshot-*": ["live-counts", "counts-map-reused"],
    "inputs-*": ["tensors-kept", "targets-kept", "last-batch-kept", "scores-written", "targets-written"],
    "view-of-scores*": ["scores-view-contiguous", "targets-view-contiguous"],
    "width-of-tp": ["int", "int-tp", "int-on-write", "int-on-read", "unsigned"],
    "width-of-fp": ["int-fp", "int-in-a-map"],
    "width-of-fn": ["int-fn", "saturating"],
    "width-past-2-pow-40": ["int"],
    "label-255-is-a-class": ["ignored-label:255"],
    "fp16-target-2049": ["half-target"],
    "fp16-hits-past-2048": ["half-batch-hits"],
    "argmax-late-in-a-long-batch": ["argmax-wrong-from-row:32768"],
    "batch-of-hits-past-2-pow-24": ["float-batch-count"],
    "classes-past-2-pow-24-stay-apart": ["float-class"],
    "thousands-of-samples": ["tail-dropped:1000", "full-block-dropped:256", "long-batch-inclusive:1024"],
    "thousands-of-classes": [
        "wide-ties-go-last:1024",
        "wide-row-loses-tail:128",
        "half-prediction",
        "growth-forgets:1024",
    ],
    "thousands-of-updates": ["update-lost:1000", "generation-wraps:256", "cached-by-identity"],
    "first-axis-in-thousands": ["long-batch-ignores-dim:4096"],
    "fp16-argmax-in-thousands": ["half-batch-misses"],
    "fp16-threshold-past-2-pow-17": ["batch-misses-wrap:65536"],
    "soft-images": ["soft-wrong-from-row:65536"],
}


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    return switchable(tmp_path_factory.mktemp("switchable"))


@pytest.fixture
def verify(port, monkeypatch):
    def verify_variant(variant, patterns, status):
        monkeypatch.setenv("PLANTED", variant)
        return run("verify", "--port", port, "--target", "jvm", *(f"-k{each}" for each in patterns), status=status)

    return verify_variant


def test_the_port_is_sound_until_a_fault_is_chosen(verify):
    assert "not established" not in verify("", WRONG, status=0)


@pytest.mark.parametrize(("variant", "pattern"), [(each, pattern) for pattern in WRONG for each in WRONG[pattern]])
def test_a_planted_fault_gives_a_wrong_answer(verify, variant, pattern):
    assert "threw" not in verify(variant, [pattern], status=1)


@pytest.mark.parametrize("variant", ["atomic", "big", "double", "harmless-int", "carried"])
def test_sound_counters_of_any_kind_pass(verify, variant):
    assert "not established" not in verify(variant, ["width-of-fp"], status=0)


@pytest.mark.parametrize("variant", ["buffer", "flushed:1000", "flushed:65536"])
def test_counters_that_cannot_be_followed_pass_and_show_in_the_verdict(verify, variant):
    assert "not established" in verify(variant, ["width-of-fp"], status=0).splitlines()[-1]
