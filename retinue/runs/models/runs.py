from datetime import datetime
from decimal import Decimal
from functools import cached_property
from typing import Any

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from retinue.agents.limits import Limits, default_spending_limit, tightest
from retinue.agents.models import Agent, AgentVersion, Completion
from retinue.core.actors import Actor
from retinue.core.compiled import by_id
from retinue.core.constraints import Immutable
from retinue.core.fields import IdField, JSONTextField, TenantKey
from retinue.core.models import TenantModel
from retinue.platform.models import Member, ModelProvider, Tenant
from retinue.tools.model_schemas import ModelSchema, for_value
from retinue.workspace.models import Workspace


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
# What counts in a record of success: real work that nobody else's agent set it, and that has come to something.
REAL = models.Q(eval_run_id=None)
SUCCEEDED = models.Q(status=RunStatus.COMPLETED, outcome="success")
CONCLUDED = models.Q(REAL, root=None, undoes=None) & (
    models.Q(status__in=[RunStatus.COMPLETED, RunStatus.FAILED, RunStatus.NEEDS_HUMAN])
    | models.Q(stop_reason__in=["handled", "rejected"])
)


# Its timer is set, and no worker is believed to have it.
IN_LINE = models.Q(due_at__isnull=False) & (models.Q(is_leased=False) | models.Q(is_lease_lost=True))


class Precedence(models.IntegerChoices):
    """Among a tenant's runs, work that has begun goes ahead of its backlog."""

    BEGUN = 0
    NEW = 1
    TRIAL = 2


class RunRole(models.TextChoices):
    PLANNER = "planner"
    EVALUATOR = "evaluator"
    VERIFIER = "verifier"


class Phase(models.TextChoices):
    PLANNING = "planning"
    CONTRACT = "contract"
    CONTRACT_REVIEW = "contract_review"
    WORK = "work"
    EVALUATION = "evaluation"
    VERIFICATION = "verification"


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


def _where_set(field: str, *fields: str) -> models.Index:
    return models.Index(fields=fields, condition=models.Q(**{f"{field}__isnull": False}), name=f"runs_by_{field}")


