"""Finds an MCP server's OAuth settings in its protected-resource metadata (RFC 9728). Open no transaction."""

from collections.abc import Iterable
from typing import Any

import httpx2

from retinue.core import jsontext, outbound
from retinue.core.addresses import Networks, get_origin, parse_url
from retinue.core.errors import Invalid

_BOUNDS: dict[str, Any] = {"seconds": 10, "max_bytes": 2**20, "is_json": True}
_HEADERS = {"Accept": "application/json, text/event-stream", "User-Agent": outbound.USER_AGENT}


def discover(mcp_url: str, networks: Networks, *, register_uri: str | None) -> dict[str, Any]:
    """Return an app's fields. With `register_uri`, also register a public client that has this redirect URI."""
    try:
        return _discover(mcp_url, networks, register_uri)
    except (httpx2.HTTPError, ValueError, LookupError, TypeError, AttributeError) as error:
        why = f"its metadata lacks {error}" if isinstance(error, KeyError) else str(error).partition("\n")[0][:300]
        detail = f"The server's OAuth settings cannot be used: {jsontext.clean_text(why).rstrip('.')}."
        raise Invalid("mcp_url", detail) from None


def _discover(mcp_url: str, networks: Networks, register_uri: str | None) -> dict[str, Any]:
    from mcp.client.auth import utils  # The SDK takes seconds to import.
    from mcp.shared.auth_utils import check_resource_allowed

    with outbound.client(networks, **_BOUNDS) as client:
        challenge = client.post(mcp_url, json={"jsonrpc": "2.0", "id": 1, "method": "ping"}, headers=_HEADERS)
    named_url = utils.extract_resource_metadata_from_www_auth(challenge)
    urls = utils.build_protected_resource_metadata_discovery_urls(named_url, mcp_url)
    resource = _fetch_first(urls, networks, "it publishes no protected-resource metadata")
    # Otherwise a server could obtain tokens that are meant for another server.
    if not check_resource_allowed(mcp_url, resource["resource"]):
        raise ValueError(f"its metadata is for another resource, {resource['resource']}")
    issuer = resource["authorization_servers"][0]
    urls = utils.build_oauth_authorization_server_metadata_discovery_urls(issuer, mcp_url)
    server = _fetch_first(urls, networks, "its authorization server publishes no metadata")
    if server["issuer"].rstrip("/") != issuer.rstrip("/"):
        raise ValueError(f"its authorization server {issuer} gives its issuer as {server['issuer']}")
    if "S256" not in (server.get("code_challenge_methods_supported") or ()):
        raise ValueError("its authorization server does not offer PKCE with S256")
    methods = server.get("token_endpoint_auth_methods_supported") or ["client_secret_basic"]
    found = {
        "authorize_url": server["authorization_endpoint"],
        "token_url": server["token_endpoint"],
        "origins": [get_origin(parse_url(mcp_url))],
        "scope": utils.extract_scope_from_www_auth(challenge)
        or " ".join(resource.get("scopes_supported") or ())
        or None,
        "resource": resource["resource"],
        "issuer": server["issuer"],
        "requires_iss": server.get("authorization_response_iss_parameter_supported") is True,
        "secret_in": "header" if "client_secret_basic" in methods else "body",
    }
    return found | {"client_id": _register(server, register_uri, networks)} if register_uri else found


def _fetch_first(urls: Iterable[str], networks: Networks, problem: str) -> Any:
    for url in urls:
        with outbound.client(networks, **_BOUNDS) as client:
            if (response := client.get(parse_url(url), headers=_HEADERS)).is_success:
                return jsontext.clean(jsontext.loads(response.content))
    raise ValueError(problem)


def _register(server: dict[str, Any], redirect_uri: str, networks: Networks) -> Any:
    advice = f"Register the redirect URI {redirect_uri} there yourself, and give its `client_id`."
    if not (url := server.get("registration_endpoint")):
        raise Invalid("client_id", f"The authorization server does not register clients. {advice}", code="required")
    wanted = {
        "client_name": "Retinue",
        "redirect_uris": [redirect_uri],
        "grant_types": ["authorization_code", "refresh_token"],
        "response_types": ["code"],
        "token_endpoint_auth_method": "none",
    }
    with outbound.client(networks, reuse=False, **_BOUNDS) as client:
        response = client.post(parse_url(url), json=wanted, headers=_HEADERS)
    registered = jsontext.clean(jsontext.loads(response.content)) if response.is_success else {}
    if not registered.get("client_id") or registered.get("token_endpoint_auth_method", "none") != "none":
        raise Invalid("client_id", f"The authorization server refused a public client. {advice}", code="required")
    return registered["client_id"]
