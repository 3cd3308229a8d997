"""Seals events: adds each tenant's committed events to a hash chain, and signs the chain's end. No run waits for this.

Ids commit out of order, so a cursor would skip events. Each event is written with a row in `Unsealed` instead.
"""

import logging
from typing import Any

from django.utils import timezone

from retinue.audit import chain, hooks
from retinue.audit.models import Checkpoint, Event, SigningKey
from retinue.audit.signing import decrypt_key, load_key
from retinue.core import hot_path, locks
from retinue.core.ids import strip_prefix
from retinue.core.outages import is_outage
from retinue.core.row_formats import encode_row
from retinue.core.scope import current_tenant_id, scope_with_result

logger = logging.getLogger(__name__)

BATCH_SIZE = 1000


def seal_everything() -> None:
    """Seal every tenant's events, a batch for each tenant in turn, so that one tenant's backlog delays no other."""
    while True:
        behind = hot_path.call_alone(None, "list_unsealed_tenants")
        if max(map(_seal_unless_busy, behind), default=0) < BATCH_SIZE:
            return


def seal_now() -> Checkpoint | None:
    """Seal all of this tenant's unsealed events, and return the latest checkpoint."""
    lock_chain()
    while _seal_batch(hot_path.call("read_unsealed", BATCH_SIZE)) == BATCH_SIZE:
        pass
    return find_latest_checkpoint()


def lock_chain() -> None:
    locks.lock_name(f"chain of {current_tenant_id()}")  # As in `hot_read_unsealed`.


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


def _seal_unless_busy(tenant_id: str) -> int:
    try:
        with scope_with_result(
            tenant_id, hot_path.make_call("read_unsealed", strip_prefix(tenant_id), BATCH_SIZE)
        ) as found:
            return _seal_batch(found) if found else 0
    except Exception as error:
        if is_outage(error):
            raise
        logger.exception("Could not seal the events of %s", tenant_id)
        return 0


def _seal_batch(found: dict[str, Any]) -> int:
    """Seal the events that `hot_read_unsealed` has found, and return their number."""
    if not (events := [hot_path.make_row(Event, values) for values in found["events"]]):
        return 0
    (position, head), digests = found["end"] or (0, chain.START), []
    for event in events:
        position += 1
        digests.append(head := chain.hash_link(head, build_header(event, position)))
    key = (found["key"] and decrypt_key(hot_path.make_row(SigningKey, found["key"]))) or load_key()
    seal = chain.sign(key, timezone.now(), chain.CHECKPOINT, current_tenant_id(), position, head)
    checkpoint = encode_row(Checkpoint(position=position, digest=bytes.fromhex(head), seal=seal))
    hot_path.defer("seal", hot_path.format_ids(event.id for event in events), hot_path.format_ids(digests), checkpoint)
    hooks.sealed(events)
    return len(events)
