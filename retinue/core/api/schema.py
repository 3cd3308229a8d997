"""Builds the OpenAPI document, and adds the API's conventions so that no route has to repeat them."""

import json
from functools import cache
from typing import Any

from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers

from retinue.core.api import idempotency
from retinue.core.api.permissions import get_allowed_roles

_VERBS = {"retrieve": "get", "partial_update": "update", "destroy": "delete"}


class ErrorDetailSerializer(serializers.Serializer[Any]):
    code = serializers.CharField()
    detail = serializers.CharField(allow_blank=True)
    attr = serializers.CharField(allow_null=True, allow_blank=True, help_text="The field at fault.")


class ErrorSerializer(serializers.Serializer[Any]):
    type = serializers.CharField(help_text="`validation_error`, `client_error` or `server_error`.")
    errors: Any = ErrorDetailSerializer(many=True)


class ConventionsSchema(AutoSchema):
    view: Any

    def get_operation_id(self) -> str:
        return make_operation_id(self.view.basename, self.view.action)

    def get_description(self) -> str:  # type: ignore[override]
        roles = " or ".join(f"`{role}`" for role in sorted(get_allowed_roles(self.view)))
        return f"{super().get_description()}\n\nRole: {roles}.".strip()

    def get_request_serializer(self) -> Any:
        patch_serializer = self.method == "PATCH" and getattr(self.view, "patch_serializer_class", None)
        return patch_serializer or super().get_request_serializer()

    def get_override_parameters(self) -> list[Any]:
        names = [part.strip("{}") for part in self.path.split("/") if part.startswith("{")]
        parameters = [OpenApiParameter(name, str, OpenApiParameter.PATH) for name in names]
        if self.method == "POST":
            hint = "The same key and body replay the first answer, for a day."
            parameters.append(OpenApiParameter(idempotency.HEADER, str, OpenApiParameter.HEADER, description=hint))
        return parameters

    def get_operation(self, *args: Any, **kwargs: Any) -> Any:
        if operation := super().get_operation(*args, **kwargs):
            schema = self.resolve_serializer(ErrorSerializer(), "response").ref
            operation["responses"]["4XX"] = {
                "content": {media_type: {"schema": schema} for media_type in self.map_renderers("media_type")},
                "description": "A refusal that names its cause. Nothing was changed.",
            }
        return operation


def make_operation_id(basename: str, action: str) -> str:
    return f"{basename}.{_VERBS.get(action, action)}"


@cache
def render_document() -> str:
    return json.dumps(SchemaGenerator().get_schema(public=True), indent=1, default=str) + "\n"


def apply_conventions(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    """Mark request objects as closed to unknown fields, and the enums in responses as open to new values."""
    for name, schema in result["components"]["schemas"].items():
        if name.endswith("Request"):
            schema["additionalProperties"] = False
        for field in schema.get("properties", {}).values():
            if {} in field.get("oneOf", ()):  # In "anything or null", null would match both, which `oneOf` refuses.
                del field["oneOf"]
            for part in (field, field.get("items", {})):
                part.pop("x-spec-enum-id", None)
                if "enum" in part and not name.endswith("Request"):
                    part["x-extensible-enum"] = part.pop("enum")
    return result
