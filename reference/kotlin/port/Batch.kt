package sk.ainet.lang.nn.metrics

import sk.ainet.lang.tensor.Tensor
import sk.ainet.lang.types.DType
import sk.ainet.lang.types.FP16
import sk.ainet.lang.types.FP32
import sk.ainet.lang.types.Int32

/** Checks one batch and decides each sample's predicted class and target class. */
internal class Batch(
    private val predictions: Tensor<out DType, *>,
    private val targets: Tensor<out DType, *>,
    dim: Int,
    private val threshold: Float?,
) {
    private val sizes = predictions.shape.dimensions
    private val axis = if (dim < 0) dim + sizes.size else dim

    init {
        require(axis in sizes.indices) { "Shape ${predictions.shape} has no axis $dim: set dim to the class axis" }
    }

    private val columns = sizes[axis]
    private val sampleSizes = sizes.copyOfRange(0, axis) + sizes.copyOfRange(axis + 1, sizes.size)
    private val hasSoftTargets = isFloat(targets)

    /** One score column stands for two classes. */
    val classes: Int = maxOf(columns, 2)

    init {
        require(isFloat(predictions)) { "Predictions must be FP32 or FP16 scores" }
        check(hasSoftTargets || targets.dtype == Int32::class) { "Targets must be Int32, FP32 or FP16" }
        require(columns > 0) { "The class axis is empty: pass a score for each class" }
        require(columns > 1 || threshold != null) { "One score column has no argmax: set a threshold" }
        val wanted = if (hasSoftTargets) sizes else sampleSizes
        require(targets.shape.dimensions.contentEquals(wanted)) {
            "Targets have shape ${targets.shape}: pass ${wanted.contentToString()}"
        }
        if (hasSoftTargets && sizes.size == 1) {
            var ones = 0
            for (column in 0 until columns) if ((targets.data.get(column) as Number).toFloat() == 1f) ones++
            require(threshold == null && ones <= 1) { "Flat scores are one sample: for N samples, reshape to [N, 1]" }
        }
    }

    /** The current sample's position: without the class axis, and with it. */
    private val sample = IntArray(sampleSizes.size)
    private val cell = IntArray(sizes.size)

    fun forEachSample(visit: (predicted: Int, target: Int) -> Unit) {
        if (0 in sampleSizes) return
        do visit(predictedClass(), targetClass()) while (advance())
    }

    private fun advance(): Boolean {
        for (position in sample.indices) {
            sample[position] = (sample[position] + 1) % sampleSizes[position]
            cell[if (position < axis) position else position + 1] = sample[position]
            if (sample[position] != 0) return true
        }
        return false
    }

    private fun predictedClass(): Int =
        if (threshold != null && columns <= 2) lastColumnAbove(predictions, threshold) else argmax(predictions)

    private fun targetClass(): Int {
        if (hasSoftTargets) return if (columns == 1) lastColumnAbove(targets, 0.5f) else argmax(targets)
        val target = (targets.data.get(*sample) as Number).toInt()
        require(target in 0 until classes) { "Target $target is not one of $classes classes: fix or drop its sample" }
        return target
    }

    private fun lastColumnAbove(tensor: Tensor<out DType, *>, bound: Float): Int {
        var last = 0f
        for (column in 0 until columns) last = read(tensor, column) // A NaN is refused in any column.
        return if (last > bound) 1 else 0
    }

    /** Primitive `>` keeps the lowest index on a tie. `compareTo` would put 0.0 above -0.0. */
    private fun argmax(tensor: Tensor<out DType, *>): Int {
        var winner = 0
        var best = Float.NEGATIVE_INFINITY
        for (column in 0 until columns) {
            val value = read(tensor, column)
            if (value > best) {
                winner = column
                best = value
            }
        }
        return winner
    }

    private fun read(tensor: Tensor<out DType, *>, column: Int): Float {
        cell[axis] = column
        val value = (tensor.data.get(*cell) as Number).toFloat()
        require(!value.isNaN()) { "Scores or soft targets hold NaN: fix or drop those samples" }
        return value
    }

    private fun isFloat(tensor: Tensor<out DType, *>) = tensor.dtype == FP32::class || tensor.dtype == FP16::class
}
