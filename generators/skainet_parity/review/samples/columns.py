"""Which columns of a file hold the targets, the predicted labels and the scores."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache

from skainet_parity.base.errors import ParityError
from skainet_parity.base.text import listed

# fmt: off
_TARGETS = {"y_true", "y_test", "y", "label", "labels", "target", "targets", "true", "true_label", "truth",
            "ground_truth", "actual"}
_PREDICTED = {"y_pred", "y_hat", "prediction", "predictions", "predicted", "predicted_label", "predicted_class", "pred",
              "preds"}
# fmt: on
_SCORE = re.compile(
    r"(?:y[ _-]?)?(?:pred[ _-]?)?(scores?|logits?|probabilit(?:y|ies)|probas?|probs?)(?:[ _.-]+(.+)|(\d+))?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Choices:
    """What the options say about a file."""

    target: str | None = None
    predicted: str | None = None
    scores: Sequence[str] = ()
    classes: Sequence[str] = ()
    threshold: float | None = None


@dataclass(frozen=True)
class Roles:
    """Positions in the header."""

    target: int
    predicted: int | None = None
    scores: list[int] = field(default_factory=list)
    score_classes: list[str] = field(default_factory=list)
    """The class of each score column, where the headers name it."""


@cache
def plain(header: str) -> str:
    return re.sub(r"[\W_]+", "", header.casefold()) or header.strip()


def _matching(header: Sequence[str], given: str | None, usual: set[str]) -> list[int]:
    if given in header:
        return [index for index, name in enumerate(header) if name == given]
    wanted = set(map(plain, usual if given is None else [given]))
    return [index for index, name in enumerate(header) if plain(name) in wanted]


def has_target(header: Sequence[str], choices: Choices) -> bool:
    return bool(_matching(header, choices.target, _TARGETS))


def has_predictions(header: Sequence[str], choices: Choices) -> bool:
    named = any(_matching(header, name, set()) for name in choices.scores)
    return named or bool(_matching(header, choices.predicted, _PREDICTED) or _usual_scores(header))


def _usual_scores(header: Sequence[str]) -> dict[int, re.Match[str]]:
    return {index: found for index, name in enumerate(header) if (found := _SCORE.fullmatch(name.strip()))}


def roles_of(header: Sequence[str], choices: Choices) -> Roles:
    def one(given: str | None, usual: set[str], what: str, option: str) -> int | None:
        found = _matching(header, given, usual)
        if len(found) > 1:
            raise ParityError(
                f"the columns {listed(header[i] for i in found)} could each hold {what}. Name one with {option}."
            )
        if given is not None and not found:
            raise ParityError(f"no column is called {given}. The columns are {listed(header, 20)}.")
        return found[0] if found else None

    target = one(choices.target, _TARGETS, "the targets", "--target-column")
    if target is None:
        raise ParityError(
            f"none of the columns {listed(header, 20)} is called y_true, label or target. Use --target-column."
        )
    if choices.scores:
        named = [one(name, set(), "those scores", "a header of its own") for name in choices.scores]
        return Roles(target, scores=[index for index in named if index is not None])
    predicted = one(choices.predicted, _PREDICTED, "the predictions", "--predicted-column")
    scores = {} if choices.predicted else {i: m for i, m in _usual_scores(header).items() if i != target}
    if predicted is None and not scores:
        raise ParityError(
            f"none of the columns {listed(header, 20)} is called y_pred, prediction, score or score_0."
            " Use --predicted-column or --score-columns."
        )
    classes = [(found[2] or found[3] or "").strip() for found in scores.values()]
    several_sets = len({found[1].casefold() for found in scores.values()}) > 1 or len(set(classes)) < len(classes)
    if len(scores) > 1 and (several_sets or "" in classes):
        raise ParityError(
            f"the columns {listed(header[i] for i in scores)} are not one score for each class. Use --score-columns."
        )
    return Roles(target, predicted, list(scores), classes if any(classes) else [])
