"""When two texts are one class, and the order in which classes come by themselves."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from functools import lru_cache

Key = int | str

_TRUTH = {"false": 0, "true": 1}
_NEGATIVE_AND_POSITIVE: tuple[tuple[Key, Key], ...] = (
    (0, 1),
    ("no", "yes"),
    ("negative", "positive"),
    ("neg", "pos"),
    ("N", "Y"),
    ("n", "y"),
    ("F", "T"),
    ("f", "t"),
    ("-", "+"),
    (-1, 1),
)
_WRAPPED_NUMBER = re.compile(r"LABEL_(\d+)|tensor\((-?\d+)\.?(?:, device=.*)?\)")


def number_in(text: str) -> float | None:
    try:
        return None if "_" in text else float(text.replace(",", ".").replace("\u2212", "-"))
    except ValueError:
        return None


@lru_cache(maxsize=2**16)
def key_of(text: str) -> Key:
    """Equal for the spellings of one class. Single letters keep their case, as in a data set of characters."""
    wrapped = _WRAPPED_NUMBER.fullmatch(text)
    number = number_in(wrapped[1] or wrapped[2] if wrapped else text)
    if number is not None and number.is_integer() and abs(number) < 2**53:
        return int(number)
    text = unicodedata.normalize("NFKC", text)
    return _TRUTH.get(text.casefold(), text if len(text) == 1 else " ".join(text.casefold().split()))


def keys_of(texts: Iterable[str]) -> set[Key]:
    return set(map(key_of, texts))


def polarity_of(keys: Collection[Key]) -> dict[Key, int]:
    """0 for the negative class and 1 for the positive, if the names say which is which. Otherwise empty."""
    pair = next((pair for pair in _NEGATIVE_AND_POSITIVE if all(key in pair for key in keys)), ())
    return {key: number for number, key in enumerate(pair)}


def in_own_order(texts: Iterable[str]) -> list[str]:
    """One spelling of each class: negative before positive, or numbers ascending and names alphabetically."""

    def rank(key: Key) -> tuple[bool, int, str, str]:
        if isinstance(key, int):
            return False, key, "", ""
        letters = (each for each in unicodedata.normalize("NFKD", key.casefold()) if not unicodedata.combining(each))
        return True, 0, "".join(letters), key

    spellings = {key_of(text): text for text in reversed(list(texts))}
    return [spellings[key] for key in polarity_of(spellings) or sorted(spellings, key=rank) if key in spellings]
