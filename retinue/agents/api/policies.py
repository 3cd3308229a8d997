"""Routes for policies and caps."""

from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from retinue.agents import caps, policies, rule_checks
from retinue.agents.models import Agent, Cap, Policy
from retinue.core.actors import ANY_REVIEWER, Role
from retinue.core.api.filters import ReferenceFilter, ResourceFilters
from retinue.core.api.serializers import (
    Expression,
    Group,
    JSONObject,
    ResourceSerializer,
    Seconds,
    Section,
    StrictSerializer,
    Title,
)
from retinue.core.api.views import NamedResourceView, make_roles
from retinue.core.cel import AFTER_CALL_VARIABLES
from retinue.gate import cap_rules
from retinue.gate.cap_rules import MAX_AMOUNT
from retinue.gate.rules import Gate
from retinue.tools.models import Tool

_TIGHTER_GATES = [Gate.CONFIRM.value, Gate.REVIEW.value, Gate.DENY.value]


class ReviewersSerializer(Section):
    group = Group(default=ANY_REVIEWER, help_text="One of members' `groups`. By default every reviewer.")
    count = serializers.IntegerField(min_value=1, max_value=20, default=1, help_text="How many distinct people.")
    escalate_to = Group(required=False, allow_null=True, help_text="A group that may stand in, after a delay.")
    escalate_after_seconds = Seconds(required=False, allow_null=True)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        given = {name: value for name, value in attrs.items() if value is not None}
        if len(missing := {"escalate_to", "escalate_after_seconds"} - given.keys()) == 1:
            raise serializers.ValidationError({missing.pop(): "An escalation needs both a group and a delay."})
        return given


class PolicyTermsSerializer(StrictSerializer):
    name = Title()
    gate = serializers.ChoiceField([Gate.ALLOW.value, *_TIGHTER_GATES])
    tool = serializers.CharField(source="tool_id", required=False, allow_null=True, help_text="Null means any.")
    agent = serializers.CharField(source="agent_id", required=False, allow_null=True, help_text="Null means any.")
    when = Expression(
        bool,
        without=AFTER_CALL_VARIABLES,
        help_text="CEL. If it cannot be evaluated, the policy applies its gate and loosens nothing.",
    )
    loosens = serializers.BooleanField(required=False, help_text="It replaces the default gate. Needs `tool`.")
    reviewers = ReviewersSerializer(required=False, allow_null=True)
    expires_in_seconds = Seconds(required=False, allow_null=True, help_text="Of the approval; 3 days by default.")


class RuleResourceSerializer(ResourceSerializer):
    warnings = serializers.SerializerMethodField(help_text="What keeps it from working, such as an empty group.")

    def get_warnings(self, rule: Policy | Cap) -> list[str]:
        return rule_checks.list_warnings(rule)


class PolicySerializer(RuleResourceSerializer, PolicyTermsSerializer):
    version = serializers.IntegerField(read_only=True)


class PolicyFilters(ResourceFilters):
    agent = ReferenceFilter(Agent)
    tool = ReferenceFilter(Tool)


class PolicyView(NamedResourceView[Policy]):
    """The strictest of the default gate and all matching policies decides. Only one that `loosens` can lower it."""

    roles = make_roles(write={Role.ADMIN}, read={Role.AUDITOR})
    queryset = Policy.objects.all()
    serializer_class = PolicySerializer
    filterset_class = PolicyFilters
    create_service = policies.create_policy
    update_service = policies.update_policy
    delete_service = policies.delete_policy


@extend_schema_field(OpenApiTypes.NUMBER)
class Amount(serializers.DecimalField):
    def __init__(self, **options: Any) -> None:
        super().__init__(25, 9, min_value=0, max_value=MAX_AMOUNT, **options)

    def to_representation(self, value: Any) -> Any:
        return cap_rules.as_number(value)


class CapSerializer(RuleResourceSerializer):
    name = Title()
    tools = serializers.ListField(child=serializers.CharField(), min_length=1, max_length=100)
    per = Expression(
        None, required=True, without=AFTER_CALL_VARIABLES, help_text="CEL for the key that has a total of its own."
    )
    amount = Expression(
        None, required=True, without=AFTER_CALL_VARIABLES, help_text="CEL for what a call adds. `1` counts calls."
    )
    max = Amount()
    window_seconds = Seconds()
    gate = serializers.ChoiceField(_TIGHTER_GATES, help_text="For a call that would take the total past `max`.")
    reviewers = ReviewersSerializer(required=False, allow_null=True, help_text="Who must agree to such a call.")
    version = serializers.IntegerField(read_only=True)


class CapView(NamedResourceView[Cap]):
    """Running totals across runs and agents, calls that still wait included."""

    roles = make_roles(write={Role.ADMIN}, read={Role.AUDITOR})
    queryset = Cap.objects.all()
    serializer_class = CapSerializer
    create_service = caps.create_cap
    update_service = caps.update_cap
    delete_service = caps.delete_cap


class RuleSerializer(StrictSerializer):
    kind = serializers.CharField(help_text="Such as `default_gate`, `grant`, `policy`, `cap` or `autonomy`.")
    gate = serializers.CharField(required=False)
    reason = serializers.CharField()
    grant = serializers.CharField(required=False, allow_null=True)
    policy = serializers.CharField(required=False)
    cap = serializers.CharField(required=False)
    agent = serializers.CharField(required=False, help_text="Whose rule it is, if that agent's run led to this one.")
    evaluation = serializers.CharField(required=False, help_text="What a verifier found.")
    run = serializers.CharField(required=False, help_text="The verifier's.")
    tool_calls = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="The earlier calls that this call would repeat."
    )
    name = serializers.CharField(required=False, help_text="Of the policy or cap.")
    version = serializers.IntegerField(required=False, help_text="Of the grant, policy or cap.")
    terms = JSONObject(required=False, help_text="What that version said.")
    amount = Amount(required=False, help_text="What the call adds to the cap.")
    total = Amount(required=False, help_text="The cap's total with this call in it.")

    def to_representation(self, rule: Any) -> Any:
        return rule
