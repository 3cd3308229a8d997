"""Turns each OpenAPI operation into a tool, whose arguments are the operation's parameters and body fields."""

import re
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import urljoin

from retinue.core.headers import check_header_name
from retinue.gate.effects import Effects, Risk
from retinue.tools.offers import Catalogue, Offer
from retinue.tools.openapi.documents import Document
from retinue.tools.openapi.schemas import Schema, Schemas
from retinue.tools.requests import MEDIA_TYPES, find_placeholders

_METHODS = ("get", "post", "put", "patch", "delete")
_OTHER_METHODS = ("head", "options", "trace")
_JSON = re.compile(r"application/([\w.-]+\+)?json|text/json|\*/\*|application/\*(\+json)?")
_IGNORED_HEADERS = ("accept", "content-type", "authorization")  # The specification says to ignore these.
_DELIMITED = {"form": "comma", "simple": "comma", "spaceDelimited": "space", "pipeDelimited": "pipe"}


class NoServer(Exception):
    pass


def read_offers(document: Document, source: Mapping[str, Any]) -> Catalogue:
    """Return the document's tools. `source` may give `base_url`, `auth` and `url`. Raises ValueError or NoServer."""
    catalogue, schemas = Catalogue(), Schemas(document)
    for path, item in document.resolve(document.root.get("paths", {}), "`paths`").items():
        if path.startswith("x-"):
            continue
        found: dict[str, Any] = {}
        with catalogue.skipping(path, *(f"{method.upper()} {path}" for method in _METHODS)):
            found = document.resolve(item, "A path")
        for method in (method for method in found if method in (*_METHODS, *_OTHER_METHODS)):
            given_id = found[method].get("operationId") if isinstance(found[method], dict) else None
            name = str(given_id or f"{method} {path}")
            with catalogue.skipping(name, f"{method.upper()} {path}"):
                catalogue.add(_Operation(schemas, source, path, method, found).as_offer(name))
    return catalogue


