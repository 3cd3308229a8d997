"""Collects an operation's inputs: the arguments that a model gives, and the values that Retinue fills in itself."""

import re
from dataclasses import dataclass, field
from typing import Any

from retinue.core.ids import new_id
from retinue.tools import schemas
from retinue.tools.advice import split_words
from retinue.tools.openapi.schemas import Schema, Schemas
from retinue.tools.openapi.security import Credentials, Security
from retinue.tools.requests import SAFE_METHODS, format_idempotency_key

MAX_ARGUMENTS = 2000

_IDEMPOTENCY_KEY = re.compile(r"(.*[^a-z])?idempoten(cy|ce|t)[-_]?(key|token|id)?|paypal-request-id")
_REQUEST_ID = re.compile(r".*(request|client|dedup\w*|unique)[-_]?(id|key|token)")
_OF_ANOTHER_REQUEST = re.compile("original|previous|prior|parent|related|source|target")
_SEARCHES = {"search", "list", "find", "query", "lookup"}
_CREATES = {"create", "add", "save", "send", "update", "insert"}
_HAS_NO_EFFECT = re.compile(r"deprecated|ignored|no longer|\bnot (\w+ ){0,3}idempoten", re.IGNORECASE)
_NEEDS_UUID = re.compile(r"'format': 'uuid|\b(must|has to|needs to) be [^.]{0,30}(uuid|guid)", re.IGNORECASE)
_DELIMITED = {
    **{"form": "comma", "simple": "comma"},
    **{"spaceDelimited": "space", "pipeDelimited": "pipe", "tabDelimited": "tab"},
}


@dataclass
class Inputs:
    schemas: Schemas
    security: Security
    credentials: Credentials
    name: str  # The operation's.
    method: str
    properties: Schema = field(default_factory=dict)
    required: list[str] = field(default_factory=list)
    placements: dict[str, dict[str, str]] = field(default_factory=dict)
    files: list[str] = field(default_factory=list)
    headers: dict[str, str] = field(default_factory=dict)
    idempotency_key: dict[str, str] | None = None
    json_type: str | None = None  # What a Content-Type parameter asks for in place of application/json.
    is_idempotent: bool = False  # The key's own name says what it is for.
    warnings: list[str] = field(default_factory=list)

    def add(self, key: str, schema: Any, placement: dict[str, Any], *, is_required: bool) -> str:
        """Add an argument that is sent as `key`. Returns its name, which has a prefix if `key` is taken."""
        if len(self.properties) >= MAX_ARGUMENTS:
            raise ValueError(f"It has more than {MAX_ARGUMENTS:,} parameters and fields.")
        name, is_whole = key, placement["in"] == "whole_body"
        while name in self.properties:
            name = f"{'request' if is_whole else placement['in']}_{name}"
        self.properties[name] = schema
        self.required += [name] if is_required else []
        placement = {**placement, "name": key if name != key and not is_whole else None}
        self.placements[name] = {part: value for part, value in placement.items() if value}
        return name

    def fills(self, place: str, key: str, schema: Any, *, is_required: bool) -> bool:
        """Say whether Retinue supplies this value, and not the model. Raises ValueError if nobody can."""
        location, description = (place, key.lower()), self.schemas.get_description(schema)
        if location in self.credentials.places or self._takes_call_id(place, key, schema, description):
            return True
        if not self.security.carries_credential(place, key, description, is_required=is_required):
            return False
        where = f"the {'field' if place == 'body' else place} {key[:100]}"
        is_declared_key = location in self.security.key_places
        if is_required and is_declared_key and self.credentials.auths:
            raise ValueError(f"It requires a key in {where}. Add that key to the source's `security` or `extra_auth`.")
        # An API such as Slack's takes its one token either as a parameter or in the header.
        is_token = key.lower() in ("token", "authorization") or (key.lower().endswith("token") and place != "header")
        is_sent_in_header = is_token and self.credentials.is_declared
        is_already_reported = is_declared_key and self.credentials.missing
        if is_required and not (is_sent_in_header or is_already_reported):
            self.warnings.append(f"No credential is set for {where}. Set `auth` or `extra_auth` to send one there.")
        return True

    def choose_style(self, described: dict[str, Any], schema: Any, name: str) -> str | None:
        """Return the style for a parameter or an encoding. Raises ValueError if there is none."""
        style = str(described.get("style", "form"))
        if style == "deepObject":
            return "brackets"
        kinds = self.schemas.join_types(schema)
        if style in ("label", "matrix") and described.get("in") == "path" and "object" not in kinds:
            if described.get("explode") and "array" in kinds:
                raise ValueError(f"{name[:100]} is an exploded list in the style {style}, which is not supported.")
            return style
        if style not in _DELIMITED:
            raise ValueError(f"{name[:100]} has the style {style[:40]}, which is not supported.")
        if "object" not in kinds and "array" not in kinds and described.get("explode") is not False:
            return None
        is_one_value = described.get("in") in ("path", "header") or style == "simple"
        if described.get("explode", style == "form") and not is_one_value:
            return "spread" if "object" in kinds else None
        if "object" in kinds and (described.get("in") == "path" or described.get("explode")):
            raise ValueError(f"{name[:100]} is an object in a path or header, which is not supported.")
        if kinds and "object" not in kinds and "array" not in kinds:
            return None
        return "comma" if described.get("in") == "path" else _DELIMITED[style]

    def _takes_call_id(self, place: str, key: str, schema: Any, description: str) -> bool:
        name = key.lower()[:100]
        is_standard = (place, name) == ("header", "idempotency-key")
        spellings = (name, "_".join(split_words(key[:100])))
        is_named = any(map(_IDEMPOTENCY_KEY.fullmatch, spellings)) and not _OF_ANOTHER_REQUEST.search(name)
        if not (is_named or (_REQUEST_ID.fullmatch(name) and "idempoten" in description.lower())):
            return False
        # A search, or an operation such as CancelPaymentByIdempotencyKey, names the key of an earlier request.
        words = {*split_words(self.name)}
        is_search = words & _SEARCHES and not words & _CREATES
        names_earlier_key = self.method in SAFE_METHODS or is_search or "idempotency" in words
        is_deprecated = isinstance(schema, dict) and schema.get("deprecated") is True
        if self.idempotency_key or (names_earlier_key and place != "header") or is_deprecated:
            return is_standard
        whole = self.schemas.complete({"allOf": [schema]})
        for key_format in ("uuid",) if _NEEDS_UUID.search(f"{whole} {description}") else (None, "uuid", "hex"):
            if not schemas.find_problem(format_idempotency_key(new_id("call"), key_format), whole):
                self.idempotency_key = {"in": place, "name": key, **({"format": key_format} if key_format else {})}
                self.is_idempotent = is_named and not _HAS_NO_EFFECT.search(description)
                return True
        return is_standard
