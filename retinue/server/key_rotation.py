"""Re-encrypts stored secrets after the secret key has changed."""

from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from retinue.audit import services as audit
from retinue.audit.models import SigningKey
from retinue.connections.models import Connection
from retinue.core import encryption
from retinue.core.actors import OPERATOR
from retinue.core.models import LIVE, NO_TENANT
from retinue.core.scope import system_scope, tenant_scope
from retinue.notices.models import Webhook
from retinue.platform.models import Authenticator, Credential, OperatorProvider, Tenant

_NEWER_KEY = SigningKey.objects.filter(tenant_id=OuterRef("tenant_id"), id__gt=OuterRef("id"))
_HOLDERS: dict[str, QuerySet[Any]] = {
    "credential": Credential.objects.filter(LIVE),
    "operator_provider": OperatorProvider.objects.filter(LIVE),
    "connection": Connection.objects.exclude(ciphertext=""),
    "authenticator": Authenticator.objects.all(),
    "webhook": Webhook.objects.filter(LIVE),
    "tenant": Tenant.objects.exclude(ciphertext=""),
    "audit_key": SigningKey.objects.exclude(Exists(_NEWER_KEY)),  # A replaced key never signs again.
}


def reencrypt_all() -> tuple[int, list[str]]:
    """Encrypt every secret with the current key. Return the count, and the ids that could not be decrypted."""
    moved, unreadable = 0, []
    for thing, holders in _HOLDERS.items():
        with system_scope():
            everything = list(holders.values_list("tenant_id", "id"))
        for tenant_id, holder_id in everything:
            with tenant_scope(tenant_id):
                for holder in holders.filter(pk=holder_id).select_for_update(no_key=True):
                    if (value := encryption.decrypt(holder.ciphertext, owner_id=holder_id)) is None:
                        unreadable.append(holder_id)
                        continue
                    holder.update(ciphertext=encryption.encrypt(value, owner_id=holder_id))
                    if tenant_id != NO_TENANT:  # The operator has no audit log.
                        audit.record(f"{thing}.reencrypted", {thing: holder_id}, actor=OPERATOR)
                    moved += 1
    return moved, unreadable
