"""Creates, changes, resumes, retries, cancels and deletes batches. A batch is locked before any of its runs."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from decimal import Decimal
from typing import Any

from django.db.models import F, QuerySet
from django.db.models.functions import Now

from retinue.audit import services as audit
from retinue.batches import item_checks, progress
from retinue.batches.progress import ItemStatus
from retinue.core.actors import Actor, Role
from retinue.core.errors import Conflict, TooLarge
from retinue.core.models import LIVE
from retinue.core.scope import database_now, system_scope
from retinue.loop import model_choice, starting
from retinue.platform.models import Member, Tenant
from retinue.platform.tenants import refuse_under_legal_hold
from retinue.run_api import services as run_services
from retinue.runs.models import BATCH_BUDGET, ENDED, Batch, BatchItem, BatchStatus, Run, RunStatus

MAX_ITEMS = 10_000
MAX_UNFINISHED = 20
CANCELLED_AT_ONCE = 100


def find_visible_batches(actor: Actor) -> QuerySet[Batch]:
    return Batch.objects.filter(actor.match_allowed_agents("agent_id"))


def find_runs(batch: Batch) -> QuerySet[Run]:
    """Return the batch's runs, with their child runs and earlier tries."""
    return Run.objects.filter(batch_id=batch.id)


def create_batch(
    *, actor: Actor, agent: str, items: Sequence[Any], name: str | None = None, max_cost_usd: Decimal | None = None
) -> Batch:
    if len(items) > MAX_ITEMS:
        raise TooLarge("too_many", f"A batch is limited to {MAX_ITEMS:,} items.")
    if Batch.objects.filter(ended_at=None).count() >= MAX_UNFINISHED:
        raise Conflict("too_many", f"{MAX_UNFINISHED} batches are unfinished. Wait for one to end, or cancel one.")
    found, version = starting.find_agent(agent, actor)
    requests, now = item_checks.check_items(items, found, version, actor), database_now()
    fields = {"name": name or f"{found.name}, {now:%Y-%m-%d %H:%M} UTC", "total": len(items), "agent": found}
    batch = Batch(started_by_id=actor.id, max_cost_usd=max_cost_usd, created_at=now, check_at=now, **fields)
    audit.create("batch", batch, actor=actor)
    # An agent with no provider, or with no price to count against the limit, would fail every item.
    model_choice.choose_model(starting.build_run(starting.Request(found, "", version=version), batch_id=batch.id))
    rows = (BatchItem(batch=batch, number=n, request=one, started_by_id=actor.id) for n, one in enumerate(requests, 1))
    BatchItem.objects.bulk_create(rows, batch_size=1000)
    return batch


def update_batch(batch: Batch, *, actor: Actor, **changes: Any) -> None:
    """Change the batch. A new cost limit also resumes a paused batch."""
    batch.lock()
    has_new_limit = changes.get("max_cost_usd", batch.max_cost_usd) != batch.max_cost_usd
    if not has_new_limit:
        changes.pop("max_cost_usd", None)
    audit.save_changes("batch", batch, changes, actor=actor)
    if has_new_limit and _can_resume(batch):
        resume_batch(batch, actor=actor)


def resume_batch(batch: Batch, *, actor: Actor) -> None:
    """Resume the batch. The actor takes over the items whose starter may no longer start runs."""
    batch.lock()
    if not _can_resume(batch):
        raise Conflict("not_paused", f"Only a paused batch can be resumed. This batch is {batch.status}.")
    for run_id in find_runs_out_of_budget(batch).order_by("id").values_list("id", flat=True):
        with suppress(Conflict):  # Someone has just resumed or closed the run.
            run_services.resume_run(run_id, actor=actor)
    integrators = Member.objects.filter(LIVE, roles__contains=[Role.INTEGRATOR])
    batch.items.filter(is_due=True).exclude(started_by__in=integrators).update(started_by_id=actor.id)
    _set_running(batch)
    record_event(batch, "resumed", actor)


