"""Reads the OpenAPI document into the facts that a client's method needs, in any language."""

import json
import re
from collections import defaultdict
from dataclasses import dataclass
from typing import Any, Literal

from clientgen import ROOT

Schema = dict[str, Any]
Returns = Literal["nothing", "object", "page", "bytes", "stream"]


@dataclass(frozen=True)
class Operation:
    id: str
    method: str
    path: str
    description: str
    query: list[Schema]
    body: str | None  # The name of a JSON body's schema.
    needs_body: bool
    takes_bytes: bool
    returns: Returns
    result: str | None  # The name of the schema of the response, or of a page's items.
    needs_key: bool
    has_secret: bool

    @property
    def name(self) -> str:
        return self.id.partition(".")[2]

    @property
    def follows_one_run(self) -> bool:
        """Whether this is a stream that ends with its run. A thread's stream has an `after` of its own, and no end."""
        return self.returns == "stream" and all(one["name"] != "after" for one in self.query)

    @property
    def path_parameters(self) -> list[str]:
        return re.findall(r"\{(\w+)\}", self.path)


def load_document() -> Schema:
    return dict(json.loads((ROOT / "docs/openapi.json").read_text(encoding="utf-8")))


def group_operations(document: Schema) -> dict[str, list[Operation]]:
    """Return the operations of each resource. The operation `runs.create` belongs to `runs`."""
    grouped = defaultdict(list)
    for path, methods in document["paths"].items():
        for method, described in methods.items():
            operation = _read_operation(method.upper(), path, described, document["components"]["schemas"])
            grouped[operation.id.partition(".")[0]].append(operation)
    return dict(sorted(grouped.items()))


def get_query_kind(parameter: Schema) -> str | list[str]:
    """Return a query parameter's choices, or its JSON type, or `time`. A client sends an `object` as JSON text."""
    if "enum" in (schema := parameter["schema"]):
        return [value for value in schema["enum"] if value is not None]
    kind = schema["type"] if isinstance(schema["type"], str) else schema["type"][0]
    return {"since": "time", "until": "time", "metadata": "object"}.get(parameter["name"], kind)


def as_class_name(name: str) -> str:
    return "".join(word.capitalize() for word in name.split("_"))


def _read_operation(method: str, path: str, described: Schema, schemas: Schema) -> Operation:
    sent = described.get("requestBody", {}).get("content", {})
    body = _get_name(sent["application/json"]["schema"]) if "application/json" in sent else None
    returns, result = _read_response(described["responses"], schemas)
    return Operation(
        id=described["operationId"],
        method=method,
        path=path,
        description=described["description"],
        query=[one for one in described.get("parameters", ()) if one["in"] == "query"],
        body=body,
        needs_body=bool(body and schemas[body].get("required")),
        takes_bytes=bool(sent and not body),
        returns=returns,
        result=result,
        needs_key=any(described.get("security", ())),
        has_secret="x-shown-once" in described,
    )


def _read_response(responses: Schema, schemas: Schema) -> tuple[Returns, str | None]:
    content = responses[min(responses)].get("content", {})
    if "application/json" not in content:
        return "stream" if "text/event-stream" in content else "bytes" if content else "nothing", None
    fields = schemas[name := _get_name(content["application/json"]["schema"])].get("properties", {})
    return ("page", _get_name(fields["data"]["items"])) if "next_cursor" in fields else ("object", name)


def _get_name(reference: Schema) -> str:
    return str(reference["$ref"].rpartition("/")[2])
