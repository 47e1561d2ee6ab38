"""A conformance suite for Kotlin ports of Precision, Recall, F1 and Accuracy."""
