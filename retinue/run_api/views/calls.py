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
from retinue.calls import user_accounts
from retinue.calls.repeats import MAX_LISTED
from retinue.connections import links
from retinue.core import money
from retinue.core.actors import READING_ROLES, Role
from retinue.core.api.filters import ConditionFilter, IdsFilter, PeriodFilters, ReferenceFilter
from retinue.core.api.serializers import JSONObject, StrictSerializer, as_id_field
from retinue.core.api.views import RecordView, post_action
from retinue.core.jsontext import as_value
from retinue.origins.tracing import fill_in_origins
from retinue.run_api import access, services
from retinue.run_api.origin_serializers import OriginsField
from retinue.run_api.serializers import FileReferenceSerializer, RunSerializer
from retinue.runs.models import SENT_UNASKED, CallStatus, Purpose, ToolCall
from retinue.search.api import SearchFilter, SearchPagination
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
    happened = serializers.BooleanField(help_text="Whether the late response shows that the call took effect.")
    http_status = serializers.IntegerField(allow_null=True, help_text="The HTTP status of the late response.")
    result = serializers.JSONField(allow_null=True, help_text="The body of the late response.")


class RepeatSerializer(StrictSerializer):
    tool_call = serializers.CharField(help_text="The id of the earlier identical call.")
    run = serializers.CharField(help_text="The id of the run that made the earlier call.")
    status = serializers.ChoiceField(CallStatus.values)
    created_at = serializers.DateTimeField()

    def to_representation(self, row: Any) -> Any:
        # PostgreSQL builds each row as JSON, which has plain UUIDs and its own spelling of a time.
        ids = {"tool_call": f"call_{UUID(row['tool_call']).hex}", "run": f"run_{UUID(row['run']).hex}"}
        return super().to_representation({**row, **ids, "created_at": datetime.fromisoformat(row["created_at"])})


AMOUNTS_HELP = 'The arguments that the tool marks with `x-money`, as people read them, such as `{"cents": "$15.50"}`.'
REPEATS_HELP = f"Earlier calls with the same tool and arguments: up to {MAX_LISTED} from the previous 30 days."


