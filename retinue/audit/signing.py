"""Each tenant's record is signed with a key of its own, which only a process with the secret key can use."""

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from retinue.audit import chain
from retinue.audit.models import SigningKey
from retinue.core import encryption, locks
from retinue.core.ids import new_id
from retinue.core.scope import current_tenant_id


def signing_key() -> Ed25519PrivateKey:
    """Made on first use, and anew if the secret key was lost, so that sealing never stops."""
    if key := _newest_that_opens():
        return key
    locks.lock_name(f"signing key of {current_tenant_id()}")
    return _newest_that_opens() or _create()


def _newest_that_opens() -> Ed25519PrivateKey | None:
    for row in SigningKey.objects.order_by("-id"):
        if secret := encryption.decrypt(row.ciphertext, owner_id=row.id):
            return Ed25519PrivateKey.from_private_bytes(bytes.fromhex(secret))
    return None


def _create() -> Ed25519PrivateKey:
    key, key_id = Ed25519PrivateKey.generate(), new_id("akey")
    ciphertext = encryption.encrypt(key.private_bytes_raw().hex(), owner_id=key_id)
    SigningKey.objects.create(id=key_id, public_key=chain.public_half(key), ciphertext=ciphertext)
    return key
