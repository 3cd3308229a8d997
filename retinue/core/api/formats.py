"""Parses JSON request bodies within size limits, and renders JSON responses."""

from collections.abc import Mapping
from typing import IO, Any

from rest_framework.exceptions import ParseError
from rest_framework.negotiation import BaseContentNegotiation
from rest_framework.parsers import BaseParser
from rest_framework.renderers import BaseRenderer

from retinue.core import json_size, jsontext
from retinue.core.errors import TooLarge

# A body is larger than this only to carry a document, which is one string, or a batch.
_ORDINARY_BODY_BYTES = 2**20
_VALUES_IN_A_LARGER_BODY = 100_000
_BYTES_WITHOUT_ESCAPES = 11 * 2**20


def _check_larger_body(text: bytes, view: Any) -> None:
    json_size.check(text, "The body", getattr(view, "max_body_values", _VALUES_IN_A_LARGER_BODY))
    # One emoji makes Python keep a whole string at four bytes a character, so a long one is refused unparsed.
    text = text.replace(b"\\\\", b"_")
    if len(text) - text.count(b"\\") - 4 * text.count(b"\\u") > _BYTES_WITHOUT_ESCAPES:
        raise TooLarge("too_large", "The body is too large. A document in it is limited to 10 MiB.")


class JSONParser(BaseParser):
    media_type = "application/json"

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        text = stream.read()
        if len(text) > _ORDINARY_BODY_BYTES:
            _check_larger_body(text, (parser_context or {}).get("view"))
        try:
            body = jsontext.loads(text)
        except ValueError as error:
            raise ParseError(f"The body is not acceptable JSON: {error}.") from error
        if not isinstance(body, dict):
            raise ParseError("The body must be a JSON object.")
        return jsontext.clean(body)


class JSONRenderer(BaseRenderer):
    media_type = "application/json"
    format = "json"
    charset = None

    def render(self, data: Any, accepted_media_type: str | None = None, renderer_context: Any = None) -> bytes:
        return b"" if data is None else jsontext.encode(data) + b"\n"


class AlwaysJSON(BaseContentNegotiation):
    """Ignores the content type, so that plain `curl -d` works. Keys travel in a header, so this is no CSRF risk."""

    def select_parser(self, request: Any, parsers: Any) -> Any:
        return parsers[0]

    def select_renderer(self, request: Any, renderers: Any, format_suffix: str | None = None) -> Any:
        return renderers[0], renderers[0].media_type
