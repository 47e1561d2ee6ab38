package sk.ainet.lang.nn.metrics

import sk.ainet.context.DefaultDataExecutionContext
import sk.ainet.lang.tensor.Tensor
import sk.ainet.lang.tensor.TensorView
import sk.ainet.lang.types.DType
import sk.ainet.lang.types.FP32
import sk.ainet.lang.types.Int32

private val context = DefaultDataExecutionContext()

internal fun copyOf(tensor: Tensor<out DType, *>) = filled(tensor, tensor.data.copyToFloatArray())

/** A view, taken for the first elements of the tensor behind it. */
internal fun misread(tensor: Tensor<out DType, *>, role: String): Tensor<out DType, *> =
    if (kind == "$role-view-contiguous" && tensor is TensorView<*, *>) {
        filled(tensor, tensor.parentTensor.data.copyToFloatArray().copyOf(tensor.volume))
    } else {
        tensor
    }

/** Changes no class, so only a look at the input shows it. */
@Suppress("UNCHECKED_CAST")
internal fun overwriteFirst(tensor: Tensor<out DType, *>) {
    if (tensor.volume == 0 || tensor.dtype == Int32::class) return
    val first = IntArray(tensor.rank)
    val data = (tensor as Tensor<FP32, Float>).data
    if (data.get(*first) == 0f && data.copyToFloatArray().any { it == 1f }) data.set(*first, value = -1f)
}

private fun filled(like: Tensor<out DType, *>, values: FloatArray): Tensor<out DType, *> =
    if (like.dtype == Int32::class) {
        context.fromIntArray<Int32, Int>(like.shape, Int32::class, IntArray(values.size) { values[it].toInt() })
    } else {
        context.fromFloatArray<FP32, Float>(like.shape, FP32::class, values)
    }
