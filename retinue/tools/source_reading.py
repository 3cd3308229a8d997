"""Fetches and parses the tools of an MCP server or an OpenAPI document. The slow steps hold no transaction."""

import json
from collections.abc import Callable
from functools import partial
from typing import Any

import httpx2

from retinue.connections import oauth_apps
from retinue.connections.models import OAuthApp
from retinue.core import outbound
from retinue.core.actors import Actor
from retinue.core.addresses import Networks, get_origin, parse_url
from retinue.core.errors import Invalid, as_field_error
from retinue.platform import credentials
from retinue.platform.models import Credential
from retinue.platform.tenants import current_tenant, require_released
from retinue.tools import auth
from retinue.tools.mcp.client import Client
from retinue.tools.offers import FETCH_SECONDS, MAX_DOCUMENT_BYTES, Catalogue
from retinue.tools.openapi import documents, operations
from retinue.tools.redirects import Exchange
from retinue.tools.requests import acts_as_user, list_auths
from retinue.tools.selections import Selection

Reader = Callable[[], Catalogue]


def make_fetcher(settings: dict[str, Any], *, actor: Actor, user: str | None = None) -> Callable[[], Reader]:
    """Return a function that fetches the source and returns a parser for the answer. Open no transaction for either.

    A source with an `oauth_app` is fetched with the token of `user`, or else with no user's token.
    """
    networks = (tenant := current_tenant()).networks
    if not settings["document"]:
        require_released(tenant)
    selection = Selection(**settings["select"])
    if "client" in settings:
        return lambda: partial(_read_connected, settings["document"], selection)
    if mcp := settings.get("mcp"):
        return partial(_fetch_mcp, mcp, _make_login(mcp, "mcp", networks, actor, user), tenant.id, networks, selection)
    openapi = settings["openapi"]
    login = _make_login(openapi, "openapi", networks, actor, user) if _is_on_api_origin(openapi) else None
    return partial(_fetch_openapi, openapi, settings["document"], login, networks, selection)


def _is_on_api_origin(openapi: dict[str, Any]) -> bool:
    """Say whether the document is on its API's origin. Only then is it fetched with credentials and fixed headers."""
    if not (url := openapi.get("url")):
        return False
    if openapi.get("base_url"):
        return get_origin(parse_url(openapi["base_url"])) == get_origin(parse_url(url))
    return not any(
        oauth_apps.explain_refusal(OAuthApp.objects.get(pk=one["oauth_app"]), url)
        if "oauth_app" in one
        else credentials.find_forbidden_origin(Credential.objects.get(pk=one["credential"]), url)
        for one in list_auths(openapi)
    )


def _make_login(where: dict[str, Any], kind: str, networks: Networks, actor: Actor, user: str | None) -> auth.Login:
    auth.bind_credentials({**where, "security": None}, where["url"], actor=actor, field=kind)
    usable = {"extra_auth": [one for one in list_auths(where) if user or "oauth_app" not in one]}
    try:
        login = auth.load_login(usable, where["url"], networks, user)
    except credentials.CredentialUnusable as error:
        raise Invalid(f"{kind}.auth.credential", str(error)) from None
    login.record_use_by(actor)
    return login


def _fetch_mcp(
    mcp: dict[str, Any], login: auth.Login, tenant_id: str, networks: Networks, selection: Selection
) -> Reader:
    from retinue.tools.mcp import listing  # The SDK takes seconds to import.

    client = Client(mcp, login, tenant_id, networks, FETCH_SECONDS)
    try:
        listed = listing.fetch(client)
    except ValueError as error:
        if acts_as_user(mcp) and not login.user and client.response and client.response.status_code in (401, 403):
            detail = "This server lists its tools only for a user. Connect your own account, and give it as `user`."
            raise Invalid("user", detail, code="required") from None
        raise Invalid("mcp.url", str(error)) from error
    return partial(listing.read_offers, listed, mcp, login, selection)


def _read_connected(document: str, selection: Selection) -> Catalogue:
    from retinue.tools.mcp import listing

    return listing.read_offers(json.loads(document), None, auth.Login(), selection)


def _fetch_openapi(
    openapi: dict[str, Any], text: str | None, login: auth.Login | None, networks: Networks, selection: Selection
) -> Reader:
    with as_field_error(field := "openapi.document" if text else "openapi.url"):
        headers = (openapi.get("headers") or {}) if login else {}
        text = text or _fetch(openapi["url"], headers, login or auth.Login(), networks)
    return partial(_read_openapi, text, openapi, field, selection)


def _read_openapi(text: str, openapi: dict[str, Any], field: str, selection: Selection) -> Catalogue:
    try:
        with as_field_error(field):
            return operations.read_offers(documents.parse(text), openapi, selection)
    except operations.NoServer as error:
        example = f"https://api.example{str(error)[:100]}"
        detail = f"The document names no server. Set `base_url` to the API's address, such as {example}."
        raise Invalid("openapi.base_url", detail, code="required") from None


def _fetch(url: str, fixed_headers: dict[str, str], login: auth.Login, networks: Networks) -> str:
    headers = httpx2.Headers({"User-Agent": outbound.USER_AGENT})
    headers.update(fixed_headers)
    headers["Accept"] = "application/json, application/yaml, */*;q=0.5"
    exchange = Exchange("GET", url, headers, None, login)
    try:
        with exchange.stream(networks, seconds=FETCH_SECONDS, max_bytes=MAX_DOCUMENT_BYTES) as (response, chunks):
            content = b"".join(chunks)
    except outbound.ReplyTooLarge:
        raise documents.make_size_error() from None
    except (httpx2.HTTPError, auth.NoToken) as error:
        raise ValueError(f"The document could not be fetched: {login.describe_error(error, FETCH_SECONDS)}") from None
    if response.status_code == 401 and login.drop_token():
        return _fetch(url, fixed_headers, login, networks)
    if not response.is_success:
        reason = f"the server answered HTTP {response.status_code}. {exchange.redirect_problem or ''}".strip()
        raise ValueError(f"The document could not be fetched: {reason}")
    try:
        return login.redact_definitions(content.decode(json.detect_encoding(content)))
    except UnicodeDecodeError as error:
        raise ValueError(f"The document is not valid {error.encoding.upper()}, at byte {error.start:,}.") from None
