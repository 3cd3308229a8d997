"""Starts runs on a cron schedule. Firing and moving the timer share a transaction, so each time fires once."""

from contextlib import nullcontext, suppress
from datetime import UTC, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError
from django.db import transaction
from django.db.models import Q, QuerySet

from retinue.audit import services as audit
from retinue.core.actors import SYSTEM, Actor, Role
from retinue.core.errors import Conflict, DomainError, Forbidden, Invalid, TooLarge, as_field_error
from retinue.core.locks import LockTimeout
from retinue.core.models import LIVE
from retinue.core.scope import database_now, system_scope, tenant_scope
from retinue.engine.lifecycle import BUDGET
from retinue.loop import launching, starting
from retinue.platform.tenants import current_tenant
from retinue.run_api import cron, saved_prompts
from retinue.runs.models import ACTIVE, Missed, Run, RunStatus, Schedule
from retinue.runs.store import lock_run

MAX_SCHEDULES = 1000
MISSED_AFTER = timedelta(minutes=5)

_REQUEST_FIELDS = ("agent_id", "input", "prompt_id", "parameters")


def find_visible_schedules(actor: Actor) -> QuerySet[Schedule]:
    """Return the schedules that the actor may see. An agent sees only the schedules that its run has created."""
    visible = Q(parent_run_id=actor.run_id) if actor.run_id else actor.match_allowed_agents("agent_id")
    return Schedule.objects.filter(visible)


def create_schedule(*, actor: Actor, **fields: Any) -> Schedule:
    if Schedule.objects.filter(LIVE).count() >= MAX_SCHEDULES:
        raise TooLarge("too_many", f"A tenant is limited to {MAX_SCHEDULES:,} schedules.")
    owner_id = Run.objects.values_list("started_by_id", flat=True).get(pk=actor.run_id) if actor.run_id else actor.id
    schedule = Schedule(owner_id=owner_id, involved=[owner_id], parent_run_id=actor.run_id)
    for name, value in _validate_changes(schedule, fields, actor).items():
        setattr(schedule, name, value)
    schedule.next_at = compute_next_time(schedule, database_now())
    return audit.create("schedule", schedule, actor=actor)


def update_schedule(schedule: Schedule, *, actor: Actor, **changes: Any) -> None:
    """Change the schedule and make the actor its owner. A schedule that an agent created keeps its owner."""
    schedule.lock()
    if changes != {"enabled": False}:  # Disabling skips the checks, so that a broken schedule can be turned off.
        owner = {} if schedule.parent_run_id else {"owner_id": actor.id}
        changes = _validate_changes(schedule, changes, actor) | owner
        changes["involved"] = sorted({*schedule.involved, actor.id})
    changes = audit.find_differences(schedule, changes)
    audit.save_changes("schedule", schedule, changes, actor=actor)
    if changes.keys() & {"cron", "time_zone", "enabled"}:
        schedule.update(next_at=compute_next_time(schedule, database_now()))


def delete_schedule(schedule: Schedule, *, actor: Actor) -> None:
    audit.archive("schedule", schedule, actor=actor, next_at=None)


def compute_next_time(schedule: Schedule, after: datetime) -> datetime | None:
    try:
        if len(schedule.cron.split()) != 5:
            raise CronSimError("Wrong number of fields")
        times = CronSim(schedule.cron, after.astimezone(ZoneInfo(schedule.time_zone)))
        # When the clocks go back, the first occurrence of a local time may already have passed.
        upcoming = next(time for time in (local.astimezone(UTC) for local in times) if time > after)
    except (CronSimError, StopIteration) as error:
        problem = str(error) or "This cron line never matches a date"
        detail = f"{problem}. Give minute, hour, day, month and weekday, such as `0 9 * * MON-FRI`."
        raise Invalid("cron", detail) from None
    return upcoming if schedule.enabled else None


def fire_due_schedules() -> None:
    with system_scope():
        due = Schedule.objects.filter(LIVE, next_at__lte=database_now()).order_by("next_at")
        found = list(due.values_list("tenant_id", "id", "parent_run_id")[:200])
    for tenant_id, schedule_id, parent_id in found:
        # A run's lock comes before that of its schedule, as in an erasure.
        with suppress(LockTimeout), tenant_scope(tenant_id), lock_run(parent_id) if parent_id else nullcontext():
            if schedule := due.filter(pk=schedule_id).select_for_update(no_key=True, skip_locked=True).first():
                _fire(schedule)


