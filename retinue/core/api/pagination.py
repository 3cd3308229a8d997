"""Cursor pagination for list routes."""

from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers
from rest_framework.pagination import BasePagination
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.core.errors import Invalid
from retinue.core.fields import IdField
from retinue.core.ids import parse_id

DEFAULT_LIMIT = 50
MAX_LIMIT = 200

BAD_CURSOR = "Pass the `next_cursor` from the previous page, unchanged."


class PageQuery(serializers.Serializer[Any]):
    limit = serializers.IntegerField(min_value=1, max_value=MAX_LIMIT, default=DEFAULT_LIMIT)
    cursor = serializers.CharField(required=False)


class KeysetPagination(BasePagination):
    """Pages by the one unique field that the queryset is ordered by. An unordered queryset is listed newest first."""

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any]:
        limit, cursor = read_limit_and_cursor(request)
        [order] = queryset.query.order_by or ["-id"]
        key = order.removeprefix("-")
        if cursor:
            _check_cursor(cursor, queryset, key)
            queryset = queryset.filter(**{f"{key}__{'gt' if key == order else 'lt'}": cursor})
        rows = list(queryset.order_by(order)[: limit + 1])
        self.next_cursor = str(getattr(rows[limit - 1], key)) if len(rows) > limit else None
        return rows[:limit]

    def get_paginated_response(self, data: Any) -> Response:
        return Response({"data": data, "next_cursor": self.next_cursor})

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        hint = "Pass this value as `cursor` to get the next page. Null on the last page."
        return {
            "type": "object",
            "required": ["data", "next_cursor"],
            "properties": {"data": schema, "next_cursor": {"type": ["string", "null"], "description": hint}},
        }

    def get_schema_operation_parameters(self, view: Any) -> list[dict[str, Any]]:
        limit = {"type": "integer", "minimum": 1, "maximum": MAX_LIMIT, "default": DEFAULT_LIMIT}
        return [
            {"name": "limit", "in": "query", "description": "The maximum number of items on a page.", "schema": limit},
            {
                "name": "cursor",
                "in": "query",
                "description": "The `next_cursor` from the previous page. Leave this out for the first page.",
                "schema": {"type": "string"},
            },
        ]


class OffsetPagination(KeysetPagination):
    """Pages by offset, for aggregated rows, which have no unique key."""

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any]:
        limit, cursor = read_limit_and_cursor(request)
        if cursor and not is_position(cursor):
            raise Invalid("cursor", BAD_CURSOR)
        start = int(cursor or 0)
        rows = list(queryset[start : start + limit + 1])
        self.next_cursor = str(start + limit) if len(rows) > limit else None
        return rows[:limit]


def read_limit_and_cursor(request: Request) -> tuple[int, str | None]:
    query = PageQuery(data=request.query_params)
    query.is_valid(raise_exception=True)
    return query.validated_data["limit"], query.validated_data.get("cursor")


def is_position(text: str) -> bool:
    return text.isascii() and text.isdigit() and len(text) < 10


def _check_cursor(cursor: str, queryset: QuerySet[Any], key: str) -> None:
    field = queryset.model._meta.get_field(key)
    if not (parse_id(cursor, field.prefix) if isinstance(field, IdField) else is_position(cursor)):
        raise Invalid("cursor", BAD_CURSOR)
