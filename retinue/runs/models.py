from decimal import Decimal
from functools import cached_property

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from retinue.agents.limits import Limits, tightest
from retinue.agents.models import Agent, AgentVersion
from retinue.core.actors import Actor
from retinue.core.constraints import Immutable
from retinue.core.fields import IdField, JSONTextField, TenantKey
from retinue.core.models import TenantModel
from retinue.platform.models import Member, ModelProvider, Tenant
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


UNSETTLED = (CallStatus.PENDING, CallStatus.WAITING_FOR_APPROVAL, CallStatus.EXECUTING, CallStatus.OUTCOME_UNKNOWN)
MAY_HAVE_HAPPENED = models.Q(status__in=[*UNSETTLED, CallStatus.SUCCEEDED]) | models.Q(conflict__isnull=False)
SENT_UNASKED = models.Q(writes=True, attempts__gt=0, approval_id__isnull=True)


class Purpose(models.TextChoices):
    """Why a companion is called."""

    BEFORE = "before"
    AFTER = "after"
    RECONCILE = "reconcile"


class TokenCounts(models.Model):
    input_tokens = models.PositiveBigIntegerField(default=0)
    output_tokens = models.PositiveBigIntegerField(default=0)
    cache_read_tokens = models.PositiveBigIntegerField(default=0)
    cache_write_tokens = models.PositiveBigIntegerField(default=0)

    class Meta:
        abstract = True

    @property
    def total_tokens(self) -> int:
        return self.input_tokens + self.output_tokens + self.cache_read_tokens + self.cache_write_tokens


