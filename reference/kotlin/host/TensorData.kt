package sk.ainet.lang.tensor.data

import kotlin.reflect.KClass
import sk.ainet.lang.tensor.Shape
import sk.ainet.lang.types.BF16
import sk.ainet.lang.types.DType
import sk.ainet.lang.types.FP16
import sk.ainet.lang.types.FP32
import sk.ainet.lang.types.Int32
import sk.ainet.lang.types.Int8

/** Elements, reached with one index per axis. */
public interface ItemsAccessor<T> {
    public operator fun get(vararg indices: Int): T

    public operator fun set(vararg indices: Int, value: T)
}

public interface TensorData<T : DType, V> : ItemsAccessor<V> {
    public val shape: Shape

    /** In row-major order, whatever the storage. */
    public fun copyToFloatArray(): FloatArray {
        val copy = FloatArray(shape.volume)
        forEachCell(shape) { offset, cell -> copy[offset] = (get(*cell) as Number).toFloat() }
        return copy
    }
}

/** Row-major floats. The data of a view are not of this type. */
public interface FloatArrayTensorData<T : DType> : TensorData<T, Float> {
    public val buffer: FloatArray

    override fun copyToFloatArray(): FloatArray = buffer.copyOf()
}

public interface IntArrayTensorData<T : DType> : TensorData<T, Int> {
    public val buffer: IntArray
}

public class DenseFloatArrayTensorData<T : DType>(initialShape: Shape, override val buffer: FloatArray) :
    FloatArrayTensorData<T> {
    private val sizes = initialShape.dimensions.copyOf()
    override val shape: Shape = Shape(sizes)

    override fun get(vararg indices: Int): Float = buffer[offsetIn(sizes, indices)]

    override fun set(vararg indices: Int, value: Float) {
        buffer[offsetIn(sizes, indices)] = value
    }
}

public class DenseIntArrayTensorData<T : DType>(initialShape: Shape, override val buffer: IntArray) :
    IntArrayTensorData<T> {
    private val sizes = initialShape.dimensions.copyOf()
    override val shape: Shape = Shape(sizes)

    override fun get(vararg indices: Int): Int = buffer[offsetIn(sizes, indices)]

    override fun set(vararg indices: Int, value: Int) {
        buffer[offsetIn(sizes, indices)] = value
    }
}

/** SKaiNET's tensors throw IllegalArgumentException for a bad index, whatever their documentation says. */
internal fun offsetIn(sizes: IntArray, indices: IntArray): Int {
    if (indices.size != sizes.size) throw outside(sizes, indices)
    var offset = 0
    for (axis in sizes.indices) {
        val index = indices[axis]
        if (index < 0 || index >= sizes[axis]) throw outside(sizes, indices)
        offset = offset * sizes[axis] + index
    }
    return offset
}

private fun outside(sizes: IntArray, indices: IntArray) =
    IllegalArgumentException("Index ${indices.contentToString()} is out of bounds for shape ${sizes.contentToString()}")

/** Visits in row-major order, and reuses the array that it passes. */
internal inline fun forEachCell(shape: Shape, visit: (offset: Int, cell: IntArray) -> Unit) {
    val cell = IntArray(shape.rank)
    for (offset in 0 until shape.volume) {
        visit(offset, cell)
        var axis = cell.size - 1
        while (axis >= 0 && ++cell[axis] == shape[axis]) cell[axis--] = 0
    }
}

internal fun holdsFloats(dtype: KClass<*>) = dtype == FP32::class || dtype == FP16::class || dtype == BF16::class

internal fun holdsInts(dtype: KClass<*>) = dtype == Int32::class || dtype == Int8::class

@Suppress("UNCHECKED_CAST")
internal fun <T : DType, V> denseData(shape: Shape, dtype: KClass<T>, element: (IntArray) -> Any?): TensorData<T, V> {
    if (holdsFloats(dtype)) {
        val floats = FloatArray(shape.volume)
        forEachCell(shape) { offset, cell -> floats[offset] = (element(cell) as Number).toFloat() }
        return DenseFloatArrayTensorData<T>(shape, floats) as TensorData<T, V>
    }
    require(holdsInts(dtype)) { "No dense storage for $dtype" }
    val ints = IntArray(shape.volume)
    forEachCell(shape) { offset, cell -> ints[offset] = (element(cell) as Number).toInt() }
    return DenseIntArrayTensorData<T>(shape, ints) as TensorData<T, V>
}
