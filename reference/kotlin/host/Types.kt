package sk.ainet.lang.types

/** The element type of a tensor. */
public interface DType

public object FP32 : DType

/** A tag only: an FP16 tensor holds plain floats, and nothing is rounded. */
public object FP16 : DType

public object Int32 : DType
