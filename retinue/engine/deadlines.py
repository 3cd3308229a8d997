"""The sweeper's job for calls that nobody has claimed in time, and for attempts whose result has not come."""

from retinue.calls import results
from retinue.core.scope import database_now, system_scope, tenant_scope
from retinue.engine import lifecycle
from retinue.engine.driver import make_context
from retinue.runs import store
from retinue.runs.models import ToolCall

AT_ONCE = 100


def give_up_on_overdue_calls() -> None:
    with system_scope():
        overdue = ToolCall.objects.filter(deadline_at__lte=database_now()).order_by("deadline_at")
        found = list(overdue.values_list("tenant_id", "run_id", "step", "id")[:AT_ONCE])
    for tenant_id, run_id, step, call_id in found:
        with tenant_scope(tenant_id), store.lock_run(run_id) as run:
            call = store.read_call(run, step, call_id)
            if call.deadline_at and call.deadline_at <= database_now():  # The result may have come meanwhile.
                results.record_missed_deadline(make_context(run), call)
                lifecycle.continue_after(run, call)
