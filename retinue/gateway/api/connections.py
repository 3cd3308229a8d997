"""The routes with which `retinue connect` offers a local MCP server's tools, claims their calls and reports back."""

import asyncio
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Q
from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.calls.mcp_sessions import has_used_in_earlier_run
from retinue.core import json_size, jsontext
from retinue.core.actors import Role
from retinue.core.api.async_responses import AsyncResponse
from retinue.core.api.serializers import StrictSerializer, Text, Title
from retinue.core.api.views import ApiView
from retinue.core.errors import Conflict, Forbidden, TooLarge
from retinue.core.ids import looks_like_id, new_id
from retinue.core.models import LIVE, by_id_or_name, get_or_not_found
from retinue.core.scope import database_now, tenant_scope
from retinue.engine import reports
from retinue.gateway import claiming, waiting
from retinue.gateway.api.calls import get_claim_key
from retinue.gateway.api.serializers import MAX_CLAIMED, ClaimedCallSerializer, GatewayWaitQuery, ReceiptSerializer
from retinue.runs.models import Run, ToolCall
from retinue.tools.api.sources import SkippedSerializer, sync_source
from retinue.tools.dispatch import Delivery, Dispatch, Result
from retinue.tools.mcp import protocol, results
from retinue.tools.models import AWAITS_ACCEPTANCE, Tool, ToolSource
from retinue.tools.offers import MAX_DOCUMENT_BYTES, MAX_TOOLS

MAX_SOURCES_OF_A_RUNNER = 20
GRACE = timedelta(seconds=10)  # The time between one claim's end and the next claim.


class OfferedToolsSerializer(StrictSerializer):
    tools = serializers.ListField(
        child=serializers.JSONField(allow_null=True),
        max_length=MAX_TOOLS,
        help_text="The server's tools, as its answer to `tools/list` gives them.",
    )


class ConnectedSerializer(StrictSerializer):
    id = serializers.CharField(help_text="The source's id.")
    name = serializers.CharField()
    connection_id = serializers.CharField(help_text="The id of this connection. Send it with each claim.")
    imported = serializers.IntegerField(help_text="The number of tools that were imported.")
    pending = serializers.IntegerField(help_text="The number of tools that wait for an admin to accept them.")
    skipped = SkippedSerializer(many=True)


class ConnectedClaimSerializer(StrictSerializer):
    connection_id = serializers.CharField(max_length=100, help_text="The id that the `connect` route returned.")
    limit = serializers.IntegerField(
        min_value=1, max_value=MAX_CLAIMED, default=1, help_text="The maximum number of calls to claim."
    )
    runs = serializers.ListField(
        child=serializers.CharField(max_length=100),
        max_length=1000,
        default=list,
        help_text="The ids of the runs for which you keep a session. The response says which of them have ended.",
    )


class ConnectedCallSerializer(ClaimedCallSerializer):
    mcp_tool = serializers.CharField(source="tool.source_key", help_text="The tool's name on the MCP server.")
    step = serializers.IntegerField(help_text="The run's step in which the call was made.")
    latest_step = serializers.IntegerField(source="run.steps", help_text="The run's latest step.")
    writes = serializers.BooleanField(help_text="True unless the tool is declared a read.")
    seconds_left = serializers.SerializerMethodField(
        help_text="The time from the arrival of your request until `deadline_at`, by Retinue's clock."
    )
    earlier_calls = serializers.SerializerMethodField(
        help_text="What the run has sent to this source before: `reads`, `writes` or null. If you have no session "
        "for such a run, its session was lost."
    )

    def get_seconds_left(self, call: ToolCall) -> float:
        return (call.deadline_at - self.context["asked_at"]).total_seconds() if call.deadline_at else 0

    def get_earlier_calls(self, call: ToolCall) -> str | None:
        assert call.tool
        sent = ToolCall.objects.filter(run=call.run_id, tool__source=call.tool.source_id, attempts__gt=0)
        earlier = sent.filter(started_at__lt=call.started_at).order_by("-writes").values_list("writes", flat=True)
        if (has_written := earlier.first()) is None:
            return "reads" if has_used_in_earlier_run(call.run, call.version) else None
        return "writes" if has_written else "reads"


