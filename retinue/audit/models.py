"""Audit events, and the hash chain and signatures that make changes to them detectable."""

from django.db import models

from retinue.core.constraints import Immutable
from retinue.core.fields import IdField, JSONTextField, TenantKey
from retinue.core.models import TenantModel, Timestamped

_COMMON = ["model.replied", "tool_call.requested", "tool_call.started", "tool_call.succeeded"]


class Event(TenantModel):
    """A record that something happened, and of who did it. The details are in `EventContent`."""

    read_on_demand = ()

    id = IdField("evt", primary_key=True)
    type = models.TextField()
    actor = models.TextField()  # The id of a member or an agent, `system` or `operator`.
    api_key_id = IdField[str | None]("key", null=True)
    run_id = IdField[str | None]("run", null=True)
    sequence = models.PositiveIntegerField(null=True)  # The event's number within its run, from 1.
    digest = models.BinaryField()  # SHA-256 of the content's salt and data.
    created_at = models.DateTimeField()

    class Meta:
        constraints = [
            Immutable(name="events_are_append_only"),
            models.UniqueConstraint(fields=["run_id", "sequence"], name="one_event_a_sequence"),
        ]
        # The events of every step are so common that a page of them is found as quickly without this index.
        indexes = [
            models.Index(
                fields=["tenant_id", "type", "id"], condition=~models.Q(type__in=_COMMON), name="events_by_type"
            )
        ]


class EventContent(TenantModel):
    """An event's data. It has its own table, so that it can be erased while the event's digest remains."""

    keyed_by_tenant = False

    event = TenantKey(Event, primary_key=True)
    salt = models.BinaryField()
    data = JSONTextField()

    class Meta:
        constraints = [Immutable(name="event_contents_are_append_only")]


class ChainLink(TenantModel):
    """An event's place in its tenant's hash chain. Links are added after the commit, so no run waits for them."""

    keyed_by_tenant = False

    event = TenantKey(Event, primary_key=True, related_name="links")
    position = models.PositiveBigIntegerField()
    digest = models.BinaryField()  # The hash of the previous link and this event.

    class Meta:
        constraints = [
            Immutable(name="chain_links_are_append_only"),
            models.UniqueConstraint(fields=["tenant_id", "position"], name="one_link_a_position"),
        ]


class Unsealed(TenantModel):
    """An event that is not in the hash chain yet."""

    keyed_by_tenant = False

    event_id = IdField("evt", primary_key=True)
    created_at = models.DateTimeField()

    class Meta:
        indexes = [models.Index(fields=["tenant_id", "created_at"], name="unsealed_oldest_first")]


class Unindexed(TenantModel):
    """An event that the search index has not taken in yet."""

    keyed_by_tenant = False

    pk = models.CompositePrimaryKey("tenant_id", "event_id")
    event_id = IdField("evt")


class Checkpoint(TenantModel):
    """A signature on the chain up to one link."""

    keyed_by_tenant = False

    id = IdField("chk", primary_key=True)
    position = models.PositiveBigIntegerField()
    digest = models.BinaryField()
    seal = models.JSONField()

    class Meta:
        constraints = [
            Immutable(name="checkpoints_are_append_only"),
            models.UniqueConstraint(fields=["tenant_id", "position"], name="one_checkpoint_a_position"),
        ]


class Erasure(TenantModel):
    """A signed statement that the content of a run's events was erased, up to one `sequence`."""

    keyed_by_tenant = False

    id = IdField("era", primary_key=True)
    run_id = IdField("run", db_index=True)
    through = models.PositiveIntegerField()
    event_id = IdField[str | None]("evt", null=True, db_index=True)  # Set for an event that quoted the run.
    seal = models.JSONField()

    class Meta:
        constraints = [Immutable(name="erasures_are_append_only")]


class SigningKey(Timestamped):
    read_on_demand = ()

    id = IdField("akey", primary_key=True)
    public_key = models.TextField()
    ciphertext = models.TextField()

    class Meta:
        constraints = [Immutable(name="signing_keys_never_change", fields=["public_key", "created_at"])]
