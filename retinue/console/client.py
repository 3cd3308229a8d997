"""Calls the API within this process, as the signed-in member or the operator."""

import json
import re
from dataclasses import dataclass
from functools import cache
from typing import Any
from urllib.parse import quote, urlencode

from django.http import HttpResponseBase
from drf_spectacular.generators import EndpointEnumerator

from retinue.core import jsontext
from retinue.core.actors import Actor
from retinue.core.api.inprocess import build_wsgi_request
from retinue.core.api.schema import make_operation_id, render_document


class ApiError(Exception):
    def __init__(self, status: int, errors: list[dict[str, Any]]) -> None:
        self.status, self.errors = status, errors
        self.code, self.detail = errors[0]["code"], errors[0]["detail"]


@dataclass(frozen=True)
class Operation:
    method: str
    path: str
    view: Any
    roles: frozenset[str]

    @property
    def parameters(self) -> list[str]:
        return re.findall(r"\{(\w+)\}", self.path)

    @property
    def body_schema(self) -> dict[str, Any] | None:
        """Return the JSON Schema of the request body, or None if the operation takes a file."""
        if "requestBody" not in (described := self._described):
            return {"properties": {}}
        as_json = described["requestBody"]["content"].get("application/json")
        return as_json and {**as_json["schema"], "components": _load_openapi_document()["components"]}

    @property
    def query_schema(self) -> dict[str, Any]:
        """Return the query parameters as the JSON Schema of an object."""
        query = [one for one in self._described.get("parameters", ()) if one["in"] == "query"]
        properties = {one["name"]: one["schema"] | {"description": one.get("description", "")} for one in query}
        return {"properties": properties, "required": [one["name"] for one in query if one.get("required")]}

    @property
    def _described(self) -> Any:
        return _load_openapi_document()["paths"][self.path][self.method.lower()]


@dataclass(frozen=True)
class ApiClient:
    tenant_id: str | None  # None for the operator.
    actor: Actor

    do_not_call_in_templates = True

    def may(self, operation: str) -> bool:
        """Say whether the member's roles allow an operation. This only chooses what to offer: the view enforces it."""
        return not self.actor.roles.isdisjoint(get_operations()[operation].roles)

    def __call__(
        self, operation: str, /, body: Any = None, *, idempotency_key: str | None = None, **parameters: Any
    ) -> Any:
        """Call an operation and return the JSON of its response. Raises ApiError."""
        data = body if isinstance(body, bytes) else b"" if body is None else json.dumps(body).encode()
        headers = {"Idempotency-Key": idempotency_key} if idempotency_key else {}
        response: Any = self.send(operation, parameters, data, headers)
        return json.loads(jsontext.encode(response.data))

    def list_rows(self, operation: str, /, **parameters: Any) -> list[Any]:
        """Return the first page of a list operation, by default at the largest page size."""
        parameters.setdefault("limit", 200)
        return list(self(operation, **parameters)["data"])

    def list_all(self, operation: str, /, **parameters: Any) -> list[Any]:
        page = self(operation, limit=200, **parameters)
        rest = self.list_all(operation, **parameters | {"cursor": page["next_cursor"]}) if page["next_cursor"] else []
        return [*page["data"], *rest]

    def fetch_by_id(self, operation: str, ids: list[str], /, **parameters: Any) -> dict[str, Any]:
        rows = self.list_rows(operation, ids=",".join(ids[:200]), **parameters) if ids else []
        return {row["id"]: row for row in rows}

    def send(
        self, operation: str, parameters: dict[str, Any], body: bytes = b"", headers: dict[str, str] | None = None
    ) -> HttpResponseBase:
        called = get_operations()[operation]
        in_path = {name: jsontext.clean_text(str(parameters.get(name, ""))) for name in called.parameters}
        query = {name: value for name, value in parameters.items() if name not in in_path and value not in (None, "")}
        url = f"{called.path.format(**{name: quote(value) for name, value in in_path.items()})}?{urlencode(query)}"
        request = build_wsgi_request(called.method, url, headers or {}, body, acting=(self.tenant_id, self.actor))
        response: Any = called.view(request, **in_path)
        if response.status_code >= 400:
            raise ApiError(response.status_code, response.data["errors"])
        return response  # type: ignore[no-any-return]


@cache
def get_operations() -> dict[str, Operation]:
    found = {}
    for path, _, method, view in EndpointEnumerator().get_api_endpoints():
        if action := getattr(view, "actions", {}).get(method.lower()):
            roles = frozenset(view.cls.roles[action])
            found[make_operation_id(view.initkwargs["basename"], action)] = Operation(method, path, view, roles)
    return found


@cache
def list_field_names() -> frozenset[str]:
    schemas = _load_openapi_document()["components"]["schemas"].values()
    return frozenset(name for schema in schemas for name in schema.get("properties", ()))


@cache
def _load_openapi_document() -> Any:
    return json.loads(render_document())
