"""Adds a schema for every event in the catalogue to the OpenAPI document, and describes webhooks with them."""

from fnmatch import fnmatchcase
from typing import Any

from retinue.audit.event_types import ACTOR_FIELDS, SECTIONS, Entry, Section

Schema = dict[str, Any]


def _refer(name: str) -> Schema:
    return {"$ref": f"#/components/schemas/{name}"}


_TEXT, _OBJECT = {"type": "string"}, {"type": "object", "additionalProperties": {}}
# A field of `data` is text unless it is listed here. `run.resumed:after` is a field of only those events, and such a
# name goes before the plain name.
_TYPES: list[tuple[Schema, str]] = [
    (_TEXT, "run.resumed:after"),
    (
        {"type": "integer"},
        "agent_version attempt baseline changed completed examples_erased failed failures fork_step http_status "
        "imported in_progress item items new outages pending removed restored_from round segment size sprint step "
        "takeovers tool_version total trials version versions plan.updated:skipped agent.rolled_back:to",
    ),
    ({"type": "integer"}, "from_version codes_left"),
    ({"type": "number"}, "score score_was"),
    (
        {"type": "boolean"},
        "agreed diverged forced interrupt is_estimate is_hand_off late may_have_executed ok passed resolved totp",
    ),
    (_TEXT | {"format": "date-time"}, "deadline_at due_at expires_at overlap_ends_at rested_until retry_at until"),
    (
        _OBJECT,
        "after arguments before changes context counts limits lowered_limits metadata response_headers rule usage",
    ),
    ({"type": "array", "items": _TEXT}, "admins approvers criteria drafted kept granted groups involved messages"),
    ({"type": "array", "items": _OBJECT}, "cannot_undo confirmed files result_files reviewers scores skipped"),
    ({"type": "array", "items": _refer("WaitingOn")}, "waiting_on"),
    ({"type": "array", "items": _refer("Task")}, "tasks"),
    (_OBJECT | {"additionalProperties": _refer("Origin")}, "origins"),
    ({}, "output to"),
]
_NULLABLE = (
    "baseline by_run cost_usd criterion hand_off http_status item missing_access model moved_from note on_behalf_of "
    "outcome parent_run provider rationale reason recalled_for request_id resolved_by restored_from result "
    "result_sha256 round score_was sprint stop_category stop_detail stop_reason superseded_by tool_version user "
    "tool_call.*:tool preview.*:tool reconcile.*:tool tool_call.started:approval approval.approved:arguments "
    "evaluation.*:tool_call eval_run.*:passed model.replied:text model_provider.tested:error run.resumed:limits "
    "run.resumed:after template.applied:from_version"
)

_IN_WEBHOOKS = {
    "tenant": _TEXT | {"description": "In a webhook, the tenant's id."},
    "timestamp": _TEXT | {"format": "date-time", "description": "In a webhook, the same time as `created_at`."},
    "metadata": _OBJECT | {"default": {}, "description": "In a webhook, the `metadata` of the event's run."},
    "thread": {"type": ["string", "null"], "description": "In a webhook, the `thread` of the event's run."},
}
_DELTA = {
    "type": "object",
    "description": "The next piece of the model's text, in a run's stream. This event is never stored.",
    "required": ["type", "run", "data"],
    "properties": {
        "type": _TEXT | {"enum": ["model.delta"]},
        "run": _TEXT,
        "data": _refer("ModelDeltaData"),
    },
}


def add_event_schemas(result: Schema, **_: Any) -> Schema:
    schemas, names = result["components"]["schemas"], dict[str, str]()
    untyped = {name: one for name, one in schemas["Event"]["properties"].items() if name not in ("type", "data")}
    required = [name for name in untyped if name in schemas["Event"]["required"]]
    schemas["EventEnvelope"] = _make_object(untyped | _IN_WEBHOOKS, required=required)
    for section in SECTIONS:
        for entry in section.entries:
            stem = _make_stem(types := entry.types.split())
            schemas[f"{stem}Data"] = _describe_data(section, entry)
            data = {"oneOf": [_refer(f"{stem}Data"), {"type": "null"}], "description": "Null after an erasure."}
            own = _make_object({"type": _TEXT | {"enum": types}, "data": data}, required=["type", "data"])
            schemas[f"{stem}Event"] = {"allOf": [_refer("EventEnvelope"), own], "description": entry.when}
            names |= dict.fromkeys(types, f"{stem}Event")
    schemas["TypedEvent"] = {
        "description": "An event, with the fields that its `type` has. A later release may add types.",
        "oneOf": [*map(_refer, dict.fromkeys(names.values()))],
        "discriminator": {
            "propertyName": "type",
            "mapping": {key: _refer(name)["$ref"] for key, name in names.items()},
        },
    }
    schemas["ModelDeltaData"] = _make_object({"step": {"type": "integer"}, "text": _TEXT}, required=["step", "text"])
    schemas["ModelDeltaEvent"] = _DELTA
    return result | {"webhooks": {"event": {"post": _describe_webhook()}}}


def _make_stem(types: list[str]) -> str:
    """Return `RunCreated` for one type, and `AgentChanged` or `PreviewOffered` for types that share their fields."""
    resource, _, verb = types[0].partition(".")
    words = [*resource.split("_"), *(["changed"] if len(types) > 1 and verb == "created" else verb.split("_"))]
    return "".join(word.capitalize() for word in words)


def _describe_data(section: Section, entry: Entry) -> Schema:
    names, event_type = f"{section.shared_fields} {entry.fields}".split(), entry.types.split()[0]
    fields = {name.rstrip("?"): _describe_field(event_type, name.rstrip("?")) for name in names}
    required = [name for name in dict.fromkeys(names) if not name.endswith("?")]
    return _make_object(fields | dict.fromkeys(ACTOR_FIELDS, _TEXT), required=required)


def _describe_field(event_type: str, name: str) -> Schema:
    def is_among(names: str) -> bool:
        return any(fnmatchcase(f"{event_type}:{name}" if ":" in one else name, one) for one in names.split())

    schema = next((schema for schema, names in _TYPES if is_among(names)), _TEXT)
    return schema | {"type": [schema["type"], "null"]} if schema and is_among(_NULLABLE) else schema


def _make_object(properties: Schema, *, required: list[str]) -> Schema:
    return {"type": "object", "properties": properties} | ({"required": required} if required else {})


def _describe_webhook() -> Schema:
    headers = ("webhook-id", "webhook-timestamp", "webhook-signature")
    return {
        "description": "Retinue posts each event that a webhook asks for, signed according to Standard Webhooks.",
        "parameters": [{"name": name, "in": "header", "required": True, "schema": _TEXT} for name in headers],
        "requestBody": {"required": True, "content": {"application/json": {"schema": _refer("TypedEvent")}}},
        "responses": {"2XX": {"description": "The event is delivered. Any other response is retried."}},
    }
