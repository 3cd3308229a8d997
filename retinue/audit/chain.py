"""Hashing and signing for the audit chain. The format must not change: see docs/reference/audit-export.md."""

import hashlib
from collections.abc import Mapping
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from retinue.core import jsontext

FORMAT = 1
START = "0" * 64
HEADER = ("tenant", "position", "id", "type", "actor", "api_key", "run", "sequence", "created_at", "digest")

CHECKPOINT, ERASURE, EXPORT = "retinue checkpoint 1", "retinue erasure 1", "retinue export 1"
EVENT_ERASURE = "retinue event erasure 1"


def hash_content(salt: bytes, encoded_data: bytes) -> bytes:
    return hashlib.sha256(salt + encoded_data).digest()


def hash_link(previous: str, event: Mapping[str, Any]) -> str:
    return hashlib.sha256(jsontext.encode([previous, *(event[name] for name in HEADER)])).hexdigest()


def format_timestamp(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%S.%f}Z"


def get_public_key(key: Ed25519PrivateKey) -> str:
    return key.public_key().public_bytes_raw().hex()


def sign(key: Ed25519PrivateKey, signed_at: datetime, *statement: Any) -> dict[str, str]:
    seal = {"signed_at": format_timestamp(signed_at), "key": get_public_key(key)}
    return {**seal, "signature": key.sign(jsontext.encode([*statement, seal["signed_at"]])).hex()}


def is_signed(seal: Mapping[str, Any], *statement: Any) -> bool:
    return _is_valid_signature(seal["key"], seal["signature"], jsontext.encode([*statement, seal["signed_at"]]))


@lru_cache(maxsize=256)  # Every event of an erased run carries the same signature.
def _is_valid_signature(key: str, signature: str, message: bytes) -> bool:
    try:
        Ed25519PublicKey.from_public_bytes(bytes.fromhex(key)).verify(bytes.fromhex(signature), message)
    except (InvalidSignature, ValueError):
        return False
    return True
