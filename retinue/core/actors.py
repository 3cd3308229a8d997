from dataclasses import dataclass
from datetime import datetime

from django.db import models


class Role(models.TextChoices):
    ADMIN = "admin"
    INTEGRATOR = "integrator"
    REVIEWER = "reviewer"
    AUDITOR = "auditor"


ANY_ROLE = frozenset(Role.values)


@dataclass(frozen=True)
class Actor:
    """Who is acting, with the roles and limits of the key that they showed."""

    id: str
    roles: frozenset[str] = frozenset()
    is_person: bool = False
    api_key_id: str | None = None
    agent_ids: frozenset[str] | None = None  # None reaches every agent.
    expires_at: datetime | None = None

    def within_reach(self, agent_field: str = "agent_id") -> models.Q:
        return models.Q() if self.agent_ids is None else models.Q(**{f"{agent_field}__in": self.agent_ids})


SYSTEM = Actor("system")
OPERATOR = Actor("operator", roles=frozenset({"operator"}))
