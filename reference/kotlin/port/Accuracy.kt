package sk.ainet.lang.nn.metrics

/** Hits over samples. Pooled over the classes, tp is the hits and fn the misses. */
public class Accuracy(dim: Int = -1, threshold: Float? = null) :
    CountingMetric("accuracy", Averaging.MICRO, dim, threshold) {
    override fun formula(tp: Long, fp: Long, fn: Long): Double = tp.toDouble() / (tp + fn)
}

/** [Accuracy] with the class axis [dim]. */
public fun accuracy(dim: Int = -1, threshold: Float? = null): Accuracy = Accuracy(dim, threshold)

/** [Accuracy] where a score above [threshold] predicts class 1. */
public fun binaryAccuracy(threshold: Float = 0.5f): Accuracy = Accuracy(-1, threshold)
