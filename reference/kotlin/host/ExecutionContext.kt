package sk.ainet.context

import kotlin.reflect.KClass
import sk.ainet.lang.tensor.Shape
import sk.ainet.lang.tensor.Tensor
import sk.ainet.lang.types.DType

public enum class Phase { TRAIN, EVAL }

/** Makes tensors. */
@Suppress("UNCHECKED_CAST")
public interface ExecutionContext {
    public val phase: Phase

    public fun <T : DType, V> fromFloatArray(shape: Shape, dtype: KClass<T>, data: FloatArray): Tensor<T, V> {
        require(data.size == shape.volume) { "${data.size} values do not fill shape $shape" }
        return Tensor(shape, dtype) { data[it] as V }
    }

    public fun <T : DType, V> fromIntArray(shape: Shape, dtype: KClass<T>, data: IntArray): Tensor<T, V> {
        require(data.size == shape.volume) { "${data.size} values do not fill shape $shape" }
        return Tensor(shape, dtype) { data[it] as V }
    }
}
