package sk.ainet.lang.nn.metrics

/**
 * Of the samples predicted as a class, the share that belong to it.
 *
 * @param dim the class axis; a negative one counts from the end.
 * @param threshold with one or two columns, class 1 is predicted when the last one is above it.
 */
public class Precision(averaging: Averaging = Averaging.MACRO, dim: Int = -1, threshold: Float? = null) :
    CountingMetric("precision", averaging, dim, threshold) {
    override fun formula(tp: Long, fp: Long, fn: Long): Double = tp.toDouble() / (tp + fp)
}

/** [Precision] by argmax along [dim]. */
public fun precision(averaging: Averaging = Averaging.MACRO, dim: Int = -1): Precision = Precision(averaging, dim)

/** [Precision] of class 1, which a score above [threshold] predicts. */
public fun binaryPrecision(threshold: Float = 0.5f): Precision = Precision(Averaging.BINARY, -1, threshold)
