"""What a search without a finding did not cover."""

from collections.abc import Collection

from skainet_parity.base.contract import ALL_TARGETS
from skainet_parity.fuzz.ladder import MOST_UPDATES, MOST_VALUES
from skainet_parity.kotlin.api import OPTIONAL, Names


def gaps(names: Names, targets: Collection[str], hazards: bool) -> list[str]:
    """Each completes "Not covered: ..."."""
    found = [] if hazards else ["the hazard rules (--level hazard)"]
    if others := [target for target in ALL_TARGETS if target not in targets]:
        found.append(f"{', '.join(others)} (--target)")
    if optional := sorted(OPTIONAL - names):
        found.append(f"{', '.join(optional)} (optional, and not in the port)")
    sizes = f"sizes past about {MOST_VALUES:,} scores or {MOST_UPDATES:,} updates"
    return [*found, f"the internals, refused settings, and {sizes} (verify has those)"]
