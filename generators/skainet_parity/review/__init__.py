"""For reviewers: a result worked through step by step, and a file turned into a fixture."""
