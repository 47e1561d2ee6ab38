"""Lists on the command line, as people type them or paste them from Python, NumPy and R."""

import re
from collections.abc import Sequence

from skainet_parity.base.errors import ParityError
from skainet_parity.review.samples.spelling import number_in

_WRAPPED = re.compile(r"(?:[\w.]+\()?\[(.*)\](?:,[^\[\]]*)?\)?|c?\((.*)\)", re.DOTALL)
_QUOTED = r"""'([^']*)'|"((?:[^"]|"")*)\""""
_BETWEEN_COMMAS = re.compile(rf"\s*(?:{_QUOTED}|([^,]*?))\s*,")
_BETWEEN_SPACES = re.compile(rf"(?:{_QUOTED}|([^\s;]+))(?![^\s;])")


def names_in(text: str) -> tuple[str, ...]:
    """Commas part them. A name that holds one stands in quotation marks."""
    return _items(_BETWEEN_COMMAS, _unwrapped(text) + ",")


def as_list(names: Sequence[str]) -> str:
    """What `names_in` reads back."""
    return ",".join('"' + name.replace('"', '""') + '"' if re.search(r"""[,"'(\[]""", name) else name for name in names)


def labels_in(text: str, option: str) -> tuple[str, ...]:
    """Without a comma, spaces part them."""
    inner = _unwrapped(text)
    if inner.lstrip().startswith("["):
        raise ParityError(f"{option} holds lists within a list. It takes one label for each sample.")
    if "," in inner:
        return names_in(text)
    labels = _items(_BETWEEN_SPACES, inner)
    is_quoted_or_numeric = inner.startswith(("'", '"')) or all(number_in(each) is not None for each in labels)
    if len(labels) > 1 and inner == text.strip() and not is_quoted_or_numeric:
        raise ParityError(
            f"{option} may be one label or several. Put commas between labels, or quotation marks around."
        )
    return labels


def _unwrapped(text: str) -> str:
    found = _WRAPPED.fullmatch(text.strip())
    return (found[1] or found[2] or "" if found else text).strip()


def _items(item: re.Pattern[str], text: str) -> tuple[str, ...]:
    return tuple(single or double.replace('""', '"') or bare for single, double, bare in item.findall(text))
