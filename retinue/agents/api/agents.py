"""Routes for agents and their versions."""

from functools import partial
from typing import Any

from django.db.models import F, Prefetch, QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.agents import services
from retinue.agents import versions as agent_versions
from retinue.agents.api import behaviour
from retinue.agents.api.behaviour import AgentVersionSerializer, BehaviourSerializer
from retinue.agents.diffs import make_diff
from retinue.agents.limits import DEFAULT_LIMITS
from retinue.agents.models import Agent, Autonomy, Builtin, Grant
from retinue.core import bulk
from retinue.core.actors import Role
from retinue.core.api.filters import LabelledResourceFilters
from retinue.core.api.serializers import (
    Bounds,
    Dollars,
    Expression,
    Group,
    Items,
    Metadata,
    Name,
    PausableSerializer,
    ResourceSerializer,
    Seconds,
    Section,
    StrictSerializer,
    Text,
    Title,
    as_id_field,
)
from retinue.core.api.views import NamedResourceView, get_action, make_roles, post_action
from retinue.core.cel import ALL_BUT_CONTEXT
from retinue.platform.api.tenants import BudgetsSerializer


def _make_limit_field(at_most: int, help_text: str) -> serializers.IntegerField:
    return serializers.IntegerField(
        min_value=1, max_value=at_most, required=False, allow_null=True, help_text=help_text
    )


class LimitsSerializer(Bounds):
    """What bounds one run. Null takes a limit away, or back to its default."""

    max_steps = _make_limit_field(100_000, "Model replies; 50 by default.")
    max_output_tokens = _make_limit_field(128_000, "Tokens in one reply, thinking included; 16,000 by default.")
    max_total_tokens = _make_limit_field(
        10**12, "Tokens in and out, cached ones included; 2,000,000 by default if the model has no known price."
    )
    max_cost_usd = Dollars(required=False, allow_null=True, help_text="5 by default if the model has a known price.")
    max_working_seconds = _make_limit_field(10**8, "Time in a worker's hands. Waiting does not count.")

    def to_representation(self, instance: Any) -> dict[str, Any]:
        return {**DEFAULT_LIMITS, **instance}


class AutoPauseSerializer(Section):
    """Pauses the agent once too few of its latest runs have completed."""

    min_success_rate = serializers.FloatField(min_value=0, max_value=1)
    window = serializers.IntegerField(min_value=1, max_value=1000, default=20, help_text="How many runs count.")


class StageSerializer(StrictSerializer):
    """A run that uses up a stage's limit needs a person."""

    name = Name()
    description = Text(max_length=500, required=False)
    max_steps = _make_limit_field(100_000, "Model replies in this stage.")
    max_tokens = _make_limit_field(10**12, "Tokens in and out in this stage, cached ones included.")


class AutonomyRequiresSerializer(Section):
    """`autonomy` can be raised only while the live version's latest runs meet this."""

    runs = serializers.IntegerField(min_value=1, max_value=10_000)
    min_success_rate = serializers.FloatField(min_value=0, max_value=1)


class GrantedTools(serializers.ListField):
    def get_attribute(self, instance: Agent) -> list[str]:
        granted: Any = instance.identity.grants.all()
        return [grant.content_object_id for grant in granted if grant.builtin not in instance.builtins]


class AgentSerializer(ResourceSerializer, BehaviourSerializer, PausableSerializer):
    name = Title()
    tools = GrantedTools(
        child=serializers.CharField(),
        max_length=5000,
        required=False,
        help_text="Exactly the tools it is granted, apart from those of its `builtins`.",
    )
    builtins = serializers.ListField(
        child=serializers.ChoiceField(Builtin.values),
        max_length=20,
        required=False,
        help_text="`files`, `memory`, `shell` and `platform` (this API) grant those tools. "
        "`discovery` has it search its tools rather than see them all.",
    )
    oversees = serializers.ListField(
        child=serializers.CharField(),
        max_length=1000,
        required=False,
        help_text="Agents whose runs it may read and cancel with `platform`, beside the runs that it starts.",
    )
    autonomy = serializers.ChoiceField(
        Autonomy.values,
        required=False,
        help_text="`read_only` records writes as proposals, and `supervised` has a person confirm each. "
        "By default `autonomous`.",
    )
    autonomy_requires = AutonomyRequiresSerializer(required=False, allow_null=True)
    required_eval_set = serializers.CharField(
        source="required_eval_set_id", required=False, allow_null=True, help_text="A version has to pass it to go live."
    )
    rollout = as_id_field("rollout_id", allow_null=True, help_text="While one is under way.")
    inbox_group = Group(
        required=False, allow_null=True, help_text="Who sees to its stopped runs. Null means every reviewer."
    )
    inbox_due_seconds = Seconds(required=False, help_text="How soon they should; a day by default.")
    question_expires_in_seconds = Seconds(required=False, help_text="How long `ask_user` waits; a day by default.")
    memory_subject = Expression(
        None,
        without=ALL_BUT_CONTEXT,
        help_text="CEL over `context`, such as `context.customer`. Memories are kept apart by what it gives, and a "
        "constant such as `'everyone'` shares them among all runs. Null keeps them to one context or thread.",
    )
    stages = Items(
        StageSerializer,
        max_length=20,
        required=False,
        help_text="A run begins in the first, and moves by `update_plan`.",
    )
    limits = LimitsSerializer(required=False)
    budgets = BudgetsSerializer(required=False)
    auto_pause = AutoPauseSerializer(required=False, allow_null=True)
    metadata = Metadata()

    def validate_stages(self, stages: list[Any]) -> list[Any]:
        if len({stage["name"] for stage in stages}) != len(stages):
            raise serializers.ValidationError("Give each stage a `name` of its own.")
        return stages


