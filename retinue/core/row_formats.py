"""How the hot path passes a model's rows to and from PostgreSQL as JSON, and the SQL functions for each table.

Both sides are derived from the model's fields, so a new column needs no change here or in `hot_path.sql`.
"""

import json
from collections.abc import Callable, Collection
from datetime import datetime
from decimal import Decimal
from functools import cache
from typing import Any
from uuid import UUID

from django.contrib.postgres.fields import ArrayField
from django.db import DEFAULT_DB_ALIAS, models
from django.db.models.base import ModelState

from retinue.core import jsontext
from retinue.core.constraints import Immutable
from retinue.core.fields import IdField, JSONTextField
from retinue.core.ids import strip_prefix
from retinue.core.models import TenantModel
from retinue.core.scope import current_tenant_id

_Convert = Callable[[Any], Any]

_READ = """
CREATE FUNCTION hot_json(item {table}) RETURNS json LANGUAGE sql STABLE AS $$ SELECT json_build_array({columns}) $$;
CREATE FUNCTION hot_read_{table}(the_tenant uuid, ids uuid[]) RETURNS json AS $$
BEGIN
    RETURN to_json(ARRAY(SELECT hot_json(item) FROM {table} item WHERE {key} = ANY(ids) AND :in_tenant));
END $$ :hot;
"""
_INSERT = """
CREATE FUNCTION hot_insert_{table}(the_tenant uuid, given json) RETURNS void AS $$
BEGIN
    INSERT INTO {table} SELECT * FROM json_populate_record(NULL::{table}, given);
END $$ :hot;
"""
_UPDATE = """
CREATE FUNCTION hot_update_{table}(the_tenant uuid, changes jsonb) RETURNS void AS $$
DECLARE
    given {table} := jsonb_populate_record(NULL::{table}, changes);
BEGIN
    UPDATE {table} SET {assignments} WHERE {key} = given.{key} AND :in_tenant;
    IF NOT FOUND THEN
        RAISE no_data_found USING MESSAGE = 'There is no such row of {table} to save';
    END IF;
END $$ :hot;
"""


class RowFormat:
    """A row is read as a JSON array of its columns, and written as a JSON object."""

    def __init__(self, model: Any) -> None:
        self._model, fields = model, model._meta.concrete_fields
        for one in fields:
            if one.has_db_default() or getattr(one, "auto_now", False) or getattr(one, "auto_now_add", False):
                raise TypeError(f"The hot path cannot fill in {one}. Give the field a `default` instead.")
        self._read = {one.attname: one for one in fields if one.name not in getattr(model, "read_on_demand", ())}
        self._readers = {name: read for name, one in self._read.items() if (read := _find_reader(one))}
        self._writers = {one.attname: write for one in fields if (write := _find_writer(one))}
        self._attnames = [one.attname for one in fields]
        self._defaults = {one.attname: one.get_default() for one in fields}
        self._default_makers = {
            one.attname: one.default for one in fields if one.has_default() and callable(one.default)
        }
        self._not_null = {one.attname for one in fields if not one.null}
        self.foreign_keys = {one.attname for one in fields if one.is_relation and not one.primary_key}
        frozen = _list_frozen(model)
        self._changeable = {name: one for one in fields if one.name not in frozen for name in (one.name, one.attname)}

    def decode(self, values: list[Any]) -> Any:
        fields = dict(zip(self._read, values, strict=True))
        return self._make(_convert(fields, self._readers), is_stored=True)

    def make_new(self, given: dict[str, Any]) -> Any:
        """Return what `Model(**given)` would."""
        row = self._make(
            self._defaults | {name: make() for name, make in self._default_makers.items()}, is_stored=False
        )
        for name, value in given.items():
            setattr(row, name, value)
        return row

    def encode(self, row: models.Model, attnames: Collection[str] | None = None) -> dict[str, Any]:
        values = vars(row)
        names = attnames or self._attnames
        return _convert(dict(zip(names, map(values.__getitem__, names), strict=True)), self._writers)

    def encode_changes(self, row: models.Model, names: Collection[str]) -> dict[str, Any]:
        """Encode the row's key and the named fields. Raises KeyError for a field that may not change."""
        changes = self.encode(row, [row._meta.pk.attname, *[self._changeable[name].attname for name in names]])
        if nulls := [name for name, value in changes.items() if value is None and name in self._not_null]:
            raise ValueError(f"{self._model.__name__}.{nulls[0]} cannot be null.")  # The update would skip the column.
        return changes

    def build_functions(self) -> str:
        """Return the SQL of the table's `hot_json`, and of its functions to read, insert and update."""
        columns = list(map(_select_column, self._read.values()))
        assignments = list(map(_assign_column, dict.fromkeys(self._changeable.values())))
        meta, parts = self._model._meta, {"columns": ", ".join(columns), "assignments": ", ".join(assignments)}
        return (_READ + _INSERT + _UPDATE * bool(assignments)).format(table=meta.db_table, key=meta.pk.column, **parts)

    def _make(self, fields: dict[str, Any], *, is_stored: bool) -> Any:
        # `Model.__init__` takes ten times as long. Like unpickling, this fills in the attributes without it.
        row, state = self._model.__new__(self._model), ModelState()
        state.adding, state.db = not is_stored, DEFAULT_DB_ALIAS
        vars(row).update(fields, _state=state)
        return row


