"""Faults in what a tensor's dtype means."""

from collections.abc import Callable

import numpy as np

from skainet_parity.faults.fault import fault
from skainet_parity.faults.model import Call, refuse
from skainet_reference.primitives import Array


def _half_as(dtype: type) -> Callable[[Array], Array]:
    return lambda values: values.astype(dtype).astype(np.float32) if values.dtype == np.float16 else values


def _flat_soft_ties_refused(call: Call) -> Call:
    flat = call.soft and call.targets.ndim == 1
    return refuse() if flat and np.count_nonzero(call.targets == call.targets.max(initial=0)) > 1 else call


FAULTS = [
    fault(
        "flat-soft-ties-refused",
        "soft-targets",
        "flat soft targets are refused on any tie, not just one of 1s",
        call=_flat_soft_ties_refused,
    ),
    fault(
        "soft-targets-exchanged",
        "soft-targets",
        "soft targets and scores change places",
        aligned=lambda c: c._replace(scores=c.targets, targets=c.scores) if c.soft and c.threshold is None else c,
    ),
    fault(
        "fp16-scores-refused",
        "dtypes",
        "FP16 scores are refused",
        call=lambda c: refuse() if c.scores.dtype == np.float16 else c,
    ),
    fault(
        "fp16-targets-are-indices",
        "dtypes",
        "FP16 targets are taken for indices",
        call=lambda c: c._replace(targets=c.targets.astype(int)) if c.targets.dtype == np.float16 else c,
    ),
    fault(
        "fp16-read-as-integers",
        "dtypes",
        "FP16 scores are read as integers",
        call=lambda c: c._replace(scores=_half_as(np.int32)(c.scores)),
    ),
    fault(
        "fp16-threshold-rounded",
        "dtypes",
        "for FP16 scores the threshold is rounded to half precision",
        call=lambda c: (
            c._replace(threshold=float(np.float16(c.threshold)))
            if c.threshold is not None and c.scores.dtype == np.float16
            else c
        ),
    ),
    fault(
        "integer-scores-accepted",
        "dtypes",
        "Int32 scores are accepted",
        call=lambda c: c._replace(scores=c.scores.astype(np.float32)),
    ),
]
