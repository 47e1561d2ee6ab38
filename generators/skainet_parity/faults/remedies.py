"""What to change in a Kotlin port that behaves like a fault."""

import re

# Each with a pattern that is searched for in the fault's name. The first match counts.
REMEDIES = (
    ("^threshold-literal", "Round the threshold once, in the constructor: `Float.fromBits(threshold.toBits())`."),
    ("^one-column-targets", "Read a single float target column as class 1 where it is above 0.5f, or refuse it."),
    ("^one-column-argmax", "Add `require(columns > 1 || threshold != null)`."),
    ("flat-scores", "Refuse rank-1 scores with float targets, given a threshold or more than one target of 1."),
    ("^no-columns", "Add `require(columns > 0)` before the first sample is read."),
    ("^nan-threshold", "Add `require(threshold?.isNaN() != true)` to the constructor."),
    (
        "^nan-never",
        "Add `require(!value.isNaN())` for every score and float target, and for the threshold in the constructor.",
    ),
    ("^nan-", "Add `require(!value.isNaN())` for every score and every float target, in every column."),
    (
        "^target-(?!in-)",
        "Add `require(target in 0 until maxOf(columns, 2))` for every index target, as the Int that it is.",
    ),
    ("^refusal-", "Count a batch apart, and add it to the totals only once all of it is accepted."),
    (
        "^counters-|overflows",
        "Hold every count, sum and product of counts in a Long, and convert to Double only to divide.",
    ),
    ("^batch-count", "Count a batch in Ints or Longs, whatever the dtype of its tensors."),
    (
        "^classes-in|^target-in|index-in-half|^pair-packed",
        "Keep each class in an Int of its own, from the tensor to the counts.",
    ),
    ("^label-|class-zero-is-padding|accuracy-counts-class-one", "Count every sample: no label is special."),
    (
        "^table-of|^growth-|^rehash-|^sized-by|^growing-|^columns-must",
        "Keep the counts by class in a map, or carry all three over whenever their table grows.",
    ),
    (
        "^chunk-|^unrolled|sample-skipped|^last-sample-lost|ends-at-sample|^stale-scratch",
        "Visit each sample of the batch exactly once: check the bounds and offsets of the first and last chunk.",
    ),
    (
        "^(argmax|soft|every-argmax)-(ties|of-two-ties|in-four-lanes)",
        "Replace the best only where `value > best`, in column order, so that the lowest index wins a tie.",
    ),
    (
        "uses-compare-to|raw-bits",
        "Compare primitive Floats with `>`, since `compareTo`, boxed values and bits put 0.0 above -0.0.",
    ),
    ("-starts-from|best-outlives-row", "Start each sample from column 0 and `Float.NEGATIVE_INFINITY`."),
    (
        "^(argmax|soft)-(ends-at|drops-last|skips-(first|last)|compares-with|never-updates)",
        "Compare every column with the best so far, and update both the best and its index.",
    ),
    (
        "^argmax-|^infinity-refused",
        "Take the largest of the scores as they are, with no transform, rounding or tolerance.",
    ),
    ("^threshold-inclusive", "Compare with `score > threshold`, not `>=`."),
    (
        "lost-in|only-for-binary|^reset-loses|drops-threshold|^dim-resolved-once",
        "Pass dim and threshold on from every constructor and factory, and never change them.",
    ),
    (
        "^threshold-(on-last-of-many|on-three|refuses-many)",
        "Use the threshold only where `columns <= 2`, and argmax otherwise.",
    ),
    (
        "^threshold-on-index|^soft-targets-(thresholded|split)",
        "Apply the threshold to the scores only, never to the targets.",
    ),
    (
        "^threshold-|^fp16-threshold",
        "Predict 1 exactly where the last column, as it is, is above the Float threshold as given.",
    ),
    (
        "^(index|soft)-targets-(?!exchanged)|^empty-batch-skips",
        "Compare the whole shape of the targets with `contentEquals`, before anything else returns.",
    ),
    (
        "^one-hot-integers|^float-indices|^fp16-",
        "Go by dtype: FP32 and FP16 are read as Floats, and only Int32 targets are indices.",
    ),
    ("^integer-scores", "Require FP32 or FP16 scores."),
    ("^dim-", "Add the rank to a negative dim, once, and require the result to be in `0 until rank`."),
    (
        "stride|column-major|^rank|squeezed|^inner-axis",
        "Walk every position of the other axes, and read each tensor by its full index.",
    ),
    ("^soft-|^flat-soft", "Take the argmax of float targets, exactly as for scores."),
    (
        "^fp-and-fn|^miss-|^hit-also|^one-count|^labels-made",
        "For a hit add one tp. For a miss add one fp to the predicted class and one fn to the target class.",
    ),
    ("^fbeta-.*(refused|accepted)", "Add `require(beta.isFinite() && beta >= 0.0)` to the constructor."),
    ("^fbeta-", "With the Double `b2 = beta * beta`, compute `(1 + b2) * tp / ((1 + b2) * tp + b2 * fn + fp)`."),
    (
        "zero-division|gives-(nan|one)|^fresh-|-nan-|zero-is-negative",
        "Return 0.0 where a denominator is 0, for each class on its own, and before any update.",
    ),
    ("^weighted-(?!mean-of)", "Sum `(tp + fn) * value` over the classes in Doubles, and divide by the sum of tp + fn."),
    ("^precision-", "Compute `tp.toDouble() / (tp + fp)`, in one division."),
    ("^recall-", "Compute `tp.toDouble() / (tp + fn)`, in one division."),
    ("^f1-|^micro-f1", "Compute `2.0 * tp / (2 * tp + fp + fn)` from the counts, in one division."),
    ("^accuracy-", "Compute `hits.toDouble() / samples`, in one division."),
    ("^result-", "Return the Double as it is computed."),
    ("^macro-", "Average the per-class values in Doubles, over exactly the classes seen as a target or a prediction."),
    ("^micro-", "Sum tp, fp and fn over all classes, then apply the formula once."),
    ("^reset-|outlives-reset|^generation-", "Make reset remove every class, count and cached result."),
    ("^binary-", "Refuse once any class above 1 was seen. Otherwise give the value of class 1, or 0.0 without it."),
    ("^compute-|^cache-", "Derive the result from the counts on each call of compute, and change nothing there."),
    ("^for-batch", "Make computeForBatch call reset, update and compute, and nothing else."),
    ("^empty-batch", "Accept an empty batch, and leave the counts as they are."),
    (
        "batch-only|overwritten|^repeated-batch|mean-of-batches|^flush-|^window-",
        "Add every batch's counts to the totals exactly once, and compute from the totals.",
    ),
)


def remedy_for(name: str) -> str:
    return next((remedy for pattern, remedy in REMEDIES if re.search(pattern, name)), "")
