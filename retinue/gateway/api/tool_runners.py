"""The routes with which another process claims calls and reports their results."""

from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework.authentication import BaseAuthentication
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.calls import callbacks
from retinue.core.actors import Actor, Role
from retinue.core.api.async_responses import AsyncResponse
from retinue.core.api.views import ApiView
from retinue.core.errors import Forbidden, Invalid, NotFound
from retinue.core.models import find, get_or_not_found
from retinue.core.scope import tenant_scope
from retinue.core.telemetry import logs
from retinue.engine import reports
from retinue.gateway import claiming
from retinue.gateway.api import serializers
from retinue.gateway.api.calls import get_claim_key
from retinue.platform import admission
from retinue.platform.models import Tenant
from retinue.runs.models import ToolCall
from retinue.tools.models import Tool

CALLBACK = "callback"


class _ReportView(ApiView[ToolCall]):
    queryset = ToolCall.objects.none()

    def record_report(self, call: ToolCall) -> Response:
        result = reports.make_result(self.body(serializers.ReportSerializer))
        with self.outside_scope(only_reply_follows=True):
            receipt = reports.record(call, lambda _: result, self.actor)
        return Response(serializers.ReceiptSerializer(receipt).data)


class ToolRunnerView(_ReportView):
    roles = {action: {Role.TOOL_RUNNER, Role.ADMIN} for action in ("claim", "result")}
    replays_itself = ["claim"]

    @extend_schema(
        request=serializers.ClaimSerializer,
        parameters=[serializers.GatewayWaitQuery],
        responses=serializers.ClaimedCallsSerializer,
    )
    def claim(self, request: Request) -> HttpResponseBase:
        """Claim the oldest calls that the gate has cleared for these `client` tools, waiting up to `wait` seconds.

        Each call goes to exactly one claimant, and the gate is asked again at that moment. Run the call, and post its
        result before `deadline_at`. If the response is lost, send the request again with the same `Idempotency-Key`
        to get the same calls.
        """
        body, seconds = self.body(serializers.ClaimSerializer), self.query(serializers.GatewayWaitQuery)["wait"]
        tool_ids, actor = {self._find_tool(reference).id for reference in body["tools"]}, self.actor
        key: Any = request.user

        async def answer(_: AsyncResponse) -> Response:
            options = {"limit": body["limit"], "seconds": seconds, "claim_key": get_claim_key(self)}
            claimed = await claiming.claim_next(key, actor, tool_ids, **options)
            return Response(serializers.ClaimedCallsSerializer({"data": claimed}).data)

        return AsyncResponse(self, answer)

    @extend_schema(request=serializers.ReportSerializer, responses=serializers.ReceiptSerializer)
    def result(self, request: Request, id: str) -> Response:
        """Report the result of a call that your service has claimed. A second or late result is recorded too."""
        call = get_or_not_found(ToolCall.objects.filter(pk=id, claimed_by=self.actor.id))
        if self.actor.tool_ids is not None and call.tool_id not in self.actor.tool_ids:
            raise NotFound("tool call")
        return self.record_report(call)

    def _find_tool(self, reference: str) -> Tool:
        tool = find(Tool, reference, field="tools")
        if self.actor.tool_ids is not None and tool.id not in self.actor.tool_ids:
            raise Forbidden("key_too_narrow", f"This key's `tools` do not include {reference[:130]}.")
        if not tool.is_client:
            raise Invalid("tools", f"{tool.name} is not a `client` tool, so Retinue sends its calls itself.")
        if tool.source and tool.source.client:
            raise Invalid("tools", f"{tool.name} belongs to a source, whose calls only `retinue connect` can claim.")
        return tool


class CallbackAuthentication(BaseAuthentication):
    """Authenticates by the token in the URL, which opens one call and nothing else."""

    def authenticate(self, request: Request) -> tuple[ToolCall, Actor]:
        context: Any = request.parser_context
        if tenant_id := callbacks.parse_tenant_id(token := context["kwargs"]["token"]):
            context["view"].enter(tenant_scope(tenant_id))
            tenant = Tenant.objects.filter(deleted_at=None).first()
            if tenant and (call := callbacks.find_call(token)):
                logs.add_context(tenant_id=tenant.id)
                admission.admit(tenant, CALLBACK, is_result=True)
                return call, Actor(str(call.tool_id), frozenset({CALLBACK}))
        raise NotFound("callback URL")


class CallbackView(_ReportView):
    roles = {"create": {CALLBACK}}
    authentication_classes = [CallbackAuthentication]

    @extend_schema(request=serializers.ReportSerializer, responses={200: serializers.ReceiptSerializer}, auth=[])
    def create(self, request: Request, token: str) -> Response:
        """Post the result of a call to the URL from its `Retinue-Callback` header. The URL needs no other key.

        A second or late result is recorded too. Anyone who has the URL can answer for the tool, so keep it secret.
        """
        call: Any = request.user
        return self.record_report(call)
