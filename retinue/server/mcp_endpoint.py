"""Routes /mcp by the kind of key: an agent's key opens that agent's tools, and a member's key opens Retinue's API."""

import asyncio
import importlib
import re
from typing import Any

from django.conf import settings
from starlette.responses import JSONResponse

from retinue.core.api.errors import make_error_body
from retinue.platform import tokens

_LOCAL_ORIGIN = re.compile(r"https?://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?")

_servers: dict[str, Any] = {}


async def serve(scope: Any, receive: Any, send: Any) -> None:
    headers = dict(scope["headers"])
    origin = headers.get(b"origin", b"").decode("latin-1")
    if origin and origin != settings.RETINUE_PUBLIC_URL and not _LOCAL_ORIGIN.fullmatch(origin):
        error = make_error_body("foreign_origin", "A web page on another site may not use this endpoint.")
        await JSONResponse(error, 403)(scope, receive, send)
        return
    token = tokens.parse_bearer(headers.get(b"authorization", b"").decode("latin-1"))
    if tenant_id := tokens.parse_tenant_id(token, tokens.AGENT_KEY):
        await (await _load("gateway")).serve(scope, receive, send, tenant_id, token)
    else:
        await (await _load("self_api")).serve(scope, receive, send)


async def _load(package: str) -> Any:
    if package not in _servers:  # The SDK takes seconds to import.
        _servers[package] = await asyncio.to_thread(importlib.import_module, f"retinue.{package}.mcp_server")
    return _servers[package]
