"""Routes that explain a verdict, and backtest a draft policy or cap."""

from typing import Any

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.agents import caps, policies
from retinue.agents.api.policies import CapTermsSerializer, CapView, PolicyTermsSerializer, PolicyView, RuleSerializer
from retinue.agents.models import Cap, Policy
from retinue.approvals import backtests, dry_run
from retinue.core.actors import Role
from retinue.core.api.serializers import JSONObject, Moment, StrictSerializer, Title, as_id_field
from retinue.core.api.views import post_action
from retinue.core.models import find
from retinue.origins.kinds import OriginKind
from retinue.run_api.access import find_visible_calls
from retinue.run_api.views.pauses import PausableAgentView

_DRY_RUN_ROLES = {Role.ADMIN, Role.AUDITOR}


class VerdictSerializer(StrictSerializer):
    gate = serializers.CharField(help_text="`allow`, `confirm`, `review`, `propose` or `deny`.")
    rule = RuleSerializer(source="rule_as_json", help_text="The rule that decides.")
    rules = RuleSerializer(source="rules_as_json", many=True, help_text="Every rule that applies.")
    reviewers = serializers.ListField(
        child=JSONObject(),
        help_text="The reviewer requirements, which must all be met. If the list is empty, one person's approval "
        "is enough.",
    )


class ExplainSerializer(StrictSerializer):
    tool = serializers.CharField(help_text="The id or name of the tool to call.")
    arguments = JSONObject(
        default=dict, help_text="The call's arguments as the model would write them, without bound arguments."
    )
    preview = serializers.JSONField(
        required=False,
        allow_null=True,
        help_text="The preview result to assume. If you leave this out, the rules that read `preview` are skipped.",
    )
    context: Any = JSONObject(default=dict, help_text="The run `context` to assume.")
    origins = serializers.DictField(
        child=serializers.ChoiceField(OriginKind.values),
        default=dict,
        help_text='The kind of origin to assume for each argument, such as `{"to": "result_text"}`. An argument that '
        "you leave out comes from the `requester`, and a bound argument from the `context`. The run is assumed to "
        "have read a result, so an untrusted destination needs at least `confirm`.",
    )


class ExplanationSerializer(VerdictSerializer):
    arguments = JSONObject(help_text="The call's arguments, including the arguments that the grant binds.")
    awaits_preview = serializers.BooleanField(
        help_text="True if no `preview` was given, so the rules that read the preview were skipped."
    )


class ExplainingAgentView(PausableAgentView):
    roles = {**PausableAgentView.roles, "explain": _DRY_RUN_ROLES}

    @post_action(ExplainSerializer, responses=ExplanationSerializer)
    def explain(self, request: Request, id: str) -> Response:
        """Show the verdict that a call by this agent would get now, and the rules behind the verdict.

        Nothing is sent, reserved or recorded. The tool's preview is not called, so pass its result in `preview`.
        """
        found = dry_run.explain(self.get_object(), **self.body(ExplainSerializer))
        about = {"arguments": found.arguments, "awaits_preview": found.awaits_preview}
        return Response({**VerdictSerializer(found.verdict).data, **about})


class BacktestSerializer(PolicyTermsSerializer):
    name = Title(default="Draft")
    replaces = serializers.CharField(
        required=False, help_text="The id or name of an existing policy that the draft would replace."
    )
    since = Moment(required=False, help_text="Only examine calls made at or after this time.")
    until = Moment(required=False, help_text="Only examine calls made before this time.")


class PastCallSerializer(StrictSerializer):
    tool_call = as_id_field("call.id")
    run = as_id_field("call.run_id")
    tool_name = as_id_field("call.tool_name")
    created_at = serializers.DateTimeField(source="call.created_at")
    amounts = JSONObject(help_text="Each argument that is money, as text such as `$15.50`.")


class ChangeSerializer(PastCallSerializer):
    arguments = JSONObject(help_text="The arguments as the model wrote them, before any edit.")
    status = as_id_field("call.status", help_text="The call's current status.")
    recorded_gate = as_id_field("call.gate", help_text="The gate that the call actually got.")
    decision = serializers.CharField(
        allow_null=True,
        help_text="What reviewers decided: the approval's status, or `edited`. Null if the call had no approval.",
    )
    before = VerdictSerializer(help_text="The verdict under the current policies.")
    after = VerdictSerializer(help_text="The verdict with the draft policy.")
    caps_unchecked = serializers.BooleanField(
        help_text="True if the tool has a cap that never checked these arguments, because the call was denied "
        "first or was edited. The cap might still have stopped the call."
    )


