"""The bodies of the routes for approvals."""

from functools import cached_property
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from retinue.agents.api.policies import RuleSerializer
from retinue.approvals import access, history, votes, wording
from retinue.approvals.models import Approval, ApprovalStatus, Decision
from retinue.core import money
from retinue.core.api.serializers import JSONObject, StrictSerializer, Text, as_id_field
from retinue.core.errors import DomainError
from retinue.platform.models import Tenant
from retinue.platform.tenants import current_tenant
from retinue.run_api.origin_serializers import OriginsField
from retinue.run_api.serializers import FileReferenceSerializer, MessageSerializer
from retinue.run_api.views.calls import REPEATS_HELP, RepeatSerializer
from retinue.runs.models import CallStatus, RunKind
from retinue.tools.api.definitions import SideEffectsSerializer


class OnBehalfSerializer(StrictSerializer):
    on_behalf_of = serializers.CharField(
        required=False,
        allow_null=True,
        help_text="The id or `external_id` of the person who is acting; only a service with the `relay` role may "
        "send this. That person's roles and groups apply, and the audit log names both. Retinue trusts the relay "
        "to identify the person.",
    )


class VoteSerializer(OnBehalfSerializer):
    note = Text(
        max_length=10_000,
        required=False,
        allow_blank=True,
        help_text="A note for people and the audit log. The model never sees the note.",
    )


class ApproveSerializer(VoteSerializer):
    arguments = JSONObject(
        required=False,
        help_text="Edited arguments to use instead of the model's arguments. Give all of the arguments, not only "
        "the changed ones.",
    )
    if_revision = serializers.CharField(
        required=False,
        help_text="The `revision` that you last read. Returns 409 if the run has received a message since then.",
    )


class RejectSerializer(VoteSerializer):
    reason = Text(
        max_length=10_000,
        required=False,
        allow_blank=True,
        help_text="Why the call is rejected. The model reads this text.",
    )
    stop_run = serializers.BooleanField(
        required=False, help_text="If true, cancel the run instead of letting the agent continue."
    )


