from typing import Any

import django_filters
from django.db.models import QuerySet
from rest_framework import serializers

from retinue.audit import services
from retinue.audit.models import Event
from retinue.core.actors import Role
from retinue.core.api.filters import PeriodFilters
from retinue.core.api.serializers import JSONObject, Shape, reference
from retinue.core.api.views import RecordView


class EventSerializer(Shape):
    id = serializers.CharField()
    sequence = serializers.IntegerField(allow_null=True, help_text="Counts from 1 in a run.")
    type = serializers.CharField()
    actor = serializers.CharField(help_text="A member's or agent's id, `system` or `operator`.")
    api_key = reference("api_key_id", allow_null=True)
    run = reference("run_id", allow_null=True)
    created_at = serializers.DateTimeField()

    def get_fields(self) -> Any:
        # Declared here because a serializer has a `data` of its own.
        return {**super().get_fields(), "data": JSONObject(allow_null=True)}


class EventFilters(PeriodFilters):
    actor = django_filters.CharFilter()
    type = django_filters.CharFilter(method="of_type", help_text="`approval.approved`, or `approval.*`.")

    def of_type(self, events: QuerySet[Event], _: str, value: str) -> QuerySet[Event]:
        return events.filter(type__startswith=value[:-1]) if value.endswith("*") else events.filter(type=value)


class AuditFilters(EventFilters):
    run = django_filters.CharFilter("run_id")


class AuditEventView(RecordView[Event]):
    """Every change and every step in the tenant, newest first."""

    roles = {"list": {Role.AUDITOR}, "retrieve": {Role.AUDITOR}}
    queryset = services.events()
    serializer_class = EventSerializer
    filterset_class = AuditFilters
