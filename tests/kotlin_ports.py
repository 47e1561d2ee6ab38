"""Copies of the bundled Kotlin port with a fault planted in them."""

import shutil
from pathlib import Path

from skainet_parity.base.resources import shipped

BUNDLED = shipped("reference/kotlin/port")
HOST = shipped("reference/kotlin/host")

# By the name of the catalogued fault that each should be diagnosed as: file, sound text, faulty text.
FAULTS = {
    "threshold-inclusive": (
        "Batch.kt",
        "lastColumnAbove(predictions, threshold)",
        "(if (lastColumnAbove(predictions, threshold) == 1 || read(predictions, columns - 1) == threshold) 1 else 0)",
    ),
    "argmax-ties-go-last": ("Batch.kt", "value > best", "value > best || (value == best && tensor === predictions)"),
    "dim-wraps": ("Batch.kt", "if (dim < 0) dim + sizes.size else dim", "dim.mod(maxOf(sizes.size, 1))"),
    "integer-scores-accepted": ("Batch.kt", "require(isFloat(predictions))", "require(true)"),
    "one-column-argmax-accepted": ("Batch.kt", "columns > 1 || threshold != null", "true"),
    "fp-and-fn-exchanged": (
        "ConfusionMatrixAccumulator.kt",
        "fp[label].toLong(), fn[label].toLong()",
        "fn[label].toLong(), fp[label].toLong()",
    ),
    "reset-keeps-classes": (
        "ConfusionMatrixAccumulator.kt",
        "totals.clear()",
        "for (label in totals.keys.toList()) totals[label] = ClassCounts(0, 0, 0)",
    ),
    "zero-division-gives-one": ("Averaging.kt", "if (value.isNaN()) 0.0", "if (value.isNaN()) 1.0"),
    "macro-up-to-highest-class": ("Averaging.kt", "/ counts.size", "/ (counts.keys.max() + 1)"),
    "binary-never-refuses": ("Averaging.kt", "require(highest <= 1)", "require(true)"),
    "f1-is-jaccard": ("F1Score.kt", "2.0 * tp / (2 * tp + fp + fn)", "1.0 * tp / (tp + fp + fn)"),
    "for-batch-resets-after": ("Metric.kt", "return compute()", "return compute().also { reset() }"),
}
LITERAL_STAYS_DOUBLE = ("ConfusionMatrixAccumulator.kt", "threshold?.let { Float.fromBits(it.toBits()) }", "threshold")
# No shipped case has thirteen columns.
BLIND_AT_THIRTEEN = ("Batch.kt", "value > best", "value > best && !(columns == 13 && column == 12)")


def on_reset(statement):
    """Only where there are counts to clear, since every case resets some idle metrics."""
    faulty = f"if (totals.isNotEmpty()) {{\n{statement}\n}}\ntotals.clear()"
    return ("ConfusionMatrixAccumulator.kt", "totals.clear()", faulty)


def plant(folder, *edits):
    shutil.copytree(BUNDLED, folder, dirs_exist_ok=True)
    for name, sound, faulty in edits:
        text = (folder / name).read_text()
        assert text.count(sound) == 1, f"{name} no longer holds {sound!r} once"
        (folder / name).write_text(text.replace(sound, faulty))
    return folder


def switchable(folder):
    """A JVM port with many variants in one build. The variable PLANTED chooses one."""
    plant(folder)
    shutil.copytree(Path(__file__).with_name("planted_port"), folder, dirs_exist_ok=True)
    return folder
