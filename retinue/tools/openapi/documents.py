"""Reads an OpenAPI document's text, and follows its references."""

import json
import re
from typing import Any

from referencing import Registry, Resource
from referencing.exceptions import Unresolvable

from retinue.core import json_size, jsontext, yamltext
from retinue.core.errors import TooLarge
from retinue.tools.offers import MAX_DOCUMENT_BYTES

_ESCAPES = re.compile(r"\\(0|x00|u0000|u[dD][89a-fA-F]|U0000)")


class Document:
    def __init__(self, root: Any) -> None:
        """Wrap a parsed document. Raises ValueError unless it is Swagger 2.0, or OpenAPI 3.0 to 3.2."""
        if not (isinstance(root, dict) and root.keys() & {"openapi", "swagger"}):
            raise ValueError("This is not an OpenAPI document: it has no `openapi` field and no `swagger` field.")
        given = str(root.get("openapi", root.get("swagger")))
        if not (version := re.match(r"2(?=\.0|$)|3\.[012](?!\d)", given)):
            raise ValueError(f"OpenAPI {given[:20]} is not supported, only 2.0 (Swagger) and 3.0 to 3.2.")
        self.root, self.is_swagger = root, version[0] == "2"
        if self.is_swagger and "paths" not in root:
            raise ValueError("This Swagger 2.0 document has no `paths`.")
        self.ignores_siblings = version[0] in ("2", "3.0")  # Of a `$ref`.
        self._resolver = Registry().with_resource("", Resource.opaque(root)).resolver()
        self._targets: dict[str, Any] = {}

    def look_up(self, reference: Any) -> Any:
        if not (isinstance(reference, str) and reference.startswith("#")):
            raise ValueError(
                f"The reference {str(reference)[:200]} points outside the document, which is not supported."
            )
        if reference not in self._targets:
            try:
                self._targets[reference] = self._resolver.lookup(reference).contents
            except (Unresolvable, ValueError, TypeError):
                raise ValueError(f"The reference {reference[:200]} points at nothing.") from None
        return self._targets[reference]

    def resolve(self, part: Any, what: str) -> dict[str, Any]:
        """Return the object that `part` is or refers to. `what` names the part in error messages."""
        for _ in range(jsontext.MAX_DEPTH):
            if not isinstance(part, dict):
                raise ValueError(f"{what} must be an object.")
            if "$ref" not in part:
                return part
            part = self.look_up(part["$ref"])
        raise ValueError(f"{what} refers to itself.")


def parse(text: str) -> Document:
    """Parse a JSON or YAML document. Raises ValueError with the reason, or TooLarge."""
    if len(text.encode()) > MAX_DOCUMENT_BYTES:
        raise make_size_error()
    text = text.removeprefix("\ufeff")
    is_json = text.lstrip().startswith("{")
    try:
        root = _parse_json(text) if is_json else yamltext.loads(text)
    except ValueError as error:
        reason = str(error)[:500]
        raise ValueError(f"This is not acceptable {'JSON' if is_json else 'YAML'}: {reason}.") from None
    # Only an escape, or the character itself, can put something into a string that cannot be stored.
    is_clean = not _ESCAPES.search(text) and jsontext.clean_text(text) == text
    return Document(root if is_clean else jsontext.clean(root))


def make_size_error() -> TooLarge:
    advice = "JSON without indentation, as `jq -c .` writes it, may be small enough."
    return TooLarge("too_large", f"An OpenAPI document is limited to {MAX_DOCUMENT_BYTES:,} bytes. {advice}")


def _parse_json(text: str) -> Any:
    json_size.check(text, "This document")
    try:
        return jsontext.check_depth(json.loads(text))
    except RecursionError:
        raise ValueError(jsontext.TOO_DEEP) from None
