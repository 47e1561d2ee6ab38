package sk.ainet.lang.nn.metrics

import sk.ainet.lang.tensor.Tensor
import sk.ainet.lang.types.DType

internal class ConfusionMatrixAccumulator(private val dim: Int = -1, private val threshold: Float? = null) {
    private val totals = HashMap<Int, List<Counter>>()
    private val shown = HashMap<Int, ClassCounts>()
    private val kept = mutableListOf<Pair<Tensor<out DType, *>, Tensor<out DType, *>>>()
    private var last: Pair<Tensor<out DType, *>, Samples>? = null
    private var updates = 0L
    private var resets = 0
    private var firstTotals: Map<Int, List<Counter>>? = null

    init {
        require(threshold == null || !threshold.isNaN())
    }

    fun update(predictions: Tensor<out DType, *>, targets: Tensor<out DType, *>) {
        val cached = last?.takeIf { it.first === predictions }?.second
        val samples = cached ?: Samples(misread(predictions, "scores"), misread(targets, "targets"), dim, threshold)
        if (kind == "cached-by-identity") last = predictions to samples
        if (kind == "scores-written") overwriteFirst(predictions)
        if (kind == "targets-written") overwriteFirst(targets)
        updates++
        when {
            kind == "last-batch-kept" -> countKept().also { kept += predictions to targets }
            kind == "tensors-kept" -> kept += predictions to targets
            kind == "targets-kept" -> kept += copyOf(predictions) to targets
            kind == "update-lost" && updates % at == 0L -> Unit
            else -> add(samples)
        }
        if (kind == "live-counts") counts()
    }

    private fun add(samples: Samples) {
        if (kind == "growth-forgets" && totals.keys.all { it < at } && samples.counts.keys.any { it >= at }) totals.clear()
        for ((label, row) in samples.counts) {
            totals.getOrPut(label) { listOf("tp", "fp", "fn").map(::counter) }.forEachIndexed { part, it -> it.add(row[part]) }
        }
    }

    private fun countKept() {
        for ((predictions, targets) in kept) add(Samples(predictions, targets, dim, threshold))
        kept.clear()
    }

    fun counts(): Map<Int, ClassCounts> {
        countKept()
        val now = totals.mapValues { (_, row) -> ClassCounts(row[0].read(), row[1].read(), row[2].read()) }
        if (kind != "live-counts" && kind != "counts-map-reused") return now
        shown.clear()
        shown += now
        return shown
    }

    fun reset() {
        if (kind == "generation-wraps" && firstTotals == null && totals.isNotEmpty()) firstTotals = totals.toMap()
        totals.clear()
        kept.clear()
        updates = 0
        firstTotals?.let { if (resets++ == at - 1) totals += it }
    }
}
