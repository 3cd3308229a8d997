"""A tool's risk and side effects, from which the default gate follows."""

from dataclasses import asdict, dataclass
from typing import Any

from django.db import models


class Risk(models.TextChoices):
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"


@dataclass(frozen=True)
class Effects:
    """What a call may do to the world, as its tool declares."""

    risk: str
    access: str
    reversible: bool
    idempotent: bool
    summary: str
    repeatable: bool = False  # True if a new call that is identical to an earlier one needs no review.
    fails_cleanly: bool = False

    @property
    def writes(self) -> bool:
        return self.access != "read"

    @property
    def safe_to_retry(self) -> bool:
        """Say whether one call may be sent again after an attempt that got no clear answer."""
        return self.idempotent or not self.writes

    def merge_cautiously(self, other: "Effects") -> "Effects":
        """Combine two declarations, taking the more cautious value of each property."""
        both = (self, other)
        return Effects(
            risk=max(self.risk, other.risk, key=Risk.values.index),
            access="write" if self.writes or other.writes else "read",
            reversible=all(effects.reversible or not effects.writes for effects in both),
            idempotent=all(effects.safe_to_retry for effects in both),
            summary=self.summary,
            repeatable=all(effects.repeatable for effects in both),
            fails_cleanly=all(effects.fails_cleanly for effects in both),
        )

    def as_json(self) -> dict[str, Any]:
        """Return the effects as a tool's `side_effects`."""
        return {name: value for name, value in asdict(self).items() if name != "risk"}