def _fire(schedule: Schedule) -> None:
    assert schedule.next_at
    now = database_now()
    due_at, schedule.next_at = schedule.next_at, compute_next_time(schedule, now)
    about = {"schedule": schedule.id, "due_at": due_at}
    if reason := _find_reason_to_skip(schedule, due_at, now):
        audit.record("schedule.skipped", {**about, "reason": reason}, actor=SYSTEM)
    else:
        try:
            with transaction.atomic():
                schedule.last_run_id, schedule.last_error = _start(schedule).id, None
        except DomainError as error:
            schedule.last_error = error.detail
            audit.record("schedule.failed", {**about, "code": error.code}, actor=SYSTEM)
        else:
            audit.record("schedule.fired", {**about, "started_run": schedule.last_run_id}, actor=SYSTEM)
    schedule.save(update_fields=["next_at", "last_run_id", "last_error"])


def _find_reason_to_skip(schedule: Schedule, due_at: datetime, now: datetime) -> str | None:
    assert schedule.next_at
    tenant = current_tenant()
    if tenant.awaits_release or (tenant.released_at and due_at < tenant.released_at):
        schedule.last_error = "A time was skipped, since it may have fired before the database was restored."
        return "restored"
    if schedule.missed == Missed.SKIP and compute_next_time(schedule, now - MISSED_AFTER) == schedule.next_at:
        return "missed"
    last = Run.objects.filter(pk=schedule.last_run_id).only("status", "stop_reason").first()
    if last and (last.status, last.stop_reason) == (RunStatus.NEEDS_HUMAN, BUDGET) and schedule.parent_run_id:
        schedule.last_error = f"The budget that this schedule's runs share is used up. Resume or close {last.id}."
        return "budget"
    return "still_running" if last and last.status in (*ACTIVE, RunStatus.PAUSED) else None


def _start(schedule: Schedule) -> Run:
    if schedule.owner.archived_at or Role.INTEGRATOR not in schedule.owner.roles:
        detail = "The schedule's owner was removed or is no longer an integrator. Update the schedule to take it over."
        raise Forbidden("no_owner", detail)
    request = _build_request({name: getattr(schedule, name) for name in _REQUEST_FIELDS}, SYSTEM)
    origin: dict[str, Any] = {"schedule_id": schedule.id, "involved": schedule.involved}
    if schedule.parent_run_id:
        with lock_run(schedule.parent_run_id) as parent:
            return starting.start_child(parent, request, SYSTEM, schedule.metadata, schedule.limits, **origin)
    fields = {"context": schedule.context, "metadata": schedule.metadata, "lowered_limits": schedule.limits}
    run = starting.build_run(request, started_by_id=schedule.owner_id, user=schedule.user, **fields, **origin)
    return launching.launch(run, SYSTEM)


def _build_request(fields: dict[str, Any], actor: Actor) -> starting.Request:
    return saved_prompts.build_request(actor, **{name.removesuffix("_id"): fields[name] for name in _REQUEST_FIELDS})


def _validate_changes(schedule: Schedule, changes: dict[str, Any], actor: Actor) -> dict[str, Any]:
    """Check the changes as a new run would be checked, so that a mistake shows before the schedule fires."""
    if schedule.parent_run_id and (changes.get("context") or changes.get("user")):
        raise Conflict("inherited", "An agent made this schedule, so its runs inherit their `context` and `user`.")
    if changes.get("cron", schedule.cron) != schedule.cron:
        with as_field_error("cron"):
            cron.check_meaning(changes["cron"])
    fields = {name: getattr(schedule, name) for name in (*_REQUEST_FIELDS, "context", "limits")} | changes
    request = _build_request(fields, actor)
    starting.check_limits(request.agent, fields["limits"])
    if not schedule.parent_run_id:
        launching.check_context(request.agent, fields["context"])
    return changes | {"agent_id": request.agent.id, "prompt_id": request.prompt.id if request.prompt else None}
