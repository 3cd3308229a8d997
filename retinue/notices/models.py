"""Webhooks, and the deliveries of events to webhooks and by email."""

from datetime import datetime

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from retinue.audit.models import Event
from retinue.core.fields import IdField, TenantKey
from retinue.core.models import Resource, TenantModel, make_partial_index


class Format(models.TextChoices):
    STANDARD = "standard"  # Signed events.
    SLACK = "slack"  # Notices as plain text.


class Webhook(Resource):
    recorded = ("format", "url", "events", "groups", "enabled")

    id = IdField("hook", primary_key=True)
    format = models.TextField(choices=Format, default=Format.STANDARD)
    url = models.TextField()  # The URL. For a chat webhook only the origin, because its URL is a secret.
    ciphertext = models.TextField()  # The signing secrets, as `core/signing.py` keeps them, or the chat's URL.
    events = ArrayField(models.TextField(), default=list)
    groups = ArrayField(models.TextField(), default=list)
    enabled = models.BooleanField(default=True)
    disabled_reason = models.TextField(null=True)  # The reason, if Retinue and not an admin disabled the webhook.
    throttled_until = models.DateTimeField(null=True)  # The end of a wait that the receiver asked for.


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
