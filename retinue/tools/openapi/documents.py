"""Reads an OpenAPI document's text, and follows its references."""

import json
import re
from typing import Any

from referencing import Registry, Resource
from referencing.exceptions import Unresolvable

from retinue.core import json_size, jsontext, yamltext
from retinue.core.errors import TooLarge
from retinue.tools.offers import MAX_DOCUMENT_BYTES


class Document:
    def __init__(self, root: Any) -> None:
        """Wrap a parsed document. Raises ValueError unless it is OpenAPI 3.0 or 3.1."""
        if isinstance(root, dict) and "swagger" in root:
            raise ValueError("This is a Swagger 2.0 document. Convert it to OpenAPI 3.0 or 3.1 first.")
        if not (isinstance(root, dict) and "openapi" in root):
            raise ValueError("This is not an OpenAPI document: it has no `openapi` field.")
        if not (version := re.match(r"3\.[01](?!\d)", str(root["openapi"]))):
            raise ValueError(f"OpenAPI {str(root['openapi'])[:20]} is not supported, only 3.0 and 3.1.")
        self.root, self.is_3_0 = root, version[0] == "3.0"
        self._resolver = Registry().with_resource("", Resource.opaque(root)).resolver()

    def look_up(self, reference: Any) -> Any:
        if not (isinstance(reference, str) and reference.startswith("#")):
            raise ValueError(
                f"The reference {str(reference)[:200]} points outside the document, which is not supported."
            )
        try:
            return self._resolver.lookup(reference).contents
        except (Unresolvable, ValueError, TypeError):
            raise ValueError(f"The reference {reference[:200]} points at nothing.") from None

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
        raise TooLarge("too_large", f"An OpenAPI document is limited to {MAX_DOCUMENT_BYTES:,} bytes.")
    text = text.removeprefix("\ufeff")
    is_json = text.lstrip().startswith("{")
    try:
        root = _parse_json(text) if is_json else yamltext.loads(text)
    except ValueError as error:
        reason = str(error)[:500]
        raise ValueError(f"This is not acceptable {'JSON' if is_json else 'YAML'}: {reason}.") from None
    return Document(jsontext.clean(root))


def _parse_json(text: str) -> Any:
    json_size.check(text, "This document")
    try:
        return jsontext.check_depth(json.loads(text))
    except RecursionError:
        raise ValueError(jsontext.TOO_DEEP) from None
