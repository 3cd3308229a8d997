"""The tables of a run's conversation with the model, and of the messages that people send to the run."""

from functools import cached_property
from typing import Any

from django.contrib.postgres.fields import ArrayField
from django.db import models

from retinue.core.constraints import Immutable
from retinue.core.fields import IdField, JSONTextField, TenantKey
from retinue.core.models import TenantModel, Timestamped
from retinue.platform.models import Member
from retinue.runs.models.runs import Run


class Segment(TenantModel):
    """A stretch of conversation with one system prompt and tool list. Thinking signatures depend on both."""

    keyed_by_tenant = False
    read_on_demand = ()

    id = IdField("seg", primary_key=True)
    run = TenantKey(Run)
    number = models.PositiveIntegerField()
    system = JSONTextField()
    tools = JSONTextField()
    tool_versions = JSONTextField()  # The version id for each tool name that the model sees.
    seed = ArrayField(models.TextField(), default=list)  # The ids of the turns carried over, from any run.
    hand_off = models.TextField(null=True)  # The model's latest summary of the earlier conversation.

    class Meta:
        constraints = [
            Immutable(name="segments_are_frozen"),
            models.UniqueConstraint(fields=["run", "number"], name="one_segment_a_number"),
        ]

    @cached_property
    def control_schemas(self) -> dict[str, Any]:
        """The input schema of each offered tool that is not a granted one, by name."""
        return {one["name"]: one["input_schema"] for one in self.tools if one["name"] not in self.tool_versions}


class Turn(Timestamped):
    keyed_by_tenant = False
    read_on_demand = ()

    id = IdField("turn", primary_key=True)
    run = TenantKey(Run)
    segment = models.PositiveIntegerField()
    position = models.PositiveIntegerField()  # The turn's number in its run, from 1.
    step = models.PositiveIntegerField()  # The number of model replies so far.
    role = models.TextField()
    content = JSONTextField()  # The blocks as sent, except that results and files are referred to.
    is_reminder = models.BooleanField(default=False)  # A reminder to hand off, which is never carried over.

    class Meta:
        constraints = [
            Immutable(name="transcripts_are_append_only"),
            models.UniqueConstraint(fields=["run", "position"], name="one_turn_a_position"),
        ]


class Message(Timestamped):
    """Something that was said outside the model's turns, and that the model reads once at its next turn."""

    class Kind(models.TextChoices):
        MESSAGE = "message"  # From the customer, or whoever else the run works for.
        REPLY = "reply"  # From a member to the customer.
        NOTE = "note"  # From a member to the agent.
        ANSWER = "answer"  # From the agent to the customer, while a call waited for approval.

    MAX_PER_STEP = 20  # The most messages to deliver in one step, so that all of them fit in the window.

    keyed_by_tenant = False

    id = IdField("msg", primary_key=True)
    run = TenantKey(Run, related_name="messages", db_index=True)
    kind = models.TextField(choices=Kind, default=Kind.MESSAGE)
    author = TenantKey(Member)
    trigger_id = IdField[str | None]("trig", null=True)  # Set if the text is a trigger's event, and not the author's.
    input = models.TextField()
    files = models.JSONField(default=list)
    interrupt = models.BooleanField(default=False)
    delivered_at_step = models.PositiveIntegerField(null=True)

    class Meta:
        constraints = [Immutable(name="messages_never_change", fields=["run", "author", "input", "files"])]
