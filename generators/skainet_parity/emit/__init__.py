"""From fixtures to Kotlin tests and GGUF files."""
