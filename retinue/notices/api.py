"""Routes for webhooks and their deliveries."""

import difflib
import fnmatch
from typing import Any

import django_filters
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.audit.event_types import EVENT_TYPES
from retinue.core.actors import Role
from retinue.core.api.filters import PeriodFilters, ResourceFilters
from retinue.core.api.serializers import Group, ResourceSerializer, StrictSerializer, as_id_field
from retinue.core.api.views import RecordView, ResourceView, make_roles, post_action
from retinue.notices import webhooks
from retinue.notices.models import Delivery, DeliveryStatus, Format, Webhook


class EventPattern(serializers.RegexField):
    def __init__(self) -> None:
        message = "Give a type such as `run.completed`, a family such as `approval.*`, or `*`."
        super().__init__(r"^(\*|[a-z_]+\.(\*|[a-z_]+))$", max_length=100, error_messages={"invalid": message})

    def run_validation(self, data: Any = serializers.empty) -> Any:
        if not fnmatch.filter(EVENT_TYPES, pattern := super().run_validation(data)):
            nearest = " or ".join(difflib.get_close_matches(pattern, EVENT_TYPES, n=2, cutoff=0))
            raise serializers.ValidationError(f"No event has such a type. The nearest are {nearest}.")
        return pattern


class WebhookChangeSerializer(ResourceSerializer):
    url = serializers.CharField(max_length=2000, help_text="For `slack`, only its origin is ever shown.")
    events = serializers.ListField(child=EventPattern(), max_length=100, required=False, help_text="For `standard`.")
    groups = serializers.ListField(
        child=Group(), max_length=100, required=False, help_text="For `slack`: only notices for these groups."
    )
    enabled = serializers.BooleanField(
        required=False, help_text="While false, no new event is queued and none is sent."
    )
    disabled_reason = serializers.CharField(
        read_only=True, allow_null=True, help_text="Why Retinue disabled this webhook, if it did."
    )


class WebhookSerializer(WebhookChangeSerializer):
    format = serializers.ChoiceField(
        Format.values,
        required=False,
        help_text="`standard` (the default) gets signed events. `slack` gets notices of what waits for a person.",
    )


class NewWebhookSerializer(WebhookSerializer):
    secret = serializers.CharField(required=False, allow_null=True, help_text="For `standard`. Shown once.")


class AttemptSerializer(StrictSerializer):
    at = serializers.DateTimeField()
    http_status = serializers.IntegerField(allow_null=True)
    error = serializers.CharField(allow_null=True)


class DeliverySerializer(StrictSerializer):
    id = serializers.CharField()
    webhook = as_id_field("webhook_id", allow_null=True, help_text="Null for a notice by email.")
    event = as_id_field("event_id", help_text="Also the `webhook-id` header.")
    event_type = as_id_field("event.type")
    status = serializers.ChoiceField(DeliveryStatus.values)
    attempts = AttemptSerializer(many=True, help_text="The last 20.")
    next_attempt_at = serializers.DateTimeField(allow_null=True)
    created_at = serializers.DateTimeField()


class WebhookFilters(ResourceFilters):
    name = None  # type: ignore[assignment]
    format = django_filters.ChoiceFilter(choices=Format.choices)


class DeliveryFilters(PeriodFilters):
    webhook = django_filters.CharFilter("webhook_id")
    event = django_filters.CharFilter("event_id")
    status = django_filters.ChoiceFilter(choices=DeliveryStatus.choices)


class WebhookView(ResourceView[Webhook]):
    """Where events and notices are sent, at least once each."""

    roles = make_roles(write={Role.ADMIN})
    secret_fields = ["secret"]
    queryset = Webhook.objects.all()
    serializer_class = WebhookSerializer
    patch_serializer_class = WebhookChangeSerializer
    filterset_class = WebhookFilters
    update_service = webhooks.update_webhook
    delete_service = webhooks.delete_webhook

    @extend_schema(responses={201: NewWebhookSerializer})
    def create(self, request: Request, **_: str) -> Response:
        webhook, secret = webhooks.create_webhook(actor=self.actor, **self.body(WebhookSerializer))
        return self.reply(webhook, 201, secret=secret)


class DeliveryView(RecordView[Delivery]):
    """What was sent to webhooks and by email in the last 30 days, and what is still due."""

    roles = {"list": {Role.ADMIN, Role.AUDITOR}, "retrieve": {Role.ADMIN, Role.AUDITOR}, "redeliver": {Role.ADMIN}}
    queryset = Delivery.objects.select_related("event", "webhook")
    serializer_class = DeliverySerializer
    filterset_class = DeliveryFilters

    @post_action(None)
    def redeliver(self, request: Request, id: str) -> Response:
        """Send it again now, under the same `webhook-id`."""
        return self.call_service(webhooks.redeliver)
