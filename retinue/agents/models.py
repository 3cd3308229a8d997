"""Models for agents, their versions and rollouts, and for grants, policies, caps and rubrics."""

from typing import Any, ClassVar

from django.contrib.postgres.fields import ArrayField
from django.db import models
from guardian.managers import UserObjectPermissionManager
from guardian.models import UserObjectPermissionBase

from retinue.agents.limits import DEFAULT_LIMITS, Limits
from retinue.core.constraints import Immutable, make_name_constraint
from retinue.core.fields import IdField, JSONTextField, TenantKey
from retinue.core.models import Pausable, Resource, ScopedManager, TenantModel, Timestamped
from retinue.gate.terms import CapTerms
from retinue.platform.models import Member, ModelProvider
from retinue.tools.models import Tool


class Completion(models.TextChoices):
    EXPLICIT = "explicit"
    END_TURN = "end_turn"


class OnFailure(models.TextChoices):
    ESCALATE = "escalate"
    END = "end"


class Autonomy(models.TextChoices):
    READ_ONLY = "read_only"
    SUPERVISED = "supervised"
    AUTONOMOUS = "autonomous"


class Builtin(models.TextChoices):
    DISCOVERY = "discovery"
    PLATFORM = "platform"
    FILES = "files"
    MEMORY = "memory"
    SHELL = "shell"


class ContextMode(models.TextChoices):
    COMPACTION = "compaction"
    RESET = "reset"


DEFAULT_CONTEXT_MANAGEMENT = {"mode": ContextMode.COMPACTION.value, "window_tokens": 200_000, "keep_exchanges": 3}


class Behaviour(models.Model):
    """The versioned fields of an agent. Grants and limits are not versioned, so a rollback cannot restore them."""

    instructions = models.TextField()
    model = models.TextField(default="balanced")
    provider = TenantKey(ModelProvider, null=True)
    effort = models.TextField(null=True)
    thinking = models.TextField(null=True, default="adaptive")
    completion = models.TextField(choices=Completion, default=Completion.EXPLICIT)
    on_failure = models.TextField(choices=OnFailure, default=OnFailure.ESCALATE)
    output_schema = JSONTextField(null=True)
    context_schema = JSONTextField(null=True)
    context_management = models.JSONField(default=dict)
    pinned_tools = models.JSONField(default=dict)  # A version number for each tool id.
    planner = JSONTextField(null=True)
    evaluator = models.JSONField(null=True)

    class Meta:
        abstract = True

    @property
    def context_terms(self) -> dict[str, Any]:
        return DEFAULT_CONTEXT_MANAGEMENT | self.context_management  # type: ignore[no-any-return]


class Agent(Resource, Behaviour, Pausable):
    recorded = (
        *("name", "version", "autonomy", "inbox_group", "inbox_due_seconds", "limits", "budgets", "auto_pause"),
        *("metadata", "instructions", "model", "provider_id", "effort", "thinking", "completion", "on_failure"),
        *("output_schema", "context_schema", "builtins", "oversees"),
        *("context_management", "memory_subject", "stages", "question_expires_in_seconds"),
        *("pinned_tools", "planner", "evaluator", "required_eval_set_id", "autonomy_requires"),
    )
    # A run behaves as its version says, and no step needs the others.
    read_on_demand = (
        *(field.name for field in Behaviour._meta.fields),
        *("created_at", "drafts", "wanted_draft", "required_eval_set_id", "autonomy_requires", "metadata"),
        *("inbox_group", "inbox_due_seconds", "question_expires_in_seconds", "resumed_at"),
    )

    id = IdField("agt", primary_key=True)
    identity = TenantKey(Member, related_name="agents", db_index=True)
    name = models.TextField()
    version = models.PositiveIntegerField(default=1)
    drafts = ArrayField(models.PositiveIntegerField(), default=list)  # The versions that were never live.
    wanted_draft = models.PositiveIntegerField(null=True)  # The last draft requested since a version went live.
    required_eval_set_id = IdField[str | None]("evals", null=True)
    rollout_id = IdField[str | None]("roll", null=True)  # The rollout that is under way.
    autonomy = models.TextField(choices=Autonomy, default=Autonomy.AUTONOMOUS)
    autonomy_requires = models.JSONField(null=True)
    builtins = ArrayField(models.TextField(choices=Builtin), default=list)
    oversees = ArrayField(models.TextField(), default=list)  # Agents whose runs it may read and cancel.
    inbox_group = models.TextField(null=True)
    inbox_due_seconds = models.PositiveIntegerField(default=86_400)
    question_expires_in_seconds = models.PositiveIntegerField(default=86_400)
    memory_subject = models.TextField(null=True)
    stages = models.JSONField(default=list)
    limits = models.JSONField(default=dict)
    budgets = models.JSONField(default=dict)
    auto_pause = models.JSONField(null=True)
    metadata = models.JSONField(default=dict)

    class Meta:
        constraints = [make_name_constraint("An agent", name="one_agent_a_name")]

    @property
    def run_limits(self) -> Limits:
        return {**DEFAULT_LIMITS, **self.limits}


