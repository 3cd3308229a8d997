"""Adds up model calls in groups. Each report is one SQL statement, so its rows agree with each other."""

from collections.abc import Mapping, Sequence
from datetime import UTC
from decimal import Decimal
from itertools import groupby
from typing import Any

from django.db.models import Count, DateField, F, Q, QuerySet, Sum
from django.db.models.functions import TruncDate, TruncMonth

from retinue.loop.phases import TOTALS

Row = dict[str, Any]

# For each value of `group_by`, the field that it adds to a row, and that field's expression.
Groups = Mapping[str, tuple[str, Any]]
COMMON_GROUPS: Groups = {
    "day": ("day", TruncDate("created_at", tzinfo=UTC)),
    "month": ("month", TruncMonth("created_at", output_field=DateField(), tzinfo=UTC)),
    "agent": ("agent", F("agent_id")),
    "model": ("model", F("model")),
    "phase": ("phase", F("phase")),
    "user": ("user_key", F("user_key")),
}
FIGURES = {
    "runs": Count("run_id", distinct=True),
    "model_calls": Count("id"),
    **TOTALS,
    "operator_cost_usd": Sum("cost_usd", filter=Q(operator_provider_id__isnull=False), default=Decimal(0)),
}

_PREFIX = "the_"  # An annotation cannot take the name of a field.


class Report:
    """The groups of some tables of calls, in descending order. Slicing a report runs its query."""

    def __init__(self, keys: Sequence[str], tables: Sequence[QuerySet[Any, Row]]) -> None:
        """Each table comes from `add_up`, with these keys. No run may be in two tables, except while it is moved."""
        self._keys, self._table_count = [_PREFIX + key for key in keys], len(tables)
        rows = tables[0].union(*tables[1:], all=True) if tables[1:] else tables[0]
        self._rows = rows.order_by(*(f"-{key}" for key in self._keys))

    def __getitem__(self, wanted: slice) -> list[Row]:
        # A group has at most one row from each table.
        rows = self._rows[: wanted.stop * self._table_count] if wanted.stop else self._rows
        groups = groupby(rows, key=lambda row: [row[key] for key in self._keys])
        return [_merge(*parts) for _, parts in groups][wanted]


def add_up(calls: QuerySet[Any], keys: Mapping[str, Any], **labels: Any) -> QuerySet[Any, Row]:
    """Group the calls by `keys`. Each group gets the figures, and the aggregates in `labels`."""
    totals = {_PREFIX + name: total for name, total in (FIGURES | labels).items()}
    rows: QuerySet[Any, Row] = calls.values(**{_PREFIX + name: key for name, key in keys.items()}).annotate(**totals)
    return rows


def _merge(first: Row, *others: Row) -> Row:
    row = {name.removeprefix(_PREFIX): value for name, value in first.items()}
    for other in others:
        row |= {name: row[name] + other[_PREFIX + name] for name in FIGURES}
    return row
