"""Routes for tools: registering, accepting and trying them."""

from typing import Any

import django_filters
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_field, extend_schema_serializer, extend_schema_view
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.connections.api import UserId
from retinue.core import bulk, deferred, money
from retinue.core.actors import Role
from retinue.core.api.filters import ConditionFilter, LabelledResourceFilters, ReferenceFilter
from retinue.core.api.serializers import (
    Items,
    JSONObject,
    Metadata,
    Moment,
    PausableSerializer,
    ResourceSerializer,
    StrictSerializer,
    as_id_field,
)
from retinue.core.api.views import NamedResourceView, get_action, make_roles, post_action
from retinue.core.errors import Conflict, Invalid, as_field_error
from retinue.core.jsontext import as_value
from retinue.core.models import LIVE, find
from retinue.gate.effects import Effects, Risk
from retinue.tools import acceptance, advice, argument_rows, executor, manual_calls, schemas, selections, services
from retinue.tools.api.argument_rows import ArgumentSerializer
from retinue.tools.api.definitions import SideEffectsSerializer, ToolDefinitionSerializer
from retinue.tools.api.selections import NarrowingSerializer, SelectionFilters
from retinue.tools.dispatch import Delivery
from retinue.tools.models import AWAITS_ACCEPTANCE, Tool, ToolSource
from retinue.tools.offers import MAX_TOOLS


class SuggestionSerializer(StrictSerializer):
    risk = serializers.ChoiceField(Risk.values)
    side_effects = SideEffectsSerializer(source="as_json")


class DifferenceSerializer(StrictSerializer):
    field = serializers.CharField(help_text="The path of the field that would change, such as `http.url`.")
    before = serializers.JSONField(allow_null=True, help_text="The field's current value.")
    after = serializers.JSONField(allow_null=True, help_text="The field's value after the change is accepted.")


class PendingSerializer(StrictSerializer):
    kind = serializers.ChoiceField(
        [acceptance.NEW, acceptance.CHANGED, acceptance.REMOVED],
        help_text="A `new` tool counts as a high-risk write until it is accepted. For a `changed` tool, runs use "
        "the earlier version until accepting creates a new version. A `removed` tool stays until accepting "
        "deletes it.",
    )
    since = serializers.DateTimeField(help_text="When a sync found the change.")
    differences = DifferenceSerializer(many=True, help_text="What accepting would change.")


class ToolSerializer(ResourceSerializer, ToolDefinitionSerializer, PausableSerializer):
    metadata = Metadata()
    rested_until = serializers.DateTimeField(
        read_only=True,
        allow_null=True,
        help_text="Set while the tool's circuit breaker is open, after five calls in a row from at least two "
        "runs found the tool down. New calls wait, and one call is let through after this time. A response to "
        "that call, or a change to `http` or `mcp`, closes the breaker.",
    )
    tags = serializers.ListField(
        child=serializers.CharField(), read_only=True, help_text="The tool's tags in its OpenAPI document."
    )
    suggestion = serializers.SerializerMethodField(
        help_text="The risk and side effects that the source implies. Check them, because a GET can write. GET "
        "or `readOnlyHint` suggests a low-risk read, unless the GET's name or description says that it acts. POST, "
        "PUT, PATCH or `destructiveHint: false` suggests a medium-risk irreversible write, and anything else a "
        "high-risk one. PUT, DELETE, an idempotency key or `idempotentHint` suggests `idempotent`."
    )
    pending = serializers.SerializerMethodField(
        help_text="The change from the tool's source that waits for an admin to accept it, if any."
    )
    source: Any = as_id_field(
        "source_id", allow_null=True, help_text="The id of the tool source that the tool was imported from, if any."
    )

    @extend_schema_field(SuggestionSerializer(allow_null=True))
    def get_suggestion(self, tool: Tool) -> Any:
        return tool.suggestion and SuggestionSerializer(Effects(**tool.suggestion)).data

    @extend_schema_field(PendingSerializer(allow_null=True))
    def get_pending(self, tool: Tool) -> Any:
        return (pending := acceptance.get_pending(tool)) and PendingSerializer(pending).data


