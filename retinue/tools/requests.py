"""Builds an HTTP request from a call's arguments. No argument can redirect the request or pose as another argument."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, unquote, urlencode
from uuid import UUID

import httpx2
import uritemplate

from retinue.core.addresses import parse_url
from retinue.core.ids import strip_prefix
from retinue.tools import request_bodies
from retinue.tools.parameter_styles import PATH_STYLES, as_text, make_pairs
from retinue.tools.request_bodies import MEDIA_TYPES, Body

MAX_URL_LENGTH = 16_000

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")
SAFE_METHODS = ("GET", "HEAD", "OPTIONS")
PLACES = ("path", "query", "header", "body", "whole_body")

_PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
_TEMPLATE = re.compile(r"(?P<origin>[^/]*//[^/?]*)(?P<path>[^?]*)\??(?P<query>.*)", re.DOTALL)
_HEADER_VALUE = re.compile(r"([!-~]([ -~]*[!-~])?)?")

Http = Mapping[str, Any]


@dataclass(frozen=True)
class ToolRequest:
    url: str
    headers: dict[str, str]
    body: bytes | None


def find_placeholders(template: str) -> list[str]:
    """Return the `{name}` placeholders in a URL. Raises ValueError if the URL is bad or has one outside its path."""
    parse_url(_PLACEHOLDER.sub("x", template))
    origin, path, query = _split_url(template)
    if re.search("[{}]", origin + query + _PLACEHOLDER.sub("", path)):
        raise ValueError("A {name} is allowed only in the URL's path. Other arguments go in the query or the body.")
    return _PLACEHOLDER.findall(path)


def get_body_format(http: Http) -> str:
    return http.get("body") or ("none" if http["method"] in (*SAFE_METHODS, "DELETE") else "json")


def list_auths(remote: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    """Return every credential's settings from an `http`, an `mcp` or an `openapi` object."""
    return list(filter(None, [remote.get("auth"), *(remote.get("extra_auth") or ())]))


def acts_as_user(remote: Mapping[str, Any] | None) -> bool:
    """Say whether requests go with the token of the run's user."""
    return any("oauth_app" in auth for auth in list_auths(remote or {}))


def locate_credential(auth: Mapping[str, Any]) -> tuple[str, str]:
    """Return where in the request a credential goes, and its name there in lower case."""
    return next((place, auth[place].lower()) for place in ("header", "query", "body") if place in auth)


def locate_argument(http: Http, name: str) -> tuple[str, str]:
    """Return where in the request an argument goes, and under which name."""
    placed = _PlacedArguments(http, {name: None}, find_placeholders(http["url"]))
    return placed.places[name], placed.placements.get(name, {}).get("name", name)


def omit_unsent_nulls(http: Http, arguments: dict[str, Any]) -> dict[str, Any]:
    """Return the arguments without the nulls that the request leaves out. Only a JSON body can hold a null."""
    if None not in arguments.values():
        return arguments
    placed = _PlacedArguments(http, arguments, find_placeholders(http["url"]))
    in_json = {name for name, place in placed.places.items() if placed.format == "json" and place.endswith("body")}
    return {name: value for name, value in arguments.items() if value is not None or name in in_json}


def format_idempotency_key(call_id: str, key_format: str | None) -> str:
    """Return a call's id as it is, or as the `uuid` or the 32 `hex` digits that some APIs insist on."""
    digits = strip_prefix(call_id)
    return str(UUID(digits)) if key_format == "uuid" else digits if key_format == "hex" else call_id


def build_request(
    http: Http, arguments: dict[str, Any], call_id: str = "0" * 32, secrets: Mapping[str, str] | None = None
) -> ToolRequest:
    """Build the request. Raises ValueError, worded for a model or a reviewer, if the arguments cannot be sent.

    `secrets` has the credentials that go in the body, by field.
    """
    origin, path, query = _split_url(http["url"])
    placed = _PlacedArguments(http, arguments, _PLACEHOLDER.findall(path))
    placed.fill(call_id, secrets or {})
    path = _PLACEHOLDER.sub(lambda match: placed.encode_segment(match[1]), path)
    if {".", ".."} & set(path.split("/")):
        raise ValueError("'.' and '..' cannot be used in the URL's path")
    taken = {*(query and httpx2.QueryParams(query)), *(auth.get("query", "") for auth in list_auths(http))}
    query = "&".join(filter(None, [query, _encode_pairs(placed.list_pairs("query", taken))]))
    url = f"{origin}{path}?{query}" if query else origin + path
    if len(url) > MAX_URL_LENGTH:
        raise ValueError(f"they make the URL longer than {MAX_URL_LENGTH:,} characters")
    headers = dict(placed.list_pairs("header"))
    if unfit := [name for name, value in headers.items() if not _HEADER_VALUE.fullmatch(value)]:
        raise ValueError(f"the header {unfit[0]} takes one line of printable ASCII, with no space at either end")
    if body := placed.encode_body():
        headers["Content-Type"] = body.content_type
    return ToolRequest(url, headers, body.data if body else None)


def set_parameter(url: str, name: str, value: str) -> str:
    """Return the URL with this query parameter in place of any other of the same name."""
    start, _, query = url.partition("?")
    others = [pair for pair in query.split("&") if pair and unquote(pair.partition("=")[0]) != name]
    return f"{start}?{'&'.join([*others, _encode_pairs([(name, value)])])}"


