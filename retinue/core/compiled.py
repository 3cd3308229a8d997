"""Statements that every step makes. Compiling one costs far more than running it, so that is done once.

No row is kept: each call reads the database afresh, in the caller's scope.
"""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any, Generic, TypeVar

from django.contrib.postgres.fields import ArrayField
from django.db import DEFAULT_DB_ALIAS, DatabaseError, connection, models, transaction
from django.db.models import query

from retinue.core.ids import hex_of
from retinue.core.scope import current_scope

_Row = TypeVar("_Row", bound=models.Model)


class _Slot(models.Expression):
    """Stands for an argument, first in the queryset and then among its SQL's parameters."""

    def __init__(self, place: int, field: "models.Field[Any, Any]") -> None:
        super().__init__(field)
        self.place = place

    def as_sql(self, compiler: Any, connection: Any) -> Any:
        return "%s", [self]


class Compiled(Generic[_Row]):
    def __init__(self, build: Callable[..., models.QuerySet[_Row]], *kinds: "models.Field[Any, Any]") -> None:
        """`build` takes one argument for each of `kinds`. It may select related rows, but not annotate or prefetch."""
        self._build, self._kinds = build, kinds
        self._plans: dict[bool, _Plan] = {}

    def __call__(self, *arguments: Any) -> list[_Row]:
        tenant_id = current_scope().tenant_id
        tenant = tenant_id and hex_of(tenant_id)
        if (plan := self._plans.get(not tenant)) is None:
            rows = self._build(*(_Slot(place, kind) for place, kind in enumerate(self._kinds)))
            plan = self._plans[not tenant] = _Plan(rows, tenant)
        given = [kind.get_db_prep_value(value, connection) for kind, value in zip(self._kinds, arguments, strict=True)]
        return plan.run(given, tenant)

    def first(self, *arguments: Any) -> _Row | None:
        return next(iter(self(*arguments)), None)

    def get(self, *arguments: Any) -> _Row:
        if (row := self.first(*arguments)) is None:
            raise self._plans[not current_scope().tenant_id].model.DoesNotExist
        return row


_BY_ID: dict[type[models.Model], Compiled[Any]] = {}


def by_id(model: type[_Row]) -> Compiled[_Row]:
    if model not in _BY_ID:
        _BY_ID[model] = Compiled(lambda key: model._base_manager.filter(pk=key), model._meta.pk)
    return _BY_ID[model]


def insert(row: models.Model) -> None:
    sql, fields = _insert_for(type(row))
    _write(sql, [field.get_db_prep_save(field.pre_save(row, True), connection) for field in fields])


def update(row: models.Model, names: frozenset[str]) -> None:
    tenant_id = current_scope().tenant_id
    sql, fields = _update_for(type(row), names, bool(tenant_id))
    values = [field.get_db_prep_save(field.pre_save(row, False), connection) for field in fields]
    key = row._meta.pk.get_db_prep_value(row.pk, connection)
    if not _write(sql, [*values, key, *([hex_of(tenant_id)] if tenant_id else [])]):
        raise DatabaseError(f"There is no {row._meta.verbose_name} {row.pk} to save.")


def _write(sql: str, parameters: list[Any]) -> int:
    with transaction.mark_for_rollback_on_error(), connection.cursor() as cursor:
        cursor.execute(sql, parameters)
        return int(cursor.rowcount)


@cache
def _insert_for(model: type[models.Model]) -> tuple[str, list[Any]]:
    fields = list(model._meta.concrete_fields)
    columns, places = ", ".join(f'"{field.column}"' for field in fields), ", ".join(map(_place_for, fields))
    return f"INSERT INTO {model._meta.db_table} ({columns}) VALUES ({places})", fields


@lru_cache(maxsize=2000)
def _update_for(model: type[models.Model], names: frozenset[str], is_in_tenant: bool) -> tuple[str, list[Any]]:
    fields = [field for field in model._meta.concrete_fields if names & {field.name, field.attname}]
    changes = ", ".join(f'"{field.column}" = {_place_for(field)}' for field in fields)
    which = f'"{model._meta.pk.column}" = %s' + (" AND tenant_id = %s" if is_in_tenant else "")
    return f"UPDATE {model._meta.db_table} SET {changes} WHERE {which}", fields


def _place_for(field: Any) -> str:
    return f"%s::{field.db_type(connection)}" if isinstance(field, ArrayField) else "%s"


class _Plan:
    def __init__(self, rows: models.QuerySet[Any], tenant: str | None) -> None:
        compiler: Any = rows.query.get_compiler(DEFAULT_DB_ALIAS)
        self.sql, parameters = compiler.as_sql()
        self.parameters = [_TENANT if tenant and isinstance(one, str) and one == tenant else one for one in parameters]
        self.model, own = rows.model, compiler.klass_info["select_fields"]
        self.own_columns = slice(own[0], own[-1] + 1)
        self.names = [column.target.attname for column, *_ in compiler.select[self.own_columns]]
        converters = compiler.get_converters([column for column, *_ in compiler.select])
        self.conversions = [
            (place, convert, column) for place, (some, column) in converters.items() for convert in some
        ]
        self.related = query.get_related_populators(compiler.klass_info, compiler.select, DEFAULT_DB_ALIAS)  # type: ignore[call-arg]

    def run(self, given: list[Any], tenant: str | None) -> list[Any]:
        filled: list[Any] = [
            given[one.place] if isinstance(one, _Slot) else tenant if one is _TENANT else one for one in self.parameters
        ]
        with connection.cursor() as cursor:
            cursor.execute(self.sql, filled)
            return [self._instance_of(list(row)) for row in cursor.fetchall()]

    def _instance_of(self, row: list[Any]) -> Any:
        for place, convert, column in self.conversions:
            row[place] = convert(row[place], column, connection)
        instance = self.model.from_db(DEFAULT_DB_ALIAS, self.names, row[self.own_columns])
        for related in self.related:
            related.populate(row, instance)
        return instance


_TENANT = object()
