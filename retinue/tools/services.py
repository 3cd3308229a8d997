from typing import Any

from django.db.models import F, QuerySet

from retinue.audit import services as audit
from retinue.core.actors import Actor
from retinue.core.errors import Invalid, blaming
from retinue.platform import credentials
from retinue.tools import companions, health, model_schemas
from retinue.tools.models import ESCALATE, FINISH, Risk, Tool, ToolDefinition, ToolVersion
from retinue.tools.requests import placeholders_in

# Every agent has tools by these names already.
RESERVED_NAMES = frozenset({FINISH, ESCALATE, "ask_user", "update_plan"})

UNDECLARED = {"access": "write", "reversible": False, "idempotent": False, "summary": ""}

_DEFINITION = [field.name for field in ToolDefinition._meta.fields]


def create_tool(*, actor: Actor, **fields: Any) -> Tool:
    if "side_effects" not in fields:
        # Nobody has said what it does, so a low risk cannot be believed either.
        fields |= {"side_effects": UNDECLARED, "risk": Risk.HIGH, "declares_effects": False}
    fields.setdefault("risk", Risk.HIGH)
    if fields["http"]:
        fields["http"] = _checked_http(fields["http"], actor)
    tool = Tool.objects.create(**fields | companions.with_tool_ids(fields))
    _add_version(tool)
    audit.record_created("tool", tool, actor=actor)
    return tool


def update_tool(tool: Tool, *, actor: Actor, **changes: Any) -> None:
    tool.lock()
    if "side_effects" in changes:
        changes["declares_effects"] = True
    elif not tool.declares_effects and changes.get("risk", tool.risk) != tool.risk:
        raise Invalid("side_effects", "Say what the tool does when you lower its risk.", code="required")
    if "http" in changes:
        changes["http"] = _checked_http(changes["http"], actor)
    changes |= companions.with_tool_ids(changes)
    is_new_version = bool(audit.differences(tool, changes).keys() & _DEFINITION)
    audit.save_changes("tool", tool, {**changes, "version": tool.version + is_new_version}, actor=actor)
    if is_new_version:
        _add_version(tool)
    if "http" in changes:
        health.note_answer(tool.id)  # What was down may be what has just been mended.


def delete_tool(tool: Tool, *, actor: Actor) -> None:
    tool.lock()
    audit.archive("tool", tool, actor=actor)


def current_versions() -> QuerySet[ToolVersion]:
    return ToolVersion.objects.filter(version=F("tool__version"), tool__archived_at=None)


def _checked_http(http: dict[str, Any], actor: Actor) -> dict[str, Any]:
    with blaming("http.url"):
        placeholders_in(http["url"])
    credentials.check_url(http["url"], field="http.url")
    if not (auth := http.get("auth")):
        return dict(http)
    credential = credentials.bind(auth["credential"], http["url"], actor=actor, field="http.auth.credential")
    return {**http, "auth": {**auth, "credential": credential.id}}


def _add_version(tool: Tool) -> None:
    if tool.name in RESERVED_NAMES:
        raise Invalid("name", f"Every agent has a tool named {tool.name} already. Choose another name.")
    if tool.cache_seconds and tool.effects.writes:
        raise Invalid("cache_seconds", "Only a read can be cached. Set this to null for a write.")
    model_name = model_schemas.model_name(tool.name)
    if twin := current_versions().filter(model_name=model_name).first():
        raise Invalid("name", f"The model would see this name and {twin.name} as the same.", code="unique")
    with blaming("input_schema"):
        converted = model_schemas.for_arguments(tool.input_schema)
    declared = {converted.aliases.get(key, key) for key in converted.schema["properties"]}
    for name in placeholders_in(tool.http["url"]) if tool.http else ():
        if name not in declared:
            raise Invalid("http.url", f"The URL uses {{{name}}}, but `input_schema` has no such property.")
    ToolVersion.objects.create(
        tool=tool,
        model_name=model_name,
        model_schema=converted.schema,
        aliases=converted.aliases,
        **{name: getattr(tool, name) for name in _DEFINITION},
    )
