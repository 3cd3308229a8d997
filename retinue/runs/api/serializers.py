from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from retinue.agents.api.agents import LimitsSerializer
from retinue.agents.api.policies import RuleSerializer
from retinue.core.api.serializers import Dollars, Expression, JSONObject, Metadata, Shape, Text, dollars, reference
from retinue.core.cel import AFTERWARDS
from retinue.core.jsontext import as_value
from retinue.runs.models import CallStatus, Purpose, Run, RunStatus, ToolCall


class RunLimitsSerializer(LimitsSerializer):
    """What bounds this run. A limit can be changed, but not taken away."""

    def get_fields(self) -> Any:
        fields = super().get_fields()
        for field in fields.values():
            field.allow_null = False
        return fields


class ConfirmationSerializer(Shape):
    tool = serializers.CharField(help_text="A tool's id or name.")
    when = Expression(bool, without=AFTERWARDS, help_text="CEL that the call must meet.")


class StartRunSerializer(Shape):
    agent = serializers.CharField(help_text="An agent's id or name.")
    input = Text()
    metadata = Metadata()
    limits = RunLimitsSerializer(required=False, help_text="These can only lower the agent's.")
    on_behalf_of = serializers.CharField(required=False, allow_null=True, help_text="A member's id or external id.")
    confirmed = serializers.ListField(
        child=ConfirmationSerializer(),
        max_length=100,
        required=False,
        help_text="What the user has explicitly asked for. Each answers one `confirm` of the default gate.",
    )

    def get_fields(self) -> Any:
        # Declared here because a serializer has a `context` of its own.
        context = JSONObject(required=False, help_text="Facts for expressions to use. The model never sees them.")
        return {**super().get_fields(), "context": context}


class CancelRunSerializer(Shape):
    note = Text(max_length=10_000, required=False, allow_blank=True)


class CloseSerializer(Shape):
    note = Text(max_length=10_000, help_text="What was done instead.")


class ResumeRunSerializer(Shape):
    limits = RunLimitsSerializer(required=False, help_text="Those given replace the run's, and may pass the agent's.")
    note = Text(max_length=100_000, required=False, allow_blank=True, help_text="The model reads this.")


class TokensSerializer(Shape):
    input_tokens = serializers.IntegerField(help_text="Apart from those read from or written to the cache.")
    output_tokens = serializers.IntegerField()
    cache_read_tokens = serializers.IntegerField()
    cache_write_tokens = serializers.IntegerField()
    unpriced_steps = serializers.IntegerField(help_text="Steps on a model that had no known price.")
    estimated_steps = serializers.IntegerField(help_text="Model calls whose usage was lost, charged as reserved.")


class RunUsageSerializer(TokensSerializer):
    steps = serializers.IntegerField()
    working_seconds = serializers.FloatField(help_text="Spent in model calls and tool calls.")


class WaitingOnSerializer(Shape):
    kind = serializers.CharField(
        help_text="With an `id`: `approval`, `tool_call`, or a paused `tool`, `agent` or `tenant`. "
        "With `at`: `retry`, `budget` or `cap`."
    )
    id = serializers.CharField(required=False)
    at = serializers.DateTimeField(required=False)


class IrreversibleCallSerializer(Shape):
    tool_call = serializers.CharField()
    tool_name = serializers.CharField()
    reason = serializers.CharField()


class ReversalSerializer(Shape):
    tool_call = reference("tool_call.id")
    tool_name = reference("tool_call.tool_name")
    undo_tool_name = reference("version.name")
    arguments = JSONObject()


class UndoPlanSerializer(Shape):
    can_undo = ReversalSerializer(many=True, help_text="In the order in which they would be undone.")
    cannot_undo = IrreversibleCallSerializer(many=True)


class RunSerializer(Shape):
    id = serializers.CharField()
    agent = reference("agent_id")
    agent_version = serializers.IntegerField(source="agent_version.version")
    model = serializers.CharField(allow_null=True, help_text="Null for an undo.")
    undoes = reference("undoes_id", allow_null=True, help_text="The run whose calls this one takes back.")
    parent_run = reference("parent_id", allow_null=True, help_text="The run whose agent started this one.")
    cannot_undo = IrreversibleCallSerializer(many=True, help_text="For an undo, the writes that it leaves in place.")
    status = serializers.ChoiceField(RunStatus.values)
    waiting_on = WaitingOnSerializer(many=True)
    stop_reason = serializers.CharField(allow_null=True)
    stop_detail = serializers.CharField(allow_null=True, help_text="The reason, for a person to read.")
    missing_access = serializers.CharField(allow_null=True, help_text="What the agent asks an admin to grant.")
    outcome = serializers.CharField(allow_null=True, help_text="`success`, `partial` or `failed`.")
    output = serializers.JSONField(allow_null=True)
    input = serializers.CharField()
    metadata = JSONObject()
    confirmed = ConfirmationSerializer(many=True)
    limits = LimitsSerializer()
    usage = RunUsageSerializer(source="*")
    cost_usd = serializers.SerializerMethodField(help_text="Null if a step's model had no known price.")
    started_by = reference("started_by_id")
    on_behalf_of = reference("on_behalf_of_id", allow_null=True)
    created_at = serializers.DateTimeField()
    ended_at = serializers.DateTimeField(allow_null=True)
    legal_hold = serializers.BooleanField()
    erased_at = serializers.DateTimeField(allow_null=True, help_text="Since then, its content is empty.")

    def get_fields(self) -> Any:
        return {**super().get_fields(), "context": JSONObject()}

    def get_cost_usd(self, run: Run) -> str | None:
        return None if run.unpriced_steps else dollars(run.cost_usd)


