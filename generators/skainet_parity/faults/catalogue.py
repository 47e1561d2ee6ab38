"""All faults, in the order of their rules."""

from skainet_parity.base.contract import RULES
from skainet_parity.faults import (
    argmax,
    averaging,
    computing,
    counting,
    dtypes,
    formulas,
    hazards,
    keeping,
    long_batches,
    long_runs,
    many_classes,
    optional,
    shaping,
    thresholds,
    widths,
)

_DECIDING = (argmax, thresholds, dtypes, shaping, hazards)
_SUMMING = (counting, formulas, averaging, optional, keeping, computing)
_AT_SIZE = (long_batches, many_classes, long_runs, widths)
FAULTS = sorted(
    (fault for kind in (*_DECIDING, *_SUMMING, *_AT_SIZE) for fault in kind.FAULTS),
    key=lambda fault: RULES.index(fault.rule),
)
