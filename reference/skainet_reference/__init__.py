"""The metric contract as Python. Read metrics, averaging, accumulator, classes and counting, in that order."""

from skainet_reference.accumulator import ConfusionMatrixAccumulator
from skainet_reference.averaging import Averaging, ClassCounts, reduce
from skainet_reference.errors import RefusedError
from skainet_reference.metrics import (
    Accuracy,
    F1Score,
    FBetaScore,
    Metric,
    Precision,
    Recall,
    accuracy,
    binary_accuracy,
    binary_f1_score,
    binary_fbeta_score,
    binary_precision,
    binary_recall,
    f1_score,
    fbeta_score,
    precision,
    recall,
)

__all__ = [
    "Accuracy",
    "Averaging",
    "ClassCounts",
    "ConfusionMatrixAccumulator",
    "F1Score",
    "FBetaScore",
    "Metric",
    "Precision",
    "Recall",
    "RefusedError",
    "accuracy",
    "binary_accuracy",
    "binary_f1_score",
    "binary_fbeta_score",
    "binary_precision",
    "binary_recall",
    "f1_score",
    "fbeta_score",
    "precision",
    "recall",
    "reduce",
]