class AgentChangeSerializer(AgentSerializer):
    if_version = serializers.IntegerField(
        required=False, write_only=True, help_text="Makes a new version only if this is still the present one."
    )


class RollbackSerializer(StrictSerializer):
    version = behaviour.VersionNumber()


class ProposalSerializer(StrictSerializer):
    instructions = Text(max_length=200_000)


class DiffSerializer(StrictSerializer):
    version = serializers.IntegerField(help_text="The agent's present one.")
    diff = serializers.CharField(allow_blank=True, help_text="A unified diff. Empty if nothing would change.")


def query_agents() -> QuerySet[Agent]:
    live = Grant.objects.filter(content_object__archived_at=None).annotate(builtin=F("content_object__builtin__name"))
    return Agent.objects.select_related("identity").prefetch_related(Prefetch("identity__grants", live.order_by("id")))


class AgentView(NamedResourceView[Agent]):
    """Each agent has its own identity and no grant until it is given one. A change of behaviour makes a
    version; grants and limits are read live."""

    roles = {
        **make_roles(write={Role.ADMIN}, read={Role.AUDITOR, Role.INTEGRATOR}),
        "versions": {Role.ADMIN, Role.AUDITOR},
        "diff": {Role.ADMIN, Role.AUDITOR},
        "compare": {Role.ADMIN, Role.AUDITOR},
        **{name: {Role.ADMIN} for name in ("rollback", "draft", "promote")},
    }
    queryset = Agent.objects.none()
    serializer_class = AgentSerializer
    patch_serializer_class = AgentChangeSerializer
    filterset_class = LabelledResourceFilters
    create_service = services.create_agent
    update_service = services.update_agent
    delete_service = services.delete_agent

    def get_queryset(self) -> QuerySet[Agent]:
        return query_agents().filter(self.actor.match_allowed_agents())

    def partial_update(self, request: Request, **_: str) -> Response:
        with bulk.large_change():  # `tools` may grant or revoke thousands.
            return bulk.run_restartable(partial(super().partial_update, request))

    @extend_schema(responses=AgentVersionSerializer(many=True))
    @action(detail=True, filterset_class=None)
    def versions(self, request: Request, id: str) -> Response:
        """Every version, newest first."""
        return self.page(self.get_object().versions.order_by("-version"), AgentVersionSerializer)

    @extend_schema(request=behaviour.DraftSerializer, responses={201: AgentVersionSerializer})
    @versions.mapping.post
    def draft(self, request: Request, id: str) -> Response:
        """Make a version that no run takes yet."""
        agent = self.get_object()
        version = agent_versions.draft(agent, actor=self.actor, **self.body(behaviour.DraftSerializer, patching=agent))
        return Response(AgentVersionSerializer(version).data, status=201)

    @get_action(behaviour.VersionChangesSerializer, query=behaviour.CompareQuery)
    def compare(self, request: Request, id: str) -> Response:
        """The parts in which two versions differ."""
        agent = self.get_object()
        numbers = {"before": agent.version} | self.query(behaviour.CompareQuery)
        before, after = (agent_versions.get_version(agent, numbers[name], name) for name in ("before", "after"))
        return Response({"changes": agent_versions.compare(before, after)})

    @post_action(behaviour.PromoteSerializer)
    def promote(self, request: Request, id: str) -> Response:
        """Make a version the live one. That ends any rollout."""
        return self.call_service(agent_versions.promote, behaviour.PromoteSerializer)

    @post_action(ProposalSerializer, responses=DiffSerializer)
    def diff(self, request: Request, id: str) -> Response:
        """How these instructions differ from the agent's present ones. Nothing is changed."""
        agent = self.get_object()
        proposed = self.body(ProposalSerializer)["instructions"]
        return Response({"version": agent.version, "diff": make_diff(agent.instructions, proposed)})

    @post_action(RollbackSerializer)
    def rollback(self, request: Request, id: str) -> Response:
        """Bring back an earlier version's behaviour, as a new version. Grants and limits stay as they are."""
        return self.call_service(services.roll_back_agent, RollbackSerializer)
