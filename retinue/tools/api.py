import re
from typing import Any

import django_filters
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.core.actors import Role
from retinue.core.api.filters import LabelledResourceFilters
from retinue.core.api.serializers import (
    Expression,
    JSONObject,
    Metadata,
    Name,
    PausableShape,
    ResourceShape,
    Section,
    Shape,
    Text,
    reference,
)
from retinue.core.api.views import NamedResourceView, resource_roles
from retinue.core.cel import AFTERWARDS
from retinue.tools import services
from retinue.tools.models import Risk, Tool

_HEADER_NAME = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]{1,100}")
_OUR_HEADERS = re.compile(
    r"host|content-length|transfer-encoding|connection|upgrade|te|expect|idempotency-key|retinue-.*",
    re.IGNORECASE,
)
_SECRET_HEADERS = re.compile(r"(proxy-)?authorization|cookie|(x-)?api-?key", re.IGNORECASE)


def _check_header_name(name: str) -> None:
    if not _HEADER_NAME.fullmatch(name):
        raise serializers.ValidationError(f"{name!r} is not a valid header name.")
    if _OUR_HEADERS.fullmatch(name):
        raise serializers.ValidationError(f"Retinue sets {name} itself.")


def _header_text(pattern: str, **options: Any) -> serializers.RegexField:
    messages = {"invalid": "Use printable ASCII on one line, and do not start with a space."}
    return serializers.RegexField(pattern, max_length=2000, error_messages=messages, **options)


class AuthSerializer(Section):
    credential = serializers.CharField()
    header = serializers.CharField(
        required=False, validators=[_check_header_name], help_text="By default `Authorization`."
    )
    query = serializers.CharField(max_length=100, required=False, help_text="A query parameter, in place of `header`.")
    prefix = _header_text(
        r"^[!-~][ -~]*$(?!\n)",
        required=False,
        allow_blank=True,
        trim_whitespace=False,
        help_text="Goes before the value. By default `Bearer ` when neither `header` nor `query` is given.",
    )

    def validate(self, attrs: dict[str, str]) -> dict[str, str]:
        if "header" in attrs and "query" in attrs:
            raise serializers.ValidationError({"query": "Give `header` or `query`, not both."})
        if "header" in attrs or "query" in attrs:
            return attrs
        return {"header": "Authorization", "prefix": "Bearer ", **attrs}


class HttpSerializer(Section):
    method = serializers.ChoiceField(["GET", "POST", "PUT", "PATCH", "DELETE"])
    url = serializers.CharField(max_length=2000, help_text="`{name}` in the path takes that argument.")
    headers = serializers.DictField(child=_header_text(r"^[ -~]*$"), required=False)
    auth = AuthSerializer(required=False, allow_null=True)
    succeeded_when = Expression(bool, help_text="CEL over `result`, for APIs that fail with a 200.")

    def validate_headers(self, headers: dict[str, str]) -> dict[str, str]:
        for name in headers:
            _check_header_name(name)
            if _SECRET_HEADERS.fullmatch(name):
                raise serializers.ValidationError(
                    f"{name} would be stored in the clear. Put its value in a credential and use `http.auth`."
                )
        return headers


class SideEffectsSerializer(Section):
    access = serializers.ChoiceField(["read", "write"])
    reversible = serializers.BooleanField(default=False)
    idempotent = serializers.BooleanField(default=False, help_text="Sending the same key again is safe.")
    summary = serializers.CharField(max_length=500, default="", allow_blank=True)


class CompanionSerializer(Section):
    tool = serializers.CharField(help_text="Another tool's id or name.")
    arguments = serializers.DictField(
        child=Expression(None, required=True), default=dict, help_text="For each of that tool's arguments, CEL."
    )


class PreviewSerializer(CompanionSerializer):
    """A read that shows the reviewer facts from the real system. If it fails, the call is not sent."""

    arguments = serializers.DictField(
        child=Expression(None, required=True, without=("preview", *AFTERWARDS)),
        default=dict,
        help_text="For each of that tool's arguments, CEL.",
    )
    require = Expression(bool, without=AFTERWARDS, help_text="CEL over `preview` that must hold.")
    watch = Expression(None, without=AFTERWARDS, help_text="CEL over `preview`. A change supersedes the approval.")


class ReconcileSerializer(CompanionSerializer):
    """A read that can confirm a write whose outcome is unknown."""

    happened = Expression(bool, required=True, help_text="CEL over that read's `result`. Only true settles the call.")


class ToolDefinitionSerializer(Shape):
    name = Name()
    description = Text(max_length=10_000, help_text="For the model: what it does, and when not to use it.")
    input_schema = JSONObject(help_text="A JSON Schema for the arguments.")
    http = HttpSerializer()
    risk = serializers.ChoiceField(Risk.values, required=False, help_text="By default `high`.")
    side_effects = SideEffectsSerializer(
        required=False, help_text="Without them, it is a high-risk write that cannot be reversed or repeated."
    )
    timeout_seconds = serializers.FloatField(min_value=0.1, max_value=600, required=False)
    describe = Expression(str, without=AFTERWARDS, help_text="CEL for the sentence that a reviewer reads first.")
    preview = PreviewSerializer(required=False, allow_null=True)
    reconcile = ReconcileSerializer(required=False, allow_null=True)
    undo = CompanionSerializer(required=False, allow_null=True, help_text="The call that takes this one back.")
    fallback = serializers.CharField(
        required=False, allow_null=True, help_text="A tool to suggest when this one fails, or `escalate`."
    )
    cost_hint = serializers.CharField(max_length=500, required=False, allow_null=True, help_text="Shown to the model.")
    cache_seconds = serializers.IntegerField(
        min_value=0, max_value=86_400, required=False, allow_null=True, help_text="How long a read's result is reused."
    )
    ephemeral = serializers.BooleanField(required=False, help_text="A hint to fold its calls away in timelines.")
    version = serializers.IntegerField(read_only=True)


class ToolSerializer(ResourceShape, ToolDefinitionSerializer, PausableShape):
    metadata = Metadata()
    rested_until = serializers.DateTimeField(
        read_only=True, allow_null=True, help_text="Set while it is taken to be down. It is tried again after this."
    )


class ToolVersionSerializer(ToolDefinitionSerializer):
    id = serializers.CharField()
    tool = reference("tool_id")
    model_name = serializers.CharField(help_text="The name that the model sees.")
    model_schema = JSONObject(help_text="The schema that the model sees.")
    created_at = serializers.DateTimeField()


class ToolFilters(LabelledResourceFilters):
    risk = django_filters.ChoiceFilter(choices=Risk.choices)


class ToolView(NamedResourceView[Tool]):
    """The registry. Each change makes a version; a run keeps the versions that it started with."""

    roles = {
        **resource_roles(write={Role.ADMIN}, read={Role.AUDITOR}),
        "versions": {Role.ADMIN, Role.AUDITOR},
    }
    queryset = Tool.objects.all()
    serializer_class = ToolSerializer
    filterset_class = ToolFilters
    create_service = services.create_tool
    update_service = services.update_tool
    delete_service = services.delete_tool

    @extend_schema(responses=ToolVersionSerializer(many=True))
    @action(detail=True, filterset_class=None)
    def versions(self, request: Request, id: str) -> Response:
        """Every version, newest first."""
        return self.page(self.get_object().versions.order_by("-version"), ToolVersionSerializer)
