"""The link with which a user connects an account. A link is signed and not stored, so no record holds one."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from django.conf import settings
from django.utils.crypto import constant_time_compare, salted_hmac
from rest_framework.serializers import BaseSerializer

from retinue.connections.models import Connection
from retinue.core.actors import Actor, Role
from retinue.core.ids import strip_prefix
from retinue.core.models import one_or_none
from retinue.core.scope import database_now

PATH = "/connect"
CALLBACK_PATH = f"{PATH}/callback"
ROLES = frozenset({Role.ADMIN.value, Role.INTEGRATOR.value})

_TOKEN = re.compile(r"([0-9a-f]{32})\.([0-9a-f]{32})\.([0-9]{1,12})\.[0-9a-f]{64}")


def may_see(actor: Actor) -> bool:
    """Whoever has a link can put an account in its user's name, so reviewers, auditors and agents get none."""
    return not ROLES.isdisjoint(actor.roles) and not actor.run_id


def are_shown(serializer: BaseSerializer[Any]) -> bool:
    """Say whether a response has links. Only that of a GET does, because another may be stored for a replay."""
    request = serializer.context.get("request")
    return bool(request and request.method == "GET" and isinstance(request.auth, Actor) and may_see(request.auth))


def make_url(connection: Connection, expires_at: datetime) -> str:
    return f"{settings.RETINUE_PUBLIC_URL}{PATH}?token={_make_token(connection, int(expires_at.timestamp()))}"


def find_url(connection_id: str, expires_at: datetime) -> str | None:
    """Return the link for a wait, unless the user has just connected."""
    connection = one_or_none(Connection.objects.filter(pk=connection_id))
    return make_url(connection, expires_at) if connection and not connection.is_connected else None


def add_urls(waiting_on: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """Return a run's `waiting_on` with the link of each connection."""
    urls = (
        one["kind"] == "connection" and find_url(one["id"], datetime.fromisoformat(one["at"])) for one in waiting_on
    )
    return [{**one, **({"url": url} if url else {})} for one, url in zip(waiting_on, urls, strict=True)]


def parse_tenant_id(token: str) -> str | None:
    return f"ten_{found[1]}" if (found := _TOKEN.fullmatch(token)) else None


def find_connection(token: str) -> Connection | None:
    """Return the connection of a link that has neither expired nor been used. Call `parse_tenant_id` first."""
    _, connection_id, expiry, _ = token.split(".")
    connection = one_or_none(
        Connection.objects.select_related("app").filter(pk=f"conn_{connection_id}", app__archived_at=None)
    )
    is_genuine = connection and constant_time_compare(token, _make_token(connection, int(expiry)))
    return connection if is_genuine and database_now().timestamp() < int(expiry) else None


def _make_token(connection: Connection, expiry: int) -> str:
    signed = f"{strip_prefix(connection.tenant_id)}.{strip_prefix(connection.id)}.{expiry}"
    return f"{signed}.{salted_hmac('connect', f'{signed}.{connection.link_number}', algorithm='sha256').hexdigest()}"
