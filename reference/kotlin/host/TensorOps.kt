package sk.ainet.lang.tensor.ops

import sk.ainet.lang.tensor.PlainTensor
import sk.ainet.lang.tensor.Shape
import sk.ainet.lang.tensor.Tensor
import sk.ainet.lang.tensor.data.denseData
import sk.ainet.lang.tensor.data.holdsFloats
import sk.ainet.lang.tensor.data.offsetIn
import sk.ainet.lang.types.DType

/**
 * The operations that move, pick or compare values. Arithmetic is left out: its rounding would be this host's.
 *
 * @param computes without a backend, SKaiNET's operations give zeros of the right shape.
 */
public class TensorOps(private val computes: Boolean) {
    /** One size may be -1, for all that is left. */
    public fun <T : DType, V> reshape(tensor: Tensor<T, V>, newShape: Shape): Tensor<T, V> {
        val sizes = newShape.dimensions.copyOf()
        val open = sizes.indexOf(-1)
        if (open >= 0 && newShape.volume != 0) sizes[open] = tensor.volume / -newShape.volume
        require(sizes.all { it >= 0 } && Shape(sizes).volume == tensor.volume) { "${tensor.shape} cannot become $newShape" }
        val from = IntArray(tensor.rank)
        return result(tensor, sizes) { cell ->
            var offset = offsetIn(sizes, cell)
            for (axis in from.indices.reversed()) {
                from[axis] = offset % tensor.shape[axis]
                offset /= tensor.shape[axis]
            }
            tensor.data.get(*from)
        }
    }

    public fun <T : DType, V> flatten(tensor: Tensor<T, V>, startDim: Int = 0, endDim: Int = -1): Tensor<T, V> {
        val sizes = tensor.shape.dimensions
        val first = axisOf(startDim, sizes.size)
        val last = axisOf(endDim, sizes.size)
        require(first <= last) { "startDim $startDim is after endDim $endDim" }
        val joined = Shape(sizes.copyOfRange(first, last + 1)).volume
        return reshape(tensor, Shape(sizes.copyOf(first) + joined + sizes.copyOfRange(last + 1, sizes.size)))
    }

    /** Never gives rank 0. */
    public fun <T : DType, V> squeeze(tensor: Tensor<T, V>, dim: Int? = null): Tensor<T, V> {
        val only = dim?.let { axisOf(it, tensor.rank) }
        require(tensor.rank > 0 && (only == null || tensor.shape[only] == 1)) { "${tensor.shape} cannot lose axis $dim" }
        val kept = tensor.shape.dimensions.filterIndexed { axis, size -> if (only == null) size != 1 else axis != only }
        return reshape(tensor, if (kept.isEmpty()) Shape(1) else Shape(kept.toIntArray()))
    }

    public fun <T : DType, V> unsqueeze(tensor: Tensor<T, V>, dim: Int): Tensor<T, V> {
        val sizes = tensor.shape.dimensions
        val axis = axisOf(dim, sizes.size + 1)
        return reshape(tensor, Shape(sizes.copyOf(axis) + 1 + sizes.copyOfRange(axis, sizes.size)))
    }

    /** Axis `i` of the result is axis `axes[i]` of [tensor]. */
    public fun <T : DType, V> permute(tensor: Tensor<T, V>, axes: IntArray): Tensor<T, V> {
        val from = IntArray(tensor.rank)
        require(axes.size == from.size && from.indices.all { it in axes }) { "Name each axis of ${tensor.shape} once" }
        return result(tensor, IntArray(axes.size) { tensor.shape[axes[it]] }) { cell ->
            for (axis in axes.indices) from[axes[axis]] = cell[axis]
            tensor.data.get(*from)
        }
    }

    /** Exchanges the last two axes. */
    public fun <T : DType, V> transpose(tensor: Tensor<T, V>): Tensor<T, V> {
        val row = axisOf(-2, tensor.rank)
        return permute(tensor, IntArray(row) { it } + intArrayOf(row + 1, row))
    }

    public fun <T : DType, V> narrow(tensor: Tensor<T, V>, dim: Int, start: Int, length: Int): Tensor<T, V> {
        val axis = axisOf(dim, tensor.rank)
        require(start >= 0 && length >= 0 && start + length <= tensor.shape[axis]) { "That leaves ${tensor.shape}" }
        val sizes = tensor.shape.dimensions.copyOf().also { it[axis] = length }
        return result(tensor, sizes) { cell -> tensor.data.get(*cell.copyOf().also { it[axis] += start }) }
    }

    /** The lowest index wins a tie. The indices have the dtype of [tensor], as on SKaiNET's CPU backend. */
    public fun <T : DType, V> argMax(tensor: Tensor<T, V>, dim: Int): Tensor<T, V> {
        val axis = axisOf(dim, tensor.rank)
        val sizes = tensor.shape.dimensions
        return result(tensor, sizes.copyOf(axis) + sizes.copyOfRange(axis + 1, sizes.size)) { cell ->
            val from = cell.copyOf(axis) + 0 + cell.copyOfRange(axis, cell.size)
            var winner = 0
            var best = tensor.floatAt(from)
            while (++from[axis] < sizes[axis]) {
                val value = tensor.floatAt(from)
                if (value > best) {
                    winner = from[axis]
                    best = value
                }
            }
            winner
        }
    }

    public fun <T : DType, V> lt(tensor: Tensor<T, V>, value: Float): Tensor<T, V> = mask(tensor, value) { a, b -> a < b }

    public fun <T : DType, V> ge(tensor: Tensor<T, V>, value: Float): Tensor<T, V> = mask(tensor, value) { a, b -> a >= b }

    private fun <T : DType, V> mask(tensor: Tensor<T, V>, value: Float, holds: (Float, Float) -> Boolean): Tensor<T, V> {
        val bound = if (holdsFloats(tensor.dtype)) value else value.toInt().toFloat()
        return result(tensor, tensor.shape.dimensions) { if (holds(tensor.floatAt(it), bound)) 1 else 0 }
    }

    private fun Tensor<*, *>.floatAt(cell: IntArray) = (data.get(*cell) as Number).toFloat()

    private fun <T : DType, V> result(like: Tensor<T, V>, sizes: IntArray, element: (IntArray) -> Any?): Tensor<T, V> =
        PlainTensor(denseData(Shape(sizes), like.dtype) { if (computes) element(it) else 0 }, like.dtype, this)

    private fun axisOf(dim: Int, rank: Int): Int {
        require(dim in -rank until rank) { "Rank $rank has no axis $dim" }
        return dim.mod(rank)
    }
}
