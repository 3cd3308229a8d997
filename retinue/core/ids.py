"""Ids are a prefix and a UUIDv7 in hex, so they say what they name and sort by time."""

import re
from uuid import UUID

from uuid_utils import uuid7

_ID = re.compile(r"([a-z]+)_([0-9a-f]{32})")


def new_id(prefix: str) -> str:
    return f"{prefix}_{uuid7().hex}"


def parse_id(value: str, prefix: str) -> UUID | None:
    match = _ID.fullmatch(value)
    return UUID(match[2]) if match and match[1] == prefix else None


def hex_of(id_: str) -> str:
    """The id as PostgreSQL takes it, for hand-written SQL."""
    return id_.rpartition("_")[2]


def looks_like_id(value: str) -> bool:
    return _ID.fullmatch(value) is not None
