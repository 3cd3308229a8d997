"""Writes audit events, and saves changes to resources together with their events."""

import json
import secrets
from collections.abc import Iterable, Mapping, Sequence
from datetime import timedelta
from typing import Any, TypeVar

from django.db import models
from django.utils import timezone

from retinue.audit import chain, hooks, recent_commits
from retinue.audit.models import Event, EventContent
from retinue.core import deferred, hot_path, jsontext, pubsub, signing
from retinue.core.actors import SYSTEM, Actor
from retinue.core.ids import new_id, strip_prefix
from retinue.core.models import Resource, TenantModel
from retinue.core.row_formats import encode_bytes
from retinue.core.scope import current_tenant_id

_Row = TypeVar("_Row", bound=TenantModel)


def record(event_type: str, data: Mapping[str, Any], *, actor: Actor, run_id: str | None = None) -> None:
    """Append an event in the caller's transaction. For a run's event, the caller must hold the run's lock."""
    data = {**data, "relayed_by": actor.relayed_by} if actor.relayed_by else data
    data = {**data, "by_tool_call": actor.call_id} if actor.call_id else data
    data = {**data, "by_trigger": actor.trigger_id} if actor.trigger_id else data
    data = {**data, "by_slack_user": actor.slack_user} if actor.slack_user else data
    salt, encoded, event_id = secrets.token_bytes(16), jsontext.encode(data), new_id("evt")
    if rb"\ud" in encoded:  # A verifier parses and encodes the data, which would join two surrogates into a character.
        encoded = jsontext.encode(json.loads(encoded))
    event = {
        "id": strip_prefix(event_id),
        "type": event_type,
        "actor": actor.id,
        "api_key_id": actor.api_key_id and strip_prefix(actor.api_key_id),
        "run_id": run_id and strip_prefix(run_id),
        "digest": encode_bytes(chain.hash_content(salt, encoded)),
        "salt": encode_bytes(salt),
        "data": encoded.decode(),
    }
    hot_path.defer_item("append_events", event)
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
    record_created(kind, row, actor=actor)
    return row


def record_created(kind: str, row: TenantModel, *, actor: Actor) -> None:
    record(f"{kind}.created", {kind: row.pk, "after": _get_values(row, row.recorded)}, actor=actor)


def save_changes(kind: str, row: models.Model, changes: Mapping[str, Any], *, actor: Actor, **about: str) -> bool:
    """Save the `changes` that differ from the row, and record the old and new values. Say whether any differed."""
    if differing := apply_changes(kind, row, changes, actor=actor, **about):
        row.save()
    return bool(differing)


def apply_changes(kind: str, row: models.Model, changes: Mapping[str, Any], *, actor: Actor, **about: str) -> list[str]:
    """Set and record the `changes` that differ from the row, and return their names. The caller saves the row."""
    if not (differing := find_differences(row, changes)):
        return []
    before = _get_values(row, differing)
    for name, value in differing.items():
        setattr(row, name, value)
    after = _get_values(row, differing)
    record(f"{kind}.updated", {kind: row.pk, **about, "before": before, "after": after}, actor=actor)
    return list(differing)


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


def rotate_signing_secret(kind: str, row: Any, *, actor: Actor, overlap_seconds: int) -> dict[str, Any]:
    """Give a locked webhook or tenant a new signing secret. Return the `secret` and `overlap_ends_at`."""
    secret, ciphertext = signing.add_secret(row.ciphertext, owner_id=row.pk, overlap_seconds=overlap_seconds)
    row.update(ciphertext=ciphertext)
    overlap = {"overlap_ends_at": timezone.now() + timedelta(seconds=overlap_seconds)}
    record(f"{kind}.secret_rotated", {kind: row.pk, **overlap}, actor=actor)
    return {"secret": secret, **overlap}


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
    kept = ("external_id", "workspace_id")  # These are other systems' ids, and not references to our rows.
    return {name if name in kept else name.removesuffix("_id"): getattr(row, name) for name in fields}
