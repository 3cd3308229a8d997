from dataclasses import dataclass
from datetime import datetime

from django.db import models


class Role(models.TextChoices):
    ADMIN = "admin"
    INTEGRATOR = "integrator"
    REVIEWER = "reviewer"
    AUDITOR = "auditor"
    RELAY = "relay"  # A service that passes on people's decisions. It reads only the queue.


ANY_ROLE = frozenset(Role.values) - {Role.RELAY}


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

    @property
    def groups(self) -> frozenset[str]:
        return self.named_groups | {group_of(role) for role in self.roles}

    def within_reach(self, agent_field: str = "agent_id") -> models.Q:
        return models.Q() if self.agent_ids is None else models.Q(**{f"{agent_field}__in": self.agent_ids})


SYSTEM = Actor("system")
OPERATOR = Actor("operator", roles=frozenset({"operator"}))
