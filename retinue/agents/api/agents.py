"""Routes for agents and their versions."""

from functools import partial
from typing import Any

from django.db.models import F, Prefetch, QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.agents import services, warnings
from retinue.agents import versions as agent_versions
from retinue.agents.api import behaviour
from retinue.agents.api.behaviour import AgentVersionSerializer, BehaviourSerializer
from retinue.agents.api.grants import WarningsSerializer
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
    """Limits on a single run. A run that reaches a limit is `needs_human`, or `failed` with `on_failure: end`. Null
    restores a limit's default, or removes a limit that has no default.
    """

    max_steps = _make_limit_field(100_000, "The maximum number of model responses in a run. The default is 50.")
    max_output_tokens = _make_limit_field(
        128_000, "The maximum number of tokens in one model response, including thinking. The default is 16,000."
    )
    max_total_tokens = _make_limit_field(
        10**12,
        "The maximum number of input and output tokens, including cached tokens and the tokens of "
        "child runs. The default is 2,000,000 if the model has no known price, and otherwise there is no limit.",
    )
    max_cost_usd = Dollars(
        required=False,
        allow_null=True,
        help_text="The maximum model cost in US dollars, including child runs. The default is 5 if the model has "
        "a known price. If you set this limit and the model has no known price, the run is refused with "
        "`unpriced_model`.",
    )
    max_working_seconds = _make_limit_field(
        10**8,
        "The maximum time spent in model calls and tool calls; waiting does not count. At the limit, a "
        "model call is cut short and a tool call is allowed to finish. By default there is no limit.",
    )

    def to_representation(self, instance: Any) -> dict[str, Any]:
        return {**DEFAULT_LIMITS, **instance}


class AutoPauseSerializer(Section):
    """Pauses the agent when too few of its latest runs have completed, until an admin resumes the agent. Runs that
    are `failed` or `needs_human` count as failures. Cancelled runs and child runs do not count.
    """

    min_success_rate = serializers.FloatField(
        min_value=0,
        max_value=1,
        help_text="The agent is paused if the fraction of `completed` runs falls below this value, such as 0.8. "
        "A run's `outcome` is ignored.",
    )
    window = serializers.IntegerField(
        min_value=1,
        max_value=1000,
        default=20,
        help_text="How many of the latest runs are counted. The agent is not paused until it has had this many "
        "runs since it was last resumed.",
    )


class StageSerializer(StrictSerializer):
    """A stage of a run, with its own limits. A run that reaches one of these limits is `needs_human` with
    `stage_limit`, regardless of `on_failure`. Resuming the run resets the stage's usage; returning to the stage
    does not.
    """

    name = Name()
    description = Text(max_length=500, required=False, help_text="What the stage is for. The model reads this text.")
    max_steps = _make_limit_field(100_000, "The maximum number of model responses in this stage.")
    max_tokens = _make_limit_field(
        10**12,
        "The maximum number of input and output tokens in this stage, including cached tokens. The "
        "step that exceeds the limit is allowed to finish.",
    )


