package sk.ainet.lang.tensor

import kotlin.reflect.KClass
import sk.ainet.lang.types.DType

/** The size of each axis. A shape with no axes holds one element. */
public class Shape(vararg sizes: Int) {
    public val dimensions: IntArray = sizes.copyOf()
    public val rank: Int get() = dimensions.size
    public val volume: Int get() = dimensions.fold(1) { product, size -> product * size }

    public operator fun get(axis: Int): Int = dimensions[axis]

    override fun equals(other: Any?): Boolean = other is Shape && dimensions.contentEquals(other.dimensions)

    override fun hashCode(): Int = dimensions.contentHashCode()

    override fun toString(): String = dimensions.contentToString()
}

/** Row-major elements, read with one index per axis. */
public class TensorData<V> internal constructor(private val shape: Shape, private val element: (Int) -> V) {
    // Not `require`: a port that reads out of bounds must not look as if it had refused its input.
    public operator fun get(vararg indices: Int): V {
        val sizes = shape.dimensions
        if (indices.size != sizes.size) throw outside(indices)
        var offset = 0
        for (axis in sizes.indices) {
            if (indices[axis] < 0 || indices[axis] >= sizes[axis]) throw outside(indices)
            offset = offset * sizes[axis] + indices[axis]
        }
        return element(offset)
    }

    private fun outside(indices: IntArray) =
        IndexOutOfBoundsException("Index ${indices.contentToString()} is outside shape $shape")
}

/** A read-only tensor: as much of one as metrics and their tests use. */
public class Tensor<T : DType, V>(public val shape: Shape, public val dtype: KClass<T>, element: (Int) -> V) {
    public val data: TensorData<V> = TensorData(shape, element)
    public val rank: Int get() = shape.rank
}
