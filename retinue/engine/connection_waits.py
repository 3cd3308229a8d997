"""The sweeper's job for calls whose user has connected, has declined, or has let the time run out."""

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Now

from retinue.calls import user_accounts
from retinue.connections.models import Connection, ConnectionStatus
from retinue.core.scope import system_scope, tenant_scope
from retinue.engine import lifecycle
from retinue.runs import store
from retinue.runs.models import ToolCall

AT_ONCE = 100


def find_due() -> QuerySet[ToolCall]:
    unanswered = Connection.objects.filter(
        ~Q(status=ConnectionStatus.CONNECTED),
        Q(declined_at=None) | Q(declined_at__lte=OuterRef("created_at")),
        pk=OuterRef("awaits_connection_id"),
    )
    return ToolCall.objects.filter(Q(connect_by__lte=Now()) | ~Exists(unanswered), awaits_connection_id__isnull=False)


def end_due_waits() -> None:
    with system_scope():
        found = list(find_due().order_by("connect_by").values_list("tenant_id", "run_id", "step", "id")[:AT_ONCE])
    for tenant_id, run_id, step, call_id in found:
        with tenant_scope(tenant_id), store.lock_run(run_id) as run:
            call = store.read_call(run, step, call_id)
            if call.awaits_connection_id and user_accounts.end_wait(call):
                lifecycle.continue_after(run, call)
