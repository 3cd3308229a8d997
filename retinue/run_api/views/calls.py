"""The routes that list tool calls, resolve an unknown outcome, and undo one call."""

from datetime import datetime
from typing import Any
from uuid import UUID

import django_filters
from django.db.models import Q, QuerySet
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.agents.api.policies import RuleSerializer
from retinue.agents.models import Agent
from retinue.calls.repeats import MAX_LISTED
from retinue.core.actors import ALL_BUT_RELAY, Role
from retinue.core.api.filters import ConditionFilter, IdsFilter, PeriodFilters, ReferenceFilter
from retinue.core.api.serializers import JSONObject, StrictSerializer, as_id_field
from retinue.core.api.views import RecordView, post_action
from retinue.core.jsontext import as_value
from retinue.run_api import access, services
from retinue.run_api.serializers import FileReferenceSerializer, RunSerializer
from retinue.runs.models import SENT_UNASKED, CallStatus, Purpose, ToolCall
from retinue.tools.models import Tool
from retinue.undo import planning


@extend_schema_field(OpenApiTypes.ANY)
class CompanionResult(serializers.Field):  # type: ignore[type-arg]
    def __init__(self, purpose: Purpose, help_text: str) -> None:
        self.purpose = purpose
        super().__init__(source="*", read_only=True, allow_null=True, help_text=help_text)

    def to_representation(self, call: ToolCall) -> Any:
        companion = call.find_companion(self.purpose)
        return as_value(companion.result) if companion and companion.status == CallStatus.SUCCEEDED else None


class ConflictSerializer(StrictSerializer):
    happened = serializers.BooleanField()
    http_status = serializers.IntegerField(allow_null=True)
    result = serializers.JSONField(allow_null=True)


class RepeatSerializer(StrictSerializer):
    tool_call = serializers.CharField()
    run = serializers.CharField()
    status = serializers.ChoiceField(CallStatus.values)
    created_at = serializers.DateTimeField()

    def to_representation(self, row: Any) -> Any:
        # PostgreSQL builds each row as JSON, which has plain UUIDs and its own spelling of a time.
        ids = {"tool_call": f"call_{UUID(row['tool_call']).hex}", "run": f"run_{UUID(row['run']).hex}"}
        return super().to_representation({**row, **ids, "created_at": datetime.fromisoformat(row["created_at"])})


REPEATS_HELP = f"Earlier calls with the same tool and arguments: the newest {MAX_LISTED} of the 30 days before."


class ToolCallSerializer(StrictSerializer):
    id = serializers.CharField(help_text="Also the Idempotency-Key that the tool receives.")
    run = as_id_field("run_id")
    step = serializers.IntegerField()
    tool = serializers.SerializerMethodField(help_text="Null for a built-in, and for a tool that does not exist.")
    tool_name = serializers.CharField()
    tool_version = serializers.IntegerField(source="tool_version.version", allow_null=True)
    ephemeral = serializers.BooleanField(source="tool_version.ephemeral", allow_null=True)
    arguments = JSONObject()
    original_arguments = JSONObject(allow_null=True, help_text="The model's, if a reviewer changed them.")
    bound = serializers.ListField(child=serializers.CharField(), help_text="The arguments that the grant set.")
    files = FileReferenceSerializer(source="sent_files", many=True, help_text="What its `file_arguments` send.")
    status = serializers.ChoiceField(CallStatus.values)
    gate = serializers.CharField(allow_null=True)
    rule = RuleSerializer(allow_null=True, help_text="The rule that decided.")
    rules = RuleSerializer(many=True, help_text="Every rule that applied.")
    approval = as_id_field("approval_id", allow_null=True)
    attempts = serializers.IntegerField()
    may_have_executed = serializers.BooleanField(
        help_text="The call failed with an error that does not prove that nothing happened."
    )
    repeats = RepeatSerializer(many=True, help_text=REPEATS_HELP)
    result = serializers.SerializerMethodField(help_text="What the tool said: JSON where it is JSON, or text.")
    result_files = FileReferenceSerializer(many=True, help_text="The whole of a long result, and what is not text.")
    http_status = serializers.IntegerField(allow_null=True)
    note = serializers.CharField(allow_blank=True, help_text="What Retinue told the model about the call.")
    before = CompanionResult(Purpose.BEFORE, "Its latest preview.")
    after = CompanionResult(Purpose.AFTER, "Its preview, taken again once it had succeeded.")
    reconciliation = CompanionResult(Purpose.RECONCILE, "What its `reconcile` read.")
    resolved_by = as_id_field("resolved_by_id", allow_null=True)
    conflict = ConflictSerializer(allow_null=True, help_text="A late answer that contradicts `status`.")
    cached_from = as_id_field("cached_from_id", allow_null=True, help_text="The call whose result it reused.")
    undoes = as_id_field("undoes_id", allow_null=True)
    undone_by = serializers.CharField(allow_null=True, help_text="The call that took it back.")
    created_at = serializers.DateTimeField()
    settled_at = serializers.DateTimeField(allow_null=True)

    def get_tool(self, call: ToolCall) -> str | None:
        return None if call.tool_version and call.tool_version.builtin else call.tool_id

    @extend_schema_field(OpenApiTypes.ANY)
    def get_result(self, call: ToolCall) -> Any:
        return as_value(call.result)


class ResolveCallSerializer(StrictSerializer):
    happened = serializers.BooleanField()
    result = serializers.JSONField(required=False, allow_null=True, help_text="The model reads this.")


class CallFilters(PeriodFilters):
    ids = IdsFilter()
    status = django_filters.ChoiceFilter(choices=CallStatus.choices)
    tool = ReferenceFilter(Tool)


class AllCallsFilters(CallFilters):
    agent = ReferenceFilter(Agent, "run__agent")
    unasked = ConditionFilter(
        lambda _: SENT_UNASKED, help_text="`true` lists the writes that were sent with no approval."
    )
    run = django_filters.CharFilter("run_id")
    conflicted = ConditionFilter(
        lambda _: Q(conflict__isnull=False), help_text="`true` lists the calls that have a `conflict`."
    )

    def filter_queryset(self, queryset: QuerySet[Any]) -> QuerySet[Any]:
        """Leave out the calls of trials, unless the request names a `run`."""
        wants_trials = self.form.cleaned_data["run"]
        return super().filter_queryset(queryset if wants_trials else queryset.filter(run__eval_run_id=None))


class ToolCallView(RecordView[ToolCall]):
    """The ledger: every call that an agent asked for, and what became of it."""

    roles = {"list": ALL_BUT_RELAY, "retrieve": ALL_BUT_RELAY, "resolve": {Role.REVIEWER}, "undo": {Role.INTEGRATOR}}
    queryset = ToolCall.objects.none()
    serializer_class = ToolCallSerializer
    filterset_class = AllCallsFilters

    def get_queryset(self) -> QuerySet[ToolCall]:
        return access.query_calls(self.actor)

    @post_action(ResolveCallSerializer)
    def resolve(self, request: Request, id: str) -> Response:
        """Say whether a call with an unknown outcome took effect. The run then goes on."""
        return self.call_service(services.resolve_call, ResolveCallSerializer)

    @post_action(None, responses={202: RunSerializer})
    def undo(self, request: Request, id: str) -> Response:
        """Start a run that takes this call back with its tool's `undo`. That call is gated like any other."""
        call = self.get_object()
        self.body(StrictSerializer)
        return Response(RunSerializer(planning.undo_call(call, actor=self.actor)).data, status=202)
