"""The routes that list, search and read the audit log."""

from typing import Any

from django.db.models import QuerySet

from retinue.audit import services
from retinue.audit.api import AuditFilters, EventSerializer
from retinue.audit.models import Event
from retinue.core.actors import Role
from retinue.core.api.filters import FlagFilter
from retinue.core.api.views import RecordView
from retinue.records.sentences import add_summaries
from retinue.search.api import SearchFilter, SearchPagination


class AuditLogFilters(AuditFilters):
    q = SearchFilter("the event's `data`, or in the identifiers among the arguments of the call that it is about")


class ExplainFilter(FlagFilter):
    def narrow(self, events: QuerySet[Any], value: bool) -> QuerySet[Any]:
        return events


class ListFilters(AuditLogFilters):
    explain = ExplainFilter(help_text="`true` adds `summary`, `names` and `amounts` to each event, for people to read.")


class AuditEventView(RecordView[Event]):
    """The audit log has an event for every change and every step of a run. Lists are newest first."""

    roles = {"list": {Role.AUDITOR}, "retrieve": {Role.AUDITOR}}
    queryset = services.query_events()
    serializer_class = EventSerializer
    filterset_class: Any = ListFilters
    pagination_class = SearchPagination

    def paginate_queryset(self, queryset: Any) -> list[Any]:
        events = list(super().paginate_queryset(queryset) or ())
        if (explain := self.request.query_params.get("explain", "").strip()) and ExplainFilter.parser.run_validation(
            explain
        ):
            add_summaries(events)
        return events
