"""From fixtures to Kotlin tests."""
