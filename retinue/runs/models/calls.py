from functools import cached_property
from typing import Any

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from retinue.core.constraints import Immutable
from retinue.core.fields import IdField, JSONTextField, TenantKey
from retinue.core.models import TenantModel
from retinue.platform.models import Member
from retinue.runs.models.runs import Run
from retinue.tools.models import Tool, ToolVersion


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
MAY_HAVE_HAPPENED = (
    models.Q(status__in=[*UNSETTLED, CallStatus.SUCCEEDED])
    | models.Q(conflict__isnull=False)
    | models.Q(may_have_executed=True)
)
SENT_UNASKED = models.Q(writes=True, attempts__gt=0, approval_id__isnull=True)


class Purpose(models.TextChoices):
    """Why a companion is called."""

    BEFORE = "before"
    AFTER = "after"
    RECONCILE = "reconcile"


class ToolCall(TenantModel):
    """A line of the ledger. Its id is also the idempotency key that it is sent with."""

    id = IdField("call", primary_key=True)
    run = TenantKey(Run)
    step = models.PositiveIntegerField()
    position = models.PositiveIntegerField()  # Counts from 1 in a run.
    external_id = models.TextField()
    tool_name = models.TextField()
    tool = TenantKey(Tool, null=True)
    tool_version = TenantKey(ToolVersion, null=True)
    is_control = models.BooleanField(default=False)
    companion_of = TenantKey("self", null=True, related_name="companion_rows")
    purpose = models.TextField(choices=Purpose, null=True)
    undoes = TenantKey("self", null=True)
    arguments = JSONTextField()
    original_arguments = JSONTextField(null=True)  # The model's, once a reviewer has changed them.
    bound = ArrayField(models.TextField(), default=list)  # The arguments that the grant set.
    sent_files = models.JSONField(default=list)  # What its `file_arguments` named, as it was then.
    fingerprint = models.TextField()  # Of the tool and `arguments`, to know a repeat.
    created_at = models.DateTimeField(default=timezone.now)

    status = models.TextField(choices=CallStatus, default=CallStatus.PENDING)
    gate = models.TextField(null=True)  # The latest verdict.
    rule = models.JSONField(null=True)  # The rule that gave it.
    rules = models.JSONField(default=list)  # Every rule that applied.
    confirmation = models.PositiveSmallIntegerField(null=True)  # Which of the run's `confirmed` it uses.
    approval_id = IdField[str | None]("apr", null=True)
    approved_gate = models.TextField(default="allow")  # The strictest verdict that it has passed.
    approved_votes = models.JSONField(default=dict)  # How many people of each group have agreed.
    shown_preview_id = IdField[str | None]("call", null=True)  # The companion that its approval showed.

    grant_id = IdField[str | None]("grant", null=True)  # Under which it was last sent.
    grant_version = models.PositiveIntegerField(default=1)
    attempts = models.PositiveIntegerField(default=0)
    writes = models.BooleanField(default=True)
    safe_to_repeat = models.BooleanField(default=False)
    has_uncertain_attempt = models.BooleanField(default=False)  # An attempt that is over may have taken effect.
    may_have_executed = models.BooleanField(
        default=False
    )  # A reversible write got an error that does not prove that nothing happened.
    started_at = models.DateTimeField(null=True)  # Of its latest attempt.
    awaits_run_id = IdField[str | None]("run", null=True)  # Its verifier, or the run that it asks about.
    verification = models.JSONField(null=True)  # The `rule` that its verifier gave, and `of` which fingerprint.
    diverged = models.BooleanField(default=False)  # In a trial, the script has no result for it.
    retry_at = models.DateTimeField(null=True)
    retries = models.JSONField(default=dict)  # How often it has been postponed, for each cause.

    note = models.TextField(default="")  # What the platform tells the model.
    result = models.TextField(null=True)  # What the tool said. Set for good once the call is settled.
    result_files = models.JSONField(default=list)  # Where the result is too long, or is not text.
    http_status = models.PositiveSmallIntegerField(null=True)
    resolved_by = TenantKey(Member, null=True)
    conflict = JSONTextField(null=True)  # A late answer that contradicts `status`.
    is_reusable = models.BooleanField(default=False)  # Its result may answer the same read again.
    cached_from_id = IdField[str | None]("call", null=True)
    settled_at = models.DateTimeField(null=True)
    handled_at = models.DateTimeField(null=True)  # When a person took its unknown outcome off the inbox.

    class Meta:
        indexes = [
            models.Index(
                fields=["fingerprint", "started_at"], condition=models.Q(is_reusable=True), name="calls_cached"
            ),
            models.Index(
                fields=["fingerprint", "created_at"], condition=models.Q(companion_of=None), name="calls_identical"
            ),
            models.Index(fields=["companion_of"], condition=models.Q(companion_of__isnull=False), name="companions"),
            models.Index(fields=["undoes"], condition=models.Q(undoes__isnull=False), name="calls_undoing"),
            models.Index(fields=["tenant_id"], condition=models.Q(status="outcome_unknown"), name="calls_unknown"),
            models.Index(fields=["tenant_id", "settled_at"], condition=models.Q(status="denied"), name="calls_denied"),
        ]
        constraints = [
            models.UniqueConstraint(fields=["run", "step", "position"], name="one_call_a_position"),
            Immutable(name="calls_keep_their_tool", fields=["run", "tool", "tool_version", "external_id"]),
        ]

    @cached_property
    def companions(self) -> list["ToolCall"]:
        return sorted(self.companion_rows.all(), key=lambda companion: companion.position)

    @property
    def unbound_arguments(self) -> dict[str, Any]:
        """Those that a model may see."""
        return {name: value for name, value in self.arguments.items() if name not in self.bound}

    @property
    def may_have_happened(self) -> bool:
        """The same test as MAY_HAVE_HAPPENED."""
        return self.status in (*UNSETTLED, CallStatus.SUCCEEDED) or self.may_have_executed or bool(self.conflict)

    @property
    def may_have_been_applied(self) -> bool:
        """Whether an earlier attempt at this call may have had its effect."""
        return self.has_uncertain_attempt or self.may_have_executed

    def find_companion(self, purpose: Purpose) -> "ToolCall | None":
        """Return the call's latest companion with this purpose."""
        return next((companion for companion in reversed(self.companions) if companion.purpose == purpose), None)
