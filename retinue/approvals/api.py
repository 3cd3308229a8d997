from functools import cached_property
from typing import Any

import django_filters
from django.db.models import Prefetch, QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.agents.api import AgentFilter
from retinue.approvals import access, services
from retinue.approvals.models import Approval, ApprovalStatus, Decision
from retinue.core.actors import ANY_ROLE, Role
from retinue.core.api.filters import FlagFilter, MetadataFilter, PeriodFilters
from retinue.core.api.serializers import JSONObject, Shape, Text, reference
from retinue.core.api.views import RecordView
from retinue.core.errors import Refusal
from retinue.platform.models import Tenant
from retinue.platform.tenants import current_tenant
from retinue.tools.api import SideEffectsSerializer


class ApproveSerializer(Shape):
    note = Text(max_length=10_000, required=False, allow_blank=True, help_text="For the record only.")
    arguments = JSONObject(required=False, help_text="All of the call's arguments, to run in place of the model's.")


class RejectSerializer(Shape):
    reason = Text(max_length=10_000, required=False, allow_blank=True, help_text="The model reads this.")
    note = Text(max_length=10_000, required=False, allow_blank=True, help_text="For the record only.")
    stop_run = serializers.BooleanField(required=False, help_text="Cancel the run, rather than let it replan.")


class DecisionSerializer(Shape):
    member = reference("member_id")
    member_name = serializers.SerializerMethodField()
    decision = serializers.CharField(help_text="`approve` or `reject`.")
    arguments = JSONObject(allow_null=True, help_text="Theirs, if they edited the call.")
    reason = serializers.CharField(allow_null=True, allow_blank=True)
    note = serializers.CharField(allow_null=True, allow_blank=True)
    created_at = serializers.DateTimeField()

    def get_member_name(self, decision: Decision) -> str:
        return decision.member.name or decision.member.email or ""


class RuleSerializer(Shape):
    kind = serializers.CharField()
    reason = serializers.CharField()
    grant = serializers.CharField(allow_null=True)


class ObstacleSerializer(Shape):
    code = serializers.CharField()
    detail = serializers.CharField()


class ApprovalSerializer(Shape):
    id = serializers.CharField()
    status = serializers.ChoiceField(ApprovalStatus.values)
    summary = serializers.CharField(help_text="The sentence to read first.")
    arguments = JSONObject(help_text="As they were put to the reviewer. An edit is in `decisions`.")
    rationale = serializers.CharField(allow_null=True, help_text="The agent's own words, which may be wrong.")
    preview = serializers.JSONField(allow_null=True, help_text="Facts that Retinue read from the real system.")
    gate = serializers.CharField(help_text="`confirm` or `review`.")
    rule = RuleSerializer(help_text="Why the call was stopped.")
    risk = serializers.CharField()
    side_effects = SideEffectsSerializer()
    can_decide = serializers.SerializerMethodField()
    cannot_decide_reason = serializers.SerializerMethodField()
    votes_needed = serializers.IntegerField()
    decisions = DecisionSerializer(many=True)
    superseded_by = reference("superseded_by_id", allow_null=True)
    tool_call = reference("tool_call_id")
    tool = reference("tool_version.tool_id")
    tool_name = reference("tool_version.name")
    tool_version = serializers.IntegerField(source="tool_version.version")
    tool_description = reference("tool_version.description")
    input_schema = JSONObject(source="tool_version.input_schema", help_text="What edited arguments must fit.")
    agent = reference("agent_id")
    agent_name = reference("agent.name")
    run = reference("run_id")
    run_input = reference("run.input")
    run_context = JSONObject(source="run.context")
    run_metadata = JSONObject(source="run.metadata")
    started_by = reference("run.started_by_id")
    on_behalf_of = reference("run.on_behalf_of_id", allow_null=True)
    created_at = serializers.DateTimeField()
    expires_at = serializers.DateTimeField()
    closed_at = serializers.DateTimeField(allow_null=True)

    def get_can_decide(self, approval: Approval) -> bool:
        return self._obstacle(approval) is None

    @extend_schema_field(ObstacleSerializer(allow_null=True))
    def get_cannot_decide_reason(self, approval: Approval) -> dict[str, str] | None:
        obstacle = self._obstacle(approval)
        return {"code": obstacle.code, "detail": obstacle.detail} if obstacle else None

    def _obstacle(self, approval: Approval) -> Refusal | None:
        view = self.context["view"]
        return access.why_not_decidable(view.actor, approval, approval.run, view.tenant)


class DecidableFilter(FlagFilter):
    def narrow(self, approvals: QuerySet[Any], wanted: Any) -> QuerySet[Any]:
        decidable = access.decidable_by(self.parent.request.auth, current_tenant())
        return approvals.filter(decidable) if wanted else approvals.exclude(decidable)


class ApprovalFilters(PeriodFilters):
    status = django_filters.ChoiceFilter(choices=ApprovalStatus.choices)
    run = django_filters.CharFilter("run_id")
    agent = AgentFilter()
    gate = django_filters.ChoiceFilter(choices=[(gate, gate) for gate in ("confirm", "review")])
    decidable = DecidableFilter(help_text="`true` lists what you can decide now.")
    metadata = MetadataFilter("run__metadata")


class ApprovalView(RecordView[Approval]):
    """Calls that wait for a person. Each carries all that a reviewer needs."""

    # An integrator may answer a `confirm` of their own run.
    roles = {
        "list": ANY_ROLE,
        "retrieve": ANY_ROLE,
        "approve": {Role.REVIEWER, Role.INTEGRATOR},
        "reject": {Role.REVIEWER, Role.INTEGRATOR},
    }
    queryset = Approval.objects.none()
    serializer_class = ApprovalSerializer
    filterset_class = ApprovalFilters

    @cached_property
    def tenant(self) -> Tenant:
        return current_tenant()

    def get_queryset(self) -> QuerySet[Approval]:
        decisions = Prefetch("decisions", Decision.objects.select_related("member").order_by("id"))
        approvals = access.approvals_visible_to(self.actor).select_related("run", "agent", "tool_version")
        return approvals.prefetch_related(decisions)

    @extend_schema(request=ApproveSerializer)
    @action(detail=True, methods=["post"])
    def approve(self, request: Request, id: str) -> Response:
        """Let the call run. Edited arguments are checked and gated afresh; if they need someone else to
        agree, this approval is superseded by a new one."""
        services.approve(self.get_object(), actor=self.actor, **self.body(ApproveSerializer))
        return self.reply(self.get_object())

    @extend_schema(request=RejectSerializer)
    @action(detail=True, methods=["post"])
    def reject(self, request: Request, id: str) -> Response:
        """Refuse the call. The agent is told, with your reason, and replans."""
        services.reject(self.get_object(), actor=self.actor, **self.body(RejectSerializer))
        return self.reply(self.get_object())
