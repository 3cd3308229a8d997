"""The routes of the streams for an end customer's browser: that of one run, and that of a whole thread."""

from dataclasses import dataclass
from datetime import timedelta
from time import time
from typing import Any, ClassVar
from urllib.parse import quote

from django.conf import settings
from django.core import signing
from django.db.models import Max
from django.http import HttpResponse, HttpResponseBase
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.authentication import BaseAuthentication
from rest_framework.decorators import action
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.audit import services as audit
from retinue.core.actors import Actor, Role
from retinue.core.api.serializers import StrictSerializer
from retinue.core.api.views import ApiView, post_action
from retinue.core.errors import Invalid
from retinue.core.scope import database_now, tenant_scope
from retinue.core.telemetry import logs
from retinue.platform import admission
from retinue.platform.authentication import find_actor_by_key
from retinue.platform.tenants import current_tenant
from retinue.run_api import access, conversations
from retinue.run_api.customer_streams import CustomerStream, stream_thread
from retinue.run_api.streams import (
    EVENT_STREAM,
    LAST_EVENT_ID,
    make_stream_response,
    read_last_event_id,
)
from retinue.run_api.views.conversations import find_thread
from retinue.runs import store
from retinue.runs.models import ENDED, Run

CUSTOMER = "customer"


@dataclass(frozen=True)
class StreamToken:
    tenant_id: str
    run_id: str  # For a thread, its first run. A key can be used again after an erasure, and a run's id cannot.
    issuer: Actor
    until: float


class StreamTokenAuthentication(BaseAuthentication):
    """Accepts a stream token, which is signed rather than stored, and works only while its issuer's API key does."""

    def authenticate(self, request: Request) -> tuple[StreamToken, Actor]:
        view: Any = (request.parser_context or {})["view"]
        try:
            tenant_id, run_id, key_id, until = signing.loads(request.query_params.get("token", ""), salt=view.salt)
        except signing.BadSignature:
            raise AuthenticationFailed("Give the `token` that your back end created for this stream.") from None
        view.enter(tenant_scope(tenant_id))
        issuer = find_actor_by_key(key_id)
        if not (issuer and Role.INTEGRATOR in issuer.roles and time() < until and view.is_for(run_id)):
            raise AuthenticationFailed("This token has expired, was revoked with its key, or is for another stream.")
        logs.add_context(tenant_id=tenant_id)
        admission.admit(current_tenant(), "customers")
        return StreamToken(tenant_id, run_id, issuer, until), Actor(CUSTOMER, frozenset({CUSTOMER}))

    def authenticate_header(self, request: Request) -> str:
        return "Token"


class NewStreamTokenSerializer(StrictSerializer):
    expires_in_seconds = serializers.IntegerField(
        min_value=1,
        max_value=3600,
        default=900,
        help_text="How many seconds the token is valid for. The default is 15 minutes, and the maximum is an hour.",
    )


class StreamTokenSerializer(StrictSerializer):
    token = serializers.CharField(required=False, help_text="The stream token. It is shown only in this response.")
    url = serializers.CharField(
        required=False, help_text="The stream's URL, including the token. Pass it to the browser's `EventSource`."
    )
    expires_at = serializers.DateTimeField()


class TokenQuery(StrictSerializer):
    token = serializers.CharField(help_text="A token from the `stream-token` route of the same run or thread.")


class ThreadStreamQuery(TokenQuery):
    after = serializers.CharField(
        required=False,
        help_text="Start after the event or the conversation's entry with this `id`. `Last-Event-ID` overrides this.",
    )


class _StreamView(ApiView[Run]):
    roles = {"stream_token": {Role.INTEGRATOR}, "stream": {CUSTOMER}}
    secret_fields = ["token", "url"]
    queryset = Run.objects.none()
    salt: ClassVar[str]  # Keeps a run's token from opening its thread's stream.

    def issue_token(self, path: str, *, for_run_id: str, recorded_on: Run) -> Response:
        expires_at = database_now() + timedelta(seconds=self.body(NewStreamTokenSerializer)["expires_in_seconds"])
        with store.lock_run(recorded_on.id) as run:
            run.record_event("stream_token.issued", {"expires_at": expires_at}, actor=self.actor)
        token = signing.dumps(
            [run.tenant_id, for_run_id, self.actor.api_key_id, expires_at.timestamp()], salt=self.salt
        )
        url = f"{settings.RETINUE_PUBLIC_URL}/v1/{path}/stream?token={token}"
        return Response(StreamTokenSerializer({"token": token, "url": url, "expires_at": expires_at}).data, status=201)


