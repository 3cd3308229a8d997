"""Where due runs wait for a worker. Each tenant has a lane for each precedence, so no backlog hides another's run."""

import logging
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db import connection, models
from django.db.models import Q

from retinue.core.compiled import Compiled
from retinue.core.ids import hex_of
from retinue.core.locks import Busy, briefly, lock_name, try_lock_name
from retinue.core.outages import is_outage
from retinue.core.scope import database_now, system_scope, tenant_scope
from retinue.runs import leases
from retinue.runs.locking import locked_run
from retinue.runs.models import IN_LINE, Precedence, Run

logger = logging.getLogger(__name__)

COUNTED_TO = 20
SET_ASIDE_FOR = timedelta(seconds=10)

_IN_LINE = "due_at IS NOT NULL AND (NOT is_leased OR is_lease_lost)"

# Trials are counted apart, so that they use up nothing of what live runs may have.
_RUNNING = f"""
    SELECT count(*) FROM runs_run WHERE tenant_id = {{tenant}} AND is_leased AND NOT is_lease_lost
        AND (precedence = {Precedence.TRIAL}) = ({{precedence}} = {Precedence.TRIAL})
"""

# It hops from the head of one lane to the next, so its cost does not grow with their lengths.
_OPEN_LANES = f"""
    WITH RECURSIVE head AS (
        (SELECT tenant_id, precedence, due_at FROM runs_run WHERE {_IN_LINE} ORDER BY 1, 2, 3 LIMIT 1)
        UNION ALL
        SELECT next.* FROM head, LATERAL (
            SELECT tenant_id, precedence, due_at FROM runs_run
            WHERE {_IN_LINE} AND (tenant_id, precedence) > (head.tenant_id, head.precedence)
            ORDER BY 1, 2, 3 LIMIT 1) next
    )
    SELECT head.tenant_id, precedence, running, max_concurrent_runs, waiting
    FROM head JOIN platform_tenant tenant ON tenant.id = head.tenant_id,
        LATERAL ({_RUNNING.format(tenant="head.tenant_id", precedence="head.precedence")}) AS leased (running),
        LATERAL (SELECT count(*) FROM (
            SELECT FROM runs_run WHERE {_IN_LINE} AND tenant_id = head.tenant_id AND precedence = head.precedence
                AND due_at <= %(now)s ORDER BY due_at LIMIT {COUNTED_TO}) AS first) AS due (waiting)
    WHERE head.due_at <= %(now)s AND running < max_concurrent_runs
"""

_FIRST_IN_LANE = Compiled(
    lambda precedence, now: (
        Run.objects.select_for_update(no_key=True, skip_locked=True)
        .only("id")
        .filter(IN_LINE, Q(precedence=precedence, due_at__lte=now))
        .order_by("due_at")[:1]
    ),
    models.SmallIntegerField(),
    models.DateTimeField[datetime, datetime](),
)


@dataclass(frozen=True)
class Lane:
    tenant_id: str
    precedence: int
    running: int  # The tenant's, on all workers.
    limit: int
    waiting: int  # Up to COUNTED_TO.

    @property
    def is_for_trials(self) -> bool:
        return self.precedence == Precedence.TRIAL


def open_lanes() -> list[Lane]:
    """Those with a run that is due, of tenants that are under their limit."""
    with system_scope(), connection.cursor() as cursor:
        cursor.execute(_OPEN_LANES, {"now": database_now()})
        return [Lane(f"ten_{tenant.hex}", *rest) for tenant, *rest in cursor.fetchall()]


def take_first(lane: Lane) -> leases.Lease | None:
    """None if other workers were quicker."""
    first = None
    try:
        with tenant_scope(lane.tenant_id):
            if (first := _FIRST_IN_LANE.first(lane.precedence, database_now())) and _has_room(lane):
                with locked_run(first.id) as run:
                    return leases.take(run)
    except Busy:
        pass
    except Exception as error:
        if is_outage(error) or not first:
            raise
        logger.exception("Could not take %s", first.id)
        with tenant_scope(lane.tenant_id):  # Or it would block its lane.
            Run.objects.filter(IN_LINE, pk=first.id).update(due_at=database_now() + SET_ASIDE_FOR)
    return None


def _has_room(lane: Lane) -> bool:
    if not try_lock_name(name := f"lanes of {lane.tenant_id}"):
        with briefly():
            lock_name(name)
    with connection.cursor() as cursor:
        cursor.execute(_RUNNING.format(tenant="%s", precedence="%s"), [hex_of(lane.tenant_id), lane.precedence])
        return bool(cursor.fetchone()[0] < lane.limit)
