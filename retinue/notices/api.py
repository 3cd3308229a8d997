"""Routes for webhooks and their deliveries."""

from typing import Any

import django_filters
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.audit import event_types
from retinue.core.actors import Role
from retinue.core.api.filters import PeriodFilters, ResourceFilters
from retinue.core.api.rotation import RotatedSerializer, RotationSerializer
from retinue.core.api.serializers import Group, ResourceSerializer, StrictSerializer, as_id_field
from retinue.core.api.views import RecordView, ResourceView, make_roles, post_action
from retinue.notices import webhooks
from retinue.notices.models import Delivery, DeliveryStatus, Format, Webhook


class EventPattern(serializers.RegexField):
    def __init__(self) -> None:
        message = "Give a type such as `run.completed`, a family such as `approval.*`, or `*`."
        super().__init__(r"^(\*|[a-z_]+\.(\*|[a-z_]+))$", max_length=100, error_messages={"invalid": message})

    def run_validation(self, data: Any = serializers.empty) -> Any:
        if problem := event_types.find_problem(pattern := super().run_validation(data)):
            raise serializers.ValidationError(problem)
        return pattern


class WebhookChangeSerializer(ResourceSerializer):
    url = serializers.CharField(
        max_length=2000,
        help_text="The URL to post to. A `slack` URL is stored encrypted, and responses show only its origin.",
    )
    events = serializers.ListField(
        child=EventPattern(),
        max_length=100,
        required=False,
        help_text='The event types to send, such as `["run.completed", "approval.*"]`, or `["*"]` for all. '
        "Required for a `standard` webhook, and not allowed for `slack`.",
    )
    groups = serializers.ListField(
        child=Group(),
        max_length=100,
        required=False,
        help_text="For a `slack` webhook, send only the notices for these groups. An empty list sends all notices.",
    )
    enabled = serializers.BooleanField(
        required=False,
        help_text="While false, nothing is queued or sent. Deliveries that were already queued are sent when the "
        "webhook is enabled again.",
    )
    disabled_reason = serializers.CharField(
        read_only=True,
        allow_null=True,
        help_text="Why Retinue disabled this webhook, if it did. A 410 response disables a webhook.",
    )


class WebhookSerializer(WebhookChangeSerializer):
    format = serializers.ChoiceField(
        Format.values,
        required=False,
        help_text="`standard` (the default) posts signed audit events. `slack` posts a notice to a Slack-style "
        "incoming webhook when an inbox item waits for a person.",
    )


class NewWebhookSerializer(WebhookSerializer):
    secret = serializers.CharField(
        required=False,
        allow_null=True,
        help_text="The signing secret of a `standard` webhook. It is shown only once.",
    )


class AttemptSerializer(StrictSerializer):
    at = serializers.DateTimeField(help_text="When the attempt was made.")
    http_status = serializers.IntegerField(
        allow_null=True, help_text="The HTTP status of the receiver's response, if there was one."
    )
    error = serializers.CharField(
        allow_null=True, help_text="Why the attempt failed or was skipped. Null if it succeeded."
    )


class DeliverySerializer(StrictSerializer):
    id = serializers.CharField()
    webhook = as_id_field("webhook_id", allow_null=True, help_text="The webhook's id, or null for an email notice.")
    event = as_id_field("event_id", help_text="The event's id, which is also sent in the `webhook-id` header.")
    event_type = as_id_field("event.type")
    status = serializers.ChoiceField(
        DeliveryStatus.values,
        help_text="`pending` until the delivery succeeds or runs out of attempts. `skipped` means that there was "
        "no need to send, for example because the inbox item was already handled.",
    )
    attempts = AttemptSerializer(many=True, help_text="The last 20 attempts.")
    next_attempt_at = serializers.DateTimeField(
        allow_null=True, help_text="When the next attempt is due, if there will be one."
    )
    created_at = serializers.DateTimeField()


class WebhookFilters(ResourceFilters):
    name = None  # type: ignore[assignment]
    format = django_filters.ChoiceFilter(choices=Format.choices, help_text="Only webhooks with this format.")


class DeliveryFilters(PeriodFilters):
    webhook = django_filters.CharFilter("webhook_id", help_text="Only deliveries to the webhook with this id.")
    event = django_filters.CharFilter("event_id", help_text="Only deliveries of the event with this id.")
    status = django_filters.ChoiceFilter(choices=DeliveryStatus.choices, help_text="Only deliveries with this status.")


class WebhookView(ResourceView[Webhook]):
    """A webhook receives audit events, or chat notices about inbox items."""

    roles = {**make_roles(write={Role.ADMIN}), "rotate_secret": {Role.ADMIN}}
    descriptions = {
        "destroy": "Delete a webhook. Its pending deliveries are skipped.",
    }
    secret_fields = ["secret"]
    queryset = Webhook.objects.all()
    serializer_class = WebhookSerializer
    patch_serializer_class = WebhookChangeSerializer
    filterset_class = WebhookFilters
    update_service = webhooks.update_webhook
    delete_service = webhooks.delete_webhook

    @extend_schema(responses={201: NewWebhookSerializer})
    def create(self, request: Request, **_: str) -> Response:
        """Create a webhook that receives audit events or chat notices. A tenant can have 20 webhooks.

        Each matching event is posted after it is sealed, as a `TypedEvent` with its run's `metadata` and `thread`, and
        is signed according to Standard Webhooks. Events of eval trials are not posted. Delivery is at least once and
        in no guaranteed order: use `webhook-id` to drop duplicates, and `sequence` to order a run's events.

        A delivery that gets no 2xx response within 15 seconds is retried, for ten attempts over about a day. A
        failure with `Retry-After` delays all of the webhook's deliveries for that long, up to an hour. A 429
        without `Retry-After` delays them until the refused delivery's next attempt. A 410 disables the webhook.
        """
        webhook, secret = webhooks.create_webhook(actor=self.actor, **self.body(WebhookSerializer))
        return self.reply(webhook, 201, secret=secret)

    @post_action(RotationSerializer, responses=RotatedSerializer, url_path="rotate-secret")
    def rotate_secret(self, request: Request, id: str) -> Response:
        """Give a webhook a new signing secret. During the overlap, each delivery has a signature for each secret."""
        rotated = webhooks.rotate_secret(self.get_object(), actor=self.actor, **self.body(RotationSerializer))
        return Response(RotatedSerializer(rotated).data)


class DeliveryView(RecordView[Delivery]):
    """A delivery is one event or notice for a webhook or for email. Deliveries are kept for 30 days."""

    roles = {"list": {Role.ADMIN, Role.AUDITOR}, "retrieve": {Role.ADMIN, Role.AUDITOR}, "redeliver": {Role.ADMIN}}
    queryset = Delivery.objects.select_related("event", "webhook")
    serializer_class = DeliverySerializer
    filterset_class = DeliveryFilters

    @post_action(None)
    def redeliver(self, request: Request, id: str) -> Response:
        """Send a delivery again now, with the same `webhook-id` and a full set of retries."""
        return self.call_service(webhooks.redeliver)
