"""A run for people and for CI: one model, shown in the terminal and as HTML, Markdown, JUnit XML and known failures."""
