"""Lists the tools that an MCP server offers. Its annotations are unverified claims, so they only suggest effects."""

import json
from collections.abc import Mapping
from typing import Any

import mcp_types as types
from mcp import ClientSession
from mcp.shared.inbound import find_invalid_x_mcp_header
from pydantic import ValidationError

from retinue.core import json_size, jsontext
from retinue.core.addresses import Networks
from retinue.gate.effects import Effects, Risk
from retinue.tools.auth import Login
from retinue.tools.mcp.sessions import SessionFailed, SessionTransport, run_session
from retinue.tools.offers import FETCH_SECONDS, MAX_DOCUMENT_BYTES, MAX_TOOLS, MAX_TOTAL_SCHEMA_BYTES, Catalogue, Offer

MAX_PAGES = 200


def fetch(mcp: Mapping[str, Any], login: Login, networks: Networks) -> list[Any]:
    """Return the server's raw list of tools. Raises ValueError with the reason."""
    transport = SessionTransport(login)
    listed: list[Any] = []

    async def collect_tools(message: Any, call_next: Any) -> Any:
        """Collect a page's tools before the SDK parses them, because it would refuse the page for one bad tool."""
        reply = await call_next(message)
        if message.method != "tools/list" or not isinstance(reply.get("tools"), list):
            return reply
        listed.extend(reply["tools"])
        if len(listed) > MAX_TOOLS or len(str(listed)) > MAX_TOTAL_SCHEMA_BYTES:
            raise ValueError(
                f"it has more than {MAX_TOOLS:,} tools, or they take more than {MAX_TOTAL_SCHEMA_BYTES:,} bytes"
            )
        if json_size.has_too_many_values(json.dumps(listed)):
            raise ValueError(f"its tools hold more than {json_size.MAX_VALUES:,} keys and values")
        return {**reply, "tools": []}

    try:
        run_session(
            mcp["url"],
            transport,
            _request_all_pages,
            networks=networks,
            seconds=FETCH_SECONDS,
            max_bytes=MAX_DOCUMENT_BYTES,
            middleware=[collect_tools],
        )
    except SessionFailed as failure:
        if transport.status == 401 and login.drop_token():
            return fetch(mcp, login, networks)
        raise ValueError(f"The MCP server's tools could not be listed: {failure}") from None
    return listed


def read_offers(listed: list[Any], mcp: Mapping[str, Any], login: Login) -> Catalogue:
    catalogue = Catalogue()
    for entry in listed:
        name = login.redact_definitions(str(entry.get("name") if isinstance(entry, dict) else entry))
        with catalogue.skipping(name, name):
            catalogue.add(_as_offer(jsontext.map_strings(jsontext.check_depth(entry), login.redact_definitions), mcp))
    return catalogue


async def _request_all_pages(session: ClientSession) -> None:
    cursor = None
    for _ in range(MAX_PAGES):
        page = await session.list_tools(params=types.PaginatedRequestParams(cursor=cursor))
        if not (cursor := page.next_cursor):
            return
    raise ValueError(f"its list goes on for more than {MAX_PAGES} pages")


def _as_offer(entry: Any, mcp: Mapping[str, Any]) -> Offer:
    try:
        tool = types.Tool.model_validate(entry)
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"]))
        raise ValueError(f"This is not a valid MCP tool: {place}: {error.errors()[0]['msg']}.") from None
    if problem := find_invalid_x_mcp_header(tool.input_schema):
        raise ValueError(f"Its `x-mcp-header` is not valid: {problem}.")
    if tool.execution and tool.execution.task_support == "required":
        raise ValueError("It runs only as an MCP task, which is not supported.")
    hints = tool.annotations or types.ToolAnnotations()
    if hints.read_only_hint:
        effects = Effects(Risk.LOW, "read", reversible=False, idempotent=True, summary="")
    else:
        risk = Risk.MEDIUM if hints.destructive_hint is False else Risk.HIGH
        effects = Effects(risk, "write", reversible=False, idempotent=bool(hints.idempotent_hint), summary="")
    return Offer(
        key=tool.name,
        name=tool.name,
        description=tool.description or tool.title or tool.name,
        input_schema=tool.input_schema,
        mcp={"url": mcp["url"], "tool": tool.name, "auth": mcp.get("auth")},
        suggestion=effects,
    )
