package sk.ainet.lang.nn.metrics

import sk.ainet.lang.tensor.Tensor
import sk.ainet.lang.types.DType
import sk.ainet.lang.types.FP16
import sk.ainet.lang.types.Int32

/** The classes of a batch as the sound `Batch` decides them, and then as the variant spoils them. */
internal class Samples(predictions: Tensor<out DType, *>, targets: Tensor<out DType, *>, dim: Int, threshold: Float?) {
    private val isHalf = predictions.dtype == FP16::class
    private val isSoft = targets.dtype != Int32::class
    private val batch = Batch(predictions, targets, dim, threshold)
    private val axis = dim.mod(predictions.rank)
    private val columns = predictions.shape[axis]
    private val size = predictions.volume / columns
    private val isLastAxis = axis == predictions.rank - 1
    private val byArgmax = threshold == null || columns > 2
    private val scores by lazy { predictions.data.copyToFloatArray() }
    private val bound = threshold

    /** Rows of tp, fp and fn, by class. */
    val counts = HashMap<Int, IntArray>()

    init {
        var index = 0
        batch.forEachSample { predicted, target ->
            if (isCounted(index, target)) {
                count(spoiledClass(spoiledPrediction(index, predicted)), spoiledClass(spoiledTarget(index, target)))
            }
            index++
        }
        for (row in counts.values) for (part in row.indices) row[part] = spoiledCount(row[part], part)
    }

    private fun count(predicted: Int, target: Int) {
        fun row(label: Int) = counts.getOrPut(label) { IntArray(3) }
        if (predicted == target) {
            row(target)[0]++
        } else {
            row(predicted)[1]++
            row(target)[2]++
        }
    }

    private fun isCounted(index: Int, target: Int) = when (kind) {
        "tail-dropped" -> size <= at || index < size / at * at
        "full-block-dropped" -> size % at != 0 || index < size - at
        "ignored-label" -> target != at
        else -> true
    }

    private fun spoiledPrediction(index: Int, sound: Int) = when {
        kind == "argmax-wrong-from-row" && byArgmax && index >= at -> 0
        kind == "wide-ties-go-last" && byArgmax && isLastAxis && columns >= at -> row(index).run { lastIndexOf(get(sound)) }
        kind == "wide-row-loses-tail" && byArgmax && columns > at && sound >= columns / at * at -> 0
        kind == "long-batch-inclusive" && !byArgmax && isLastAxis && size >= at && row(index).last() == bound -> 1
        kind == "long-batch-ignores-dim" && byArgmax && !isLastAxis && size >= at -> row(index).run { indexOf(max()) }
        kind == "half-prediction" && isHalf -> inHalf(sound)
        else -> sound
    }

    private fun spoiledTarget(index: Int, sound: Int) = when {
        kind == "half-target" && isHalf -> inHalf(sound)
        kind == "soft-wrong-from-row" && isSoft && index >= at -> 0
        else -> sound
    }

    private fun spoiledClass(sound: Int) = if (kind == "float-class") sound.toFloat().toInt() else sound

    private fun spoiledCount(sound: Int, part: Int) = when (kind) {
        "half-batch-hits" -> if (isHalf && part == 0) inHalf(sound) else sound
        "half-batch-misses" -> if (isHalf && part > 0) minOf(sound, 2048) else sound
        "float-batch-count" -> minOf(sound, 1 shl 24)
        "batch-misses-wrap" -> if (part > 0) sound % at else sound
        else -> sound
    }

    private fun row(index: Int) = scores.slice(index * columns until (index + 1) * columns)

    /** Half precision keeps 11 bits. */
    private fun inHalf(number: Int) = maxOf(0, 21 - number.countLeadingZeroBits()).let { number shr it shl it }
}
