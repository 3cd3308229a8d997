"""The sweeper's job for MCP sessions: it pings those of live runs, and closes those of runs that have ended."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Now

from retinue.calls.mcp_sessions import PING_EVERY, decrypt_session, record_loss
from retinue.core.scope import database_now, system_scope, tenant_scope
from retinue.platform.credentials import CredentialUnusable
from retinue.platform.tenants import current_tenant
from retinue.runs.models import CallStatus, McpSession, ToolCall
from retinue.tools import executor
from retinue.tools.mcp.client import FAILURES, PING_SECONDS, Client, Session

BATCH = 200
THREADS = 16


def find_due() -> QuerySet[McpSession]:
    is_sending = Exists(ToolCall.objects.filter(run=OuterRef("run"), status=CallStatus.EXECUTING))
    has_ended = Q(run__ended_at__isnull=False)
    return McpSession.objects.filter((has_ended & ~is_sending) | (~has_ended & Q(ping_at__lte=Now())))


def keep_up_sessions() -> None:
    with system_scope():
        due = list(find_due().order_by("ping_at").values_list("tenant_id", "id")[:BATCH])
    with ThreadPoolExecutor(THREADS) as threads:
        list(threads.map(lambda ids: _keep_up(*ids), due))


def _keep_up(tenant_id: str, row_id: str) -> None:
    with tenant_scope(tenant_id):
        due = find_due().filter(pk=row_id).select_related("tool_version", "run")
        if not (row := due.select_for_update(skip_locked=True, of=["self"]).first()):
            return
        work = _prepare(row)
        if row.run.ended_at:
            McpSession.objects.filter(pk=row_id).delete()
        else:
            row.update(ping_at=database_now() + PING_EVERY)
    if work:
        work()


def _prepare(row: McpSession) -> Callable[[], None] | None:
    tenant, version = current_tenant(), row.tool_version
    if not (stored := decrypt_session(row)) or tenant.awaits_release or tenant.deleted_at:
        return None
    with suppress(CredentialUnusable):
        login = executor.load_login(version, tenant.networks)
        client = Client(version.mcp, login, tenant.id, tenant.networks, 2 * PING_SECONDS)
        return partial(client.close if row.run.ended_at else partial(_ping, client, row), Session(**stored))
    return None


def _ping(client: Client, row: McpSession, session: Session) -> None:
    with suppress(*FAILURES):  # An outage may end with the session still there.
        # On the SSE transport, silence may only mean that the server is busy with a call. The next call decides.
        if not client.is_alive(session) and not session.stream:
            with tenant_scope(row.tenant_id):
                for same in McpSession.objects.filter(pk=row.pk, ciphertext=row.ciphertext).select_for_update():
                    record_loss(same)
