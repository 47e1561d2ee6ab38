"""What a reader gives back, before labels become classes."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from skainet_reference.primitives import Array

MAX_FILE_BYTES = 2 * 2**30


@dataclass(frozen=True)
class Labels:
    """A column as its distinct texts, and each row's index among them."""

    column: str
    texts: list[str]
    codes: NDArray[np.integer]

    @classmethod
    def of(cls, column: str, values: Array) -> "Labels":
        distinct, codes = np.unique(values, return_inverse=True)
        texts = [each.decode() if isinstance(each, bytes) else str(each) for each in distinct.tolist()]
        return cls(column, [text.strip() for text in texts], codes)


@dataclass(frozen=True)
class Table:
    rows: NDArray[np.integer]
    """Each sample's row, as a spreadsheet numbers it."""
    targets: Labels
    predicted: Labels | None = None
    scores: Array | None = None
    score_columns: list[str] = field(default_factory=list)
    score_classes: list[str] = field(default_factory=list)
