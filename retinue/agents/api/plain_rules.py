"""Routes for rules that need no CEL."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from retinue.agents.api.policies import ReviewersSerializer
from retinue.agents.models import PlainRule
from retinue.agents.plain_rules import readings, services
from retinue.agents.plain_rules.sentences import COMPARISON_WORDS
from retinue.core.actors import Role
from retinue.core.api.filters import ReferenceFilter, ResourceFilters
from retinue.core.api.serializers import Items, ResourceSerializer, Seconds, StrictSerializer, Title
from retinue.core.api.views import NamedResourceView, make_roles
from retinue.gate.rules import Gate
from retinue.tools.models import Tool

MAX_PARTS = 10

_TIGHTER_GATES = [Gate.CONFIRM.value, Gate.REVIEW.value, Gate.DENY.value]


class RulePartSerializer(StrictSerializer):
    argument = serializers.CharField(
        help_text="The argument to compare, such as `cents`, or `refund.amount` for a field inside an argument."
    )
    comparison = serializers.ChoiceField(
        list(COMPARISON_WORDS),
        help_text="Money takes `under`, `at_most`, `over` and `at_least`. Other numbers also take `is` and `is_not`. "
        "Text takes `is`, `is_not` and `contains`, and a boolean takes `is`.",
    )
    value = serializers.JSONField(
        help_text='The value to compare with. For money, give a text with its currency, such as `"$20"`, or a number '
        "in the argument's own unit, such as `2000` for cents. Responses have the number."
    )
    currency = serializers.CharField(
        max_length=3,
        required=False,
        allow_null=True,
        help_text="The currency of `value`. Required if another argument names the currency. The part then applies "
        "only to calls in this currency.",
    )
    gate = serializers.ChoiceField([Gate.ALLOW.value, *_TIGHTER_GATES], help_text="The gate for matching calls.")
    reviewers = ReviewersSerializer(required=False, allow_null=True)
    up_to = serializers.JSONField(
        required=False,
        allow_null=True,
        help_text="With `allow`: the highest total of matching calls that runs with no approval, written like "
        "`value`. Past that total, a call gets the rule's `otherwise`, or `review`.",
    )
    adds_up = serializers.BooleanField(
        required=False,
        allow_null=True,
        help_text="With `over` or `at_least`, the running total is compared too, so that an amount cannot be split "
        "to get round the part. False turns that off.",
    )


class PlainRuleTermsSerializer(StrictSerializer):
    name = Title(help_text="Up to 60 characters. The names of the rule's policies and caps start with this name.")
    tool = serializers.CharField(source="tool_id", help_text="The id or name of the tool that the rule is about.")
    parts = Items(
        RulePartSerializer,
        min_length=1,
        max_length=MAX_PARTS,
        help_text="Each part compares one argument with a value. If several parts match, the strictest decides, "
        "except that a looser part for smaller amounts decides first.",
    )
    otherwise = serializers.ChoiceField(
        _TIGHTER_GATES,
        required=False,
        allow_null=True,
        help_text="The gate for calls that match no part. Null leaves them to the tool's default gate.",
    )
    per = serializers.CharField(
        max_length=200,
        required=False,
        allow_null=True,
        help_text="What each running total is for: a key of the run's context, such as `context.customer`, an "
        "argument, such as `args.order`, or `all` for one total. Required if a part has `up_to` or adds up.",
    )
    window_seconds = Seconds(required=False, help_text="How long a call counts towards a total. The default is a day.")

    def validate_name(self, name: str) -> str:
        if len(name) > 60:
            raise serializers.ValidationError("Give a name of up to 60 characters.")
        return name


class RuleReadingSerializer(StrictSerializer):
    sentences = serializers.ListField(
        child=serializers.CharField(), read_only=True, help_text="The rule in plain words."
    )
    notes = serializers.ListField(
        child=serializers.CharField(),
        read_only=True,
        default=list,
        help_text="What the rule does about split, missing and negative amounts, and what else applies to the tool.",
    )
    warnings = serializers.ListField(
        child=serializers.CharField(),
        read_only=True,
        default=list,
        help_text="What keeps the rule from doing what it says, such as a group with too few reviewers.",
    )


class PlainRuleSerializer(ResourceSerializer, PlainRuleTermsSerializer, RuleReadingSerializer):
    policies = serializers.SerializerMethodField(help_text="The ids of the policies that the rule wrote.")
    caps = serializers.SerializerMethodField(help_text="The ids of the caps that the rule wrote.")

    @extend_schema_field(serializers.ListField(child=serializers.CharField()))
    def get_policies(self, rule: PlainRule) -> list[str]:
        return [one["id"] for one in rule.written if one["id"].startswith("pol_")]

    @extend_schema_field(serializers.ListField(child=serializers.CharField()))
    def get_caps(self, rule: PlainRule) -> list[str]:
        return [one["id"] for one in rule.written if one["id"].startswith("cap_")]

    def to_representation(self, rule: PlainRule) -> Any:
        return super().to_representation(rule) | vars(readings.read_saved(rule))


class PlainRuleFilters(ResourceFilters):
    tool = ReferenceFilter(Tool)


class PlainRuleView(NamedResourceView[PlainRule]):
    """A rule says, with no CEL, which calls to one tool run by themselves and which need whose approval. Retinue
    saves the rule as ordinary policies and caps, and reads it back in plain words.
    """

    roles = make_roles(write={Role.ADMIN}, read={Role.AUDITOR})
    descriptions = {
        "create": """Create a rule, with all of its policies and caps or none of them. The rule applies at once,
            including to runs in progress, and its totals count the calls that are already in their window.""",
        "partial_update": """Update a rule, and rewrite its policies and caps. `parts` is replaced as a whole. Any
            update also undoes direct changes to the rule's policies and caps.""",
        "destroy": "Delete a rule, with its policies and caps. Pending approvals still need a decision.",
    }
    queryset = PlainRule.objects.select_related("tool")
    serializer_class = PlainRuleSerializer
    filterset_class = PlainRuleFilters
    create_service = services.create_rule
    update_service = services.update_rule
    delete_service = services.delete_rule
