"""The route that creates an agent's key."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.agents.models import Agent
from retinue.connections.api import UserId
from retinue.core.api.serializers import JSONObject, Moment, StrictSerializer, Text
from retinue.core.api.views import ApiView
from retinue.core.models import LIVE, by_id_or_name, get_or_not_found
from retinue.gateway.sessions import DEFAULT_IDLE_SECONDS
from retinue.loop.launching import check_context
from retinue.platform import keys
from retinue.platform.api.keys import ApiKeySerializer, NewApiKeySerializer


class AgentKeySerializer(StrictSerializer):
    name = serializers.CharField(max_length=200)
    user = UserId(
        required=False,
        help_text="Your own id for the end user, which the key's sessions have. A tool with an `oauth_app` acts in "
        "this user's account.",
    )
    input = Text(
        max_length=100_000,
        required=False,
        help_text="The task that the key is for. Reviewers and verifiers read it as each session's request.",
    )
    idle_seconds = serializers.IntegerField(
        min_value=1,
        max_value=86_400,
        required=False,
        help_text=f"A session ends once it has had no open call for this long. The default is {DEFAULT_IDLE_SECONDS}.",
    )
    expires_at = Moment(
        required=False,
        allow_null=True,
        help_text="When the key stops working. Its calls that are waiting by then can still be approved and sent.",
    )
    context: Any = JSONObject(
        required=False,
        help_text='Facts for the rules and bound arguments of every call, such as `{"customer": "C-1"}`. The key\'s '
        "holder cannot change them, and sees only the bound arguments of calls that it claims.",
    )


class AgentKeyView(ApiView[Agent]):
    roles = {"create_key": keys.AGENT_KEY_CREATORS}
    secret_fields = ["secret"]
    queryset = Agent.objects.none()
    serializer_class = ApiKeySerializer

    @extend_schema(request=AgentKeySerializer, responses={201: NewApiKeySerializer})
    def create_key(self, request: Request, agent: str) -> Response:
        """Create a key with which an agent that runs elsewhere calls this agent's tools, at `/mcp` or `/v1/gateway`.

        The key belongs to you, and works only while you are an admin or an integrator. You cannot `review` its calls.
        List and revoke it at `/v1/api-keys`.
        """
        found = get_or_not_found(Agent.objects.filter(LIVE, by_id_or_name(agent), self.actor.match_allowed_agents()))
        settings = self.body(AgentKeySerializer)
        check_context(found, settings.get("context", {}))
        own = {name: settings.pop(name) for name in ("name", "expires_at") if name in settings}
        key, secret = keys.create_agent_key(found.id, settings, actor=self.actor, **own)
        return self.reply(key, 201, secret=secret)
