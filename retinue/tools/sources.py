"""Saves a tool source's settings, and syncs the tools that the source offers into the registry."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from itertools import count
from typing import Any

from retinue.audit import services as audit
from retinue.connections.models import OAuthApp
from retinue.core import deferred, jsontext
from retinue.core.actors import Actor
from retinue.core.errors import Conflict, Invalid
from retinue.core.ids import looks_like_id
from retinue.core.models import LIVE, find
from retinue.core.scope import database_now
from retinue.platform import tenants
from retinue.platform.members import PEOPLE_AND_SERVICES
from retinue.platform.models import Credential, Member
from retinue.tools import acceptance, auth, services
from retinue.tools.model_schemas import as_model_name
from retinue.tools.models import Tool, ToolSource, ToolVersion
from retinue.tools.offers import Catalogue, Offer, as_tool_name
from retinue.tools.requests import list_auths

KINDS = ("mcp", "openapi", "client")
ROWS_AT_ONCE = 100
MAX_LISTED_TAGS = 500


def merge_settings(source: ToolSource, changes: dict[str, Any]) -> dict[str, Any]:
    """Validate these changes, and return the settings that the source would have after them."""
    # An inline document leaves `openapi` empty, which is not the same as absent.
    kinds = [kind for kind in KINDS if kind in changes or getattr(source, kind) is not None]
    if len(kinds) != 1:
        raise Invalid("mcp", "A source needs one of `mcp`, `openapi` and `client`, and cannot switch between them.")
    [kind] = kinds
    where = auth.map_auths(changes.get(kind, getattr(source, kind)), _find_credential, kind)
    for name in ("url", "base_url"):
        if where.get(name):
            tenants.check_reachable(where[name], field=f"{kind}.{name}")
    document = None
    if kind == "openapi":
        if "document" in where and where.get("url") == (source.openapi or {}).get("url"):
            where.pop("url", None)  # The document takes its place.
        document = where.pop("document", None if where.get("url") else source.document)
        if bool(document) == bool(where.get("url")):
            raise Invalid("openapi.document", "Give either the `document` or its `url`.")
    elif kind == "client":
        document = changes.get("document", source.document or "[]")
        if not Member.objects.filter(LIVE, PEOPLE_AND_SERVICES, pk=where["runner"]).exists():
            raise Invalid("client.runner", "There is no member with this id.", code="does_not_exist")
    return {
        "name": changes.get("name", source.name),
        kind: where,
        "select": {name: value for name, value in (changes.get("select", source.select) or {}).items() if value},
        "document": document,
        "document_sha256": document and hashlib.sha256(document.encode()).hexdigest(),
    }


def import_tools(source: ToolSource, settings: dict[str, Any], catalogue: Catalogue, *, actor: Actor) -> None:
    """Save the source and import its tools. New tools have undeclared effects, and changes wait for an admin."""
    if catalogue.not_selected and not (catalogue.offers or catalogue.skipped):
        hint = catalogue.selection.describe_unknown_tags(catalogue.tags) or ""
        detail = f"This selects none of the source's {catalogue.not_selected:,} tools. {hint}"
        raise Invalid("select", detail.strip(), code="nothing_selected")
    services.lock_names()
    _save(source, settings, actor)
    _skip_unreachable(catalogue, "mcp" if source.mcp else "openapi", actor)
    known = list(Tool.objects.filter(LIVE, source=source).order_by("id").select_for_update(no_key=True))
    # A tool that is still offered, but could not be read, is left as it is.
    unreadable = catalogue.skipped_keys - catalogue.offers.keys()
    readable = [tool for tool in known if tool.source_key not in unreadable]
    counts = Counter(acceptance.compare(tool, catalogue.offers.get(str(tool.source_key))) for tool in readable)
    keys = {tool.source_key for tool in known}
    new = [offer for key, offer in catalogue.offers.items() if key not in keys]
    _add_tools(source, new, actor)
    outcome = {"imported": len(catalogue.offers), "skipped": catalogue.skipped, "new": len(new)}
    outcome |= {kind: counts[kind] for kind in (acceptance.CHANGED, acceptance.REMOVED)}
    advice = {"warnings": catalogue.list_warnings(), "not_selected": catalogue.not_selected}
    advice["tags"] = dict(catalogue.tags.most_common(MAX_LISTED_TAGS))
    source.update(synced_at=database_now(), last_sync=outcome | jsontext.clean(advice))
    audit.record("tool_source.synced", {"tool_source": source.id, **outcome}, actor=actor)


def delete_source(source: ToolSource, *, actor: Actor) -> None:
    """Delete a source and all of its tools."""
    source.lock()
    tools = list(Tool.objects.filter(LIVE, source=source).order_by("id"))
    with deferred.collecting():  # The source's own check covers all of its tools at once.
        for tool in tools:
            services.delete_tool(tool, actor=actor)
    audit.archive("tool_source", source, actor=actor, parts=tools)


def _find_credential(given: auth.Auth, field: str) -> auth.Auth:
    if "oauth_app" in given:
        return {**given, "oauth_app": find(OAuthApp, given["oauth_app"], field=f"{field}.oauth_app").id}
    return {**given, "credential": find(Credential, given["credential"], field=f"{field}.credential").id}


def _save(source: ToolSource, settings: dict[str, Any], actor: Actor) -> None:
    if source._state.adding:
        vars(source).update(settings)
        audit.create("tool_source", source, actor=actor)
        return
    read_after = source.synced_at
    source.lock()
    if source.synced_at != read_after:
        raise Conflict("synced_meanwhile", "Another request has synced this source meanwhile. Try again.")
    source.document = settings["document"]  # The audit event holds only the document's digest.
    audit.save_changes("tool_source", source, settings, actor=actor)


def _skip_unreachable(catalogue: Catalogue, kind: str, actor: Actor) -> None:
    """Skip the offers whose server may not be called. If that leaves no offers, raise the first error."""
    errors: dict[str, Invalid | None] = {}
    for offer in list(catalogue.offers.values()):
        if not (remote := offer.http or offer.mcp):
            continue
        if (destination := str(["/".join(remote["url"].split("/")[:3]), list_auths(remote)])) not in errors:
            errors[destination] = _find_destination_error(remote, kind, actor)
        if error := errors[destination]:
            catalogue.skip(catalogue.offers.pop(offer.key).name, [offer.key], error.detail)
    if not catalogue.offers and (error := next(iter(errors.values()), None)):
        raise error


def _find_destination_error(remote: dict[str, Any], kind: str, actor: Actor) -> Invalid | None:
    try:
        tenants.check_reachable(remote["url"], field=f"{kind}.base_url")
        auth.bind_credentials(remote, remote["url"], actor=actor, field=kind)
    except Invalid as error:
        return error
    return None


def _add_tools(source: ToolSource, offers: list[Offer], actor: Actor) -> None:
    taken = set(services.find_current_versions().values_list("model_name", flat=True))
    for start in range(0, len(offers), ROWS_AT_ONCE):
        tools, versions = [], []
        for offer in offers[start : start + ROWS_AT_ONCE]:
            name = next(name for name in _propose_names(offer, source) if as_model_name(name) not in taken)
            taken.add(as_model_name(name))
            fields = {**offer.definition, **services.UNDECLARED, **acceptance.make_initial_fields(offer)}
            tools.append(tool := Tool(name=name, source=source, source_key=offer.key, **fields))
            versions.append(services.build_version(tool, offer.converted))
            audit.record_created("tool", tool, actor=actor)
        Tool.objects.bulk_create(tools)
        ToolVersion.objects.bulk_create(versions)


def _propose_names(offer: Offer, source: ToolSource) -> Iterator[str]:
    own = as_tool_name(offer.name)
    qualified = f"{re.sub('[^A-Za-z0-9]+', '_', source.name)[:20]}_{own}"
    yield from (name for name in (own, qualified) if not (services.is_reserved(name) or looks_like_id(name)))
    yield from (f"t{number}_{own}" for number in count(2))
