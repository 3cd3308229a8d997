from typing import Any

import django_filters
from django.db.models import Prefetch, QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.agents import grants, services
from retinue.agents.limits import DEFAULT_LIMITS
from retinue.agents.models import Agent, Completion, Grant, OnFailure
from retinue.core.actors import Role
from retinue.core.api.filters import LabelledResourceFilters
from retinue.core.api.serializers import (
    Bounds,
    Dollars,
    Expression,
    JSONObject,
    Metadata,
    PausableShape,
    ResourceShape,
    Section,
    Shape,
    Text,
    Title,
    reference,
)
from retinue.core.api.views import NamedResourceView, RecordView, resource_roles
from retinue.core.errors import NotFound
from retinue.core.models import by_id_or_name
from retinue.platform.api.providers import ModelName
from retinue.platform.api.tenants import BudgetsSerializer
from retinue.tools import sieve


class AgentFilter(django_filters.CharFilter):
    def __init__(self) -> None:
        super().__init__(help_text="An agent's id or name.")

    def filter(self, queryset: QuerySet[Any], value: str) -> QuerySet[Any]:
        return queryset.filter(agent__in=Agent.objects.filter(by_id_or_name(value))) if value else queryset


def _count(at_most: int, help_text: str) -> serializers.IntegerField:
    return serializers.IntegerField(
        min_value=1, max_value=at_most, required=False, allow_null=True, help_text=help_text
    )


class LimitsSerializer(Bounds):
    """What bounds one run. Null takes a limit away, or back to its default."""

    max_steps = _count(100_000, "Model replies; 50 by default.")
    max_output_tokens = _count(128_000, "Tokens in one reply, thinking included; 16,000 by default.")
    max_total_tokens = _count(10**12, "Tokens in and out, cached ones included.")
    max_cost_usd = Dollars(required=False, allow_null=True)
    max_working_seconds = _count(10**8, "Time in a worker's hands. Waiting does not count.")

    def to_representation(self, instance: Any) -> dict[str, Any]:
        return {**DEFAULT_LIMITS, **instance}


class AutoPauseSerializer(Section):
    """Pauses the agent once too few of its latest runs have completed."""

    min_success_rate = serializers.FloatField(min_value=0, max_value=1)
    window = serializers.IntegerField(min_value=1, max_value=1000, default=20, help_text="How many runs count.")


class BehaviourSerializer(Shape):
    instructions = Text(max_length=200_000)
    model = ModelName(required=False, help_text="`fast`, `balanced` (the default), `strong`, or a model id.")
    provider = serializers.CharField(
        source="provider_id", required=False, allow_null=True, help_text="Null takes the tenant's default."
    )
    completion = serializers.ChoiceField(
        Completion.values, required=False, help_text="`explicit` (the default) ends a run only by `finish`."
    )
    on_failure = serializers.ChoiceField(
        OnFailure.values,
        required=False,
        help_text="`escalate` (the default) gives `needs_human`; `end`, `failed`.",
    )
    output_schema = JSONObject(required=False, allow_null=True, help_text="What a successful run's output fits.")
    context_schema = JSONObject(required=False, allow_null=True, help_text="What a run's `context` must fit.")
    version = serializers.IntegerField(read_only=True)


class GrantedTools(serializers.ListField):
    def get_attribute(self, instance: Agent) -> list[str]:
        return [grant.content_object_id for grant in instance.identity.grants.all()]


class AgentSerializer(ResourceShape, BehaviourSerializer, PausableShape):
    name = Title()
    tools = GrantedTools(
        child=serializers.CharField(),
        max_length=1000,
        required=False,
        help_text="Exactly the tools it is granted.",
    )
    limits = LimitsSerializer(required=False)
    budgets = BudgetsSerializer(required=False)
    auto_pause = AutoPauseSerializer(required=False, allow_null=True)
    metadata = Metadata()


class AgentVersionSerializer(BehaviourSerializer):
    id = serializers.CharField()
    agent = reference("agent_id")
    created_at = serializers.DateTimeField()


