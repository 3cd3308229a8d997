"""Routes for policies and caps."""

from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from retinue.agents import cap_amounts, caps, policies, rule_checks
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
from retinue.core.cel import AFTER_CALL_VARIABLES, GATE_VARIABLES
from retinue.gate import cap_rules
from retinue.gate.cap_rules import MAX_AMOUNT
from retinue.gate.rules import Gate
from retinue.tools.models import Tool

_TIGHTER_GATES = [Gate.CONFIRM.value, Gate.REVIEW.value, Gate.DENY.value]


class ReviewersSerializer(Section):
    """Who must approve a call. If several rules name reviewers, every rule must be satisfied. A person who is in
    two of the groups counts for both.
    """

    group = Group(
        default=ANY_REVIEWER,
        help_text="A group name from members' `groups`, in any case. The default, `role:reviewer`, is every reviewer.",
    )
    count = serializers.IntegerField(
        min_value=1, max_value=20, default=1, help_text="How many different reviewers from the group must approve."
    )
    escalate_to = Group(
        required=False,
        allow_null=True,
        help_text="A second group that is notified, and may also approve, after `escalate_after_seconds`. The "
        "`count` stays the same. The escalation applies only to this rule, so repeat it in other rules that can "
        "match the same call.",
    )
    escalate_after_seconds = Seconds(
        required=False,
        allow_null=True,
        help_text="How long an approval waits before it escalates. Required with `escalate_to`.",
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        given = {name: value for name, value in attrs.items() if value is not None}
        if len(missing := {"escalate_to", "escalate_after_seconds"} - given.keys()) == 1:
            raise serializers.ValidationError({missing.pop(): "An escalation needs both a group and a delay."})
        return given


class PolicyTermsSerializer(StrictSerializer):
    name = Title()
    gate = serializers.ChoiceField(
        [Gate.ALLOW.value, *_TIGHTER_GATES],
        help_text="The gate for matching calls. `allow` requires `loosens`, because the strictest rule decides.",
    )
    tool = serializers.CharField(
        source="tool_id",
        required=False,
        allow_null=True,
        help_text="The id or name of the tool that the policy applies to. Null means every tool.",
    )
    agent = serializers.CharField(
        source="agent_id",
        required=False,
        allow_null=True,
        help_text="The id or name of the agent that the policy applies to. Null means every agent.",
    )
    when = Expression(
        bool,
        variables=GATE_VARIABLES,
        without=AFTER_CALL_VARIABLES,
        help_text="A CEL condition that selects calls, such as `args.cents > preview.paid_cents` or "
        "`!origins.to.trusted`; null matches every call. If the condition cannot be evaluated, the policy applies "
        "its gate but loosens nothing. In a policy for every tool, guard each argument: "
        "`has(args.cents) && args.cents > 500`.",
    )
    loosens = serializers.BooleanField(
        required=False,
        help_text="If true, the policy replaces the default gate, and so can lower it. Requires `tool`. Other "
        "policies still apply.",
    )
    reviewers = ReviewersSerializer(required=False, allow_null=True)
    expires_in_seconds = Seconds(
        required=False,
        allow_null=True,
        help_text="How long an approval stays pending, three days by default. If several policies match, the "
        "shortest time applies.",
    )


class RuleResourceSerializer(ResourceSerializer):
    warnings = serializers.SerializerMethodField(
        help_text="Problems that keep the rule from working now, such as a group with too few reviewers."
    )

    def get_warnings(self, rule: Policy | Cap) -> list[str]:
        return rule_checks.list_warnings(rule)


class PolicySerializer(RuleResourceSerializer, PolicyTermsSerializer):
    version = serializers.IntegerField(read_only=True, help_text="Starts at 1, and increases with each change.")


class PolicyFilters(ResourceFilters):
    agent = ReferenceFilter(Agent)
    tool = ReferenceFilter(Tool)


class PolicyView(NamedResourceView[Policy]):
    """A policy sets the gate for the calls that match its condition. The strictest of the default gate and all
    matching policies decides, and the order of policies does not matter.
    """

    roles = make_roles(write={Role.ADMIN}, read={Role.AUDITOR})
    descriptions = {
        "create": """Create a policy, which sets the gate for the calls that match its condition. The policy applies
            at once, including to runs in progress.

            Returns 400 if `when` reads an argument that the tool does not have. If the policy names no tool, at
            least one tool must have the argument. A policy whose group has too few reviewers is saved, with
            `warnings`.""",
        "partial_update": """Update a policy. The change applies at once, including to runs in progress.

            Pending approvals keep their ids and votes, and move to the reviewers that the rules now name. A change
            never sends a waiting call: if the existing votes would now be enough, a new approval replaces the old
            approval, and the reviewers vote again.""",
        "destroy": """Delete a policy. Its pending approvals still need a decision. They move to the reviewers that
            the remaining rules name, or to any reviewer if no rule names a group.""",
    }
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


class CapTermsSerializer(StrictSerializer):
    name = Title()
    tools = serializers.ListField(
        child=serializers.CharField(),
        min_length=1,
        max_length=100,
        help_text="The ids or names of the tools whose calls count towards the cap.",
    )
    per = Expression(
        None,
        required=True,
        without=AFTER_CALL_VARIABLES,
        help_text="A CEL expression for the key that each total is kept under, such as `context.customer`; a "
        "call whose key is null is denied. Keys ignore case, accents, spacing and similar differences, so `Ann "
        "<Ann@Example.com>` equals `ann@example.com`. Prefer `context` or `preview` to `args`, which the model "
        "writes.",
    )
    amount = Expression(
        None,
        required=True,
        without=AFTER_CALL_VARIABLES,
        help_text="A CEL expression for what a call adds to the total, such as `args.cents`, or `1` to count "
        "calls. The call is denied unless the result is a number from 0 to 10^15. For an amount in a string, "
        "write `double(args.amount)`.",
    )
    max = Amount(help_text="The highest total that is allowed for one key, in the same unit as `amount`.")
    window_seconds = Seconds(
        help_text="How long a successful call counts towards the total. A call also counts while it waits or its "
        "outcome is unknown, however long that takes."
    )
    gate = serializers.ChoiceField(
        _TIGHTER_GATES, help_text="The gate for a call that would take the total above `max`."
    )
    reviewers = ReviewersSerializer(
        required=False, allow_null=True, help_text="Who must approve a call that would take the total above `max`."
    )


class CapSerializer(RuleResourceSerializer, CapTermsSerializer):
    version = serializers.IntegerField(read_only=True, help_text="Starts at 1, and increases with each change.")
    max_as_money = serializers.SerializerMethodField(
        help_text="`max` as people read it, such as `$500.00`. Null unless `amount` is a money argument with no "
        "arithmetic, which has the same fixed currency and unit in all of the cap's tools."
    )

    def get_max_as_money(self, cap: Cap) -> str | None:
        return cap_amounts.format_max(cap)


class CapView(NamedResourceView[Cap]):
    """A cap limits a running total across all runs and agents, such as the refunds for each customer in a day."""

    roles = make_roles(write={Role.ADMIN}, read={Role.AUDITOR})
    descriptions = {
        "create": """Create a cap, which limits a running total across all runs and agents. The cap counts the calls
            that are already in its window: after $90 is paid, a new cap of $100 has $10 left. Calls to the cap's
            tools wait while the cap is being saved.

            A call reserves its amount when the gate evaluates it. The reservation is released if the call is
            rejected, denied, cancelled, expired or failed, unless the call may have executed. Calls that a reviewer
            approved count too. Undoing or erasing a call does not release its amount.""",
        "partial_update": """Update a cap. The calls that are already in its window are counted under the new terms.
            Pending approvals move to the reviewers that the rules now name, and still need a decision.""",
        "destroy": """Delete a cap. Its pending approvals still need a decision. They move to the reviewers that the
            remaining rules name, or to any reviewer if no rule names a group.""",
    }
    queryset = Cap.objects.all()
    serializer_class = CapSerializer
    create_service = caps.create_cap
    update_service = caps.update_cap
    delete_service = caps.delete_cap


class RuleSerializer(StrictSerializer):
    kind = serializers.CharField(
        help_text="The kind of rule, such as `default_gate`, `grant`, `policy`, `cap` or `autonomy`."
    )
    gate = serializers.CharField(
        required=False, help_text="The gate that this rule gave: `allow`, `confirm`, `review`, `propose` or `deny`."
    )
    reason = serializers.CharField(help_text="Why the rule gave that gate, for a person to read.")
    grant = serializers.CharField(required=False, allow_null=True, help_text="The grant's id, if the rule is a grant.")
    policy = serializers.CharField(required=False, help_text="The policy's id, if the rule is a policy.")
    cap = serializers.CharField(required=False, help_text="The cap's id, if the rule is a cap.")
    agent = serializers.CharField(
        required=False,
        help_text="The id of a delegating agent, if the rule belongs to an agent whose run led to this run.",
    )
    evaluation = serializers.CharField(
        required=False, help_text="The id of the evaluation, if the rule comes from a verifier."
    )
    run = serializers.CharField(
        required=False, help_text="The id of the verifier's run, if the rule comes from a verifier."
    )
    tool_calls = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="The earlier calls that this call would repeat."
    )
    name = serializers.CharField(required=False, help_text="The name of the policy or cap.")
    version = serializers.IntegerField(
        required=False, help_text="The version of the grant, policy or cap that was applied."
    )
    terms = JSONObject(
        required=False,
        help_text="A copy of that version's terms, which explains the verdict even after the rule changes.",
    )
    amount = Amount(required=False, help_text="The amount that the call adds to the cap's total.")
    total = Amount(required=False, help_text="The cap's total, including this call.")

    def to_representation(self, rule: Any) -> Any:
        return rule
