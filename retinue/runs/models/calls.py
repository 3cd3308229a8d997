"""`ToolCall`: one row of the ledger, from the agent's request to the result."""

from functools import cached_property
from typing import Any

from django.contrib.postgres.fields import ArrayField
from django.db import models

from retinue.core.constraints import Immutable
from retinue.core.fields import IdField, JSONTextField, TenantKey
from retinue.core.models import Timestamped, make_partial_index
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


IN_PROGRESS = (CallStatus.PENDING, CallStatus.WAITING_FOR_APPROVAL, CallStatus.EXECUTING)
UNSETTLED = (*IN_PROGRESS, CallStatus.OUTCOME_UNKNOWN)
MAY_HAVE_HAPPENED = (
    models.Q(status__in=[*UNSETTLED, CallStatus.SUCCEEDED])
    | models.Q(conflict__isnull=False)
    | models.Q(may_have_executed=True)
)
OFFERED = models.Q(status=CallStatus.PENDING, deadline_at__isnull=False)  # Cleared calls that wait for a claimant.
SENT_UNASKED = models.Q(writes=True, attempts__gt=0, approval_id__isnull=True)  # Writes sent with no approval.


class Purpose(models.TextChoices):
    """Why a companion is called."""

    BEFORE = "before"  # The preview, read before the call is sent.
    AFTER = "after"  # The same preview, read again after the call has succeeded.
    RECONCILE = "reconcile"  # The look-up that can confirm an unknown outcome.


