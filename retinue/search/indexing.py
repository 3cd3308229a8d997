"""Keeps the index up to date. No run waits for this, and nothing in a run's content can make the run fail here.

Every change is an audit event, and each event is written with a row in `Unindexed`. The sweeper works through those
rows, and a search first takes in whatever the sweeper has not reached.
"""

import logging
import time
from collections.abc import Collection

from retinue.audit import services as audit
from retinue.audit.models import Unindexed
from retinue.core import hot_path, locks, postgres
from retinue.core.ids import strip_prefix
from retinue.core.outages import is_outage
from retinue.core.scope import current_tenant_id, system_scope, tenant_scope
from retinue.search.documents import Document, list_documents
from retinue.search.terms import compute_digest

logger = logging.getLogger(__name__)

BATCH_SIZE = 200
BATCH_TERMS = 20_000
BATCH_SECONDS = 0.25
CATCH_UP_SECONDS = 5.0
FAR_BEHIND = 10_000  # A search could not index this many events in time, so it takes only the newest batch.

_ADD = """
    INSERT INTO search_term (tenant_id, digest, item) SELECT %s::uuid, * FROM unnest(%s::bigint[], %s::uuid[])
    ON CONFLICT DO NOTHING
"""
_FORGET = """
    DELETE FROM search_term WHERE item = ANY(%(others)s::uuid[] || %(run)s::uuid
        || ARRAY(SELECT id FROM audit_event WHERE run_id = %(run)s::uuid)
        || ARRAY(SELECT id FROM runs_toolcall WHERE run_id = %(run)s::uuid)
        || ARRAY(SELECT id FROM approvals_approval WHERE run_id = %(run)s::uuid))
"""


def index_everything() -> None:
    """Index every tenant's waiting events, a batch for each tenant in turn, so that one's backlog delays no other."""
    with system_scope():
        behind = list(Unindexed.objects.values_list("tenant_id", flat=True).distinct())
    # The job ends now and then, and is started again, so that it notices other tenants.
    until = time.monotonic() + CATCH_UP_SECONDS
    while behind and time.monotonic() < until:
        behind = list(filter(_index_unless_busy, behind))


def catch_up() -> bool:
    """Index this tenant's waiting events. Return False if some were left, as they are just after an upgrade."""
    if not (waiting := Unindexed.objects.values("event_id")[:FAR_BEHIND].count()):
        return True
    lock_index()
    until = time.monotonic() + (CATCH_UP_SECONDS if waiting < FAR_BEHIND else 0)
    while _index_batch():
        if time.monotonic() > until:
            return False
    return True


def forget_run(run_id: str, *, other_event_ids: Collection[str]) -> None:
    """Remove the terms of a run, of its calls, approvals and events, and of other events that were erased with it."""
    lock_index()  # A batch that has read the content already must finish first.
    postgres.execute(_FORGET, {"run": strip_prefix(run_id), "others": hot_path.format_ids(other_event_ids)})


def lock_index() -> None:
    locks.lock_name(_name_lock())


def _name_lock() -> str:
    return f"search index of {current_tenant_id()}"


def _index_unless_busy(tenant_id: str) -> bool:
    try:
        with tenant_scope(tenant_id):
            return locks.try_lock_name(_name_lock()) and _index_batch()
    except Exception as error:
        if is_outage(error):
            raise
        logger.exception("Could not index the events of %s", tenant_id)
        return False


def _index_batch() -> bool:
    """Index the newest waiting events, and say whether more may be waiting. The caller must hold the index's lock."""
    if not (waiting := list(Unindexed.objects.order_by("-event_id").values_list("event_id", flat=True)[:BATCH_SIZE])):
        return False
    events, writer = list(audit.query_events().filter(pk__in=waiting).order_by("-id")), _TermWriter()
    left = {event.id for event in events}
    for event, documents in zip(events, list_documents(events), strict=True):
        for document in documents:
            writer.add(document)
        left.remove(event.id)
        if writer.has_written:  # A batch of large events ends early, so that a search never waits long for the lock.
            break
    writer.write()
    Unindexed.objects.filter(event_id__in=set(waiting) - left).delete()
    return bool(left) or len(waiting) == BATCH_SIZE


class _TermWriter:
    """Collects terms, and writes them before there are too many, or before the transaction has been silent too long."""

    def __init__(self) -> None:
        self.has_written = False
        self._rows: set[tuple[int, str]] = set()
        self._tenant_id, self._began = current_tenant_id(), time.monotonic()

    def add(self, document: Document) -> None:
        kind, _, item = document.id.partition("_")
        self._rows |= {(compute_digest(self._tenant_id, kind, term), item) for term in document.list_terms()}
        if len(self._rows) >= BATCH_TERMS or time.monotonic() - self._began > BATCH_SECONDS:
            self.write()

    def write(self) -> None:
        rows = sorted(self._rows)
        digests, items = "{" + ",".join(str(row[0]) for row in rows) + "}", hot_path.format_ids(row[1] for row in rows)
        postgres.execute(_ADD, [strip_prefix(self._tenant_id), digests, items])
        self.has_written, self._rows, self._began = True, set(), time.monotonic()