class _Operation:
    def __init__(
        self, schemas: Schemas, source: Mapping[str, Any], path: str, method: str, item: dict[str, Any]
    ) -> None:
        self.schemas, self.document, self.source = schemas, schemas.document, source
        self.path, self.method, self.item = path, method.upper(), item
        self.operation = self.document.resolve(item[method], "An operation")
        self.properties: Schema = {}
        self.required: list[str] = []
        self.placements: dict[str, dict[str, str]] = {}
        self.takes_idempotency_key = False

    def as_offer(self, name: str) -> Offer:
        if self.method.lower() not in _METHODS:
            raise ValueError(f"{self.method} requests are not supported.")
        http: dict[str, Any] = {"method": self.method, "url": self._build_url(), "auth": self.source.get("auth")}
        in_path = find_placeholders(http["url"])
        parameters = self._read_parameters()
        for key in dict.fromkeys(in_path):  # Path parameters go first, since they cannot be renamed.
            default = {"in": "path", "name": key, "schema": {"type": "string"}}
            self._add_parameter(parameters.get(("path", key), default))
        for parameter in parameters.values():
            if parameter["in"] != "path" and self._is_argument(parameter):
                self._add_parameter(parameter)
        http |= {"body": "none", "headers": {}} | self._add_body() | {"arguments": self.placements}
        root = {"type": "object", "properties": self.properties, "required": list(dict.fromkeys(self.required))}
        return Offer(
            key=f"{self.method} {self.path}",
            name=name,
            description=self._describe(),
            input_schema=self.schemas.complete(root),
            http=http,
            suggestion=self._suggest_effects(),
        )

    def _build_url(self) -> str:
        if not self.path.startswith("/"):
            raise ValueError("Its path does not start with a slash.")
        return f"{(self.source.get('base_url') or self._find_server()).rstrip('/')}{self.path}"

    def _find_server(self) -> str:
        servers = self.operation.get("servers") or self.item.get("servers") or self.document.root.get("servers")
        server = self.document.resolve(servers[0], "A server") if servers and isinstance(servers, list) else {}
        url = str(server.get("url", "/"))
        for name, variable in self.document.resolve(server.get("variables", {}), "`variables`").items():
            url = url.replace(f"{{{name}}}", str(self.document.resolve(variable, "A variable").get("default")))[:2000]
        url = urljoin(self.source.get("url") or "", url)
        if "://" not in url:
            raise NoServer
        return url

    def _read_parameters(self) -> dict[tuple[str, str], dict[str, Any]]:
        found = {}
        for owner in (self.item, self.operation):
            if not isinstance(listed := owner.get("parameters") or [], list):
                raise ValueError("`parameters` must be a list.")
            for entry in listed:
                parameter = self.document.resolve(entry, "A parameter")
                if parameter.get("in") not in ("path", "query", "header", "cookie") or not parameter.get("name"):
                    raise ValueError("A parameter needs a `name`, and `in` must be path, query, header or cookie.")
                parameter = {**parameter, "name": str(parameter["name"])}
                found[parameter["in"], parameter["name"]] = parameter
        return found

    def _is_argument(self, parameter: dict[str, Any]) -> bool:
        """Say whether the model supplies this parameter. Raises ValueError if it is required and nobody can set it."""
        place, name = parameter["in"], parameter["name"].lower()
        self.takes_idempotency_key |= (place, name) == ("header", "idempotency-key")
        if place == "header" and name in (*_IGNORED_HEADERS, "idempotency-key"):
            return False
        auth = self.source.get("auth") or {}
        if auth.get(place, "").lower() == name:
            return False
        if (place, name) in self._find_api_keys():
            if auth and parameter.get("required"):
                raise ValueError(
                    f"It requires a key in the {place} {parameter['name'][:100]}, which `auth` does not set."
                )
            return False
        try:
            if place == "cookie":
                raise ValueError("Cookies are not supported.")
            if place == "header":
                check_header_name(parameter["name"], from_argument=True)
        except ValueError as error:
            if parameter.get("required") and name not in ("host", "content-length"):
                raise ValueError(f"It requires the {place} {parameter['name'][:100]}. {error}") from None
            return False
        return True

    def _find_api_keys(self) -> Iterator[tuple[Any, str]]:
        components = self.document.resolve(self.document.root.get("components") or {}, "`components`")
        for scheme in self.document.resolve(components.get("securitySchemes") or {}, "`securitySchemes`").values():
            if isinstance(scheme, dict) and scheme.get("type") == "apiKey":
                yield scheme.get("in"), str(scheme.get("name")).lower()

    def _add_parameter(self, parameter: dict[str, Any]) -> None:
        place, key = parameter["in"], parameter["name"]
        if content := self.document.resolve(parameter.get("content") or {}, "`content`"):
            media_type, described = next(iter(content.items()))
            schema = self.schemas.convert(self.document.resolve(described, "`content`").get("schema", {}))
            style = "json" if _JSON.fullmatch(media_type) and place != "path" else None
        else:
            schema = self.schemas.convert(parameter.get("schema", {}))
            style = self._choose_style({"style": "form" if place == "query" else "simple", **parameter}, schema, key)
        name = key
        while name in self.properties:
            name = f"{place}_{name}"
        if isinstance(description := parameter.get("description"), str) and isinstance(schema, dict):
            schema = {**schema, "description": description}
        self.properties[name] = schema
        self.required += [name] if parameter.get("required") is True or place == "path" else []
        if place != "path" or style:
            self.placements[name] = {"in": place, **({"name": key} if name != key else {}), **_as_style_field(style)}

    def _choose_style(self, described: dict[str, Any], schema: Any, name: str) -> str | None:
        style = str(described.get("style", "form"))
        if style == "deepObject":
            return "brackets"
        if style not in _DELIMITED:
            raise ValueError(f"{name[:100]} has the style {style[:40]}, which is not supported.")
        kinds = self.schemas.join_types(schema)
        if "object" not in kinds and "array" not in kinds and described.get("explode") is not False:
            return None
        if described.get("explode", style == "form") and style != "simple":
            return "spread" if "object" in kinds else None
        if "object" in kinds and (described.get("in") == "path" or described.get("explode")):
            raise ValueError(f"{name[:100]} is an object in a path or header, which is not supported.")
        return _DELIMITED[style] if not kinds or "object" in kinds or "array" in kinds else None

    def _add_body(self) -> dict[str, Any]:
        body = self.document.resolve(self.operation.get("requestBody") or {}, "`requestBody`")
        content = self.document.resolve(body.get("content") or {}, "`content`")
        if not content or (self.method == "GET" and not body.get("required")):
            return {}
        if self.method == "GET":
            raise ValueError("It requires a body with a GET, which is not supported.")
        by_type = {given.partition(";")[0].strip().lower(): described for given, described in content.items()}
        usable = [*filter(_JSON.fullmatch, by_type), *({MEDIA_TYPES["form"]} & by_type.keys())]
        if not usable:
            raise ValueError(f"Its body is {', '.join(by_type)[:200]}. Only JSON and form bodies are supported.")
        media_type = MEDIA_TYPES["json"] if MEDIA_TYPES["json"] in usable else usable[0]
        described = self.document.resolve(by_type[media_type] or {}, "`content`")
        is_form = media_type == MEDIA_TYPES["form"]
        schema = self.schemas.convert(described.get("schema", {}))
        encodings = self.document.resolve(described.get("encoding") or {}, "`encoding`") if is_form else {}
        plain = self.schemas.as_plain_object(schema)
        if plain and plain["properties"] and not plain["properties"].keys() & self.properties.keys():
            self._add_fields(plain, encodings if is_form else None)
        else:
            self._add_whole_body(body, schema, has_brackets="deepObject" in str(encodings))
        is_usual = media_type in MEDIA_TYPES.values() or "*" in media_type
        return {"body": "form" if is_form else "json", "headers": {} if is_usual else {"Content-Type": media_type}}

    def _add_fields(self, plain: Schema, form_encodings: dict[str, Any] | None) -> None:
        self.properties |= plain["properties"]
        self.required += map(str, plain["required"])
        # A field needs a placement for its style, or so that no key of a spread object can pose as it.
        is_placed = form_encodings is not None or any(one.get("style") == "spread" for one in self.placements.values())
        for name, schema in plain["properties"].items() if is_placed else ():
            encoding = self.document.resolve((form_encodings or {}).get(name, {}), "`encoding`")
            style = self._choose_style(encoding, schema, name) if encoding.keys() & {"style", "explode"} else None
            self.placements[name] = {"in": "body", **_as_style_field(style)}

    def _add_whole_body(self, body: dict[str, Any], schema: Any, *, has_brackets: bool) -> None:
        name = "body"
        while name in self.properties:
            name = f"request_{name}"
        description = body["description"] if isinstance(body.get("description"), str) else "The request's body."
        self.properties[name] = {"description": description, **schema} if isinstance(schema, dict) else schema
        self.required += [name] if body.get("required") is True else []
        self.placements[name] = {"in": "whole_body", **_as_style_field("brackets" if has_brackets else None)}

    def _describe(self) -> str:
        summary, description = (str(self.operation.get(name) or "").strip() for name in ("summary", "description"))
        parts = ["Deprecated." if self.operation.get("deprecated") else "", "" if summary in description else summary]
        return "\n\n".join(filter(None, [*parts, description])) or f"{self.method} {self.path}"

    def _suggest_effects(self) -> Effects:
        summary = str(self.operation.get("summary") or "").strip()[:500]
        if self.method == "GET":
            return Effects(Risk.LOW, "read", reversible=False, idempotent=True, summary=summary)
        idempotent = self.method in ("PUT", "DELETE") or self.takes_idempotency_key
        risk = Risk.HIGH if self.method == "DELETE" else Risk.MEDIUM
        return Effects(risk, "write", reversible=False, idempotent=idempotent, summary=summary)


def _as_style_field(style: str | None) -> dict[str, str]:
    return {"style": style} if style else {}
