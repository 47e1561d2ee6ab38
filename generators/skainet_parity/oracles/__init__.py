"""Judges of a case: the Python reference and, apart from it, scikit-learn."""
