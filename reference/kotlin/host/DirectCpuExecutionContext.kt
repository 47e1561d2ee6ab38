package sk.ainet.context

/** Stands in for the context of SKaiNET's CPU backend. */
public class DirectCpuExecutionContext(override val phase: Phase = Phase.EVAL) : ExecutionContext
