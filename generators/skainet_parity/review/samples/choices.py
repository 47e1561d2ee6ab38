"""What the options say about a file."""

from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True)
class Choices:
    target: str | None = None
    predicted: str | None = None
    scores: tuple[str, ...] = ()
    score_class: str | None = None
    classes: tuple[str, ...] = ()
    threshold: float | None = None


class Proposal(NamedTuple):
    """Choices that leave nothing open. With a doubt they are only offered, never taken."""

    choices: Choices
    doubt: str = ""
