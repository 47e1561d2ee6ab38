"""Java, Maven, Node and the Kotlin compiler: finding, fetching, running and caching them."""
