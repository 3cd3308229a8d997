"""`Run`: one piece of work by one agent, and the unit of locking, audit, approval and erasure."""

import math
from collections.abc import Mapping
from datetime import datetime
from functools import cached_property
from typing import Any

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models.expressions import RawSQL

from retinue.agents.limits import Limits, merge_limits
from retinue.agents.models import Agent, AgentVersion
from retinue.audit import services as audit
from retinue.core import hot_path
from retinue.core.actors import SYSTEM, Actor
from retinue.core.constraints import Immutable
from retinue.core.fields import IdField, JSONTextField, TenantKey
from retinue.core.models import Timestamped, make_partial_index
from retinue.core.sql_functions import MACROS
from retinue.platform.models import Member, Tenant
from retinue.runs.models.base import ChangeTrackingModel
from retinue.runs.models.driver_state import LoopState
from retinue.workspace.models import Workspace


class RunKind(models.TextChoices):
    """Chooses the run's driver, which decides what calls to make. `server/drivers.py` has the mapping."""

    AGENT = "agent"
    UNDO = "undo"
    EXTERNAL = "external"  # A session of an agent that runs outside Retinue.


class RunStatus(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    WAITING_FOR_APPROVAL = "waiting_for_approval"
    WAITING_FOR_INPUT = "waiting_for_input"
    WAITING_FOR_CONNECTION = "waiting_for_connection"
    PAUSED = "paused"
    NEEDS_HUMAN = "needs_human"
    COMPLETED = "completed"
    FAILED = "failed"
    CANCELLED = "cancelled"


ACTIVE = (RunStatus.QUEUED, RunStatus.RUNNING)
CALL_WAITS = (RunStatus.WAITING_FOR_APPROVAL, RunStatus.WAITING_FOR_CONNECTION)  # A call waits for a person.
ENDED = (RunStatus.COMPLETED, RunStatus.FAILED, RunStatus.CANCELLED)

TAKEN_OVER = "taken_over"  # The stop reason of a run that waits only because a person has its conversation.

REAL = models.Q(eval_run_id=None)  # Not a trial.
SUCCEEDED = models.Q(status=RunStatus.COMPLETED, outcome="success")
# The agent delivered, failed or got stuck. Cancelling a stuck run does not take that back.
HAS_RESULT = (
    models.Q(status__in=[RunStatus.COMPLETED, RunStatus.FAILED])
    | (models.Q(status=RunStatus.NEEDS_HUMAN) & ~models.Q(stop_reason=TAKEN_OVER))
    | models.Q(ended_stuck=True)
)
# The runs that count towards an agent's success rate: real root runs that have reached a result.
CONCLUDED = models.Q(REAL, root=None, kind=RunKind.AGENT) & (
    HAS_RESULT | models.Q(stop_reason__in=["handled", "rejected"])
)

OPEN_SESSION = models.Q(agent_key_id__isnull=False, ended_at=None)

# A run is in the queue if its timer is set and no live worker has it.
IN_QUEUE = models.Q(RawSQL(MACROS[":in_queue"], (), models.BooleanField()))


class Priority(models.IntegerChoices):
    """The order in which workers take a tenant's runs. Work that has begun goes ahead of the backlog."""

    BEGUN = 0
    NEW = 1
    TRIAL = 2  # This and any later priority is background work, which gives way to the live work above.
    BATCH = 3


class Run(ChangeTrackingModel, Timestamped):
    read_on_demand = ("input", "metadata")

    id = IdField("run", primary_key=True)
    kind = models.TextField(choices=RunKind, default=RunKind.AGENT)
    agent = TenantKey(Agent)
    agent_version = TenantKey(AgentVersion)
    input = models.TextField()
    context = JSONTextField()  # The JSON values that the run was started with, which rules read as `context`.
    metadata = models.JSONField(default=dict)
    subject = models.TextField(null=True)  # Whom the run's memories are about, as of its start.
    workspace = TenantKey(Workspace, null=True)  # The run's own files. Created on first use.
    started_by = TenantKey(Member)
    on_behalf_of = TenantKey(Member, null=True)
    involved = ArrayField(models.TextField())  # Members who started or steered the run, or for whom it runs.
    confirmed = models.JSONField(default=list)  # Answers to the default gate's `confirm`, given in advance.
    void_confirmations = models.PositiveIntegerField(default=0)  # How many of `confirmed` an interrupt has voided.
    lowered_limits = models.JSONField(default=dict)  # Given at the start. They can only lower the agent's limits.
    resumed_limits = models.JSONField(default=dict)  # Given on resuming. They replace the agent's limits.
    traceparent = models.TextField(null=True)

    # Where the run came from.
    root = TenantKey("self", null=True)  # Set on a child run: the first of its `ancestors`.
    ancestors = ArrayField(models.TextField(), default=list)  # From the root to the parent.
    delegator_ids = ArrayField(models.TextField(), default=list)  # The ancestors' agents, except the run's own.
    independent_of = ArrayField(models.TextField(), default=list)  # The delegators whose grants do not bind this run.
    started_by_call = IdField[str | None]("call", null=True)
    has_children = models.BooleanField(default=False)
    thread = models.TextField(null=True)
    follows = TenantKey("self", null=True)  # The run whose conversation this run continues or forks.
    origin_id = IdField[str | None]("run", null=True)  # The first run in the chain of `follows`.
    branch_id = IdField[str | None]("run", null=True)  # The latest fork in that chain, which may be this run.
    undoes = TenantKey("self", null=True)
    schedule_id = IdField[str | None]("sched", null=True)
    trigger_id = IdField[str | None]("trig", null=True)
    batch_id = IdField[str | None]("batch", null=True)  # Also set on the child runs of a batch's run.
    eval_run_id = IdField[str | None]("evrun", null=True)  # Set on a trial, which gets the scripted backend.
    agent_key_id = IdField[str | None]("key", null=True)  # Set on a session: the key that makes its calls.
    session = models.TextField(null=True)  # The caller's name for the session.
    user = models.TextField(null=True)  # The tenant's own id for the end user.

    # Progress. Only `engine` changes `status`.
    status = models.TextField(choices=RunStatus, default=RunStatus.QUEUED)
    waiting_on = models.JSONField(default=list)
    stop_reason = models.TextField(null=True)
    stop_detail = models.TextField(null=True)
    outcome = models.TextField(null=True)
    output = JSONTextField(null=True)
    paused_by = models.UUIDField(null=True)  # The tenant, agent or tool whose pause last stopped the run.
    stopped_at = models.DateTimeField(null=True)  # When the run last ended or needed a person.
    ended_at = models.DateTimeField(null=True)
    ended_stuck = models.BooleanField(default=False)  # The run was cancelled while the agent could not go on.
    # Set while a person has the conversation. In a thread, this and `assignee` move on to each new run.
    taken_over_at = models.DateTimeField(null=True)
    assignee = TenantKey(Member, null=True)  # Who has claimed the run's question, stop or conversation.
    legal_hold = models.BooleanField(default=False)
    erased_at = models.DateTimeField(null=True)
    steps = models.PositiveIntegerField(default=0)  # The calls that a driver submits together belong to one step.
    call_count = models.PositiveIntegerField(default=0)
    has_open_calls = models.BooleanField(default=False)  # The driver has not yet taken the latest step's results.
    notices = ArrayField(models.TextField(), default=list)  # What the agent has yet to be told.
    tool_failures = models.JSONField(default=dict)  # Consecutive failures of each tool.
    working_seconds = models.FloatField(default=0)

    # Scheduling.
    due_at = models.DateTimeField(null=True)  # When a worker should take the run. Under a lease, when that expires.
    priority = models.SmallIntegerField(choices=Priority, default=Priority.NEW)
    is_leased = models.BooleanField(default=False)
    is_lease_lost = models.BooleanField(default=False)  # Set by the sweeper. Another worker may then take over.
    lease_number = models.PositiveIntegerField(default=0)  # The fencing token. Only its holder may continue.
    commits = models.PositiveIntegerField(default=0)  # Shows a worker whether an unconfirmed commit went through.
    takeovers = models.PositiveIntegerField(default=0)  # Workers lost since the run last made progress.
    contention_waits = models.PositiveIntegerField(default=0)  # Consecutive waits for a budget or a cap.
    wakes_ancestors = models.BooleanField(default=False)  # The run has stopped, and its ancestors do not know yet.

    class Meta:
        indexes = [
            models.Index(fields=["tenant_id", "priority", "due_at"], condition=IN_QUEUE, name="runs_in_queue"),
            models.Index(fields=["tenant_id"], condition=models.Q(is_leased=True), name="runs_leased"),
            models.Index(fields=["tenant_id", "status", "id"], name="runs_by_status"),
            models.Index(fields=["tenant_id", "paused_by"], condition=models.Q(status="paused"), name="runs_paused"),
            make_partial_index("runs_stopped", where_set="stopped_at", fields=["agent", "stopped_at"]),
            make_partial_index("runs_taken_over", where_set="taken_over_at", fields=["tenant_id"]),
            make_partial_index("runs_by_thread", where_set="thread", fields=["tenant_id", "thread", "id"]),
            make_partial_index("runs_by_subject", where_set="subject", fields=["agent", "subject", "id"]),
            make_partial_index("runs_by_schedule_id", where_set="schedule_id", fields=["schedule_id", "id"]),
            make_partial_index("runs_by_trigger_id", where_set="trigger_id", fields=["trigger_id", "id"]),
            make_partial_index("runs_by_batch_id", where_set="batch_id", fields=["batch_id", "status"]),
            *(
                make_partial_index(f"runs_by_{field}", where_set=field)
                for field in ("root", "undoes", "follows", "origin_id", "workspace", "eval_run_id")
            ),
            models.Index(fields=["agent_key_id", "session", "id"], condition=OPEN_SESSION, name="runs_open_sessions"),
            make_partial_index("runs_by_session", where_set="session", fields=["agent_key_id", "session", "id"]),
            models.Index(fields=["id"], condition=models.Q(wakes_ancestors=True), name="runs_waking_ancestors"),
            models.Index(
                fields=["tenant_id", "ended_at"],
                condition=models.Q(ended_at__isnull=False, erased_at=None),
                name="runs_to_erase",
            ),
        ]
        constraints = [
            Immutable(name="runs_keep_their_terms", fields=["agent", "input", "context", "started_by"]),
            Immutable(name="runs_keep_their_tree", fields=["root", "ancestors", "delegator_ids", "independent_of"]),
            Immutable(name="runs_keep_their_kind", fields=["kind", "eval_run_id"]),
            models.CheckConstraint(
                condition=~models.Q(status__in=["queued", "running"], due_at=None), name="no_active_run_is_lost"
            ),
        ]

    @cached_property
    def loop(self) -> LoopState:
        """The model loop's state. A run of another kind gets an empty state, which is never saved."""
        return getattr(self, "stored_loop", None) or LoopState(run=self)

    @property
    def cannot_undo(self) -> list[dict[str, str]]:
        return list(self.undo.cannot_undo) if self.kind == RunKind.UNDO else []

    @cached_property
    def tenant(self) -> Tenant:
        return hot_path.read(Tenant, self.tenant_id)

    @cached_property
    def billed_agents(self) -> list[Agent]:
        """The run's own agent and every delegating agent. Their budgets pay for the run, and their pauses stop it."""
        found = Agent.objects.in_bulk(self.delegator_ids) if self.delegator_ids else {}
        return [self.agent, *(found[agent_id] for agent_id in self.delegator_ids)]

    @property
    def agents(self) -> list[Agent]:
        """The agents that must all permit each call, starting with the run's own."""
        return [self.agent, *(agent for agent in self.billed_agents[1:] if agent.id not in self.independent_of)]

    @property
    def agent_actor(self) -> Actor:
        return Actor(self.agent_id)

    @property
    def limits(self) -> Limits:
        return {**merge_limits(self.agent.run_limits, self.lowered_limits), **self.resumed_limits}

    @property
    def seconds_left(self) -> float:
        return float(self.limits.get("max_working_seconds", math.inf) - self.working_seconds)

    @property
    def parent_id(self) -> str | None:
        return self.ancestors[-1] if self.ancestors else None

    @property
    def tree_id(self) -> str:
        return self.root_id or self.id

    @property
    def is_in_tree(self) -> bool:
        return bool(self.root_id) or self.has_children

    @property
    def waiting_since(self) -> datetime | None:
        """When the run began to wait for a person. This tells one question or stop from the next."""
        if self.status == RunStatus.WAITING_FOR_INPUT:
            return self.loop.asked_at
        return self.stopped_at if self.status == RunStatus.NEEDS_HUMAN else self.taken_over_at

    def record_event(self, event_type: str, data: Mapping[str, Any] | None = None, *, actor: Actor = SYSTEM) -> None:
        """Write an audit event of this run. The caller must hold the run's lock."""
        audit.record(event_type, data or {}, actor=actor, run_id=self.id)

    def add_notice(self, notice: str) -> None:
        self.notices = [*self.notices, notice]