@extend_schema_field(OpenApiTypes.ANY)
class CompanionResult(serializers.Field):  # type: ignore[type-arg]
    def __init__(self, purpose: Purpose, help_text: str) -> None:
        self.purpose = purpose
        super().__init__(source="*", read_only=True, allow_null=True, help_text=help_text)

    def to_representation(self, call: ToolCall) -> Any:
        companion = call.companion(self.purpose)
        return as_value(companion.result) if companion and companion.status == CallStatus.SUCCEEDED else None


class ConflictSerializer(Shape):
    happened = serializers.BooleanField()
    http_status = serializers.IntegerField(allow_null=True)
    result = serializers.JSONField(allow_null=True)


class ToolCallSerializer(Shape):
    id = serializers.CharField(help_text="Also the Idempotency-Key that the tool receives.")
    run = reference("run_id")
    step = serializers.IntegerField()
    tool = serializers.SerializerMethodField(help_text="Null for a built-in, and for a tool that does not exist.")
    tool_name = serializers.CharField()
    tool_version = serializers.IntegerField(source="tool_version.version", allow_null=True)
    arguments = JSONObject()
    original_arguments = JSONObject(allow_null=True, help_text="The model's, if a reviewer changed them.")
    bound = serializers.ListField(child=serializers.CharField(), help_text="The arguments that the grant set.")
    status = serializers.ChoiceField(CallStatus.values)
    gate = serializers.CharField(allow_null=True)
    rule = RuleSerializer(allow_null=True, help_text="The rule that decided.")
    rules = RuleSerializer(many=True, help_text="Every rule that applied.")
    approval = reference("approval_id", allow_null=True)
    attempts = serializers.IntegerField()
    result = serializers.SerializerMethodField(help_text="What the tool said: JSON where it is JSON, or text.")
    http_status = serializers.IntegerField(allow_null=True)
    note = serializers.CharField(allow_blank=True, help_text="What Retinue told the model about the call.")
    before = CompanionResult(Purpose.BEFORE, "Its latest preview.")
    after = CompanionResult(Purpose.AFTER, "Its preview, taken again once it had succeeded.")
    reconciliation = CompanionResult(Purpose.RECONCILE, "What its `reconcile` read.")
    resolved_by = reference("resolved_by_id", allow_null=True)
    conflict = ConflictSerializer(allow_null=True, help_text="A late answer that contradicts `status`.")
    cached_from = reference("cached_from_id", allow_null=True, help_text="The call whose result it reused.")
    undoes = reference("undoes_id", allow_null=True)
    undone_by = serializers.CharField(allow_null=True, help_text="The call that took it back.")
    created_at = serializers.DateTimeField()
    settled_at = serializers.DateTimeField(allow_null=True)

    def get_tool(self, call: ToolCall) -> str | None:
        return None if call.tool_version and call.tool_version.builtin else call.tool_id

    @extend_schema_field(OpenApiTypes.ANY)
    def get_result(self, call: ToolCall) -> Any:
        return as_value(call.result)


class ResolveCallSerializer(Shape):
    happened = serializers.BooleanField()
    result = serializers.JSONField(required=False, allow_null=True, help_text="The model reads this.")


class TurnSerializer(Shape):
    position = serializers.IntegerField()
    segment = serializers.IntegerField()
    step = serializers.IntegerField()
    role = serializers.CharField()
    content = serializers.ListField(child=JSONObject(), help_text="Blocks of the Messages API.")
    created_at = serializers.DateTimeField()


class UsageRowSerializer(TokensSerializer):
    day = serializers.DateField(required=False)
    agent = serializers.CharField(required=False)
    model = serializers.CharField(required=False)
    phase = serializers.CharField(required=False)
    runs = serializers.IntegerField(help_text="Runs that used tokens in this group.")
    cost_usd = Dollars(help_text="Of the steps that had a price.")
