"""What a diagnosis has worked out, kept for the next run of the same cases."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # A green run need not load the catalogue.
    from skainet_parity.faults.evidence import Evidence, Fit
    from skainet_parity.faults.trial import ReduceTrial, Trial


@dataclass
class Notes:
    trials: dict[str, "Trial | ReduceTrial"] = field(default_factory=dict)
    """By case id."""
    fits: dict["Evidence", dict[str, "Fit"]] = field(default_factory=dict)
    """By the fault's name. Targets mostly behave alike, and so does a port before and after an edit."""
