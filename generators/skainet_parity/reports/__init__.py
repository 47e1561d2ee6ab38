"""A run for people and for CI: the terminal, JUnit XML, HTML and a known-failures file."""
