"""Each operation of a document as a tool, whose arguments are its parameters and the fields of its body."""

import re
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import urljoin

from retinue.gate.effects import Effects, Risk
from retinue.tools.offers import Catalogue, Offer
from retinue.tools.openapi.documents import Document
from retinue.tools.openapi.schemas import Schema, Schemas
from retinue.tools.requests import MEDIA_TYPES, check_header_name, placeholders_in

_METHODS = ("get", "post", "put", "patch", "delete")
_OTHER_METHODS = ("head", "options", "trace")
_JSON = re.compile(r"application/([\w.-]+\+)?json|text/json|\*/\*|application/\*(\+json)?")
_IGNORED_HEADERS = ("accept", "content-type", "authorization")  # As the specification says.
_DELIMITED = {"form": "comma", "simple": "comma", "spaceDelimited": "space", "pipeDelimited": "pipe"}


class NoServer(Exception):
    pass


def offers_of(document: Document, source: Mapping[str, Any]) -> Catalogue:
    """`source` may give a `base_url`, an `auth` and the document's own `url`. Raises ValueError or NoServer."""
    catalogue, schemas = Catalogue(), Schemas(document)
    for path, item in document.object_at(document.root.get("paths", {}), "`paths`").items():
        if path.startswith("x-"):
            continue
        found: dict[str, Any] = {}
        with catalogue.skipping(path, *(f"{method.upper()} {path}" for method in _METHODS)):
            found = document.object_at(item, "A path")
        for method in (method for method in found if method in (*_METHODS, *_OTHER_METHODS)):
            given_id = found[method].get("operationId") if isinstance(found[method], dict) else None
            name = str(given_id or f"{method} {path}")
            with catalogue.skipping(name, f"{method.upper()} {path}"):
                catalogue.add(_Operation(schemas, source, path, method, found).offer(name))
    return catalogue


