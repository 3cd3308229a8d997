"""With `discovery`, the model gets one tool to search its grants and one to call any of them."""

from collections.abc import Sequence
from typing import Any

from django.contrib.postgres.search import SearchQuery, SearchRank, SearchVector
from django.db.models import Case, F, Func, Q, TextField, Value, When

from retinue.agents.grants import grants_of
from retinue.core import jsontext
from retinue.llm.exchange import Block
from retinue.runs import store
from retinue.runs.models import Run, Segment
from retinue.tools import model_schemas, schemas
from retinue.tools.advice import words_in
from retinue.tools.models import CALL_TOOL, SEARCH_TOOLS, ToolVersion

MATCHES = 10

# Of a word in the description, and in the name. They are close, so that matching more of the words counts for more.
_WEIGHTS = [0.0, 0.0, 0.75, 1.0]

_SEARCH_SCHEMA = {
    "type": "object",
    "properties": {"query": {"type": "string", "maxLength": 500, "description": "A few words, or a tool's name."}},
    "required": ["query"],
}
_CALL_SCHEMA = {
    "type": "object",
    "properties": {
        "name": {"type": "string", "description": f"As `{SEARCH_TOOLS}` gave it."},
        "arguments": {"type": "object", "description": "They must fit that tool's `input_schema`."},
    },
    "required": ["name"],
    "additionalProperties": False,
}
TOOLS = [
    {
        "name": SEARCH_TOOLS,
        "description": "You have many tools that are not listed here. This finds those that fit what you want to do, "
        "with their schemas. It matches words, so try others before you conclude that there is none.",
        "input_schema": _SEARCH_SCHEMA,
    },
    {"name": CALL_TOOL, "description": f"Calls a tool that `{SEARCH_TOOLS}` has found.", "input_schema": _CALL_SCHEMA},
]


def is_offered_in(segment: Segment) -> bool:
    """Not read live: it confers nothing, and the run would be left with no way to its grants."""
    return any(tool["name"] == CALL_TOOL for tool in segment.tools)


def unwrapped(block: Block) -> Block:
    """A call through `call_tool` becomes a call of the real tool, for the gate, the ledger and the reviewer."""
    if block["name"] != CALL_TOOL or schemas.problem_with(block["input"], _CALL_SCHEMA):
        return block
    return {**block, "name": block["input"]["name"], "input": block["input"].get("arguments", {})}


def search(run: Run, segment: Segment, query: str, room: int) -> dict[str, Any]:
    """Among the versions that the run began with, those that are still granted."""
    tools = ToolVersion.objects.filter(pk__in=segment.tool_versions.values())
    for agent in run.agents:
        tools = tools.filter(tool_id__in=grants_of(agent).values("content_object_id"))
    query = jsontext.clean_text(query.strip())
    wanted = SearchQuery(" or ".join(words_in(query)), config="english", search_type="websearch")
    apart = Func(F("name"), Value(r"([a-z0-9])([A-Z])|[_.-]"), Value(r"\1 \2"), Value("g"), function="regexp_replace")
    apart.output_field = TextField()
    text = SearchVector(apart, config="english", weight="A") + SearchVector("description", config="english", weight="B")
    ranked = tools.alias(
        text=text,
        rank=Case(When(model_name=query, then=9.0), default=SearchRank(text, wanted, _WEIGHTS, normalization=1)),
    )
    # The last is for languages that put no spaces between their words.
    matching = ranked.filter(Q(text=wanted) | Q(model_name=query) | Q(description__icontains=query))
    found = list(matching.defer("input_schema").order_by("-rank", "model_name")[:MATCHES])
    if not found:
        names = tools.order_by("model_name").values_list("model_name", flat=True)
        return {"tools": [], "hint": f"None of your {names.count()} tools matches.", "some_names": list(names[:100])}
    return {"tools": _entries(found, store.read_bindings(run.agents), room)}


def definition_of(tool: ToolVersion, bindings: dict[str, dict[str, str]]) -> dict[str, Any]:
    remarks = f"\n\nCost of a call: {tool.cost_hint}" if tool.cost_hint else ""
    if tool.file_arguments:
        remarks += f"\n\nGive {' and '.join(tool.file_arguments)} by path, such as run/chart.png. The file is sent."
    schema = model_schemas.without(tool.model_schema, tool.aliases, bindings.get(tool.tool_id, ()))
    return {"name": tool.model_name, "description": tool.description + remarks, "input_schema": schema}


def _entries(found: Sequence[ToolVersion], bindings: dict[str, dict[str, str]], room: int) -> list[dict[str, Any]]:
    """The best comes with its schema whatever its size, and the others while there is room."""
    entries: list[dict[str, Any]] = []
    for tool in found:
        entry = definition_of(tool, bindings)
        if len(jsontext.dumps([*entries, entry])) > room:
            if entries:
                entry = {"name": entry["name"], "summary": tool.description[:200], "hint": "Search its name for more."}
            elif parts := (schema := entry["input_schema"]).get("$defs"):
                entry["input_schema"] = schema | {
                    "$defs": {key: model_schemas.undescribed(parts[key]) for key in parts}
                }
        entries.append(entry)
    return entries
