"""Approvals, and the decisions that reviewers make on them."""

import hashlib
from datetime import datetime, timedelta
from functools import cached_property

from django.contrib.postgres.fields import ArrayField
from django.db import models

from retinue.agents.models import Agent
from retinue.core.actors import ANY_REVIEWER
from retinue.core.constraints import Immutable
from retinue.core.fields import IdField, JSONTextField, TenantKey
from retinue.core.models import Timestamped, make_partial_index
from retinue.core.scope import database_now
from retinue.gate.reviewers import Reviewers
from retinue.platform.models import Member
from retinue.runs.models import Message, Run, ToolCall
from retinue.tools.models import ToolVersion


class ApprovalStatus(models.TextChoices):
    PENDING = "pending"
    APPROVED = "approved"
    REJECTED = "rejected"
    EXPIRED = "expired"
    CANCELLED = "cancelled"
    SUPERSEDED = "superseded"


def _any_reviewer() -> list[str]:
    return [ANY_REVIEWER]


class Approval(Timestamped):
    """A request for people to approve one call. It covers that tool version with those arguments, once."""

    read_on_demand = ()

    id = IdField("apr", primary_key=True)
    run = TenantKey(Run, db_index=True)
    agent = TenantKey(Agent)
    tool_call = TenantKey(ToolCall)
    tool_version = TenantKey(ToolVersion)
    arguments = JSONTextField()
    origins = models.JSONField(null=True)  # None if the approval is older than origins.
    files = models.JSONField(default=list)
    summary = models.TextField()
    rationale = models.TextField(null=True)
    preview = JSONTextField(null=True)
    gate = models.TextField()
    rule = models.JSONField()
    rules = models.JSONField(default=list)
    risk = models.TextField()
    side_effects = models.JSONField()
    votes_needed = models.PositiveSmallIntegerField(default=1)
    reviewers = models.JSONField(default=list)  # The requirements of the matching policies, all to be met.
    groups = ArrayField(models.TextField(), default=_any_reviewer)  # The groups whose members may vote now.
    escalates_at = models.DateTimeField(null=True)
    claimed_by = TenantKey(Member, null=True)
    claimed_until = models.DateTimeField(null=True)
    expires_at = models.DateTimeField()

    status = models.TextField(choices=ApprovalStatus, default=ApprovalStatus.PENDING)
    superseded_by = TenantKey("self", null=True)
    closed_at = models.DateTimeField(null=True)
    # The people who approved the call, and have not yet seen that it was not carried out.
    unaware_approvers = ArrayField(models.TextField(), null=True)

    class Meta:
        indexes = [
            models.Index(fields=["tenant_id", "status", "id"], name="approvals_by_status"),
            models.Index(fields=["expires_at"], condition=models.Q(status="pending"), name="approvals_to_expire"),
            models.Index(fields=["escalates_at"], condition=models.Q(status="pending"), name="approvals_to_escalate"),
            make_partial_index("approvals_superseded", where_set="superseded_by"),
            models.Index(fields=["tool_call"], name="approvals_of_a_call"),
            make_partial_index("approvals_not_done", where_set="unaware_approvers", fields=["tenant_id"]),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["tool_call"], condition=models.Q(status="pending"), name="one_open_approval_a_call"
            ),
            Immutable(
                name="approvals_never_change_under_their_reader",
                fields=["tool_call", "tool_version", "arguments", "summary", "rationale", "preview", "gate"],
            ),
            Immutable(name="approvals_keep_their_files", fields=["files"]),
        ]

    @cached_property
    def votes(self) -> list["Decision"]:
        """The decisions that have not been withdrawn, oldest first."""
        return sorted((one for one in self.decisions.all() if not one.withdrawn_at), key=lambda one: one.id)

    @property
    def claimant_id(self) -> str | None:
        is_pending = self.status == ApprovalStatus.PENDING
        return self.claimed_by_id if is_pending and self.claimed_until and self.claimed_until > database_now() else None

    @property
    def claimant_name(self) -> str | None:
        return self.claimed_by.label if self.claimant_id and self.claimed_by else None

    @property
    def messages(self) -> list[Message]:
        """Return the messages sent to the approval's run, or to its root run, before the approval was closed."""
        every = [message for run in (self.run, self.run.root) if run for message in run.messages.all()]
        sent = [message for message in every if not self.closed_at or message.created_at <= self.closed_at]
        return sorted((one for one in sent if one.kind != Message.Kind.ANSWER), key=lambda message: message.id)

    @property
    def revision(self) -> str:
        """Return a digest of the messages, which are all that can change and sway a reviewer while the call waits."""
        return hashlib.sha256(" ".join([self.id, *(one.id for one in self.messages)]).encode()).hexdigest()[:16]

    def get_escalation_time(self, wanted: Reviewers) -> datetime | None:
        if wanted.get("escalated") or "escalate_to" not in wanted:
            return None
        return self.created_at + timedelta(seconds=wanted["escalate_after_seconds"])

    def route(self) -> None:
        """Derive `groups` and `escalates_at`, which queries need, from `reviewers`."""
        escalated_to = [wanted["escalate_to"] for wanted in self.reviewers if wanted.get("escalated")]
        asked = [*reversed(escalated_to), *(wanted["group"] for wanted in self.reviewers)]
        self.groups = list(dict.fromkeys(asked)) or _any_reviewer()
        self.escalates_at = min(filter(None, map(self.get_escalation_time, self.reviewers)), default=None)


class Decision(Timestamped):
    """One person's vote."""

    APPROVE, REJECT = "approve", "reject"

    keyed_by_tenant = False
    read_on_demand = ()

    id = IdField("dec", primary_key=True)
    approval = TenantKey(Approval, related_name="decisions")
    member = TenantKey(Member)
    groups = ArrayField(models.TextField(), default=list)  # The voter's groups at the time of the vote.
    relayed_by = TenantKey(Member, null=True)
    decision = models.TextField()  # `approve` or `reject`.
    arguments = JSONTextField(null=True)  # The new arguments, if the voter edited the call.
    reason = models.TextField(null=True)  # The reason for a rejection, which the model reads.
    note = models.TextField(null=True)  # A note for the record, which the model does not see.
    withdrawn_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["approval"], name="decisions_of_an_approval"),
            models.Index(fields=["member", "approval"], name="decisions_of_a_member"),
        ]
        constraints = [
            Immutable(
                name="decisions_keep_their_content",
                fields="approval member groups relayed_by decision arguments reason note created_at".split(),  # noqa: SIM905
            ),
            models.UniqueConstraint(
                fields=["approval", "member"], condition=models.Q(withdrawn_at=None), name="one_standing_vote_a_person"
            ),
        ]