class _PlacedArguments:
    """One call's arguments, grouped by the part of the request in which they go."""

    def __init__(self, http: Http, arguments: dict[str, Any], in_path: Collection[str]) -> None:
        self.http, self.arguments = http, arguments
        self.format, self.placements = get_body_format(http), http.get("arguments") or {}
        self.whole_body = next((name for name, one in self.placements.items() if one["in"] == "whole_body"), None)
        usual = "query" if self.format == "none" or self.whole_body else "body"
        self.places = {
            name: "path" if name in in_path else self.placements.get(name, {}).get("in", usual)
            for name in (*arguments, *self.placements)
        }
        self.filled: dict[str, dict[str, str]] = {"query": {}, "header": {}, "body": {}}

    def fill(self, call_id: str, secrets: Mapping[str, str]) -> None:
        """Add the values that Retinue sets itself."""
        fields = {auth["body"]: secrets.get(auth["body"], "") for auth in list_auths(self.http) if "body" in auth}
        self.filled["query" if self.format in ("none", "raw") else "body"] |= fields
        if key := self.http.get("idempotency_key"):
            self.filled[key["in"]][key["name"]] = format_idempotency_key(call_id, key.get("format"))

    def encode_segment(self, name: str) -> str:
        value, style = self.arguments.get(name), self._get_style(name)
        is_list = isinstance(value, list)
        if value in (None, "", []) or isinstance(value, dict) or (is_list and style not in PATH_STYLES):
            raise ValueError(f"{name} goes in the URL's path, so it must be a number or a string that is not empty")
        [(_, text)] = make_pairs(name, value, "comma", name)
        key = re.sub(r"\W", "_", self._get_key(name))
        template = "{" + PATH_STYLES.get(style, "") + key + "}"
        return uritemplate.expand(template, {key: as_text(text).split(",") if is_list else as_text(text)})

    def encode_body(self) -> Body | None:
        if self.format == "none":
            return None
        if self.whole_body:
            return self._encode_whole_body(self.whole_body)
        given = self._select("body")
        if not (given or self.filled["body"]) and self.http["method"] in SAFE_METHODS:
            return None
        if self.format == "json":
            owners = self._map_keys("body")
            fields = {self._claim(owners, self._get_key(name), name): value for name, value in given}
            return request_bodies.encode_json(fields | self.filled["body"])
        if self.format == "form":
            return Body(MEDIA_TYPES["form"], _encode_pairs(self.list_pairs("body")).encode())
        types = {self._get_key(name): one.get("content_type") for name, one in self.placements.items()}
        return request_bodies.encode_multipart(self._list_values("body", ()), types)

    def list_pairs(self, place: str, taken: Collection[str] = ()) -> list[tuple[str, str]]:
        return [(key, as_text(value)) for key, value in self._list_values(place, taken)]

    def _list_values(self, place: str, taken: Collection[str]) -> list[tuple[str, Any]]:
        owners = self._map_keys(place) | dict.fromkeys(taken, "")
        default_style = "comma" if place == "header" else None
        values = [
            (self._claim(owners, key, name), item)
            for name, value in self._select(place)
            for key, item in make_pairs(name, value, self._get_style(name) or default_style, self._get_key(name))
        ]
        return [*values, *self.filled[place].items()]

    def _encode_whole_body(self, name: str) -> Body | None:
        value, filled = self.arguments.get(name, {} if self.filled["body"] else None), self.filled["body"]
        if value is None and not (self.format == "json" and name in self.arguments):
            return None
        if self.format == "raw":
            return request_bodies.encode_raw(value)
        if isinstance(value, dict):
            if clash := [key for key in value if key.casefold() in map(str.casefold, filled)]:
                raise ValueError(f"{clash[0]} is set by the tool and cannot come from {name[:100]}")
            value = value | filled
        elif self.format != "json" or filled:
            raise ValueError(f"{name} must be an object")
        if self.format == "json":
            return request_bodies.encode_json(value)
        pairs = list(make_pairs(name, value, self._get_style(name) or "spread", ""))
        if self.format == "multipart":
            return request_bodies.encode_multipart(pairs, {})
        return Body(MEDIA_TYPES["form"], _encode_pairs([(key, as_text(item)) for key, item in pairs]).encode())

    def _select(self, place: str) -> list[tuple[str, Any]]:
        return [(name, value) for name, value in self.arguments.items() if self.places[name] == place]

    def _map_keys(self, place: str) -> dict[str, str]:
        owners = {self._get_key(name): name for name in self.placements if self.places[name] == place}
        return owners | dict.fromkeys(self.filled[place], "")

    def _claim(self, owners: dict[str, str], key: str, name: str) -> str:
        """Reserve `key` for the argument `name`. Rules check arguments by name, so none may arrive under another's."""
        # Many servers merge the query and the body, and some take `_method` for the method.
        if key != self._get_key(name) and key.casefold() in {
            "_method",
            *map(str.casefold, self.places.keys() - {name}),
            *(other.casefold() for filled in self.filled.values() for other in filled),
        }:
            raise ValueError(f"{key[:100]} cannot be a key inside {name[:100]}")
        if owners.setdefault(key, name) != name:
            raise ValueError(f"{key[:100]} is set by {owners[key] or 'the tool'} and cannot come from {name[:100]}")
        return key

    def _get_key(self, name: str) -> str:
        return str(self.placements.get(name, {}).get("name", name))

    def _get_style(self, name: str) -> str:
        return str(self.placements.get(name, {}).get("style", ""))


def _split_url(template: str) -> tuple[str, str, str]:
    match = _TEMPLATE.fullmatch(template)
    assert match
    return match["origin"], match["path"], match["query"]


def _encode_pairs(pairs: list[tuple[str, str]]) -> str:
    return urlencode(pairs, quote_via=quote)
