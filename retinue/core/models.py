"""Base models and lookups for tenant data, and the table of idempotency records."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, ClassVar, Self, TypeVar

from django.apps import apps
from django.core.exceptions import FullResultSet
from django.db import models
from django.db.models.signals import class_prepared
from django.db.models.sql import Query
from django.dispatch import receiver
from django.utils import timezone

from retinue.core.constraints import SameTenant, TenantIsolation
from retinue.core.errors import Conflict, Invalid, NotFound
from retinue.core.fields import IdField, JSONTextField, TenantKey
from retinue.core.ids import looks_like_id, strip_prefix
from retinue.core.scope import current_scope, current_tenant_id

_Row = TypeVar("_Row", bound=models.Model)

NO_TENANT = "ten_" + "0" * 32  # The owner of rows that belong to the operator or to the whole installation.


class TenantIdField(IdField[str]):
    """The `tenant_id` column, which defaults to the current scope's tenant."""

    def pre_save(self, model_instance: models.Model, add: bool) -> Any:
        if getattr(model_instance, self.attname) is None:
            setattr(model_instance, self.attname, current_tenant_id())
        return super().pre_save(model_instance, add)


@TenantIdField.register_lookup
class InScope(models.Lookup[bool]):
    """A filter on the scope's tenant. It reads the scope when the query runs, so a queryset may be built anywhere."""

    lookup_name = "in_scope"
    prepare_rhs = False

    def as_sql(self, compiler: Any, connection: Any) -> Any:
        if (tenant_id := current_scope().tenant_id) is None:
            raise FullResultSet
        column, params = self.process_lhs(compiler, connection)
        return f"{column} = %s", [*params, strip_prefix(tenant_id)]


class ScopedManager(models.Manager[_Row]):
    def get_queryset(self) -> models.QuerySet[_Row]:
        rows = super().get_queryset()
        rows.query = _get_scoped_query(self.model).chain()
        return rows


@cache
def _get_scoped_query(model: Any) -> Query:
    """Return the model's cached base query. Copying a query is several times quicker than filtering one.

    A whole queryset is not cached, because its copies would share the related rows that they remember.
    """
    return models.QuerySet(model).filter(tenant_id__in_scope=True).query


class TenantModel(models.Model):
    """A table of tenant data. Subclassing brings row-level security and tenant-checked references."""

    # False spares a busy table the (tenant, id) index that references and lists need.
    keyed_by_tenant: ClassVar[bool] = True
    # The fields that the audit log shows on creation and deletion. None of them may be a secret.
    recorded: ClassVar[tuple[str, ...]]
    # Setting this lets `hot_path` read and write the table. The ORM reads the named fields if they are used.
    read_on_demand: ClassVar[tuple[str, ...]]

    tenant_id = TenantIdField("ten")

    objects: ClassVar[ScopedManager[Self]] = ScopedManager()

    class Meta:
        abstract = True
        base_manager_name = "objects"

    def update(self, **changes: Any) -> None:
        """Set these fields, and save only them."""
        for name, value in changes.items():
            setattr(self, name, value)
        self.save(update_fields=changes)


@receiver(class_prepared)
def _add_tenant_rules(sender: type[models.Model], **_: Any) -> None:
    if not issubclass(sender, TenantModel):
        return
    meta, table = sender._meta, sender._meta.db_table
    rules: list[models.BaseConstraint] = [TenantIsolation(name=f"{table}_isolated")]
    if sender.keyed_by_tenant:
        rules.append(models.UniqueConstraint(fields=["tenant_id", "id"], name=f"{table}_tenant_key"))
    for field in meta.local_fields:
        if isinstance(field, TenantKey):
            rules.append(SameTenant(name=f"{table}_{field.name}_same_tenant", field=field.name))
    # Migrations read the private `original_attrs`. `test_no_migration_is_missing` fails if that stops working.
    meta.constraints = meta.original_attrs["constraints"] = [*meta.constraints, *rules]


class Timestamped(TenantModel):
    """A table of tenant data that records when each row was created."""

    created_at = models.DateTimeField(default=timezone.now)

    class Meta(TenantModel.Meta):
        abstract = True


