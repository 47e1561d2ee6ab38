"""Writes the reference's own formulas out, by running them on terms in place of numbers."""

from dataclasses import dataclass
from typing import Any

from skainet_parity.base.metrics import DEFAULT_BETA
from skainet_parity.oracles.reference import formula_of

_SUM, _PRODUCT, _ATOM = range(3)
_BINDING = {"+": _SUM, "-": _SUM, "*": _PRODUCT, "/": _PRODUCT}


def written(
    metric_key: str, tp: object = "tp", fp: object = "fp", fn: object = "fn", beta: float = DEFAULT_BETA
) -> str:
    """As in `2 * tp / (2 * tp + fp + fn)`. Read from left to right, it has the reference's order of operations."""
    terms: list[Any] = [_Term(str(count)) for count in (tp, fp, fn)]
    return _term(formula_of(metric_key, beta)(*terms)).text


def _operator(sign: str, reflected: bool = False) -> Any:
    def apply(own: "_Term", other: object) -> "_Term":
        left, right = (_term(other), own) if reflected else (own, _term(other))
        binding = _BINDING[sign]
        return _Term(f"{left.within(binding)} {sign} {right.within(binding + 1)}", binding)

    return apply


@dataclass(frozen=True)
class _Term:
    text: str
    binding: int = _ATOM

    __add__, __radd__ = _operator("+"), _operator("+", reflected=True)
    __sub__, __rsub__ = _operator("-"), _operator("-", reflected=True)
    __mul__, __rmul__ = _operator("*"), _operator("*", reflected=True)
    __truediv__, __rtruediv__ = _operator("/"), _operator("/", reflected=True)

    def within(self, binding: int) -> str:
        return self.text if self.binding >= binding else f"({self.text})"


def _term(value: object) -> _Term:
    return value if isinstance(value, _Term) else _Term(repr(value).removesuffix(".0"))
