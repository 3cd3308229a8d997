"""Creates and parses ids. An id is a prefix that names its type, and a UUIDv7 in hex that sorts by time."""

import re
from datetime import datetime
from uuid import UUID

from uuid_utils import uuid7

_ID = re.compile(r"([a-z]+)_([0-9a-f]{32})")


def new_id(prefix: str) -> str:
    return f"{prefix}_{uuid7().hex}"


def parse_id(value: str, prefix: str) -> UUID | None:
    match = _ID.fullmatch(value)
    return UUID(match[2]) if match and match[1] == prefix else None


def strip_prefix(id_: str) -> str:
    """Return the id without its prefix, as hand-written SQL needs it."""
    return id_.rpartition("_")[2]


def looks_like_id(value: str) -> bool:
    return _ID.fullmatch(value) is not None


def make_first_id(prefix: str, moment: datetime) -> str:
    """Return an id that sorts before every id that was made from `moment` on."""
    return f"{prefix}_{int(moment.timestamp() * 1000):012x}{'0' * 20}"
