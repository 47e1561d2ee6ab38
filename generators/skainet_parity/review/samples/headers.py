"""What the words of a header say about its column. The values have the last word, elsewhere."""

import re
from dataclasses import dataclass
from enum import Enum, IntEnum


class Claim(IntEnum):
    """How plainly a header gives its column a role."""

    NONE = 0
    WEAK = 1
    USUAL = 2
    PLAIN = 3


class Scale(Enum):
    SCORE = "score scores softmax sigmoid"
    PROBABILITY = "p prob probs proba probas probability probabilities posterior"
    LOGIT = "logit logits logodds margin"
    LOG_PROBABILITY = "logprob logprobs logp"
    CONFIDENCE = "confidence confidences conf certainty"


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_TRUE = _set("true trues truth truths actual actuals gold golden gt ground obs observed reference references")
_MAYBE_TRUE = _set("real ref expected original orig answer annotation annotated human manual")
_LABEL = _set("label labels target targets y")
_CLASS = _set("class classes category tag tags outcome response")
_PREDICTED = _set("pred preds predict predicts predicted prediction predictions hat")
_MAYBE_PREDICTED = _set("estimate estimated guess output outputs inferred classified scored forecast decision model")
_FILLER = _set("id ids idx index name names value values code encoded str int num of for test val valid raw variable")
_FLAG = _set("correct incorrect correctness wrong right match matches hit ok error errors agree agrees accuracy acc")
_WINNER = _set("max maximum top best highest")
_ROW_NUMBER = _set("id idx index row fold unnamed")
_COUNT = _set("n count counts freq frequency")
_PERCENT = _set("percent percentage pct")
_SCALES = {word: scale for scale in Scale for word in scale.value.split()}
_NOUNS = _LABEL | _CLASS
_NEUTRAL = _NOUNS | _FILLER | _PREDICTED | _PERCENT | {"model", "output", "scored"}
_GLUED = frozenset(
    word for word in {*_TRUE, *_NOUNS, *_PREDICTED, *_SCALES, "test", "name"} if len(word) > 2 or word in ("y", "gt")
)
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_a-zA-Z]+")
_TWO_WORD_SCALES = {("log", "odds"): Scale.LOGIT, ("decision", "function"): Scale.LOGIT}
_LONGEST = 120
_LONGEST_GLUED = 30


@dataclass(frozen=True)
class Header:
    targets: Claim = Claim.NONE
    predictions: Claim = Claim.NONE
    scores: Claim = Claim.NONE
    scale: Scale = Scale.SCORE
    subject: str = ""
    """The text beside the role: a class, as in `prob_cat`, or a task or a model, as in `true_topic` and `svm_pred`."""
    family: str = ""
    """What the score columns of one model's classes have in common."""
    words: frozenset[str] = frozenset()

    @property
    def has_role(self) -> bool:
        return bool(self.targets or self.predictions or self.scores)

    @property
    def says_true(self) -> bool:
        return bool(self.targets and self.words & _TRUE)

    @property
    def says_flag(self) -> bool:
        return bool(self.words & _FLAG) and not self.has_role

    @property
    def may_be_flag(self) -> bool:
        """`Truth` may say whether a prediction was true. `True label` may not."""
        return bool(self.words) and self.words <= {"is", "true", "truth"}

    @property
    def says_row_number(self) -> bool:
        return not self.words or bool(self.words & _ROW_NUMBER)

    @property
    def says_count(self) -> bool:
        return len(self.words) == 1 and self.words <= _COUNT

    @property
    def is_bare(self) -> bool:
        """Whether the subject adds nothing, as in `prob_pred`."""
        return set(_words(self.subject)) <= _NEUTRAL

    @property
    def is_of_one_class(self) -> bool:
        """Whether it is the score of the winner or of the target, whichever class that is."""
        words = set(_words(self.subject))
        return bool(words & (_WINNER | _TRUE | _FLAG)) and words <= _WINNER | _TRUE | _FLAG | _NEUTRAL | {"1"}