class ToolCallSerializer(StrictSerializer):
    id = serializers.CharField(help_text="The call's id, which the tool also receives as its `Idempotency-Key` header.")
    run = as_id_field("run_id")
    step = serializers.IntegerField(help_text="The step in which the model requested the call.")
    tool = serializers.SerializerMethodField(
        help_text="The tool's id. Null for a built-in tool, and for a tool that does not exist."
    )
    tool_name = serializers.CharField()
    tool_version = serializers.IntegerField(source="tool_version.version", allow_null=True)
    ephemeral = serializers.BooleanField(
        source="tool_version.ephemeral",
        allow_null=True,
        help_text="Whether the tool is marked `ephemeral`, which is a hint to collapse its calls in timelines.",
    )
    arguments = JSONObject(help_text="The call's arguments, including bound arguments and any reviewer's edit.")
    origins = OriginsField(
        "Where each of `arguments` came from, by the argument's name. Null if the run was erased or the tool does not "
        "exist. A list across runs, and a tenant's export, have only the origins that the gate needed: those of calls "
        "that have a destination, needed an approval, or met a rule that reads `origins`."
    )
    amounts = serializers.SerializerMethodField(help_text=AMOUNTS_HELP)
    original_amounts = serializers.SerializerMethodField(help_text="The same for `original_arguments`.")
    original_arguments = JSONObject(
        allow_null=True,
        help_text="The arguments as they were before a reviewer edited them. Null if there was no edit.",
    )
    bound = serializers.ListField(
        child=serializers.CharField(),
        help_text="The names of the arguments that were set by the grant's `bind` and not by the model.",
    )
    files = FileReferenceSerializer(
        source="sent_files",
        many=True,
        help_text="The files that are sent with the call, through the tool's `file_arguments`.",
    )
    rationale = serializers.CharField(
        allow_null=True,
        help_text="The agent's reason for this call, if it gave one. This is the agent's own claim, and may be false.",
    )
    status = serializers.ChoiceField(CallStatus.values, help_text="The call's current state.")
    claimed_by = serializers.CharField(
        allow_null=True, help_text="For a `client` tool, the id of the service or the agent that claimed the call."
    )
    deadline_at = serializers.DateTimeField(
        allow_null=True, help_text="When Retinue stops waiting for a claimant or a result, if it is waiting for one."
    )
    disconnected_source = serializers.SerializerMethodField(
        help_text="The name of the source for whose `retinue connect` the call waits, if that is not running."
    )
    awaits_connection = serializers.SerializerMethodField(
        help_text="The id of the connection that the run's user must make before the call is sent, if there is one."
    )
    connect_url = serializers.SerializerMethodField(
        help_text="The link with which the user makes that connection. Only an admin or an integrator gets the link."
    )
    gate = serializers.CharField(
        allow_null=True,
        help_text="The gate's verdict, such as `allow` or `review`. Null if the gate has not evaluated the call.",
    )
    rule = RuleSerializer(allow_null=True, help_text="The rule that decided the gate's verdict.")
    rules = RuleSerializer(many=True, help_text="Every rule that applied to the call.")
    approval = as_id_field(
        "approval_id", allow_null=True, help_text="The id of the call's latest approval, if the call needed approval."
    )
    attempts = serializers.IntegerField(help_text="The number of attempts to send the call.")
    may_have_executed = serializers.BooleanField(
        help_text="True if the call failed with an error that does not rule out that the call took effect."
    )
    repeats = RepeatSerializer(many=True, help_text=REPEATS_HELP)
    result = serializers.SerializerMethodField(
        help_text="The tool's response, as JSON if it is JSON and otherwise as text. For a long response this is "
        "only the beginning, and `result_files` has all of it."
    )
    result_files = FileReferenceSerializer(
        many=True, help_text="Files that hold the whole of a long result, and any part of the result that is not text."
    )
    http_status = serializers.IntegerField(allow_null=True, help_text="The HTTP status of the tool's response.")
    response_headers = serializers.DictField(
        child=serializers.CharField(),
        help_text="The response headers that the agent was shown, such as `location` and `link`, with names in "
        "lower case. Cookies, secrets and headers about transport or caching are not kept.",
    )
    note = serializers.CharField(
        allow_blank=True, help_text="What Retinue told the model about the call, such as why it was denied."
    )
    before = CompanionResult(Purpose.BEFORE, "The result of the call's latest preview.")
    after = CompanionResult(Purpose.AFTER, "The result of the preview that was taken again after the call succeeded.")
    reconciliation = CompanionResult(
        Purpose.RECONCILE, "The result of the tool's `reconcile` check, which runs when the call's outcome is unknown."
    )
    resolved_by = as_id_field(
        "resolved_by_id", allow_null=True, help_text="The id of the reviewer who resolved the call's unknown outcome."
    )
    conflict = ConflictSerializer(
        allow_null=True,
        help_text="A response that arrived after the call was settled and that contradicts `status`. The status "
        "does not change. The agent is told, and a `tool_call.conflicted` event is recorded.",
    )
    cached_from = as_id_field(
        "cached_from_id", allow_null=True, help_text="The id of the earlier call whose cached result this call reused."
    )
    undoes = as_id_field("undoes_id", allow_null=True, help_text="The id of the call that this call undoes.")
    undone_by = serializers.CharField(allow_null=True, help_text="The id of the call that undid this call.")
    created_at = serializers.DateTimeField()
    settled_at = serializers.DateTimeField(allow_null=True, help_text="When the call's outcome was recorded.")

    def get_amounts(self, call: ToolCall) -> dict[str, Any]:
        return money.find_amounts(call.arguments, call.tool_version and call.tool_version.input_schema)

    def get_original_amounts(self, call: ToolCall) -> dict[str, Any]:
        return money.find_amounts(call.original_arguments, call.tool_version and call.tool_version.input_schema)

    def get_disconnected_source(self, call: ToolCall) -> str | None:
        source = call.tool.source if call.is_offered and call.tool else None
        return source.name if source and source.is_connected is False else None

    def get_awaits_connection(self, call: ToolCall) -> str | None:
        return waiting.awaits_connection_id if (waiting := call.find_connection_wait()) else None

    def get_connect_url(self, call: ToolCall) -> str | None:
        return user_accounts.find_link(call) if links.are_shown(self) else None

    def get_tool(self, call: ToolCall) -> str | None:
        return None if call.tool_version and call.tool_version.builtin else call.tool_id

    @extend_schema_field(OpenApiTypes.ANY)
    def get_result(self, call: ToolCall) -> Any:
        return as_value(call.result)


