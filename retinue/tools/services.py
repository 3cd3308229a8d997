"""Creates, changes and deletes tools. Each change to a tool's definition adds a version."""

from collections.abc import Collection, Mapping
from typing import Any

from django.db import connection
from django.db.models import F, Q, QuerySet

from retinue.audit import services as audit
from retinue.core import deferred, jsontext, money
from retinue.core.actors import SYSTEM, Actor
from retinue.core.errors import Conflict, Invalid, as_field_error
from retinue.core.ids import new_id, strip_prefix
from retinue.core.locks import lock_name
from retinue.core.scope import current_tenant_id
from retinue.gate.effects import Effects, Risk
from retinue.platform import tenants
from retinue.tools import argument_paths, auth, companions, health, hooks, model_schemas
from retinue.tools.models import BUILTIN_PREFIX, RESERVED_NAMES, Tool, ToolDefinition, ToolVersion
from retinue.tools.requests import find_placeholders, get_body_format, locate_argument

# A tool with no declared side effects counts as a high-risk write, whatever risk was given.
UNDECLARED = {
    "side_effects": Effects(Risk.HIGH, "write", reversible=False, idempotent=False, summary="").as_json(),
    "risk": Risk.HIGH,
    "declares_effects": False,
}

_FILE_PLACES = {("json", "body"), ("json", "whole_body"), ("multipart", "body"), ("raw", "whole_body")}
_DEFINITION = [field.name for field in ToolDefinition._meta.fields]
_GIVEN = """
    json_to_recordset(%s)
    AS given(id uuid, tool_id uuid, risk text, side_effects jsonb, untrusted_output boolean, version int)
"""
_COPIED = ", ".join(
    f'"{field.column}"'
    for field in ToolVersion._meta.fields
    if field.name not in ("id", "tool", "risk", "side_effects", "untrusted_output", "version", "created_at")
)
# The schemas are large and stay as they are, so they are copied without leaving the database.
_COPY_VERSIONS = f"""
    INSERT INTO tools_toolversion (id, tool_id, risk, side_effects, untrusted_output, version, created_at, {_COPIED})
    SELECT given.*, now(), {_COPIED} FROM {_GIVEN}
    JOIN tools_toolversion earlier ON earlier.tool_id = given.tool_id AND earlier.version = given.version - 1
    WHERE NOT EXISTS (SELECT FROM tools_toolversion WHERE tool_id = given.tool_id AND version = given.version)
"""
_SET_EFFECTS = f"""
    UPDATE tools_tool
    SET risk = given.risk, side_effects = given.side_effects, untrusted_output = given.untrusted_output,
        version = given.version, declares_effects = true
    FROM {_GIVEN} WHERE tools_tool.id = given.tool_id
"""


def create_tool(*, actor: Actor, **fields: Any) -> Tool:
    fields = {"risk": Risk.HIGH, **fields, **({} if "side_effects" in fields else UNDECLARED)}
    fields |= _validate_destinations(fields, actor) | companions.resolve_ids(fields)
    tool = audit.create("tool", Tool(**fields), actor=actor)
    _add_version(tool)
    return tool


def update_tool(tool: Tool, *, actor: Actor, **changes: Any) -> None:
    _lock(tool, actor)
    if "side_effects" in changes:
        changes["declares_effects"] = True
    elif not tool.declares_effects and changes.get("risk", tool.risk) != tool.risk:
        raise Invalid("side_effects", "To lower the tool's risk, also give its `side_effects`.", code="required")
    changes |= _validate_destinations(changes, actor) | companions.resolve_ids(changes)
    changed = audit.find_differences(tool, changes).keys() & _DEFINITION
    audit.save_changes("tool", tool, {**changes, "version": tool.version + bool(changed)}, actor=actor)
    if changed:
        _add_version(tool, changed)
    if changed & {"name", "input_schema"} and actor != SYSTEM:
        earlier = tool.versions.get(version=tool.version - 1)
        deferred.check(lambda: hooks.check_tool_change(earlier))
        deferred.check(lambda: hooks.check_money_change(earlier))
    if changes.keys() & {"http", "mcp", "client"}:
        health.record_answer(tool.id)  # The new destination may have fixed an outage.


def declare_effects(effects: Mapping[Tool, dict[str, Any]], *, actor: Actor) -> None:
    """Give many locked tools their effects and `untrusted_output`, as `update_tool` would, in two statements."""
    rows = []
    for tool, changes in effects.items():
        version = tool.version + bool(audit.find_differences(tool, changes))
        audit.apply_changes("tool", tool, {**changes, "declares_effects": True, "version": version}, actor=actor)
        ids = {"tool_id": strip_prefix(tool.id), "id": strip_prefix(new_id("toolv"))}
        rows.append(
            ids | {name: getattr(tool, name) for name in ("risk", "side_effects", "untrusted_output", "version")}
        )
    with connection.cursor() as cursor:
        for statement in (_COPY_VERSIONS, _SET_EFFECTS):
            cursor.execute(statement, [jsontext.dumps(rows)])


