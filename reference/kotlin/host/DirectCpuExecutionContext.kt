package sk.ainet.context

import sk.ainet.lang.tensor.ops.TensorOps

/** Stands in for the context of SKaiNET's CPU backend. */
public class DirectCpuExecutionContext(override val phase: Phase = Phase.EVAL) : ExecutionContext {
    override val ops: TensorOps = TensorOps(computes = true)
}
