"""Searches a port for disagreements with the reference, on seeded random sequences."""
