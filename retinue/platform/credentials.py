"""Stores tenants' secrets. The API never returns a secret, and a secret is sent only to its bound origins."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from retinue.audit import services as audit
from retinue.core import encryption
from retinue.core.actors import OPERATOR, Actor
from retinue.core.addresses import get_origin, parse_url
from retinue.core.errors import Invalid
from retinue.core.ids import new_id
from retinue.core.models import find
from retinue.platform.models import Credential


class CredentialUnusable(Exception):
    pass


def create_credential(*, actor: Actor, value: str, **fields: Any) -> Credential:
    credential_id = new_id("cred")
    ciphertext = encryption.encrypt(value, owner_id=credential_id)
    credential = Credential(id=credential_id, ciphertext=ciphertext, is_from_operator=actor == OPERATOR, **fields)
    return audit.create("credential", credential, actor=actor)


def update_credential(credential: Credential, *, actor: Actor, value: str | None = None, **changes: Any) -> None:
    credential.lock()
    if value is None and "origins" in audit.find_differences(credential, changes):
        # Otherwise an admin who never saw the secret could have it sent to a server of their own.
        raise Invalid("value", "To change the origins, give the value again.", code="required")
    audit.save_changes("credential", credential, changes, actor=actor)
    if value is not None:
        credential.update(
            ciphertext=encryption.encrypt(value, owner_id=credential.id), is_from_operator=actor == OPERATOR
        )
        audit.record("credential.replaced", {"credential": credential.id}, actor=actor)


def delete_credential(credential: Credential, *, actor: Actor) -> None:
    audit.archive("credential", credential, actor=actor, ciphertext="")


def bind(reference: str, *urls: str, actor: Actor, field: str) -> Credential:
    """Return the referenced credential if it may be sent to `urls`, or raise Invalid. First use sets its origins."""
    credential = find(Credential, reference, field=field)
    credential.lock()
    # The operator knows a value that it gave, so its template may send that value to a further origin.
    if not credential.origins or (credential.is_from_operator and actor == OPERATOR):
        audit.save_changes(
            "credential", credential, {"origins": _list_origins([*credential.origins, *urls])}, actor=actor
        )
    if origin := find_forbidden_origin(credential, *urls):
        raise Invalid(
            field,
            f"This credential may be sent only to {', '.join(credential.origins)}. To allow {origin}, "
            f"edit the credential {credential.name}: add this to its origins, and give its value again.",
        )
    return credential


def find_forbidden_origin(credential: Credential, *urls: str) -> str | None:
    return next((origin for origin in _list_origins(urls) if origin not in credential.origins), None)


def reveal(credential: Credential, *urls: str) -> str:
    """Decrypt the secret for sending to `urls`, or raise CredentialUnusable."""
    if credential.archived_at:
        raise CredentialUnusable(f"The credential {credential.name} was deleted.")
    if origin := find_forbidden_origin(credential, *urls):
        raise CredentialUnusable(f"The credential {credential.name} may not be sent to {origin}.")
    if (value := encryption.decrypt(credential.ciphertext, owner_id=credential.id)) is None:
        raise CredentialUnusable(
            f"The credential {credential.name} cannot be decrypted. Set its value again, or have the operator "
            "add the earlier key to RETINUE_OLD_SECRET_KEYS."
        )
    return value


def _list_origins(urls: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(map(_parse_origin, urls)))


@lru_cache(maxsize=1024)
def _parse_origin(url: str) -> str:
    return get_origin(parse_url(url))
