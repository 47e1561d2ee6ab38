"""For reviewers: a result worked through by hand, and a file turned into a fixture."""
