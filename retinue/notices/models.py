from datetime import datetime

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from retinue.audit.models import Event
from retinue.core.fields import IdField, TenantKey
from retinue.core.models import Resource, TenantModel


class Format(models.TextChoices):
    STANDARD = "standard"  # Events, signed.
    SLACK = "slack"  # Notices, as text.


class Webhook(Resource):
    recorded = ("format", "url", "events", "groups", "enabled")

    id = IdField("hook", primary_key=True)
    format = models.TextField(choices=Format, default=Format.STANDARD)
    url = models.TextField()  # A chat's URL is its secret, so only its origin stands here.
    ciphertext = models.TextField()  # The signing secret, or the chat's URL.
    events = ArrayField(models.TextField(), default=list)
    groups = ArrayField(models.TextField(), default=list)
    enabled = models.BooleanField(default=True)
    disabled_reason = models.TextField(null=True)  # Set when Retinue, and not an admin, disabled it.
    throttled_until = models.DateTimeField(null=True)  # Its receiver asked for no requests until then.


class DeliveryStatus(models.TextChoices):
    PENDING = "pending"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    SKIPPED = "skipped"


class Delivery(TenantModel):
    """That an event is to be sent somewhere. It holds none of the content, which is read at each attempt."""

    id = IdField("dlv", primary_key=True)
    webhook = TenantKey(Webhook, null=True)  # None for a notice by email.
    event = TenantKey(Event)
    status = models.TextField(choices=DeliveryStatus, default=DeliveryStatus.PENDING)
    attempts = models.JSONField(default=list)
    tries = models.PositiveSmallIntegerField(default=0)  # Attempts begun. Only the latest may conclude it.
    due_at = models.DateTimeField(null=True)  # While an attempt is under way, when it counts as lost.
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        verbose_name_plural = "deliveries"
        indexes = [
            models.Index(
                fields=["webhook", "due_at", "id"], condition=models.Q(due_at__isnull=False), name="deliveries_due"
            )
        ]

    @property
    def next_attempt_at(self) -> datetime | None:
        throttled_until = self.webhook.throttled_until if self.webhook else None
        return self.due_at and max(self.due_at, throttled_until or self.due_at)