class AutonomyRequiresSerializer(Section):
    """The track record that the live version needs before the agent's `autonomy` can be raised."""

    runs = serializers.IntegerField(
        min_value=1,
        max_value=10_000,
        help_text="How many of the live version's latest runs are counted. The version must have had at least "
        "this many.",
    )
    min_success_rate = serializers.FloatField(
        min_value=0,
        max_value=1,
        help_text="The fraction of those runs that must have completed with the outcome `success`, such as 0.95.",
    )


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
        help_text="The tools that the agent may call, by id or name, not counting the tools of its `builtins`. "
        "Setting this list revokes the grants of all other tools. A tool that stays in the list keeps its "
        "grant's terms.",
    )
    builtins = serializers.ListField(
        child=serializers.ChoiceField(Builtin.values),
        max_length=20,
        required=False,
        help_text="Sets of built-in tools to grant: `files`, `memory`, `shell` and `platform` (this API). With "
        "`discovery`, the agent searches for its tools instead of seeing all of them, which an agent with "
        "hundreds of grants needs.",
    )
    oversees = serializers.ListField(
        child=serializers.CharField(),
        max_length=1000,
        required=False,
        help_text="The ids or names of agents whose runs this agent may read and cancel with the `platform` "
        "tools. The agent can also read and cancel the runs that it starts.",
    )
    autonomy = serializers.ChoiceField(
        Autonomy.values,
        required=False,
        help_text="How the agent's writes are handled. `read_only` sends no writes and records each as "
        "`proposed`, `supervised` requires at least a `confirm` for each write, and `autonomous` (the default) "
        "adds no restriction.",
    )
    autonomy_requires = AutonomyRequiresSerializer(required=False, allow_null=True)
    required_eval_set = serializers.CharField(
        source="required_eval_set_id",
        required=False,
        allow_null=True,
        help_text="The id or name of an eval set that a version must pass before it is promoted or rolled out. "
        "While this is set, a PATCH cannot change the agent's behaviour: create a draft version instead.",
    )
    rollout = as_id_field(
        "rollout_id", allow_null=True, help_text="The id of the rollout in progress, if there is one."
    )
    inbox_group = Group(
        required=False,
        allow_null=True,
        help_text="The group that handles this agent's stopped runs, questions and unknown outcomes. Null means "
        "every reviewer.",
    )
    inbox_due_seconds = Seconds(
        required=False,
        help_text="How long until a stopped run or an unknown outcome is overdue in the inbox. The default is one day.",
    )
    question_expires_in_seconds = Seconds(
        required=False,
        help_text="How long `ask_user` waits for an answer, one day by default. After that, the agent is told "
        "that nobody answered, and the run continues.",
    )
    memory_subject = Expression(
        None,
        without=ALL_BUT_CONTEXT,
        help_text="A CEL expression over `context` that returns a string or an integer, such as "
        "`context.customer`. Runs with the same value share memories, and a run with no value cannot write any; "
        "a constant such as `'everyone'` shares them among all runs. With null, memories are shared only within "
        "one context, schedule or thread.",
    )
    stages = Items(
        StageSerializer,
        max_length=20,
        required=False,
        help_text="Optional stages of the work, each with its own limits. A run starts in the first stage, and "
        "the agent changes stage with `update_plan`.",
    )
    limits = LimitsSerializer(required=False)
    budgets = BudgetsSerializer(required=False)
    auto_pause = AutoPauseSerializer(required=False, allow_null=True)
    metadata = Metadata()

    def validate_stages(self, stages: list[Any]) -> list[Any]:
        if len({stage["name"] for stage in stages}) != len(stages):
            raise serializers.ValidationError("Each stage needs a unique `name`.")
        return stages


class WarnedAgentSerializer(AgentSerializer, WarningsSerializer):
    pass


class AgentChangeSerializer(AgentSerializer):
    if_version = serializers.IntegerField(
        required=False,
        write_only=True,
        help_text="The version that you last read. A change of behaviour returns 409 if another version is now live.",
    )


class RollbackSerializer(StrictSerializer):
    version = behaviour.VersionNumber(help_text="The number of a version that was live earlier.")


class ProposalSerializer(StrictSerializer):
    instructions = Text(max_length=200_000, help_text="The proposed instructions.")


class DiffSerializer(StrictSerializer):
    version = serializers.IntegerField(
        help_text="The number of the live version that the instructions were compared with."
    )
    diff = serializers.CharField(allow_blank=True, help_text="A unified diff. Empty if nothing would change.")


def query_agents() -> QuerySet[Agent]:
    live = Grant.objects.filter(content_object__archived_at=None).annotate(builtin=F("content_object__builtin__name"))
    return Agent.objects.select_related("identity").prefetch_related(Prefetch("identity__grants", live.order_by("id")))


