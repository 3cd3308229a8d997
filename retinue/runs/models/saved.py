"""Saved prompts and schedules, which start runs later."""

from django.contrib.postgres.fields import ArrayField
from django.db import models

from retinue.agents.models import Agent
from retinue.core.constraints import make_name_constraint
from retinue.core.fields import IdField, JSONTextField, TenantKey
from retinue.core.models import LIVE, Resource
from retinue.platform.models import Member
from retinue.runs.models.runs import Run


class Prompt(Resource):
    recorded = ("name", "version", "description", "agent_id", "text", "parameters", "metadata")

    id = IdField("prompt", primary_key=True)
    name = models.TextField()
    version = models.PositiveIntegerField(default=1)
    description = models.TextField(default="")
    agent = TenantKey(Agent, null=True)
    text = models.TextField()
    parameters = JSONTextField(null=True)
    metadata = models.JSONField(default=dict)

    class Meta:
        constraints = [make_name_constraint("A prompt", name="one_prompt_a_name")]


class Missed(models.TextChoices):
    RUN_ONCE = "run_once"
    SKIP = "skip"


class Schedule(Resource):
    # Free text is not audited here, since an agent may have written it. Each run records its input, which is erasable.
    recorded = ("agent_id", "prompt_id", "cron", "time_zone", "missed", "enabled", "owner_id", "parent_run_id")

    id = IdField("sched", primary_key=True)
    name = models.TextField()
    cron = models.TextField()
    time_zone = models.TextField(default="UTC")
    missed = models.TextField(choices=Missed, default=Missed.RUN_ONCE)
    enabled = models.BooleanField(default=True)
    agent = TenantKey(Agent)
    input = models.TextField(null=True)
    prompt = TenantKey(Prompt, null=True)
    parameters = JSONTextField(null=True)
    context = JSONTextField(default=dict)
    metadata = models.JSONField(default=dict)
    limits = models.JSONField(default=dict)
    user = models.TextField(null=True)  # The `user` of its runs.
    owner = TenantKey(Member)
    involved = ArrayField(models.TextField())  # The members who created or changed the schedule.
    parent_run = TenantKey(Run, null=True, db_index=True)  # The run whose agent created the schedule, if any.
    next_at = models.DateTimeField(null=True)
    last_run_id = IdField[str | None]("run", null=True)
    last_error = models.TextField(null=True)

    class Meta:
        indexes = [models.Index(fields=["next_at"], condition=LIVE, name="schedules_due")]
        constraints = [make_name_constraint("A schedule", name="one_schedule_a_name")]
