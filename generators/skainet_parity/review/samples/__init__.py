"""Reads a user's CSV, TSV or NPZ file of targets with predicted labels or scores."""