class Run(TenantModel, TokenCounts):
    id = IdField("run", primary_key=True)
    agent = TenantKey(Agent)
    agent_version = TenantKey(AgentVersion)
    provider = TenantKey(ModelProvider, null=True)
    model = models.TextField(null=True)
    undoes = TenantKey("self", null=True, help_text="Such a run has no model and no transcript.")
    root = TenantKey("self", null=True, help_text="If an agent started it, the first of its `ancestors`.")
    ancestors = ArrayField(models.TextField(), default=list, help_text="The runs that led to it, first to last.")
    lender_ids = ArrayField(models.TextField(), default=list, help_text="Their agents, in order, apart from its own.")
    started_by_call = IdField[str | None]("call", null=True)
    has_children = models.BooleanField(default=False)
    cannot_undo = models.JSONField(default=list)
    input = models.TextField()
    context = JSONTextField()
    metadata = models.JSONField(default=dict)
    started_by = TenantKey(Member)
    on_behalf_of = TenantKey(Member, null=True)
    involved = ArrayField(models.TextField(), help_text="Members who started or steered it, or for whom it runs.")
    confirmed = models.JSONField(default=list, help_text="Answers, given in advance, to the default gate's `confirm`.")
    lowered_limits = models.JSONField(default=dict, help_text="Given at the start.")
    resumed_limits = models.JSONField(default=dict, help_text="Given on resuming. These replace the agent's.")
    created_at = models.DateTimeField(default=timezone.now)

    status = models.TextField(choices=RunStatus, default=RunStatus.QUEUED)
    waiting_on = models.JSONField(default=list)
    stop_reason = models.TextField(null=True)
    stop_detail = models.TextField(null=True)
    missing_access = models.TextField(null=True, help_text="What the agent escalated for, while it waits for that.")
    wanted_tools = ArrayField(models.UUIDField(), default=list, help_text="The registered tools that this names.")
    grants_seen_at = models.DateTimeField(null=True, help_text="When its tool list was last brought up to date.")
    outcome = models.TextField(null=True)
    output = JSONTextField(null=True)
    held_by = models.UUIDField(null=True, help_text="The tenant, agent or tool whose pause last held it.")
    stopped_at = models.DateTimeField(null=True, help_text="When it last ended or needed a person.")
    ended_at = models.DateTimeField(null=True)
    legal_hold = models.BooleanField(default=False)
    erased_at = models.DateTimeField(null=True)

    segment = models.PositiveIntegerField(default=1)
    turns = models.PositiveIntegerField(default=1)
    steps = models.PositiveIntegerField(default=0)
    calls = models.PositiveIntegerField(default=0)
    has_open_calls = models.BooleanField(default=False, help_text="The last step's calls are not yet answered.")
    news = ArrayField(models.TextField(), default=list, help_text="To tell the model before it is next asked.")
    was_reminded = models.BooleanField(default=False)
    unusable_replies = models.PositiveIntegerField(default=0, help_text="In a row.")
    provider_failures = models.PositiveIntegerField(default=0, help_text="In a row.")
    tool_failures = models.JSONField(default=dict, help_text="In a row, for each tool.")
    last_turn_at = models.DateTimeField(null=True, help_text="When the model last replied, or was told the time.")

    cost_usd = models.DecimalField(max_digits=24, decimal_places=9, default=Decimal(0))
    unpriced_steps = models.PositiveIntegerField(default=0)
    estimated_steps = models.PositiveIntegerField(default=0)
    working_seconds = models.FloatField(default=0)
    budget_waits = models.PositiveIntegerField(default=0, help_text="In a row.")
    counted_bytes = models.PositiveBigIntegerField(default=0, help_text="The size of the last prompt.")
    counted_tokens = models.PositiveBigIntegerField(default=0, help_text="What it and its reply came to.")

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
            models.Index(fields=["tenant_id", "held_by"], condition=models.Q(status="paused"), name="runs_paused"),
            models.Index(
                fields=["agent", "stopped_at"], condition=models.Q(stopped_at__isnull=False), name="runs_stopped"
            ),
            models.Index(
                fields=["agent"], condition=models.Q(missing_access__isnull=False), name="runs_lacking_access"
            ),
            models.Index(fields=["undoes"], condition=models.Q(undoes__isnull=False), name="runs_undoing"),
            models.Index(fields=["root"], condition=models.Q(root__isnull=False), name="runs_of_a_family"),
            models.Index(
                fields=["tenant_id", "ended_at"],
                condition=models.Q(ended_at__isnull=False, erased_at=None),
                name="runs_to_erase",
            ),
        ]
        constraints = [
            Immutable(name="runs_keep_their_terms", fields=["agent", "input", "context", "started_by"]),
            Immutable(name="runs_keep_their_lenders", fields=["root", "ancestors", "lender_ids"]),
            models.CheckConstraint(
                condition=~models.Q(status__in=["queued", "running"], due_at=None),
                name="no_active_run_is_lost",
            ),
        ]

    @property
    def limits(self) -> Limits:
        return {**tightest(self.agent.run_limits, self.lowered_limits), **self.resumed_limits}

    @cached_property
    def tenant(self) -> Tenant:
        return Tenant.objects.get(pk=self.tenant_id)

    @cached_property
    def lenders(self) -> list[Agent]:
        """It has only the grants that these hold too, and spends from their budgets."""
        found = Agent.objects.in_bulk(self.lender_ids) if self.lender_ids else {}
        return [found[agent_id] for agent_id in self.lender_ids]

    @property
    def agents(self) -> list[Agent]:
        return [self.agent, *self.lenders]

    @property
    def parent_id(self) -> str | None:
        return self.ancestors[-1] if self.ancestors else None

    @property
    def agent_actor(self) -> Actor:
        return Actor(self.agent_id)

    def tell(self, news: str) -> None:
        self.news = [*self.news, news]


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
    companion_of = TenantKey("self", null=True, related_name="companion_rows")
    purpose = models.TextField(choices=Purpose, null=True)
    undoes = TenantKey("self", null=True)
    arguments = JSONTextField()
    original_arguments = JSONTextField(null=True, help_text="The model's, once a reviewer has changed them.")
    bound = ArrayField(models.TextField(), default=list, help_text="The arguments that the grant set.")
    fingerprint = models.TextField(help_text="Of the tool and `arguments`, to know a repeat.")
    created_at = models.DateTimeField(default=timezone.now)

    status = models.TextField(choices=CallStatus, default=CallStatus.PENDING)
    gate = models.TextField(null=True, help_text="The latest verdict.")
    rule = models.JSONField(null=True, help_text="The rule that gave it.")
    rules = models.JSONField(default=list, help_text="Every rule that applied.")
    has_shares = models.BooleanField(default=False, help_text="It has reserved from a cap.")
    confirmation = models.PositiveSmallIntegerField(null=True, help_text="Which of the run's `confirmed` it uses.")
    approval_id = IdField[str | None]("apr", null=True)
    approved_gate = models.TextField(default="allow", help_text="The strictest verdict that it has passed.")
    approved_votes = models.JSONField(default=dict, help_text="How many people of each group have agreed.")
    shown_preview_id = IdField[str | None]("call", null=True, help_text="The companion that its approval showed.")

    grant_id = IdField[str | None]("grant", null=True, help_text="Under which it was last sent.")
    grant_version = models.PositiveIntegerField(default=1)
    attempts = models.PositiveIntegerField(default=0)
    writes = models.BooleanField(default=True)
    safe_to_repeat = models.BooleanField(default=False)
    in_doubt = models.BooleanField(default=False, help_text="An attempt that is over may have taken effect.")
    started_at = models.DateTimeField(null=True, help_text="Of its latest attempt.")
    retry_at = models.DateTimeField(null=True)

    note = models.TextField(default="", help_text="What the platform tells the model.")
    result = models.TextField(null=True, help_text="What the tool said. Set for good once the call is settled.")
    http_status = models.PositiveSmallIntegerField(null=True)
    resolved_by = TenantKey(Member, null=True)
    conflict = JSONTextField(null=True, help_text="A late answer that contradicts `status`.")
    is_reusable = models.BooleanField(default=False, help_text="Its result may answer the same read again.")
    cached_from_id = IdField[str | None]("call", null=True)
    settled_at = models.DateTimeField(null=True)
    handled_at = models.DateTimeField(null=True, help_text="When a person took its unknown outcome off the inbox.")

    class Meta:
        indexes = [
            models.Index(
                fields=["fingerprint", "started_at"], condition=models.Q(is_reusable=True), name="calls_cached"
            ),
            models.Index(fields=["companion_of"], condition=models.Q(companion_of__isnull=False), name="companions"),
            models.Index(fields=["undoes"], condition=models.Q(undoes__isnull=False), name="calls_undoing"),
            models.Index(fields=["tenant_id"], condition=models.Q(status="outcome_unknown"), name="calls_unknown"),
        ]
        constraints = [
            models.UniqueConstraint(fields=["run", "step", "position"], name="one_call_a_position"),
            Immutable(name="calls_keep_their_tool", fields=["run", "tool", "tool_version", "tool_use_id"]),
        ]

    @cached_property
    def companions(self) -> list["ToolCall"]:
        return sorted(self.companion_rows.all(), key=lambda companion: companion.position)

    def companion(self, purpose: Purpose) -> "ToolCall | None":
        """The latest one."""
        return next((companion for companion in reversed(self.companions) if companion.purpose == purpose), None)


