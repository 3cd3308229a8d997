"""What the tenant's and the operator's usage reports share: their figures, grouping, paging and CSV."""

from collections.abc import AsyncIterator, Iterable, Mapping
from typing import Any, ClassVar

import django_filters
from asgiref.sync import sync_to_async
from django.http import HttpResponseBase, StreamingHttpResponse
from rest_framework import serializers

from retinue.core.api.filters import PeriodFilters, refuse_unknown_parameters
from retinue.core.api.pagination import OffsetPagination
from retinue.core.api.serializers import Dollars
from retinue.core.api.views import ApiView
from retinue.core.csvtext import as_safe_cell, format_rows
from retinue.core.errors import Invalid
from retinue.metering.totals import FIGURES, Groups, Report, Row
from retinue.run_api.serializers import TokensSerializer
from retinue.runs.models import Spend

_ROWS_A_PIECE = 500


def make_group_field(group: str, help_text: str, **options: Any) -> serializers.CharField:
    return serializers.CharField(
        required=False, help_text=f"{help_text} Present when grouping by `{group}`.", **options
    )


class FiguresSerializer(TokensSerializer):
    day = serializers.DateField(required=False, help_text="The day in UTC. Present when grouping by `day`.")
    month = serializers.DateField(
        required=False, help_text="The first day of the month in UTC. Present when grouping by `month`."
    )
    agent = make_group_field("agent", "The agent's id.")
    model = make_group_field("model", "The model's name.")
    phase = make_group_field("phase", "The phase, such as `work`, `hand_off` or `eval`.")
    user_key = make_group_field(
        "user",
        "A lasting pseudonym for the end user, which erasure does not change. Null for runs with no `user`.",
        allow_null=True,
    )
    runs = serializers.IntegerField(
        help_text="The number of runs that used tokens in this group. A run can count in several groups, such as two "
        "days. Every other figure adds up across groups."
    )
    model_calls = serializers.IntegerField(help_text="The number of model calls that used tokens, even if they failed.")
    cost_usd = Dollars(
        help_text="The cost in US dollars, excluding steps on a model with no known price. Eval trials are "
        "included: group by `phase` to see them apart, as `eval`."
    )
    operator_cost_usd = Dollars(
        help_text="The part of `cost_usd` that was spent on the operator's providers. A spending ceiling limits this."
    )

    def to_representation(self, row: Row) -> Row:
        # DRF would give null for a group that was not asked for, and null has a meaning of its own.
        return {name: value for name, value in super().to_representation(row).items() if name in row}


class ReportFilters(PeriodFilters):
    format = django_filters.ChoiceFilter(
        choices=[(name, name) for name in ("json", "csv")],
        method=lambda calls, *_: calls,
        help_text="`csv` downloads every row as a spreadsheet, and takes no `limit` or `cursor`.",
    )


def make_group_filter(groups: Groups, *, default: str) -> django_filters.CharFilter:
    return django_filters.CharFilter(
        method=lambda calls, *_: calls,
        help_text=f"How to group the totals: one or more of {', '.join(f'`{name}`' for name in groups)}, separated by "
        f"commas. The default is `{default}`.",
    )


class ReportView(ApiView[Spend]):
    groups: ClassVar[Groups]
    default_group: ClassVar[str]
    # For a field that holds an id or a key, the field that gives its name.
    labels: ClassVar[Mapping[str, str]]

    queryset = Spend.objects.filter(is_reserved=False)
    pagination_class = OffsetPagination

    def build_report(self, keys: dict[str, Any]) -> Report:
        raise NotImplementedError

    def find_names(self, key: str, ids: set[str]) -> Iterable[tuple[str, str]]:
        """Return the id and the name of each of these values of the field `key`."""
        raise NotImplementedError

    def reply_with_report(self) -> HttpResponseBase:
        asked = self.request.query_params
        names = [name.strip() for name in (asked.get("group_by") or self.default_group).split(",")]
        if not set(names) <= self.groups.keys():
            raise Invalid("group_by", f"Give one or more of {', '.join(self.groups)}, separated by commas.")
        keys = dict(self.groups[name] for name in names)
        report: Any = self.build_report(keys)
        accepted = "csv" if "text/csv" in self.request.headers.get("Accept", "") else "json"
        if (asked.get("format") or accepted) == "json":
            rows = self._add_names(self.paginate_queryset(report) or [])
            return self.get_paginated_response(self.get_serializer(rows, many=True).data)
        refuse_unknown_parameters(self.request, self.filterset_class.base_filters)
        columns = [*(name for key in keys for name in (key, self.labels.get(key)) if name), *FIGURES]
        headers = {"Content-Disposition": 'attachment; filename="usage.csv"'}
        pieces = self._stream_csv(columns, self._add_names(report[:]))
        return StreamingHttpResponse(pieces, content_type="text/csv; charset=utf-8", headers=headers)

    def _add_names(self, rows: Any) -> Any:
        for key, label in self.labels.items():
            if rows and key in rows[0] and label not in rows[0]:
                names = dict(self.find_names(key, {row[key] for row in rows} - {None}))
                for row in rows:
                    row[label] = names.get(row[key])
        return rows

    async def _stream_csv(self, columns: list[str], rows: list[Row]) -> AsyncIterator[bytes]:
        def format_piece(start: int) -> bytes:
            shown = self.get_serializer(rows[start : start + _ROWS_A_PIECE], many=True).data
            return format_rows([as_safe_cell(row[name]) for name in columns] for row in shown).encode()

        yield format_rows([columns]).encode("utf-8-sig")  # Without a byte order mark, Excel misreads accents.
        for start in range(0, len(rows), _ROWS_A_PIECE):
            yield await sync_to_async(format_piece, thread_sensitive=False)(start)
