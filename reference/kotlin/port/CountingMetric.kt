package sk.ainet.lang.nn.metrics

import sk.ainet.context.ExecutionContext
import sk.ainet.lang.tensor.Tensor
import sk.ainet.lang.types.DType

/** One accumulator and one formula. */
public sealed class CountingMetric(
    override val name: String,
    private val averaging: Averaging,
    dim: Int,
    threshold: Float?,
) : Metric {
    private val accumulator = ConfusionMatrixAccumulator(dim, threshold)

    /** The value for one class, or for pooled counts. */
    protected abstract fun formula(tp: Long, fp: Long, fn: Long): Double

    override fun <T : DType, V> update(
        predictions: Tensor<T, V>,
        targets: Tensor<out DType, *>,
        ctx: ExecutionContext,
    ): Unit = accumulator.update(predictions, targets)

    override fun compute(): Double = reduce(accumulator.counts(), averaging, ::formula)

    override fun reset(): Unit = accumulator.reset()
}