class _Operation:
    def __init__(
        self, schemas: Schemas, source: Mapping[str, Any], path: str, method: str, item: dict[str, Any]
    ) -> None:
        self.schemas, self.document, self.source = schemas, schemas.document, source
        self.path, self.method, self.item = path, method.upper(), item
        self.operation = self.document.object_at(item[method], "An operation")
        self.properties: Schema = {}
        self.required: list[str] = []
        self.placements: dict[str, dict[str, str]] = {}
        self.takes_idempotency_key = False

    def offer(self, name: str) -> Offer:
        if self.method.lower() not in _METHODS:
            raise ValueError(f"{self.method} requests are not supported.")
        http: dict[str, Any] = {"method": self.method, "url": self._url(), "auth": self.source.get("auth")}
        in_path = placeholders_in(http["url"])
        parameters = self._parameters()
        for key in dict.fromkeys(in_path):  # First, since these cannot be renamed.
            self._add_parameter(
                parameters.get(("path", key), {"in": "path", "name": key, "schema": {"type": "string"}})
            )
        for parameter in parameters.values():
            if parameter["in"] != "path" and self._is_for_the_caller(parameter):
                self._add_parameter(parameter)
        http |= {"body": "none", "headers": {}} | self._add_body() | {"arguments": self.placements}
        root = {"type": "object", "properties": self.properties, "required": list(dict.fromkeys(self.required))}
        return Offer(
            key=f"{self.method} {self.path}",
            name=name,
            description=self._description(),
            input_schema=self.schemas.complete(root),
            http=http,
            suggestion=self._suggestion(),
        )

    def _url(self) -> str:
        if not self.path.startswith("/"):
            raise ValueError("Its path does not start with a slash.")
        return f"{(self.source.get('base_url') or self._server()).rstrip('/')}{self.path}"

    def _server(self) -> str:
        servers = self.operation.get("servers") or self.item.get("servers") or self.document.root.get("servers")
        server = self.document.object_at(servers[0], "A server") if servers and isinstance(servers, list) else {}
        url = str(server.get("url", "/"))
        for name, variable in self.document.object_at(server.get("variables", {}), "`variables`").items():
            url = url.replace(f"{{{name}}}", str(self.document.object_at(variable, "A variable").get("default")))[:2000]
        url = urljoin(self.source.get("url") or "", url)
        if "://" not in url:
            raise NoServer
        return url

    def _parameters(self) -> dict[tuple[str, str], dict[str, Any]]:
        found = {}
        for owner in (self.item, self.operation):
            if not isinstance(listed := owner.get("parameters") or [], list):
                raise ValueError("`parameters` must be a list.")
            for entry in listed:
                parameter = self.document.object_at(entry, "A parameter")
                if parameter.get("in") not in ("path", "query", "header", "cookie") or not parameter.get("name"):
                    raise ValueError("A parameter needs a `name`, and `in` must be path, query, header or cookie.")
                parameter = {**parameter, "name": str(parameter["name"])}
                found[parameter["in"], parameter["name"]] = parameter
        return found

    def _is_for_the_caller(self, parameter: dict[str, Any]) -> bool:
        """False for what the credential or Retinue fills in. Raises ValueError for one that nobody could."""
        place, name = parameter["in"], parameter["name"].lower()
        self.takes_idempotency_key |= (place, name) == ("header", "idempotency-key")
        if place == "header" and name in (*_IGNORED_HEADERS, "idempotency-key"):
            return False
        auth = self.source.get("auth") or {}
        if auth.get(place, "").lower() == name:
            return False
        if (place, name) in self._api_keys():
            if auth and parameter.get("required"):
                raise ValueError(
                    f"It requires a key in the {place} {parameter['name'][:100]}, and `auth` goes elsewhere."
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

    def _api_keys(self) -> Iterator[tuple[Any, str]]:
        components = self.document.object_at(self.document.root.get("components") or {}, "`components`")
        for scheme in self.document.object_at(components.get("securitySchemes") or {}, "`securitySchemes`").values():
            if isinstance(scheme, dict) and scheme.get("type") == "apiKey":
                yield scheme.get("in"), str(scheme.get("name")).lower()

    def _add_parameter(self, parameter: dict[str, Any]) -> None:
        place, key = parameter["in"], parameter["name"]
        if content := self.document.object_at(parameter.get("content") or {}, "`content`"):
            media_type, described = next(iter(content.items()))
            schema = self.schemas.convert(self.document.object_at(described, "`content`").get("schema", {}))
            style = "json" if _JSON.fullmatch(media_type) and place != "path" else None
        else:
            schema = self.schemas.convert(parameter.get("schema", {}))
            style = self._style({"style": "form" if place == "query" else "simple", **parameter}, schema, key)
        name = key
        while name in self.properties:
            name = f"{place}_{name}"
        if isinstance(description := parameter.get("description"), str) and isinstance(schema, dict):
            schema = {**schema, "description": description}
        self.properties[name] = schema
        self.required += [name] if parameter.get("required") is True or place == "path" else []
        if place != "path" or style:
            self.placements[name] = {"in": place, **({"name": key} if name != key else {}), **_styled(style)}

    def _style(self, described: dict[str, Any], schema: Any, name: str) -> str | None:
        style = str(described.get("style", "form"))
        if style == "deepObject":
            return "brackets"
        if style not in _DELIMITED:
            raise ValueError(f"{name[:100]} has the style {style[:40]}, which is not supported.")
        kinds = self.schemas.types_of(schema)
        if "object" not in kinds and "array" not in kinds and described.get("explode") is not False:
            return None
        if described.get("explode", style == "form") and style != "simple":
            return "spread" if "object" in kinds else None
        if "object" in kinds and (described.get("in") == "path" or described.get("explode")):
            raise ValueError(f"{name[:100]} is an object in a path or header, which is not supported.")
        return _DELIMITED[style] if not kinds or "object" in kinds or "array" in kinds else None

    def _add_body(self) -> dict[str, Any]:
        body = self.document.object_at(self.operation.get("requestBody") or {}, "`requestBody`")
        content = self.document.object_at(body.get("content") or {}, "`content`")
        if not content or (self.method == "GET" and not body.get("required")):
            return {}
        if self.method == "GET":
            raise ValueError("It requires a body with a GET, which is not supported.")
        by_type = {given.partition(";")[0].strip().lower(): described for given, described in content.items()}
        usable = [*filter(_JSON.fullmatch, by_type), *({MEDIA_TYPES["form"]} & by_type.keys())]
        if not usable:
            raise ValueError(f"Its body is {', '.join(by_type)[:200]}. Only JSON and form bodies are supported.")
        media_type = MEDIA_TYPES["json"] if MEDIA_TYPES["json"] in usable else usable[0]
        described, is_form = (
            self.document.object_at(by_type[media_type] or {}, "`content`"),
            media_type == MEDIA_TYPES["form"],
        )
        schema = self.schemas.convert(described.get("schema", {}))
        encodings = self.document.object_at(described.get("encoding") or {}, "`encoding`") if is_form else {}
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
            encoding = self.document.object_at((form_encodings or {}).get(name, {}), "`encoding`")
            style = self._style(encoding, schema, name) if encoding.keys() & {"style", "explode"} else None
            self.placements[name] = {"in": "body", **_styled(style)}

    def _add_whole_body(self, body: dict[str, Any], schema: Any, *, has_brackets: bool) -> None:
        name = "body"
        while name in self.properties:
            name = f"request_{name}"
        description = body["description"] if isinstance(body.get("description"), str) else "The request's body."
        self.properties[name] = {"description": description, **schema} if isinstance(schema, dict) else schema
        self.required += [name] if body.get("required") is True else []
        self.placements[name] = {"in": "whole_body", **_styled("brackets" if has_brackets else None)}

    def _description(self) -> str:
        summary, description = (str(self.operation.get(name) or "").strip() for name in ("summary", "description"))
        parts = ["Deprecated." if self.operation.get("deprecated") else "", "" if summary in description else summary]
        return "\n\n".join(filter(None, [*parts, description])) or f"{self.method} {self.path}"

    def _suggestion(self) -> Effects:
        summary = str(self.operation.get("summary") or "").strip()[:500]
        if self.method == "GET":
            return Effects(Risk.LOW, "read", reversible=False, idempotent=True, summary=summary)
        idempotent = self.method in ("PUT", "DELETE") or self.takes_idempotency_key
        risk = Risk.HIGH if self.method == "DELETE" else Risk.MEDIUM
        return Effects(risk, "write", reversible=False, idempotent=idempotent, summary=summary)


def _styled(style: str | None) -> dict[str, str]:
    return {"style": style} if style else {}
