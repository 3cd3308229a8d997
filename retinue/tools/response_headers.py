"""Chooses the response headers that an agent may need in order to go on, such as `Location` and `Link`."""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote

import httpx2

MAX_CHARACTERS = 8000
STANDARD = ("location", "link", "etag", "last-modified", "retry-after", "content-range", "content-location")

# An API can put a cursor or an id in a header of any name. So these patterns list what is left out.
_SECRET = re.compile(
    r".*(cookie|auth|secret|passw|csrf|xsrf|(?<!upload-)session|signature|credential|jwt|(api|access|private|subscription).?key).*"
    r"|(?!.*(page|next|prev|contin|cursor|sync|skip)).*token.*"
)
_NOISE = re.compile(
    r"accept.*|age|alt-svc|cache.*|connection|date|expect-ct|expires|keep-alive|nel|p3p|pragma|priority|report.*"
    r"|server.*|trailer|transfer-encoding|upgrade|vary|via|idempoten.*|retinue-.*|origin-agent-cluster"
    r"|(access-control|cross-origin|strict-transport|timing|cf|cdn|fly|akamai|surrogate)-.*|.*-policy(-report-only)?"
    r"|.*(rate.?limit|trace|timing|runtime|latency|processing|response-time|version(?!-id)|cache|served-by|scopes).*"
    r"|x-(frame|xss|content-type|download|permitted|dns|powered|robots|ua|timer|envoy|kong|amz-cf|amz-id|vercel|azure"
    r"|accepted|backend|server|b3|varnish|proxy|forwarded|real-ip|github-media).*"
)
_ABOUT_THE_BODY = re.compile(r"content-(type|length|encoding|language|md5)")
_REQUEST_ID = re.compile(r".*(request|correlation).?id")


def select(response: httpx2.Response, method: str, *, has_body: bool) -> dict[str, str]:
    """Return the useful headers, with names in lower case."""
    chosen, room = {}, MAX_CHARACTERS
    for name, value in sorted(response.headers.items(), key=lambda header: header[0] not in STANDARD):
        is_repetition = _ABOUT_THE_BODY.fullmatch(name) and method != "HEAD"
        is_for_logs = _REQUEST_ID.fullmatch(name) and has_body  # With no body, it may be the only id of the work.
        is_useful = not (_SECRET.fullmatch(name) or _NOISE.fullmatch(name) or is_repetition or is_for_logs)
        if is_useful and value and len(name) + len(value) <= room:
            chosen[name], room = value, room - len(name) - len(value)
    return chosen


def describe(headers: Mapping[str, str]) -> str:
    """Return the headers as a model reads them."""
    return "\n".join(["Response headers:", *(f"{name}: {value}" for name, value in headers.items())]) if headers else ""


def as_fact(status: int | None, headers: Mapping[str, str]) -> dict[str, Any]:
    """Return the `response` variable of expressions. CEL cannot split a string, so this adds `location_id`."""
    fact: dict[str, Any] = {"status": status, "headers": dict(headers)}
    if location := fact["headers"].get("location"):
        fact["location_id"] = unquote(re.split("[?#]", location)[0].rstrip("/").rpartition("/")[2])
    return fact
