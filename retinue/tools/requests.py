"""Builds an HTTP request from a call's arguments. No argument can redirect the request or pose as another argument."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, urlencode

import httpx2

from retinue.core import jsontext
from retinue.core.addresses import parse_url

MAX_URL_LENGTH = 16_000

PLACES = ("path", "query", "header", "body", "whole_body")
STYLES = ("comma", "space", "pipe", "spread", "brackets", "json")
MEDIA_TYPES = {"json": "application/json", "form": "application/x-www-form-urlencoded"}

_DELIMITERS = {"comma": ",", "space": " ", "pipe": "|"}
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
    return http.get("body") or ("none" if http["method"] in ("GET", "DELETE") else "json")


def locate_argument(http: Http, name: str) -> tuple[str, str]:
    """Return where in the request an argument goes, and under which name."""
    placed = _PlacedArguments(http, {name: None}, find_placeholders(http["url"]))
    return placed.places[name], placed.placements.get(name, {}).get("name", name)


def build_request(http: Http, arguments: dict[str, Any]) -> ToolRequest:
    """Build the request. Raises ValueError, worded for a model or a reviewer, if the arguments cannot be sent."""
    origin, path, query = _split_url(http["url"])
    auth = http.get("auth") or {}
    placed = _PlacedArguments(http, arguments, _PLACEHOLDER.findall(path))
    path = _PLACEHOLDER.sub(lambda match: placed.encode_segment(match[1]), path)
    if {".", ".."} & set(path.split("/")):
        raise ValueError("'.' and '..' cannot be used in the URL's path")
    pairs = placed.list_pairs("query", taken={*(query and httpx2.QueryParams(query)), auth.get("query", "")})
    query = "&".join(filter(None, [query, _encode_pairs(pairs)]))
    url = f"{origin}{path}?{query}" if query else origin + path
    if len(url) > MAX_URL_LENGTH:
        raise ValueError(f"they make the URL longer than {MAX_URL_LENGTH:,} characters")
    headers = dict(placed.list_pairs("header", taken=()))
    if unfit := [name for name, value in headers.items() if not _HEADER_VALUE.fullmatch(value)]:
        raise ValueError(f"the header {unfit[0]} takes one line of printable ASCII, with no space at either end")
    if (body := placed.encode_body()) is not None:
        headers["Content-Type"] = MEDIA_TYPES[get_body_format(http)]
    return ToolRequest(url, headers, body)


def add_parameter(url: str, name: str, value: str) -> str:
    return f"{url}{'&' if '?' in url else '?'}{_encode_pairs([(name, value)])}"


class _PlacedArguments:
    """One call's arguments, grouped by the part of the request in which they go."""

    def __init__(self, http: Http, arguments: dict[str, Any], in_path: Collection[str]) -> None:
        self.arguments, self.format, self.placements = arguments, get_body_format(http), http.get("arguments") or {}
        has_whole_body = any(placement["in"] == "whole_body" for placement in self.placements.values())
        usual = "query" if self.format == "none" or has_whole_body else "body"
        self.places = {
            name: "path" if name in in_path else self.placements.get(name, {}).get("in", usual)
            for name in (*arguments, *self.placements)
        }

    def encode_segment(self, name: str) -> str:
        value = self.arguments.get(name)
        if isinstance(value, list) and self._get_style(name) == "comma":
            value = _join(name, value, ",")
        if value in (None, "") or isinstance(value, list | dict):
            raise ValueError(f"{name} goes in the URL's path, so it must be a number or a string that is not empty")
        return quote(_as_text(value), safe="," if self._get_style(name) == "comma" else "")

    def encode_body(self) -> bytes | None:
        if whole := [name for name, place in self.places.items() if place == "whole_body"]:
            if whole[0] not in self.arguments:
                return None
            value = self.arguments[whole[0]]
            if self.format == "json":
                return jsontext.encode(value)
            if not isinstance(value, dict):
                raise ValueError(f"{whole[0]} is sent as a form, so it must be an object")
            return _encode_pairs(list(_make_pairs(whole[0], value, self._get_style(whole[0]) or "spread", ""))).encode()
        if self.format == "json":
            owners = self._map_keys("body")
            fields = {self._claim(owners, self._get_key(name), name): value for name, value in self._select("body")}
            return jsontext.encode(fields)
        return _encode_pairs(self.list_pairs("body", taken=())).encode() if self.format == "form" else None

    def list_pairs(self, place: str, *, taken: Collection[str]) -> list[tuple[str, str]]:
        owners = self._map_keys(place) | dict.fromkeys(taken, "")
        default_style = "comma" if place == "header" else None
        return [
            (self._claim(owners, key, name), text)
            for name, value in self._select(place)
            for key, text in _make_pairs(name, value, self._get_style(name) or default_style, self._get_key(name))
        ]

    def _select(self, place: str) -> list[tuple[str, Any]]:
        return [(name, value) for name, value in self.arguments.items() if self.places[name] == place]

    def _map_keys(self, place: str) -> dict[str, str]:
        return {self._get_key(name): name for name in self.placements if self.places[name] == place}

    def _claim(self, owners: dict[str, str], key: str, name: str) -> str:
        """Reserve `key` for the argument `name`. Rules check arguments by name, so none may arrive under another's."""
        # Many servers merge the query and the body, and some take `_method` for the method.
        if key != self._get_key(name) and key.casefold() in {
            "_method",
            *map(str.casefold, self.places.keys() - {name}),
        }:
            raise ValueError(f"{key[:100]} cannot be a key inside {name[:100]}")
        if owners.setdefault(key, name) != name:
            raise ValueError(f"{key[:100]} is set by {owners[key] or 'the tool'} and cannot come from {name[:100]}")
        return key

    def _get_key(self, name: str) -> str:
        return str(self.placements.get(name, {}).get("name", name))

    def _get_style(self, name: str) -> str | None:
        return self.placements.get(name, {}).get("style")  # type: ignore[no-any-return]