class ToolCall(Timestamped):
    """One call that an agent asked for. The call's id is also the idempotency key that it is sent with."""

    read_on_demand = ()

    id = IdField("call", primary_key=True)
    run = TenantKey(Run)
    step = models.PositiveIntegerField()
    position = models.PositiveIntegerField()  # The call's number in its run, from 1.
    external_id = models.TextField()
    tool_name = models.TextField()
    tool = TenantKey(Tool, null=True)
    tool_version = TenantKey(ToolVersion, null=True)
    is_control = models.BooleanField(default=False)  # Steers the run, as `finish` does. Not audited or listed.
    companion_of = TenantKey("self", null=True, related_name="companion_rows")
    purpose = models.TextField(choices=Purpose, null=True)
    undoes = TenantKey("self", null=True)
    arguments = JSONTextField()
    original_arguments = JSONTextField(null=True)  # The model's arguments, if a reviewer has edited them.
    bound = ArrayField(models.TextField(), default=list)  # The arguments that the grant set.
    origins = models.JSONField(null=True)  # Where each argument came from, if the gate or a reviewer needed to know.
    sent_files = models.JSONField(default=list)  # Copies of the files that `file_arguments` named.
    fingerprint = models.TextField()  # A digest of the tool, arguments and files, which identical calls share.
    original_fingerprint = models.TextField(null=True)  # That of the caller's request, if `fingerprint` differs.

    # For an outside agent's call.
    rationale = models.TextField(null=True)
    is_collected = models.BooleanField(default=False)  # The caller has been given the final result.
    joined_sessions = ArrayField(models.TextField(), default=list)  # Digests of the other sessions that joined it.
    is_remembered = models.BooleanField(default=False)  # A later identical call must take this call into account.

    status = models.TextField(choices=CallStatus, default=CallStatus.PENDING)
    gate = models.TextField(null=True)  # The latest verdict.
    rule = models.JSONField(null=True)  # The rule that decided the verdict.
    rules = models.JSONField(default=list)  # Every rule that applied.
    confirmation = models.PositiveSmallIntegerField(null=True)  # The index of its entry in `run.confirmed`.
    approval_id = IdField[str | None]("apr", null=True)
    approved_gate = models.TextField(default="allow")  # The strictest gate that people have approved.
    approved_votes = models.JSONField(default=dict)  # The number of approvals from each reviewer group.
    shown_preview_id = IdField[str | None]("call", null=True)  # The preview that the reviewer was shown.

    grant_id = IdField[str | None]("grant", null=True)  # The grant under which the call was last sent.
    grant_version = models.PositiveIntegerField(default=1)
    attempts = models.PositiveIntegerField(default=0)
    writes = models.BooleanField(default=True)
    safe_to_retry = models.BooleanField(default=False)
    has_uncertain_attempt = models.BooleanField(default=False)  # An attempt that is over may have taken effect.
    may_have_executed = models.BooleanField(default=False)  # A reversible write got an inconclusive error.
    started_at = models.DateTimeField(null=True)  # The start of the latest attempt.
    awaits_run_id = IdField[str | None]("run", null=True)  # The verifier's run, or a run whose result it wants.
    verification = models.JSONField(null=True)  # The verifier's `rule`, and the fingerprint that it checked.
    diverged = models.BooleanField(default=False)  # A trial's script has no result for the call.
    retry_at = models.DateTimeField(null=True)
    retries = models.JSONField(default=dict)  # The number of retries for each cause.
    # When to stop waiting for a claimant, or for the result of an attempt that no worker's lease covers.
    deadline_at = models.DateTimeField(null=True)
    # Set while the call waits for its run's user to connect an account, and until when it waits.
    awaits_connection_id = IdField[str | None]("conn", null=True)
    connect_by = models.DateTimeField(null=True)
    claimed_by = models.TextField(null=True)  # The service or the outside agent that made the latest attempt.
    claim_key = models.TextField(null=True)  # A digest of that claim's Idempotency-Key.
    callback_digests = ArrayField(models.TextField(), default=list)  # Of the tokens in the call's callback URLs.

    note = models.TextField(default="")  # What the platform tells the model.
    result = models.TextField(null=True)  # The tool's response, which is final once the call is settled.
    result_files = models.JSONField(default=list)  # Files for a result that is too long or is not text.
    http_status = models.PositiveSmallIntegerField(null=True)
    response_headers = models.JSONField(default=dict)  # Those that the caller may need, by their lower-case names.
    resolved_by = TenantKey(Member, null=True)
    conflict = JSONTextField(null=True)  # A late answer that contradicts `status`.
    is_reusable = models.BooleanField(default=False)  # The result may answer an identical read.
    cached_from_id = IdField[str | None]("call", null=True)
    settled_at = models.DateTimeField(null=True)
    assignee = TenantKey(Member, null=True)  # Who has claimed its unknown outcome in the inbox.
    handled_at = models.DateTimeField(null=True)  # When a person took its unknown outcome off the inbox.

    class Meta:
        indexes = [
            models.Index(
                fields=["fingerprint", "started_at"], condition=models.Q(is_reusable=True), name="calls_cached"
            ),
            models.Index(
                fields=["fingerprint", "created_at"], condition=models.Q(companion_of=None), name="calls_identical"
            ),
            models.Index(fields=["fingerprint"], condition=models.Q(is_remembered=True), name="calls_remembered"),
            make_partial_index("calls_changed", where_set="original_fingerprint"),
            make_partial_index("calls_awaiting_connection", where_set="awaits_connection_id"),
            make_partial_index("calls_by_deadline", where_set="deadline_at"),
            models.Index(fields=["tool", "id"], condition=OFFERED, name="calls_offered"),
            make_partial_index("companions", where_set="companion_of"),
            make_partial_index("calls_undoing", where_set="undoes"),
            models.Index(fields=["tenant_id"], condition=models.Q(status="outcome_unknown"), name="calls_unknown"),
            models.Index(fields=["tenant_id", "settled_at"], condition=models.Q(status="denied"), name="calls_denied"),
        ]
        constraints = [
            models.UniqueConstraint(fields=["run", "step", "position"], name="one_call_a_position"),
            Immutable(name="calls_keep_their_tool", fields=["run", "tool", "tool_version", "external_id"]),
        ]

    @property
    def version(self) -> ToolVersion:
        """`tool_version`, for a call that is known to have a tool."""
        assert self.tool_version
        return self.tool_version

    @cached_property
    def companions(self) -> list["ToolCall"]:
        return sorted(self.companion_rows.all(), key=lambda companion: companion.position)

    @property
    def is_offered(self) -> bool:
        """Whether the gate has cleared this call to a `client` tool, and it waits for a claimant."""
        return self.status == CallStatus.PENDING and self.deadline_at is not None

    @property
    def is_with_tool(self) -> bool:
        """Whether the call waits for a claimant or for its result."""
        return self.status == CallStatus.EXECUTING or self.is_offered

    @property
    def unbound_arguments(self) -> dict[str, Any]:
        """The arguments that the grant did not set, which are the only ones that a model may see."""
        return {name: value for name, value in self.arguments.items() if name not in self.bound}

    @property
    def may_have_happened(self) -> bool:
        """Whether the call has had, or may yet have, its effect. MAY_HAVE_HAPPENED is the same test as a filter."""
        return self.status in (*UNSETTLED, CallStatus.SUCCEEDED) or self.may_have_executed or bool(self.conflict)

    @property
    def may_have_earlier_effect(self) -> bool:
        """Whether an earlier attempt at this call may have had its effect."""
        return self.has_uncertain_attempt or self.may_have_executed

    def find_connection_wait(self) -> "ToolCall | None":
        """Return the call or its preview, if either waits for the run's user to connect an account."""
        return next((one for one in (self, *self.companions) if one.awaits_connection_id), None)

    def find_companion(self, purpose: Purpose) -> "ToolCall | None":
        """Return the call's latest companion with this purpose."""
        return next((companion for companion in reversed(self.companions) if companion.purpose == purpose), None)
