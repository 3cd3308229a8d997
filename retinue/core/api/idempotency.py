"""`Idempotency-Key` on any POST. The answer is stored in the transaction that makes the change."""

import hashlib
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from http import HTTPStatus
from typing import Any

from django.db import DatabaseError, InterfaceError
from django.utils.crypto import salted_hmac
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.core import jsontext, locks
from retinue.core.errors import Conflict, Invalid
from retinue.core.models import StoredAnswer
from retinue.core.scope import current_scope, database_now, system_scope, tenant_scope

HEADER = "Idempotency-Key"
KEPT_FOR = timedelta(days=1)
MAX_KEY_LENGTH = 255
HELD_FOR = timedelta(minutes=10)  # If the process dies meanwhile.

_OPERATORS_SHELF = "ten_" + "0" * 32  # The operator is no tenant.


@dataclass(frozen=True)
class Claim:
    slot: str
    request_digest: str

    @classmethod
    def of(cls, request: Request, caller: str, body: Callable[[], bytes]) -> "Claim | None":
        if request.method != "POST" or (key := request.headers.get(HEADER)) is None:
            return None
        if not 0 < len(key) <= MAX_KEY_LENGTH:
            raise Invalid(HEADER, f"The key must have 1 to {MAX_KEY_LENGTH} characters.")
        slot = hashlib.sha256(jsontext.encode([caller, request.path_info, key])).hexdigest()
        # Keyed, because a body may hold a credential or a password.
        return cls(slot, salted_hmac("idempotency", body(), algorithm="sha256").hexdigest())

    def earlier_answer(self) -> Response | None:
        is_free = locks.try_lock_name(self.slot)
        stored = StoredAnswer.objects.filter(slot=self.slot, expires_at__gt=database_now()).first()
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

    def hold(self) -> None:
        """Before a commit in the middle of the request, which ends the lock."""
        self._save(HTTPStatus.PROCESSING.value, {}, HELD_FOR)

    def end_hold(self, tenant_id: str) -> None:
        """Frees the key, unless an answer has been stored."""
        with suppress(DatabaseError, InterfaceError), tenant_scope(tenant_id):
            StoredAnswer.objects.filter(slot=self.slot, status=HTTPStatus.PROCESSING.value).delete()

    def _save(self, status: int, body: dict[str, Any], lasts: timedelta) -> None:
        answer = StoredAnswer(
            tenant_id=current_scope().tenant_id or _OPERATORS_SHELF,
            slot=self.slot,
            request_digest=self.request_digest,
            status=status,
            body=body,
            expires_at=database_now() + lasts,
        )
        StoredAnswer.objects.bulk_create(
            [answer],
            update_conflicts=True,  # An expired answer may not have been swept yet.
            unique_fields=["tenant_id", "slot"],
            update_fields=["request_digest", "status", "body", "expires_at"],
        )


def forget_expired_answers() -> None:
    with system_scope():
        StoredAnswer.objects.filter(expires_at__lte=database_now()).delete()