class AgentVersion(Timestamped, Behaviour):
    read_on_demand = ()

    id = IdField("agtv", primary_key=True)
    agent = TenantKey(Agent, related_name="versions")
    version = models.PositiveIntegerField()
    model_output_schema = JSONTextField(null=True)  # `output_schema` as the model API accepts it.
    output_aliases = JSONTextField()

    class Meta:
        constraints = [
            Immutable(name="agent_versions_never_change"),
            models.UniqueConstraint(fields=["agent", "version"], name="one_agent_version_a_number"),
        ]


class RolloutStatus(models.TextChoices):
    ACTIVE = "active"
    PROMOTED = "promoted"
    ROLLED_BACK = "rolled_back"


class Rollout(Timestamped):
    """A gradual release, in which a percentage of an agent's runs use a version that is not live yet."""

    recorded = ("agent_id", "version", "baseline", "percent", "sticky_by", "auto_rollback", "forced")

    id = IdField("roll", primary_key=True)
    agent = TenantKey(Agent, related_name="rollouts", db_index=True)
    version = models.PositiveIntegerField()
    baseline = models.PositiveIntegerField()
    percent = models.FloatField()
    sticky_by = models.TextField(null=True)
    auto_rollback = models.BooleanField(default=True)
    forced = models.BooleanField(default=False)
    refused_runs = models.PositiveIntegerField(default=0)
    unkeyed_runs = models.PositiveIntegerField(default=0)
    status = models.TextField(choices=RolloutStatus, default=RolloutStatus.ACTIVE)
    reason = models.TextField(null=True)
    ended_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["id"], condition=models.Q(ended_at=None), name="rollouts_under_way")]


class Rubric(Resource):
    recorded = ("name", "version", "criteria", "examples")

    id = IdField("rub", primary_key=True)
    name = models.TextField()
    version = models.PositiveIntegerField(default=1)
    criteria = models.JSONField()
    examples = models.JSONField(default=list)

    class Meta:
        constraints = [make_name_constraint("A rubric", name="one_rubric_a_name")]


class GrantManager(ScopedManager["Grant"], UserObjectPermissionManager):
    pass


class Grant(Timestamped, UserObjectPermissionBase):
    """The permission for an agent's identity to call a tool, stored as a django-guardian object permission."""

    id = IdField("grant", primary_key=True)
    user = TenantKey(Member, related_name="grants")
    content_object = TenantKey(Tool, related_name="grants", db_index=True)
    version = models.PositiveIntegerField(default=1)
    when = models.TextField(null=True)
    bind = models.JSONField(default=dict)
    result_when = models.TextField(null=True)
    hide = ArrayField(models.TextField(), default=list)
    any_destination = models.BooleanField(default=False)  # An untrusted destination needs no confirmation.
    changed_at = models.DateTimeField(null=True)

    objects: ClassVar[GrantManager] = GrantManager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "content_object"], name="one_grant_a_tool")]


class RevokedGrant(TenantModel):
    """The restrictions that a grant had when it was revoked. They come back if the agent gets that tool again."""

    keyed_by_tenant = False

    id = IdField("revoked", primary_key=True)
    user = TenantKey(Member)
    tool = TenantKey(Tool)
    terms = models.JSONField()
    ended_with_builtin = models.BooleanField(default=False)  # Whether its whole built-in was removed.
    revoked_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "tool"], name="one_revoked_grant_a_tool")]


