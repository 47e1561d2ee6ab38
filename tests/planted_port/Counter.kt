package sk.ainet.lang.nn.metrics

import java.math.BigInteger
import java.nio.LongBuffer
import java.util.concurrent.atomic.AtomicLong

/** One running total, held as the variant says. */
internal class Counter(val add: (Int) -> Unit, val read: () -> Long)

internal fun counter(role: String): Counter {
    var narrow = 0
    var wide = 0L
    var calls = 0
    return when (kind) {
        "int", "int-$role" -> Counter({ narrow += it }) { narrow.toLong() }
        "unsigned" -> Counter({ narrow += it }) { narrow.toUInt().toLong() }
        "saturating" -> Counter({ narrow = minOf(narrow.toLong() + it, Int.MAX_VALUE.toLong()).toInt() }) { narrow.toLong() }
        "int-on-write" -> Counter({ wide = (wide.toInt() + it).toLong() }) { wide }
        "int-on-read" -> Counter({ wide += it }) { wide.toInt().toLong() }
        "int-in-a-map" -> HashMap<String, Int>().run { Counter({ merge(role, it, Int::plus) }) { (get(role) ?: 0).toLong() } }
        "atomic" -> AtomicLong().run { Counter({ addAndGet(it.toLong()) }, ::get) }
        "big" -> mutableListOf(BigInteger.ZERO).run { Counter({ set(0, get(0) + it.toBigInteger()) }) { get(0).toLong() } }
        "double" -> DoubleArray(1).run { Counter({ this[0] += it.toDouble() }) { get(0).toLong() } }
        "harmless-int" -> Counter({ wide += it; narrow += it; calls++ }) { wide }
        "buffer" -> LongBuffer.allocate(1).run { Counter({ put(0, get(0) + it) }) { get(0) } }
        "carried", "flushed" -> Counter({
            if (if (kind == "carried") narrow > Int.MAX_VALUE - it else ++calls == at) {
                wide += narrow
                narrow = 0
                calls = 0
            }
            narrow += it
        }) { wide + narrow }
        else -> Counter({ wide += it }) { wide }
    }
}
