"""Everything that knows Kotlin: writing the tests, building and running them, and reading their results."""