class ChangeCountSerializer(StrictSerializer):
    before = serializers.CharField(help_text="The gate under the current policies.")
    after = serializers.CharField(
        help_text="The gate with the draft policy. Equal to `before` if only the reviewers differ."
    )
    decision = serializers.CharField(
        allow_null=True, help_text="What reviewers decided for these calls, or null if the calls had no approval."
    )
    reviewers_before = serializers.ListField(
        child=JSONObject(), required=False, help_text="Who must approve under the current rules, if a rule names them."
    )
    reviewers_after = serializers.ListField(
        child=JSONObject(), required=False, help_text="Who must approve with the draft, if a rule names them."
    )
    calls = serializers.IntegerField(help_text="The number of calls with this combination.")


class BacktestResultSerializer(StrictSerializer):
    examined = serializers.IntegerField(help_text="The number of past calls that were examined.")
    is_complete = serializers.BooleanField(
        help_text="False if there were more than 5,000 calls, so that older calls were left out."
    )
    unreadable = serializers.IntegerField(
        help_text="The number of calls for which the draft's `when` could not be evaluated."
    )
    changed = serializers.IntegerField(help_text="The number of calls whose gate or reviewers would change.")
    caps_unchecked = serializers.IntegerField(
        help_text="The number of changed calls that a cap might still have stopped."
    )
    summary = ChangeCountSerializer(
        many=True, help_text="Counts of the changed calls, grouped by old gate, new gate and decision."
    )
    changes = ChangeSerializer(many=True, help_text="The newest 200 of the changed calls.")


class BacktestingPolicyView(PolicyView):
    roles = {**PolicyView.roles, "backtest": _DRY_RUN_ROLES}

    @post_action(BacktestSerializer, responses=BacktestResultSerializer, detail=False)
    def backtest(self, request: Request) -> Response:
        """Test a draft policy against past calls, and list the calls whose gate or reviewers would change.

        The newest 5,000 calls that the draft applies to are evaluated under the current policies, with and without
        the draft. The test uses the model's original arguments, their origins, the first preview, and the recorded
        results of grants, caps and the check of destinations. Each change shows what reviewers decided, so you can see
        whether the draft would have allowed a rejected call. Nothing is saved.
        """
        fields = self.body(BacktestSerializer)
        replaces = find(Policy, fields.pop("replaces"), field="replaces") if "replaces" in fields else None
        lookups = {"since": "created_at__gte", "until": "created_at__lt"}
        period = {lookup: fields.pop(name) for name, lookup in lookups.items() if name in fields}
        draft = policies.draft_policy(**fields)
        calls = find_visible_calls(self.actor).filter(**period)
        result = backtests.backtest([draft], [replaces] if replaces else [], calls)
        return Response(BacktestResultSerializer(result).data)


class CapDraftSerializer(CapTermsSerializer):
    name = Title(default="Draft")
    replaces = serializers.CharField(
        required=False, help_text="The id or name of an existing cap that the draft would replace."
    )


class CallOverCapSerializer(PastCallSerializer):
    arguments = JSONObject(source="call.arguments")
    total = serializers.FloatField(help_text="The cap's total, including this call.")


class CapBacktestSerializer(StrictSerializer):
    examined = serializers.IntegerField(help_text="The number of past calls that were examined.")
    is_complete = serializers.BooleanField(
        help_text="False if there were more than 5,000 calls, so that older calls were left out."
    )
    unreadable = serializers.IntegerField(
        help_text="The number of calls that the cap could not count, and so would have denied."
    )
    changed = serializers.IntegerField(
        help_text="The number of calls that would have exceeded the cap, and so got a stricter gate or more reviewers."
    )
    already_held = serializers.IntegerField(
        help_text="The number of other calls that would have exceeded the cap, but need the same approval anyway."
    )
    summary = ChangeCountSerializer(many=True, help_text="Counts of the changed calls, as for a policy.")
    changes = CallOverCapSerializer(many=True, help_text="The newest 200 of the changed calls.")


class BacktestingCapView(CapView):
    roles = {**CapView.roles, "backtest": _DRY_RUN_ROLES}

    @post_action(CapDraftSerializer, responses=CapBacktestSerializer, detail=False)
    def backtest(self, request: Request) -> Response:
        """Test a draft cap against past calls, and list the calls whose gate or reviewers it would have changed.

        The test adds up the newest 5,000 successful calls of the cap's tools. Nothing is saved.
        """
        fields = self.body(CapDraftSerializer)
        replaces = find(Cap, fields.pop("replaces"), field="replaces") if "replaces" in fields else None
        result = backtests.backtest_cap(caps.draft_cap(**fields), replaces, find_visible_calls(self.actor))
        return Response(CapBacktestSerializer(result).data)
