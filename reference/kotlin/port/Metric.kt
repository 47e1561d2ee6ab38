package sk.ainet.lang.nn.metrics

import sk.ainet.context.ExecutionContext
import sk.ainet.lang.tensor.Tensor
import sk.ainet.lang.types.DType

/** A value accumulated over batches, as if they were one concatenated batch. */
public interface Metric {
    public val name: String

    /**
     * Adds a batch. [targets] are Int32 class indices, shaped like [predictions] without the class
     * axis, or float soft labels of the same shape as [predictions].
     *
     * @throws IllegalArgumentException if the batch is refused, which leaves the metric as it was.
     */
    public fun <T : DType, V> update(predictions: Tensor<T, V>, targets: Tensor<out DType, *>, ctx: ExecutionContext)

    /** The value over all batches since the last [reset], or 0.0 without samples. Changes nothing. */
    public fun compute(): Double

    /** Makes this metric equal to a new one. */
    public fun reset()
}

/** The value for this batch alone, which the metric holds afterwards. */
public fun <T : DType, V> Metric.computeForBatch(
    predictions: Tensor<T, V>,
    targets: Tensor<out DType, *>,
    ctx: ExecutionContext,
): Double {
    reset()
    update(predictions, targets, ctx)
    return compute()
}
