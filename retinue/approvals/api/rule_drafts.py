"""Routes that help to write a rule: what it can be about, and what a draft would do."""

from collections import Counter
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.agents.api.plain_rules import PlainRuleTermsSerializer, PlainRuleView, RuleReadingSerializer
from retinue.agents.api.policies import CapTermsSerializer, PolicyTermsSerializer
from retinue.agents.models import Agent, Cap, PlainRule, Policy
from retinue.agents.plain_rules import readings, services
from retinue.agents.plain_rules.arguments import COMPARISONS, list_arguments
from retinue.agents.plain_rules.definitions import Definition
from retinue.agents.plain_rules.drafts import list_drafts
from retinue.approvals import backtests
from retinue.approvals.api.dry_run import BacktestResultSerializer
from retinue.core.actors import Role
from retinue.core.api.serializers import JSONObject, Moment, StrictSerializer, Title
from retinue.core.api.views import post_action
from retinue.core.models import LIVE, find
from retinue.gate.evaluation import get_default_rule
from retinue.run_api.access import find_visible_calls, find_visible_runs
from retinue.tools.models import Tool

RECENT_RUNS = 200
MAX_CONTEXT_KEYS = 30


class RuleDraftSerializer(PlainRuleTermsSerializer):
    name = Title(default="Draft")
    replaces = serializers.CharField(
        required=False, help_text="The id or name of an existing rule that the draft would replace."
    )
    since = Moment(required=False, help_text="Only examine calls made at or after this time.")


class RuleTrialSerializer(RuleReadingSerializer):
    policies = PolicyTermsSerializer(many=True, help_text="The policies that the rule would write.")
    caps = CapTermsSerializer(many=True, help_text="The caps that the rule would write.")
    backtest = BacktestResultSerializer(help_text="What all of them together would have done to past calls.")


class RuleOptionsQuerySerializer(StrictSerializer):
    tool = serializers.CharField(help_text="The id or name of the tool.")


class RuleArgumentSerializer(StrictSerializer):
    name = serializers.CharField(help_text="The name to give as a part's `argument`.")
    kind = serializers.ChoiceField(list(COMPARISONS))
    comparisons = serializers.ListField(child=serializers.CharField(), help_text="The comparisons that it takes.")
    schema = JSONObject(help_text="The argument's JSON Schema, with any `enum` and `x-money`.")

    def get_fields(self) -> Any:
        return super().get_fields() | {"label": serializers.CharField(help_text="Its name in a sentence.")}


class ContextKeySerializer(StrictSerializer):
    key = serializers.CharField()
    runs = serializers.IntegerField(help_text="How many of the examined runs had this key in their context.")


class RuleOptionsSerializer(StrictSerializer):
    default_gate = serializers.CharField(help_text="The gate for the tool's calls when no rule matches.")
    arguments = RuleArgumentSerializer(many=True, help_text="The arguments that a rule can compare.")
    runs = serializers.IntegerField(help_text="How many recent runs of agents with this tool were examined, up to 200.")
    context_keys = ContextKeySerializer(many=True, help_text="The keys in those runs' context, most common first.")


class BacktestingRuleView(PlainRuleView):
    roles = {**PlainRuleView.roles, **{name: {Role.ADMIN, Role.AUDITOR} for name in ("backtest", "choices")}}

    @post_action(RuleDraftSerializer, responses=RuleTrialSerializer, detail=False)
    def backtest(self, request: Request) -> Response:
        """Read a draft rule back in plain words, show its policies and caps, and test them on past calls.

        The tool's newest 5,000 calls are replayed in order, with and without the whole rule. Nothing is saved.
        """
        fields = self.body(RuleDraftSerializer)
        replaces = find(PlainRule, fields.pop("replaces"), field="replaces") if "replaces" in fields else None
        period = {"created_at__gte": fields.pop("since")} if "since" in fields else {}
        definition = services.draft_rule(**fields)
        drafts = [draft.model(**draft.fields) for draft in list_drafts(definition)]
        replaced = services.load_written(replaces) if replaces else []
        reading = readings.read(definition, replaces)
        trial = vars(reading) | {
            "warnings": [*reading.warnings, *self._warn_about_context(definition)],
            "policies": [one for one in drafts if isinstance(one, Policy)],
            "caps": [one for one in drafts if isinstance(one, Cap)],
            "backtest": backtests.backtest(drafts, replaced, find_visible_calls(self.actor).filter(**period)),
        }
        return Response(RuleTrialSerializer(trial).data)

    @extend_schema(responses=RuleOptionsSerializer, parameters=[RuleOptionsQuerySerializer])
    @action(detail=False, filterset_class=None, pagination_class=None)
    def choices(self, request: Request) -> Response:
        """List what a rule about one tool can use: the tool's arguments, and the context keys of recent runs."""
        tool = find(Tool, self.query(RuleOptionsQuerySerializer)["tool"], field="tool")
        runs, keys = self._count_context_keys(tool)
        options = {
            "default_gate": get_default_rule(tool.effects).gate,
            "arguments": list(list_arguments(tool.input_schema).values()),
            "runs": runs,
            "context_keys": [{"key": key, "runs": count} for key, count in keys.most_common(MAX_CONTEXT_KEYS)],
        }
        return Response(RuleOptionsSerializer(options).data)

    def _warn_about_context(self, definition: Definition) -> list[str]:
        if len(definition.per) != 2 or definition.per[0] != "context":
            return []
        runs, keys = self._count_context_keys(definition.rule.tool)
        lacking = runs - keys[key := definition.per[1]]
        return [f"Recent runs with no “{key}” in their context: {lacking} of {runs}."] if lacking else []

    def _count_context_keys(self, tool: Tool) -> tuple[int, Counter[str]]:
        agents = Agent.objects.filter(LIVE, identity__grants__content_object=tool)
        runs = find_visible_runs(self.actor).filter(agent__in=agents, eval_run_id=None, erased_at=None)
        contexts = list(runs.order_by("-id").values_list("context", flat=True)[:RECENT_RUNS])
        pairs = (pair for context in contexts for pair in context.items())
        return len(contexts), Counter(key for key, value in pairs if isinstance(value, str | int) and value != "")
