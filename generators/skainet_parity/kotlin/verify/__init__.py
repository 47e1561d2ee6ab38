"""Compiles the generated tests with a port, and runs them on each target."""
