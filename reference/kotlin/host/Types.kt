package sk.ainet.lang.types

import kotlin.reflect.KClass

/** The element type of a tensor. All fourteen can be named, though only a few can be stored. */
public sealed interface DType {
    public val name: String
    public val sizeInBits: Int
    public val witness: KClass<out DType> get() = this::class

    public companion object {
        public val entries: List<DType>
            get() = listOf(Ternary, Int4, Int8, Int16, Int32, Int64, UInt8, UInt16, UInt32, UInt64, FP16, BF16, FP32, FP64)

        public fun fromWitnessOrNull(kclass: KClass<out DType>): DType? = entries.find { it.witness == kclass }

        public fun fromWitness(kclass: KClass<out DType>): DType =
            requireNotNull(fromWitnessOrNull(kclass)) { "$kclass is not a dtype" }
    }
}

/** Not in SKaiNET: it only saves each dtype its two properties. */
public sealed class NamedDType(override val name: String, override val sizeInBits: Int) : DType

public object FP64 : NamedDType("Float64", 64)
public object FP32 : NamedDType("Float32", 32)

/** A tag only: an FP16 tensor holds plain floats, and nothing is rounded. */
public object FP16 : NamedDType("Float16", 16)
public object BF16 : NamedDType("BFloat16", 16)
public object Int64 : NamedDType("Int64", 64)
public object Int32 : NamedDType("Int32", 32)
public object Int16 : NamedDType("Int16", 16)
public object Int8 : NamedDType("Int8", 8)
public object Int4 : NamedDType("Int4", 4)
public object UInt64 : NamedDType("UInt64", 64)
public object UInt32 : NamedDType("UInt32", 32)
public object UInt16 : NamedDType("UInt16", 16)
public object UInt8 : NamedDType("UInt8", 8)
public object Ternary : NamedDType("Ternary", 2)
