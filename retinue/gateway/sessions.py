"""Opens and ends sessions. A session is the run that holds the calls which one agent key makes under one name."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.db.models import Exists, OuterRef, Q
from rest_framework.exceptions import AuthenticationFailed

from retinue.agents.models import Agent
from retinue.core import hot_path, locks
from retinue.core.actors import Actor
from retinue.core.models import LIVE
from retinue.core.scope import database_now, system_scope, tenant_scope
from retinue.core.telemetry import traces
from retinue.engine import lifecycle, sessions
from retinue.platform.authentication import UNKNOWN_KEY, find_actor_by_key
from retinue.platform.keys import AGENT_KEY_CREATORS
from retinue.platform.models import ApiKey
from retinue.runs import memory_subjects
from retinue.runs.models import ENDED, OPEN_SESSION, Run, RunKind, RunStatus
from retinue.runs.store import lock_run

DEFAULT_NAME = "default"
MAX_NAME_CHARACTERS = 200
DEFAULT_IDLE_SECONDS = 900
# A full session goes on in a new run. So a busy agent's runs also end, and can be erased or exported as evidence.
MAX_CALLS = 500


@dataclass(frozen=True)
class OutsideAgent:
    """The holder of an agent's key."""

    key: ApiKey
    actor: Actor

    @property
    def tenant_id(self) -> str:
        return self.key.tenant_id


def open_session(caller: OutsideAgent, name: str) -> None:
    """Create the session's run in a transaction of its own, unless another request has just done so."""
    key, settings = caller.key, caller.key.session_settings
    with tenant_scope(caller.tenant_id):
        locks.lock_name(f"session {name} of {key.id}")
        if not find_actor_by_key(key.id):
            raise AuthenticationFailed(UNKNOWN_KEY)
        if Run.objects.filter(OPEN_SESSION, agent_key_id=key.id, session=name, steps__lt=MAX_CALLS).exists():
            return
        agent = Agent.objects.get(pk=key.agent_id)
        run = hot_path.make_new(
            Run,
            tenant_id=key.tenant_id,
            kind=RunKind.EXTERNAL,
            agent=agent,
            agent_version=agent.versions.get(version=agent.version),
            agent_key_id=key.id,
            session=name,
            user=settings.get("user"),
            input=settings.get("input") or f"Calls made with the key {key.name}.",
            context=settings.get("context", {}),
            started_by_id=key.member_id,
            involved=[key.member_id],  # Whoever knows the key could otherwise review their own calls.
            traceparent=traces.get_traceparent(),
        )
        run.subject = memory_subjects.find_subject_or_none(run)
        sessions.begin(run, database_now() + get_idle_time(key))
        hot_path.insert(run)
        data: dict[str, Any] = {"agent": agent.id, "agent_version": agent.version}
        data |= {field: getattr(run, field) for field in ("input", "context", "session", "user")}
        run.record_event("run.created", data, actor=caller.actor)


def get_idle_time(key: ApiKey) -> timedelta:
    return timedelta(seconds=key.session_settings.get("idle_seconds", DEFAULT_IDLE_SECONDS))


def cancel_revoked_sessions() -> None:
    """Cancel the sessions of keys that are revoked, or have lost their agent or their creator's role.

    A key that only expires leaves its waiting calls to be decided.
    """
    with system_scope():
        unrevoked = ApiKey.objects.filter(
            LIVE, pk=OuterRef("agent_key_id"), member__roles__overlap=[*AGENT_KEY_CREATORS]
        )
        revoked = Run.objects.filter(OPEN_SESSION, ~Exists(unrevoked) | Q(agent__archived_at__isnull=False))
        found = list(revoked.values_list("tenant_id", "id")[:100])
    for tenant_id, run_id in found:
        with tenant_scope(tenant_id), lock_run(run_id) as run:
            if run.status not in ENDED:
                lifecycle.stop(run, RunStatus.CANCELLED, "key_revoked", "The session's key was revoked.")
