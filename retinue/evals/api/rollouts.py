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
    percent = serializers.FloatField(min_value=0, max_value=100, help_text="Of new runs, that take the candidate.")
    auto_rollback = serializers.BooleanField(required=False, help_text="Once it is clearly worse. On by default.")


class ForceSerializer(StrictSerializer):
    force = serializers.BooleanField(required=False, help_text="Although it has not passed `required_eval_set`.")


class NewRolloutSerializer(RolloutChangeSerializer, ForceSerializer):
    version = VersionNumber(help_text="The candidate.")
    parts = Parts()
    sticky_by = Expression(
        None,
        without=ALL_BUT_CONTEXT,
        help_text="CEL over `context`. One value gets one version. By default the thread.",
    )


class RollBackSerializer(StrictSerializer):
    reason = Text(max_length=1000, required=False)


class ComparisonSerializer(StrictSerializer):
    candidate = VersionFiguresSerializer()
    baseline = VersionFiguresSerializer()


class RolloutSerializer(RolloutChangeSerializer):
    id = serializers.CharField()
    agent = as_id_field("agent_id")
    version = serializers.IntegerField()
    baseline = serializers.IntegerField()
    sticky_by = serializers.CharField(allow_null=True)
    forced = serializers.BooleanField()
    refused_runs = serializers.IntegerField(help_text="That the candidate could not start, and the live version took.")
    unkeyed_runs = serializers.IntegerField(help_text="For which `sticky_by` gave no value.")
    status = serializers.ChoiceField(RolloutStatus.values)
    reason = serializers.CharField(allow_null=True, help_text="Why it ended.")
    comparison = serializers.SerializerMethodField()
    created_at = serializers.DateTimeField()
    ended_at = serializers.DateTimeField(allow_null=True)

    @extend_schema_field(ComparisonSerializer)
    def get_comparison(self, rollout: Rollout) -> dict[str, Any]:
        return rollouts.compare_versions(rollout)


class RolloutView(RecordView[Rollout]):
    """Sends a share of an agent's runs to a candidate version, and compares the two."""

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
        rollout = rollouts.start_rollout(self._find_agent(), actor=self.actor, **self.body(NewRolloutSerializer))
        return self.reply(rollout, 201)

    def partial_update(self, request: Request, agent: str, id: str) -> Response:
        rollout = self.get_object()
        rollouts.change_rollout(rollout, actor=self.actor, **self.body(RolloutChangeSerializer, patching=rollout))
        return self.reply(rollout)

    @post_action(ForceSerializer)
    def promote(self, request: Request, agent: str, id: str) -> Response:
        """Make the candidate the live version."""
        return self.call_service(rollouts.promote, ForceSerializer)

    @post_action(RollBackSerializer)
    def rollback(self, request: Request, agent: str, id: str) -> Response:
        """Send every new run to the live version again. Those that have begun keep theirs."""
        return self.call_service(rollouts.roll_back, RollBackSerializer)

    def _find_agent(self) -> Agent:
        agents = Agent.objects.filter(self.actor.match_allowed_agents(), by_id_or_name(self.kwargs["agent"]))
        return get_or_not_found(agents)
