"""Triggers, and the events that they have received."""

from django.contrib.postgres.fields import ArrayField
from django.db import models

from retinue.agents.models import Agent
from retinue.core.constraints import make_name_constraint
from retinue.core.fields import IdField, JSONTextField, TenantKey
from retinue.core.models import Resource, Timestamped, make_partial_index
from retinue.platform.models import Member
from retinue.runs.models import Run

# The expressions that give the run's fields of these names.
RUN_FIELDS = ("input", "thread", "user", "context", "metadata")


class Trigger(Resource):
    recorded = ("name", "agent_id", "verify", "when", *RUN_FIELDS, "event_id_from", "enabled", "owner_id")

    id = IdField("trig", primary_key=True)
    name = models.TextField()
    agent = TenantKey(Agent)
    verify = models.JSONField()
    when = models.TextField(null=True)
    input = models.TextField()
    thread = models.TextField(null=True)
    user = models.TextField(null=True)
    context = models.TextField(null=True)
    metadata = models.TextField(null=True)
    event_id_from = models.TextField(null=True)
    enabled = models.BooleanField(default=True)
    owner = TenantKey(Member)
    involved = ArrayField(models.TextField())  # The members who created or changed the trigger.

    class Meta:
        constraints = [make_name_constraint("A trigger", name="one_trigger_a_name")]


class EventStatus(models.TextChoices):
    STARTED = "started"
    JOINED = "joined"
    IGNORED = "ignored"
    FAILED = "failed"


class TriggerEvent(Timestamped):
    """One event, however often it was delivered. The row of an event that reached a run stays, to stop redeliveries."""

    id = IdField("tevt", primary_key=True)
    trigger = TenantKey(Trigger)
    agent = TenantKey(Agent)  # The trigger's agent when the event was last tried.
    key = models.TextField()  # A digest of what makes a redelivery the same event.
    digest = models.TextField()  # Of the sender's id and the body, which a change of `event_id_from` leaves alone.
    event_type = models.TextField(null=True)
    status = models.TextField(choices=EventStatus)
    reason = models.TextField(null=True)
    run = TenantKey(Run, null=True)
    body = JSONTextField(null=True)  # Kept only while the event has reached no run.
    deliveries = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["trigger", "key"], name="one_event_a_key"),
            models.UniqueConstraint(fields=["trigger", "digest"], name="one_event_a_digest"),
        ]
        indexes = [
            models.Index(fields=["trigger", "id"], name="events_of_a_trigger"),
            make_partial_index("trigger_events_by_run", where_set="run"),
            models.Index(fields=["created_at"], condition=models.Q(run=None), name="trigger_events_to_delete"),
        ]
