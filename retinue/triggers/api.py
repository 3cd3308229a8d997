"""Routes for triggers and their events, and the URL at which a trigger receives events."""

import re
from typing import Any

import django_filters
from django.conf import settings
from django.db.models import QuerySet
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.agents.models import Agent
from retinue.core.actors import Actor, Role
from retinue.core.api.filters import PeriodFilters, ReferenceFilter, ResourceFilters
from retinue.core.api.serializers import Expression, ResourceSerializer, Section, StrictSerializer, Title, as_id_field
from retinue.core.api.views import ApiView, NamedResourceView, RecordView, make_roles, post_action
from retinue.core.cel import EVENT_VARIABLES
from retinue.core.errors import NotFound
from retinue.core.models import LIVE
from retinue.core.scope import tenant_scope
from retinue.core.telemetry import logs
from retinue.platform import admission, credentials
from retinue.platform.models import Credential, Tenant
from retinue.triggers import events, services
from retinue.triggers.models import EventStatus, Trigger, TriggerEvent
from retinue.triggers.signatures import KINDS, BadSignature, Received

SENDER = "sender"


class VerifySerializer(Section):
    """How Retinue checks that a request comes from the sender. A request that fails the check gets a 401."""

    kind = serializers.ChoiceField(
        list(KINDS),
        help_text="How the sender signs. `standard` is Standard Webhooks, including Svix. `github` also fits Gitea and "
        "Forgejo. With `token`, the sender puts the secret itself in a header.",
    )
    credential = serializers.CharField(help_text="The id or name of the credential that holds the shared secret.")
    header = serializers.RegexField(
        r"^[A-Za-z0-9-]{1,100}$",
        required=False,
        allow_null=True,
        help_text="For `token`, the header that has the secret, such as `X-Gitlab-Token`. The default is "
        "`Authorization`, with or without `Bearer`.",
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if attrs.get("header") and attrs["kind"] != "token":
            raise serializers.ValidationError({"header": "Only the kind `token` takes a header."})
        return {name: value for name, value in attrs.items() if value is not None}


def _make_expression(help_text: str, result_type: type[bool] | None = None, **options: Any) -> Expression:
    return Expression(result_type, variables=EVENT_VARIABLES, help_text=help_text, **options)


class TriggerSerializer(ResourceSerializer):
    name = Title()
    agent = serializers.CharField(source="agent_id", help_text="The id or name of the agent to run.")
    verify = VerifySerializer()
    when = _make_expression(
        "A CEL condition over `event`, the request's body, such as `event.action == 'opened'`. An event is `ignored` "
        "unless the condition is true. Every expression here can also read `event_type`.",
        bool,
    )
    input = _make_expression(
        "A CEL expression for the run's input, such as `event.issue.body`. A value that is not text is given as JSON.",
        required=True,
    )
    thread = _make_expression(
        "A CEL expression for the run's `thread`, such as `'issue-' + string(event.issue.number)`. If the thread's "
        "last run has not ended, the event joins that run as a message."
    )
    user = _make_expression(
        "A CEL expression for the run's `user`, such as `event.sender.id`. The run can act in that user's connected "
        "accounts, so read a field that the sending system vouches for."
    )
    context: Any = _make_expression("A CEL expression for the run's `context`, such as `{'customer': event.user.id}`.")
    metadata = _make_expression("A CEL expression for the run's `metadata`, such as `{'issue': event.issue.number}`.")
    event_id_from = _make_expression(
        "A CEL expression for an event's id, which tells a redelivery from a new event. By default Retinue uses the "
        "id that the sender's `kind` defines, or else the whole body."
    )
    enabled = serializers.BooleanField(required=False, help_text="While false, every event is `ignored`.")
    url = serializers.SerializerMethodField(help_text="The URL that the sender posts its events to.")
    owner = as_id_field(
        "owner_id",
        help_text="The id of the member who counts as starting the runs: whoever last changed the trigger, other than "
        "to disable it. Events fail if the owner is removed, or is no longer an integrator or an admin. Nobody who "
        "has changed a trigger can `review` its runs' calls.",
    )

    def get_url(self, trigger: Trigger) -> str:
        return f"{settings.RETINUE_PUBLIC_URL}/v1/inbound/{trigger.tenant_id}.{trigger.id}"


class TriggerFilters(ResourceFilters):
    agent = ReferenceFilter(Agent)


class TriggerView(NamedResourceView[Trigger]):
    """A trigger starts a run, or sends a message to a thread, when another system posts a signed event to its `url`."""

    roles = make_roles(write=services.OWNER_ROLES, read={Role.AUDITOR})
    queryset = Trigger.objects.none()
    serializer_class = TriggerSerializer
    filterset_class = TriggerFilters
    create_service = services.create_trigger
    update_service = services.update_trigger
    delete_service = services.delete_trigger

    def get_queryset(self) -> QuerySet[Trigger]:
        return services.find_visible_triggers(self.actor)


class TriggerReceiptSerializer(StrictSerializer):
    id = serializers.CharField()
    status = serializers.ChoiceField(EventStatus.values, help_text="What came of the event.")
    reason = serializers.CharField(allow_null=True, help_text="Why the event was `ignored`, or has `failed`.")
    run = as_id_field("run_id", allow_null=True, help_text="The id of the run that the event started or joined.")
    deliveries = serializers.IntegerField(help_text="How many times the sender has delivered the event.")


class TriggerEventSerializer(TriggerReceiptSerializer):
    trigger = as_id_field("trigger_id")
    event_type = serializers.CharField(
        allow_null=True,
        help_text="For the kind `github` the header `X-GitHub-Event`, and for `token` the header `X-Gitlab-Event`. "
        "Otherwise the body's `type`. A signature covers neither header.",
    )
    created_at = serializers.DateTimeField()


class TriggerEventWithBodySerializer(TriggerEventSerializer):
    body = serializers.JSONField(allow_null=True, help_text="The event. Null once the event has reached a run.")


class TriggerEventFilters(PeriodFilters):
    trigger = ReferenceFilter(Trigger)
    status = django_filters.ChoiceFilter(choices=EventStatus.choices, help_text="Only events with this status.")
    run = django_filters.CharFilter("run_id", help_text="Only the events that reached the run with this id.")


class TriggerEventView(RecordView[TriggerEvent]):
    """A trigger event is an event that passed a trigger's signature check. An event that reached no run is kept for 7
    days, or for the tenant's `retention_days` if that is shorter.
    """

    roles = {**make_roles(write=services.OWNER_ROLES, read={Role.AUDITOR}), "retry": services.OWNER_ROLES}
    queryset = TriggerEvent.objects.none()
    serializer_class = TriggerEventWithBodySerializer
    filterset_class = TriggerEventFilters

    def get_queryset(self) -> QuerySet[TriggerEvent]:
        # A trigger can move to another agent. The event is the old agent's, and a retry would run the new agent.
        return TriggerEvent.objects.filter(*map(self.actor.match_allowed_agents, ["agent_id", "trigger__agent_id"]))

    @extend_schema(responses=TriggerEventSerializer(many=True))
    def list(self, request: Request, **_: str) -> Response:
        return self.page(self.get_queryset().defer("body"), TriggerEventSerializer)

    @post_action(None, responses=TriggerEventSerializer)
    def retry(self, request: Request, id: str) -> Response:
        """Try an `ignored` or `failed` event again, after you have changed its trigger."""
        event = self.get_object()
        self.body(StrictSerializer)
        events.retry(event, actor=self.actor)
        return Response(TriggerEventSerializer(event).data)


class SignatureAuthentication(BaseAuthentication):
    """Finds the trigger that the URL names, and checks the signature before the body is parsed or counted."""

    def authenticate(self, request: Request) -> tuple[Trigger, Actor]:
        view: Any = (request.parser_context or {})["view"]
        if not (ids := re.fullmatch(r"(ten_[0-9a-f]{32})\.(trig_[0-9a-f]{32})", view.kwargs["address"])):
            raise NotFound("trigger")
        view.enter(tenant_scope(ids[1]))
        tenant, trigger = (
            Tenant.objects.filter(deleted_at=None).first(),
            Trigger.objects.filter(LIVE, pk=ids[2]).first(),
        )
        if not (tenant and trigger):
            raise NotFound("trigger")
        logs.add_context(tenant_id=tenant.id)
        try:
            secret = credentials.reveal(Credential.objects.get(pk=trigger.verify["credential"]))
            KINDS[trigger.verify["kind"]].check(_read(request), secret, trigger.verify)
        except credentials.CredentialUnusable:
            raise AuthenticationFailed("The trigger's credential cannot be decrypted.", "bad_signature") from None
        except BadSignature as error:
            raise AuthenticationFailed(str(error), "bad_signature") from None
        admission.admit(tenant, "triggers")
        return trigger, Actor(trigger.id, frozenset({SENDER}))

    def authenticate_header(self, request: Request) -> str:
        return "Signature"


class InboundView(ApiView[TriggerEvent]):
    roles = {"receive": {SENDER}}
    authentication_classes = [SignatureAuthentication]
    takes_bytes = replays_itself = ["receive"]

    @extend_schema(
        request={"application/octet-stream": OpenApiTypes.BINARY}, responses=TriggerReceiptSerializer, auth=[]
    )
    def receive(self, request: Request, address: str) -> Response:
        """Post an event, as JSON or a form, to a trigger's `url`. The request needs the sender's signature, and no key.

        Every event with a good signature gets a 200, so that the sender does not give up on the URL. `status` says what
        came of the event. A redelivery starts nothing again, and gets the same `id`.
        """
        trigger: Any = request.user
        body = events.parse_body((received := _read(request)).body)
        if trigger.verify["kind"] == "slack" and isinstance(body, dict) and body.get("type") == "url_verification":
            return Response({"challenge": body.get("challenge")})
        return Response(TriggerReceiptSerializer(events.receive(trigger, received, body)).data)


def _read(request: Request) -> Received:
    return Received(request.headers, request._request.body)