class BulkDecisionSerializer(VoteSerializer):
    approvals = serializers.ListField(
        child=serializers.CharField(), min_length=1, max_length=100, help_text="The ids of the approvals to decide."
    )
    decision = serializers.ChoiceField(
        [Decision.APPROVE, Decision.REJECT], help_text="The decision to apply to every approval."
    )
    reason = Text(
        max_length=10_000,
        required=False,
        allow_blank=True,
        help_text="Why the calls are rejected. The model reads this text. Allowed only with `reject`.",
    )
    if_revisions = serializers.DictField(
        child=serializers.CharField(),
        required=False,
        help_text="Maps each approval's id to the `revision` that you last read. With `approve`, an approval is "
        "refused if its revision differs or is missing from the map.",
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if "reason" in attrs and attrs["decision"] == Decision.APPROVE:
            raise serializers.ValidationError({"reason": "Only a rejection has a reason. Use `note`."})
        return attrs


class DecisionSerializer(StrictSerializer):
    member = as_id_field("member_id", help_text="The id of the person who voted.")
    member_name = as_id_field("member.label")
    groups = serializers.ListField(
        child=serializers.CharField(), help_text="The groups that the person belonged to at the time of the vote."
    )
    relayed_by = as_id_field(
        "relayed_by_id", allow_null=True, help_text="The id of the relay service that passed on the vote, if any."
    )
    decision = serializers.CharField(help_text="`approve` or `reject`.")
    arguments = JSONObject(allow_null=True, help_text="The edited arguments, if the person edited the call.")
    reason = serializers.CharField(
        allow_null=True, allow_blank=True, help_text="The reason for a rejection, which the model reads."
    )
    note = serializers.CharField(
        allow_null=True, allow_blank=True, help_text="The person's note, which the model never sees."
    )
    created_at = serializers.DateTimeField()


class EditSerializer(StrictSerializer):
    member = as_id_field("decision.member_id", help_text="The id of the reviewer who edited the call.")
    member_name = as_id_field("decision.member.label")
    before = JSONObject(help_text="The arguments that changed, as they were before the edit.")
    after = JSONObject(help_text="The arguments that changed, as the reviewer left them.")
    amounts_before = JSONObject(help_text="The amounts of money in `before`, as people read them.")
    amounts_after = JSONObject(help_text="The amounts of money in `after`, as people read them.")
    note = as_id_field("decision.note", allow_null=True, help_text="The reviewer's note.")
    created_at = serializers.DateTimeField(source="decision.created_at")


class ReviewersAskedSerializer(StrictSerializer):
    group = serializers.CharField(help_text="The group whose reviewers must approve.")
    count = serializers.IntegerField(help_text="How many reviewers from the group must approve.")
    votes = serializers.IntegerField(help_text="How many of the required reviewers have approved so far.")
    escalate_to = serializers.CharField(
        required=False, help_text="The group that may also approve after the approval escalates."
    )
    escalate_after_seconds = serializers.IntegerField(
        required=False, help_text="How long after its creation the approval escalates."
    )
    escalated = serializers.BooleanField(
        required=False, help_text="True if reviewers from `escalate_to` may now approve too."
    )


class ObstacleSerializer(StrictSerializer):
    code = serializers.CharField(help_text="The error code, such as `self_review` or `not_pending`.")
    detail = serializers.CharField(help_text="An explanation for people.")


class BulkOutcomeSerializer(StrictSerializer):
    approval = serializers.CharField(help_text="The approval's id.")
    status = serializers.CharField(
        allow_null=True, help_text="The approval's status after the decision, or null if the decision was refused."
    )
    error = ObstacleSerializer(allow_null=True, help_text="Why the decision was refused, or null if it succeeded.")


class BulkOutcomesSerializer(StrictSerializer):
    results = BulkOutcomeSerializer(many=True)


class ApprovalSerializer(StrictSerializer):
    id = serializers.CharField()
    status = serializers.ChoiceField(
        ApprovalStatus.values,
        help_text="An approval is `pending` until it has all of its votes, is rejected, expires, is cancelled or "
        "is superseded.",
    )
    revision = serializers.CharField(
        help_text="A value that changes when `messages` changes. Pass it as `if_revision` when you approve."
    )
    summary = serializers.CharField(
        help_text="A one-sentence description of the call, from the tool's `describe` if the tool has one."
    )
    arguments = JSONObject(
        help_text="The arguments that the reviewer was asked to approve. Edited arguments are in `decisions`."
    )
    origins = OriginsField(
        "Where each of `arguments` came from, by the argument's name. Null if the run was erased, or if the approval "
        "was made before Retinue recorded origins."
    )
    amounts = serializers.SerializerMethodField(
        help_text='The arguments that the tool marks with `x-money`, as people read them, such as `{"cents": "$5.00"}`.'
    )
    edits = serializers.SerializerMethodField(
        help_text="Who has edited the call, and what they changed, oldest first. This includes earlier approvals of "
        "the same call, whose votes no longer count."
    )
    call_status = serializers.ChoiceField(
        CallStatus.values, source="tool_call.status", help_text="The call's current status."
    )
    call_summary = serializers.SerializerMethodField(help_text="The call in plain words, as it is now after any edit.")
    outcome = serializers.SerializerMethodField(help_text="What has come of the call so far, in a sentence or two.")
    files = FileReferenceSerializer(
        many=True,
        help_text="The files that the call would send. Each is a copy that was made when the agent requested the call.",
    )
    messages = serializers.SerializerMethodField(
        help_text="The messages that people sent to the run, or to its root run, before the approval was closed."
    )
    rationale = serializers.CharField(
        allow_null=True,
        help_text="The agent's explanation for the call. This is the agent's own claim, and may be false.",
    )
    run_user = serializers.CharField(source="run.user", allow_null=True, help_text="The run's `user`.")
    run_kind = serializers.ChoiceField(
        RunKind.values,
        source="run.kind",
        help_text="`external` if the agent runs outside Retinue, which then has not seen what led to the `rationale`.",
    )
    preview = serializers.JSONField(
        allow_null=True, help_text="The result of the tool's `preview`: facts that Retinue read from the real system."
    )
    preview_amounts = serializers.SerializerMethodField(
        help_text="The fields of `preview` that an `x-money` lists in `preview_fields`, as people read them."
    )
    gate = serializers.CharField(help_text="`confirm` or `review`.")
    reasons = serializers.SerializerMethodField(help_text="Why the call waits, in plain sentences for a reviewer.")
    rule = RuleSerializer(help_text="The rule that decided that the call needs an approval.")
    rules = RuleSerializer(many=True, help_text="Every rule that applied.")
    repeats = RepeatSerializer(many=True, help_text=REPEATS_HELP)
    bound = serializers.ListField(
        source="tool_call.bound",
        child=serializers.CharField(),
        help_text="The names of the arguments that the grant sets. A reviewer cannot edit these arguments.",
    )
    risk = serializers.CharField(help_text="The tool's risk: `low`, `medium` or `high`.")
    side_effects = SideEffectsSerializer()
    can_decide = serializers.SerializerMethodField(help_text="True if you can approve or reject this approval now.")
    cannot_decide_reason = serializers.SerializerMethodField(help_text="Why you cannot decide, or null if you can.")
    votes_needed = serializers.IntegerField(help_text="How many people must approve.")
    reviewers = serializers.SerializerMethodField(
        help_text="The reviewers that policies and caps require. If the list is empty, one person's approval is enough."
    )
    groups = serializers.ListField(child=serializers.CharField(), help_text="The groups whose members may decide now.")
    escalates_at = serializers.DateTimeField(
        allow_null=True, help_text="When the approval next escalates to another group, if it will."
    )
    claimed_by = as_id_field(
        "claimant_id", allow_null=True, help_text="The id of the member who has claimed the approval, if any."
    )
    claimed_by_name = as_id_field("claimant_name", allow_null=True)
    claimed_until = serializers.SerializerMethodField(help_text="When the claim ends, if there is one.")
    decisions = DecisionSerializer(source="votes", many=True, help_text="The votes so far, less any withdrawn vote.")
    superseded_by = as_id_field(
        "superseded_by_id", allow_null=True, help_text="The id of the approval that replaced this approval, if any."
    )
    tool_call = as_id_field("tool_call_id", help_text="The id of the call that needs the approval.")
    tool = as_id_field("tool_version.tool_id", help_text="The tool's id.")
    tool_name = as_id_field("tool_version.name")
    tool_version = serializers.IntegerField(
        source="tool_version.version", help_text="The version of the tool that the call uses."
    )
    tool_description = as_id_field("tool_version.description")
    input_schema = JSONObject(
        source="tool_version.input_schema", help_text="The JSON Schema that edited arguments must match."
    )
    agent = as_id_field("agent_id", help_text="The id of the agent that requested the call.")
    agent_name = as_id_field("agent.name")
    run = as_id_field("run_id", help_text="The id of the run that the call belongs to.")
    parent_run = as_id_field(
        "run.parent_id",
        allow_null=True,
        help_text="The id of the run that started this run, if any. In that case, an agent wrote `run_input`.",
    )
    run_input = as_id_field("run.input", help_text="The request that the run was started with.")
    run_context = JSONObject(source="run.context", help_text="The run's `context`, which the model cannot set.")
    run_metadata = JSONObject(source="run.metadata")
    run_trigger = as_id_field(
        "run.trigger_id", allow_null=True, help_text="The id of the trigger, if an outside event started the run."
    )
    started_by = as_id_field("run.started_by_id", help_text="The id of the member who started the run.")
    started_by_name = as_id_field("run.started_by.label")
    on_behalf_of = as_id_field(
        "run.on_behalf_of_id", allow_null=True, help_text="The id of the member that the run was started for, if any."
    )
    on_behalf_of_name = as_id_field("run.on_behalf_of.label", allow_null=True)
    created_at = serializers.DateTimeField()
    expires_at = serializers.DateTimeField(
        help_text="When the approval expires if nobody has decided. The call is then not sent, and the agent is told."
    )
    closed_at = serializers.DateTimeField(allow_null=True, help_text="When the approval stopped being `pending`.")

    def get_amounts(self, approval: Approval) -> dict[str, Any]:
        return money.find_amounts(approval.arguments, approval.tool_version.input_schema)

    def get_preview_amounts(self, approval: Approval) -> dict[str, Any]:
        return money.find_preview_amounts(approval.preview, approval.tool_version.input_schema)

    @extend_schema_field(EditSerializer(many=True))
    def get_edits(self, approval: Approval) -> Any:
        return EditSerializer(history.list_edits(approval), many=True).data

    def get_call_summary(self, approval: Approval) -> str:
        return wording.summarise_as_edited(approval)

    def get_outcome(self, approval: Approval) -> str:
        return wording.describe_outcome(approval)

    def get_reasons(self, approval: Approval) -> list[str]:
        return wording.list_reasons(approval)

    @extend_schema_field(serializers.DateTimeField(allow_null=True))
    def get_claimed_until(self, approval: Approval) -> str | None:
        until = approval.claimant_id and approval.claimed_until
        return serializers.DateTimeField().to_representation(until) if until else None

    @extend_schema_field(ReviewersAskedSerializer(many=True))
    def get_reviewers(self, approval: Approval) -> list[dict[str, Any]]:
        return votes.list_requirements(approval)

    @extend_schema_field(MessageSerializer(many=True))
    def get_messages(self, approval: Approval) -> Any:
        return MessageSerializer(approval.messages, many=True).data

    def get_can_decide(self, approval: Approval) -> bool:
        return self._find_error(approval) is None

    @extend_schema_field(ObstacleSerializer(allow_null=True))
    def get_cannot_decide_reason(self, approval: Approval) -> dict[str, str] | None:
        return format_error(error) if (error := self._find_error(approval)) else None

    @cached_property
    def _tenant(self) -> Tenant:
        return current_tenant()

    def _find_error(self, approval: Approval) -> DomainError | None:
        view = self.context["view"]
        return access.find_decision_error(
            getattr(view.request, "decider", view.actor), approval, approval.run, self._tenant
        )


def format_error(error: DomainError) -> dict[str, str]:
    return {"code": error.code, "detail": error.detail}
