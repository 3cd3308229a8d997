"""Writes audit events, and saves changes to resources together with their events."""

import json
import secrets
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeVar

from django.db import models
from django.utils import timezone

from retinue.audit import chain, hooks, recent_commits
from retinue.audit.models import Event, EventContent
from retinue.core import deferred, jsontext, postgres, pubsub
from retinue.core.actors import SYSTEM, Actor
from retinue.core.ids import new_id, strip_prefix
from retinue.core.models import Resource, TenantModel
from retinue.core.scope import current_tenant_id

_Row = TypeVar("_Row", bound=TenantModel)

# This is one statement, because every step of every run writes several events.
_APPEND = """
    WITH event AS (
        INSERT INTO audit_event (id, tenant_id, type, actor, api_key_id, run_id, sequence, digest, created_at)
        VALUES (%(id)s, %(tenant)s, %(type)s, %(actor)s, %(key)s, %(run)s,
                CASE WHEN %(run)s::uuid IS NOT NULL THEN 1 + coalesce(
                    (SELECT sequence FROM audit_event WHERE run_id = %(run)s ORDER BY sequence DESC LIMIT 1), 0)
                END,
                %(digest)s, clock_timestamp())
        RETURNING id, tenant_id, created_at
    ), unsealed AS (
        INSERT INTO audit_unsealed (event_id, tenant_id, created_at) SELECT * FROM event
    )
    INSERT INTO audit_eventcontent (event_id, tenant_id, salt, data)
    VALUES (%(id)s, %(tenant)s, %(salt)s, %(data)s)
"""


def record(event_type: str, data: Mapping[str, Any], *, actor: Actor, run_id: str | None = None) -> None:
    """Append an event in the caller's transaction. For a run's event, the caller must hold the run's lock."""
    data = {**data, "relayed_by": actor.relayed_by} if actor.relayed_by else data
    data = {**data, "by_tool_call": actor.call_id} if actor.call_id else data
    # A round trip through JSON ensures that a verifier who parses and encodes the data gets the same bytes.
    salt, encoded = secrets.token_bytes(16), jsontext.encode(json.loads(jsontext.encode(data)))
    event_id = new_id("evt")
    values = {
        "id": strip_prefix(event_id),
        "tenant": strip_prefix(current_tenant_id()),
        "type": event_type,
        "actor": actor.id,
        "key": actor.api_key_id and strip_prefix(actor.api_key_id),
        "run": run_id and strip_prefix(run_id),
        "digest": chain.hash_content(salt, encoded),
        "salt": salt,
        "data": encoded.decode(),
    }
    postgres.execute(_APPEND, values)
    recent_commits.remember_after_commit(event_id, current_tenant_id())
    if run_id:
        pubsub.wake_after_commit(run_id)


def query_events() -> models.QuerySet[Event]:
    """Return the events, each annotated with its `data`, which is None once erased."""
    content = EventContent.objects.filter(event=models.OuterRef("pk")).values("data")
    return Event.objects.annotate(data=models.Subquery(content))


def create(kind: str, row: _Row, *, actor: Actor) -> _Row:
    """Insert a new row, and record the values of its `recorded` fields."""
    row.save(force_insert=True)
    record(f"{kind}.created", {kind: row.pk, "after": _get_values(row, row.recorded)}, actor=actor)
    return row


def save_changes(kind: str, row: models.Model, changes: Mapping[str, Any], *, actor: Actor, **about: str) -> bool:
    """Save the `changes` that differ from the row, and record the old and new values. Say whether any differed."""
    if not (differing := find_differences(row, changes)):
        return False
    before = _get_values(row, differing)
    for name, value in differing.items():
        setattr(row, name, value)
    row.save()
    after = _get_values(row, differing)
    record(f"{kind}.updated", {kind: row.pk, **about, "before": before, "after": after}, actor=actor)
    return True


def save_as_new_version(kind: str, row: Any, changes: Mapping[str, Any], *, actor: Actor, **about: str) -> None:
    if find_differences(row, changes):
        save_changes(kind, row, {**changes, "version": row.version + 1}, actor=actor, **about)


def find_differences(row: models.Model, changes: Mapping[str, Any]) -> dict[str, Any]:
    # Values are compared as JSON, where true is not 1.
    return {
        name: value
        for name, value in changes.items()
        if jsontext.encode(getattr(row, name), sort_keys=True) != jsontext.encode(value, sort_keys=True)
    }


def archive(kind: str, row: Resource, *, actor: Actor, parts: Sequence[Resource] = (), **changes: Any) -> None:
    """Lock a resource and delete it by archiving it. Unless Retinue itself acts, refuse if anything still uses it."""
    row.lock()
    row.update(archived_at=timezone.now(), **changes)
    if actor != SYSTEM:
        deferred.check(lambda: hooks.refuse_if_used(row, parts))
    record_deleted(kind, row, actor=actor)


def record_deleted(kind: str, row: TenantModel, *, actor: Actor) -> None:
    record(f"{kind}.deleted", {kind: row.pk, "before": _get_values(row, row.recorded)}, actor=actor)


def _get_values(row: models.Model, fields: Iterable[str]) -> dict[str, Any]:
    return {name if name == "external_id" else name.removesuffix("_id"): getattr(row, name) for name in fields}