@extend_schema_serializer(component_name="Tool")
class ToolRequestSerializer(ToolSerializer):
    input_schema = JSONObject(
        required=False,
        help_text="A JSON Schema for the arguments, of up to 200,000 bytes. An argument that the schema does not "
        "declare is refused, unless `additionalProperties` allows it. A new tool needs this, `arguments` or `example`.",
    )
    arguments: Any = Items(
        ArgumentSerializer,
        max_length=1000,
        required=False,
        write_only=True,
        help_text="All of the tool's arguments as rows, in place of `input_schema`. An update keeps whatever the "
        "schema says that a row cannot, such as a `pattern`, unless the row's `type` changes.",
    )
    example = JSONObject(
        required=False,
        write_only=True,
        help_text="The arguments of a typical call. Each one that the tool lacks is added, as a required argument "
        "of that type.",
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        rows, example = attrs.pop("arguments", None), attrs.pop("example", None)
        if rows is None and example is None:
            if not self.instance and "input_schema" not in attrs:
                problem = "Give the tool's `arguments`, an `example` or an `input_schema`."
                raise serializers.ValidationError({"input_schema": problem}, code="required")
            return super().validate(attrs)
        if "input_schema" in attrs:
            raise serializers.ValidationError({"input_schema": "Give either a schema, or rows or an example."})
        schema = getattr(self.instance, "input_schema", {})
        with as_field_error("arguments"):
            schema = schema if rows is None else argument_rows.apply_rows(schema, rows)
            schema = argument_rows.add_example(schema, example) if example is not None else schema
            schemas.check(schema)
            money.check_marks(schema)
        return super().validate(attrs | {"input_schema": schema})


class AdviceSerializer(StrictSerializer):
    code = serializers.CharField(
        help_text="`no_limits`: the description does not say when not to use the tool. `undescribed_parameters`: "
        "some arguments have no description. `near_twin`: another tool has nearly the same name or description."
    )
    detail = serializers.CharField(help_text="What to change.")


class AdvisedToolSerializer(ToolSerializer):
    arguments = ArgumentSerializer(many=True, read_only=True, help_text="The arguments in `input_schema`, as rows.")
    advice = AdviceSerializer(
        many=True,
        read_only=True,
        help_text="Suggestions for making the tool clearer to a model. Advice never blocks a request, and its "
        "checks assume English text.",
    )
    warnings = serializers.ListField(
        child=serializers.CharField(),
        read_only=True,
        help_text="What may keep the tool from working: its source is a local MCP server that is not connected.",
    )


class ToolVersionSerializer(ToolDefinitionSerializer):
    id = serializers.CharField()
    tool = as_id_field("tool_id", help_text="The tool's id.")
    model_name = serializers.CharField(help_text="The name that the model sees.")
    model_schema = JSONObject(
        help_text="The schema that the model sees, rewritten so that the model API accepts it. For example, a "
        "complex `pattern` becomes a sentence in the description. Arguments are still validated against "
        "`input_schema`."
    )
    created_at = serializers.DateTimeField()


class AcceptSerializer(StrictSerializer):
    risk = serializers.ChoiceField(
        Risk.values, required=False, help_text="The risk to use instead of the suggested risk."
    )
    side_effects = SideEffectsSerializer(
        required=False, help_text="The side effects to use instead of the suggested side effects."
    )
    destinations = serializers.ListField(
        child=serializers.CharField(max_length=200),
        max_length=50,
        required=False,
        help_text="Replaces the tool's `destinations`: further arguments that say where data or money goes.",
    )
    untrusted_output = serializers.BooleanField(
        required=False, help_text="True if outsiders can write any field of the tool's results, as with an inbox."
    )
    as_of = Moment(
        required=False,
        help_text="The source's `synced_at` when you reviewed the change. Returns 409 if a later sync changed "
        "the tool.",
    )


class AcceptManySerializer(AcceptSerializer):
    tools = serializers.ListField(
        child=serializers.CharField(),
        min_length=1,
        max_length=MAX_TOOLS,
        required=False,
        help_text="The ids or names of the tools to accept. Give either `tools` or `source`.",
    )
    source: Any = serializers.CharField(
        required=False, help_text="The id or name of a tool source. Accepts the source's pending tools."
    )
    select = NarrowingSerializer(required=False, help_text="With `source`: accepts only the tools that this selects.")


class AcceptedSerializer(StrictSerializer):
    accepted = serializers.IntegerField(help_text="The number of tools that were accepted.")
    tools = serializers.ListField(child=serializers.CharField(), help_text="The ids of the tools that were accepted.")


class TrySerializer(StrictSerializer):
    arguments = JSONObject(default=dict, help_text="The arguments to call the tool with.")
    user = UserId(required=False, help_text="For a tool with an `oauth_app`, the user whose account to call it with.")


class TriedSerializer(StrictSerializer):
    ok = serializers.BooleanField(help_text="True if the call succeeded.")
    result = serializers.JSONField(
        allow_null=True, help_text="The result as a model would get it, but without any grant's filters."
    )
    note = serializers.CharField(allow_blank=True, help_text="Retinue's note about the call, such as why it failed.")
    http_status = serializers.IntegerField(
        allow_null=True, help_text="The HTTP status of the tool's response, if there was one."
    )
    response_headers = serializers.DictField(
        child=serializers.CharField(), help_text="The response headers that a model would be shown."
    )


class ToolFilters(SelectionFilters, LabelledResourceFilters):
    risk = django_filters.ChoiceFilter(choices=Risk.choices, help_text="Only tools with this risk.")
    source = ReferenceFilter(ToolSource)
    pending = ConditionFilter(
        lambda _: AWAITS_ACCEPTANCE,
        help_text="`true` lists the tools that have a change waiting for an admin to accept it.",
    )
    builtin = django_filters.CharFilter(
        "builtin__name",
        help_text="Lists the tools of this built-in, such as `files`. Without this parameter, built-in tools are "
        "left out, unless `ids` names them.",
    )

    def filter_queryset(self, queryset: QuerySet[Any]) -> QuerySet[Any]:
        wants_builtins = self.form.cleaned_data["builtin"] or self.form.cleaned_data["ids"]
        return super().filter_queryset(queryset if wants_builtins else queryset.filter(builtin__isnull=True))


@extend_schema_view(
    create=extend_schema(responses={201: AdvisedToolSerializer}),
    retrieve=extend_schema(responses=AdvisedToolSerializer),
    partial_update=extend_schema(responses=AdvisedToolSerializer),
)
class ToolView(NamedResourceView[Tool]):
    """A tool is an HTTP endpoint, an MCP tool or a built-in that agents can be granted."""

    roles = {
        **make_roles(write={Role.ADMIN}, read={Role.AUDITOR}),
        "versions": {Role.ADMIN, Role.AUDITOR},
        **{name: {Role.ADMIN} for name in ("accept", "accept_many", "try_out")},
    }
    descriptions = {
        "create": """Register a tool that calls an HTTP endpoint or an MCP server. No agent can call the tool
            without a grant.""",
        "partial_update": """Update a tool. A change to the definition creates a version, and runs keep the version
            that they started with. Changes to `risk`, `side_effects`, `verifier`, `destinations` and
            `untrusted_output` apply to runs in progress. If `http` or `mcp` has changed too, a run on the old version
            gets the stricter of the old and new effects. Sending `side_effects` accepts a newly imported tool.

            Returns 409 if the new schema drops an argument that a rule reads, or if a rule depends on the old
            `tool.name`. To rename an argument, change the tool and its rules in one manifest.""",
        "destroy": """Delete a tool, and its grants that have no terms. To stop calls at once, pause the tool
            instead.

            Returns 409 `in_use` while the tool is used by a policy, a cap, a grant with terms, an agent's
            `pinned_tools`, or another tool's `preview`, `reconcile`, `undo` or `fallback`. A call to the tool whose
            outcome is unknown also blocks the delete.""",
    }
    queryset = Tool.objects.all()
    serializer_class = ToolSerializer
    filterset_class = ToolFilters
    create_service = services.create_tool
    update_service = services.update_tool
    delete_service = services.delete_tool

    def get_serializer_class(self) -> Any:
        return ToolRequestSerializer if self.action in ("create", "partial_update") else ToolSerializer

    def reply(self, row: Any, status: int = 200, **extra_fields: Any) -> Response:
        if self.action in ("create", "retrieve", "partial_update"):
            extra_fields["advice"] = [] if row.builtin else advice.list_advice(row)
            extra_fields["arguments"] = argument_rows.list_rows(row.input_schema)
            warning = row.is_client and row.source_id and row.source.describe_disconnection()
            extra_fields["warnings"] = [warning] if warning else []
        return super().reply(row, status, **extra_fields)

    @get_action(ToolVersionSerializer(many=True), filterset_class=None)
    def versions(self, request: Request, id: str) -> Response:
        """List a tool's versions, newest first."""
        return self.page(self.get_object().versions.order_by("-version"), ToolVersionSerializer)

    @post_action(AcceptSerializer)
    def accept(self, request: Request, id: str) -> Response:
        """Accept the `pending` change of an imported tool. If the source has removed the tool, the tool is deleted.

        The tool gets the suggested risk and side effects, unless you give your own. A changed suggestion never
        lowers the risk or side effects that were accepted earlier. Returns 409 if the change would move an argument
        that a grant binds, or if a removed tool is still in use.
        """
        tool = self.get_object()
        if not acceptance.accept(tool, actor=self.actor, **self.body(AcceptSerializer)):
            raise Conflict("not_pending", "This tool has no pending change to accept. To edit the tool, use PATCH.")
        return self.reply(tool)

    @post_action(AcceptManySerializer, responses=AcceptedSerializer, detail=False, url_path="bulk/accept")
    def accept_many(self, request: Request) -> Response:
        """Accept the pending changes of several tools, or of a whole source. If one is refused, none is accepted."""
        fields = self.body(AcceptManySerializer)
        if ("tools" in fields) == ("source" in fields):
            raise Invalid("tools", "Give either `tools` or a `source`.", code="required")
        if "select" in fields and "tools" in fields:
            raise Invalid("select", "`select` goes with `source`, and not with `tools`.")
        with self.outside_scope():
            self.wait_for_bulk_slot()
        source, references = fields.pop("source", None), fields.pop("tools", ())
        selection = selections.Selection(**fields.pop("select", {}))

        def accept_all() -> list[str]:
            if source:
                of_source = Tool.objects.filter(LIVE, source=find(ToolSource, source, field="source"))
                tools = selection.apply(list(of_source.only(*selections.FIELDS)))
            else:
                tools = [find(Tool, given, field="tools") for given in references]
            with deferred.checks_at_end():
                return acceptance.accept_all({tool.id for tool in tools}, actor=self.actor, **fields)

        accepted = bulk.run_restartable(accept_all)
        return Response({"accepted": len(accepted), "tools": accepted})

    @post_action(TrySerializer, responses=TriedSerializer, url_path="try")
    def try_out(self, request: Request, id: str) -> Response:
        """Call a read tool once, and return the result that a model would get.

        The call does not pass the gate, and is recorded in the audit log. Writes cannot be tried.
        """
        dispatch = manual_calls.prepare(self.get_object(), actor=self.actor, **self.body(TrySerializer))
        with self.outside_scope(only_reply_follows=True):
            result = executor.send(dispatch)
        shown = {"result": as_value(result.body), "note": result.note, "http_status": result.http_status}
        return Response({"ok": result.delivery == Delivery.SUCCEEDED, **shown, "response_headers": result.headers})
