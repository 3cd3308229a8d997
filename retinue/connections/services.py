"""Creates, changes and deletes connections, and stores their tokens."""

import json
from dataclasses import asdict, dataclass, field
from datetime import timedelta
from typing import Any

from django.db.models import QuerySet

from retinue.audit import services as audit
from retinue.connections.models import Connection, ConnectionStatus, OAuthApp
from retinue.connections.token_requests import Issued
from retinue.core import encryption
from retinue.core.actors import SYSTEM, Actor
from retinue.core.errors import Invalid
from retinue.core.models import find, get_or_not_found
from retinue.core.scope import database_now

REFRESH_AHEAD_SECONDS = 60
NO_TOKENS: dict[str, Any] = {"ciphertext": "", "expires_at": None, "refresh_at": None, "refreshing_until": None}


@dataclass(frozen=True)
class Tokens:
    access: str | None = field(repr=False)
    refresh: str | None = field(repr=False)
    previous: str | None = field(repr=False)  # The last access token, which a late result may still echo.


def query_locked() -> QuerySet[Connection]:
    return Connection.objects.select_for_update(of=["self"])


def ensure_connection(app_id: str, user: str, *, actor: Actor = SYSTEM) -> Connection:
    connection, is_new = Connection.objects.get_or_create(app_id=app_id, user=user)
    if is_new:
        audit.record_created("connection", connection, actor=actor)
    return connection


def create_connection(*, actor: Actor, app_id: str, user: str, **tokens: Any) -> Connection:
    connection = ensure_connection(find(OAuthApp, app_id, field="app").id, user, actor=actor)
    if tokens:
        update_connection(connection, actor=actor, **tokens)
    return connection


def update_connection(connection: Connection, *, actor: Actor, **tokens: Any) -> None:
    if not tokens.keys() & {"access_token", "refresh_token"}:
        raise Invalid("access_token", "Give an `access_token`, a `refresh_token` or both.", code="required")
    connect(get_or_not_found(query_locked().filter(pk=connection.pk)), Issued(**tokens), actor=actor)


def delete_connection(connection: Connection, *, actor: Actor) -> None:
    if Connection.objects.filter(pk=connection.pk).delete()[0]:
        audit.record_deleted("connection", connection, actor=actor)


def connect(connection: Connection, issued: Issued, *, actor: Actor) -> None:
    """Give a locked connection a new grant's tokens. Its links stop working."""
    store_tokens(connection, issued)
    connection.update(
        status=ConnectionStatus.CONNECTED,
        connected_at=database_now(),
        disconnect_reason=None,
        declined_at=None,
        link_number=connection.link_number + 1,
        visit_number=connection.visit_number + 1,
    )
    record_event(connection, "connected", actor=actor)


def disconnect(connection: Connection, reason: str, *, actor: Actor = SYSTEM) -> None:
    """Drop a locked connection's tokens, so that the user's next call asks them to connect again."""
    status = ConnectionStatus.DISCONNECTED
    connection.update(status=status, disconnect_reason=reason, version=connection.version + 1, **NO_TOKENS)
    record_event(connection, "disconnected", actor=actor, reason=reason)


def store_tokens(connection: Connection, issued: Issued, *, replacing: Tokens | None = None) -> None:
    """Save a locked connection's tokens, and end any lease. A refresh that gives no refresh token keeps the old one."""
    kept = replacing or Tokens(None, None, None)
    tokens = Tokens(issued.access_token, issued.refresh_token or kept.refresh, kept.access)
    expires_at = refresh_at = None
    if life := issued.expires_in:
        expires_at = database_now() + timedelta(seconds=life)
        refresh_at = expires_at - timedelta(seconds=min(REFRESH_AHEAD_SECONDS, life / 2))
    connection.update(
        ciphertext=encryption.encrypt(json.dumps(asdict(tokens)), owner_id=connection.id),
        version=connection.version + 1,
        expires_at=expires_at,
        refresh_at=refresh_at,
        refreshing_until=None,
    )


def read_tokens(connection: Connection) -> Tokens | None:
    text = connection.ciphertext and encryption.decrypt(connection.ciphertext, owner_id=connection.id)
    return Tokens(**json.loads(text)) if text else None


def record_event(connection: Connection, verb: str, *, actor: Actor = SYSTEM, **data: Any) -> None:
    audit.record(
        f"connection.{verb}", {"connection": connection.id, "oauth_app": connection.app_id, **data}, actor=actor
    )
