"""A port in its own Gradle build: running the tests there, and judging the XML that a build left."""