class Spend(TenantModel, TokenCounts):
    """What one attempt to ask the model used. It begins as a reservation of the most that it could."""

    keyed_by_tenant = False

    id = IdField("spend", primary_key=True)
    run = TenantKey(Run)
    agent = TenantKey(Agent)
    lender_ids = ArrayField(models.TextField(), default=list, help_text="Other agents whose budgets it counts against.")
    model = models.TextField()
    phase = models.TextField(default="work")
    cost_usd = models.DecimalField(max_digits=24, decimal_places=9, null=True, help_text="None if unpriced.")
    is_held = models.BooleanField(default=True)
    is_estimate = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [
            models.Index(fields=["tenant_id", "created_at"], name="spend_by_time"),
            models.Index(fields=["run"], condition=models.Q(is_held=True), name="spend_held"),
        ]


class Budget(TenantModel):
    """The row that runs lock to reserve dollars in one period, for an agent or the whole tenant."""

    keyed_by_tenant = False

    id = IdField("bud", primary_key=True)
    agent = TenantKey(Agent, null=True)
    period = models.TextField(help_text="A day as 2026-12-25, or a month as 2026-12.")
    counted_until = models.DateTimeField()
    counted_usd = models.DecimalField(max_digits=24, decimal_places=9, default=Decimal(0), help_text="Up to then.")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["tenant_id", "agent", "period"], nulls_distinct=False, name="one_budget_a_period"
            )
        ]
