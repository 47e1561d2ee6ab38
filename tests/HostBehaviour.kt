package sk.ainet.lang.nn.metrics

import sk.ainet.context.*
import sk.ainet.lang.tensor.*
import sk.ainet.lang.tensor.data.*
import sk.ainet.lang.types.*

private val ctx = DirectCpuExecutionContext(phase = Phase.EVAL)

private fun floats(shape: Shape, vararg values: Int) =
    ctx.fromFloatArray<FP32, Float>(shape, FP32::class, FloatArray(values.size) { values[it].toFloat() })

private fun grid() = floats(Shape(2, 3), 0, 1, 2, 3, 4, 5)

private fun Tensor<*, *>.mustBe(shape: Shape, vararg values: Int) {
    val found = data.copyToFloatArray().map { it.toInt() }
    check(this.shape == shape && volume == values.size && found == values.toList()) { "${this.shape} holds $found" }
}

private inline fun <reified E : Throwable> mustThrow(action: () -> Unit) {
    val thrown = runCatching(action).exceptionOrNull()
    check(thrown is E) { "$thrown is no ${E::class}" }
}

/** What SKaiNET's tensors do, and so the light host must. */
internal fun checkTheHost() {
    checkStorage()
    checkViews()
    checkShapeOperations()
    checkPicking()
    checkDTypes()
}

private fun checkStorage() {
    val given = floatArrayOf(1f, 2f)
    val tensor = ctx.fromFloatArray<FP16, Float>(Shape(1, 2), FP16::class, given)
    given[0] = 9f
    tensor.data[0, 1] = 7f
    tensor.data.copyToFloatArray()[0] = 9f
    tensor.mustBe(Shape(1, 2), 1, 7)
    (tensor.data as FloatArrayTensorData<*>).buffer[0] = 3f
    tensor.mustBe(Shape(1, 2), 3, 7)
    val labels = ctx.fromIntArray<Int32, Int>(Shape(2), Int32::class, intArrayOf(4, 5))
    check((labels.data as IntArrayTensorData<*>).buffer[1] == 5 && labels.isVector())
    ctx.full<Int32, Int>(Shape(), Int32::class, 6).mustBe(Shape(), 6)
    mustThrow<IllegalArgumentException> { grid().data[0, 3] }
    mustThrow<IllegalArgumentException> { grid().data[4] }
    mustThrow<IllegalArgumentException> { floats(Shape(2, 0)).data[0, 0] }
    mustThrow<IllegalArgumentException> { floats(Shape(2), 1) }
    mustThrow<AssertionError> { Shape(2, 3).index(intArrayOf(2, 0)) }
    check(Shape(2, 3).index(intArrayOf(1, 2)) == 5)
}

private fun checkViews() {
    val parent = grid()
    val view = parent.slice(listOf(Slice.All(), Slice.Step(0, 3, 2)))
    view.data[1, 1] = 8f
    parent.data[0, 0] = 7f
    view.mustBe(Shape(2, 2), 7, 2, 3, 8)
    check(view.data !is FloatArrayTensorData<*> && parent.data[1, 2] == 8f)
    mustThrow<IllegalArgumentException> { view.data[0, 2] }
    val copy = view.materialize()
    parent.data[0, 0] = 0f
    copy.mustBe(Shape(2, 2), 7, 2, 3, 8)
    grid().sliceView { segment { at(1) }; segment { range(1, 3) } }.mustBe(Shape(2), 4, 5)
    mustThrow<IllegalStateException> { grid().slice(listOf(Slice.All(), Slice.Range(0, 4))) }
    mustThrow<IllegalArgumentException> { grid().slice(listOf(Slice.All())) }
}

private fun checkShapeOperations() {
    grid().t().mustBe(Shape(3, 2), 0, 3, 1, 4, 2, 5)
    grid().t().reshape(Shape(2, -1)).mustBe(Shape(2, 3), 0, 3, 1, 4, 2, 5)
    ctx.ops.unsqueeze(grid(), -1).flatten(1).mustBe(Shape(2, 3), 0, 1, 2, 3, 4, 5)
    ctx.ops.squeeze(floats(Shape(1, 2, 1), 4, 5), -1).mustBe(Shape(1, 2), 4, 5)
    ctx.ops.squeeze(floats(Shape(1, 1), 4)).mustBe(Shape(1), 4)
    mustThrow<IllegalArgumentException> { grid().reshape(Shape(4, -1)) }
    mustThrow<IllegalArgumentException> { ctx.ops.squeeze(grid(), 0) }
    DefaultDataExecutionContext().ones<FP32, Float>(Shape(1, 2), FP32::class).t().mustBe(Shape(2, 1), 0, 0)
}

private fun checkPicking() {
    ctx.ops.permute(grid().reshape(Shape(1, 2, 3)), intArrayOf(2, 0, 1)).mustBe(Shape(3, 1, 2), 0, 3, 1, 4, 2, 5)
    grid().narrow(-1, 1, 2).mustBe(Shape(2, 2), 1, 2, 4, 5)
    grid().ge(2f).mustBe(Shape(2, 3), 0, 0, 1, 1, 1, 1)
    grid().lt(2f).mustBe(Shape(2, 3), 1, 1, 0, 0, 0, 0)
    ctx.ops.argMax(floats(Shape(2, 3), 1, 5, 5, 9, 2, 5), -1).mustBe(Shape(2), 1, 0)
    ctx.ops.argMax(floats(Shape(2, 3), 1, 5, 5, 9, 2, 5), 0).mustBe(Shape(3), 1, 0, 0)
}

private fun checkDTypes() {
    val isFloat = when (DType.fromWitness(grid().dtype)) {
        FP64, FP32, FP16, BF16 -> true
        Int64, Int32, Int16, Int8, Int4, UInt64, UInt32, UInt16, UInt8, Ternary -> false
    }
    check(isFloat && DType.entries.size == 14 && FP16.sizeInBits == 16)
}
