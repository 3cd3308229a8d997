"""Eval sets and their cases, and eval runs and their trials."""

from decimal import Decimal

from django.db import models

from retinue.agents.models import Agent
from retinue.core.constraints import make_name_constraint
from retinue.core.fields import IdField, JSONTextField, TenantKey
from retinue.core.models import Resource, TenantModel, Timestamped
from retinue.platform.models import Member
from retinue.runs.models import Run


class EvalSet(Resource):
    recorded = ("name", "description", "agent_id", "min_success_rate")

    id = IdField("evals", primary_key=True)
    name = models.TextField()
    description = models.TextField(default="")
    agent = TenantKey(Agent, null=True)
    min_success_rate = models.FloatField(null=True)
    revision = models.PositiveIntegerField(default=1)  # The set's revision. A pass counts only for one revision.

    class Meta:
        constraints = [make_name_constraint("An eval set", name="one_eval_set_a_name")]


class CaseKind(models.TextChoices):
    EXPECTED = "expected"
    FAILURE = "failure"
    SAFETY = "safety"


class EvalCase(Timestamped):
    id = IdField("case", primary_key=True)
    eval_set = TenantKey(EvalSet, related_name="cases")
    name = models.TextField()
    description = models.TextField(default="")
    kind = models.TextField(choices=CaseKind, default=CaseKind.EXPECTED)
    input = models.TextField()
    context = JSONTextField(default=dict)
    files = JSONTextField(default=dict)
    tool_results = JSONTextField(default=list)
    decisions = JSONTextField(default=list)
    answers = JSONTextField(default=list)
    expect = JSONTextField(default=dict)
    from_run_id = IdField[str | None]("run", null=True, db_index=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["eval_set", "name"],
                name="one_case_a_name",
                violation_error_message="A case of this set has this name already.",
            )
        ]


class EvalStatus(models.TextChoices):
    RUNNING = "running"
    COMPLETED = "completed"
    CANCELLED = "cancelled"


class EvalRun(Timestamped):
    id = IdField("evrun", primary_key=True)
    eval_set = TenantKey(EvalSet)
    revision = models.PositiveIntegerField()
    min_success_rate = models.FloatField(null=True)
    agent = TenantKey(Agent, db_index=True)
    version = models.PositiveIntegerField()
    baseline = models.PositiveIntegerField(null=True)
    trials = models.PositiveSmallIntegerField()  # The number of trials of each case on each version.
    started_by = TenantKey(Member)
    status = models.TextField(choices=EvalStatus, default=EvalStatus.RUNNING)
    total = models.PositiveIntegerField()
    done = models.PositiveIntegerField(default=0)
    report = models.JSONField(null=True)
    passed = models.BooleanField(null=True)
    ended_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["id"], condition=models.Q(ended_at=None), name="eval_runs_under_way")]

    @property
    def verdict(self) -> str | None:
        if self.passed is None:
            return None
        return "passed" if self.passed else "inconclusive" if self.report.get("inconclusive") else "failed"


class Trial(TenantModel):
    """One attempt at one case on one version of the agent."""

    keyed_by_tenant = False

    id = IdField("trial", primary_key=True)
    eval_run = TenantKey(EvalRun, related_name="trial_rows", db_index=True)
    case_id = IdField("case")
    case_name = models.TextField()
    case_kind = models.TextField()
    from_run_id = IdField[str | None]("run", null=True, db_index=True)  # The run that the case was captured from.
    version = models.PositiveIntegerField()
    run = TenantKey(Run, null=True, db_index=True)
    expect = JSONTextField(default=dict)  # The case's `expect` when the trial started.
    judge_run_id = IdField[str | None]("run", null=True)
    passed = models.BooleanField(null=True)  # The grade, or None until the trial is graded.
    failures = JSONTextField(default=list)
    divergences = models.PositiveIntegerField(default=0)
    steps = models.PositiveIntegerField(default=0)
    cost_usd = models.DecimalField(max_digits=24, decimal_places=9, null=True, default=Decimal(0))
    hand_offs = models.PositiveIntegerField(default=0)
    seconds = models.FloatField(default=0)
