"""How events are shown and filtered, and the routes for the audit log's signing keys and hash chain."""

from typing import Any

import django_filters
from django.db.models import Min, QuerySet
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.audit import event_types, sealer
from retinue.audit.models import Event, SigningKey, Unsealed
from retinue.audit.signing import load_key
from retinue.core.actors import Role
from retinue.core.api.filters import PeriodFilters
from retinue.core.api.serializers import JSONObject, StrictSerializer, as_id_field
from retinue.core.api.views import ApiView
from retinue.core.errors import Invalid


class EventSerializer(StrictSerializer):
    id = serializers.CharField()
    sequence = serializers.IntegerField(
        allow_null=True,
        help_text="The event's position in its run, starting at 1. Null for an event that belongs to no run.",
    )
    type = serializers.CharField(help_text="The event type, such as `approval.approved`.")
    actor = serializers.CharField(
        help_text="Who caused the event: a member's id, an agent's id, `system`, `operator` or `anonymous`."
    )
    api_key = as_id_field(
        "api_key_id", allow_null=True, help_text="The id of the API key or session that the actor used, if any."
    )
    run = as_id_field("run_id", allow_null=True, help_text="The id of the run that the event belongs to, if any.")
    created_at = serializers.DateTimeField()
    summary = serializers.CharField(
        required=False,
        help_text="The event as a sentence, with names in place of ids. Present with `explain=true`. The "
        "wording may change, so programs should read `data`.",
    )
    names = serializers.DictField(
        child=serializers.CharField(),
        required=False,
        help_text="The present name of the actor, and of other things that `data` refers to, by id. Present "
        "with `explain=true`.",
    )
    amounts = JSONObject(
        required=False,
        help_text="The amounts of money among a call's arguments, as text, each in the place that it has in `data`. "
        "Present with `explain=true`.",
    )
    data: Any = JSONObject(
        allow_null=True, help_text="The event's details, which depend on its `type`. Null if the content was erased."
    )


class EventFilters(PeriodFilters):
    actor = django_filters.CharFilter(
        help_text="Only events by this actor: an id, `system`, `operator` or `anonymous`."
    )
    type = django_filters.CharFilter(
        method="filter_by_type",
        help_text="Only events of this type, such as `approval.approved`, or with this prefix, such as `approval.*`.",
    )

    def filter_by_type(self, events: QuerySet[Event], _: str, value: str) -> QuerySet[Event]:
        if problem := event_types.find_problem(value):  # An empty list would suggest that nothing happened.
            raise Invalid("type", problem)
        return events.filter(type__startswith=value[:-1]) if value.endswith("*") else events.filter(type=value)


class AuditFilters(EventFilters):
    run = django_filters.CharFilter("run_id", help_text="Only events of the run with this id.")


class AuditKeySerializer(StrictSerializer):
    id = serializers.CharField()
    public_key = serializers.CharField(
        help_text="The Ed25519 public key, in hex. Pass the key to `retinue audit verify --public-key`."
    )
    created_at = serializers.DateTimeField()


class AuditKeyView(ApiView[SigningKey]):
    """The keys that sign this tenant's record. Keep a copy where the server cannot change it."""

    roles = {"list": {Role.AUDITOR, Role.ADMIN}}
    queryset = SigningKey.objects.all()
    serializer_class = AuditKeySerializer

    def list(self, request: Request) -> Response:
        """List the public keys that sign the tenant's audit log. Keep a copy where the server cannot change it."""
        load_key()  # A new tenant may not have needed one yet.
        return self.page(self.get_queryset())


class SealSerializer(StrictSerializer):
    events = serializers.IntegerField(help_text="The number of events in the hash chain.")
    hash = serializers.CharField(
        allow_null=True,
        help_text="The hash of the last sealed event. Keep a copy outside the server, and pass it to `retinue "
        "audit verify --contains` to detect a rewritten log.",
    )
    checkpoint = JSONObject(allow_null=True, help_text="The signature on `hash`, with its time and public key.")
    unsealed_since = serializers.DateTimeField(
        allow_null=True, help_text="When the oldest unsealed event was created. Null if every event is sealed."
    )


class SealView(ApiView[Event]):
    """How far the chain has got."""

    roles = {"retrieve": {Role.AUDITOR, Role.ADMIN}}
    serializer_class = SealSerializer

    def retrieve(self, request: Request) -> Response:
        """Get the latest hash and signature of the audit log's hash chain."""
        waiting = Unsealed.objects.aggregate(unsealed_since=Min("created_at"))
        if (last := sealer.find_latest_checkpoint()) is None:
            return self.reply({"events": 0, "hash": None, "checkpoint": None, **waiting})
        return self.reply({"events": last.position, "hash": last.digest.hex(), "checkpoint": last.seal, **waiting})
