"""A paused tenant, agent or tool holds every call of its own that is not yet sent. So does a restored tenant."""

from django.db.models import Exists, OuterRef

from retinue.agents.models import Agent
from retinue.audit import services as audit
from retinue.core import bulk
from retinue.core.actors import SYSTEM, Actor
from retinue.core.ids import hex_of
from retinue.core.models import LIVE
from retinue.core.scope import database_now, system_scope, tenant_scope
from retinue.platform.models import Tenant
from retinue.platform.tenants import RESTORED, awaiting_release
from retinue.runs import waking
from retinue.runs.locking import locked_run
from retinue.runs.models import Run, RunStatus
from retinue.tools.models import Tool

Holder = Tenant | Agent | Tool

RELEASED_AT_ONCE = 100


def pause(holder: Holder, *, actor: Actor, reason: str | None = None) -> None:
    """The caller holds its lock. Pausing twice is harmless."""
    if not holder.paused_at:
        holder.paused_at, holder.pause_reason = database_now(), reason
        holder.save(update_fields=["paused_at", "pause_reason"])
        audit.record(f"{_kind(holder)}.paused", {_kind(holder): holder.id, "reason": reason}, actor=actor)


def resume(holder: Holder, *, actor: Actor) -> None:
    if holder.paused_at:
        holder.paused_at, holder.pause_reason, holder.resumed_at = None, None, database_now()
        holder.save(update_fields=["paused_at", "pause_reason", "resumed_at"])
        audit.record(f"{_kind(holder)}.resumed", {_kind(holder): holder.id}, actor=actor)


def holder_of(run: Run, tool: Tool | None = None) -> Holder | None:
    # An agent that is paused can still be tried, which is how its fault is found.
    holders = (run.tenant,) if run.eval_run_id else (run.tenant, *run.payers, tool)
    return next((holder for holder in holders if holder and _holds(holder)), None)


def hold(run: Run, holder: Holder) -> None:
    run.status, run.held_by = RunStatus.PAUSED, hex_of(holder.id)
    run.waiting_on = [{"kind": _kind(holder), "id": holder.id}]
    data = {"waiting_on": run.waiting_on, "reason": RESTORED if _awaits_release(holder) else holder.pause_reason}
    audit.record("run.paused", data, actor=SYSTEM, run_id=run.id)


def wait_for_workers(tenant_id: str) -> None:
    """After a pause is committed: outwait each step that is being decided without knowing of it."""
    with tenant_scope(tenant_id):
        running = list(Run.objects.filter(status=RunStatus.RUNNING).values_list("id", flat=True))
    for run_id in running:
        with tenant_scope(tenant_id):
            bulk.mark_urgent(bulk.Urgency.STOP)  # The run's worker may itself be waiting for a bulk request.
            with locked_run(run_id):
                pass


def release(holder: Holder | None = None) -> None:
    """Wake some of the runs whose holder has let go. A worker looks again at what else may hold each.

    The sweeper finds the others: those past the first few, held just as a pause ended, or of a deleted holder.
    """
    with tenant_scope(holder.tenant_id) if holder else system_scope():
        held = Run.objects.filter(status=RunStatus.PAUSED)
        held = held.filter(held_by=hex_of(holder.id)) if holder else held
        held = held.exclude(tenant_id__in=awaiting_release().values("id"))
        for holders in (Tenant.objects.all(), Agent.objects.filter(LIVE), Tool.objects.filter(LIVE)):
            held = held.exclude(Exists(holders.filter(pk=OuterRef("held_by"), paused_at__isnull=False)))
        found = list(held.order_by("id").values_list("tenant_id", "id")[:RELEASED_AT_ONCE])
    for tenant_id, run_id in found:
        with tenant_scope(tenant_id), locked_run(run_id) as run:
            if run.status == RunStatus.PAUSED:
                waking.queue(run)


def _holds(holder: Holder) -> bool:
    # Nobody can resume what was deleted. Its runs go on, to be refused.
    return _awaits_release(holder) or (holder.paused_at is not None and not getattr(holder, "archived_at", None))


def _awaits_release(holder: Holder) -> bool:
    return isinstance(holder, Tenant) and holder.awaits_release


def _kind(holder: Holder) -> str:
    return type(holder).__name__.lower()
