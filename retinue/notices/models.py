"""Webhooks, the deliveries of events to webhooks and by email, and what Retinue keeps about Slack."""

from datetime import datetime

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from retinue.approvals.models import Approval
from retinue.audit.models import Event
from retinue.core.fields import IdField, TenantKey
from retinue.core.models import Resource, TenantModel, make_partial_index
from retinue.platform.models import ApiKey


class Format(models.TextChoices):
    STANDARD = "standard"  # Signed events.
    SLACK = "slack"  # Notices as plain text.
    SLACK_APP = "slack_app"  # Notices from a Slack app, with buttons that decide an approval.


class Webhook(Resource):
    recorded = ("format", "url", "events", "groups", "enabled", "channel")

    id = IdField("hook", primary_key=True)
    format = models.TextField(choices=Format, default=Format.STANDARD)
    url = models.TextField()  # The URL. For a chat webhook only the origin, because its URL is a secret.
    # The signing secrets, as `core/signing.py` keeps them, or the chat's URL, or a Slack app's two secrets.
    ciphertext = models.TextField()
    channel = models.TextField(null=True)  # The channel in which a Slack app posts.
    events = ArrayField(models.TextField(), default=list)
    groups = ArrayField(models.TextField(), default=list)
    enabled = models.BooleanField(default=True)
    disabled_reason = models.TextField(null=True)  # The reason, if Retinue and not an admin disabled the webhook.
    throttled_until = models.DateTimeField(null=True)  # The end of a wait that the receiver asked for.
    last_error = models.TextField(null=True)  # Why the latest attempt failed, if it did.


class DeliveryStatus(models.TextChoices):
    PENDING = "pending"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    SKIPPED = "skipped"


class Delivery(TenantModel):
    """One event to send to one destination. The content is not stored here, but read at each attempt."""

    id = IdField("dlv", primary_key=True)
    webhook = TenantKey(Webhook, null=True)  # The destination, or None for a notice by email.
    event = TenantKey(Event)
    status = models.TextField(choices=DeliveryStatus, default=DeliveryStatus.PENDING)
    attempts = models.JSONField(default=list)
    tries = models.PositiveSmallIntegerField(default=0)  # The number of attempts begun.
    due_at = models.DateTimeField(null=True)  # The time of the next attempt, or when a running one counts as lost.
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        verbose_name_plural = "deliveries"
        indexes = [make_partial_index("deliveries_due", where_set="due_at", fields=["webhook", "due_at", "id"])]

    @property
    def next_attempt_at(self) -> datetime | None:
        throttled_until = self.webhook.throttled_until if self.webhook else None
        return self.due_at and max(self.due_at, throttled_until or self.due_at)

    @property
    def last_error(self) -> str | None:
        return self.attempts[-1]["error"] if self.attempts else None


class SlackMessage(TenantModel):
    """The message that a Slack app has posted about an approval."""

    keyed_by_tenant = False

    id = IdField("smsg", primary_key=True)
    approval = TenantKey(Approval)
    webhook = TenantKey(Webhook)
    channel = models.TextField()  # The channel's id, even if the webhook has the channel's name.
    ts = models.TextField()  # Slack's id for the message.
    digest = models.TextField()  # Of the content that the message has now.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["approval", "webhook"], name="one_message_an_approval")]


class SlackLink(TenantModel):
    """Lets a Slack user decide as a member. The user acts through an API key, so whatever ends a key ends the link."""

    keyed_by_tenant = False

    id = IdField("slink", primary_key=True)
    api_key = TenantKey(ApiKey, db_index=True)  # Until the code is used, the key or session that asked for the code.
    code_digest = models.TextField(null=True)
    code_expires_at = models.DateTimeField(null=True)
    team = models.TextField(null=True)  # Slack's ids for the workspace and the user.
    user = models.TextField(null=True)
    user_name = models.TextField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant_id", "team", "user"], name="one_link_a_slack_user")]
