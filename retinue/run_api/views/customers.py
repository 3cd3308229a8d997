"""The stream for an end customer's browser, which shows only one run's answers, questions and status."""

from collections.abc import AsyncIterator
from contextlib import aclosing
from dataclasses import asdict, dataclass
from datetime import timedelta
from time import time
from typing import Any

from django.conf import settings
from django.core import signing
from django.db.models import Max
from django.http import HttpResponse, HttpResponseBase
from drf_spectacular.utils import extend_schema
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
from retinue.core.scope import database_now, tenant_scope
from retinue.core.telemetry import logs
from retinue.platform import request_limit
from retinue.platform.authentication import find_actor_by_key
from retinue.platform.tenants import current_tenant
from retinue.run_api import access, answers
from retinue.run_api.streams import (
    EVENT_STREAM,
    LAST_EVENT_ID,
    RunStream,
    format_frame,
    make_stream_response,
    read_last_event_id,
)
from retinue.runs import store
from retinue.runs.models import ENDED, Run, RunStatus

CUSTOMER = "customer"

_SALT = "retinue.stream_token"
_STATUS_AFTER = {
    **{f"run.{status}": status for status in RunStatus.values},
    **dict.fromkeys(["run.created", "run.resumed"], RunStatus.QUEUED.value),
    **dict.fromkeys(["run.started", "run.continued"], RunStatus.RUNNING.value),
}


@dataclass(frozen=True)
class CustomerStream(RunStream):
    until: float
    opened_at_sequence: int  # Answers after this event are live, and earlier ones are a replay.

    async def stream_frames(self, after: int) -> AsyncIterator[bytes]:
        async with aclosing(self.events(after)) as frames:
            async for frame in frames:
                if time() >= self.until:
                    return
                if frame:
                    yield frame

    def format_live_text(self, text: dict[str, Any]) -> bytes:
        """Send nothing, because only the end of a reply shows whether its text is an answer or a call's rationale."""
        return b""

    def format_event(self, event: dict[str, Any]) -> bytes:
        kind, data, shown = event["type"], event["data"] or {}, []
        if answer := event["answer"]:
            if event["sequence"] > self.opened_at_sequence:
                shown.append(("model.delta", asdict(answer)))
            shown.append(("model.replied", asdict(answer)))
        if status := _STATUS_AFTER.get(kind):
            shown.append((kind, {"status": status, **({"question": data["question"]} if "question" in data else {})}))
        # Only the last frame has the id, so a client that is cut off between them gets them all again.
        return b"".join(
            format_frame(
                {"type": name, "run": self.run_id, "data": body}, event["sequence"] if n == len(shown) else None
            )
            for n, (name, body) in enumerate(shown, 1)
        )

    def _read_events(self, after: int) -> tuple[str, list[Any]]:
        status, events = super()._read_events(after)
        return status, [event | {"answer": answers.find_answer(self.run_id, event)} for event in events]


class StreamTokenAuthentication(BaseAuthentication):
    """Accepts a stream token, which is signed rather than stored, and works only while its issuer's API key does."""

    def authenticate(self, request: Request) -> tuple[CustomerStream, Actor]:
        view: Any = (request.parser_context or {})["view"]
        try:
            tenant_id, run_id, key_id, until = signing.loads(request.query_params.get("token", ""), salt=_SALT)
        except signing.BadSignature:
            raise AuthenticationFailed("Give a `token` from POST /v1/runs/{id}/stream-token.") from None
        view.enter(tenant_scope(tenant_id))
        issuer = find_actor_by_key(key_id)
        if not (issuer and Role.INTEGRATOR in issuer.roles and run_id == view.kwargs["id"] and time() < until):
            raise AuthenticationFailed("This token has expired, was revoked with its key, or is for another run.")
        logs.add_context(tenant_id=tenant_id)
        request_limit.count(current_tenant(), "customers")
        latest = audit.query_events().filter(run_id=run_id).aggregate(latest=Max("sequence", default=0))["latest"]
        return CustomerStream(tenant_id, run_id, issuer, until, latest), Actor(CUSTOMER, frozenset({CUSTOMER}))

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
    token = serializers.CharField(help_text="A token from `POST /v1/runs/{id}/stream-token`.")


class CustomerStreamView(ApiView[Run]):
    roles = {"stream_token": {Role.INTEGRATOR}, "stream": {CUSTOMER}}
    secret_fields = ["token", "url"]
    queryset = Run.objects.none()

    def get_queryset(self) -> Any:
        return access.find_visible_runs(self.actor)

    @post_action(NewStreamTokenSerializer, responses={201: StreamTokenSerializer}, url_path="stream-token")
    def stream_token(self, request: Request, id: str) -> Response:
        """Create a short-lived token that lets an end customer's browser follow this run's answers and status.

        The token works only for this run, and only while the API key that created it is valid. The token travels in
        the URL's query string, so keep query strings out of your proxy's logs.
        """
        run_id, seconds = self.get_object().id, self.body(NewStreamTokenSerializer)["expires_in_seconds"]
        expires_at = database_now() + timedelta(seconds=seconds)
        with store.lock_run(run_id) as run:
            run.record_event("stream_token.issued", {"expires_at": expires_at}, actor=self.actor)
        token = signing.dumps([run.tenant_id, run.id, self.actor.api_key_id, expires_at.timestamp()], salt=_SALT)
        url = f"{settings.RETINUE_PUBLIC_URL}/v1/runs/{run.id}/stream?token={token}"
        return Response(StreamTokenSerializer({"token": token, "url": url, "expires_at": expires_at}).data, status=201)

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
        - `run.*`: the new `status`, and the `question` if the status is `waiting_for_input`.

        Only this text from the model counts as an answer:

        - The text of a turn that calls no tool.
        - A string `output` passed to `finish`, if the agent has `completion: end_turn`.
        - Otherwise, the text beside a `finish` call that is the turn's only call and has the outcome `success`.

        The stream never includes text around other calls, thinking, calls, approvals, hand-offs, stop reasons, or a
        reply that failed or was cut off. If the agent has a planner or an evaluator, only the final answer is sent.
        """
        self.query(TokenQuery)
        stream: Any = request.user
        after = read_last_event_id(request)
        ending = audit.query_events().filter(
            run_id=id, type__in=[f"run.{status}" for status in ENDED], sequence__lte=after
        )
        # Only a 204 keeps a browser from connecting again.
        return HttpResponse(status=204) if ending.exists() else make_stream_response(stream.stream_frames(after))
