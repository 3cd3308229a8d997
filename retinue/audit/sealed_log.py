"""Exports the sealed log in the form that `retinue audit verify` reads: a line for each event, and a signed trailer."""

from collections.abc import Iterable
from typing import Any

from django.db.models import F, OuterRef, QuerySet, Subquery

from retinue.audit import chain, sealer, services
from retinue.audit.models import Checkpoint, Erasure, Event, EventContent
from retinue.audit.signing import load_key
from retinue.core.scope import current_tenant_id, database_now


def query_sealed_events() -> QuerySet[Any]:
    """Return the events that are in the hash chain, with the annotations that `build_lines` needs."""
    salt = EventContent.objects.filter(event=OuterRef("pk")).values("salt")
    return (
        services.query_events()
        .filter(links__isnull=False)
        .annotate(salt=Subquery(salt), position=F("links__position"), hash=F("links__digest"))
    )


def build_lines(events: list[Any]) -> list[dict[str, Any]]:
    checkpoints = Checkpoint.objects.filter(position__in=[event.position for event in events])
    seals = dict(checkpoints.values_list("position", "seal"))
    erased_runs = {event.run_id for event in events if event.salt is None and event.run_id}
    erasures = {one.run_id: one for one in Erasure.objects.filter(run_id__in=erased_runs, event_id=None).order_by("id")}
    erased_alone = [event.id for event in events if event.salt is None and not event.run_id]
    event_erasures = {one.event_id: one for one in Erasure.objects.filter(event_id__in=erased_alone)}
    lines = []
    for event in events:
        line = {**sealer.build_header(event, event.position), "hash": event.hash.hex()}
        line |= {"salt": event.salt and event.salt.hex(), "data": event.data}
        if event.salt is None and (erasure := erasures.get(event.run_id)):
            line["erasure"] = {"through": erasure.through, **erasure.seal}
        elif erasure := event_erasures.get(event.id):
            line["erasure"] = {"with_run": erasure.run_id, **erasure.seal}
        if event.position in seals:
            line["checkpoint"] = seals[event.position]
        lines.append(line)
    return lines


def build_trailer() -> dict[str, Any]:
    """Seal every committed event, and return the signed trailer for an export of those events."""
    last, tenant = sealer.seal_now(), current_tenant_id()
    count, head = (last.position, last.digest.hex()) if last else (0, chain.START)
    seal = chain.sign(load_key(), database_now(), chain.EXPORT, tenant, count, head)
    return {"format": chain.FORMAT, "tenant": tenant, "events": count, "hash": head, **seal}


def certify_erasure(run_id: str, other_event_ids: Iterable[str] = ()) -> None:
    """Sign a statement that the run's content so far, and that of other events which quote the run, is erased.

    A verifier can then tell an erasure from tampering.
    """
    through = Event.objects.filter(run_id=run_id).order_by("-sequence").values_list("sequence", flat=True).first() or 0
    seal = chain.sign(load_key(), database_now(), chain.ERASURE, current_tenant_id(), run_id, through)
    Erasure.objects.create(run_id=run_id, through=through, seal=seal)
    for event_id in other_event_ids:
        seal = chain.sign(load_key(), database_now(), chain.EVENT_ERASURE, current_tenant_id(), run_id, event_id)
        Erasure.objects.create(run_id=run_id, through=0, event_id=event_id, seal=seal)