class ResolveCallSerializer(StrictSerializer):
    happened = serializers.BooleanField(
        help_text="Whether the call took effect in the other system. After `false`, a repeat of the call needs a "
        "review."
    )
    result = serializers.JSONField(
        required=False,
        allow_null=True,
        help_text="What you found, such as a receipt number. The model reads this as the call's result.",
    )


class CallFilters(PeriodFilters):
    ids = IdsFilter()
    status = django_filters.ChoiceFilter(choices=CallStatus.choices, help_text="Only calls with this status.")
    tool = ReferenceFilter(Tool)


class AllCallsFilters(CallFilters):
    q = SearchFilter("the tool's name, the arguments or the result, or in the run's metadata, context or thread")
    agent = ReferenceFilter(Agent, "run__agent")
    unasked = ConditionFilter(
        lambda _: SENT_UNASKED, help_text="`true` lists only the writes that were sent without an approval."
    )
    run = django_filters.CharFilter(
        "run_id", help_text="Only calls of the run with this id. Calls of eval trials are hidden unless you give `run`."
    )
    conflicted = ConditionFilter(
        lambda _: Q(conflict__isnull=False), help_text="`true` lists only the calls that have a `conflict`."
    )

    def filter_queryset(self, queryset: QuerySet[Any]) -> QuerySet[Any]:
        """Leave out the calls of trials, unless the request names a `run`."""
        wants_trials = self.form.cleaned_data["run"]
        return super().filter_queryset(queryset if wants_trials else queryset.filter(run__eval_run_id=None))


class ToolCallView(RecordView[ToolCall]):
    """A tool call records what an agent requested, the gate's verdict and the result."""

    roles = {"list": READING_ROLES, "retrieve": READING_ROLES, "resolve": {Role.REVIEWER}, "undo": {Role.INTEGRATOR}}
    queryset = ToolCall.objects.none()
    serializer_class = ToolCallSerializer
    filterset_class = AllCallsFilters
    pagination_class = SearchPagination

    def get_queryset(self) -> QuerySet[ToolCall]:
        return access.query_calls(self.actor)

    def paginate_queryset(self, queryset: Any) -> Any:
        calls: Any = super().paginate_queryset(queryset)
        if self.request.query_params.get("run", "").strip():  # Tracing reads the history of each run on the page.
            fill_in_origins(calls)
        return calls

    def reply(self, row: Any, status: int = 200, **extra_fields: Any) -> Response:
        fill_in_origins([row])
        return super().reply(row, status, **extra_fields)

    @post_action(ResolveCallSerializer)
    def resolve(self, request: Request, id: str) -> Response:
        """Record whether a call that is `outcome_unknown` took effect.

        Check the other system first. Only a person can resolve a call. A run that stopped for the call continues
        once none of its calls has an unknown outcome.
        """
        return self.call_service(services.resolve_call, ResolveCallSerializer)

    @post_action(None, responses={202: RunSerializer})
    def undo(self, request: Request, id: str) -> Response:
        """Undo one successful write by calling its tool's `undo`.

        The response is a new run with no model, or a 409 that says why the call cannot be undone. The undo call
        passes the gate as the same agent, so it needs a grant and may wait for approval. The tool's current `undo`
        is used, so you can add an `undo` after the write was made. If the original run continues, its agent is told
        about the undo.
        """
        call = self.get_object()
        self.body(StrictSerializer)
        return Response(RunSerializer(planning.undo_call(call, actor=self.actor)).data, status=202)
