"""Turns each OpenAPI operation into a tool, whose arguments are the operation's parameters and body fields."""

import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any
from urllib.parse import urljoin, urlsplit

from retinue.tools.offers import MAX_TOOLS, Catalogue, Offer, as_tool_name
from retinue.tools.openapi import bodies, media_types, parameters, suggestions, swagger
from retinue.tools.openapi.documents import Document
from retinue.tools.openapi.inputs import Inputs
from retinue.tools.openapi.schemas import Schemas
from retinue.tools.openapi.security import Security
from retinue.tools.requests import METHODS, find_placeholders
from retinue.tools.selections import Selection

_UNSUPPORTED_METHODS = ("TRACE", "QUERY")
_USUAL_KEY = {"in": "header", "name": "idempotency-key"}


class NoServer(Exception):
    pass


def read_offers(document: Document, source: Mapping[str, Any], selection: Selection | None = None) -> Catalogue:
    """Return the document's tools, for a source's `openapi` settings. Raises ValueError, Invalid or NoServer."""
    catalogue = Catalogue(selection or Selection())
    reader = _Reader(document, source, Schemas(document, catalogue.check_time))
    selected = list(islice(_select_operations(document, catalogue), MAX_TOOLS + 1))
    catalogue.check_count(len(selected))
    for name, method, path, item, operation in selected:
        with catalogue.skipping(name, f"{method} {path}"):
            catalogue.add(reader.make_offer(name, method, path, item, operation))
    return catalogue


def _select_operations(document: Document, catalogue: Catalogue) -> Iterator[tuple[str, str, str, Any, Any]]:
    """Yield each selected operation's name, method, path, path item and own description."""
    for path, item in document.resolve(document.root.get("paths") or {}, "`paths`").items():
        if path.startswith("x-"):
            continue
        found: dict[str, Any] = {}
        with catalogue.skipping(path, *(f"{method} {path}" for method in METHODS)):
            found = document.resolve(item, "A path")
        for method in (key.upper() for key in found if key.upper() in (*METHODS, *_UNSUPPORTED_METHODS)):
            given = found.get(method.lower(), found.get(method))
            name = str((isinstance(given, dict) and given.get("operationId")) or f"{method.lower()} {path}")
            with catalogue.skipping(name, f"{method} {path}"):
                operation = document.resolve(given, "An operation")
                access = suggestions.suggest_effects(method, path, operation, has_idempotency_key=False).access
                if catalogue.selects(as_tool_name(name), _list_tags(operation), method, access):
                    yield name, method, path, found, operation


