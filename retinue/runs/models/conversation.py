from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from retinue.core.constraints import Immutable
from retinue.core.fields import IdField, JSONTextField, TenantKey
from retinue.core.models import TenantModel
from retinue.platform.models import Member
from retinue.runs.models.runs import Run


class Segment(TenantModel):
    """A stretch of conversation under one system prompt and one tool list, which signatures cover."""

    keyed_by_tenant = False

    id = IdField("seg", primary_key=True)
    run = TenantKey(Run)
    number = models.PositiveIntegerField()
    system = JSONTextField()
    tools = JSONTextField()
    tool_versions = JSONTextField()  # From the name that the model sees to a version's id.
    seed = ArrayField(models.TextField(), default=list)  # The turns that it opens with, in order, of any run.
    hand_off = models.TextField(null=True)  # The model's latest account of what came before.

    class Meta:
        constraints = [
            Immutable(name="segments_are_frozen"),
            models.UniqueConstraint(fields=["run", "number"], name="one_segment_a_number"),
        ]


class Turn(TenantModel):
    keyed_by_tenant = False

    id = IdField("turn", primary_key=True)
    run = TenantKey(Run)
    segment = models.PositiveIntegerField()
    position = models.PositiveIntegerField()  # Counts from 1 in a run.
    step = models.PositiveIntegerField()  # How many replies the run had had.
    role = models.TextField()
    content = JSONTextField()  # The blocks as sent, except that results and files are referred to.
    is_reminder = models.BooleanField(default=False)  # To hand off, which no later segment should hear.
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            Immutable(name="transcripts_are_append_only"),
            models.UniqueConstraint(fields=["run", "position"], name="one_turn_a_position"),
        ]


class Message(TenantModel):
    """What a person or an integrator says to a live run."""

    AT_ONCE = 20  # That the model is given with one step, so that none has to be left out for room.

    keyed_by_tenant = False

    id = IdField("msg", primary_key=True)
    run = TenantKey(Run, related_name="messages", db_index=True)
    author = TenantKey(Member)
    input = models.TextField()
    files = models.JSONField(default=list)
    interrupt = models.BooleanField(default=False)
    delivered_at_step = models.PositiveIntegerField(null=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [Immutable(name="messages_never_change", fields=["run", "author", "input", "files"])]
