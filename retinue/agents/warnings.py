"""Finds what may keep an agent from working with the tools that it is granted."""

from django.db.models import Count, F, Func, IntegerField, Sum

from retinue.agents.grants import find_granted_versions, find_grants
from retinue.agents.models import Agent, Builtin
from retinue.tools.models import ToolSource

# Models choose worse from long lists, and some APIs refuse more than 128 tools.
MAX_LISTED_TOOLS = 64
MAX_LISTED_BYTES = 80_000


def list_warnings(agent: Agent) -> list[str]:
    sources = ToolSource.objects.filter(
        client__isnull=False, pk__in=find_grants(agent).values("content_object__source_id")
    )
    disconnected = [source.describe_disconnection() for source in sources.defer("document").order_by("name")]
    return list(filter(None, [_describe_long_tool_list(agent), *disconnected]))


def _describe_long_tool_list(agent: Agent) -> str | None:
    if Builtin.DISCOVERY in agent.builtins:
        return None
    description, schema = (
        Func(F(name), function="octet_length", output_field=IntegerField()) for name in ("description", "model_schema")
    )
    listed = find_granted_versions(agent).aggregate(tools=Count("id"), size=Sum(description + schema, default=0))
    if listed["tools"] <= MAX_LISTED_TOOLS and listed["size"] <= MAX_LISTED_BYTES:
        return None
    return (
        f"Every request to this agent's model lists {listed['tools']:,} tools, in {listed['size'] // 1000:,} KB. That "
        f"is slow and costly, and models choose badly among more than about {MAX_LISTED_TOOLS} tools. Grant fewer "
        "tools, or add `discovery` to the agent's `builtins`."
    )