get_format: Callable[[Any], RowFormat] = cache(RowFormat)


def encode_row(row: TenantModel) -> dict[str, Any]:
    """Return a new row of the scope's tenant in the form that `json_populate_record` reads."""
    row.tenant_id = row.tenant_id or current_tenant_id()
    return get_format(type(row)).encode(row)


def encode_bytes(data: bytes) -> str:
    return rf"\x{data.hex()}"


def _convert(fields: dict[str, Any], converters: dict[str, _Convert]) -> dict[str, Any]:
    for name in converters.keys() & fields.keys():
        if fields[name] is not None:
            fields[name] = converters[name](fields[name])
    return fields


def _list_frozen(model: Any) -> set[str]:
    """Return the fields that an update may not even name."""
    rules = [rule for rule in model._meta.constraints if isinstance(rule, Immutable)]
    every = [field.name for field in model._meta.concrete_fields]
    return {model._meta.pk.name, "tenant_id", *(name for rule in rules for name in rule.options.get("fields", every))}


def _select_column(field: Any) -> str:
    if isinstance(field, models.BinaryField):  # Its text would depend on the server's `bytea_output`.
        return f"encode(item.{field.column}, 'hex')"
    # A JSON number would lose a decimal's last digits.
    return f'item."{field.column}"' + "::text" * isinstance(field, models.DecimalField)


def _assign_column(field: Any) -> str:
    """Return the assignment that changes a column only if the update names it."""
    column = f'"{field.column}"'
    if field.null:
        return f"{column} = CASE WHEN changes ? '{field.column}' THEN given.{column} ELSE {column} END"
    return f"{column} = coalesce(given.{column}, {column})"  # PostgreSQL sets this up faster.


def _find_reader(field: Any) -> _Convert | None:
    match field := field.target_field if field.is_relation else field:
        case IdField():
            return lambda key: f"{field.prefix}_{key.replace('-', '')}"
        case ArrayField():
            read = _find_reader(field.base_field)
            return (lambda items: list(map(read, items))) if read else None
        case (
            models.BooleanField() | models.CharField() | models.IntegerField() | models.JSONField() | models.TextField()
        ):
            return None
    readers: dict[type, _Convert] = {
        JSONTextField: json.loads,
        models.BinaryField: bytes.fromhex,
        models.DateTimeField: datetime.fromisoformat,
        models.DecimalField: Decimal,
        models.FloatField: float,
        models.UUIDField: UUID,
    }
    return readers[type(field)]  # A field of any other type needs a reader here.


def _find_writer(field: Any) -> _Convert | None:
    if isinstance(field.target_field if field.is_relation else field, IdField):
        return strip_prefix
    if isinstance(field, models.BinaryField):
        return encode_bytes
    return jsontext.dumps if isinstance(field, JSONTextField) else None
