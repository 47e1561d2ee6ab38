"""Seeded choices."""

import random
from collections.abc import Sequence
from typing import TypeVar

Option = TypeVar("Option")


class Dice:
    def __init__(self, seed: int) -> None:
        self.fraction = random.Random(seed).random  # The one stream that Python promises to keep.

    def chance(self, share: float) -> bool:
        return self.fraction() < share

    def below(self, bound: int) -> int:
        return int(self.fraction() * bound)

    def pick(self, options: Sequence[Option]) -> Option:
        return options[self.below(len(options))]
