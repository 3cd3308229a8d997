"""Lists the tools that an MCP server offers. Its annotations are unverified claims, so they only suggest effects."""

import json
from collections.abc import Mapping
from functools import partial
from typing import Any

from mcp.shared.inbound import find_invalid_x_mcp_header

from retinue.core import json_size, jsontext
from retinue.gate.effects import Effects, Risk
from retinue.tools import model_schemas
from retinue.tools.auth import Login
from retinue.tools.mcp import protocol
from retinue.tools.mcp.client import FAILURES, Client
from retinue.tools.offers import MAX_DOCUMENT_BYTES, MAX_TOOLS, Catalogue, Offer, as_tool_name
from retinue.tools.schema_repair import repair
from retinue.tools.selections import Selection

# The tools of `retinue connect` are run by the connected process, and never by an outside agent.
_CONNECTED = {"runners_only": True}


def fetch(client: Client) -> list[Any]:
    """Return the server's raw list of tools. Raises ValueError with the reason."""
    try:
        session = client.open()
        try:
            listed = protocol.list_tools(
                partial(client.ask, session), max_tools=MAX_TOOLS, max_bytes=MAX_DOCUMENT_BYTES
            )
        finally:
            client.close(session)
        if json_size.has_too_many_values(json.dumps(listed)):
            raise ValueError(f"its tools hold more than {json_size.MAX_VALUES:,} keys and values")
    except (*FAILURES, ValueError) as failure:
        raise ValueError(f"The MCP server's tools could not be listed: {client.explain(failure)}") from None
    return listed


def read_offers(listed: list[Any], mcp: Mapping[str, Any] | None, login: Login, selection: Selection) -> Catalogue:
    """Return the listed tools. `mcp` is None for a server that `retinue connect` runs."""
    catalogue = Catalogue(selection)
    for entry in listed:
        name = login.redact_definitions(str(entry.get("name") if isinstance(entry, dict) else entry))
        with catalogue.skipping(name, name):
            offer = _as_offer(jsontext.map_strings(jsontext.check_depth(entry), login.redact_definitions), mcp)
            if catalogue.selects(as_tool_name(offer.name), offer.tags, None, offer.suggestion.access):
                catalogue.add(offer)
    return catalogue


def _as_offer(tool: Any, mcp: Mapping[str, Any] | None) -> Offer:
    if not (isinstance(tool, dict) and isinstance(name := tool.get("name"), str) and name):
        raise ValueError("This is not a valid MCP tool: it has no `name`.")
    schema = _read_schema(next((tool[key] for key in ("inputSchema", "input_schema", "parameters") if key in tool), {}))
    if problem := find_invalid_x_mcp_header(schema):
        raise ValueError(f"Its `x-mcp-header` is not valid: {problem}.")
    if _get_object(tool, "execution").get("taskSupport") == "required":
        raise ValueError("It runs only as an MCP task, which is not supported.")
    hints = {key: str(value).lower() for key, value in _get_object(tool, "annotations").items()}
    if hints.get("readOnlyHint") == "true":
        effects = Effects(Risk.LOW, "read", reversible=False, idempotent=True, summary="")
    else:
        risk = Risk.MEDIUM if hints.get("destructiveHint") == "false" else Risk.HIGH
        effects = Effects(risk, "write", reversible=False, idempotent=hints.get("idempotentHint") == "true", summary="")
    return Offer(
        key=name,
        name=name,
        description=str(tool.get("description") or tool.get("title") or name),
        input_schema=schema,
        mcp={"url": mcp["url"], "tool": name, "auth": None} | {k: v for k, v in mcp.items() if v} if mcp else None,
        client=None if mcp else _CONNECTED,
        suggestion=effects,
    )


def _read_schema(given: Any) -> dict[str, Any]:
    given = jsontext.as_value(given) if isinstance(given, str) else given
    if not isinstance(given := given or {"type": "object"}, dict):
        raise ValueError("This is not a valid MCP tool: its `inputSchema` is not an object.")
    # A repair could move what a reference points at, such as `#/properties/a/oneOf/0`.
    has_inner_references = '"$ref":"#/properties/' in (text := jsontext.dumps(given)) and "/oneOf/" in text
    return given if has_inner_references else dict(model_schemas.rewrite(given, repair))


def _get_object(tool: dict[str, Any], key: str) -> dict[str, Any]:
    return tool[key] if isinstance(tool.get(key), dict) else {}
