package sk.ainet.lang.tensor

import kotlin.reflect.KClass
import sk.ainet.lang.tensor.data.TensorData
import sk.ainet.lang.tensor.data.denseData
import sk.ainet.lang.tensor.data.offsetIn
import sk.ainet.lang.tensor.ops.TensorOps
import sk.ainet.lang.types.DType

/** The part of one axis that a view shows. An end is exclusive, and [At] drops the axis. */
public sealed class Slice<T : DType, V>(internal val first: Int, private val limit: Int?, internal val stride: Int) {
    init {
        require(first >= 0 && (limit == null || limit >= first) && stride > 0) { "A slice must run forwards from 0 or later" }
    }

    public class All<T : DType, V> : Slice<T, V>(0, null, 1)

    public class At<T : DType, V>(public val index: Int) : Slice<T, V>(index, index + 1, 1)

    public class Range<T : DType, V>(public val start: Int, public val end: Int) : Slice<T, V>(start, end, 1)

    public class Step<T : DType, V>(public val start: Int, public val end: Int, public val step: Int) :
        Slice<T, V>(start, end, step)

    public fun isValid(dimensionSize: Int): Boolean = limit == null || (first < dimensionSize && limit <= dimensionSize)

    internal fun lengthIn(size: Int): Int = ((limit ?: size) - first + stride - 1) / stride
}

/** Shares its parent's storage. */
public interface TensorView<T : DType, V> : Tensor<T, V> {
    public val parentTensor: Tensor<T, V>
    public val viewShape: Shape get() = shape
}

public class SlicedTensorView<T : DType, V>(override val parentTensor: Tensor<T, V>, slices: List<Slice<T, V>>) :
    TensorView<T, V> {
    init {
        require(slices.size == parentTensor.rank && slices.fit(parentTensor.shape)) { "The slices do not fit the tensor" }
    }

    override val data: TensorData<T, V> = SlicedData(parentTensor.data, slices)
    override val ops: TensorOps get() = parentTensor.ops
    override val dtype: KClass<T> get() = parentTensor.dtype
}

private class SlicedData<T : DType, V>(private val parent: TensorData<T, V>, slices: List<Slice<T, V>>) : TensorData<T, V> {
    private val axes = slices.indices.filter { slices[it] !is Slice.At }.toIntArray()
    private val origin = IntArray(slices.size) { slices[it].first }
    private val strides = IntArray(axes.size) { slices[axes[it]].stride }
    override val shape = Shape(IntArray(axes.size) { slices[axes[it]].lengthIn(parent.shape[axes[it]]) })

    override fun get(vararg indices: Int): V = parent.get(*inParent(indices))

    override fun set(vararg indices: Int, value: V) = parent.set(*inParent(indices), value = value)

    private fun inParent(indices: IntArray): IntArray {
        offsetIn(shape.dimensions, indices) // The parent may have a cell where the view has none.
        val cell = origin.copyOf()
        for (axis in axes.indices) cell[axes[axis]] += indices[axis] * strides[axis]
        return cell
    }
}

private fun List<Slice<*, *>>.fit(shape: Shape) = indices.all { this[it].isValid(shape[it]) }

public fun <T : DType, V> Tensor<T, V>.slice(slices: List<Slice<T, V>>): TensorView<T, V> {
    check(slices.size != rank || slices.fit(shape)) { "A slice leaves shape $shape" }
    return SlicedTensorView(this, slices)
}

/** As in `sliceView { segment { all() }; segment { at(1) } }`. */
public fun <T : DType, V> Tensor<T, V>.sliceView(builder: TensorSliceBuilder<T, V>.() -> Unit): TensorView<T, V> {
    val slices = TensorSliceBuilder<T, V>().apply(builder).slices
    check(slices.size == rank) { "Shape $shape needs one segment for each axis" }
    return slice(slices)
}

public class TensorSliceBuilder<T : DType, V> {
    internal val slices = mutableListOf<Slice<T, V>>()

    public fun segment(block: SegmentBuilder<T, V>.() -> Slice<T, V>) {
        slices += SegmentBuilder<T, V>().block()
    }
}

public class SegmentBuilder<T : DType, V> internal constructor() {
    public fun all(): Slice<T, V> = Slice.All()

    public fun at(index: Int): Slice<T, V> = Slice.At(index)

    public fun range(start: Int, end: Int): Slice<T, V> {
        require(start < end) { "The range from $start until $end is empty" }
        return Slice.Range(start, end)
    }

    public fun step(start: Int, end: Int, step: Int): Slice<T, V> = Slice.Step(start, end, step)
}

/** A copy with storage of its own. */
public fun <T : DType, V> TensorView<T, V>.materialize(): Tensor<T, V> =
    PlainTensor(denseData(shape, dtype) { data.get(*it) }, dtype, ops)
