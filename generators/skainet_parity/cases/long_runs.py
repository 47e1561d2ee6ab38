"""The ladder of updates, of totals, and of resets."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from typing import Any

from skainet_parity.cases.ladder import CHECK, large_case
from skainet_parity.cases.notation import labels, outcomes
from skainet_parity.fixtures.model import Case, Step
from skainet_parity.oracles.golden import Open

_FLUSH = "A flush every N updates loses or repeats some, a window forgets the first, or a cache's version recurs."
_SINGLE = "One sample at a time, a buffer fills exactly, and a narrow counter reaches 0 again."


def _checked_after(batch: Callable[..., Step], *stops: int) -> Iterator[Step | Open]:
    """The first update is made already. Goes on until there were so many, and computes at each stop."""
    for done, stop in pairwise((1, *stops)):
        yield from (batch(repeat=stop - done), CHECK)


def _mixed(name: str, *stops: int, **settings: Any) -> Case:
    steps = outcomes(fp=2, fn=1), *_checked_after(partial(outcomes, tp=2, fp=1, fn=1), *stops)
    return large_case(name, "state counts", _FLUSH, *steps, threshold=0.5, **settings)


def _single(name: str, *stops: int) -> Case:
    """After the first update, the hits of class 2 equal the number of updates."""
    steps = labels([2, 0, 1], [2, 2, 0]), *_checked_after(partial(labels, [2], [2]), *stops)
    return large_case(name, "state counts", _SINGLE, *steps)


def _resets(name: str, *cycles: int) -> Case:
    """Classes 0 and 2 rest for exactly a cycle of resets, and are then counted again."""
    why = "A reset that only starts a new generation brings old counts back when the generation's number recurs."
    others = partial(labels, [1], [1], for_batch=True)
    again = labels([2, 2], [2, 0])
    steps: list[Step | Open] = [again]
    for cycle in cycles:
        steps += [others(repeat=cycle), again, CHECK]
    return large_case(name, "state for-batch", why, *steps)


CASES = [
    _mixed("updates-past-a-byte", 256, 512, 2000),
    _mixed("updates-past-4096", 1024, 8192, 20_000),
    _mixed("updates-past-a-short", 65_536, 131_072, second="binary f1"),
    large_case(
        "updates-past-2-pow-20",
        "state counts",
        _FLUSH,
        outcomes(fp=2, fn=1),
        outcomes(tp=1, repeat=2**20),
        CHECK,
        threshold=0.5,
    ),
    _single("single-samples-past-2048", 128, 256, 2049),
    _single("single-samples-past-a-short", 32_768, 65_536, 100_001),
    _resets("resets-past-a-byte", 127, 128, 255, 256),
    _resets("resets-past-a-short", 65_536),
]