@extend_schema_view(
    create=extend_schema(responses={201: WarnedAgentSerializer}),
    retrieve=extend_schema(responses=WarnedAgentSerializer),
    partial_update=extend_schema(responses=WarnedAgentSerializer),
)
class AgentView(NamedResourceView[Agent]):
    """An agent has instructions, a model, and a grant for each tool that it may call."""

    roles = {
        **make_roles(write={Role.ADMIN}, read={Role.AUDITOR, Role.INTEGRATOR}),
        "versions": {Role.ADMIN, Role.AUDITOR},
        "diff": {Role.ADMIN, Role.AUDITOR},
        "compare": {Role.ADMIN, Role.AUDITOR},
        **{name: {Role.ADMIN} for name in ("rollback", "draft", "promote")},
    }
    descriptions = {
        "create": """Create an agent. The agent can call only the tools that you grant, with `tools`, `builtins` or
            the grants route.""",
        "destroy": """Delete an agent. Returns 409 `in_use` while a policy, a schedule, a prompt, an eval set or
            another agent's `oversees` refers to the agent, or while the agent is a planner, evaluator, verifier or
            judge. To stop an agent at once, pause it.""",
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

    def reply(self, row: Any, status: int = 200, **extra_fields: Any) -> Response:
        if self.action in ("create", "retrieve", "partial_update"):
            extra_fields["warnings"] = warnings.list_warnings(row)
        return super().reply(row, status, **extra_fields)

    def partial_update(self, request: Request, **_: str) -> Response:
        """Update an agent.

        A change of behaviour, such as `instructions` or `model`, creates a version that is live at once. Runs that
        have started keep their version. During a rollout, or with a `required_eval_set`, such a change returns 409:
        create a draft instead. Grants, autonomy and limits are not versioned, and apply to runs in progress.
        Renaming returns 409 if a rule depends on the old `agent.name`.
        """
        with bulk.large_change():  # `tools` may grant or revoke thousands.
            return bulk.run_restartable(partial(super().partial_update, request))

    @extend_schema(responses=AgentVersionSerializer(many=True))
    @action(detail=True, filterset_class=None)
    def versions(self, request: Request, id: str) -> Response:
        """List an agent's versions, newest first. A version holds behaviour only, and no grants or limits."""
        return self.page(self.get_object().versions.order_by("-version"), AgentVersionSerializer)

    @extend_schema(request=behaviour.DraftSerializer, responses={201: AgentVersionSerializer})
    @versions.mapping.post
    def draft(self, request: Request, id: str) -> Response:
        """Create a draft version, which no run uses until it is promoted, rolled out or evaluated.

        The draft starts as a copy of the live version. The `parts` of `from_version` are applied next, and then the
        other fields of the request. If an identical draft exists, that draft is returned.
        """
        agent = self.get_object()
        version = agent_versions.draft(agent, actor=self.actor, **self.body(behaviour.DraftSerializer, patching=agent))
        return Response(AgentVersionSerializer(version).data, status=201)

    @get_action(behaviour.VersionChangesSerializer, query=behaviour.CompareQuery)
    def compare(self, request: Request, id: str) -> Response:
        """Compare two versions of an agent, field by field."""
        agent = self.get_object()
        numbers = {"before": agent.version} | self.query(behaviour.CompareQuery)
        before, after = (agent_versions.get_version(agent, numbers[name], name) for name in ("before", "after"))
        return Response({"changes": agent_versions.compare(before, after)})

    @post_action(behaviour.PromoteSerializer)
    def promote(self, request: Request, id: str) -> Response:
        """Make a version the live version, and end any rollout.

        If the agent has a `required_eval_set`, the version's latest eval run against the live version must have
        passed, and no case may have changed since. After a regression, that eval run needs more trials than the
        eval run that found the regression. `force` skips these checks.
        """
        return self.call_service(agent_versions.promote, behaviour.PromoteSerializer)

    @post_action(ProposalSerializer, responses=DiffSerializer)
    def diff(self, request: Request, id: str) -> Response:
        """Compare proposed instructions with the agent's current instructions. Nothing is changed."""
        agent = self.get_object()
        proposed = self.body(ProposalSerializer)["instructions"]
        return Response({"version": agent.version, "diff": make_diff(agent.instructions, proposed)})

    @post_action(RollbackSerializer)
    def rollback(self, request: Request, id: str) -> Response:
        """Restore the behaviour of a version that was live earlier, as a new version, and end any rollout.

        A `required_eval_set` does not block a rollback. Grants and limits do not change.
        """
        return self.call_service(services.roll_back_agent, RollbackSerializer)