class ConnectedCallsSerializer(StrictSerializer):
    data: Any = ConnectedCallSerializer(many=True)
    ended_runs = serializers.ListField(
        child=serializers.CharField(), help_text="The ids in `runs` of the runs that have ended."
    )


class ConnectedResultSerializer(StrictSerializer):
    call = serializers.CharField(help_text="The id of a call that you have claimed.")
    response = Text(required=False, help_text="The MCP server's JSON-RPC response, as JSON text.")
    error = serializers.CharField(max_length=2000, required=False, help_text="Why there is no `response`.")
    was_sent = serializers.BooleanField(default=True, help_text="False if the call never reached the server.")
    is_session_lost = serializers.BooleanField(
        default=False, help_text="True if the session of the run's earlier calls is gone. The agent is told."
    )


class ConnectionView(ApiView[ToolSource]):
    roles = {name: {Role.TOOL_RUNNER, Role.ADMIN} for name in ("connect", "claim", "result")}
    replays_itself = ["claim"]
    queryset = ToolSource.objects.none()

    @extend_schema(request=OfferedToolsSerializer, responses=ConnectedSerializer)
    def connect(self, request: Request, id: str) -> Response:
        """Offer the tools of a local MCP server, as `retinue connect` does when it starts.

        If no source has this name, a `client` source is created, with you as its `runner`. As with any source, new and
        changed tools wait for an admin to accept them, and no agent has a grant for them. Returns 409 while the
        source is connected.
        """
        is_new = not (looks_like_id(id) or ToolSource.objects.filter(by_id_or_name(id)).exists())
        source, changes = (ToolSource(), self._make_new_source(id)) if is_new else (self._get_own_source(), {})
        changes["document"] = jsontext.dumps(self.body(OfferedToolsSerializer)["tools"])
        if len(changes["document"].encode()) > MAX_DOCUMENT_BYTES:
            raise TooLarge("too_large", f"A server's list of tools is limited to {MAX_DOCUMENT_BYTES:,} bytes.")
        if not is_new:
            source.lock()
        if source.is_connected:  # Two processes would each get some of a run's calls.
            raise Conflict("already_connected", "Another `retinue connect` is running for this source. Stop it first.")
        source = sync_source(self, source, changes)
        source.update(connection_id=new_id("con"))
        pending = Tool.objects.filter(LIVE, AWAITS_ACCEPTANCE, source=source).count()
        return Response(ConnectedSerializer({**source.last_sync, **vars(source), "pending": pending}).data)

    @extend_schema(request=ConnectedClaimSerializer, parameters=[GatewayWaitQuery], responses=ConnectedCallsSerializer)
    def claim(self, request: Request, id: str) -> HttpResponseBase:
        """Claim the oldest cleared calls to a `client` source's tools, waiting up to `wait` seconds.

        The source counts as connected for `wait` seconds and ten more, or until this request is broken off. Otherwise
        this route works as `POST /v1/tool-calls/claim` does. Returns 409 if the source has been connected again since
        `connection_id` was given out.
        """
        source, body = self._get_own_source(), self.body(ConnectedClaimSerializer)
        if source.connection_id != body["connection_id"]:  # For example, this process's machine has been asleep.
            raise Conflict("connection_replaced", "Another `retinue connect` has taken over this source.")
        seconds, actor, asked_at = self.query(GatewayWaitQuery)["wait"], self.actor, database_now()
        tool_ids = list(Tool.objects.filter(LIVE, source=source).values_list("id", flat=True))
        source.update(connected_until=(until := asked_at + timedelta(seconds=seconds) + GRACE))
        key: Any = request.user

        async def answer(_: AsyncResponse) -> Response:
            options = {"limit": body["limit"], "seconds": seconds, "claim_key": get_claim_key(self)}
            still_own = Q(tool__source__client__runner=actor.id, tool__source__connection_id=body["connection_id"])
            try:
                claimed = await claiming.claim_next(key, actor, tool_ids, within=still_own, **options)
            except (asyncio.CancelledError, Exception):  # The process has gone, or its key was revoked.
                await asyncio.shield(waiting.in_thread(_note_disconnection, source, until))
                raise
            return Response(await waiting.in_turn(source.tenant_id, _describe, source, claimed, body["runs"], asked_at))

        return AsyncResponse(self, answer)

    @extend_schema(request=ConnectedResultSerializer, responses=ReceiptSerializer)
    def result(self, request: Request, id: str) -> Response:
        """Report the MCP server's response to a call that you have claimed. A late response is recorded too."""
        source = get_or_not_found(ToolSource.objects.filter(by_id_or_name(id)).only("id"))
        report = self.body(ConnectedResultSerializer)
        json_size.check(report.get("response", ""), "The response")
        call = get_or_not_found(
            ToolCall.objects.filter(pk=report["call"], claimed_by=self.actor.id, tool__source=source)
        )
        self._refuse_narrow_key()
        with self.outside_scope(only_reply_follows=True):
            receipt = reports.record(call, lambda dispatch: _make_result(report, dispatch), self.actor)
        return Response(ReceiptSerializer(receipt).data)

    def _get_own_source(self) -> ToolSource:
        self._refuse_narrow_key()
        source = get_or_not_found(ToolSource.objects.filter(LIVE, by_id_or_name(self.kwargs["id"])).defer("document"))
        if source.client is None:
            raise Conflict("not_a_client_source", "A source of another kind has this name. Choose another name.")
        if source.client["runner"] != self.actor.id:
            detail = (
                "Another member connects this source. Choose another name, or have an admin set the source's "
                f"`client.runner` to {self.actor.id}."
            )
            raise Forbidden("not_the_runner", detail)
        return source

    def _make_new_source(self, name: str) -> dict[str, Any]:
        self._refuse_narrow_key()
        own = ToolSource.objects.filter(LIVE, client__runner=self.actor.id)
        if Role.ADMIN not in self.actor.roles and own.count() >= MAX_SOURCES_OF_A_RUNNER:
            raise Conflict("too_many_sources", f"A tool runner can connect at most {MAX_SOURCES_OF_A_RUNNER} sources.")
        try:
            return {"name": Title().run_validation(name), "client": {"runner": self.actor.id}}
        except serializers.ValidationError as error:
            raise serializers.ValidationError({"id": error.detail}) from None

    def _refuse_narrow_key(self) -> None:
        if self.actor.tool_ids is not None:
            raise Forbidden("key_too_narrow", "This key is limited to some `tools`, so it cannot connect a source.")


