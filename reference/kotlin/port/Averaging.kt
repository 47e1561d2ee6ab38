package sk.ainet.lang.nn.metrics

/** How per-class counts become one number. */
public enum class Averaging {
    /** Class 1 alone. Refused once a class above 1 was seen. */
    BINARY,

    /** The unweighted mean of the per-class values, over the classes seen in targets or predictions. */
    MACRO,

    /** One value from the counts pooled over all classes. */
    MICRO,

    /** The mean of the per-class values, each weighted by its support: the samples that have it as their target. */
    WEIGHTED,
}

/** True positives, false positives and false negatives of one class. */
internal data class ClassCounts(val tp: Long, val fp: Long, val fn: Long) {
    val support: Long get() = tp + fn

    operator fun plus(other: ClassCounts): ClassCounts = ClassCounts(tp + other.tp, fp + other.fp, fn + other.fn)
}

/** Applies [perClass] as [averaging] says. Where it divides zero by zero, the value is 0.0. */
internal fun reduce(
    counts: Map<Int, ClassCounts>,
    averaging: Averaging,
    perClass: (tp: Long, fp: Long, fn: Long) -> Double,
): Double {
    fun score(of: ClassCounts): Double {
        val value = perClass(of.tp, of.fp, of.fn)
        return if (value.isNaN()) 0.0 else value
    }

    if (counts.isEmpty()) return 0.0
    return when (averaging) {
        Averaging.MACRO -> counts.values.sumOf(::score) / counts.size
        Averaging.MICRO -> score(counts.values.reduce(ClassCounts::plus))
        Averaging.WEIGHTED -> {
            val samples = counts.values.sumOf { it.support }
            if (samples == 0L) 0.0 else counts.values.sumOf { it.support * score(it) } / samples
        }
        Averaging.BINARY -> {
            val highest = counts.keys.max()
            require(highest <= 1) { "Class $highest was seen: use MACRO or MICRO averaging" }
            counts[1]?.let(::score) ?: 0.0
        }
    }
}
