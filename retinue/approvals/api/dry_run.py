"""Routes that explain a verdict, and backtest a draft policy or cap."""

from typing import Any

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.agents import caps, policies
from retinue.agents.api.policies import CapSerializer, CapView, PolicyTermsSerializer, PolicyView, RuleSerializer
from retinue.agents.models import Policy
from retinue.approvals import dry_run
from retinue.core.actors import Role
from retinue.core.api.serializers import JSONObject, Moment, StrictSerializer, Title, as_id_field
from retinue.core.api.views import post_action
from retinue.core.models import find
from retinue.run_api.access import find_visible_calls
from retinue.run_api.views.pauses import PausableAgentView

_DRY_RUN_ROLES = {Role.ADMIN, Role.AUDITOR}


class VerdictSerializer(StrictSerializer):
    gate = serializers.CharField(help_text="`allow`, `confirm`, `review`, `propose` or `deny`.")
    rule = RuleSerializer(source="rule_as_json", help_text="The rule that decides.")
    rules = RuleSerializer(source="rules_as_json", many=True, help_text="Every rule that applies.")
    reviewers = serializers.ListField(child=JSONObject(), help_text="Each must be met. With none, one person will do.")


class ExplainSerializer(StrictSerializer):
    tool = serializers.CharField()
    arguments = JSONObject(default=dict, help_text="As the model would write them.")
    preview = serializers.JSONField(required=False, allow_null=True, help_text="What its preview is taken to give.")
    context: Any = JSONObject(default=dict)


class ExplanationSerializer(VerdictSerializer):
    arguments = JSONObject(help_text="With the bound ones filled in.")
    awaits_preview = serializers.BooleanField(help_text="No `preview` was given, so rules that read it are left out.")


class ExplainingAgentView(PausableAgentView):
    roles = {**PausableAgentView.roles, "explain": _DRY_RUN_ROLES}

    @post_action(ExplainSerializer, responses=ExplanationSerializer)
    def explain(self, request: Request, id: str) -> Response:
        """The verdict that a call would get now, and why. Nothing is sent, reserved or recorded."""
        found = dry_run.explain(self.get_object(), **self.body(ExplainSerializer))
        about = {"arguments": found.arguments, "awaits_preview": found.awaits_preview}
        return Response({**VerdictSerializer(found.verdict).data, **about})


class BacktestSerializer(PolicyTermsSerializer):
    name = Title(default="Draft")
    replaces = serializers.CharField(required=False, help_text="A policy that the draft would stand in for.")
    since = Moment(required=False)
    until = Moment(required=False)


class PastCallSerializer(StrictSerializer):
    tool_call = as_id_field("call.id")
    run = as_id_field("call.run_id")
    tool_name = as_id_field("call.tool_name")
    created_at = serializers.DateTimeField(source="call.created_at")


class ChangeSerializer(PastCallSerializer):
    arguments = JSONObject(help_text="As the model wrote them.")
    status = as_id_field("call.status")
    recorded_gate = as_id_field("call.gate")
    decision = serializers.CharField(allow_null=True, help_text="Its approval's status, or `edited`; null if none.")
    before = VerdictSerializer(help_text="Under today's policies.")
    after = VerdictSerializer(help_text="With the draft.")
    caps_unchecked = serializers.BooleanField(help_text="Its tool has a cap, which never judged these arguments.")


class ChangeCountSerializer(StrictSerializer):
    before = serializers.CharField()
    after = serializers.CharField(help_text="The same gate, if only the reviewers differ.")
    decision = serializers.CharField(allow_null=True)
    calls = serializers.IntegerField()


class BacktestResultSerializer(StrictSerializer):
    examined = serializers.IntegerField()
    is_complete = serializers.BooleanField(help_text="False if older calls were left out, past 5,000.")
    unreadable = serializers.IntegerField(help_text="Calls on which the draft's `when` could not be evaluated.")
    changed = serializers.IntegerField()
    caps_unchecked = serializers.IntegerField(help_text="Changed calls that a cap might still have stopped.")
    summary = ChangeCountSerializer(many=True)
    changes = ChangeSerializer(many=True, help_text="The newest 200.")


class BacktestingPolicyView(PolicyView):
    roles = {**PolicyView.roles, "backtest": _DRY_RUN_ROLES}

    @post_action(BacktestSerializer, responses=BacktestResultSerializer, detail=False)
    def backtest(self, request: Request) -> Response:
        """Which past calls a draft policy would treat differently, beside what reviewers decided. Nothing is saved."""
        fields = self.body(BacktestSerializer)
        replaces = find(Policy, fields.pop("replaces"), field="replaces") if "replaces" in fields else None
        lookups = {"since": "created_at__gte", "until": "created_at__lt"}
        period = {lookup: fields.pop(name) for name, lookup in lookups.items() if name in fields}
        draft = policies.draft_policy(**fields)
        result = dry_run.backtest(draft, replaces, find_visible_calls(self.actor).filter(**period))
        summary = [
            {"before": before, "after": after, "decision": decision, "calls": calls}
            for (before, after, decision), calls in result.counts.most_common()
        ]
        totals = {"changed": result.counts.total(), "summary": summary}
        return Response(BacktestResultSerializer(vars(result) | totals).data)


class CapDraftSerializer(CapSerializer):
    name = Title(default="Draft")


class CallOverCapSerializer(PastCallSerializer):
    arguments = JSONObject(source="call.arguments")
    total = serializers.FloatField(help_text="With this call.")


class CapBacktestSerializer(StrictSerializer):
    examined = serializers.IntegerField()
    is_complete = serializers.BooleanField(help_text="False if older calls were left out, past 5,000.")
    unreadable = serializers.IntegerField(help_text="Calls that it could not count, and so would have denied.")
    changed = serializers.IntegerField()
    changes = CallOverCapSerializer(many=True, help_text="The newest 200.")


class BacktestingCapView(CapView):
    roles = {**CapView.roles, "backtest": _DRY_RUN_ROLES}

    @post_action(CapDraftSerializer, responses=CapBacktestSerializer, detail=False)
    def backtest(self, request: Request) -> Response:
        """Which of the calls that have succeeded would have gone past a draft cap. Nothing is saved."""
        draft = caps.draft_cap(**self.body(CapDraftSerializer))
        return Response(CapBacktestSerializer(dry_run.backtest_cap(draft, find_visible_calls(self.actor))).data)
