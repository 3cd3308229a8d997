from django.db import models
from django.utils import timezone

from retinue.agents.models import Agent
from retinue.core.constraints import Immutable
from retinue.core.fields import IdField, JSONTextField, TenantKey
from retinue.core.models import TenantModel
from retinue.platform.models import Member
from retinue.runs.models import Run, ToolCall
from retinue.tools.models import ToolVersion


class ApprovalStatus(models.TextChoices):
    PENDING = "pending"
    APPROVED = "approved"
    REJECTED = "rejected"
    EXPIRED = "expired"
    CANCELLED = "cancelled"
    SUPERSEDED = "superseded"


class Approval(TenantModel):
    """A question about one call: that tool version with those arguments, once."""

    id = IdField("apr", primary_key=True)
    run = TenantKey(Run, db_index=True)
    agent = TenantKey(Agent)
    tool_call = TenantKey(ToolCall)
    tool_version = TenantKey(ToolVersion)
    arguments = JSONTextField()
    summary = models.TextField()
    rationale = models.TextField(null=True)
    preview = JSONTextField(null=True)
    gate = models.TextField()
    rule = models.JSONField()
    risk = models.TextField()
    side_effects = models.JSONField()
    votes_needed = models.PositiveSmallIntegerField(default=1)
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()

    status = models.TextField(choices=ApprovalStatus, default=ApprovalStatus.PENDING)
    superseded_by = TenantKey("self", null=True)
    closed_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["tenant_id", "status", "id"], name="approvals_by_status"),
            models.Index(fields=["expires_at"], condition=models.Q(status="pending"), name="approvals_to_expire"),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["tool_call"], condition=models.Q(status="pending"), name="one_open_approval_a_call"
            ),
            Immutable(
                name="approvals_never_change_under_their_reader",
                fields=["tool_call", "tool_version", "arguments", "summary", "rationale", "preview", "gate"],
            ),
        ]


class Decision(TenantModel):
    """One person's vote."""

    keyed_by_tenant = False

    id = IdField("dec", primary_key=True)
    approval = TenantKey(Approval, related_name="decisions")
    member = TenantKey(Member)
    decision = models.TextField(help_text="`approve` or `reject`.")
    arguments = JSONTextField(null=True, help_text="Theirs, if they edited the call.")
    reason = models.TextField(null=True, help_text="For the model.")
    note = models.TextField(null=True, help_text="For the record only.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            Immutable(name="decisions_never_change"),
            models.UniqueConstraint(fields=["approval", "member"], name="one_vote_a_person"),
        ]
