package sk.ainet.lang.nn.metrics

import sk.ainet.lang.tensor.Tensor
import sk.ainet.lang.types.DType

/** Counts tp, fp and fn per class over any number of batches. A refused batch changes nothing. */
internal class ConfusionMatrixAccumulator(private val dim: Int = -1, threshold: Float? = null) {
    // Kotlin/JS keeps a literal such as 0.3f as a double. Passing through its bits makes it a float32.
    private val threshold: Float? = threshold?.let { Float.fromBits(it.toBits()) }
    private val totals = mutableMapOf<Int, ClassCounts>()

    init {
        require(threshold == null || !threshold.isNaN()) { "The threshold is NaN: pass a number, or null for argmax" }
    }

    fun update(predictions: Tensor<out DType, *>, targets: Tensor<out DType, *>) {
        val batch = Batch(predictions, targets, dim, threshold)
        // Kept apart from the totals, because a later sample may still be refused.
        val tp = IntArray(batch.classes)
        val fp = IntArray(batch.classes)
        val fn = IntArray(batch.classes)
        batch.forEachSample { predicted, target ->
            if (predicted == target) {
                tp[target]++
            } else {
                fp[predicted]++
                fn[target]++
            }
        }
        for (label in tp.indices) {
            if (tp[label] == 0 && fp[label] == 0 && fn[label] == 0) continue
            val added = ClassCounts(tp[label].toLong(), fp[label].toLong(), fn[label].toLong())
            totals[label] = totals[label]?.plus(added) ?: added
        }
    }

    /** A snapshot for each class seen in targets or predictions. */
    fun counts(): Map<Int, ClassCounts> = totals.toMap()

    fun reset() {
        totals.clear()
    }
}
