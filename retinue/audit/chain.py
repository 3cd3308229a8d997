"""What is hashed and what is signed. docs/audit.md describes it for other verifiers, so it must not change."""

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


def content_digest(salt: bytes, encoded_data: bytes) -> bytes:
    return hashlib.sha256(salt + encoded_data).digest()


def next_hash(previous: str, event: Mapping[str, Any]) -> str:
    return hashlib.sha256(jsontext.encode([previous, *(event[name] for name in HEADER)])).hexdigest()


def timestamp(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%S.%f}Z"


def public_half(key: Ed25519PrivateKey) -> str:
    return key.public_key().public_bytes_raw().hex()


def sign(key: Ed25519PrivateKey, signed_at: datetime, *statement: Any) -> dict[str, str]:
    seal = {"signed_at": timestamp(signed_at), "key": public_half(key)}
    return {**seal, "signature": key.sign(jsontext.encode([*statement, seal["signed_at"]])).hex()}


def is_signed(seal: Mapping[str, Any], *statement: Any) -> bool:
    return _is_signature(seal["key"], seal["signature"], jsontext.encode([*statement, seal["signed_at"]]))


@lru_cache(maxsize=256)  # Each event of an erased run carries the same one.
def _is_signature(key: str, signature: str, message: bytes) -> bool:
    try:
        Ed25519PublicKey.from_public_bytes(bytes.fromhex(key)).verify(bytes.fromhex(signature), message)
    except (InvalidSignature, ValueError):
        return False
    return True
