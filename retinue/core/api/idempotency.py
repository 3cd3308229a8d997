"""Implements `Idempotency-Key` for every POST. The response is stored in the transaction that makes the change."""

import secrets
import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import timedelta
from http import HTTPStatus
from typing import Any

from django.db import DatabaseError, InterfaceError
from django.db.models import QuerySet
from django.utils.crypto import salted_hmac
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.core import jsontext, locks, postgres
from retinue.core.errors import Conflict, Invalid
from retinue.core.models import NO_TENANT, IdempotencyRecord
from retinue.core.scope import current_scope, database_now, scope_of, system_scope

HEADER = "Idempotency-Key"
KEPT_FOR = timedelta(days=1)
MAX_KEY_LENGTH = 255
HELD_FOR = timedelta(seconds=20)  # The time for which a hold outlasts its last renewal.

# Without this, a process that dies during a slow statement keeps its lock until the statement ends.
_WATCH_CLIENT = """
    SELECT set_config('client_connection_check_interval', '2s', true) WHERE version() !~* 'windows|msvc|visual|mingw'
"""


@dataclass(frozen=True)
class Claim:
    """One request's use of an idempotency key."""

    slot: str
    request_digest: str
    holder: str = field(default_factory=lambda: secrets.token_hex(16))

    @classmethod
    def from_request(cls, request: Request, caller: str, body: Callable[[], bytes]) -> "Claim | None":
        if request.method != "POST" or (key := request.META.get("HTTP_IDEMPOTENCY_KEY")) is None:
            return None
        if not 0 < len(key) <= MAX_KEY_LENGTH:
            raise Invalid(HEADER, f"The key must have 1 to {MAX_KEY_LENGTH} characters.")
        slot = jsontext.compute_digest([caller, request.path_info, key])
        # The digest is keyed, because a body may hold a credential or a password.
        return cls(slot, salted_hmac("idempotency", body(), algorithm="sha256").hexdigest())

    def find_stored_response(self) -> Response | None:
        postgres.execute(_WATCH_CLIENT)
        is_free = locks.try_lock_name(self.slot)
        stored = IdempotencyRecord.objects.filter(slot=self.slot, expires_at__gt=database_now()).first()
        if not is_free or (stored and stored.status == HTTPStatus.PROCESSING):
            raise Conflict("request_in_progress", f"A request with this {HEADER} is still running.")
        if stored is None:
            return None
        if stored.request_digest != self.request_digest:
            raise Conflict("idempotency_key_reused", f"This {HEADER} was used with another body. Use a new key.")
        return Response(stored.body, status=stored.status, headers={"Idempotent-Replayed": "true"})

    def store(self, response: Response, *, leave_out: Collection[str]) -> None:
        body = {name: value for name, value in (response.data or {}).items() if name not in leave_out}
        self._save(response.status_code, body, KEPT_FOR)

    @contextmanager
    def held(self) -> Iterator[None]:
        """Keep the key across a commit in the middle of the request, which releases the key's lock.

        A thread renews the hold, so the hold expires soon if this process dies.
        """
        tenant_id, done = current_scope().tenant_id, threading.Event()
        self._save(HTTPStatus.PROCESSING.value, {}, HELD_FOR)
        threading.Thread(target=self._keep_renewing, args=[tenant_id, done], name="idempotency", daemon=True).start()
        try:
            yield
        finally:
            done.set()
            self.end_hold(tenant_id)

    def end_hold(self, tenant_id: str | None) -> None:
        """Free the key, unless a response has been stored."""
        with suppress(DatabaseError, InterfaceError), scope_of(tenant_id):
            self._query_hold().delete()

    def lock_again(self) -> None:
        """Retake the lock after `held`. Raises Conflict if a retry took the key while this process was frozen."""
        postgres.execute(_WATCH_CLIENT)
        locks.lock_name(self.slot)
        if not self._query_hold().exists():
            raise Conflict("request_in_progress", f"A later request is now using this {HEADER}.")

    def _keep_renewing(self, tenant_id: str | None, done: threading.Event) -> None:
        while not done.wait(HELD_FOR.total_seconds() / 5):
            with suppress(DatabaseError, InterfaceError), scope_of(tenant_id):
                self._query_hold().update(expires_at=database_now() + HELD_FOR)

    def _query_hold(self) -> QuerySet[IdempotencyRecord]:
        return IdempotencyRecord.objects.filter(slot=self.slot, status=HTTPStatus.PROCESSING.value, holder=self.holder)

    def _save(self, status: int, body: dict[str, Any], lasts: timedelta) -> None:
        record = IdempotencyRecord(
            tenant_id=current_scope().tenant_id or NO_TENANT,
            slot=self.slot,
            request_digest=self.request_digest,
            holder=self.holder,
            status=status,
            body=body,
            expires_at=database_now() + lasts,
        )
        IdempotencyRecord.objects.bulk_create(
            [record],
            update_conflicts=True,  # An expired record may not have been deleted yet.
            unique_fields=["tenant_id", "slot"],
            update_fields=["request_digest", "holder", "status", "body", "expires_at"],
        )


def delete_expired_records() -> None:
    with system_scope():
        IdempotencyRecord.objects.filter(expires_at__lte=database_now()).delete()
