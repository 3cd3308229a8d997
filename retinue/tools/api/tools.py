"""Routes for tools: registering, accepting and trying them."""

from typing import Any

import django_filters
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_field, extend_schema_view
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.core import bulk, deferred
from retinue.core.actors import Role
from retinue.core.api.filters import ConditionFilter, LabelledResourceFilters, ReferenceFilter
from retinue.core.api.serializers import (
    JSONObject,
    Metadata,
    Moment,
    PausableSerializer,
    ResourceSerializer,
    StrictSerializer,
    as_id_field,
)
from retinue.core.api.views import NamedResourceView, get_action, make_roles, post_action
from retinue.core.errors import Conflict, Invalid
from retinue.core.jsontext import as_value
from retinue.core.models import LIVE, find
from retinue.gate.effects import Effects, Risk
from retinue.tools import acceptance, advice, executor, manual_calls, services
from retinue.tools.api.definitions import SideEffectsSerializer, ToolDefinitionSerializer
from retinue.tools.dispatch import Delivery
from retinue.tools.models import AWAITS_ACCEPTANCE, Tool, ToolSource
from retinue.tools.offers import MAX_TOOLS


class SuggestionSerializer(StrictSerializer):
    risk = serializers.ChoiceField(Risk.values)
    side_effects = SideEffectsSerializer(source="as_json")


class DifferenceSerializer(StrictSerializer):
    field = serializers.CharField()
    before = serializers.JSONField(allow_null=True)
    after = serializers.JSONField(allow_null=True)


class PendingSerializer(StrictSerializer):
    kind = serializers.ChoiceField([acceptance.NEW, acceptance.CHANGED, acceptance.REMOVED])
    since = serializers.DateTimeField()
    differences = DifferenceSerializer(many=True, help_text="What accepting would change.")


class ToolSerializer(ResourceSerializer, ToolDefinitionSerializer, PausableSerializer):
    metadata = Metadata()
    rested_until = serializers.DateTimeField(
        read_only=True, allow_null=True, help_text="Set while it is taken to be down. It is tried again after this."
    )
    suggestion = serializers.SerializerMethodField(help_text="What its source's method or annotations suggest.")
    pending = serializers.SerializerMethodField(help_text="What waits for an admin to accept it.")
    source: Any = as_id_field("source_id", allow_null=True)

    @extend_schema_field(SuggestionSerializer(allow_null=True))
    def get_suggestion(self, tool: Tool) -> Any:
        return tool.suggestion and SuggestionSerializer(Effects(**tool.suggestion)).data

    @extend_schema_field(PendingSerializer(allow_null=True))
    def get_pending(self, tool: Tool) -> Any:
        return (pending := acceptance.get_pending(tool)) and PendingSerializer(pending).data


class AdviceSerializer(StrictSerializer):
    code = serializers.CharField(help_text="`no_limits`, `undescribed_parameters` or `near_twin`.")
    detail = serializers.CharField()


class AdvisedToolSerializer(ToolSerializer):
    advice = AdviceSerializer(many=True, read_only=True, help_text="Where its description would mislead a model.")


class ToolVersionSerializer(ToolDefinitionSerializer):
    id = serializers.CharField()
    tool = as_id_field("tool_id")
    model_name = serializers.CharField(help_text="The name that the model sees.")
    model_schema = JSONObject(help_text="The schema that the model sees.")
    created_at = serializers.DateTimeField()


class AcceptSerializer(StrictSerializer):
    risk = serializers.ChoiceField(Risk.values, required=False, help_text="In place of the suggested one.")
    side_effects = SideEffectsSerializer(required=False, help_text="In place of the suggested ones.")
    as_of = Moment(required=False, help_text="When you looked. A later change by the source gives a 409.")


class AcceptManySerializer(AcceptSerializer):
    tools = serializers.ListField(child=serializers.CharField(), min_length=1, max_length=MAX_TOOLS, required=False)
    source: Any = serializers.CharField(required=False, help_text="All of its tools that wait, in place of `tools`.")


class AcceptedSerializer(StrictSerializer):
    accepted = serializers.IntegerField()
    tools = serializers.ListField(child=serializers.CharField())


class TrySerializer(StrictSerializer):
    arguments = JSONObject(default=dict)


