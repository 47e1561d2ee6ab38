"""Faults in the types that hold running totals, their sums and their products."""

from collections.abc import Callable, Sequence

from skainet_parity.faults.averaging import instead
from skainet_parity.faults.fault import Fault, fault, signed
from skainet_parity.faults.formulas import wrong_formula
from skainet_parity.faults.model import Totals, add
from skainet_parity.faults.optional import weighted_by
from skainet_reference import Averaging, ClassCounts, reduce
from skainet_reference.averaging import Formula


def _counters(
    name: str, summary: str, hold: Callable[[int], int], fields: Sequence[str] = ClassCounts._fields
) -> Fault:
    def narrow(total: Totals, batch: Totals, times: int) -> Totals:
        summed = add(total, batch, times).items()
        return {label: each._replace(**{f: hold(getattr(each, f)) for f in fields}) for label, each in summed}

    return fault(name, "counts", summary, add=narrow).large()


def _int(value: int) -> int:
    return int(signed(value, 32))


def _overflowing(metric: str, name: str, summary: str, formula: Formula) -> Fault:
    return wrong_formula(metric, f"overflows-{name}", summary, formula, rule="counts").large()


def _f1_of_products(bits: int) -> Formula:
    return lambda tp, fp, fn: signed(2 * tp * tp, bits) / signed(tp * (tp + fp) + tp * (tp + fn), bits)


def _pooled_in_int(counts: Totals, averaging: Averaging, formula: Formula) -> float:
    return reduce(counts, averaging, lambda *pooled: formula(*map(_int, pooled)))


FAULTS = [
    _counters("counters-in-byte", "counters are Bytes", lambda n: signed(n, 8)),
    _counters("counters-in-short", "counters are Shorts", lambda n: signed(n, 16)),
    _counters("counters-in-char", "counters are unsigned 16-bit", lambda n: n % 2**16),
    _counters("counters-in-half", "counters are half-precision floats, which stall at 2,048", lambda n: min(n, 2**11)),
    _counters("counters-in-21-bits", "a class's three counters share one Long", lambda n: n % 2**21),
    _counters("counters-in-float", "counters are Floats, which stall at 2^24", lambda n: min(n, 2**24)),
    _counters("counters-in-int", "counters are Ints", _int),
    *(_counters(f"counters-{field}-in-int", f"{field} is an Int", _int, [field]) for field in ClassCounts._fields),
    _counters("counters-in-uint", "counters are unsigned 32-bit", lambda n: n % 2**32),
    _counters("counters-saturate", "counters stop at Int.MAX_VALUE", lambda n: min(n, 2**31 - 1)),
    _counters("counters-in-40-bits", "counters share a Long with their class", lambda n: n % 2**40),
    instead("overflows-in-sums", "micro", "micro pools the counts in Ints", _pooled_in_int).large(),
    weighted_by(
        "overflows-in-support",
        "the supports are summed in an Int",
        lambda each: each.support,
        lambda w, c: _int(int(sum(w))),
    ).large(),
    _overflowing(
        "accuracy", "in-samples", "accuracy counts its samples in an Int", lambda tp, fp, fn: tp / _int(tp + fn)
    ),
    _overflowing("accuracy", "in-hits", "accuracy counts its hits in an Int", lambda tp, fp, fn: _int(tp) / (tp + fn)),
    _overflowing("precision", "in-sum", "tp + fp is an Int", lambda tp, fp, fn: tp / _int(tp + fp)),
    _overflowing("recall", "in-sum", "tp + fn is an Int", lambda tp, fp, fn: tp / _int(tp + fn)),
    _overflowing("f1", "in-doubling", "2 * tp is an Int", lambda tp, fp, fn: _int(2 * tp) / (_int(2 * tp) + fp + fn)),
    _overflowing("f1", "in-int-products", "F1 multiplies counts in Ints", _f1_of_products(32)),
    _overflowing("f1", "in-long-products", "F1 multiplies counts in Longs", _f1_of_products(64)),
]
