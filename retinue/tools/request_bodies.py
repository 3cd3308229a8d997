"""Encodes the body of a tool's request."""

import base64
import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import httpx2

from retinue.core import jsontext
from retinue.tools.parameter_styles import as_text

FORMATS = ("json", "form", "none", "multipart", "raw")
MEDIA_TYPES = {"json": "application/json", "form": "application/x-www-form-urlencoded"}


@dataclass(frozen=True)
class Body:
    content_type: str
    data: bytes = field(repr=False)


@dataclass(frozen=True)
class Upload:
    """A workspace file, which takes the place of its path among a call's arguments."""

    filename: str
    media_type: str
    data: bytes = field(repr=False)

    def as_json(self) -> dict[str, str]:
        encoded = base64.b64encode(self.data).decode()
        return {"filename": self.filename, "media_type": self.media_type, "content_base64": encoded}


def encode_json(value: Any) -> Body:
    return Body(MEDIA_TYPES["json"], jsontext.encode(value))


def encode_raw(value: Any) -> Body:
    if isinstance(value, Upload):
        return Body(value.media_type, value.data)
    return Body("text/plain; charset=utf-8", as_text(value).encode())


def encode_multipart(values: Sequence[tuple[str, Any]], content_types: Mapping[str, str | None]) -> Body | None:
    parts: list[tuple[str, tuple[str | None, bytes, str | None]]] = []
    # Files go last, because servers that stream an upload need the other fields first.
    for key, value in sorted(values, key=lambda pair: isinstance(pair[1], Upload)):
        if isinstance(value, Upload):
            parts.append((key, (value.filename, value.data, content_types.get(key) or value.media_type)))
        else:
            usual_type = MEDIA_TYPES["json"] if isinstance(value, dict | list) else None
            parts.append((key, (None, as_text(value).encode(), content_types.get(key) or usual_type)))
    if not parts:
        return None
    # No part can contain its own digest, and the evidence of a call can be rebuilt with the same boundary.
    boundary = hashlib.sha256(b"".join(data for _, (_, data, _) in parts)).hexdigest()[:40]
    content_type = f"multipart/form-data; boundary={boundary}"
    return Body(content_type, httpx2.Request("POST", "/", files=parts, headers={"Content-Type": content_type}).read())
