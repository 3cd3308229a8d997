"""Reads what a page of audit events refers to: names, calls and approvers. It takes one query, whatever the page."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import Any
from uuid import UUID

from django.apps import apps
from django.contrib.postgres.expressions import ArraySubquery
from django.db.models import OuterRef, QuerySet, Subquery, TextField, UUIDField, Value
from django.db.models.functions import Cast, Coalesce, JSONArray, Left, NullIf

from retinue.agents.models import Agent
from retinue.approvals.models import Approval, Decision
from retinue.core import jsontext, money
from retinue.core.ids import strip_prefix
from retinue.platform.models import Member
from retinue.runs.models import Run, ToolCall
from retinue.tools.models import ToolVersion

_ID = re.compile(r"\b[a-z]{2,8}_[0-9a-f]{32}\b")
_WRITTEN_BY_ANYONE = ("arguments", "input", "output", "text", "context", "metadata", "result")
_MAX_IDS = 100
_MAX_ARGUMENTS_CHARACTERS = 20_000


class EventFacts:
    def __init__(self, events: Sequence[Any]) -> None:
        ids = defaultdict(set)
        self._ids_of = {event.id: _list_ids(event) for event in events}
        for object_id in set().union(*self._ids_of.values()):
            ids[object_id.partition("_")[0]].add(object_id)
        queries = [_select(prefix, ids[prefix]) for prefix in ids.keys() & _list_columns().keys()]
        self._rows: dict[UUID, list[Any]] = dict(queries[0].union(*queries[1:], all=True)) if queries else {}

    def get_name(self, object_id: Any) -> str | None:
        """Return an object's present name, even if it was deleted. A run gives the name of its agent."""
        return (self._get_row(object_id) or [None])[0] or None

    def get_names(self, event: Any) -> dict[str, str]:
        """Return the names for an event's ids. Runs, calls and approvals have no names of their own."""
        ids = sorted(one for one in self._ids_of[event.id] if not one.startswith(("run_", "call_", "apr_")))
        return {one: name for one in ids if (name := self.get_name(one))}

    def find_amounts(self, event: Any) -> dict[str, Any]:
        data = event.data or {}
        schema = None if "companion" in data else self.get_arguments(data.get("tool_call"))[1]
        found = {name: money.find_amounts(data.get(name), schema) for name in ("arguments", "before", "after")}
        return {name: amounts for name, amounts in found.items() if amounts}

    def get_arguments(self, object_id: Any) -> tuple[Any, Any]:
        """Return the arguments of a call or an approval, unless they are very long, and the schema of their tool."""
        _, arguments, schema, *_ = self._get_row(object_id) or [None] * 3
        with suppress(ValueError):
            return json.loads(arguments or "null"), json.loads(schema or "null")
        return None, json.loads(schema or "null")

    def list_approvers(self, approval_id: Any) -> list[str]:
        return list((self._get_row(approval_id) or [[]])[-1])

    def _get_row(self, object_id: Any) -> list[Any] | None:
        is_id = isinstance(object_id, str) and _ID.fullmatch(object_id)
        return self._rows.get(UUID(strip_prefix(object_id))) if is_id else None


def _list_ids(event: Any) -> set[str]:
    values = [value for name, value in (event.data or {}).items() if name not in _WRITTEN_BY_ANYONE]
    return set(_ID.findall(jsontext.dumps([event.actor, event.run_id, *values]))[:_MAX_IDS])


def _select(prefix: str, ids: set[str]) -> QuerySet[Any, Any]:
    model, columns = _list_columns()[prefix]
    rows: QuerySet[Any] = model.objects.filter(pk__in=ids)
    return rows.values_list(Cast("pk", UUIDField()), JSONArray(*columns))


@cache
def _list_columns() -> dict[str, tuple[Any, list[Any]]]:
    """Map each id prefix to its model and to what is read of a row. The first column is the name."""

    def label(path: str = "") -> Coalesce:
        return Coalesce(NullIf(f"{path}name", Value("")), f"{path}email", output_field=TextField())

    def read_version(column: str) -> Subquery:
        return Subquery(ToolVersion.objects.filter(pk=OuterRef("tool_version_id")).values(column))

    call = [Left("arguments", _MAX_ARGUMENTS_CHARACTERS, output_field=TextField()), read_version("input_schema")]
    votes = Decision.objects.filter(approval=OuterRef("pk"), decision=Decision.APPROVE, withdrawn_at=None)
    named: dict[Any, list[Any]] = {
        model: ["name"] for model in apps.get_models() if any(field.name == "name" for field in model._meta.fields)
    }
    named |= {
        Member: [label()],
        Run: [Subquery(Agent.objects.filter(pk=OuterRef("agent_id")).values("name"))],
        ToolCall: ["tool_name", *call],
        Approval: [read_version("name"), *call, ArraySubquery(votes.order_by("id").values(label=label("member__")))],
    }
    return {
        model._meta.pk.prefix: (model, columns) for model, columns in named.items() if hasattr(model._meta.pk, "prefix")
    }