class _Reader:
    def __init__(self, document: Document, source: Mapping[str, Any], schemas: Schemas) -> None:
        self.document, self.source = document, source
        self.schemas, self.security = schemas, Security(document, source)

    def make_offer(self, name: str, method: str, path: str, item: dict[str, Any], operation: dict[str, Any]) -> Offer:
        if method not in METHODS:
            raise ValueError(f"{method} requests are not supported.")
        listed = parameters.read_parameters(self.document, item, operation)
        if self.document.is_swagger:
            operation, listed = swagger.convert_operation(self.document, operation, listed)
        credentials = self.security.choose(operation)
        inputs = Inputs(self.schemas, self.security, credentials, name, method)
        if credentials.missing:
            inputs.warnings.append(f"No credential is set for {credentials.missing}. Add it to `openapi.security`.")
        sent_path, listed = _clean_path(path, listed)
        url = self._find_base_url(item, operation, inputs).rstrip("/") + sent_path
        if accept := media_types.choose_accept(self.document, operation):
            inputs.headers["Accept"] = accept
        parameters.add_parameters(inputs, listed, find_placeholders(url))
        body_format = bodies.add_body(inputs, operation)
        root = {"type": "object", "properties": inputs.properties, "required": inputs.required}
        input_schema = self.schemas.complete(root)
        return Offer(
            key=f"{method} {path}",
            name=name,
            description=_describe(operation) or f"{method} {path}",
            input_schema=input_schema,
            http=self._make_http(url, body_format, inputs),
            suggestion=suggestions.suggest_effects(method, path, operation, has_idempotency_key=inputs.is_idempotent),
            file_arguments=inputs.files,
            tags=_list_tags(operation),
            warnings=[*inputs.warnings, *self.schemas.list_problems(input_schema)],
        )

    def _make_http(self, url: str, body_format: str, inputs: Inputs) -> dict[str, Any]:
        auths, fixed, key = inputs.credentials.auths, self.source.get("headers") or {}, inputs.idempotency_key
        headers = {name: text for name, text in inputs.headers.items() if name.lower() not in map(str.lower, fixed)}
        http = {"method": inputs.method, "url": url, "auth": auths[0] if auths else None, "body": body_format}
        http |= {"headers": headers | fixed, "arguments": inputs.placements}
        is_sent_anyway = key and {part: text.lower() for part, text in key.items()} == _USUAL_KEY
        optional = {"extra_auth": auths[1:], "idempotency_key": None if is_sent_anyway else key}
        return http | {name: value for name, value in optional.items() if value}

    def _find_base_url(self, item: dict[str, Any], operation: dict[str, Any], inputs: Inputs) -> str:
        if not (base_url := self.source.get("base_url")):
            if "://" not in (url := urljoin(self.source.get("url") or "", self._find_server(item, operation))):
                raise NoServer(urlsplit(url).path.rstrip("/"))
            return url
        try:
            own_path = urlsplit(self._find_server(item, operation)).path.rstrip("/")
        except ValueError:
            own_path = ""
        if own_path.startswith("/") and not urlsplit(base_url).path.strip("/"):
            advice = (
                f"The document's server ends in {own_path[:100]}, and `base_url` does not. Add it if calls get 404."
            )
            inputs.warnings.append(advice)
        return str(base_url)

    def _find_server(self, item: dict[str, Any], operation: dict[str, Any]) -> str:
        if self.document.is_swagger:
            return swagger.find_server(self.document, operation, self.source.get("url") or "")
        servers = operation.get("servers") or item.get("servers") or self.document.root.get("servers")
        server = self.document.resolve(servers[0], "A server") if servers and isinstance(servers, list) else {}
        url = str(server.get("url", "/"))
        for name, variable in self.document.resolve(server.get("variables", {}), "`variables`").items():
            url = url.replace(f"{{{name}}}", str(self.document.resolve(variable, "A variable").get("default")))[:2000]
        return url


def _clean_path(path: str, listed: list[parameters.Parameter]) -> tuple[str, list[parameters.Parameter]]:
    """Return the path to send, and the parameters. Documents add a #fragment or a query to tell operations apart."""
    if not path.startswith("/"):
        raise ValueError("Its path does not start with a slash.")
    if len(path) > 1000:
        raise ValueError("Its path is longer than 1,000 characters.")
    path, _, query = path.partition("#")[0].partition("?")
    fixed = []
    for pair in filter(None, query.split("&")):
        name, _, value = pair.partition("=")
        declared = [one for one in listed if (one["in"], one["name"]) == ("query", name)]
        if not re.fullmatch(r"\{[^{}]*\}", value):
            fixed.append(pair)
            listed = [one for one in listed if one not in declared]
        elif not declared:
            of_path = next((one for one in listed if (one["in"], one["name"]) == ("path", value[1:-1])), {})
            listed = [*listed, {**of_path, "in": "query", "name": name, "required": True}]
    return "?".join(filter(None, [path, "&".join(fixed)])), listed


def _list_tags(operation: dict[str, Any]) -> list[str]:
    tags = operation.get("tags")
    return [str(tag)[:200] for tag in tags[:20]] if isinstance(tags, list) else []


def _describe(operation: dict[str, Any]) -> str:
    summary, description = (str(operation.get(name) or "").strip() for name in ("summary", "description"))
    parts = ["Deprecated." if operation.get("deprecated") else "", "" if summary in description else summary]
    return "\n\n".join(filter(None, [*parts, description]))