def _make_pairs(name: str, value: Any, style: str | None, key: str) -> Iterator[tuple[str, str]]:
    if style == "json":
        yield key, jsontext.dumps(value)
    # Dropping an empty value could turn "delete none of them" into "delete all".
    elif value is None or value == [] or (value == {} and style and key):
        raise ValueError(f"{name} goes in a query, a header or a form, which cannot hold null or an empty list")
    elif style == "brackets" and isinstance(value, list | dict):
        for inner, item in value.items() if isinstance(value, dict) else enumerate(value):
            if re.search(r"[][]", str(inner)):
                raise ValueError(f"a key in {name} cannot hold a square bracket")
            yield from _make_pairs(name, item, style, f"{key}[{inner}]" if key else str(inner))
    elif style == "spread" and isinstance(value, dict):
        for inner, item in value.items():
            yield from _make_pairs(name, item, None, inner)
    elif style in _DELIMITERS and isinstance(value, list | dict):
        items = [part for pair in value.items() for part in pair] if isinstance(value, dict) else value
        yield key, _join(name, items, _DELIMITERS[style])
    else:
        yield from ((key, _as_text(item)) for item in (value if isinstance(value, list) else [value]))


def _join(name: str, items: list[Any], delimiter: str) -> str:
    if any(delimiter in _as_text(item) for item in items):
        raise ValueError(f"the items of {name} are sent with {delimiter!r} between them, so no item can contain it")
    return delimiter.join(map(_as_text, items))


def _split_url(template: str) -> tuple[str, str, str]:
    match = _TEMPLATE.fullmatch(template)
    assert match
    return match["origin"], match["path"], match["query"]


def _encode_pairs(pairs: list[tuple[str, str]]) -> str:
    return urlencode(pairs, quote_via=quote)


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else jsontext.dumps(value)
