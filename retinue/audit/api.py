"""Routes for the audit log, its signing keys and the state of its hash chain."""

from typing import Any

import django_filters
from django.db.models import Min, QuerySet
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.audit import sealer, services
from retinue.audit.models import Event, SigningKey, Unsealed
from retinue.audit.signing import load_key
from retinue.core.actors import Role
from retinue.core.api.filters import PeriodFilters
from retinue.core.api.serializers import JSONObject, StrictSerializer, as_id_field
from retinue.core.api.views import ApiView, RecordView


class EventSerializer(StrictSerializer):
    id = serializers.CharField()
    sequence = serializers.IntegerField(allow_null=True, help_text="Counts from 1 in a run.")
    type = serializers.CharField()
    actor = serializers.CharField(help_text="A member's or agent's id, `system`, `operator` or `anonymous`.")
    api_key = as_id_field("api_key_id", allow_null=True)
    run = as_id_field("run_id", allow_null=True)
    created_at = serializers.DateTimeField()
    data: Any = JSONObject(allow_null=True)


class EventFilters(PeriodFilters):
    actor = django_filters.CharFilter()
    type = django_filters.CharFilter(method="filter_by_type", help_text="`approval.approved`, or `approval.*`.")

    def filter_by_type(self, events: QuerySet[Event], _: str, value: str) -> QuerySet[Event]:
        return events.filter(type__startswith=value[:-1]) if value.endswith("*") else events.filter(type=value)


class AuditFilters(EventFilters):
    run = django_filters.CharFilter("run_id")


class AuditEventView(RecordView[Event]):
    """Every change and every step in the tenant, newest first."""

    roles = {"list": {Role.AUDITOR}, "retrieve": {Role.AUDITOR}}
    queryset = services.query_events()
    serializer_class = EventSerializer
    filterset_class = AuditFilters


class AuditKeySerializer(StrictSerializer):
    id = serializers.CharField()
    public_key = serializers.CharField(help_text="Ed25519, in hex. Give it to `retinue audit verify --public-key`.")
    created_at = serializers.DateTimeField()


class AuditKeyView(ApiView[SigningKey]):
    """The keys that sign this tenant's record. Keep a copy where the server cannot change it."""

    roles = {"list": {Role.AUDITOR, Role.ADMIN}}
    queryset = SigningKey.objects.all()
    serializer_class = AuditKeySerializer

    def list(self, request: Request) -> Response:
        load_key()  # A new tenant may not have needed one yet.
        return self.page(self.get_queryset())


class SealSerializer(StrictSerializer):
    events = serializers.IntegerField(help_text="How many are in the chain.")
    hash = serializers.CharField(allow_null=True, help_text="Of the last of them.")
    checkpoint = JSONObject(allow_null=True, help_text="The signature on that hash.")
    unsealed_since = serializers.DateTimeField(allow_null=True, help_text="When the oldest event that waits was made.")


class SealView(ApiView[Event]):
    """How far the chain has got."""

    roles = {"retrieve": {Role.AUDITOR, Role.ADMIN}}
    serializer_class = SealSerializer

    def retrieve(self, request: Request) -> Response:
        waiting = Unsealed.objects.aggregate(unsealed_since=Min("created_at"))
        if (last := sealer.find_latest_checkpoint()) is None:
            return self.reply({"events": 0, "hash": None, "checkpoint": None, **waiting})
        return self.reply({"events": last.position, "hash": last.digest.hex(), "checkpoint": last.seal, **waiting})
