"""Each tenant's key for signing its audit log. The key is stored encrypted with the secret key."""

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from retinue.audit import chain
from retinue.audit.models import SigningKey
from retinue.core import encryption, locks
from retinue.core.ids import new_id
from retinue.core.scope import current_tenant_id


def load_key() -> Ed25519PrivateKey:
    """Return the tenant's key. Create a key if none exists or none can be decrypted, so that sealing never stops."""
    if key := _load_newest_readable():
        return key
    locks.lock_name(f"signing key of {current_tenant_id()}")
    return _load_newest_readable() or _create()


def decrypt_key(row: SigningKey) -> Ed25519PrivateKey | None:
    secret = encryption.decrypt(row.ciphertext, owner_id=row.id)
    return Ed25519PrivateKey.from_private_bytes(bytes.fromhex(secret)) if secret else None


def _load_newest_readable() -> Ed25519PrivateKey | None:
    return next(filter(None, map(decrypt_key, SigningKey.objects.order_by("-id"))), None)


def _create() -> Ed25519PrivateKey:
    key, key_id = Ed25519PrivateKey.generate(), new_id("akey")
    ciphertext = encryption.encrypt(key.private_bytes_raw().hex(), owner_id=key_id)
    SigningKey.objects.create(id=key_id, public_key=chain.get_public_key(key), ciphertext=ciphertext)
    return key
