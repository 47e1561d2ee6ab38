package sk.ainet.lang.nn.metrics

/**
 * The harmonic mean of a class's precision and recall. Macro F1 is the mean of these.
 *
 * @param dim the class axis; a negative one counts from the end.
 * @param threshold with one or two columns, class 1 is predicted when the last one is above it.
 */
public class F1Score(averaging: Averaging = Averaging.MACRO, dim: Int = -1, threshold: Float? = null) :
    CountingMetric("f1", averaging, dim, threshold) {
    override fun formula(tp: Long, fp: Long, fn: Long): Double = 2.0 * tp / (2 * tp + fp + fn)
}

/** [F1Score] by argmax along [dim]. */
public fun f1Score(averaging: Averaging = Averaging.MACRO, dim: Int = -1): F1Score = F1Score(averaging, dim)

/** [F1Score] of class 1, which a score above [threshold] predicts. */
public fun binaryF1Score(threshold: Float = 0.5f): F1Score = F1Score(Averaging.BINARY, -1, threshold)
