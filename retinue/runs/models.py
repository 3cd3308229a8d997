from decimal import Decimal

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from retinue.agents.models import DEFAULT_LIMITS, Agent, AgentVersion
from retinue.core.actors import Actor
from retinue.core.constraints import Immutable
from retinue.core.fields import IdField, JSONTextField, TenantKey
from retinue.core.models import TenantModel
from retinue.platform.models import Member, ModelProvider
from retinue.tools.models import Tool, ToolVersion


class RunStatus(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    WAITING_FOR_APPROVAL = "waiting_for_approval"
    WAITING_FOR_INPUT = "waiting_for_input"
    PAUSED = "paused"
    NEEDS_HUMAN = "needs_human"
    COMPLETED = "completed"
    FAILED = "failed"
    CANCELLED = "cancelled"


ACTIVE = (RunStatus.QUEUED, RunStatus.RUNNING)
ENDED = (RunStatus.COMPLETED, RunStatus.FAILED, RunStatus.CANCELLED)


class CallStatus(models.TextChoices):
    PENDING = "pending"
    WAITING_FOR_APPROVAL = "waiting_for_approval"
    EXECUTING = "executing"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    DENIED = "denied"
    REJECTED = "rejected"
    EXPIRED = "expired"
    SUPERSEDED = "superseded"
    PROPOSED = "proposed"
    CANCELLED = "cancelled"
    OUTCOME_UNKNOWN = "outcome_unknown"


class TokenCounts(models.Model):
    input_tokens = models.PositiveBigIntegerField(default=0)
    output_tokens = models.PositiveBigIntegerField(default=0)
    cache_read_tokens = models.PositiveBigIntegerField(default=0)
    cache_write_tokens = models.PositiveBigIntegerField(default=0)

    class Meta:
        abstract = True


class Run(TenantModel, TokenCounts):
    id = IdField("run", primary_key=True)
    agent = TenantKey(Agent)
    agent_version = TenantKey(AgentVersion)
    provider = TenantKey(ModelProvider)
    model = models.TextField()
    input = models.TextField()
    context = JSONTextField()
    metadata = models.JSONField(default=dict)
    started_by = TenantKey(Member)
    on_behalf_of = TenantKey(Member, null=True)
    involved = ArrayField(models.TextField(), help_text="Members who started or steered it, or for whom it runs.")
    lowered_limits = models.JSONField(default=dict, help_text="Given at the start.")
    resumed_limits = models.JSONField(default=dict, help_text="Given on resuming. These replace the agent's.")
    created_at = models.DateTimeField(default=timezone.now)

    status = models.TextField(choices=RunStatus, default=RunStatus.QUEUED)
    waiting_on = models.JSONField(default=list)
    stop_reason = models.TextField(null=True)
    stop_detail = models.TextField(null=True)
    outcome = models.TextField(null=True)
    output = JSONTextField(null=True)
    ended_at = models.DateTimeField(null=True)

    segment = models.PositiveIntegerField(default=1)
    turns = models.PositiveIntegerField(default=1)
    steps = models.PositiveIntegerField(default=0)
    calls = models.PositiveIntegerField(default=0)
    has_open_calls = models.BooleanField(default=False, help_text="The last step's calls are not yet answered.")
    news = ArrayField(models.TextField(), default=list, help_text="To tell the model before it is next asked.")
    was_reminded = models.BooleanField(default=False)
    unusable_replies = models.PositiveIntegerField(default=0, help_text="In a row.")
    provider_failures = models.PositiveIntegerField(default=0, help_text="In a row.")
    cost_usd = models.DecimalField(max_digits=24, decimal_places=9, default=Decimal(0))
    unpriced_steps = models.PositiveIntegerField(default=0)

    # The run's one timer: from this time on, a worker should take it. Under a lease, it is the lease's end.
    due_at = models.DateTimeField(null=True)
    announced_at = models.DateTimeField(null=True, help_text="When a message last said that it is due.")
    is_leased = models.BooleanField(default=False)
    lease_number = models.PositiveIntegerField(default=0, help_text="The fence: only its holder may go on.")
    passes = models.PositiveIntegerField(default=0, help_text="Commits of the loop, to know one that went through.")
    takeovers = models.PositiveIntegerField(default=0, help_text="Since the run last got anything done.")

    class Meta:
        indexes = [
            models.Index(fields=["due_at"], condition=models.Q(due_at__isnull=False), name="runs_due"),
            models.Index(fields=["tenant_id", "status", "id"], name="runs_by_status"),
        ]
        constraints = [
            Immutable(name="runs_keep_their_terms", fields=["agent", "input", "context", "started_by"]),
            models.CheckConstraint(
                condition=~models.Q(status__in=["queued", "running"], due_at=None),
                name="no_active_run_is_lost",
            ),
        ]

    @property
    def limits(self) -> dict[str, int]:
        agents = {**DEFAULT_LIMITS, **self.agent.limits}
        lowered = {name: min(limit, self.lowered_limits.get(name, limit)) for name, limit in agents.items()}
        return {**lowered, **self.resumed_limits}

    @property
    def agent_actor(self) -> Actor:
        return Actor(self.agent_id)


class Segment(TenantModel):
    """A stretch of conversation under one system prompt and one tool list, which signatures cover."""

    keyed_by_tenant = False

    id = IdField("seg", primary_key=True)
    run = TenantKey(Run)
    number = models.PositiveIntegerField()
    system = JSONTextField()
    tools = JSONTextField()
    tool_versions = JSONTextField(help_text="From the name that the model sees to a version's id.")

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
    position = models.PositiveIntegerField(help_text="Counts from 1 in a run.")
    step = models.PositiveIntegerField(help_text="How many replies the run had had.")
    role = models.TextField()
    content = JSONTextField(help_text="The blocks as sent, except that tools' results are referred to.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            Immutable(name="transcripts_are_append_only"),
            models.UniqueConstraint(fields=["run", "position"], name="one_turn_a_position"),
        ]


class ToolCall(TenantModel):
    """A line of the ledger. Its id is also the idempotency key that it is sent with."""

    id = IdField("call", primary_key=True)
    run = TenantKey(Run)
    step = models.PositiveIntegerField()
    position = models.PositiveIntegerField(help_text="Counts from 1 in a run.")
    tool_use_id = models.TextField()
    tool_name = models.TextField()
    tool = TenantKey(Tool, null=True)
    tool_version = TenantKey(ToolVersion, null=True)
    is_control = models.BooleanField(default=False)
    arguments = JSONTextField()
    original_arguments = JSONTextField(null=True, help_text="The model's, once a reviewer has changed them.")
    fingerprint = models.TextField(help_text="Of the tool and `arguments`, to know a repeat.")
    created_at = models.DateTimeField(default=timezone.now)

    status = models.TextField(choices=CallStatus, default=CallStatus.PENDING)
    gate = models.TextField(null=True, help_text="The latest verdict.")
    approval_id = IdField[str | None]("apr", null=True)
    approved_gate = models.TextField(default="allow", help_text="The strictest verdict that it has passed.")

    attempts = models.PositiveIntegerField(default=0)
    writes = models.BooleanField(default=True)
    safe_to_repeat = models.BooleanField(default=False)
    in_doubt = models.BooleanField(default=False, help_text="An attempt that is over may have taken effect.")
    retry_at = models.DateTimeField(null=True)

    note = models.TextField(default="", help_text="What the platform tells the model.")
    result = models.TextField(null=True, help_text="What the tool said. Set for good once the call is settled.")
    http_status = models.PositiveSmallIntegerField(null=True)
    resolved_by = TenantKey(Member, null=True)
    settled_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["run", "step", "position"], name="one_call_a_position"),
            Immutable(name="calls_keep_their_tool", fields=["run", "tool", "tool_version", "tool_use_id"]),
        ]


class Spend(TenantModel, TokenCounts):
    """What one attempt to ask the model used. Under a budget it begins as a reservation."""

    keyed_by_tenant = False

    id = IdField("spend", primary_key=True)
    run = TenantKey(Run)
    agent = TenantKey(Agent)
    model = models.TextField()
    phase = models.TextField(default="work")
    cost_usd = models.DecimalField(max_digits=24, decimal_places=9, null=True, help_text="None if unpriced.")
    reserved_usd = models.DecimalField(max_digits=24, decimal_places=9, null=True)
    is_estimate = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["tenant_id", "created_at"], name="spend_by_time")]


class Budget(TenantModel):
    """The row that runs lock to reserve dollars in one period, for an agent or the whole tenant."""

    keyed_by_tenant = False

    id = IdField("bud", primary_key=True)
    agent = TenantKey(Agent, null=True)
    period = models.TextField(help_text="A day as 2026-12-25, or a month as 2026-12.")
    committed_usd = models.DecimalField(max_digits=24, decimal_places=9, default=Decimal(0))

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["tenant_id", "agent", "period"], nulls_distinct=False, name="one_budget_a_period"
            )
        ]
