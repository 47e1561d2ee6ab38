package sk.ainet.lang.tensor

import kotlin.reflect.KClass
import sk.ainet.lang.tensor.data.TensorData
import sk.ainet.lang.tensor.data.offsetIn
import sk.ainet.lang.tensor.ops.TensorOps
import sk.ainet.lang.types.DType

/** The size of each axis. A shape with no axes holds one element. */
public class Shape(public val dimensions: IntArray) {
    public val rank: Int get() = dimensions.size
    public val volume: Int get() = dimensions.fold(1) { product, size -> product * size }

    public operator fun get(index: Int): Int = dimensions[index]

    /** The row-major position. SKaiNET asserts here, so a bad index is no refusal. */
    public fun index(indices: IntArray): Int =
        try {
            offsetIn(dimensions, indices)
        } catch (outside: IllegalArgumentException) {
            throw AssertionError(outside.message)
        }

    override fun equals(other: Any?): Boolean = other is Shape && dimensions.contentEquals(other.dimensions)

    override fun hashCode(): Int = dimensions.contentHashCode()

    override fun toString(): String = dimensions.contentToString()

    public companion object {
        public operator fun invoke(vararg dimensions: Int): Shape = Shape(dimensions.copyOf())
    }
}

public interface Tensor<T : DType, V> {
    public val data: TensorData<T, V>
    public val ops: TensorOps
    public val dtype: KClass<T>
    public val shape: Shape get() = data.shape
    public val rank: Int get() = shape.rank
    public val volume: Int get() = shape.volume
}

internal class PlainTensor<T : DType, V>(
    override val data: TensorData<T, V>,
    override val dtype: KClass<T>,
    override val ops: TensorOps,
) : Tensor<T, V> {
    override val shape: Shape = data.shape
    override val rank: Int = shape.rank
}

public fun <T : DType, V> Tensor<T, V>.isScalar(): Boolean = rank == 0

public fun <T : DType, V> Tensor<T, V>.isVector(): Boolean = rank == 1

public fun <T : DType, V> Tensor<T, V>.isMatrix(): Boolean = rank == 2

public fun <T : DType, V> Tensor<T, V>.reshape(newShape: Shape): Tensor<T, V> = ops.reshape(this, newShape)

public fun <T : DType, V> Tensor<T, V>.flatten(startDim: Int = 0, endDim: Int = -1): Tensor<T, V> =
    ops.flatten(this, startDim, endDim)

public fun <T : DType, V> Tensor<T, V>.squeeze(dim: Int? = null): Tensor<T, V> = ops.squeeze(this, dim)

public fun <T : DType, V> Tensor<T, V>.unsqueeze(dim: Int): Tensor<T, V> = ops.unsqueeze(this, dim)

public fun <T : DType, V> Tensor<T, V>.t(): Tensor<T, V> = ops.transpose(this)

public fun <T : DType, V> Tensor<T, V>.narrow(dim: Int, start: Int, length: Int): Tensor<T, V> =
    ops.narrow(this, dim, start, length)

public fun <T : DType, V> Tensor<T, V>.lt(value: Float): Tensor<T, V> = ops.lt(this, value)

public fun <T : DType, V> Tensor<T, V>.ge(value: Float): Tensor<T, V> = ops.ge(this, value)
