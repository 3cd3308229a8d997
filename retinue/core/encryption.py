import base64
from functools import cache

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from django.conf import settings


def encrypt(value: str, *, owner_id: str) -> str:
    # With its owner's id inside, a ciphertext that is copied to another row is useless.
    return _keys().encrypt(f"{owner_id}:{value}".encode()).decode()


def decrypt(ciphertext: str, *, owner_id: str) -> str | None:
    """None when neither the secret key nor an old one opens it."""
    try:
        owner, _, value = _keys().decrypt(ciphertext).decode().partition(":")
    except InvalidToken:
        return None
    return value if owner == owner_id else None


def _keys() -> MultiFernet:
    return MultiFernet([_derive(str(key)) for key in (settings.SECRET_KEY, *settings.SECRET_KEY_FALLBACKS)])


@cache
def _derive(secret_key: str) -> Fernet:
    key = HKDF(SHA256(), length=32, salt=None, info=b"retinue credentials").derive(secret_key.encode())
    return Fernet(base64.urlsafe_b64encode(key))