def parse_header(title: str) -> Header:
    if len(title) > _LONGEST:
        return Header(words=frozenset([title]))
    spans = _spans(title)
    words = [word for word, _, _ in spans]
    said = frozenset(words)
    if found := _scale_in(words):
        return _of_scores(title, spans, *found)
    others = [word for word in words if word not in _NOUNS | _FILLER]
    if _is_flag(words, others):
        return Header(words=said)
    if said & _PREDICTED:
        at = next(index for index, word in enumerate(words) if word in _PREDICTED)
        subject, family = _beside(title, spans, at, at)
        claim = Claim.PLAIN if set(others) <= _PREDICTED else Claim.USUAL
        return Header(predictions=claim, subject=subject, family=family, words=said)
    if others and set(others) <= _MAYBE_PREDICTED and (others != ["model"] or said & _NOUNS):
        return Header(predictions=Claim.USUAL if others == ["estimate"] else Claim.WEAK, words=said)
    subject = " ".join(word for word in others if word not in _TRUE | _MAYBE_TRUE | _FLAG)
    return Header(targets=_claim_to_targets(said, subject), subject=subject, words=said)


def _is_flag(words: list[str], others: list[str]) -> bool:
    """`correct_prediction` says whether it was. `correct_label` is a target, and `pred_right` one class's score."""
    if others == ["correct", "answer"] or (others == ["correct"] and _NOUNS.intersection(words)):
        return False
    return bool(_FLAG.intersection(words)) and not (words[0] in _PREDICTED and words[-1] in ("right", "hit"))


def _claim_to_targets(said: frozenset[str], subject: str) -> Claim:
    if said & _TRUE:
        if subject.removesuffix("s") in ("positive", "negative") and "true" in said:
            return Claim.NONE
        return Claim.USUAL if subject else Claim.PLAIN
    if (said & _LABEL or "correct" in said) and not subject:
        return Claim.USUAL
    is_weak = said & {"label", "labels", "target", "class"} if subject else said & (_NOUNS | _MAYBE_TRUE)
    return Claim.WEAK if is_weak else Claim.NONE


_Spans = list[tuple[str, int, int]]


def _scale_in(words: list[str]) -> tuple[Scale, int, int] | None:
    """The scale, with the first and the last word that name it."""
    for at, word in enumerate(words):
        following = words[at + 1] if at + 1 < len(words) else ""
        if scale := _TWO_WORD_SCALES.get((word, following)):
            return scale, at, at + 1
        if word == "log" and _SCALES.get(following) is Scale.PROBABILITY:
            return Scale.LOG_PROBABILITY, at, at + 1
        if word == "p" and (set(words[:at]) - {"y"} or following in {"value", "val", *_SCALES} - {"p"}):
            continue
        if word in _SCALES:
            return _SCALES[word], at, at + 1 if following in _SCALES and following != "p" else at
    return None


def _of_scores(title: str, spans: _Spans, scale: Scale, first: int, last: int) -> Header:
    words = [word for word, _, _ in spans]
    subject, family = _beside(title, spans, first, last)
    is_plain = set(words[:first]) <= _PREDICTED | {"y"} and words[first] != "p" and scale is not Scale.CONFIDENCE
    claim = Claim.PLAIN if is_plain else Claim.WEAK
    return Header(scores=claim, scale=scale, subject=subject, family=family, words=frozenset(words))


def _beside(title: str, spans: _Spans, first: int, last: int) -> tuple[str, str]:
    """The subject and the family. The subject follows the role's words, or else stands before them."""
    before, after = title[: spans[first][1]], title[spans[last][2] :]
    after = re.sub(r"(?i)\s*(\(%\)|%)$|^[\s_.]+(of|for)(?=[\s_.])", "", after)
    gap = re.match(r"(?:[\s_.:(\[=]*-(?!\d)|-)?[\s_.:(\[=]*", after)  # A minus after a separator is a sign.
    assert gap
    if subject := after[gap.end() :].removesuffix(")" if "(" in gap[0] else "]" if "[" in gap[0] else ""):
        return subject, " ".join(word for word, _, _ in spans[: last + 1])
    return before.rstrip(" _.-:"), f"after {spans[first][0]}"


def _words(text: str) -> list[str]:
    return [word for word, _, _ in _spans(text)]


def _spans(text: str) -> _Spans:
    """Each word with its start and end, whether it is set off by marks, by capitals, or not at all as in `ytrue`."""
    spans = []
    for found in _WORD.finditer(text):
        start, token = found.start(), found[0].lower()
        for word in _unglued(token) or [token]:
            spans.append((word, start, start + len(word)))
            start += len(word)
    return spans


def _unglued(token: str) -> list[str]:
    if token in _GLUED or token in _SCALES:
        return [token]
    for cut in range(1, len(token)) if len(token) < _LONGEST_GLUED else []:
        if token[:cut] in _GLUED and (rest := _unglued(token[cut:])):
            return [token[:cut], *rest]
    return []
