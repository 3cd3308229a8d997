"""Encrypts stored secrets with a key that is derived from the secret key."""

import base64
from functools import cache

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from django.conf import settings


def encrypt(value: str, *, owner_id: str) -> str:
    # The owner's id is encrypted too, so a ciphertext that is copied to another row is useless.
    return _get_keys().encrypt(f"{owner_id}:{value}".encode()).decode()


def decrypt(ciphertext: str, *, owner_id: str) -> str | None:
    """Return the secret, or None if it belongs to another row or neither the secret key nor an old key decrypts it."""
    try:
        owner, _, value = _get_keys().decrypt(ciphertext).decode().partition(":")
    except InvalidToken:
        return None
    return value if owner == owner_id else None


def _get_keys() -> MultiFernet:
    return MultiFernet([_derive(str(key)) for key in (settings.SECRET_KEY, *settings.SECRET_KEY_FALLBACKS)])


@cache
def _derive(secret_key: str) -> Fernet:
    key = HKDF(SHA256(), length=32, salt=None, info=b"retinue credentials").derive(secret_key.encode())
    return Fernet(base64.urlsafe_b64encode(key))
