"""Pauses and resumes a tenant, an agent or a tool. A pause stops every call that involves it and is not yet sent."""

from django.db.models import Exists, OuterRef, Q

from retinue.agents.models import Agent
from retinue.audit import services as audit
from retinue.core import bulk
from retinue.core.actors import Actor
from retinue.core.ids import strip_prefix
from retinue.core.models import LIVE, Pausable
from retinue.core.scope import database_now, system_scope, tenant_scope
from retinue.engine import queueing
from retinue.platform.models import Tenant
from retinue.platform.tenants import RESTORED, SUSPENDED, find_held_tenants
from retinue.runs.models import OPEN_SESSION, Run, RunStatus, ToolCall
from retinue.runs.store import lock_run
from retinue.tools.models import Tool

RELEASED_AT_ONCE = 100


def pause(target: Pausable, *, actor: Actor, reason: str | None = None) -> None:
    """Pause the target, which the caller must have locked. Pausing twice is harmless."""
    if not target.paused_at:
        target.update(paused_at=database_now(), pause_reason=reason)
        audit.record(f"{_get_kind(target)}.paused", {_get_kind(target): target.pk, "reason": reason}, actor=actor)


def resume(target: Pausable, *, actor: Actor) -> None:
    if target.paused_at:
        target.update(paused_at=None, pause_reason=None, resumed_at=database_now())
        audit.record(f"{_get_kind(target)}.resumed", {_get_kind(target): target.pk}, actor=actor)


def pause_run(run: Run, paused: Pausable) -> None:
    run.status, run.paused_by = RunStatus.PAUSED, strip_prefix(paused.pk)
    run.waiting_on = [{"kind": _get_kind(paused), "id": paused.pk}]
    reason = paused.pause_reason
    if isinstance(paused, Tenant):
        reason = RESTORED if paused.awaits_release else SUSPENDED if paused.suspended_at else reason
    run.record_event("run.paused", {"waiting_on": run.waiting_on, "reason": reason})


def wait_for_workers(tenant_id: str) -> None:
    """Wait for each transaction that may be starting a call, and began too early to see a pause that was committed."""
    with tenant_scope(tenant_id):
        running = set(Run.objects.filter(Q(status=RunStatus.RUNNING) | OPEN_SESSION).values_list("id", flat=True))
        running |= set(ToolCall.objects.filter(deadline_at__isnull=False).values_list("run_id", flat=True))
    for run_id in running:
        with tenant_scope(tenant_id):
            bulk.mark_urgent(bulk.Urgency.STOP)  # The run's worker may itself be waiting for a bulk request.
            with lock_run(run_id):
                pass


def enqueue_unpaused_runs(resumed: Tenant | Agent | Tool | None = None) -> None:
    """Queue the first paused runs whose pause has ended. The sweeper calls this with no argument, to find the rest."""
    with tenant_scope(resumed.tenant_id) if resumed else system_scope():
        runs = Run.objects.filter(status=RunStatus.PAUSED)
        runs = runs.filter(paused_by=strip_prefix(resumed.id)) if resumed else runs
        runs = runs.exclude(tenant_id__in=find_held_tenants().values("id"))
        runs = runs.exclude(tenant_id__in=Tenant.objects.filter(suspended_at__isnull=False).values("id"))
        for targets in (Tenant.objects.all(), Agent.objects.filter(LIVE), Tool.objects.filter(LIVE)):
            runs = runs.exclude(Exists(targets.filter(pk=OuterRef("paused_by"), paused_at__isnull=False)))
        found = list(runs.order_by("id").values_list("tenant_id", "id")[:RELEASED_AT_ONCE])
    for tenant_id, run_id in found:
        with tenant_scope(tenant_id), lock_run(run_id) as run:
            if run.status == RunStatus.PAUSED:
                queueing.enqueue(run)


def _get_kind(target: Pausable) -> str:
    return type(target).__name__.lower()
