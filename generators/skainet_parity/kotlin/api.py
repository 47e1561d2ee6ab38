"""The Kotlin names of the contract. What a port has of them decides which tests it gets."""

from skainet_parity.base.metrics import AVERAGINGS, METRICS

Names = frozenset[str]
METRICS_PACKAGE = "sk.ainet.lang.nn.metrics"

_KINDS = [(kind.kotlin_names, kind.optional) for kind in METRICS.values()]
_KINDS += [((kind.kotlin_name,), kind.optional) for kind in AVERAGINGS.values()]

REQUIRED: Names = frozenset(
    ["Metric", "computeForBatch", *(name for names, optional in _KINDS if not optional for name in names)]
)
OPTIONAL: Names = frozenset(name for names, optional in _KINDS if optional for name in names)
INTERNAL: Names = frozenset(["ConfusionMatrixAccumulator", "ClassCounts", "reduce"])
EVERYTHING: Names = REQUIRED | OPTIONAL | INTERNAL
