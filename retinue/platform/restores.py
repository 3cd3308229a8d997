"""Detects that a restore or a failover has lost data. Every tenant is then held, and sends nothing until released."""

import logging

from django.db import DatabaseError, transaction

from retinue.audit import recent_commits
from retinue.audit.recent_commits import Comparison
from retinue.core import locks, postgres
from retinue.core.ids import new_id
from retinue.core.models import NO_TENANT
from retinue.core.outages import is_outage
from retinue.core.scope import current_scope
from retinue.platform.models import CheckedServer, RecoveryMarker, Tenant

logger = logging.getLogger(__name__)

# The timeline differs in another cluster, and after a point-in-time recovery or a promotion.
_TIMELINE = "SELECT (pg_control_system()).system_identifier || '-' || left(pg_walfile_name(pg_current_wal_lsn()), 8)"


def hold_tenants_if_data_was_lost() -> None:
    """Hold every tenant if commits may be lost. A process runs this in the system scope before using a new server."""
    locks.lock_name("check for lost data")
    started_at = current_scope().server_started_at
    now = CheckedServer(tenant_id=NO_TENANT, started_at=started_at, timeline=_read_timeline(), marker=_read_marker())
    before = CheckedServer.objects.first() or now
    now.known_loss_until = before.known_loss_until
    live = set(Tenant.objects.filter(deleted_at=None).values_list("id", flat=True))
    match recent_commits.compare(after_event=before.known_loss_until, live_tenants=live):
        case Comparison.COMMITS_LOST:
            _hold_all(now, "The database lacks commits that were made earlier.")
        case Comparison.UNKNOWN if not _is_same_database(before, now):
            _hold_all(now, "The database was recovered or replaced, and Redis cannot show that nothing was lost.")
    CheckedServer.objects.all().delete()
    now.save()


def _is_same_database(before: CheckedServer, now: CheckedServer) -> bool:
    if before.started_at == now.started_at:
        return True
    if before.timeline and now.timeline:  # Unlike the marker, the timeline outlasts a crash, which loses nothing.
        return before.timeline == now.timeline
    return before.marker == now.marker


def _hold_all(server: CheckedServer, why: str) -> None:
    server.known_loss_until = new_id("evt")
    if held := Tenant.objects.update(released_in="", released_at=None):
        logger.warning("%s Tenants held: %d. They send nothing until you run `retinue release`.", why, held)


def _read_timeline() -> str:
    """Return the server's timeline, or "" if the server withholds it, as some managed services do."""
    try:
        with transaction.atomic():
            return str(postgres.execute(_TIMELINE)[0][0] or "")
    except DatabaseError as error:
        if is_outage(error):
            raise
        return ""


def _read_marker() -> str:
    """Return the marker row's id and transaction. Any recovery loses the row, and loading a dump writes it again."""
    if not RecoveryMarker.objects.exists():
        RecoveryMarker.objects.create(tenant_id=NO_TENANT)
    return str(postgres.execute("SELECT id || '-' || xmin FROM platform_recoverymarker")[0][0])