class Policy(Resource):
    recorded = ("name", "version", "gate", "tool_id", "agent_id", "when", "loosens", "reviewers", "expires_in_seconds")

    id = IdField("pol", primary_key=True)
    name = models.TextField()
    version = models.PositiveIntegerField(default=1)
    gate = models.TextField()
    tool = TenantKey(Tool, null=True)
    agent = TenantKey(Agent, null=True)
    when = models.TextField(null=True)
    loosens = models.BooleanField(default=False)
    reviewers = models.JSONField(null=True)
    expires_in_seconds = models.PositiveIntegerField(null=True)

    class Meta:
        constraints = [make_name_constraint("A policy", name="one_policy_a_name")]


class Cap(Resource):
    """A running total across runs, past which calls get a stricter gate."""

    recorded = ("name", "version", "tools", "per", "amount", "max", "window_seconds", "gate", "reviewers")
    read_on_demand = ()

    id = IdField("cap", primary_key=True)
    name = models.TextField()
    version = models.PositiveIntegerField(default=1)
    tools = ArrayField(models.TextField())
    per = models.TextField()
    amount = models.TextField()
    max = models.DecimalField(max_digits=30, decimal_places=9)
    window_seconds = models.PositiveIntegerField()
    gate = models.TextField()
    reviewers = models.JSONField(null=True)
    recount_from = models.DateTimeField(null=True)  # The time from which calls may need recounting.

    class Meta:
        constraints = [make_name_constraint("A cap", name="one_cap_a_name")]

    @property
    def terms(self) -> CapTerms:
        return CapTerms.from_row(self)


class PlainRule(Resource):
    """What an admin picked to make a rule. The gate never reads this, but only the policies and caps that it wrote."""

    recorded = ("name", "tool_id", "parts", "otherwise", "per", "window_seconds", "sentences")

    id = IdField("rule", primary_key=True)
    name = models.TextField()
    tool = TenantKey(Tool)
    parts = models.JSONField()
    otherwise = models.TextField(null=True)
    per = models.TextField(null=True)
    window_seconds = models.PositiveIntegerField(default=86_400)
    sentences = models.JSONField(default=list)  # As they read when the rule was saved.
    written = models.JSONField(default=list)  # The `id` and `purpose` of each policy and cap.

    class Meta:
        verbose_name = "rule"
        constraints = [make_name_constraint("A rule", name="one_rule_a_name")]


class CapReservation(Timestamped):
    """The amount that one call holds against a cap, from its verdict until it is known not to have happened."""

    keyed_by_tenant = False

    id = IdField("share", primary_key=True)
    cap = TenantKey(Cap)
    key = models.TextField()  # A digest of what the cap's `per` gave.
    tool_call_id = IdField("call")
    amount = models.DecimalField(max_digits=30, decimal_places=9)
    total = models.DecimalField(max_digits=40, decimal_places=9, default=0)  # The total when this was reserved.
    spent_at = models.DateTimeField(null=True)
    released_at = models.DateTimeField(null=True)
    is_in_subtotal = models.BooleanField(default=False)  # Whether it is spent and counted in its CapSubtotal.

    class Meta:
        db_table = "agents_capshare"
        indexes = [
            models.Index(
                fields=["cap", "key", "is_in_subtotal", "spent_at"],
                condition=models.Q(released_at=None),
                name="cap_shares_counted",
            )
        ]
        constraints = [models.UniqueConstraint(fields=["tool_call_id", "cap"], name="one_share_a_call")]


class CapSubtotal(TenantModel):
    """The sum of one key's reservations that are marked `is_in_subtotal` and were spent after `since`."""

    keyed_by_tenant = False

    id = IdField("subtotal", primary_key=True)
    cap = TenantKey(Cap)
    key = models.TextField()
    amount = models.DecimalField(max_digits=40, decimal_places=9)
    since = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["cap", "key"], name="one_subtotal_a_key")]