def find_runs_out_of_budget(batch: Batch) -> QuerySet[Run]:
    return find_runs(batch).filter(status=RunStatus.NEEDS_HUMAN, stop_reason=BATCH_BUDGET)


def retry_batch(batch: Batch, *, actor: Actor) -> None:
    batch.lock()
    _refuse_cancelled(batch)
    failed = progress.query_items().filter(batch=batch, status=ItemStatus.FAILED, run__erased_at=None)
    failed = failed.exclude(run=None, request__isnull=True)  # Retention has removed the item's fields.
    count = BatchItem.objects.filter(pk__in=failed.values("id")).update(is_due=True, started_by_id=actor.id, error=None)
    if not count:
        raise Conflict("nothing_failed", "This batch has no failed item that can be retried.")
    if batch.status == BatchStatus.COMPLETED:
        _set_running(batch)
    record_event(batch, "retried", actor, items=count)


def cancel_batch(batch: Batch, *, actor: Actor) -> None:
    batch.lock()
    _refuse_cancelled(batch)
    if batch.status == BatchStatus.COMPLETED and not find_runs(batch).exclude(status__in=ENDED).exists():
        raise Conflict("ended", "This batch is completed, and all of its runs have ended.")
    batch.items.filter(is_due=True).update(is_due=False)
    batch.update(status=BatchStatus.CANCELLED, pause_reason=None, ended_at=None)
    record_event(batch, "cancelled", actor)
    cancel_some_runs(batch, actor)


def cancel_some_runs(batch: Batch, actor: Actor) -> None:
    """Cancel the runs of a cancelled batch, starting with those under way. The sweeper calls this for the rest."""
    live = find_runs(batch).exclude(status__in=ENDED).order_by(F("due_at").asc(nulls_last=True))
    run_ids = list(live.values_list("id", flat=True)[: CANCELLED_AT_ONCE + 1])
    for run_id in sorted(run_ids[:CANCELLED_AT_ONCE]):
        with suppress(Conflict):  # The run has just ended.
            run_services.cancel_run(run_id, actor=actor, note="The run's batch was cancelled.")
    now, is_done = database_now(), len(run_ids) <= CANCELLED_AT_ONCE
    batch.update(check_at=None if is_done else now, ended_at=now if is_done else None)


def delete_batch(batch: Batch, *, actor: Actor) -> None:
    if batch.items.filter(request__isnull=False).exists():
        refuse_under_legal_hold()
    batch.lock()
    if not batch.ended_at:
        raise Conflict("not_ended", f"This batch is {batch.status}. Cancel the batch, or wait for it to end.")
    audit.archive("batch", batch, actor=actor)
    batch.items.filter(request__isnull=False).update(request=None)


def erase_items_past_retention() -> None:
    """Remove the fields of the items that never got a run. A run's own content is erased with the run."""
    with system_scope():
        tenants = Tenant.objects.filter(retention_days__isnull=False, legal_hold=False)
        for tenant_id, days in tenants.values_list("id", "retention_days"):
            old = Batch.objects.filter(tenant_id=tenant_id, ended_at__lt=Now() - timedelta(days=days or 0))
            BatchItem.objects.filter(batch__in=old, request__isnull=False).update(request=None)


def record_event(batch: Batch, verb: str, actor: Actor, **data: Any) -> None:
    audit.record(f"batch.{verb}", {"batch": batch.id, **data}, actor=actor)


def _can_resume(batch: Batch) -> bool:
    # A run can reach the limit before the sweeper pauses its batch, or after its batch has completed.
    return batch.status == BatchStatus.PAUSED or (
        batch.status != BatchStatus.CANCELLED and find_runs_out_of_budget(batch).exists()
    )


def _set_running(batch: Batch) -> None:
    batch.update(status=BatchStatus.RUNNING, pause_reason=None, check_at=database_now(), ended_at=None)


def _refuse_cancelled(batch: Batch) -> None:
    if batch.status == BatchStatus.CANCELLED:
        raise Conflict("ended", "This batch was cancelled.")
