"""Roles, and the `Actor` on whose behalf a request or a change is made."""

from dataclasses import dataclass
from datetime import datetime

from django.db import models


class Role(models.TextChoices):
    ADMIN = "admin"
    INTEGRATOR = "integrator"
    REVIEWER = "reviewer"
    AUDITOR = "auditor"
    RELAY = "relay"  # A service that passes on people's decisions. It reads only the queue.
    TOOL_RUNNER = "tool_runner"  # A service that runs `client` tools. It reads only the calls that it claims.


SERVICE_ROLES = frozenset({Role.RELAY.value, Role.TOOL_RUNNER.value})
READING_ROLES = frozenset(Role.values) - SERVICE_ROLES
AGENT_KEY = "agent_key"  # The only role of an agent's key. No member can have it.


def get_role_group(role: str) -> str:
    """Return the name of the group of everyone with `role`. The colon keeps it apart from a tenant's own groups."""
    return f"role:{role}"


ANY_REVIEWER = get_role_group(Role.REVIEWER)


@dataclass(frozen=True)
class Actor:
    """A member, an agent or the system, with the roles and limits of the key that it presented."""

    id: str
    roles: frozenset[str] = frozenset()
    is_person: bool = False
    api_key_id: str | None = None
    agent_ids: frozenset[str] | None = None  # None allows every agent.
    tool_ids: frozenset[str] | None = None  # None lets a tool runner claim the calls of every tool.
    expires_at: datetime | None = None
    named_groups: frozenset[str] = frozenset()
    relayed_by: str | None = None  # The service that relays this person's decision.
    trigger_id: str | None = None  # The trigger that acts in its owner's name.
    slack_user: str | None = None  # The Slack user who pressed a button in this person's name.
    # An agent acts through a call. `lineage` is the ids of that call's ancestor runs and then of its own run.
    call_id: str | None = None
    lineage: tuple[str, ...] = ()
    oversees: frozenset[str] = frozenset()

    @property
    def groups(self) -> frozenset[str]:
        return self.named_groups | {get_role_group(role) for role in self.roles}

    @property
    def run_id(self) -> str | None:
        return self.lineage[-1] if self.lineage else None

    def match_allowed_agents(self, field: str = "id") -> models.Q:
        return models.Q() if self.agent_ids is None else models.Q(**{f"{field}__in": self.agent_ids})

    def match_allowed_runs(self, via: str = "") -> models.Q:
        """Match the runs that this actor may access. `via` is the lookup prefix that leads to the run.

        An agent may access its run's descendants, and the runs of the agents that it oversees.
        """
        if self.lineage:
            descendant = {f"{via}root_id": self.lineage[0], f"{via}ancestors__contains": [self.lineage[-1]]}
            # Otherwise a primary agent could read or cancel the run that checks its work.
            not_a_check = models.Q(**{f"{via}loop__role": None})
            not_a_check &= ~models.Q(**{f"{via}independent_of__contains": [self.id]})
            return (models.Q(**descendant) & not_a_check) | models.Q(**{f"{via}agent_id__in": self.oversees})
        if self.agent_ids is None:
            return models.Q()
        delegated = models.Q(**{f"{via}delegator_ids__overlap": sorted(self.agent_ids)})
        return models.Q(**{f"{via}agent_id__in": self.agent_ids}) | delegated


SYSTEM = Actor("system")
OPERATOR = Actor("operator", roles=frozenset({"operator"}))
