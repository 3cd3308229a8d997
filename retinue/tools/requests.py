"""Turns arguments into an HTTP request. They are data: none can change where the request goes."""

import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, urlencode

import httpx2

from retinue.core import jsontext
from retinue.core.addresses import parse_url

MAX_URL_LENGTH = 16_000

_PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
_TEMPLATE = re.compile(r"(?P<origin>[^/]*//[^/?]*)(?P<path>[^?]*)\??(?P<query>.*)", re.DOTALL)


@dataclass(frozen=True)
class ToolRequest:
    url: str
    body: bytes | None


def placeholders_in(template: str) -> list[str]:
    """Raises ValueError unless `template` is a URL with `{name}` in its path only."""
    parse_url(_PLACEHOLDER.sub("x", template))
    origin, path, query = _parts_of(template)
    if re.search("[{}]", origin + query + _PLACEHOLDER.sub("", path)):
        raise ValueError("A {name} may stand only in the URL's path. Other arguments go in the query or the body.")
    return _PLACEHOLDER.findall(path)


def build_request(http: dict[str, Any], arguments: dict[str, Any]) -> ToolRequest:
    """Raises ValueError, for the model or an editing reviewer to read, if the arguments cannot be sent."""
    origin, path, query = _parts_of(http["url"])
    in_path = _PLACEHOLDER.findall(path)
    path = _PLACEHOLDER.sub(lambda match: _path_segment(match[1], arguments.get(match[1])), path)
    if {".", ".."} & set(path.split("/")):
        raise ValueError("'.' and '..' cannot be used in the URL's path")
    rest = {name: value for name, value in arguments.items() if name not in in_path}
    body = None
    if http["method"] in ("GET", "DELETE"):
        taken = {*httpx2.QueryParams(query), (http.get("auth") or {}).get("query")}
        if clash := taken & rest.keys():
            raise ValueError(f"{clash.pop()} is set by the tool and cannot be an argument")
        query = "&".join(filter(None, [query, _query_string(rest)]))
    else:
        body = jsontext.encode(rest)
    url = f"{origin}{path}?{query}" if query else origin + path
    if len(url) > MAX_URL_LENGTH:
        raise ValueError(f"they make the URL longer than {MAX_URL_LENGTH:,} characters")
    return ToolRequest(url, body)


def with_parameter(url: str, name: str, value: str) -> str:
    return f"{url}{'&' if '?' in url else '?'}{_query_string({name: value})}"


def _parts_of(template: str) -> tuple[str, str, str]:
    match = _TEMPLATE.fullmatch(template)
    assert match
    return match["origin"], match["path"], match["query"]


def _path_segment(name: str, value: Any) -> str:
    if value in (None, "") or isinstance(value, list | dict):
        raise ValueError(f"{name} goes in the URL's path, so it must be a number or a string that is not empty")
    return quote(_as_text(value), safe="")


def _query_string(arguments: dict[str, Any]) -> str:
    # Dropped, it could turn "delete none of them" into "delete all".
    if empty := [name for name, value in arguments.items() if value is None or value == []]:
        raise ValueError(f"{empty[0]} goes in the URL's query, which cannot hold null or an empty list")
    pairs = [
        (name, _as_text(item))
        for name, value in arguments.items()
        for item in (value if isinstance(value, list) else [value])
    ]
    return urlencode(pairs, quote_via=quote)


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else jsontext.dumps(value)