class Run(TenantModel, TokenCounts):
    id = IdField("run", primary_key=True)
    agent = TenantKey(Agent)
    agent_version = TenantKey(AgentVersion)
    provider = TenantKey(ModelProvider, null=True)
    model = models.TextField(null=True)
    is_priced = models.BooleanField(null=True, help_text="Whether its model has a known price.")
    undoes = TenantKey("self", null=True, help_text="Such a run has no model and no transcript.")
    root = TenantKey("self", null=True, help_text="If an agent started it, the first of its `ancestors`.")
    ancestors = ArrayField(models.TextField(), default=list, help_text="The runs that led to it, first to last.")
    lender_ids = ArrayField(models.TextField(), default=list, help_text="Their agents, in order, apart from its own.")
    independent_of = ArrayField(models.TextField(), default=list, help_text="Of those, whose grants do not bind it.")
    role = models.TextField(choices=RunRole, null=True)
    output_schema = JSONTextField(null=True, help_text="A role's, in place of its agent's.")
    rollout_id = IdField[str | None]("roll", null=True)
    eval_run_id = IdField[str | None]("evrun", null=True, help_text="It is a trial, and reaches nothing real.")
    script = JSONTextField(null=True, help_text="A trial's tool results, decisions and answers.")
    started_by_call = IdField[str | None]("call", null=True)
    has_children = models.BooleanField(default=False)
    thread = models.TextField(null=True)
    follows = TenantKey("self", null=True, help_text="The run whose conversation it continues or forks.")
    fork_step = models.PositiveIntegerField(null=True)
    origin_id = IdField[str | None]("run", null=True, help_text="The first of the runs that follow one another.")
    branch_id = IdField[str | None]("run", null=True, help_text="The nearest fork among itself and those it follows.")
    schedule_id = IdField[str | None]("sched", null=True)
    prompt_id = IdField[str | None]("prompt", null=True)
    subject = models.TextField(null=True, help_text="Of its memories, as it started.")
    workspace = TenantKey(Workspace, null=True, help_text="Its own, once it needs one.")
    files = models.JSONField(default=list, help_text="Those that it was started with.")
    cannot_undo = models.JSONField(default=list)
    input = models.TextField()
    context = JSONTextField()
    metadata = models.JSONField(default=dict)
    started_by = TenantKey(Member)
    on_behalf_of = TenantKey(Member, null=True)
    involved = ArrayField(models.TextField(), help_text="Members who started or steered it, or for whom it runs.")
    confirmed = models.JSONField(default=list, help_text="Answers, given in advance, to the default gate's `confirm`.")
    void_confirmations = models.PositiveIntegerField(
        default=0, help_text="The first so many, given before an interrupt."
    )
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
    has_messages = models.BooleanField(default=False, help_text="That the model has not been given.")
    is_interrupted = models.BooleanField(default=False, help_text="By one of those, so no call is sent.")
    question = models.TextField(null=True)
    asked_at = models.DateTimeField(null=True)
    question_expires_at = models.DateTimeField(null=True)
    plan = models.JSONField(null=True, help_text="Its tasks.")
    stage = models.TextField(null=True)
    stage_usage = models.JSONField(default=dict, help_text="For each stage, its `steps` and `tokens`.")
    phase = models.TextField(choices=Phase, null=True)
    sprint = models.PositiveSmallIntegerField(null=True)
    round = models.PositiveSmallIntegerField(null=True)
    dossier = JSONTextField(null=True, help_text="A worker's specification and contract, or what a judge was given.")
    seconds_by_phase = models.JSONField(default=dict)
    unfiled = JSONTextField(null=True, help_text="Texts to be written to its own workspace, by path.")
    wakes_ancestors = models.BooleanField(default=False, help_text="It has stopped, which one may be waiting for.")
    script_used = models.JSONField(default=dict)
    would_wait = models.TextField(null=True, help_text="A trial ends where a real run would take this status.")
    window_tokens = models.PositiveIntegerField(default=200_000, help_text="Lowered if the provider takes less.")
    has_overflowed = models.BooleanField(default=False, help_text="The provider found the last prompt too long.")
    owes_hand_off = models.BooleanField(default=False, help_text="The model was asked for one, with this step.")
    shortened_at_step = models.PositiveIntegerField(null=True)
    was_reminded = models.BooleanField(default=False)
    setbacks = models.JSONField(default=dict, help_text="Failed model calls and unusable replies, counted by cause.")
    backoff_until = models.DateTimeField(null=True, help_text="The end of its last wait for the model provider.")
    tool_failures = models.JSONField(default=dict, help_text="In a row, for each tool.")
    last_turn_at = models.DateTimeField(null=True, help_text="When the model last replied, or was told the time.")

    cost_usd = models.DecimalField(max_digits=24, decimal_places=9, default=Decimal(0))
    unpriced_steps = models.PositiveIntegerField(default=0)
    estimated_steps = models.PositiveIntegerField(default=0)
    working_seconds = models.FloatField(default=0)
    budget_waits = models.PositiveIntegerField(default=0, help_text="In a row.")
    counted_bytes = models.PositiveBigIntegerField(default=0, help_text="The size of the last prompt.")
    counted_tokens = models.PositiveBigIntegerField(default=0, help_text="What it and its reply came to.")

    traceparent = models.TextField(null=True, help_text="Of the span in which it was started.")

    # The run's one timer: from this time on, a worker should take it. Under a lease, it is the lease's end.
    due_at = models.DateTimeField(null=True)
    precedence = models.SmallIntegerField(choices=Precedence, default=Precedence.NEW)
    is_leased = models.BooleanField(default=False)
    is_lease_lost = models.BooleanField(default=False, help_text="So the sweeper says. Another worker may take over.")
    lease_number = models.PositiveIntegerField(default=0, help_text="The fence: only its holder may go on.")
    passes = models.PositiveIntegerField(default=0, help_text="Commits of the loop, to know one that went through.")
    takeovers = models.PositiveIntegerField(default=0, help_text="Since the run last got anything done.")

    class Meta:
        indexes = [
            models.Index(fields=["tenant_id", "precedence", "due_at"], condition=IN_LINE, name="runs_in_line"),
            models.Index(fields=["tenant_id"], condition=models.Q(is_leased=True), name="runs_leased"),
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
            _where_set("thread", "tenant_id", "thread", "id"),
            _where_set("subject", "agent", "subject", "id"),
            _where_set("schedule_id", "schedule_id", "id"),
            *(_where_set(field, field) for field in ("follows", "origin_id", "workspace", "question_expires_at")),
            *(_where_set(field, field) for field in ("rollout_id", "eval_run_id")),
            models.Index(fields=["id"], condition=models.Q(wakes_ancestors=True), name="runs_waking_ancestors"),
            models.Index(
                fields=["tenant_id", "ended_at"],
                condition=models.Q(ended_at__isnull=False, erased_at=None),
                name="runs_to_erase",
            ),
        ]
        constraints = [
            Immutable(name="runs_keep_their_terms", fields=["agent", "input", "context", "started_by"]),
            Immutable(name="runs_keep_their_lenders", fields=["root", "ancestors", "lender_ids"]),
            Immutable(name="trials_stay_trials", fields=["eval_run_id", "role", "independent_of"]),
            models.CheckConstraint(
                condition=~models.Q(status__in=["queued", "running"], due_at=None),
                name="no_active_run_is_lost",
            ),
        ]

    @property
    def limits(self) -> Limits:
        return {**tightest(self.agent.run_limits, self.lowered_limits), **self.resumed_limits}

    @property
    def limits_in_force(self) -> Limits:
        """Its `limits`, with the default limit on dollars or tokens that applies to its model."""
        return self.limits if self.is_priced is None else default_spending_limit(self.is_priced) | self.limits

    @cached_property
    def tenant(self) -> Tenant:
        return by_id(Tenant).get(self.tenant_id)

    @cached_property
    def payers(self) -> list[Agent]:
        """It spends from their budgets, and is held by their pauses. Its own agent is the first."""
        found = Agent.objects.in_bulk(self.lender_ids) if self.lender_ids else {}
        return [self.agent, *(found[agent_id] for agent_id in self.lender_ids)]

    @property
    def lenders(self) -> list[Agent]:
        """It has only the grants that these hold too."""
        return [agent for agent in self.payers[1:] if agent.id not in self.independent_of]

    @property
    def agents(self) -> list[Agent]:
        return [self.agent, *self.lenders]

    @property
    def earned_precedence(self) -> Precedence:
        if self.eval_run_id:
            return Precedence.TRIAL
        return Precedence.BEGUN if self.lease_number or self.root_id else Precedence.NEW

    @property
    def has_roles(self) -> bool:
        """A run that a worker has led to has a `phase` too, but only to say what its cost was for."""
        return self.dossier is not None and not self.role

    @property
    def owes_contract(self) -> bool:
        return self.phase == Phase.CONTRACT and self.has_roles

    @property
    def parent_id(self) -> str | None:
        return self.ancestors[-1] if self.ancestors else None

    @property
    def agent_actor(self) -> Actor:
        return Actor(self.agent_id)

    @cached_property
    def output_terms(self) -> tuple[dict[str, Any] | None, ModelSchema | None]:
        """What its output has to fit, and the same as the model sees it."""
        if self.role:
            return self.output_schema, for_value(self.output_schema)
        version = self.agent_version
        return version.output_schema, version.output_schema and ModelSchema(
            version.model_output_schema, version.output_aliases
        )

    @property
    def completion(self) -> str:
        return Completion.EXPLICIT if self.role else self.agent_version.completion

    @property
    def waiting_since(self) -> datetime | None:
        """Tells one question or stop from the next."""
        if self.status == RunStatus.WAITING_FOR_INPUT:
            return self.asked_at
        return self.stopped_at if self.status == RunStatus.NEEDS_HUMAN else None

    def tell(self, news: str) -> None:
        self.news = [*self.news, news]

    def count_setback(self, cause: str, amount: float = 1) -> float:
        """Add to the count for this cause, and return the new count."""
        count: float = self.setbacks.get(cause, 0) + amount
        self.setbacks = self.setbacks | {cause: count}
        return count
