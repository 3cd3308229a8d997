"""`Evaluation`: an evaluator's or a verifier's scores for another agent's work, and whether they pass."""

from django.db import models

from retinue.agents.models import Rubric
from retinue.core.fields import IdField, JSONTextField, TenantKey
from retinue.core.models import Timestamped
from retinue.runs.models.runs import Run


class Evaluation(Timestamped):
    class Kind(models.TextChoices):
        ROUND = "round"
        VERIFICATION = "verification"
        EVAL_CHECK = "eval_check"

    keyed_by_tenant = False

    id = IdField("judg", primary_key=True)
    run = TenantKey(Run, related_name="evaluations", db_index=True)
    kind = models.TextField(choices=Kind)
    evaluator_run = TenantKey(Run, db_index=True)
    rubric = TenantKey(Rubric)
    sprint = models.PositiveSmallIntegerField(null=True)
    round = models.PositiveSmallIntegerField(null=True)
    tool_call_id = IdField[str | None]("call", null=True)
    scores = models.JSONField()  # Each criterion's weight, threshold, score and evidence.
    contract = models.JSONField(default=list)
    findings = models.TextField()
    score = models.FloatField()
    passed = models.BooleanField()
    is_best = models.BooleanField(default=False)
    output = JSONTextField(null=True)
    files = models.JSONField(default=list)