def _note_disconnection(source: ToolSource, until: datetime) -> None:
    with tenant_scope(source.tenant_id):  # A later claim may have moved the time on already.
        ToolSource.objects.filter(pk=source.pk, connected_until=until).update(connected_until=None)


def _describe(source: ToolSource, claimed: list[ToolCall], run_ids: Iterable[str], asked_at: datetime) -> Any:
    with tenant_scope(source.tenant_id):
        calls = ToolCall.objects.filter(pk__in=[call.id for call in claimed]).select_related(
            "run", "tool", "tool_version"
        )
        live = {*Run.objects.filter(pk__in=run_ids, ended_at=None).values_list("id", flat=True)}
        ended = [run_id for run_id in run_ids if run_id not in live]
        reply = {"data": calls.order_by("id"), "ended_runs": ended}
        return ConnectedCallsSerializer(reply, context={"asked_at": asked_at}).data


def _make_result(report: dict[str, Any], dispatch: Dispatch) -> Result:
    is_told = report["is_session_lost"] and not dispatch.is_companion
    response = next(filter(protocol.is_response, protocol.parse_messages(report.get("response", ""))), None)
    if response:
        result = results.as_result(response, dispatch)
    elif report["was_sent"]:
        result = Result(Delivery.UNCERTAIN, "The MCP server gave no clear answer.", report.get("error"))
    elif is_told and "error" not in report:
        return results.WRITE_WITHOUT_SESSION
    else:
        note = "Not sent: the MCP server is not available."
        result = Result(Delivery.NOT_SENT, note, report.get("error"), is_busy=True)
    return result.noting(results.SESSION_LOST if is_told else None)
