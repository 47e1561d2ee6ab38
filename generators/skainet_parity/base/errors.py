"""Errors that end a command with status 2 and a message, without a traceback."""

from collections.abc import Iterable


class ParityError(Exception):
    """Bad input or a broken toolchain. The message names the file and the cause."""


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence, with a leading space, that offers the nearest choices. Empty if none is near."""
    import difflib

    known = list(choices)
    near = difflib.get_close_matches(word, known, n=3) + [each for each in known if word in each][:3]
    return f" Did you mean {' or '.join(dict.fromkeys(near))}?" if near else ""
