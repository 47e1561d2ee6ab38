"""The cases that get the tag `compact`: few enough to commit to a port's repository, and a cover of the faults.

The list is fixed, so that regenerating gives a small diff. tests/test_compact.py and tests/test_pit.py say what it
must catch, and name what a change leaves uncaught.
"""

COMPACT = frozenset(
    {
        "snapshot-outlives-updates-and-reset",
        "inputs-are-read-during-the-call",
        "inputs-are-not-thresholded-in-place",
        "view-of-scores-and-index-targets",
        "view-under-a-threshold",
        "view-of-soft-targets",
        "macro-f1-is-mean-of-class-f1",
        "fp16-scores",
        "fp-and-fn-are-not-exchanged",
        "one-division-tp3-fp2-fn2-tn3",
        "micro-is-one-division",
        "argmax-late-in-a-long-batch",
        "fbeta-of-three-tenths",
        "fbeta-of-zero-without-predictions",
        "fbeta-takes-any-finite-beta",
        "fbeta-refuses-minus-one",
        "fbeta-refuses-infinity",
        "rank3-soft-targets-follow-dim",
        "threshold-negative-zero",
        "argmax-of-hard-rows",
        "argmax-of-hard-targets",
        "threshold-on-each-width",
        "threshold-spares-targets",
        "ill-fitting-tensors",
        "dim-at-each-rank",
        "dim-zero-is-an-axis",
        "dim-names-no-axis",
        "samples-on-many-axes",
        "binary-takes-two-classes",
        "epoch-after-epoch",
        "thousands-of-samples",
        "thousands-of-classes",
        "thousands-of-updates",
        "reduce-worked-example",
        "reduce-explicit-zero-entry-counts",
        "reduce-counts-past-32-bits",
        "reduce-weighted-without-support",
    }
)
