"""Rules that PostgreSQL enforces, written as Django constraints so that migrations carry them."""

from collections.abc import Sequence
from typing import Any

from django.db.models import BaseConstraint, Q, UniqueConstraint

from retinue.core.scope import SETTING, SYSTEM

# Only the purge function gets past this trigger: a session can set the flag, but cannot become the table's owner.
_REFUSE_CHANGE = """
CREATE OR REPLACE FUNCTION retinue_refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF current_setting('retinue.purging', true) = 'on'
        AND current_user = (SELECT pg_catalog.pg_get_userbyid(relowner) FROM pg_catalog.pg_class WHERE oid = TG_RELID)
    THEN
        RETURN NULL;
    END IF;
    RAISE integrity_constraint_violation USING MESSAGE = TG_OP || ' refused: ' || TG_NAME;
END $$
"""


class _SqlRule(BaseConstraint):
    def __init__(self, *, name: str, **options: Any) -> None:
        super().__init__(name=name)
        self.options = options

    def build_statements(self, model: Any, table: str) -> list[str]:
        raise NotImplementedError

    def create_sql(self, model: Any, schema_editor: Any) -> Any:
        # The statements wait for the end of the migration, when every table and unique key exists.
        schema_editor.deferred_sql += self.build_statements(model, model._meta.db_table)

    constraint_sql = create_sql

    def validate(self, *args: Any, **kwargs: Any) -> None:
        """Do nothing, because only the database can check these rules."""

    def deconstruct(self) -> tuple[str, Sequence[Any], dict[str, Any]]:
        path, args, kwargs = super().deconstruct()
        return path, args, {**kwargs, **self.options}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _SqlRule) and self.deconstruct() == other.deconstruct()


class TenantIsolation(_SqlRule):
    """Forced row-level security, which shows a row only to its tenant's scope and the system scope."""

    def build_statements(self, model: Any, table: str) -> list[str]:
        # Without the CASE, the planner expects one row in a hundred to pass, and sorts whole tables for a page.
        visible = (
            f"CASE WHEN current_setting('{SETTING}', true) IN ('{SYSTEM}', tenant_id::text) THEN 1 END IS NOT NULL"
        )
        return [
            f"ALTER TABLE {table} ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY",
            f"CREATE POLICY {self.name} ON {table} USING ({visible})",
        ]

    def remove_sql(self, model: Any, schema_editor: Any) -> Any:
        return f"DROP POLICY {self.name} ON {model._meta.db_table}"


class SameTenant(_SqlRule):
    """A foreign key on (tenant, `field`), because a plain foreign key ignores row-level security."""

    def build_statements(self, model: Any, table: str) -> list[str]:
        field = model._meta.get_field(self.options["field"])
        return [
            f"ALTER TABLE {table} ADD CONSTRAINT {self.name} FOREIGN KEY (tenant_id, {field.column}) "
            f"REFERENCES {field.related_model._meta.db_table} (tenant_id, id) DEFERRABLE"
        ]

    def remove_sql(self, model: Any, schema_editor: Any) -> Any:
        return f"ALTER TABLE {model._meta.db_table} DROP CONSTRAINT {self.name}"


class Immutable(_SqlRule):
    """A trigger that refuses to update or delete a row. With `fields`, the other columns may still change."""

    def build_statements(self, model: Any, table: str) -> list[str]:
        columns = [f'"{model._meta.get_field(name).column}"' for name in self.options.get("fields", ())]
        update = f"UPDATE OF {', '.join(columns)}" if columns else "UPDATE"
        return [
            _REFUSE_CHANGE,
            f"CREATE TRIGGER {self.name} BEFORE {update} OR DELETE OR TRUNCATE ON {table} "
            "FOR EACH STATEMENT EXECUTE FUNCTION retinue_refuse_change()",
        ]

    def remove_sql(self, model: Any, schema_editor: Any) -> Any:
        return f"DROP TRIGGER {self.name} ON {model._meta.db_table}"


def unique_while_live(field: str, *, name: str, message: str) -> UniqueConstraint:
    """Make `field` unique among a tenant's unarchived rows. A duplicate gives a 400 on `field` with `message`."""
    return UniqueConstraint(
        fields=["tenant_id", field], condition=Q(archived_at=None), name=name, violation_error_message=message
    )


def make_name_constraint(subject: str, *, name: str) -> UniqueConstraint:
    return unique_while_live("name", name=name, message=f"{subject} has this name already.")
