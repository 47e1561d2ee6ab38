package sk.ainet.lang.nn.metrics

/** Which variant of this port runs, so that all of them share one build. Any other name gives a sound port. */
internal val planted: String = System.getenv("PLANTED").orEmpty()

/** The kind of a variant such as `tail-dropped:1024`, and its number. */
internal val kind: String = planted.substringBefore(':')
internal val at: Int = planted.substringAfter(':', "0").toInt()
