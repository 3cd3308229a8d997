"""Routes for webhooks and their deliveries."""

from typing import Any

import django_filters
from django.conf import settings
from drf_spectacular.utils import extend_schema, extend_schema_field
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

_FAMILIES = {f"{kind.partition('.')[0]}.*" for kind in event_types.EVENT_TYPES}


@extend_schema_field({"type": "string", "x-choices": ["*", *sorted(_FAMILIES | event_types.EVENT_TYPES)]})
class EventPattern(serializers.RegexField):
    def __init__(self) -> None:
        message = "Give a type such as `run.completed`, a family such as `approval.*`, or `*`."
        super().__init__(r"^(\*|[a-z_]+\.(\*|[a-z_]+))$", max_length=100, error_messages={"invalid": message})

    def run_validation(self, data: Any = serializers.empty) -> Any:
        if problem := event_types.find_problem(pattern := super().run_validation(data)):
            raise serializers.ValidationError(problem)
        return pattern


def _make_secret_field(help_text: str) -> serializers.RegexField:
    invalid = {"invalid": "Copy the value from Slack. It has no spaces."}
    return serializers.RegexField(
        r"^[!-~]{8,500}$", required=False, write_only=True, error_messages=invalid, help_text=help_text
    )


class WebhookChangeSerializer(ResourceSerializer):
    url = serializers.CharField(
        max_length=2000,
        help_text="The URL to post to. A `slack` URL is stored encrypted, and responses show only its origin.",
    )
    events = serializers.ListField(
        child=EventPattern(),
        max_length=100,
        required=False,
        help_text="The events to send, such as `run.completed`. `approval.*` means every event about approvals, and "
        "`*` means all events. A `standard` webhook needs at least one, and a Slack webhook takes none.",
    )
    groups = serializers.ListField(
        child=Group(),
        max_length=100,
        required=False,
        help_text="For a Slack webhook, send only the notices for these groups. An empty list sends all notices.",
    )
    channel = serializers.RegexField(
        r"^#?[\w.-]{1,100}$",
        required=False,
        allow_null=True,
        error_messages={"invalid": "Give a channel's name, such as #refunds, or its id."},
        help_text="For a `slack_app`, the channel to post in, such as `#refunds`. Everyone there sees the requests.",
    )
    bot_token = _make_secret_field("For a `slack_app`, the Bot User OAuth Token, which starts with `xoxb-`.")
    signing_secret = _make_secret_field("For a `slack_app`, the Signing Secret from the app's Basic Information.")
    request_url = serializers.SerializerMethodField(
        help_text="For a `slack_app`, the URL to give Slack for Interactivity and for the command `/retinue`."
    )
    last_error = serializers.CharField(
        read_only=True, allow_null=True, help_text="Why the latest attempt to deliver failed, if it did."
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

    def get_request_url(self, webhook: Webhook) -> str | None:
        is_app = webhook.format == Format.SLACK_APP
        return f"{settings.RETINUE_PUBLIC_URL}/v1/slack/{webhook.tenant_id}" if is_app else None


class WebhookSerializer(WebhookChangeSerializer):
    format = serializers.ChoiceField(
        Format.values,
        required=False,
        help_text="`standard` (the default) posts signed audit events. `slack` posts a notice to a Slack-style "
        "incoming webhook when an inbox item waits for a person. `slack_app` posts the same "
        "notices as a Slack app, and gives an approval buttons to approve and reject it.",
    )


class WebhookCreationSerializer(WebhookSerializer):
    url = serializers.CharField(
        max_length=2000,
        required=False,
        help_text="The URL to post to. A `slack` URL is stored encrypted, and responses show only its origin. Leave "
        "this out for a `slack_app`, unless Slack's API is at another address for you, as for GovSlack.",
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
    last_error = serializers.CharField(
        allow_null=True, help_text="Why the latest attempt failed or was skipped, if it did not succeed."
    )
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

    @extend_schema(request=WebhookCreationSerializer, responses={201: NewWebhookSerializer})
    def create(self, request: Request, **_: str) -> Response:
        """Create a webhook that receives audit events or chat notices. A tenant can have 20 webhooks.

        Each matching event is posted after it is sealed, as a `TypedEvent` with its run's `metadata` and `thread`, and
        is signed according to Standard Webhooks. Events of eval trials are not posted. Delivery is at least once and
        in no guaranteed order: use `webhook-id` to drop duplicates, and `sequence` to order a run's events.

        A delivery that gets no 2xx response within 15 seconds is retried, for ten attempts over about a day. A
        failure with `Retry-After` delays all of the webhook's deliveries for that long, up to an hour. A 429
        without `Retry-After` delays them until the refused delivery's next attempt. A 410 disables the webhook.
        """
        webhook, secret = webhooks.create_webhook(actor=self.actor, **self.body(WebhookCreationSerializer))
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