class Resource(Timestamped):
    """An object that a tenant configures. The audit log refers to it, so deleting it only archives it."""

    archived_at = models.DateTimeField(null=True)

    class Meta:
        abstract = True

    def lock(self) -> None:
        """Lock and reload this row before a change. Raises Conflict if the row is archived."""
        self.refresh_from_db(from_queryset=type(self).objects.select_for_update(no_key=True))
        if self.archived_at:
            raise Conflict("archived", f"This {self._meta.verbose_name} was deleted and cannot change.")


class Pausable(TenantModel):
    """An object that can be paused, which holds every call that involves it."""

    paused_at = models.DateTimeField(null=True)
    pause_reason = models.TextField(null=True)
    resumed_at = models.DateTimeField(null=True)

    class Meta:
        abstract = True

    @property
    def stops_calls(self) -> bool:
        # Nobody can resume a deleted object, so its runs continue and the gate denies their calls.
        return self.paused_at is not None and not getattr(self, "archived_at", None)


LIVE = models.Q(archived_at=None)

_Resource = TypeVar("_Resource", bound=Resource)


def by_id_or_name(reference: str) -> models.Q:
    return models.Q(pk=reference) if looks_like_id(reference) else models.Q(LIVE, name=reference)


def one_or_none(rows: models.QuerySet[_Row]) -> _Row | None:
    """Return the only row in `rows`, or None. The caller must filter `rows` by a unique key.

    `first()` would sort, and Django is slow to compile a sort of wide rows.
    """
    return next(iter(rows.order_by()[:1]), None)


def get_or_not_found(rows: models.QuerySet[_Row]) -> _Row:
    """Return the only row in `rows`, or raise NotFound. Use this for a row that a URL names."""
    if (found := one_or_none(rows)) is None:
        raise NotFound(rows.model._meta.verbose_name)
    return found


def find(model: type[_Resource], reference: str, *, field: str, within: models.Q = LIVE) -> _Resource:
    """Return the unarchived resource with this id or name, or raise Invalid for the request's `field`."""
    if found := one_or_none(model.objects.filter(LIVE, within, by_id_or_name(reference))):
        return found
    raise make_missing_error(model, reference, field)


def make_missing_error(model: type[Resource], reference: str, field: str) -> Invalid:
    return Invalid(field, f"There is no {model._meta.verbose_name} {reference[:130]!r}.", code="does_not_exist")


def find_id(model: str, reference: str, field: str) -> str:
    """Return the id that `find` gives. `model` is a label such as "agents.Agent", so it may be in a higher package."""
    return str(find(apps.get_model(model), reference, field=field).pk)


def resolve_references(fields: Mapping[str, Any], **targets: type[Resource]) -> dict[str, Any]:
    """Return a copy of `fields` with ids in place of names. Give each field's model, as in `tool_id=Tool`."""
    given = [name for name in targets if fields.get(name)]
    return {**fields, **{name: find(targets[name], fields[name], field=name.removesuffix("_id")).pk for name in given}}


def make_partial_index(name: str, *, where_set: str, fields: Sequence[str] = ()) -> models.Index:
    """Index the rows in which the field `where_set` is not null: by `fields`, or by default by that field."""
    return models.Index(fields=fields or [where_set], condition=models.Q(**{f"{where_set}__isnull": False}), name=name)


class IdempotencyRecord(TenantModel):
    """The first response to a POST that carried an Idempotency-Key."""

    keyed_by_tenant = False

    id = IdField("idem", primary_key=True)
    slot = models.TextField()  # A digest of the caller, the path and the key.
    request_digest = models.TextField()
    holder = models.TextField(default="")  # A random name for the request that wrote this row.
    status = models.PositiveSmallIntegerField()
    body = JSONTextField(null=True)
    expires_at = models.DateTimeField(db_index=True)

    class Meta:
        db_table = "core_storedanswer"
        constraints = [models.UniqueConstraint(fields=["tenant_id", "slot"], name="one_answer_a_slot")]
