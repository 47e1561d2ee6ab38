"""The rules' own words, from the one place that states them."""

import re
from functools import cache

from skainet_parity.base.resources import shipped

_ROW = re.compile(r"^\| `([a-z-]+)` \| (.+?) \|", re.MULTILINE)


def rule_text(rule: str) -> str:
    """What a port must do, as sentences in the imperative, with code in backticks."""
    return _texts()[rule]


@cache
def _texts() -> dict[str, str]:
    rules, _, _ = shipped("docs/contract.md").read_text(encoding="utf-8").partition("\n## A worked example")
    return dict(_ROW.findall(rules))
