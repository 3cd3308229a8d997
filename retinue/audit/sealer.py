"""Seals events: adds each tenant's committed events to a hash chain, and signs the chain's end. No run waits for this.

Ids commit out of order, so a cursor would skip events. Each event is written with a row in `Unsealed` instead.
"""

import logging
from typing import Any

from django.utils import timezone

from retinue.audit import chain, hooks
from retinue.audit.models import ChainLink, Checkpoint, Event, Unsealed
from retinue.audit.signing import load_key
from retinue.core import locks
from retinue.core.outages import is_outage
from retinue.core.scope import current_tenant_id, system_scope, tenant_scope

logger = logging.getLogger(__name__)

BATCH_SIZE = 1000


def seal_everything() -> None:
    """Seal every tenant's events, a batch for each tenant in turn, so that one tenant's backlog delays no other."""
    while True:
        with system_scope():
            behind = list(Unsealed.objects.values_list("tenant_id", flat=True).distinct())
        if max(map(_seal_unless_busy, behind), default=0) < BATCH_SIZE:
            return


def seal_now() -> Checkpoint | None:
    """Seal all of this tenant's unsealed events, and return the latest checkpoint."""
    lock_chain()
    while _seal_batch() == BATCH_SIZE:
        pass
    return find_latest_checkpoint()


def lock_chain() -> None:
    locks.lock_name(_get_lock_name())


def find_latest_checkpoint() -> Checkpoint | None:
    return Checkpoint.objects.order_by("-position").first()


def build_header(event: Event, position: int) -> dict[str, Any]:
    return {
        "tenant": event.tenant_id,
        "position": position,
        "id": event.id,
        "type": event.type,
        "actor": event.actor,
        "api_key": event.api_key_id,
        "run": event.run_id,
        "sequence": event.sequence,
        "created_at": chain.format_timestamp(event.created_at),
        "digest": event.digest.hex(),
    }


def _get_lock_name() -> str:
    return f"chain of {current_tenant_id()}"


def _seal_unless_busy(tenant_id: str) -> int:
    try:
        with tenant_scope(tenant_id):
            return _seal_batch() if locks.try_lock_name(_get_lock_name()) else 0
    except Exception as error:
        if is_outage(error):
            raise
        logger.exception("Could not seal the events of %s", tenant_id)
        return 0


def _seal_batch() -> int:
    # Sealing the oldest first keeps each run's events in sequence.
    ids = list(Unsealed.objects.order_by("created_at").values_list("event_id", flat=True)[:BATCH_SIZE])
    if not (events := list(Event.objects.filter(pk__in=ids).order_by("created_at", "id"))):
        return 0
    last = find_latest_checkpoint()
    position, head = (last.position, last.digest.hex()) if last else (0, chain.START)
    links = []
    for event in events:
        position += 1
        head = chain.hash_link(head, build_header(event, position))
        links.append(ChainLink(event_id=event.id, position=position, digest=bytes.fromhex(head)))
    ChainLink.objects.bulk_create(links)
    seal = chain.sign(load_key(), timezone.now(), chain.CHECKPOINT, current_tenant_id(), position, head)
    Checkpoint.objects.create(position=position, digest=bytes.fromhex(head), seal=seal)
    Unsealed.objects.filter(pk__in=ids).delete()
    hooks.sealed(events)
    return len(events)
