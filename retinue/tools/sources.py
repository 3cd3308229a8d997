"""Sources: reading what one offers, which is slow and holds no transaction, and then taking that in."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from typing import Any

import httpx2

from retinue.audit import services as audit
from retinue.core import outbound
from retinue.core.actors import Actor
from retinue.core.addresses import Networks, origin_of, parse_url
from retinue.core.errors import Conflict, Invalid, TooLarge, blaming
from retinue.core.ids import looks_like_id
from retinue.core.models import LIVE, find
from retinue.core.scope import database_now
from retinue.platform import credentials
from retinue.platform.models import Credential
from retinue.platform.tenants import current_tenant, require_released
from retinue.tools import acceptance, auth, services
from retinue.tools.model_schemas import model_name
from retinue.tools.models import Tool, ToolSource
from retinue.tools.offers import FETCH_SECONDS, MAX_DOCUMENT_BYTES, Catalogue, Offer
from retinue.tools.openapi import documents, operations


def settings_after(source: ToolSource, changes: dict[str, Any]) -> dict[str, Any]:
    """What the source would hold after these changes."""
    # An inline document leaves `openapi` empty, which is not the same as absent.
    kinds = [kind for kind in ("mcp", "openapi") if kind in changes or getattr(source, kind) is not None]
    if len(kinds) != 1:
        raise Invalid("mcp", "A source has either `mcp` or `openapi`, and stays of that kind.")
    [kind] = kinds
    where = dict(changes.get(kind, getattr(source, kind)))
    if where.get("auth"):
        credential = find(Credential, where["auth"]["credential"], field=f"{kind}.auth.credential")
        where["auth"] = {**where["auth"], "credential": credential.id}
    for name in ("url", "base_url"):
        if where.get(name):
            credentials.check_url(where[name], field=f"{kind}.{name}")
    document = None
    if kind == "openapi":
        if "document" in where and where.get("url") == (source.openapi or {}).get("url"):
            where.pop("url", None)  # The document takes its place.
        document = where.pop("document", None if where.get("url") else source.document)
        if bool(document) == bool(where.get("url")):
            raise Invalid("openapi.document", "Give either the `document` or its `url`.")
    digest = document and hashlib.sha256(document.encode()).hexdigest()
    return {"name": changes.get("name", source.name), kind: where, "document": document, "document_sha256": digest}


def reader_of(settings: dict[str, Any], *, actor: Actor) -> Callable[[], Catalogue]:
    """What it gives touches no database."""
    networks = (tenant := current_tenant()).networks
    if not settings["document"]:
        require_released(tenant)
    if mcp := settings.get("mcp"):
        return partial(_read_mcp, mcp, _login(mcp, "mcp", networks, actor), networks)
    openapi = settings["openapi"]
    login = _login(openapi, "openapi", networks, actor) if _lies_with_its_api(openapi) else auth.Login()
    return partial(_read_openapi, openapi, settings["document"], login, networks)


def take_in(source: ToolSource, settings: dict[str, Any], catalogue: Catalogue, *, actor: Actor) -> None:
    """New tools enter the registry undeclared. What has changed about the others waits for an admin."""
    services.lock_names()
    _save(source, settings, actor)
    _skip_unreachable(catalogue, "mcp" if source.mcp else "openapi", actor)
    known = list(Tool.objects.filter(LIVE, source=source).order_by("id").select_for_update(no_key=True))
    # One that is still there, but could not be read, is left as it is.
    unreadable = catalogue.skipped_keys - catalogue.offers.keys()
    readable = [tool for tool in known if tool.source_key not in unreadable]
    counts = Counter(acceptance.compare(tool, catalogue.offers.get(str(tool.source_key))) for tool in readable)
    keys = {tool.source_key for tool in known}
    new = [offer for key, offer in catalogue.offers.items() if key not in keys]
    _add_tools(source, new, actor)
    source.synced_at = database_now()
    source.last_sync = {"imported": len(catalogue.offers), "skipped": catalogue.skipped, "new": len(new)}
    source.last_sync |= {kind: counts[kind] for kind in (acceptance.CHANGED, acceptance.REMOVED)}
    source.save(update_fields=["synced_at", "last_sync"])
    audit.record("tool_source.synced", {"tool_source": source.id, **source.last_sync}, actor=actor)


def delete_source(source: ToolSource, *, actor: Actor) -> None:
    """Its tools go with it."""
    source.lock()
    for tool in Tool.objects.filter(LIVE, source=source).order_by("id"):
        services.delete_tool(tool, actor=actor)
    audit.archive("tool_source", source, actor=actor)


def _save(source: ToolSource, settings: dict[str, Any], actor: Actor) -> None:
    if source._state.adding:
        vars(source).update(settings)
        source.save()
        audit.record_created("tool_source", source, actor=actor)
        return
    read_after = source.synced_at
    source.lock()
    if source.synced_at != read_after:
        raise Conflict("synced_meanwhile", "Another request has synced this source meanwhile. Try again.")
    source.document = settings["document"]  # The record has its digest.
    audit.save_changes("tool_source", source, settings, actor=actor)


def _lies_with_its_api(openapi: dict[str, Any]) -> bool:
    """Only then is the document asked for with the credential."""
    if not (openapi.get("auth") and (url := openapi.get("url"))):
        return False
    if openapi.get("base_url"):
        return origin_of(parse_url(openapi["base_url"])) == origin_of(parse_url(url))
    return not credentials.barred_origin(Credential.objects.get(pk=openapi["auth"]["credential"]), url)


def _login(where: dict[str, Any], kind: str, networks: Networks, actor: Actor) -> auth.Login:
    if where.get("auth"):
        auth.bound(where["auth"], where["url"], actor=actor, field=f"{kind}.auth")
    try:
        return auth.login_for(where.get("auth"), where["url"], networks)
    except credentials.CredentialUnusable as error:
        raise Invalid(f"{kind}.auth.credential", str(error)) from None


def _read_mcp(mcp: dict[str, Any], login: auth.Login, networks: Networks) -> Catalogue:
    from retinue.tools.mcp import listing  # The SDK takes seconds to import.

    with blaming("mcp.url"):
        return listing.offers_of(mcp, login, networks)


def _read_openapi(openapi: dict[str, Any], text: str | None, login: auth.Login, networks: Networks) -> Catalogue:
    try:
        with blaming("openapi.document" if text else "openapi.url"):
            return operations.offers_of(documents.parse(text or _fetch(openapi["url"], login, networks)), openapi)
    except operations.NoServer:
        raise Invalid(
            "openapi.base_url", "The document names no server. Say where the API is.", code="required"
        ) from None


def _fetch(url: str, login: auth.Login, networks: Networks) -> str:
    headers = httpx2.Headers({"Accept": "application/json, application/yaml, */*;q=0.5", "User-Agent": "Retinue"})
    try:
        signed = login.sign(url, headers)
        with outbound.client(networks, seconds=FETCH_SECONDS, max_bytes=MAX_DOCUMENT_BYTES) as client:
            response = client.get(signed, headers=headers)
    except outbound.ReplyTooLarge:
        raise TooLarge("too_large", f"An OpenAPI document is limited to {MAX_DOCUMENT_BYTES:,} bytes.") from None
    except (httpx2.HTTPError, auth.NoToken) as error:
        raise ValueError(f"The document could not be fetched: {login.reason_for(error, FETCH_SECONDS)}") from None
    if response.status_code == 401 and login.drop_token():
        return _fetch(url, login, networks)
    if not response.is_success:
        hint = " Redirects are not followed: give the final URL." if response.status_code < 400 else ""
        raise ValueError(f"The document could not be fetched: the server answered HTTP {response.status_code}.{hint}")
    try:
        return login.redact_definitions(response.content.decode(json.detect_encoding(response.content)))
    except UnicodeDecodeError as error:
        raise ValueError(f"The document is not valid {error.encoding.upper()}, at byte {error.start:,}.") from None


def _skip_unreachable(catalogue: Catalogue, kind: str, actor: Actor) -> None:
    """An operation may name a server of its own. If none can be reached, the request itself is at fault."""
    refusals: dict[str, Invalid | None] = {}
    for offer in list(catalogue.offers.values()):
        if (origin := origin_of(parse_url(offer.url))) not in refusals:
            refusals[origin] = _refusal_of(offer, kind, actor)
        if refusal := refusals[origin]:
            catalogue.skip(catalogue.offers.pop(offer.key).name, offer.key, refusal.detail)
    if not catalogue.offers and (refusal := next(iter(refusals.values()), None)):
        raise refusal


def _refusal_of(offer: Offer, kind: str, actor: Actor) -> Invalid | None:
    try:
        credentials.check_url(offer.url, field=f"{kind}.base_url")
        if given := (offer.http or offer.mcp or {}).get("auth"):
            auth.bound(given, offer.url, actor=actor, field=f"{kind}.auth")
    except Invalid as refusal:
        return refusal
    return None


def _add_tools(source: ToolSource, offers: list[Offer], actor: Actor) -> None:
    taken = set(services.current_versions().values_list("model_name", flat=True))
    for offer in offers:
        name = next(name for name in _names_for(offer, source) if model_name(name) not in taken)
        taken.add(model_name(name))
        fields = {**offer.definition, **services.UNDECLARED, **acceptance.as_first_offered(offer)}
        tool = Tool.objects.create(name=name, source=source, source_key=offer.key, **fields)
        services.version_of(tool, offer.converted).save(force_insert=True)
        audit.record_created("tool", tool, actor=actor)


def _names_for(offer: Offer, source: ToolSource) -> Iterator[str]:
    own = offer.tool_name
    qualified = f"{re.sub('[^A-Za-z0-9]+', '_', source.name)[:20]}_{own}"
    yield from (name for name in (own, qualified) if not (services.is_reserved(name) or looks_like_id(name)))
    yield from (f"t{number}_{own}" for number in count(2))
