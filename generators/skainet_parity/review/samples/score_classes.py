"""Which class each score column stands for, by its header."""

import re
from collections.abc import Callable, Sequence

from skainet_parity.review.samples.sheet import Column, plain
from skainet_parity.review.samples.spelling import key_of, keys_of, polarity_of

_CLASS_WORD = re.compile(r"(?i)(?:class|label|y|target|is)(?:[\s_.=:]+|-|(?=\d))(.+)|X(\d+)")
_SHORTEST_ABBREVIATION = 3
_LIKENESSES: tuple[Callable[[str, str], bool], ...] = (
    lambda name, label: plain(name) == plain(label) and isinstance(key_of(label), str),
    lambda name, label: len(name) >= _SHORTEST_ABBREVIATION and name.isalpha() and plain(label).startswith(plain(name)),
)


def subjects_of(columns: Sequence[Column]) -> list[list[str]]:
    """What the headers may call the classes: as written, and without a word such as `class` in front."""
    written = [each.header.subject if each.header.scores or each.header.predictions else each.title for each in columns]
    shortened = [(found[1] or found[2]) if (found := _CLASS_WORD.fullmatch(name)) else name for name in written]
    return [written, shortened]


def classes_named(columns: Sequence[Column], labels: Sequence[str]) -> list[str]:
    """Each column's class, if the headers name every one of the labels. Otherwise empty."""
    for names in subjects_of(columns):
        places = {label: place_of(label, names) for label in labels}
        found = {place: label for label, place in places.items() if place is not None}
        if all(names) and None not in places.values() and len(found) >= len(keys_of(labels)):
            return [_spelling(name, found.get(place, name)) for place, name in enumerate(names)]
    return []


def places_named(columns: Sequence[Column]) -> list[int]:
    """Each column's class number, if the headers count from 0 or say negative and positive. Otherwise empty."""
    keys = [key_of(name) for name in subjects_of(columns)[-1]]
    if set(keys) == set(range(len(keys))):
        return list(map(int, keys))
    polarity = polarity_of(keys)
    return [polarity[key] for key in keys] if polarity and len(set(keys)) == len(keys) == 2 else []


def class_named(column: Column, labels: Sequence[str]) -> str | None:
    """The class that a single score's header names, among the labels or as the negative or positive one."""
    for (name,) in subjects_of([column]):
        if not name:
            return None
        if len(alike := {key_of(label): label for label in labels if place_of(label, [name]) == 0}) == 1:
            return next(iter(alike.values()))
    return name if polarity_of([key_of(name)]) and polarity_of(keys_of(labels)) else None


def place_of(label: str, names: Sequence[str]) -> int | None:
    if label in names:
        return names.index(label)
    for is_like in (lambda name, label: key_of(name) == key_of(label), *_LIKENESSES):
        if len(places := [place for place, name in enumerate(names) if name and is_like(name, label)]) == 1:
            return places[0]
    return None


def _spelling(name: str, label: str) -> str:
    return name if key_of(name) == key_of(label) else label
