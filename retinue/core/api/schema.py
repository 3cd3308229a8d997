"""Builds the OpenAPI document, and adds the API's conventions so that no route has to repeat them."""

import inspect
import json
import re
import threading
from functools import cache
from typing import Any

from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers

from retinue.core.api import idempotency
from retinue.core.api.permissions import get_allowed_roles

_VERBS = {"retrieve": "get", "partial_update": "update", "destroy": "delete"}
_STANDARD_ACTIONS = {"list", "retrieve", "create", "partial_update", "destroy"}


class ErrorDetailSerializer(serializers.Serializer[Any]):
    code = serializers.CharField(help_text="A stable identifier for programs, such as `does_not_exist`.")
    detail = serializers.CharField(allow_blank=True, help_text="An explanation for people. The wording may change.")
    attr = serializers.CharField(allow_null=True, allow_blank=True, help_text="The field that caused the error.")


class ErrorSerializer(serializers.Serializer[Any]):
    type = serializers.CharField(help_text="`validation_error`, `client_error` or `server_error`.")
    errors: Any = ErrorDetailSerializer(many=True)


class ConventionsSchema(AutoSchema):
    view: Any

    def get_operation_id(self) -> str:
        return make_operation_id(self.view.basename, self.view.action)

    def get_description(self) -> str:  # type: ignore[override]
        roles = " or ".join(f"`{role}`" for role in sorted(get_allowed_roles(self.view)))
        return f"{self._describe_action()}\n\nRole: {roles}.".strip()

    def _describe_action(self) -> str:
        """Use `descriptions`, or the method's docstring, or a generated sentence and the view's docstring."""
        action = self.view.action
        if action in self.view.descriptions:
            return inspect.cleandoc(self.view.descriptions[action])
        if action not in _STANDARD_ACTIONS or getattr(self.view, action).__doc__:
            return super().get_description()
        return f"{make_opening_sentence(self.view.basename, action)} {super().get_description()}"

    def get_request_serializer(self) -> Any:
        patch_serializer = self.method == "PATCH" and getattr(self.view, "patch_serializer_class", None)
        return patch_serializer or super().get_request_serializer()

    def get_override_parameters(self) -> list[Any]:
        names = [part.strip("{}") for part in self.path.split("/") if part.startswith("{")]
        parameters = [OpenApiParameter(name, str, OpenApiParameter.PATH) for name in names]
        if self.method == "POST":
            hint = (
                "Makes the request safe to retry. For 24 hours, a request with the same key and body "
                "returns the first successful response again, without any secrets that it contained."
            )
            parameters.append(OpenApiParameter(idempotency.HEADER, str, OpenApiParameter.HEADER, description=hint))
        return parameters

    def _get_filter_parameters(self) -> list[Any]:
        """Add each flag filter's `help_text`, which drf-spectacular drops if a filter overrides its type."""
        parameters: list[Any] = super()._get_filter_parameters()  # type: ignore[no-untyped-call]
        for parameter in parameters:
            if help_text := self.view.filterset_class.base_filters[parameter["name"]].extra.get("help_text"):
                parameter.setdefault("description", help_text)
        return parameters

    def get_operation(self, *args: Any, **kwargs: Any) -> Any:
        if operation := super().get_operation(*args, **kwargs):
            schema = self.resolve_serializer(ErrorSerializer(), "response").ref
            operation["responses"]["4XX"] = {
                "content": {media_type: {"schema": schema} for media_type in self.map_renderers("media_type")},
                "description": "The request was refused, and nothing was changed. `errors` gives the cause.",
            }
            if self.method == "POST" and self.view.secret_fields:
                operation["x-shown-once"] = list(self.view.secret_fields)
        return operation


def make_operation_id(basename: str, action: str) -> str:
    return f"{basename}.{_VERBS.get(action, action)}"


def make_opening_sentence(basename: str, action: str) -> str:
    """Say what a standard action does, such as "List policies." or "Delete an API key."."""
    verb, noun = _VERBS.get(action, action).capitalize(), basename.replace("_", " ").replace("api ", "API ")
    if not noun.endswith("s"):
        return f"{verb} the {noun}."
    if action == "list":
        return f"{verb} {noun}."
    article = "an" if noun[0].lower() in "aeio" else "a"
    return f"{verb} {article} {re.sub('(?<=ch)es$|s$', '', re.sub('ies$', 'y', noun))}."


_RENDERING = threading.Lock()  # drf-spectacular loads its extensions on first use, which fails in two threads at once.


def render_document() -> str:
    with _RENDERING:
        return _render_document()


@cache
def _render_document() -> str:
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
