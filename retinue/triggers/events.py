"""Turns a trigger's verified event into a run or a message, once. An event that reaches no run keeps its reason."""

import hashlib
from contextlib import suppress
from datetime import timedelta
from typing import Any
from urllib.parse import parse_qsl

from django.db import transaction
from django.db.models import F, OuterRef, Q, Subquery
from django.db.models.functions import Least

from retinue.audit import services as audit
from retinue.core import cel, jsontext, locks
from retinue.core.actors import SYSTEM, Actor
from retinue.core.api.errors import get_first_error
from retinue.core.errors import Conflict, DomainError, Forbidden, Invalid, as_field_error
from retinue.core.scope import database_now, system_scope
from retinue.loop import starting
from retinue.platform.models import Tenant
from retinue.run_api import saved_prompts
from retinue.run_api.request_serializers import StartRunSerializer
from retinue.triggers import services
from retinue.triggers.models import RUN_FIELDS, EventStatus, Trigger, TriggerEvent
from retinue.triggers.signatures import KINDS, Received

KEPT_DAYS = 7
MAX_FORM_FIELDS = 1000


def parse_body(body: bytes) -> Any:
    """Return a JSON body, or the fields of a form. Return None for any other body."""
    with suppress(ValueError):
        return jsontext.clean(jsontext.loads(body))
    with suppress(ValueError):
        fields = dict(parse_qsl(body.decode(), True, strict_parsing=True, max_num_fields=MAX_FORM_FIELDS))
        if fields and not body.lstrip().startswith((b"{", b"[", b"<")):
            # GitHub and Slack can wrap their JSON in a form.
            return jsontext.clean(jsontext.loads(fields["payload"]) if fields.keys() == {"payload"} else fields)
    return None


def receive(trigger: Trigger, received: Received, body: Any) -> TriggerEvent:
    """Record one delivery, and act on its event unless an earlier delivery has reached a run."""
    kind, fields = KINDS[trigger.verify["kind"]], body if isinstance(body, dict) else {}
    stated = received.find_header(*kind.type_headers) or fields.get("type")
    event_type = jsontext.clean_text(stated)[:100] if isinstance(stated, str) else None
    event = TriggerEvent(trigger=trigger, event_type=event_type, body=body, created_at=database_now())
    senders_id = fields.get(kind.id_field) if kind.id_field else received.find_header(*kind.id_headers)
    event.digest = jsontext.compute_digest([senders_id, hashlib.sha256(received.body).hexdigest()])
    event.key = _compute_key(event, senders_id)
    locks.lock_name(f"event {event.key} of {trigger.id}")
    same = TriggerEvent.objects.filter(Q(key=event.key) | Q(digest=event.digest), trigger=trigger)
    event = same.order_by(F("run").desc(nulls_last=True)).select_for_update(no_key=True).first() or event
    event.trigger, event.deliveries = trigger, event.deliveries + 1
    if not event.run_id:
        _act(event, SYSTEM)
    event.save()
    return event


def retry(event: TriggerEvent, *, actor: Actor) -> None:
    """Act on an ignored or failed event again, with its trigger as it is now."""
    event.refresh_from_db(from_queryset=TriggerEvent.objects.select_for_update(no_key=True))
    if event.run_id:
        raise Conflict("already_started", f"This event has already reached the run {event.run_id}.")
    _act(event, actor)
    event.save()


def delete_old_events() -> None:
    """Delete the events that reached no run, with their bodies. A shorter retention period applies to them too."""
    retention = Subquery(Tenant.objects.filter(pk=OuterRef("tenant_id")).values("retention_days"))
    with system_scope():
        events = TriggerEvent.objects.filter(run=None).alias(days=Least(retention, KEPT_DAYS))
        events = events.exclude(tenant_id__in=Tenant.objects.filter(legal_hold=True).values("id"))
        for days in range(1, KEPT_DAYS + 1):
            events.filter(days=days, created_at__lt=database_now() - timedelta(days=days)).delete()


def _compute_key(event: TriggerEvent, event_id: Any) -> str:
    """Return a digest of the event's id or, if the event has no id, of its body."""
    if event.trigger.event_id_from:
        with suppress(Invalid):
            event_id = _evaluate(event, "event_id_from")
    return event.digest if event_id in (None, "") else jsontext.compute_digest([event_id])


def _act(event: TriggerEvent, actor: Actor) -> None:
    about = {"trigger": event.trigger_id, "trigger_event": event.id}
    event.agent_id = event.trigger.agent_id
    if reason := _find_reason_to_ignore(event):
        event.status, event.reason = EventStatus.IGNORED, reason
        return
    try:
        with transaction.atomic():
            event.run_id, event.status = _start_run(event, actor)
    except DomainError as error:
        field = f"`{error.field}`: " if isinstance(error, Invalid) else ""
        event.status, event.reason = EventStatus.FAILED, jsontext.clean_text(field + error.detail)[:1000]
        audit.record("trigger.failed", {**about, "code": error.code}, actor=actor)
    else:
        event.reason = event.body = None
        audit.record("trigger.fired", {**about, "run": event.run_id, "status": event.status}, actor=actor)


def _find_reason_to_ignore(event: TriggerEvent) -> str | None:
    if not event.trigger.enabled:
        return "The trigger is disabled."
    if not event.trigger.when or event.body is None:
        return None
    try:
        return None if _evaluate(event, "when") is True else f"`when` is not true: {event.trigger.when}"
    except Invalid as error:  # Senders mix events of many shapes, so a missing field is usually no mistake.
        return f"`when`: {error.detail}"


def _start_run(event: TriggerEvent, actor: Actor) -> tuple[str, EventStatus]:
    trigger = event.trigger
    if event.body is None:
        raise Invalid("event", "The request's body is neither JSON nor a form.", code="unreadable")
    if not services.has_owner(trigger):
        raise Forbidden(
            "no_owner", "The trigger's owner was removed or lost the role. Save the trigger to take it over."
        )
    fields = {name: _evaluate(event, name) for name in RUN_FIELDS if getattr(trigger, name)}
    if not isinstance(fields["input"], str | None):
        fields["input"] = jsontext.dumps(fields["input"])
    fields |= {name: str(fields[name]) for name in ("thread", "user") if type(fields.get(name)) is int}
    if not (checked := StartRunSerializer(data=fields)).is_valid():
        raise Invalid(*get_first_error(checked.errors))
    fields, owner = dict(checked.validated_data), Actor(trigger.owner_id, trigger_id=trigger.id)
    request = saved_prompts.build_request(owner, agent=trigger.agent_id, input=fields.pop("input"))
    involved = {*trigger.involved, actor.id} - {SYSTEM.id}
    run, has_joined = starting.start_or_join(request, actor=owner, involved=involved, **fields)
    return run.id, EventStatus.JOINED if has_joined else EventStatus.STARTED


def _evaluate(event: TriggerEvent, field: str) -> Any:
    facts = {"event": event.body, "event_type": event.event_type}
    with as_field_error(field):
        return cel.evaluate_json(getattr(event.trigger, field), facts, with_cause=True)
