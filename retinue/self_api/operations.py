"""Turns the operations in `catalog.LISTED` into tools, by importing Retinue's own OpenAPI document."""

import json
import re
from dataclasses import dataclass
from functools import cache
from typing import Any

from django.urls import resolve

from retinue.core import jsontext
from retinue.core.api.inprocess import build_wsgi_request
from retinue.core.api.schema import render_document
from retinue.self_api.catalog import LISTED, Listing
from retinue.tools import model_schemas, schemas
from retinue.tools.models import BUILTIN_PREFIX
from retinue.tools.offers import Offer
from retinue.tools.openapi import operations as importer
from retinue.tools.openapi.documents import Document
from retinue.tools.requests import build_request, find_placeholders

POLL_SECONDS = 0.25
KEY_ARGUMENT = "idempotency_key"

_KEY_SCHEMA = {"type": "string", "description": "Reuse the same key within 24 hours to retry this call safely."}
_ORIGIN = "http://retinue"


@dataclass(frozen=True)
class Reply:
    status: int
    body: Any
    headers: dict[str, str]


class Operation:
    def __init__(self, offer: Offer, listing: Listing) -> None:
        assert offer.http
        self.id, self.listing, self.http, self._schema = offer.name, listing, offer.http, offer.input_schema
        self.tool_name = BUILTIN_PREFIX + self.id.replace(".", "_")
        path = self.http["url"].removeprefix(_ORIGIN)
        # Later paragraphs are about headers, roles and what only people can do, and would lengthen every prompt.
        summary = re.sub(r"(?s)(With `Accept|\n\n).*", "", offer.description)
        summary = summary if listing.effects.writes else re.split(r"(?<=\.)\s", summary)[0]
        self.description = " ".join(f"{summary} ({self.http['method']} {path})".split())
        # The view is resolved once, from the template. An id such as `export` could otherwise match another route.
        view: Any = resolve(re.sub(r"\{\w+\}", "x", path)).func
        self._view, self.roles = view, set(view.cls.roles[view.actions[self.http["method"].lower()]])

    def make_schema(self, *, for_key: bool) -> dict[str, Any]:
        in_query = [name for name, placement in self.http["arguments"].items() if placement["in"] == "query"]
        in_path = find_placeholders(self.http["url"]) if for_key or not self.listing.changes_its_agent else ()
        taken = {*in_path, *in_query, *self.listing.takes, *(self.listing.keys_also_take if for_key else ())}
        taken -= {"format"}  # A tool's reply is always JSON.
        taken -= set() if for_key else {"q"}  # A search would also match the fields that are hidden from agents.
        schema = model_schemas.omit_arguments(self._schema, {}, self._schema["properties"].keys() - taken)
        if for_key and self.http["method"] == "POST" and self.listing.effects.writes:
            schema = schema | {"properties": schema["properties"] | {KEY_ARGUMENT: _KEY_SCHEMA}}
        return schema | {"required": [*schema["required"], *self.listing.requires], "additionalProperties": False}

    def check(self, arguments: dict[str, Any], *, for_key: bool) -> None:
        """Raise ValueError unless the arguments fit the schema. `for_key` is true at /mcp, and false for an agent."""
        if problem := schemas.find_problem(arguments, self.make_schema(for_key=for_key)):
            raise ValueError(problem)

    def invoke(self, arguments: dict[str, Any], headers: dict[str, str], **attributes: Any) -> Reply:
        """Call the route's view. The caller handles `wait`, and must hold no transaction. Raises ValueError."""
        built = build_request(self.http, {name: value for name, value in arguments.items() if name != "wait"})
        in_path = {name: jsontext.clean_text(arguments[name]) for name in find_placeholders(self.http["url"])}
        request = build_wsgi_request(self.http["method"], built.url, headers, built.body or b"", **attributes)
        return _as_reply(self._view(request, **in_path))


def authenticate(headers: dict[str, str]) -> Reply:
    """Return the reply of GET /v1/me, which describes the member whose API key is in these headers."""
    return _as_reply(resolve("/v1/me").func(build_wsgi_request("GET", "/v1/me", headers, b"")))


def is_worth_waiting_for(reply: Reply) -> bool:
    return reply.status == 200 and reply.body.get("status") in ("queued", "running")


@cache
def load_operations() -> dict[str, Operation]:
    offers = importer.read_offers(Document(json.loads(render_document())), {"base_url": _ORIGIN}).offers.values()
    by_id = {offer.name: offer for offer in offers}
    return {operation_id: Operation(by_id[operation_id], listing) for operation_id, listing in LISTED.items()}


def _as_reply(response: Any) -> Reply:
    headers = {name: response[name] for name in ("WWW-Authenticate", "Retry-After") if name in response}
    return Reply(response.status_code, json.loads(jsontext.encode(response.data or {})), headers)
