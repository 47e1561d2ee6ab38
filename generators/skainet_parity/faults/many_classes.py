"""Faults that need many columns, high class ids, or many classes seen."""

from collections.abc import Callable, Iterator

import numpy as np

from skainet_parity.base.metrics import AVERAGED_METRICS
from skainet_parity.faults.argmax import after, in_half, last_of_equals, wrong_argmax
from skainet_parity.faults.averaging import macro_over
from skainet_parity.faults.counting import only_samples
from skainet_parity.faults.fault import Fault, fault, signed
from skainet_parity.faults.keeping import Watching
from skainet_parity.faults.model import ModelAccumulator, Totals, add
from skainet_reference.counting import count
from skainet_reference.primitives import Array

Pair = tuple[Array, Array]


def wide_argmax(
    name: str, summary: str, argmax: Callable[[Array], Array], when: Callable[[int], bool]
) -> Iterator[Fault]:
    """For scores and for soft targets, in rows whose number of columns `when` picks."""
    for wrong in wrong_argmax(name, summary, argmax, soft_too=True):
        yield wrong.large(lambda batch: when(batch.columns))


def block_faults(size: int) -> Iterator[Fault]:
    yield from wide_argmax(
        f"ends-at-{size}", f"looks at {size:,} columns only", after(lambda v: v[:, :size]), lambda k: k > size
    )
    yield from wide_argmax(
        f"drops-last-block-of-{size}",
        f"loses a full last block of {size:,} columns",
        after(lambda v: v[:, : max(v.shape[1] - size, 1)]),
        lambda k: k % size == 0,
    )
    yield from wide_argmax(
        f"ties-go-last-past-{size}",
        f"of over {size:,} columns gives a tie to the highest index",
        last_of_equals,
        lambda k: k > size,
    )


def _relabelled(
    name: str, summary: str, change: Callable[[Array, Array], Pair], columns: int, half: bool = False
) -> Fault:
    wrong = fault(name, "counts", summary, count=lambda p, t: count(*(each.astype(int) for each in change(p, t))))
    return wrong.large(lambda batch: batch.columns > columns and (batch.half or not half))


def _classes_in(name: str, summary: str, modulus: int) -> Fault:
    return _relabelled(f"classes-in-{name}", summary, lambda p, t: (p % modulus, t % modulus), modulus)


def _packed_by(radix: int) -> Fault:
    summary = f"a pair of classes is packed as predicted * {radix:,} + target"
    return _relabelled(f"pair-packed-by-{radix}", summary, lambda p, t: np.divmod(p * radix + t, radix), radix)


def _pair_in_int(predicted: Array, targets: Array) -> Pair:
    classes = max(predicted.max(), targets.max()) + 1
    return np.divmod(abs(signed(predicted * classes + targets, 32)), classes)


def ignored_label(label: int) -> Fault:
    wrong = only_samples(
        f"label-{label}-ignored", f"samples with target {label:,} are skipped", lambda p, t: t != label
    )
    return wrong.large(lambda batch: batch.columns > label)


def _table_of(size: int) -> Fault:
    wrong = only_samples(
        f"table-of-{size}-classes", f"classes from {size:,} on are dropped", lambda p, t: (p < size) & (t < size)
    )
    return wrong.large(lambda batch: batch.columns > size)


def growth_loses_fp(size: int) -> Fault:
    class Growing(Watching):
        def joined(self, batch: Totals) -> Totals:
            if max(self.columns[:-1], default=0) <= size < self.columns[-1]:
                self.totals = {label: each._replace(fp=0) for label, each in self.totals.items()}
            return super().joined(batch)

    return fault(
        f"growth-past-{size}-loses-fp", "state", f"growing past {size:,} classes loses the fp so far", Growing
    ).large()


def _rehash_at(size: int) -> Fault:
    def rehashed(total: Totals, batch: Totals, times: int) -> Totals:
        summed = add(total, batch, times)
        if len(total) <= size < len(summed):
            del summed[min(summed)]
        return summed

    summary = f"a table that grows past {size:,} entries loses one"
    return fault(f"rehash-at-{size}-loses-a-class", "counts", summary, add=rehashed).large()


def _macro_ends_at(size: int) -> Fault:
    return macro_over(f"ends-at-{size}", f"macro takes only {size:,} classes", lambda c, f: sorted(c)[:size]).large()


class _ResetClearsAPart(ModelAccumulator):
    def reset(self) -> None:
        self.totals = {label: each for label, each in self.totals.items() if label >= 256}


FAULTS = [
    *(each for size in (256, 1024, 65_536) for each in block_faults(size)),
    only_samples("table-of-ten-classes", "classes from 10 on are dropped", lambda p, t: (p < 10) & (t < 10)),
    *map(_table_of, (1000, 65_536, 2**20)),
    _classes_in("bit-mask", "classes wrap at 32, as in a bit mask", 32),
    _classes_in("byte", "classes are held in a Byte", 256),
    _classes_in("char", "classes are held in 16 bits", 2**16),
    _relabelled("classes-in-short", "classes are held in a signed Short", lambda p, t: (abs(signed(p, 16)), t), 2**15),
    _relabelled(
        "target-in-half",
        "with FP16 scores, a target is cast to FP16",
        lambda p, t: (p, in_half(t).clip(max=65_504)),
        2048,
        half=True,
    ),
    _relabelled(
        "argmax-index-in-half",
        "with FP16 scores, the winner's index is an FP16",
        lambda p, t: (in_half(p).clip(max=65_504), t),
        2048,
        half=True,
    ),
    _relabelled("target-in-float", "a target is read as a Float", lambda p, t: (p, t.astype(np.float32)), 2**24),
    _relabelled(
        "classes-in-float",
        "classes are held in Floats",
        lambda p, t: (p.astype(np.float32), t.astype(np.float32)),
        2**24,
    ).only(*AVERAGED_METRICS),
    *map(_packed_by, (256, 1000, 2**16)),
    _relabelled("pair-packed-in-int", "predicted * classes + target overflows an Int", _pair_in_int, 46_340),
    *map(ignored_label, (255, 65_535)),
    *map(growth_loses_fp, (16, 256, 65_536)),
    *map(_rehash_at, (48, 768, 3072)),
    *map(_macro_ends_at, (64, 1024, 4096)),
    fault("reset-clears-256-classes", "state", "reset clears the first 256 classes only", _ResetClearsAPart).large(),
]
