"""The sweeper's job for MCP sessions: it pings those of live runs, and closes those of runs that have ended."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Now

from retinue.calls.mcp_sessions import PING_EVERY, decrypt_session, record_loss
from retinue.core.outages import is_outage
from retinue.core.scope import database_now, system_scope, tenant_scope
from retinue.core.telemetry import logs
from retinue.platform.credentials import CredentialUnusable
from retinue.platform.tenants import current_tenant
from retinue.runs.models import CallStatus, McpSession, ToolCall
from retinue.tools import executor
from retinue.tools.mcp.client import FAILURES, PING_SECONDS, Client, Session

logger = logging.getLogger(__name__)

BATCH = 100
THREADS = 4  # For each tenant.

_busy: set[str] = set()


def find_due() -> QuerySet[McpSession]:
    is_sending = Exists(ToolCall.objects.filter(run=OuterRef("run"), status=CallStatus.EXECUTING))
    has_ended = Q(run__ended_at__isnull=False)
    return McpSession.objects.filter((has_ended & ~is_sending) | (~has_ended & Q(ping_at__lte=Now())))


def start_due_threads() -> None:
    """Give each tenant with due sessions its own thread, so that a slow server delays no other tenant."""
    with system_scope():
        tenant_ids = set(find_due().values_list("tenant_id", flat=True).distinct())
    for tenant_id in tenant_ids - _busy:
        _busy.add(tenant_id)
        threading.Thread(target=_work, args=[tenant_id], name="mcp upkeep", daemon=True).start()


def keep_up_sessions(tenant_id: str) -> None:
    with tenant_scope(tenant_id):
        due = list(find_due().order_by("run__ended_at", "ping_at").values_list("id", flat=True)[:BATCH])
    with ThreadPoolExecutor(THREADS) as threads:
        list(threads.map(partial(_keep_up, tenant_id), due))


def _work(tenant_id: str) -> None:
    try:
        keep_up_sessions(tenant_id)
    except Exception as error:
        logger.warning("MCP sessions could not be kept up: %s", logs.describe(error), exc_info=not is_outage(error))
    finally:
        _busy.discard(tenant_id)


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
    if version.tool.archived_at and not row.run.ended_at:
        return None
    with suppress(CredentialUnusable):
        login = executor.load_login(version, tenant.networks, row.run.user)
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
