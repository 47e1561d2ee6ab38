"""For each name of the contract, Kotlin that compiles only if a port has it as the contract says."""

from collections.abc import Iterator
from typing import NamedTuple

from skainet_parity.base.metrics import AVERAGINGS, METRICS, MetricKind

_BATCH = "predictions: Tensor<out DType, *>, targets: Tensor<out DType, *>"
_TYPES = {"beta": "Double", "averaging": "Averaging", "dim": "Int", "threshold": "Float?"}
_DEFAULTS = {"averaging": "MACRO", "dim": "-1", "threshold": "null"}


class Signature(NamedTuple):
    text: str
    """As a message shows it."""
    parameters: str
    uses: str
    """Statements that use the name. Where they make a metric, they pass it to `isMetric`."""
    needs: tuple[str, ...] = ()
    """Its tests compile only with these."""


def _maker(name: str, parameters: list[str], types: dict[str, str], defaults: dict[str, str]) -> Signature:
    declared = {each: f"{each}: {types[each]}" for each in parameters}
    shown = ", ".join(f"{text} = {defaults[each]}" if each in defaults else text for each, text in declared.items())
    required = [each for each in parameters if each not in defaults]
    argument_lists = [
        parameters,
        required,
        [f"{each} = {each}" for each in parameters],
        [f"{each} = {each}" for each in parameters if each != "averaging"],
    ]
    uses = "; ".join(f"isMetric({name}({', '.join(arguments)}))" for arguments in argument_lists)
    return Signature(f"{name}({shown}): Metric", ", ".join(declared.values()), uses, ("Metric",))


def _makers(kind: MetricKind) -> Iterator[tuple[str, Signature]]:
    settings = ["averaging", "dim", "threshold"] if kind.averaged else ["dim", "threshold"]
    settings = ["beta", *settings] if kind.takes_beta else settings
    yield kind.class_name, _maker(kind.class_name, settings, _TYPES, _DEFAULTS)
    if kind.factory in kind.kotlin_names:
        yield kind.factory, _maker(kind.factory, settings[:-1] if kind.averaged else settings, _TYPES, _DEFAULTS)
        binary = kind.binary_factory
        yield binary, _maker(binary, ["threshold"], {"threshold": "Float"}, {"threshold": "0.5f"})


SIGNATURES = {
    "Metric": Signature(
        "Metric with name: String, update(predictions, targets, ctx), compute(): Double and reset()",
        f"metric: Metric, {_BATCH}, ctx: ExecutionContext",
        "val name: String = metric.name; metric.update(predictions, targets, ctx); "
        "val value: Double = metric.compute(); metric.reset()",
    ),
    "computeForBatch": Signature(
        "Metric.computeForBatch(predictions, targets, ctx): Double",
        f"metric: Metric, {_BATCH}, ctx: ExecutionContext",
        "val value: Double = metric.computeForBatch(predictions, targets, ctx)",
        ("Metric",),
    ),
    **{
        kind.kotlin_name: Signature(
            "an entry of the enum class Averaging", "", f"val entry: Enum<Averaging> = {kind.kotlin_name}"
        )
        for kind in AVERAGINGS.values()
    },
    **{name: signature for kind in METRICS.values() for name, signature in _makers(kind)},
    "ClassCounts": Signature(
        "ClassCounts(tp: Long, fp: Long, fn: Long)",
        "n: Long",
        "val counts = ClassCounts(tp = n, fp = n, fn = n); ClassCounts(n, n, n); "
        "val all: List<Long> = listOf(counts.tp, counts.fp, counts.fn)",
    ),
    "ConfusionMatrixAccumulator": Signature(
        "ConfusionMatrixAccumulator(dim: Int = -1, threshold: Float? = null) with update(predictions, targets), "
        "counts(): Map<Int, ClassCounts> and reset()",
        f"dim: Int, threshold: Float?, {_BATCH}",
        "ConfusionMatrixAccumulator(); val it = ConfusionMatrixAccumulator(dim, threshold); "
        "it.update(predictions, targets); val counts: Map<Int, ClassCounts> = it.counts(); it.reset()",
        ("ClassCounts",),
    ),
    "reduce": Signature(
        "reduce(counts: Map<Int, ClassCounts>, averaging: Averaging, perClass: (Long, Long, Long) -> Double): Double",
        "counts: Map<Int, ClassCounts>, averaging: Averaging, perClass: (Long, Long, Long) -> Double",
        "val value: Double = reduce(counts, averaging, perClass)",
        ("ClassCounts",),
    ),
}
