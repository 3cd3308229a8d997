"""Routes for an agent's rollouts."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.agents.api.behaviour import Parts, VersionNumber
from retinue.agents.models import Agent, Rollout, RolloutStatus
from retinue.core.actors import Role
from retinue.core.api.serializers import Expression, StrictSerializer, Text, as_id_field
from retinue.core.api.views import RecordView, post_action
from retinue.core.cel import ALL_BUT_CONTEXT
from retinue.core.models import by_id_or_name, get_or_not_found
from retinue.evals import rollouts
from retinue.evals.api.eval_runs import VersionFiguresSerializer


class RolloutChangeSerializer(StrictSerializer):
    percent = serializers.FloatField(
        min_value=0,
        max_value=100,
        help_text="The percentage of new runs that use the candidate version. Forks and child runs take no part.",
    )
    auto_rollback = serializers.BooleanField(
        required=False,
        help_text="Whether to roll the candidate back automatically when it is clearly worse; the default is true. "
        "Clearly worse means that each version has at least 5 runs, the candidate's success rate is at "
        "least 5 points lower, and Fisher's exact test gives less than 0.1%. The test treats runs as "
        "independent, so one busy customer can sway it.",
    )


class ForceSerializer(StrictSerializer):
    force = serializers.BooleanField(
        required=False,
        help_text="If true, proceed even though the version has not passed the agent's `required_eval_set`.",
    )


class NewRolloutSerializer(RolloutChangeSerializer, ForceSerializer):
    version = VersionNumber(help_text="The candidate version.")
    parts = Parts()
    sticky_by = Expression(
        None,
        without=ALL_BUT_CONTEXT,
        help_text="A CEL expression over `context`, such as `context.customer`; the default is the run's thread. "
        "Runs with the same value get the same version, and stay on the candidate as `percent` grows.",
    )

    def get_fields(self) -> Any:
        fields = super().get_fields()
        fields["parts"].help_text = "Try only these fields of `version`. All other fields stay as they are live."
        return fields


class RollBackSerializer(StrictSerializer):
    reason = Text(
        max_length=1000, required=False, help_text="Why you are rolling back. This becomes the rollout's `reason`."
    )


class ComparisonSerializer(StrictSerializer):
    candidate = VersionFiguresSerializer(help_text="The figures for the candidate version.")
    baseline = VersionFiguresSerializer(help_text="The figures for the baseline version.")


class RolloutSerializer(RolloutChangeSerializer):
    id = serializers.CharField()
    agent = as_id_field("agent_id")
    version = serializers.IntegerField(help_text="The candidate version.")
    baseline = serializers.IntegerField(help_text="The version that was live when the rollout started.")
    sticky_by = serializers.CharField(
        allow_null=True,
        help_text="The CEL expression whose value decides which version a run gets. Null means the run's thread.",
    )
    forced = serializers.BooleanField(help_text="Whether the rollout was started with `force`.")
    refused_runs = serializers.IntegerField(
        help_text="The number of runs that the candidate could not start, for example because of a stricter "
        "`context_schema`. These runs used the live version, and count as failures of the candidate."
    )
    unkeyed_runs = serializers.IntegerField(help_text="The number of runs for which `sticky_by` gave no value.")
    status = serializers.ChoiceField(RolloutStatus.values)
    reason = serializers.CharField(allow_null=True, help_text="Why the rollout ended.")
    comparison = serializers.SerializerMethodField(
        help_text="The figures for both versions. A run succeeds if it completes with `success`. A run fails if it "
        "is `partial`, `failed` or `needs_human`, or if a person took it over or ended it with a "
        "rejection."
    )
    created_at = serializers.DateTimeField()
    ended_at = serializers.DateTimeField(allow_null=True)

    @extend_schema_field(ComparisonSerializer)
    def get_comparison(self, rollout: Rollout) -> dict[str, Any]:
        return rollouts.compare_versions(rollout)


class RolloutView(RecordView[Rollout]):
    """A rollout sends a percentage of an agent's new runs to a candidate version, and compares it with the live
    version.
    """

    roles = {
        **dict.fromkeys(["list", "retrieve"], frozenset({Role.ADMIN, Role.AUDITOR})),
        **{name: {Role.ADMIN} for name in ("create", "partial_update", "promote", "rollback")},
    }
    queryset = Rollout.objects.none()
    serializer_class = RolloutSerializer
    patch_serializer_class = RolloutChangeSerializer

    def get_queryset(self) -> QuerySet[Rollout]:
        return self._find_agent().rollouts.all()

    @extend_schema(request=NewRolloutSerializer, responses={201: RolloutSerializer})
    def create(self, request: Request, agent: str) -> Response:
        """Start a rollout, which sends a percentage of the agent's new runs to a candidate version.

        An agent can have one active rollout. If the agent has a `required_eval_set`, the candidate must have passed
        it against the live version, unless you give `force`.
        """
        rollout = rollouts.start_rollout(self._find_agent(), actor=self.actor, **self.body(NewRolloutSerializer))
        return self.reply(rollout, 201)

    def partial_update(self, request: Request, agent: str, id: str) -> Response:
        """Change an active rollout's `percent` or `auto_rollback`."""
        rollout = self.get_object()
        rollouts.change_rollout(rollout, actor=self.actor, **self.body(RolloutChangeSerializer, patching=rollout))
        return self.reply(rollout)

    @post_action(ForceSerializer)
    def promote(self, request: Request, agent: str, id: str) -> Response:
        """End the rollout and make the candidate the live version."""
        return self.call_service(rollouts.promote, ForceSerializer)

    @post_action(RollBackSerializer)
    def rollback(self, request: Request, agent: str, id: str) -> Response:
        """End the rollout and send all new runs to the live version. Runs that have started keep their version."""
        return self.call_service(rollouts.roll_back, RollBackSerializer)

    def _find_agent(self) -> Agent:
        agents = Agent.objects.filter(self.actor.match_allowed_agents(), by_id_or_name(self.kwargs["agent"]))
        return get_or_not_found(agents)