def delete_tool(tool: Tool, *, actor: Actor) -> None:
    _lock(tool, actor)
    audit.archive("tool", tool, actor=actor)


def find_current_versions(pinned: Mapping[str, int] | None = None) -> QuerySet[ToolVersion]:
    wanted = Q(version=F("tool__version")) & (~Q(tool_id__in=pinned) if pinned else Q())
    for tool_id, number in (pinned or {}).items():
        wanted |= Q(tool_id=tool_id, version=number)
    return ToolVersion.objects.filter(wanted, tool__archived_at=None)


def lock_names() -> None:
    """Lock the tenant's tool names, for a caller that adds many tools and must know which names are free."""
    lock_name(f"tool names of {current_tenant_id()}")


def is_reserved(name: str) -> bool:
    return name in RESERVED_NAMES or name.startswith(BUILTIN_PREFIX)


def build_version(tool: Tool, converted: model_schemas.ModelSchema) -> ToolVersion:
    return ToolVersion(
        tool=tool,
        model_name=model_schemas.as_model_name(tool.name),
        model_schema=converted.schema,
        aliases=converted.aliases,
        **{name: getattr(tool, name) for name in _DEFINITION},
    )


def _lock(tool: Tool, actor: Actor) -> None:
    tool.lock()
    if tool.builtin and actor != SYSTEM:
        raise Conflict("builtin", "A built-in tool cannot change. Pause it, or use a policy or a grant's terms.")


def _validate_destinations(fields: dict[str, Any], actor: Actor) -> dict[str, Any]:
    checked = {}
    for kind in ("http", "mcp"):
        if destination := fields.get(kind):
            url = destination["url"]
            with as_field_error(f"{kind}.url"):
                find_placeholders(url)
            tenants.check_reachable(url, field=f"{kind}.url")
            checked[kind] = auth.bind_credentials(destination, url, actor=actor, field=kind)
    return checked


def _add_version(tool: Tool, changed: Collection[str] = _DEFINITION) -> None:
    if "name" in changed and is_reserved(tool.name) and not tool.builtin:
        raise Invalid("name", f"The name {tool.name} is reserved for Retinue's own tools. Choose another name.")
    if tool.cache_seconds and tool.effects.writes:
        raise Invalid("cache_seconds", "Only a read can be cached. Set this to null for a write.")
    if tool.answers_within_seconds and tool.mcp:
        raise Invalid("answers_within_seconds", "Only an `http` or a `client` tool can answer later.")
    if clash := find_current_versions().filter(model_name=model_schemas.as_model_name(tool.name)).first():
        raise Invalid("name", f"The model would see this name and {clash.name} as the same.", code="unique")
    if "input_schema" in changed:
        with as_field_error("input_schema"):
            converted = model_schemas.convert_arguments(tool.input_schema)
            money.check_marks(tool.input_schema)
    else:
        earlier = tool.versions.values_list("model_schema", "aliases").get(version=tool.version - 1)
        converted = model_schemas.ModelSchema(*earlier)
    declared = {converted.aliases.get(key, key) for key in converted.schema["properties"]}
    if tool.http:
        _check_placements(tool.http, declared)
    _check_file_arguments(tool, declared)
    for path in tool.destinations:
        if problem := argument_paths.find_problem(converted, path):
            if "destinations" not in changed:
                problem = f"`{path}` is in `destinations`, but not in the new schema. Change both together. {problem}"
            raise Invalid("destinations", problem, code="unknown_argument")
    build_version(tool, converted).save()


def _check_placements(http: dict[str, Any], declared: set[str]) -> None:
    for name in find_placeholders(http["url"]):
        if name not in declared:
            raise Invalid(
                "http.url",
                f"The URL uses {{{name}}}, but the tool has no such argument. Add the argument, or correct the URL.",
            )
    for name in http.get("arguments") or ():
        if name not in declared:
            raise Invalid("http.arguments", f"The tool has no argument named {name[:100]}.")


def _check_file_arguments(tool: Tool, declared: set[str]) -> None:
    http = tool.http
    for name in tool.file_arguments:
        if name not in declared:
            raise Invalid("file_arguments", f"The tool has no argument named {name[:100]}.")
        if http and (get_body_format(http), locate_argument(http, name)[0]) not in _FILE_PLACES:
            detail = f"A file can go only in a `json`, `multipart` or `raw` body, and {name[:100]} goes elsewhere."
            raise Invalid("file_arguments", detail)
    if tool.file_arguments and tool.is_client:
        raise Invalid("file_arguments", "Only an `http` or an `mcp` tool can take files.")
    if tool.file_arguments and tool.cache_seconds:
        raise Invalid("cache_seconds", "A tool that takes files cannot be cached. Set this to null.")
