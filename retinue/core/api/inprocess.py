"""Builds the requests that this process sends to its own views."""

import io
from typing import Any
from urllib.parse import unquote, urlsplit

from django.core.handlers.wsgi import WSGIRequest


def build_wsgi_request(method: str, url: str, headers: dict[str, str], body: bytes, **attributes: Any) -> WSGIRequest:
    environ = {
        "REQUEST_METHOD": method,
        "PATH_INFO": unquote(urlsplit(url).path, "latin-1"),
        "QUERY_STRING": urlsplit(url).query,
        "CONTENT_LENGTH": str(len(body)),
        "wsgi.input": io.BytesIO(body),
    }
    request = WSGIRequest(environ | {f"HTTP_{name.upper().replace('-', '_')}": text for name, text in headers.items()})
    vars(request).update(attributes)
    return request
