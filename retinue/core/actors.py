from dataclasses import dataclass
from datetime import datetime

from django.db import models


class Role(models.TextChoices):
    ADMIN = "admin"
    INTEGRATOR = "integrator"
    REVIEWER = "reviewer"
    AUDITOR = "auditor"
    RELAY = "relay"  # A service that passes on people's decisions. It reads only the queue.


ALL_BUT_RELAY = frozenset(Role.values) - {Role.RELAY}


def group_of(role: str) -> str:
    """Everyone with a role. The colon keeps it apart from any group that a tenant names."""
    return f"role:{role}"


ANY_REVIEWER = group_of(Role.REVIEWER)


@dataclass(frozen=True)
class Actor:
    """Who is acting, with the roles and limits of the key that they showed."""

    id: str
    roles: frozenset[str] = frozenset()
    is_person: bool = False
    api_key_id: str | None = None
    agent_ids: frozenset[str] | None = None  # None reaches every agent.
    expires_at: datetime | None = None
    named_groups: frozenset[str] = frozenset()
    relayed_by: str | None = None  # The service that speaks for this person.
    # For an agent: the call that it acts through, and that call's run after those that led to it.
    call_id: str | None = None
    lineage: tuple[str, ...] = ()
    oversees: frozenset[str] = frozenset()

    @property
    def groups(self) -> frozenset[str]:
        return self.named_groups | {group_of(role) for role in self.roles}

    @property
    def run_id(self) -> str | None:
        return self.lineage[-1] if self.lineage else None

    def agents_within_reach(self, field: str = "id") -> models.Q:
        return models.Q() if self.agent_ids is None else models.Q(**{f"{field}__in": self.agent_ids})

    def runs_within_reach(self, via: str = "") -> models.Q:
        """An agent reaches the runs that its own has led to, and those of the agents that it oversees."""
        if self.lineage:
            descendant = {
                f"{via}root_id": self.lineage[0],
                f"{via}ancestors__contains": [self.lineage[-1]],
            }
            # Or a worker could read or cancel its own check.
            its_own = models.Q(**{f"{via}loop__role": None}) & ~models.Q(
                **{f"{via}independent_of__contains": [self.id]}
            )
            return (models.Q(**descendant) & its_own) | models.Q(**{f"{via}agent_id__in": self.oversees})
        if self.agent_ids is None:
            return models.Q()
        led_to = models.Q(**{f"{via}delegator_ids__overlap": sorted(self.agent_ids)})
        return models.Q(**{f"{via}agent_id__in": self.agent_ids}) | led_to


SYSTEM = Actor("system")
OPERATOR = Actor("operator", roles=frozenset({"operator"}))
