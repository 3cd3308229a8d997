"""The URL at which Slack's requests arrive, and the routes that link Slack users to members."""

from contextlib import suppress
from typing import Any

from django.db.models import QuerySet
from django_filters.rest_framework import CharFilter, FilterSet
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.core.actors import READING_ROLES, Actor, Role
from retinue.core.api.serializers import StrictSerializer, as_id_field
from retinue.core.api.views import ApiView, RecordView, post_action
from retinue.core.errors import NotFound
from retinue.core.ids import parse_id
from retinue.core.models import LIVE
from retinue.core.scope import tenant_scope
from retinue.core.telemetry import logs
from retinue.notices.models import Format, SlackLink, Webhook
from retinue.notices.slack import interactions, links, messages
from retinue.notices.slack.client import SlackClient, read_secrets
from retinue.platform import admission, keys
from retinue.platform.models import Tenant
from retinue.triggers.events import parse_body
from retinue.triggers.signatures import KINDS, BadSignature, Received

SLACK = "slack"


class SlackLinkSerializer(StrictSerializer):
    id = serializers.CharField()
    member = as_id_field("api_key.member_id", help_text="The id of the member as whom the Slack user decides.")
    api_key = as_id_field(
        "api_key_id", help_text="The id of the key that the audit log shows for decisions that were made in Slack."
    )
    team = serializers.CharField(help_text="Slack's id for the user's workspace.")
    user = serializers.CharField(help_text="Slack's id for the user.")
    user_name = serializers.CharField(help_text="The user's name in Slack when the link was made.")
    created_at = serializers.DateTimeField(source="api_key.created_at")


class SlackCodeSerializer(StrictSerializer):
    command = serializers.CharField(
        required=False, help_text="The command to send in Slack, with the code. It is shown only in this response."
    )
    expires_at = serializers.DateTimeField()


class SlackLinkFilters(FilterSet):
    member = CharFilter("api_key__member_id", help_text="Only the links of the member with this id.")


class SlackLinkView(RecordView[SlackLink]):
    """A Slack link lets one Slack user approve and reject as one member. An admin sees every member's link."""

    roles = {
        **dict.fromkeys(["list", "retrieve", "destroy"], READING_ROLES),
        "code": {Role.REVIEWER, Role.INTEGRATOR},
    }
    descriptions = {"destroy": "Delete a Slack link. The Slack user can no longer decide."}
    secret_fields = ["command"]
    queryset = SlackLink.objects.none()
    serializer_class = SlackLinkSerializer
    filterset_class = SlackLinkFilters

    def get_queryset(self) -> QuerySet[SlackLink]:
        return links.find_links().filter(api_key__in=keys.find_visible_keys(self.actor)).select_related("api_key")

    @post_action(None, responses={201: SlackCodeSerializer}, detail=False)
    def code(self, request: Request) -> Response:
        """Get a command that links your Slack user to you. Send the command in Slack within ten minutes.

        Whoever sends the command can decide as you, so give it to nobody. The link ends with your API keys, such as
        when your password changes. This requires a key with all of your roles, every agent and no expiry.
        """
        self.body(StrictSerializer)
        code, expires_at = links.create_code(actor=self.actor)
        return Response(SlackCodeSerializer({"command": f"/retinue link {code}", "expires_at": expires_at}).data, 201)

    def destroy(self, request: Request, id: str) -> Response:
        links.remove_link(self.get_object(), actor=self.actor)
        return Response(status=204)


class SlackAuthentication(BaseAuthentication):
    """Checks Slack's signature against each of the tenant's Slack apps, before the body is parsed or counted."""

    def authenticate(self, request: Request) -> tuple[SlackClient, Actor]:
        view: Any = (request.parser_context or {})["view"]
        if not parse_id(tenant_id := view.kwargs["address"], "ten"):
            raise NotFound("Slack app")
        view.enter(tenant_scope(tenant_id))
        tenant = Tenant.objects.filter(deleted_at=None).first()
        apps = list(Webhook.objects.filter(LIVE, format=Format.SLACK_APP, enabled=True).order_by("id"))
        if not (tenant and apps):
            raise NotFound("Slack app")
        logs.add_context(tenant_id=tenant_id)
        received = Received(request.headers, request._request.body)
        for app in apps:
            if secrets := read_secrets(app):
                with suppress(BadSignature):
                    KINDS["slack"].check(received, secrets.signing_secret, {})
                    admission.admit(tenant, "slack")
                    return SlackClient(app.url, secrets, tenant.networks), Actor(app.id, frozenset({SLACK}))
        raise AuthenticationFailed("Slack's signature is missing, wrong, or more than 5 minutes old.", "bad_signature")

    def authenticate_header(self, request: Request) -> str:
        return "Signature"


class _SlackObject(serializers.Serializer[Any]):  # Slack's requests have many more fields than Retinue reads.
    id = serializers.CharField(max_length=100)
    team_id = serializers.CharField(max_length=100, required=False)


class _Button(serializers.Serializer[Any]):
    action_id = serializers.ChoiceField([messages.APPROVE, messages.REJECT])
    value = serializers.CharField(max_length=100)


class _Press(serializers.Serializer[Any]):
    type = serializers.ChoiceField(["block_actions"])
    user = _SlackObject()
    team = _SlackObject()
    channel = _SlackObject()
    actions = serializers.ListField(child=_Button(), min_length=1, max_length=1)


class _Command(serializers.Serializer[Any]):
    team_id = serializers.CharField(max_length=100)
    user_id = serializers.CharField(max_length=100)
    user_name = serializers.CharField(max_length=100)
    text = serializers.CharField(allow_blank=True)


class SlackAnswerSerializer(StrictSerializer):
    text = serializers.CharField(required=False, help_text="For a command, the answer that only its sender sees.")


class SlackRequestView(ApiView[Webhook]):
    roles = {"receive": {SLACK}}
    authentication_classes = [SlackAuthentication]
    takes_bytes = replays_itself = ["receive"]

    @extend_schema(request={"application/octet-stream": OpenApiTypes.BINARY}, responses=SlackAnswerSerializer, auth=[])
    def receive(self, request: Request, address: str) -> Response:
        """Receive a press of a button, or a slash command, from Slack. This is a `slack_app` webhook's `request_url`.

        The request needs Slack's signature, and no key. A request that has arrived before gets a 200, and does nothing.
        """
        body = parse_body(request._request.body)
        if interactions.is_replay(request.headers["X-Slack-Signature"]) or (
            isinstance(body, dict) and "ssl_check" in body
        ):
            return Response({})
        serializer = (_Command if isinstance(body, dict) and "command" in body else _Press)(data=body)
        serializer.is_valid(raise_exception=True)
        if isinstance(serializer, _Command):
            return Response({"text": messages.escape(interactions.answer_command(serializer.validated_data))})
        client: Any = request.user
        interactions.handle_press(serializer.validated_data, client)
        return Response({})
