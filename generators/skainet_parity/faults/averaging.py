"""Faults in zero division, and in macro, micro and binary averaging."""

import math
import statistics
from collections.abc import Callable, Iterable

import numpy as np

from skainet_parity.faults.fault import Fault, fault
from skainet_parity.faults.formulas import harmonic
from skainet_parity.faults.model import UNSEEN, Totals, refuse
from skainet_reference import Averaging, ClassCounts, Precision, Recall, reduce
from skainet_reference.averaging import Formula

Reduce = Callable[[Totals, Averaging, Formula], float]


def class_values(counts: Totals, formula: Formula) -> list[float]:
    return [reduce({0: each}, Averaging.MACRO, formula) for each in counts.values()]


def _is_undefined(each: ClassCounts, formula: Formula) -> bool:
    try:
        formula(*each)
    except ZeroDivisionError:
        return True
    return False


def _undefined_as(value: float) -> Reduce:
    def wrong(counts: Totals, averaging: Averaging, formula: Formula) -> float:
        # `reduce` would turn a NaN into 0, so infinity stands in for it.
        stand_in = math.inf if math.isnan(value) else value
        result = reduce(
            counts, averaging, lambda *each: stand_in if _is_undefined(ClassCounts(*each), formula) else formula(*each)
        )
        return value if math.isinf(result) else result

    return wrong


def macro_over(name: str, summary: str, classes: Callable[[Totals, Formula], Iterable[int]]) -> Fault:
    def wrong(counts: Totals, averaging: Averaging, formula: Formula) -> float:
        return reduce({label: counts.get(label, UNSEEN) for label in classes(counts, formula)}, averaging, formula)

    return fault(f"macro-{name}", "macro", summary, reduce=wrong).only("macro")


def _macro_by(name: str, summary: str, combine: Callable[[list[float], Totals], float]) -> Fault:
    def wrong(counts: Totals, _: Averaging, formula: Formula) -> float:
        return combine(class_values(counts, formula), counts) if counts else 0.0

    return fault(f"macro-{name}", "macro", summary, reduce=wrong).only("macro")


def instead(name: str, averaging: str, summary: str, wrong: Reduce) -> Fault:
    return fault(f"{averaging}-{name}", averaging, summary, reduce=wrong).only(averaging)


def _class(counts: Totals, label: int, formula: Formula) -> float:
    return class_values({label: counts.get(label, UNSEEN)}, formula)[0]


def _binary_refusing(name: str, summary: str, refuses: Callable[[Totals], bool]) -> Fault:
    return instead(name, "binary", summary, lambda c, a, f: refuse() if refuses(c) else _class(c, 1, f))


def _binary_as(name: str, summary: str, value: Callable[[Totals, Formula], float]) -> Fault:
    return instead(name, "binary", summary, lambda c, a, f: value(c, f) if c and max(c) <= 1 else reduce(c, a, f))


def f1_of_means(counts: Totals, averaging: Averaging, formula: Formula) -> float:
    return harmonic(reduce(counts, averaging, Precision.formula), reduce(counts, averaging, Recall.formula))


def _when_fresh(value: Callable[[], float]) -> Reduce:
    return lambda counts, averaging, formula: reduce(counts, averaging, formula) if counts else value()


