"""Which class each score column stands for, by its header."""

import re
from collections import defaultdict
from collections.abc import Sequence

from skainet_parity.review.samples.sheet import Column, plain
from skainet_parity.review.samples.spelling import Key, key_of, keys_of, polarity_of

_CLASS_WORD = re.compile(r"(?i)(?:class|label|y|target|is)(?:[\s_.=:]+|-|(?=\d))(.+)|X(\d+)")
_SHORTEST_ABBREVIATION = 3
_LONGEST_ABBREVIATION = 12


def subjects_of(columns: Sequence[Column]) -> list[list[str]]:
    """What the headers may call the classes: as written, and without a word such as `class` in front."""
    written = [each.header.subject if each.header.scores or each.header.predictions else each.title for each in columns]
    shortened = [(found[1] or found[2]) if (found := _CLASS_WORD.fullmatch(name)) else name for name in written]
    return [written, shortened]


def classes_named(columns: Sequence[Column], labels: Sequence[str]) -> list[str]:
    """Each column's class, if the headers name every one of the labels. Otherwise empty."""
    for names in subjects_of(columns):
        places = places_of(labels, names)
        found = {place: label for label, place in places.items()}
        if all(names) and places.keys() == set(labels) and len(found) >= len(keys_of(labels)):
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
        if len(alike := {key_of(label): label for label in places_of(labels, [name])}) == 1:
            return next(iter(alike.values()))
    return name if polarity_of([key_of(name)]) and polarity_of(keys_of(labels)) else None


def places_of(labels: Sequence[str], names: Sequence[str]) -> dict[str, int]:
    """Which name stands for each label: the same text, the same class, the same letters, or their beginning."""
    places: dict[tuple[str, Key], list[int]] = defaultdict(list)
    for place, name in enumerate(names):
        for form in _forms(name) if name else []:
            places[form].append(place)
    found = {}
    for label in labels:
        letters = plain(label)[:_LONGEST_ABBREVIATION]
        starts = [letters[:end] for end in range(len(letters), _SHORTEST_ABBREVIATION - 1, -1)]
        forms = [*_forms(label), *(("letters", start) for start in starts if start.isalpha())]
        if matches := next((places[form] for form in forms if len(places.get(form, ())) == 1), None):
            found[label] = matches[0]
    return found


def naming_a_label(columns: Sequence[Column], labels: Sequence[str]) -> list[Column]:
    places = {place for names in subjects_of(columns) for place in places_of(labels, names).values()}
    return [columns[place] for place in sorted(places)]


def _forms(text: str) -> list[tuple[str, Key]]:
    forms: list[tuple[str, Key]] = [("text", text), ("class", key_of(text))]
    return [*forms, ("letters", plain(text))] if isinstance(key_of(text), str) else forms


def _spelling(name: str, label: str) -> str:
    return name if key_of(name) == key_of(label) else label
