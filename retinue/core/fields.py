"""Model fields for prefixed ids, JSON text and foreign keys within a tenant."""

import json
from collections.abc import Sequence
from functools import partial
from typing import Any
from uuid import UUID

from django.db import models
from typing_extensions import TypeVar

from retinue.core import jsontext
from retinue.core.ids import new_id, parse_id

_ST = TypeVar("_ST")
_GT = TypeVar("_GT")
_Id = TypeVar("_Id", default=str)

_MATCHES_NOTHING = UUID(int=2**128 - 1)


class IdField(models.Field[_Id, _Id]):
    """A prefixed id in Python, and a 16-byte uuid in PostgreSQL."""

    _pyi_lookup_exact_type: str | None

    empty_strings_allowed = False

    def __init__(self, prefix: str, **options: Any) -> None:
        self.prefix = prefix
        if options.get("primary_key"):
            options["default"] = partial(new_id, prefix)
        super().__init__(**options)

    def deconstruct(self) -> tuple[str, str, Sequence[Any], dict[str, Any]]:
        name, path, args, options = super().deconstruct()
        options.pop("default", None)
        return name, path, args, {"prefix": self.prefix, **options}

    def get_internal_type(self) -> str:
        return "UUIDField"

    def from_db_value(self, value: UUID | None, *_: object) -> str | None:
        return None if value is None else f"{self.prefix}_{value.hex}"

    def get_prep_value(self, value: Any) -> UUID | None:
        if value is None or isinstance(value, UUID):
            return value
        # A malformed id is treated as an unknown id.
        return parse_id(value, self.prefix) or _MATCHES_NOTHING

    def get_db_prep_save(self, value: Any, connection: Any) -> Any:
        prepared = super().get_db_prep_save(value, connection)
        if prepared == _MATCHES_NOTHING:
            raise ValueError(f"{value!r} is not a {self.prefix}_ id.")
        return prepared


class JSONTextField(models.Field[Any, Any]):
    """JSON kept as text. `jsonb` would reorder keys, rewrite numbers and refuse NUL."""

    empty_strings_allowed = False

    def get_internal_type(self) -> str:
        return "TextField"

    def from_db_value(self, value: str | None, *_: object) -> Any:
        return None if value is None else json.loads(value)

    def get_prep_value(self, value: Any) -> str | None:
        return None if value is None else jsontext.dumps(value)


class TenantKey(models.ForeignKey[_ST, _GT]):
    """A foreign key that PostgreSQL checks together with the tenant: see `constraints.SameTenant`."""

    def __init__(self, to: Any, **options: Any) -> None:
        defaults = {"on_delete": models.DO_NOTHING, "db_constraint": False, "db_index": False}
        super().__init__(to, **{**defaults, "related_name": "+", **options})


class TenantOneToOne(TenantKey[_ST, _GT], models.OneToOneField[_ST, _GT]):
    pass
