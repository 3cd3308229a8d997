"""Routes that list approvals, and approve, reject, claim and release them."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import django_filters
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.agents.api.policies import RuleSerializer
from retinue.agents.models import Agent
from retinue.approvals import access, services, votes
from retinue.approvals.models import Approval, ApprovalStatus, Decision
from retinue.core import hot_path
from retinue.core.actors import ALL_BUT_RELAY, Role
from retinue.core.api.filters import ConditionFilter, IdsFilter, MetadataFilter, PeriodFilters, ReferenceFilter
from retinue.core.api.serializers import JSONObject, StrictSerializer, Text, as_id_field
from retinue.core.api.views import RecordView, post_action
from retinue.core.errors import DomainError
from retinue.gate.reviewers import count_votes
from retinue.platform.models import Tenant
from retinue.platform.tenants import current_tenant
from retinue.run_api.serializers import FileReferenceSerializer, MessageSerializer
from retinue.run_api.views.calls import REPEATS_HELP, RepeatSerializer
from retinue.tools.api.definitions import SideEffectsSerializer

_DECIDING = {Role.REVIEWER, Role.INTEGRATOR, Role.RELAY}  # An integrator may answer a `confirm` of their own run.


class OnBehalfSerializer(StrictSerializer):
    on_behalf_of = serializers.CharField(
        required=False, allow_null=True, help_text="For a relay: the id or external id of the person who acts."
    )


class VoteSerializer(OnBehalfSerializer):
    note = Text(max_length=10_000, required=False, allow_blank=True, help_text="For the record only.")


class ApproveSerializer(VoteSerializer):
    arguments = JSONObject(required=False, help_text="All of the call's arguments, to run in place of the model's.")
    if_revision = serializers.CharField(required=False, help_text="The `revision` that you read. Another gives a 409.")


class RejectSerializer(VoteSerializer):
    reason = Text(max_length=10_000, required=False, allow_blank=True, help_text="The model reads this.")
    stop_run = serializers.BooleanField(required=False, help_text="Cancel the run, rather than let it replan.")


class BulkDecisionSerializer(VoteSerializer):
    approvals = serializers.ListField(child=serializers.CharField(), min_length=1, max_length=100)
    decision = serializers.ChoiceField([Decision.APPROVE, Decision.REJECT])
    reason = Text(max_length=10_000, required=False, allow_blank=True, help_text="With `reject`, for the model.")
    if_revisions = serializers.DictField(
        child=serializers.CharField(), required=False, help_text="With `approve`: by id, the `revision` that you read."
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if "reason" in attrs and attrs["decision"] == Decision.APPROVE:
            raise serializers.ValidationError({"reason": "Only a rejection has a reason. Use `note`."})
        return attrs


class DecisionSerializer(StrictSerializer):
    member = as_id_field("member_id")
    member_name = as_id_field("member.label")
    groups = serializers.ListField(child=serializers.CharField(), help_text="Theirs, as they decided.")
    relayed_by = as_id_field("relayed_by_id", allow_null=True)
    decision = serializers.CharField(help_text="`approve` or `reject`.")
    arguments = JSONObject(allow_null=True, help_text="Theirs, if they edited the call.")
    reason = serializers.CharField(allow_null=True, allow_blank=True)
    note = serializers.CharField(allow_null=True, allow_blank=True)
    created_at = serializers.DateTimeField()


class ReviewersAskedSerializer(StrictSerializer):
    group = serializers.CharField()
    count = serializers.IntegerField()
    votes = serializers.IntegerField(help_text="How many of them have approved.")
    escalate_to = serializers.CharField(required=False)
    escalate_after_seconds = serializers.IntegerField(required=False)
    escalated = serializers.BooleanField(required=False, help_text="`escalate_to` may now stand in.")


class ObstacleSerializer(StrictSerializer):
    code = serializers.CharField()
    detail = serializers.CharField()


class BulkOutcomeSerializer(StrictSerializer):
    approval = serializers.CharField()
    status = serializers.CharField(allow_null=True, help_text="Null if the decision was refused.")
    error = ObstacleSerializer(allow_null=True)


class BulkOutcomesSerializer(StrictSerializer):
    results = BulkOutcomeSerializer(many=True)


class ApprovalSerializer(StrictSerializer):
    id = serializers.CharField()
    status = serializers.ChoiceField(ApprovalStatus.values)
    revision = serializers.CharField(help_text="Changes with `messages`.")
    summary = serializers.CharField(help_text="The sentence to read first.")
    arguments = JSONObject(help_text="As they were put to the reviewer. An edit is in `decisions`.")
    files = FileReferenceSerializer(many=True, help_text="What the call would send, fixed when it was made.")
    messages = serializers.SerializerMethodField(help_text="Said to the run, or to its root, until this was closed.")
    rationale = serializers.CharField(allow_null=True, help_text="The agent's own words, which may be wrong.")
    preview = serializers.JSONField(allow_null=True, help_text="Facts that Retinue read from the real system.")
    gate = serializers.CharField(help_text="`confirm` or `review`.")
    rule = RuleSerializer(help_text="Why the call was stopped.")
    rules = RuleSerializer(many=True, help_text="Every rule that applied.")
    repeats = RepeatSerializer(many=True, help_text=REPEATS_HELP)
    bound = serializers.ListField(source="tool_call.bound", child=serializers.CharField(), help_text="Not editable.")
    risk = serializers.CharField()
    side_effects = SideEffectsSerializer()
    can_decide = serializers.SerializerMethodField()
    cannot_decide_reason = serializers.SerializerMethodField()
    votes_needed = serializers.IntegerField()
    reviewers = serializers.SerializerMethodField(help_text="What policies ask for. With none, one person will do.")
    groups = serializers.ListField(child=serializers.CharField(), help_text="Whose members may decide.")
    escalates_at = serializers.DateTimeField(allow_null=True)
    claimed_by = as_id_field("claimant_id", allow_null=True)
    decisions = DecisionSerializer(source="votes", many=True)
    superseded_by = as_id_field("superseded_by_id", allow_null=True)
    tool_call = as_id_field("tool_call_id")
    tool = as_id_field("tool_version.tool_id")
    tool_name = as_id_field("tool_version.name")
    tool_version = serializers.IntegerField(source="tool_version.version")
    tool_description = as_id_field("tool_version.description")
    input_schema = JSONObject(source="tool_version.input_schema", help_text="What edited arguments must fit.")
    agent = as_id_field("agent_id")
    agent_name = as_id_field("agent.name")
    run = as_id_field("run_id")
    parent_run = as_id_field("run.parent_id", allow_null=True, help_text="If set, an agent wrote `run_input`.")
    run_input = as_id_field("run.input")
    run_context = JSONObject(source="run.context")
    run_metadata = JSONObject(source="run.metadata")
    started_by = as_id_field("run.started_by_id")
    started_by_name = as_id_field("run.started_by.label")
    on_behalf_of = as_id_field("run.on_behalf_of_id", allow_null=True)
    on_behalf_of_name = as_id_field("run.on_behalf_of.label", allow_null=True)
    created_at = serializers.DateTimeField()
    expires_at = serializers.DateTimeField()
    closed_at = serializers.DateTimeField(allow_null=True)

    @extend_schema_field(ReviewersAskedSerializer(many=True))
    def get_reviewers(self, approval: Approval) -> list[dict[str, Any]]:
        counts = votes.tally_decisions(approval)
        return [{**wanted, "votes": count_votes(wanted, counts)} for wanted in approval.reviewers]

    @extend_schema_field(MessageSerializer(many=True))
    def get_messages(self, approval: Approval) -> Any:
        return MessageSerializer(approval.messages, many=True).data

    def get_can_decide(self, approval: Approval) -> bool:
        return self._find_error(approval) is None

    @extend_schema_field(ObstacleSerializer(allow_null=True))
    def get_cannot_decide_reason(self, approval: Approval) -> dict[str, str] | None:
        return _as_json(error) if (error := self._find_error(approval)) else None

    @cached_property
    def _tenant(self) -> Tenant:
        return current_tenant()

    def _find_error(self, approval: Approval) -> DomainError | None:
        return access.find_decision_error(self.context["view"].actor, approval, approval.run, self._tenant)


def _as_json(error: DomainError) -> dict[str, str]:
    return {"code": error.code, "detail": error.detail}


class ApprovalFilters(PeriodFilters):
    ids = IdsFilter()
    status = django_filters.ChoiceFilter(choices=ApprovalStatus.choices)
    run = django_filters.CharFilter("run_id")
    agent = ReferenceFilter(Agent)
    gate = django_filters.ChoiceFilter(choices=[(gate, gate) for gate in ("confirm", "review")])
    group = django_filters.CharFilter(method=lambda rows, _, group: rows.filter(groups__contains=[group.lower()]))
    decidable = ConditionFilter(access.build_decidable_filter, help_text="`true` lists what you can decide now.")
    metadata = MetadataFilter("run__metadata")


class ApprovalView(RecordView[Approval]):
    """Calls that wait for a person. Each carries all that a reviewer needs."""

    roles = {
        **dict.fromkeys(["list", "retrieve"], ALL_BUT_RELAY | {Role.RELAY}),
        **dict.fromkeys(["approve", "reject", "bulk", "claim"], _DECIDING),
        "release": _DECIDING | {Role.ADMIN},
    }
    queryset = Approval.objects.none()
    serializer_class = ApprovalSerializer
    filterset_class = ApprovalFilters

    def get_queryset(self) -> QuerySet[Approval]:
        return access.find_approvals_in_full(self.actor)

    @post_action(ApproveSerializer)
    def approve(self, request: Request, id: str) -> Response:
        """Give your vote. The call runs once it has all that it needs. Edited arguments are checked and gated
        afresh; if they need someone else to agree, this approval is superseded by a new one."""
        return self._act(services.approve, ApproveSerializer)

    @post_action(RejectSerializer)
    def reject(self, request: Request, id: str) -> Response:
        """Refuse the call. The agent is told, with your reason, and replans."""
        return self._act(services.reject, RejectSerializer)

    @post_action(OnBehalfSerializer)
    def claim(self, request: Request, id: str) -> Response:
        """Keep others from deciding it, for 30 minutes or until you vote or release it."""
        return self._act(services.claim, OnBehalfSerializer)

    @post_action(OnBehalfSerializer)
    def release(self, request: Request, id: str) -> Response:
        """Give up your claim. An admin can release anyone's."""
        return self._act(services.release, OnBehalfSerializer)

    @post_action(BulkDecisionSerializer, responses=BulkOutcomesSerializer, detail=False)
    def bulk(self, request: Request) -> Response:
        """Approve or reject many whose gate is `confirm`. Each stands or falls by itself."""
        fields = self._read_body_and_actor(BulkDecisionSerializer)
        ids = fields.pop("approvals")
        outcomes = services.decide_each(
            ids, list(access.find_visible_approvals(self.actor).filter(pk__in=ids)), **fields
        )
        results = [
            {"approval": id_, "status": None, "error": _as_json(outcome)}
            if isinstance(outcome, DomainError)
            else {"approval": id_, "status": outcome.status, "error": None}
            for id_, outcome in outcomes.items()
        ]
        return Response({"results": results})

    def _act(self, service: Callable[..., None], serializer_class: type[OnBehalfSerializer]) -> Response:
        approval = access.read_approval(self.kwargs["id"], self.actor)
        service(approval, **self._read_body_and_actor(serializer_class))
        approval = hot_path.read(Approval, approval.id)
        self.commit_before_reply()  # The call can then be sent while the reply is still being put together.
        return self.reply(access.add_repeats(approval))

    def _read_body_and_actor(self, serializer_class: type[OnBehalfSerializer]) -> dict[str, Any]:
        fields = self.body(serializer_class)
        person = access.resolve_decider(self.actor, fields.pop("on_behalf_of", None))
        return {**fields, "actor": person}
