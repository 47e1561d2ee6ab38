package sk.ainet.context

import kotlin.reflect.KClass
import sk.ainet.lang.tensor.PlainTensor
import sk.ainet.lang.tensor.Shape
import sk.ainet.lang.tensor.Tensor
import sk.ainet.lang.tensor.data.DenseFloatArrayTensorData
import sk.ainet.lang.tensor.data.DenseIntArrayTensorData
import sk.ainet.lang.tensor.data.TensorData
import sk.ainet.lang.tensor.data.denseData
import sk.ainet.lang.tensor.data.holdsFloats
import sk.ainet.lang.tensor.data.holdsInts
import sk.ainet.lang.tensor.ops.TensorOps
import sk.ainet.lang.types.DType

public enum class Phase { TRAIN, EVAL }

/** Makes tensors. As in SKaiNET, it copies the arrays that it is given. */
@Suppress("UNCHECKED_CAST")
public interface ExecutionContext {
    public val ops: TensorOps
    public val phase: Phase
    public val inTraining: Boolean get() = phase == Phase.TRAIN

    public fun <T : DType, V> fromData(data: TensorData<T, V>, dtype: KClass<T>): Tensor<T, V> = PlainTensor(data, dtype, ops)

    public fun <T : DType, V> fromFloatArray(shape: Shape, dtype: KClass<T>, data: FloatArray): Tensor<T, V> {
        require(holdsFloats(dtype) && data.size == shape.volume) { "${data.size} floats do not fill $dtype of shape $shape" }
        return fromData(DenseFloatArrayTensorData<T>(shape, data.copyOf()) as TensorData<T, V>, dtype)
    }

    public fun <T : DType, V> fromIntArray(shape: Shape, dtype: KClass<T>, data: IntArray): Tensor<T, V> {
        require(holdsInts(dtype) && data.size == shape.volume) { "${data.size} integers do not fill $dtype of shape $shape" }
        return fromData(DenseIntArrayTensorData<T>(shape, data.copyOf()) as TensorData<T, V>, dtype)
    }

    public fun <T : DType, V> full(shape: Shape, dtype: KClass<T>, value: Number): Tensor<T, V> =
        fromData(denseData(shape, dtype) { value }, dtype)

    public fun <T : DType, V> zeros(shape: Shape, dtype: KClass<T>): Tensor<T, V> = full(shape, dtype, 0)

    public fun <T : DType, V> ones(shape: Shape, dtype: KClass<T>): Tensor<T, V> = full(shape, dtype, 1)
}

/** Stands in for the context of `skainet-lang-core`, which has no backend. */
public class DefaultDataExecutionContext(override val phase: Phase = Phase.EVAL) : ExecutionContext {
    override val ops: TensorOps = TensorOps(computes = false)
}