class RollbackSerializer(Shape):
    version = serializers.IntegerField(min_value=1)


class AgentView(NamedResourceView[Agent]):
    """Each agent has its own identity and no grant until it is given one. A change of behaviour makes a
    version; grants and limits are read live."""

    roles = {
        **resource_roles(write={Role.ADMIN}, read={Role.AUDITOR, Role.INTEGRATOR}),
        "versions": {Role.ADMIN, Role.AUDITOR},
        "rollback": {Role.ADMIN},
    }
    queryset = Agent.objects.none()
    serializer_class = AgentSerializer
    filterset_class = LabelledResourceFilters
    create_service = services.create_agent
    update_service = services.update_agent
    delete_service = services.delete_agent

    def get_queryset(self) -> QuerySet[Agent]:
        granted = Grant.objects.filter(content_object__archived_at=None).order_by("id")
        agents = Agent.objects.filter(self.actor.within_reach("id")).select_related("identity")
        return agents.prefetch_related(Prefetch("identity__grants", granted))

    @extend_schema(responses=AgentVersionSerializer(many=True))
    @action(detail=True, filterset_class=None)
    def versions(self, request: Request, id: str) -> Response:
        """Every version, newest first."""
        return self.page(self.get_object().versions.order_by("-version"), AgentVersionSerializer)

    @extend_schema(request=RollbackSerializer)
    @action(detail=True, methods=["post"])
    def rollback(self, request: Request, id: str) -> Response:
        """Bring back an earlier version's behaviour, as a new version. Grants and limits stay as they are."""
        agent = self.get_object()
        services.roll_back_agent(agent, actor=self.actor, **self.body(RollbackSerializer))
        return self.reply(agent)


class HiddenPath(serializers.CharField):
    def to_internal_value(self, data: Any) -> str:
        path = super().to_internal_value(data)
        try:
            sieve.check_path(path)
        except ValueError as error:
            raise serializers.ValidationError(str(error)) from error
        return path


class GrantSerializer(Shape):
    id = serializers.CharField(read_only=True)
    agent = serializers.SerializerMethodField()
    tool = serializers.CharField(source="content_object_id")
    tool_name = reference("content_object.name")
    result_when = Expression(
        bool,
        # It may read only what the cache compares, or a stored result could get past it.
        without=("tool", "agent", "call", "preview", "reconciliation"),
        help_text="CEL over `result`, `args` and `context` that must hold, or the result is withheld.",
    )
    hide = serializers.ListField(
        child=HiddenPath(max_length=500),
        max_length=100,
        required=False,
        help_text="JSONPaths that are removed from results and errors before they are stored.",
    )
    created_at = serializers.DateTimeField(read_only=True)

    def get_agent(self, grant: Grant) -> str:
        return str(self.context["view"].agent.id)


class GrantView(RecordView[Grant]):
    """The tools that an agent may call. A revoked grant counts at once, in live runs too."""

    roles = resource_roles(write={Role.ADMIN}, read={Role.AUDITOR})
    queryset = Grant.objects.none()
    serializer_class = GrantSerializer

    def get_queryset(self) -> QuerySet[Grant]:
        return grants.grants_of(self._find_agent()).select_related("content_object")

    def create(self, request: Request, agent: str) -> Response:
        owner, fields = self._find_agent(), self.body(GrantSerializer)
        tool = fields.pop("content_object_id")
        return self.reply(grants.grant_tool(owner, actor=self.actor, tool=tool, **fields), 201)

    def destroy(self, request: Request, agent: str, id: str) -> Response:
        grant = self.get_object()
        grants.revoke_grant(self.agent, grant, actor=self.actor)
        return Response(status=204)

    def _find_agent(self) -> Agent:
        if (agent := Agent.objects.filter(by_id_or_name(self.kwargs["agent"])).first()) is None:
            raise NotFound("agent")
        self.agent = agent
        return agent
