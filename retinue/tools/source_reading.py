"""Fetches and parses the tools of an MCP server or an OpenAPI document. The slow steps hold no transaction."""

import json
from collections.abc import Callable
from functools import partial
from typing import Any

import httpx2

from retinue.core import outbound
from retinue.core.actors import Actor
from retinue.core.addresses import Networks, get_origin, parse_url
from retinue.core.errors import Invalid, TooLarge, as_field_error
from retinue.platform import credentials
from retinue.platform.models import Credential
from retinue.platform.tenants import current_tenant, require_released
from retinue.tools import auth
from retinue.tools.offers import FETCH_SECONDS, MAX_DOCUMENT_BYTES, Catalogue
from retinue.tools.openapi import documents, operations

Reader = Callable[[], Catalogue]


def make_fetcher(settings: dict[str, Any], *, actor: Actor) -> Callable[[], Reader]:
    """Return a function that fetches the source and returns a parser for the answer. Neither uses the database."""
    networks = (tenant := current_tenant()).networks
    if not settings["document"]:
        require_released(tenant)
    if mcp := settings.get("mcp"):
        return partial(_fetch_mcp, mcp, _make_login(mcp, "mcp", networks, actor), networks)
    openapi = settings["openapi"]
    login = _make_login(openapi, "openapi", networks, actor) if _is_on_api_origin(openapi) else auth.Login()
    return partial(_fetch_openapi, openapi, settings["document"], login, networks)


def _is_on_api_origin(openapi: dict[str, Any]) -> bool:
    """Say whether the document is on its API's origin. Only then is it fetched with the credential."""
    if not (openapi.get("auth") and (url := openapi.get("url"))):
        return False
    if openapi.get("base_url"):
        return get_origin(parse_url(openapi["base_url"])) == get_origin(parse_url(url))
    return not credentials.find_forbidden_origin(Credential.objects.get(pk=openapi["auth"]["credential"]), url)


def _make_login(where: dict[str, Any], kind: str, networks: Networks, actor: Actor) -> auth.Login:
    if where.get("auth"):
        auth.bind_credential(where["auth"], where["url"], actor=actor, field=f"{kind}.auth")
    try:
        return auth.load_login(where.get("auth"), where["url"], networks)
    except credentials.CredentialUnusable as error:
        raise Invalid(f"{kind}.auth.credential", str(error)) from None


def _fetch_mcp(mcp: dict[str, Any], login: auth.Login, networks: Networks) -> Reader:
    from retinue.tools.mcp import listing  # The SDK takes seconds to import.

    with as_field_error("mcp.url"):
        return partial(listing.read_offers, listing.fetch(mcp, login, networks), mcp, login)


def _fetch_openapi(openapi: dict[str, Any], text: str | None, login: auth.Login, networks: Networks) -> Reader:
    with as_field_error(field := "openapi.document" if text else "openapi.url"):
        return partial(_read_openapi, text or _fetch(openapi["url"], login, networks), openapi, field)


def _read_openapi(text: str, openapi: dict[str, Any], field: str) -> Catalogue:
    try:
        with as_field_error(field):
            return operations.read_offers(documents.parse(text), openapi)
    except operations.NoServer:
        detail = "The document names no server. Set `base_url` to the API's address."
        raise Invalid("openapi.base_url", detail, code="required") from None


def _fetch(url: str, login: auth.Login, networks: Networks) -> str:
    headers = httpx2.Headers(
        {"Accept": "application/json, application/yaml, */*;q=0.5", "User-Agent": outbound.USER_AGENT}
    )
    try:
        signed = login.sign(url, headers)
        with outbound.client(networks, seconds=FETCH_SECONDS, max_bytes=MAX_DOCUMENT_BYTES) as client:
            response = client.get(signed, headers=headers)
    except outbound.ReplyTooLarge:
        raise TooLarge("too_large", f"An OpenAPI document is limited to {MAX_DOCUMENT_BYTES:,} bytes.") from None
    except (httpx2.HTTPError, auth.NoToken) as error:
        raise ValueError(f"The document could not be fetched: {login.describe_error(error, FETCH_SECONDS)}") from None
    if response.status_code == 401 and login.drop_token():
        return _fetch(url, login, networks)
    if not response.is_success:
        hint = " Redirects are not followed: give the final URL." if response.status_code < 400 else ""
        raise ValueError(f"The document could not be fetched: the server answered HTTP {response.status_code}.{hint}")
    try:
        return login.redact_definitions(response.content.decode(json.detect_encoding(response.content)))
    except UnicodeDecodeError as error:
        raise ValueError(f"The document is not valid {error.encoding.upper()}, at byte {error.start:,}.") from None
