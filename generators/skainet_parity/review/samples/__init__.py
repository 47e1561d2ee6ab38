"""Reads a user's file of targets with predicted labels or scores, and never guesses between two readings."""
