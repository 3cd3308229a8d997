"""The routes with which an outside agent lists its tools and makes its calls."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.core import jsontext
from retinue.core.actors import AGENT_KEY
from retinue.core.api.async_responses import AsyncResponse
from retinue.core.api.filters import refuse_unknown_parameters
from retinue.core.api.serializers import StrictSerializer
from retinue.core.api.views import ApiView, post_action
from retinue.core.errors import Conflict
from retinue.engine import reports
from retinue.gateway import claiming, requests, submitting, tools
from retinue.gateway.api import serializers
from retinue.gateway.api.serializers import GatewayCallSerializer, GatewayWaitQuery
from retinue.gateway.replies import Reply
from retinue.gateway.sessions import OutsideAgent
from retinue.runs.models import IN_PROGRESS, ToolCall

# Building a serializer's fields takes longer than using them. This one keeps no state, so all requests share it.
_serializer = GatewayCallSerializer()
_REPLIES = {200: GatewayCallSerializer, 202: GatewayCallSerializer}


class GatewayToolView(ApiView[Any]):
    roles = {"retrieve": {AGENT_KEY}}

    @extend_schema(responses=serializers.GrantedToolsSerializer)
    def retrieve(self, request: Request) -> Response:
        """List the tools that the key's agent is granted, ready to give to a model."""
        refuse_unknown_parameters(request, [])
        return Response({"data": tools.list_tools(self.actor.id)})


class GatewayCallView(ApiView[ToolCall]):
    roles = {action: {AGENT_KEY} for action in ("create", "retrieve", "cancel", "claim", "result")}
    replays_itself = ["create", "cancel", "claim", "result"]
    queryset = ToolCall.objects.none()
    serializer_class = GatewayCallSerializer

    @property
    def caller(self) -> OutsideAgent:
        key: Any = self.request.user
        return OutsideAgent(key, self.actor)

    @extend_schema(request=serializers.NewCallSerializer, parameters=[GatewayWaitQuery], responses=_REPLIES)
    def create(self, request: Request) -> HttpResponseBase:
        """Make a tool call through the gate. A write needs an `Idempotency-Key` header.

        The response is 200 once the call is settled, which includes a call that is denied or has invalid arguments.
        An allowed call is sent within this request. The response is 202 if the call is still waiting after `wait`
        seconds. A waiting call goes on without you, and is sent if it is approved. If the key's `user` has to connect
        an account first, the 202 comes at once, with a `connect_url`.

        A request with the same `Idempotency-Key` gets the same call, as it is now. So does a request with the same
        tool and arguments, until you have been given that call's result.
        """
        body, seconds = self.body(serializers.NewCallSerializer), self.query(GatewayWaitQuery)["wait"]
        asked = submitting.Request(**body, is_rest=True, idempotency=self.idempotency_claim)
        return self._reply_later(partial(requests.make_call, self.caller, asked, seconds))

    @extend_schema(parameters=[GatewayWaitQuery], responses=_REPLIES)
    def retrieve(self, request: Request, id: str) -> HttpResponseBase:
        """Get a call that this key has made, or wait for it. The response is 202 until the call is settled."""
        return self._reply_later(partial(requests.await_call, self.caller, id, self.query(GatewayWaitQuery)["wait"]))

    @post_action(None)
    def cancel(self, request: Request, id: str) -> HttpResponseBase:
        """Withdraw a call that has not been sent, and cancel its approval. Any other call is a 409."""
        self.body(StrictSerializer)
        submitting.withdraw(requests.read_own_call(self.caller, id), self.actor)
        return self._reply_later(partial(requests.await_call, self.caller, id, 0))

    @extend_schema(parameters=[GatewayWaitQuery])
    @post_action(None, responses=serializers.ClaimedCallSerializer)
    def claim(self, request: Request, id: str) -> HttpResponseBase:
        """Claim your own call to a `client` tool, waiting up to `wait` seconds for the gate to clear it.

        Run your function only after a 200, with the `arguments` of that response. A 409 is `not_cleared` while the
        call still waits, and `not_claimable` if the call is settled or someone has claimed it.
        """
        self.body(StrictSerializer)
        caller, seconds = self.caller, self.query(GatewayWaitQuery)["wait"]

        async def answer(_: AsyncResponse) -> Response:
            call = await claiming.claim_own_call(caller, id, seconds=seconds, claim_key=get_claim_key(self))
            return Response(serializers.ClaimedCallSerializer(call).data)

        return AsyncResponse(self, answer)

    @post_action(serializers.ReportSerializer, responses=_REPLIES)
    def result(self, request: Request, id: str) -> HttpResponseBase:
        """Report the result of a call that you have claimed. The response has the result as your model may see it."""
        call = requests.read_own_call(self.caller, id)
        result = reports.make_result(self.body(serializers.ReportSerializer))
        if call.claimed_by != self.actor.id:
            raise Conflict("not_claimed", "You have not claimed this call, and only its claimant can report a result.")
        with self.outside_scope(only_reply_follows=True):
            reports.record(call, lambda _: result, self.actor)
        return self._reply_later(partial(requests.await_call, self.caller, id, 0))

    def _reply_later(self, get_reply: Callable[[requests.IsConnected], Awaitable[Reply]]) -> AsyncResponse:
        async def answer(response: AsyncResponse) -> Response:
            reply = await get_reply(response.is_connected)
            status = 202 if reply.call.status in IN_PROGRESS else 200
            headers = {"Idempotent-Replayed": "true"} if reply.is_replay else {}
            return Response(_serializer.to_representation(reply), status, headers=headers)

        return AsyncResponse(self, answer)


def get_claim_key(view: ApiView[Any]) -> str | None:
    claim = view.idempotency_claim
    return jsontext.compute_digest([claim.slot, claim.request_digest]) if claim else None
