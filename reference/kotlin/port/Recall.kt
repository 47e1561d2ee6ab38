package sk.ainet.lang.nn.metrics

/**
 * Of the samples that belong to a class, the share predicted as it.
 *
 * @param dim the class axis; a negative one counts from the end.
 * @param threshold with one or two columns, class 1 is predicted when the last one is above it.
 */
public class Recall(averaging: Averaging = Averaging.MACRO, dim: Int = -1, threshold: Float? = null) :
    CountingMetric("recall", averaging, dim, threshold) {
    override fun formula(tp: Long, fp: Long, fn: Long): Double = tp.toDouble() / (tp + fn)
}

/** [Recall] by argmax along [dim]. */
public fun recall(averaging: Averaging = Averaging.MACRO, dim: Int = -1): Recall = Recall(averaging, dim)

/** [Recall] of class 1, which a score above [threshold] predicts. */
public fun binaryRecall(threshold: Float = 0.5f): Recall = Recall(Averaging.BINARY, -1, threshold)