class TriedSerializer(StrictSerializer):
    ok = serializers.BooleanField()
    result = serializers.JSONField(allow_null=True, help_text="As a model would get it, with no grant's filters.")
    note = serializers.CharField(allow_blank=True)
    http_status = serializers.IntegerField(allow_null=True)


class ToolFilters(LabelledResourceFilters):
    risk = django_filters.ChoiceFilter(choices=Risk.choices)
    source = ReferenceFilter(ToolSource)
    pending = ConditionFilter(lambda _: AWAITS_ACCEPTANCE, help_text="`true` lists what waits for an admin.")
    builtin = django_filters.CharFilter("builtin__name", help_text="A built-in's tools are listed only by this.")

    def filter_queryset(self, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return super().filter_queryset(queryset.filter(builtin__isnull=not self.form.cleaned_data["builtin"]))


@extend_schema_view(
    create=extend_schema(responses={201: AdvisedToolSerializer}),
    retrieve=extend_schema(responses=AdvisedToolSerializer),
    partial_update=extend_schema(responses=AdvisedToolSerializer),
)
class ToolView(NamedResourceView[Tool]):
    """The registry. Each change makes a version; a run keeps the versions that it started with."""

    roles = {
        **make_roles(write={Role.ADMIN}, read={Role.AUDITOR}),
        "versions": {Role.ADMIN, Role.AUDITOR},
        **{name: {Role.ADMIN} for name in ("accept", "accept_many", "try_out")},
    }
    queryset = Tool.objects.all()
    serializer_class = ToolSerializer
    filterset_class = ToolFilters
    create_service = services.create_tool
    update_service = services.update_tool
    delete_service = services.delete_tool

    def reply(self, row: Any, status: int = 200, **extra_fields: Any) -> Response:
        if self.action in ("create", "retrieve", "partial_update"):
            extra_fields["advice"] = [] if row.builtin else advice.list_advice(row)
        return super().reply(row, status, **extra_fields)

    @get_action(ToolVersionSerializer(many=True), filterset_class=None)
    def versions(self, request: Request, id: str) -> Response:
        """Every version, newest first."""
        return self.page(self.get_object().versions.order_by("-version"), ToolVersionSerializer)

    @post_action(AcceptSerializer)
    def accept(self, request: Request, id: str) -> Response:
        """Accept what is `pending`. A tool that its source has removed is deleted."""
        tool = self.get_object()
        if not acceptance.accept(tool, actor=self.actor, **self.body(AcceptSerializer)):
            raise Conflict("not_pending", "Nothing of this tool waits to be accepted. Change it with PATCH.")
        return self.reply(tool)

    @post_action(AcceptManySerializer, responses=AcceptedSerializer, detail=False, url_path="bulk/accept")
    def accept_many(self, request: Request) -> Response:
        """Accept what is pending of these tools, or of all of a source's. One refusal stops them all."""
        fields = self.body(AcceptManySerializer)
        if ("tools" in fields) == ("source" in fields):
            raise Invalid("tools", "Give either `tools` or a `source`.", code="required")
        with self.outside_scope():
            self.wait_for_bulk_slot()
        source, references = fields.pop("source", None), fields.pop("tools", ())

        def accept_all() -> list[str]:
            if source:
                found = find(ToolSource, source, field="source")
                tools = list(Tool.objects.filter(LIVE, AWAITS_ACCEPTANCE, source=found))
            else:
                tools = list({find(Tool, given, field="tools") for given in references})
            in_lock_order = sorted(tools, key=lambda tool: tool.id)
            with deferred.checks_at_end():
                return [tool.id for tool in in_lock_order if acceptance.accept(tool, actor=self.actor, **fields)]

        accepted = bulk.run_restartable(accept_all)
        return Response({"accepted": len(accepted), "tools": accepted})

    @post_action(TrySerializer, responses=TriedSerializer, url_path="try")
    def try_out(self, request: Request, id: str) -> Response:
        """Call a read tool once, and see what a model would get."""
        dispatch = manual_calls.prepare(self.get_object(), actor=self.actor, **self.body(TrySerializer))
        with self.outside_scope(only_reply_follows=True):
            result = executor.send(dispatch)
        shown = {"result": as_value(result.body), "note": result.note, "http_status": result.http_status}
        return Response({"ok": result.delivery == Delivery.SUCCEEDED, **shown})
