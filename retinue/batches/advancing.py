"""The sweeper's job for batches: starts a few of a batch's runs at a time, and notices when the batch has stopped."""

import logging
from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Count

from retinue.batches import progress, services
from retinue.core.actors import SYSTEM, Actor, Role
from retinue.core.errors import Conflict, DomainError, Invalid
from retinue.core.ids import make_first_id
from retinue.core.locks import LockTimeout
from retinue.core.outages import is_outage
from retinue.core.scope import database_now, system_scope, tenant_scope
from retinue.loop import starting
from retinue.platform.tenants import current_tenant
from retinue.run_api import saved_prompts
from retinue.run_api import services as run_services
from retinue.runs.models import ENDED, Batch, BatchItem, BatchStatus, Priority, Run, ToolCall
from retinue.runs.store import lock_run

logger = logging.getLogger(__name__)

RUNS_AT_ONCE = 50
STARTS_PER_SWEEP = 10
# Priority in the queue does not share out the processors and the database, so a batch also slows down for live work.
STARTS_PER_SWEEP_BESIDE_LIVE_WORK = 1
LIVE_WORK_LASTS = timedelta(seconds=10)
CHECK_WAITING_AFTER = timedelta(seconds=2)


def advance_batches() -> None:
    with system_scope():
        due = Batch.objects.filter(check_at__lte=database_now())
        found = list(due.values_list("tenant_id", "id"))
        max_starts = STARTS_PER_SWEEP_BESIDE_LIVE_WORK if _has_live_work() else STARTS_PER_SWEEP
    for tenant_id, batch_id in found:
        try:
            with suppress(LockTimeout), tenant_scope(tenant_id):
                for batch in due.filter(pk=batch_id).select_for_update(no_key=True, skip_locked=True):
                    advance(batch, max_starts)
        except Exception as error:  # One broken batch must not hold up the others.
            if is_outage(error):
                raise
            logger.exception("Could not advance %s", batch_id)


def advance(batch: Batch, max_starts: int) -> None:
    """Take a locked batch one step further."""
    if batch.status == BatchStatus.CANCELLED:
        services.cancel_some_runs(batch, SYSTEM)
        return
    # The runs are counted first, so that a run which stops for the budget in between is seen at least once.
    unfinished = services.find_runs(batch).filter(status__in=[*progress.UNDER_WAY, *progress.AWAITING_A_PERSON])
    counts = dict(unfinished.filter(root=None).values_list("status").annotate(Count("id")))
    if stopped := services.find_runs_out_of_budget(batch).only("stop_detail").first():
        _pause(batch, str(stopped.stop_detail))
        return
    under_way = sum(counts.get(status, 0) for status in progress.UNDER_WAY)
    room = max(0, min(max_starts, RUNS_AT_ONCE - under_way))
    due = list(batch.items.filter(is_due=True).select_related("started_by").order_by("number")[:room]) if room else []
    if reason := _find_reason_not_to_start(batch, due):
        _pause(batch, reason)
        return
    for item in due:
        _start_item(batch, item)
    if not (due or counts):
        batch.update(status=BatchStatus.COMPLETED, check_at=None, ended_at=database_now())
        services.record_event(batch, "completed", SYSTEM, counts=progress.count_items(batch))
    elif not (due or under_way):
        batch.update(check_at=database_now() + CHECK_WAITING_AFTER)


def _find_reason_not_to_start(batch: Batch, due: list[BatchItem]) -> str | None:
    assert batch.check_at
    tenant = current_tenant()
    if tenant.awaits_release or (tenant.released_at and batch.check_at < tenant.released_at):
        return (
            "The database was restored, so some pending items may already have run. Compare them with your own "
            "systems, and then cancel the batch, or resume it once the tenant is released."
        )
    if any(item.started_by.archived_at or Role.INTEGRATOR not in item.started_by.roles for item in due):
        return "Whoever started the batch was removed, or is no longer an integrator. Resume the batch to take it over."
    return None


def _pause(batch: Batch, reason: str) -> None:
    batch.update(status=BatchStatus.PAUSED, pause_reason=reason, check_at=None)
    services.record_event(batch, "paused", SYSTEM, reason=reason)


def _has_live_work() -> bool:
    """Say whether any tenant has a live run that a worker holds, or has just started one."""
    recent = Run.objects.filter(pk__gt=make_first_id("run", database_now() - LIVE_WORK_LASTS))
    is_leased = Run.objects.filter(is_leased=True, priority__lt=Priority.TRIAL).exists()
    return is_leased or recent.filter(priority__lt=Priority.TRIAL).exists()


def _start_item(batch: Batch, item: BatchItem) -> None:
    actor = item.started_by.as_actor()
    try:
        with transaction.atomic():
            run = _start_again(batch, item.run_id, actor) if item.run_id else _start_first(batch, item, actor)
    except DomainError as error:
        item.update(
            is_due=False, error=f"`{error.field}`: {error.detail}" if isinstance(error, Invalid) else error.detail
        )
    else:
        item.update(is_due=False, run_id=run.id, request=None)


def _start_first(batch: Batch, item: BatchItem, actor: Actor) -> Run:
    fields = dict(item.request)
    asked = {name: fields.pop(name) for name in ("input", "prompt", "parameters") if name in fields}
    request = saved_prompts.build_request(actor, agent=batch.agent_id, **asked)
    involved = [batch.started_by_id]
    run, has_joined = starting.start_or_join(request, actor=actor, batch_id=batch.id, involved=involved, **fields)
    if has_joined:
        raise Conflict("thread_in_use", f"The item's thread has a run that has not ended: {run.id}.")
    return run


def _start_again(batch: Batch, run_id: str, actor: Actor) -> Run:
    """Fork the failed run from its start. The fork knows of the writes that were made, and a repeat needs a review."""
    thread = Run.objects.values_list("thread", flat=True).get(pk=run_id)
    last_id = starting.lock_thread(thread) if thread else run_id
    with lock_run(run_id) as failed:
        if not progress.has_failed(failed):  # A person has resumed or closed the run meanwhile.
            return failed
        if last_id != run_id:
            raise Conflict("thread_in_use", f"The item's thread has gone on with a later run: {last_id}.")
        if failed.status not in ENDED:
            run_services.close_run(run_id, actor=actor, note="The run's batch item was retried.")
    used = set(ToolCall.objects.filter(run=failed, attempts__gt=0).values_list("confirmation", flat=True))
    unused = [
        one for index, one in enumerate(failed.confirmed) if index >= failed.void_confirmations and index not in used
    ]
    kept: dict[str, Any] = {"batch_id": batch.id, "thread": thread, "confirmed": unused}
    return starting.fork_run(run_id, actor=actor, step=0, agent_version=batch.agent.version, **kept)
