"""The route that downloads the audit log."""

from collections.abc import Iterator
from typing import Any

import django_filters
from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request

from retinue.audit import sealed_log
from retinue.core.actors import Role
from retinue.core.api.downloads import JSON_LINES, download, encode_json_lines
from retinue.core.api.filters import refuse_unknown_parameters
from retinue.records.api.audit_log import AuditEventView, AuditLogFilters
from retinue.records.spreadsheet import stream_csv
from retinue.search import indexing, matching

_PAGE = 200


class ExportFilters(AuditLogFilters):
    format = django_filters.ChoiceFilter(
        choices=[(name, name) for name in ("jsonl", "csv")],
        method=lambda events, *_: events,
        help_text="`jsonl` (the default) exports the whole sealed log. `csv` exports a spreadsheet, and is the only "
        "format that accepts the other filters.",
    )


class ExportingAuditView(AuditEventView):
    roles = {**AuditEventView.roles, "export": {Role.AUDITOR}}

    @extend_schema(responses={(200, JSON_LINES): str, (200, "text/csv"): str}, filters=True)
    @action(detail=False, filterset_class=ExportFilters, pagination_class=None)
    def export(self, request: Request) -> HttpResponseBase:
        """Download the audit log as JSON Lines or CSV.

        The JSON Lines export first seals any pending events, and ends with a signed trailer. Check the file with
        `retinue audit verify`. Keep the file unchanged: a tool such as `jq` rewrites numbers, which fails
        verification.

        The CSV export is for spreadsheets and cannot be verified. A name that does not begin with a letter gets a
        leading apostrophe, and `data` is truncated if it is longer than 30,000 characters.
        """
        accepts_csv = "text/csv" in request.headers.get("Accept", "")
        wanted = request.query_params.get("format") or ("csv" if accepts_csv else "")
        refuse_unknown_parameters(request, ExportFilters.base_filters if wanted == "csv" else ["format"])
        events = self.filter_queryset(self.get_queryset())
        if query := request.query_params.get("q", "").strip():
            indexing.catch_up()
            events = matching.filter_matches(events, query)
        if wanted == "csv":
            return download(stream_csv(events), content_type="text/csv; charset=utf-8", filename="audit.csv")
        return download(_stream_sealed_log(sealed_log.build_trailer()), content_type=JSON_LINES, filename="audit.jsonl")


def _stream_sealed_log(trailer: dict[str, Any]) -> Iterator[bytes]:
    for first in range(1, trailer["events"] + 1, _PAGE):
        positions = (first, min(first + _PAGE - 1, trailer["events"]))
        events = sealed_log.query_sealed_events().filter(position__range=positions).order_by("position")
        yield encode_json_lines(sealed_log.build_lines(list(events)))
    yield encode_json_lines([{"trailer": trailer}])
