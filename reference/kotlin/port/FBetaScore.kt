package sk.ainet.lang.nn.metrics

/**
 * F1 with recall weighing `beta` times as much as precision.
 *
 * @param dim the class axis; a negative one counts from the end.
 * @param threshold with one or two columns, class 1 is predicted when the last one is above it.
 */
public class FBetaScore(beta: Double, averaging: Averaging = Averaging.MACRO, dim: Int = -1, threshold: Float? = null) :
    CountingMetric("fbeta", averaging, dim, threshold) {
    init {
        require(beta >= 0 && beta.isFinite()) { "Beta is $beta: pass a finite number, 0 or more" }
    }

    // A larger beta changes no digit of the value, but would overflow.
    private val weight = minOf(beta, 1e100).let { it * it }

    override fun formula(tp: Long, fp: Long, fn: Long): Double =
        (1 + weight) * tp / ((1 + weight) * tp + weight * fn + fp)
}