FAULTS = [
    fault("zero-division-gives-nan", "zero-division", "0/0 gives NaN", reduce=_undefined_as(math.nan)),
    fault("zero-division-gives-one", "zero-division", "0/0 gives 1", reduce=_undefined_as(1)),
    fault(
        "f1-nan-when-all-miss",
        "zero-division",
        "F1 is NaN when P = R = 0",
        reduce=lambda c, a, f: _undefined_as(math.nan)(c, a, lambda tp, fp, fn: f(tp, fp, fn) if tp else 1 / tp),
    ).only("f1"),
    fault(
        "fresh-metric-gives-nan",
        "zero-division",
        "a metric without samples gives NaN",
        reduce=_when_fresh(lambda: math.nan),
    ),
    fault(
        "fresh-accuracy-gives-nan",
        "zero-division",
        "accuracy without samples gives NaN",
        reduce=_when_fresh(lambda: math.nan),
    ).only("accuracy"),
    fault(
        "fresh-metric-gives-one", "zero-division", "a metric without samples gives 1", reduce=_when_fresh(lambda: 1.0)
    ),
    fault(
        "fresh-metric-refuses",
        "zero-division",
        "a metric without samples refuses to compute",
        reduce=_when_fresh(refuse),
    ),
    fault("zero-is-negative", "zero-division", "a result of zero is -0.0", result=lambda value: value or -0.0),
    instead("f1-of-means", "macro", "macro F1 is the F1 of macro precision and macro recall", f1_of_means).only("f1"),
    instead("is-micro", "macro", "macro pools the counts", lambda c, a, f: reduce(c, Averaging.MICRO, f)),
    instead(
        "of-two-classes-is-binary",
        "macro",
        "macro over classes 0 and 1 is class 1 alone",
        lambda c, a, f: reduce(c, Averaging.BINARY if c.keys() == {0, 1} else a, f),
    ),
    _macro_by(
        "up-to-highest-class",
        "macro counts unseen classes below the highest as 0",
        lambda v, c: math.fsum(v) / (max(c) + 1),
    ),
    macro_over("always-both-classes", "macro always includes classes 0 and 1", lambda c, f: {0, 1, *c}),
    macro_over(
        "targets-only",
        "macro takes its classes from the targets alone",
        lambda c, f: (k for k in c if c[k].tp + c[k].fn),
    ),
    macro_over(
        "predictions-only",
        "macro takes its classes from the predictions alone",
        lambda c, f: (k for k in c if c[k].tp + c[k].fp),
    ),
    macro_over(
        "skips-undefined",
        "macro skips classes whose value is 0/0",
        lambda c, f: (k for k in c if not _is_undefined(c[k], f)),
    ),
    macro_over("skips-zeros", "macro skips classes without a hit", lambda c, f: (k for k in c if c[k].tp)),
    macro_over("skips-class-zero", "macro treats class 0 as background", lambda c, f: c.keys() - {0}),
    macro_over("skips-highest-class", "macro stops one class early", lambda c, f: sorted(c)[:-1]),
    macro_over("assumes-dense-classes", "macro walks 0 until the number of classes seen", lambda c, f: range(len(c))),
    instead(
        "weighted", "macro", "macro weights classes by their support", lambda c, a, f: reduce(c, Averaging.WEIGHTED, f)
    ),
    _macro_by("median", "macro takes the median", lambda v, c: statistics.median(v)),
    _macro_by("not-divided", "macro is a sum", lambda v, c: math.fsum(v)),
    _macro_by(
        "summed-in-float32",
        "macro is summed in a Float",
        lambda v, c: float(np.cumsum(v, dtype=np.float32)[-1]) / len(v),
    ),
    instead("is-macro", "micro", "micro averages the classes' values", lambda c, a, f: reduce(c, Averaging.MACRO, f)),
    instead(
        "skips-class-zero",
        "micro",
        "micro treats class 0 as background",
        lambda c, a, f: reduce({k: c[k] for k in c if k}, a, f),
    ),
    instead(
        "targets-only",
        "micro",
        "micro pools only the classes of the targets",
        lambda c, a, f: reduce({k: c[k] for k in c if c[k].tp + c[k].fn}, a, f),
    ),
    instead("f1-from-pooled-values", "micro", "micro F1 is 2PR/(P + R), which rounds more than once", f1_of_means).only(
        "f1"
    ),
    _binary_as("is-class-zero", "binary scores class 0", lambda c, f: _class(c, 0, f)),
    _binary_as("averages-both-classes", "binary averages both classes", lambda c, f: reduce(c, Averaging.MACRO, f)),
    _binary_as("is-highest-class-seen", "binary scores the highest class seen", lambda c, f: _class(c, max(c), f)),
    _binary_as(
        "is-rarer-class",
        "binary scores the rarer class",
        lambda c, f: _class(c, min(reversed(c), key=lambda k: c[k].tp + c[k].fn), f),
    ),
    _binary_as(
        "unseen-class-one-is-perfect",
        "binary gives 1 when class 1 was never seen",
        lambda c, f: _class(c, 1, f) if 1 in c else 1.0,
    ),
    _binary_refusing("never-refuses", "binary accepts classes above 1", lambda c: False),
    _binary_refusing("refuses-by-number-of-classes", "binary refuses only three or more classes", lambda c: len(c) > 2),
    _binary_refusing("refuses-from-class-three", "binary accepts class 2", lambda c: max(c, default=0) > 2),
    _binary_refusing(
        "checks-targets-only",
        "binary accepts a predicted class above 1",
        lambda c: any(k > 1 and e.tp + e.fn for k, e in c.items()),
    ),
    _binary_refusing(
        "checks-predictions-only",
        "binary accepts a target class above 1",
        lambda c: any(k > 1 and e.tp + e.fp for k, e in c.items()),
    ),
    _binary_refusing(
        "returns-before-refusing",
        "binary gives 0 for an unseen class 1 before it checks the others",
        lambda c: 1 in c and max(c) > 1,
    ),
    _binary_refusing(
        "refuses-unseen-class-one", "binary refuses when class 1 was never seen", lambda c: bool(c) and max(c) != 1
    ),
]