class CustomerStreamView(_StreamView):
    salt = "retinue.stream_token"

    def is_for(self, run_id: str) -> bool:
        return bool(run_id == self.kwargs["id"])

    def get_queryset(self) -> Any:
        return access.find_visible_runs(self.actor)

    @post_action(NewStreamTokenSerializer, responses={201: StreamTokenSerializer}, url_path="stream-token")
    def stream_token(self, request: Request, id: str) -> Response:
        """Create a short-lived token that lets an end customer's browser follow this run's answers and status.

        The token works only for this run, and only while the API key that created it is valid. The token travels in
        the URL's query string, so keep query strings out of your proxy's logs.
        """
        run = self.get_object()
        return self.issue_token(f"runs/{run.id}", for_run_id=run.id, recorded_on=run)

    @extend_schema(
        parameters=[TokenQuery, LAST_EVENT_ID],
        responses={(200, EVENT_STREAM): str, 204: None},
        auth=[],
    )
    @action(detail=True, authentication_classes=[StreamTokenAuthentication])
    def stream(self, request: Request, id: str) -> HttpResponseBase:
        """Stream a run's answers and status to an end customer's browser, as server-sent events.

        This route takes a stream token in place of an API key, and accepts requests from any origin. It returns 204
        if `Last-Event-ID` is at or past the end of the run. The events are:

        - `model.replied`: an answer, with its `step` and `text`. An answer arrives whole, when the model's reply
          ends.
        - `model.delta`: the same data, just before a live `model.replied`, which replaces it. A replay has no
          deltas.
        - `conversation.replied`: a person's reply, with its `text`.
        - `conversation.taken_over`, `conversation.handed_back` and `conversation.closed`, which have no data.
        - `run.*`: the new `status`, and the `question` if the status is `waiting_for_input`.
          `run.waiting_for_connection` has `connections`, each with an `app_name` and the `url` to open.

        Only this text from the model counts as an answer:

        - The text of a turn that calls no tool.
        - A string `output` passed to `finish`, if the agent has `completion: end_turn`.
        - Otherwise, the text beside a `finish` call that is the turn's only call and has the outcome `success`.

        The stream never includes text around other calls, thinking, calls, approvals, notes, stop reasons, or a
        reply that failed or was cut off. If the agent has a planner or an evaluator, only the final answer is sent.
        """
        self.query(TokenQuery)
        token: Any = request.user
        after, events = read_last_event_id(request), audit.query_events().filter(run_id=id)
        if events.filter(type__in=[f"run.{status}" for status in ENDED], sequence__lte=after).exists():
            return HttpResponse(status=204)  # Only a 204 keeps a browser from connecting again.
        latest = events.aggregate(latest=Max("sequence", default=0))["latest"]
        stream = CustomerStream(token.tenant_id, id, token.issuer, token.until, latest)
        return make_stream_response(stream.stream_frames(after))


class ThreadStreamView(_StreamView):
    salt = "retinue.thread_stream_token"

    def is_for(self, run_id: str) -> bool:
        thread = Run.objects.filter(pk=run_id).values_list("thread", flat=True).first()
        return bool(thread == self.kwargs["key"])

    @extend_schema(request=NewStreamTokenSerializer, responses={201: StreamTokenSerializer})
    def stream_token(self, request: Request, key: str) -> Response:
        """Create a short-lived token that lets an end customer's browser follow a thread, over all its runs.

        The thread must have a run already. The token works only while the API key that created it is valid. It
        travels in the URL's query string, so keep query strings out of your proxy's logs.
        """
        last, first_id = find_thread(key, self.actor), conversations.list_run_ids(key)[0]
        return self.issue_token(f"threads/{quote(key, safe='')}", for_run_id=first_id, recorded_on=last)

    @extend_schema(
        parameters=[
            ThreadStreamQuery,
            OpenApiParameter(LAST_EVENT_ID.name, str, OpenApiParameter.HEADER, description=LAST_EVENT_ID.description),
        ],
        responses={(200, EVENT_STREAM): str},
        auth=[],
    )
    def stream(self, request: Request, key: str) -> HttpResponseBase:
        """Stream a thread to an end customer's browser, as server-sent events.

        This route takes a stream token in place of an API key, and accepts requests from any origin. The events are
        those of `GET /v1/runs/{id}/stream` for each run in turn, except for `model.delta`. The stream stays open
        between runs, until the token expires. To go on with a new token, give the last `id` as `after`.
        """
        token: Any = request.user
        asked, resumed = self.query(ThreadStreamQuery).get("after"), request.headers.get("Last-Event-ID")
        start = conversations.parse_position(resumed or asked or conversations.format_position(token.run_id, 0))
        if not (start and self.is_for(start[0])):
            raise Invalid("Last-Event-ID" if resumed else "after", "Give the `id` of an event of this thread.")
        frames = stream_thread(token.tenant_id, key, token.issuer, token.until, run_id=start[0], after=start[1])
        return make_stream_response(frames)
