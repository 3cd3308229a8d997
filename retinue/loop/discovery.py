"""Tool discovery: in place of every granted tool, the model gets one tool to search them and one to call them."""

from collections.abc import Collection, Sequence
from typing import Any

from django.contrib.postgres.search import SearchQuery, SearchRank, SearchVector
from django.db.models import Case, F, Func, Q, TextField, Value, When

from retinue.agents.grants import find_grants
from retinue.core import jsontext
from retinue.llm.exchange import Block
from retinue.runs import live_rules
from retinue.runs.models import Run, Segment
from retinue.tools import model_schemas, schemas
from retinue.tools.advice import split_words
from retinue.tools.models import CALL_TOOL, SEARCH_TOOLS, ToolVersion
from retinue.tools.schema_builders import make_object

_Bindings = dict[str, dict[str, str]]  # The `bind` terms of the run's grants, by tool id.

MAX_MATCHES = 10

# The last two weigh a word in the description and in the name. They are close, so that more matching words win.
_WEIGHTS = [0.0, 0.0, 0.75, 1.0]

_SEARCH_SCHEMA = {
    "type": "object",
    "properties": {"query": {"type": "string", "maxLength": 500, "description": "A few words, or a tool's name."}},
    "required": ["query"],
}
_CALL_SCHEMA = make_object(
    "name",
    name={"type": "string", "description": f"A tool name from `{SEARCH_TOOLS}`."},
    arguments={"type": "object", "description": "Must fit that tool's `input_schema`."},
)
TOOLS = [
    {
        "name": SEARCH_TOOLS,
        "description": "You have many tools that are not listed here. This searches them, and returns the best matches "
        "with their schemas. It matches keywords, so try other words before you conclude that no tool exists.",
        "input_schema": _SEARCH_SCHEMA,
    },
    {"name": CALL_TOOL, "description": f"Calls a tool that `{SEARCH_TOOLS}` has found.", "input_schema": _CALL_SCHEMA},
]


def is_offered_in(segment: Segment) -> bool:
    """Say whether the segment offers discovery. Turning it off later must not cut a run off from its tools."""
    return CALL_TOOL in segment.control_schemas


def unwrap_call(block: Block) -> Block:
    """Turn a call to `call_tool` into a call to the real tool, which the gate, the ledger and the reviewer see."""
    if block["name"] != CALL_TOOL or schemas.find_problem(block["input"], _CALL_SCHEMA):
        return block
    return {**block, "name": block["input"]["name"], "input": block["input"].get("arguments", {})}


def search(run: Run, segment: Segment, query: str, room: int) -> dict[str, Any]:
    """Search the segment's tool versions that are still granted. The entries are cut to about `room` characters."""
    tools = ToolVersion.objects.filter(pk__in=segment.tool_versions.values())
    for agent in run.agents:
        tools = tools.filter(tool_id__in=find_grants(agent).values("content_object_id"))
    query = jsontext.clean_text(query.strip())
    wanted = SearchQuery(" or ".join(split_words(query)), config="english", search_type="websearch")
    words = Func(F("name"), Value(r"([a-z0-9])([A-Z])|[_.-]"), Value(r"\1 \2"), Value("g"), function="regexp_replace")
    words.output_field = TextField()
    text = SearchVector(words, config="english", weight="A") + SearchVector("description", config="english", weight="B")
    ranked = tools.alias(
        text=text,
        rank=Case(When(model_name=query, then=9.0), default=SearchRank(text, wanted, _WEIGHTS, normalization=1)),
    )
    # The substring match is for languages that put no spaces between their words.
    matching = ranked.filter(Q(text=wanted) | Q(model_name=query) | Q(description__icontains=query))
    found = list(matching.defer("input_schema").order_by("-rank", "model_name")[:MAX_MATCHES])
    if not found:
        names = tools.order_by("model_name").values_list("model_name", flat=True)
        return {"tools": [], "hint": f"None of your {names.count()} tools matches.", "some_names": list(names[:100])}
    return {"tools": _describe_matches(found, live_rules.read_bindings(run.agents), room)}


def make_definition(tool: ToolVersion, bound: Collection[str]) -> dict[str, Any]:
    remarks = f"\n\nCost of a call: {tool.cost_hint}" if tool.cost_hint else ""
    if tool.file_arguments:
        remarks += f"\n\nGive {' and '.join(tool.file_arguments)} by path, such as run/chart.png. The file is sent."
    schema = model_schemas.omit_arguments(tool.model_schema, tool.aliases, bound)
    return {"name": tool.model_name, "description": tool.description + remarks, "input_schema": schema}


def _describe_matches(found: Sequence[ToolVersion], bindings: _Bindings, room: int) -> list[dict[str, Any]]:
    """Describe the best match with its schema whatever its size, and the others with theirs while there is room."""
    entries: list[dict[str, Any]] = []
    for tool in found:
        entry = make_definition(tool, bindings.get(tool.tool_id, ()))
        if len(jsontext.dumps([*entries, entry])) > room:
            if entries:
                entry = {
                    "name": entry["name"],
                    "summary": tool.description[:200],
                    "hint": "Search by name for the schema.",
                }
            elif parts := (schema := entry["input_schema"]).get("$defs"):
                shortened = {key: model_schemas.strip_descriptions(part) for key, part in parts.items()}
                entry["input_schema"] = schema | {"$defs": shortened}
        entries.append(entry)
    return entries
