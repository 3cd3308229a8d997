"""What one kind of run stores beside its `Run` row. Like that row, it changes only under the run's lock."""

from decimal import Decimal
from functools import cached_property
from typing import Any

from django.contrib.postgres.fields import ArrayField
from django.db import models

from retinue.agents.limits import Limits, get_default_spending_limit
from retinue.agents.models import Completion
from retinue.core.constraints import Immutable
from retinue.core.fields import IdField, JSONTextField, TenantKey, TenantOneToOne
from retinue.core.models import TenantModel, make_partial_index
from retinue.platform.models import ModelProvider
from retinue.runs.models.base import ChangeTrackingModel, TokenCounts
from retinue.tools.model_schemas import ModelSchema, convert_value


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


class LoopState(ChangeTrackingModel, TokenCounts):
    """The model loop's state for one run. Read it as `run.loop`, and filter runs by it as `loop__...`."""

    keyed_by_tenant = False
    read_on_demand = ()

    run = TenantOneToOne("runs.Run", primary_key=True, related_name="stored_loop", related_query_name="loop")
    provider = TenantKey(ModelProvider, null=True)
    model = models.TextField(null=True)
    is_priced = models.BooleanField(null=True)  # Whether the model has a known price.
    has_new_model = models.BooleanField(default=False)  # The conversation may hold another model's thinking.
    lacks_adaptive_thinking = models.BooleanField(default=False)  # The provider has said so about this model.
    cannot_see_files = models.BooleanField(default=False)  # The provider has refused images or PDFs for this model.
    prompt_id = IdField[str | None]("prompt", null=True)
    rollout_id = IdField[str | None]("roll", null=True)
    fork_step = models.PositiveIntegerField(null=True)
    files = models.JSONField(default=list)  # The files that the run was started with.
    quoted = ArrayField(models.TextField(), default=list)  # The ids of the memories and files in its briefings.

    # The conversation and its window.
    segment = models.PositiveIntegerField(default=1)
    turns = models.PositiveIntegerField(default=1)
    window_tokens = models.PositiveIntegerField(default=200_000)  # Lowered if the provider accepts fewer.
    counted_bytes = models.PositiveBigIntegerField(default=0)  # The size of the last prompt.
    counted_tokens = models.PositiveBigIntegerField(default=0)  # The provider's count of that prompt and its reply.
    has_overflowed = models.BooleanField(default=False)  # The provider found the last prompt too long.
    must_hand_off = models.BooleanField(default=False)  # The model has been asked to hand off in this step.
    shortened_at_step = models.PositiveIntegerField(null=True)
    was_reminded = models.BooleanField(default=False)  # The model has been reminded to call `finish`.
    failure_counts = models.JSONField(default=dict)  # Failed model calls and unusable replies, by cause.
    backoff_until = models.DateTimeField(null=True)  # The end of the last wait for the model provider.
    last_turn_at = models.DateTimeField(null=True)  # When the model last replied, or was told the time.

    # Messages, questions and requests for access.
    has_messages = models.BooleanField(default=False)  # Some messages have not been given to the model yet.
    is_interrupted = models.BooleanField(default=False)  # One of those messages is an interrupt, so no call is sent.
    owes_answer = models.BooleanField(default=False)  # One of them is a customer's, and nobody has answered it.
    question = models.TextField(null=True)
    asked_at = models.DateTimeField(null=True)
    question_expires_at = models.DateTimeField(null=True)
    missing_access = models.TextField(null=True)  # What the agent has asked an admin to grant.
    wanted_tools = ArrayField(models.UUIDField(), default=list)  # The registered tools that `missing_access` names.
    grants_seen_at = models.DateTimeField(null=True)  # When the model's list of tools was last updated.

    # Plans and roles.
    plan = models.JSONField(null=True)
    stage = models.TextField(null=True)
    stage_usage = models.JSONField(default=dict)  # The `steps` and `tokens` of each stage.
    role = models.TextField(choices=RunRole, null=True)
    output_schema = JSONTextField(null=True)  # A role's schema, which replaces that of its agent.
    phase = models.TextField(choices=Phase, null=True)
    sprint = models.PositiveSmallIntegerField(null=True)
    round = models.PositiveSmallIntegerField(null=True)
    role_state = JSONTextField(null=True)  # The primary agent's specification and contract, or an evaluator's rubric.
    pending_files = JSONTextField(null=True)  # Texts to write to the run's workspace, by path.

    # Trials.
    script = JSONTextField(null=True)  # The tool results, decisions and answers of the eval case.
    script_used = models.JSONField(default=dict)
    would_wait = models.TextField(null=True)  # The trial ended where a real run would wait with this status.

    # Usage.
    cost_usd = models.DecimalField(max_digits=24, decimal_places=9, default=Decimal(0))
    unpriced_steps = models.PositiveIntegerField(default=0)
    estimated_steps = models.PositiveIntegerField(default=0)
    seconds_by_phase = models.JSONField(default=dict)

    class Meta:
        indexes = [
            make_partial_index("loops_by_missing_access", where_set="missing_access", fields=["tenant_id"]),
            make_partial_index("loops_by_question_expires_at", where_set="question_expires_at"),
            make_partial_index("loops_by_rollout_id", where_set="rollout_id"),
        ]
        constraints = [Immutable(name="loops_keep_their_role", fields=["run", "role"])]

    @property
    def limits(self) -> Limits:
        """The run's limits, with the default limit on dollars or tokens that applies to its model."""
        return (
            self.run.limits if self.is_priced is None else get_default_spending_limit(self.is_priced) | self.run.limits
        )

    @property
    def usage(self) -> dict[str, Any]:
        return vars(self) | {"steps": self.run.steps, "working_seconds": self.run.working_seconds}

    @property
    def has_roles(self) -> bool:
        """Whether this is the run of a primary agent that has a planner or an evaluator."""
        return self.role_state is not None and not self.role

    @property
    def owes_contract(self) -> bool:
        return self.phase == Phase.CONTRACT and self.has_roles

    @cached_property
    def output_schemas(self) -> tuple[dict[str, Any] | None, ModelSchema | None]:
        """The schema that the output must fit, and the same schema converted for the model."""
        if self.role:
            return self.output_schema, convert_value(self.output_schema)
        version = self.run.agent_version
        converted = version.output_schema and ModelSchema(version.model_output_schema, version.output_aliases)
        return version.output_schema, converted

    @property
    def completion(self) -> str:
        return Completion.EXPLICIT if self.role else self.run.agent_version.completion

    def count_failure(self, cause: str, amount: float = 1) -> float:
        """Add to the count for this cause, and return the new count."""
        count: float = self.failure_counts.get(cause, 0) + amount
        self.failure_counts = self.failure_counts | {cause: count}
        return count


class UndoState(TenantModel):
    keyed_by_tenant = False

    run = TenantOneToOne("runs.Run", primary_key=True, related_name="undo")
    cannot_undo = models.JSONField(default=list)  # The writes that the undo leaves in place, each with the reason.
