"""The `q` parameter of a list route. A route needs both `SearchFilter` and `SearchPagination`."""

from typing import Any

import django_filters
from django.db.models import QuerySet
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.core.api.pagination import BAD_CURSOR, KeysetPagination, is_position, read_limit_and_cursor
from retinue.core.errors import Forbidden, Invalid
from retinue.core.ids import parse_id
from retinue.search import indexing, matching

MAX_QUERY_LENGTH = 1000
INCOMPLETE_HEADER = "Search-Incomplete"


class SearchFilter(django_filters.CharFilter):
    """Documents and checks `q`. The matching is left to `SearchPagination`, because it also decides the order."""

    parent: Any

    def __init__(self, searched: str) -> None:
        super().__init__(
            max_length=MAX_QUERY_LENGTH,
            help_text=f"Only items with all of these words or identifiers, in any case, in {searched}. Exact matches "
            "come first, and then the newest.",
        )

    def filter(self, queryset: QuerySet[Any], value: str) -> QuerySet[Any]:
        if value and self.parent.request.auth.call_id:
            raise Forbidden("not_for_agents", "An agent cannot use `q`, which also matches what agents may not read.")
        return queryset


class SearchPagination(KeysetPagination):
    is_complete = True

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any]:
        if not (query := request.query_params.get("q", "").strip()):
            return super().paginate_queryset(queryset, request, view)
        limit, cursor = read_limit_and_cursor(request)
        after = _parse_cursor(cursor, queryset.model._meta.pk.prefix) if cursor else None
        self.is_complete = indexing.catch_up()
        places = matching.find_places(queryset, query, limit=limit + 1, after=after)
        self.next_cursor = "{}.{}".format(*places[limit - 1]) if len(places) > limit else None
        rows = queryset.in_bulk([row_id for _, row_id in places[:limit]])
        return [rows[row_id] for _, row_id in places[:limit] if row_id in rows]

    def get_paginated_response(self, data: Any) -> Response:
        response = super().get_paginated_response(data)
        if not self.is_complete:
            response[INCOMPLETE_HEADER] = "true"
        return response


def _parse_cursor(cursor: str, prefix: str) -> matching.Place:
    rank, _, row_id = cursor.partition(".")
    if not (is_position(rank) and parse_id(row_id, prefix)):
        raise Invalid("cursor", BAD_CURSOR)
    return int(rank), row_id
