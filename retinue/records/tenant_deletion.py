"""Deletes a tenant. The tenant stops at once, and the sweeper then removes all its rows, including the audit log."""

import logging
from graphlib import TopologicalSorter

from django.apps import apps

from retinue.audit import sealer
from retinue.core import postgres
from retinue.core.actors import Actor
from retinue.core.api.downloads import iterate_pages
from retinue.core.errors import Conflict
from retinue.core.models import LIVE, TenantModel
from retinue.core.scope import database_now, system_scope, tenant_scope
from retinue.engine import pausing
from retinue.metering import keeping
from retinue.platform.models import Member, Tenant
from retinue.records.purging import purge
from retinue.runs.models import Run
from retinue.search import indexing
from retinue.workspace import contents
from retinue.workspace.models import Content

logger = logging.getLogger(__name__)


def delete_tenant(tenant_id: str, *, actor: Actor) -> None:
    with tenant_scope(tenant_id):
        tenant = Tenant.objects.select_for_update().get()
        if tenant.legal_hold or Run.objects.filter(legal_hold=True).exists():
            raise Conflict("legal_hold", "The tenant or one of its runs is under a legal hold. An admin can lift it.")
        pausing.pause(tenant, actor=actor, reason="The tenant was deleted.")
        Member.objects.filter(LIVE).update(archived_at=database_now())  # This ends every key, invite and grant.
        Tenant.objects.update(deleted_at=database_now())
    # The audit log is about to be removed, so only this line will say who deleted the tenant.
    logger.warning("%s deleted the tenant %s.", actor.id, tenant_id)


def remove_deleted_tenants() -> None:
    with system_scope():
        deleted = list(Tenant.objects.filter(deleted_at__isnull=False).values_list("id", flat=True))
    for tenant_id in deleted:
        with tenant_scope(tenant_id):
            if Run.objects.filter(is_leased=True).exists():
                continue  # The worker releases the lease when its current call is over.
        try:
            _remove_stored_files(tenant_id)
        except contents.StorageFailed:
            continue  # Keep the rows, because they are the only list of the stored files.
        keeping.keep_usage(tenant_id)
        tables = _list_tables_children_first()
        # Use a transaction for each table, or every foreign key check would scan the rows removed before it.
        for table in tables[:-1]:
            with tenant_scope(tenant_id):
                _remove_from([table])
        with tenant_scope(tenant_id):
            _remove_from(tables)  # This also removes whatever a timer has added meanwhile.


def _remove_stored_files(tenant_id: str) -> None:
    pages = iterate_pages(Content.objects.all())
    while True:
        with tenant_scope(tenant_id):
            if not (page := next(pages, None)):
                return
        for content in page:
            contents.remove_bytes(content)


def _remove_from(tables: list[str]) -> None:
    sealer.lock_chain()
    indexing.lock_index()
    if Tenant.objects.exists():  # Another sweeper may have finished the job.
        with postgres.time_limit(None):  # A table may hold years of the tenant's rows.
            for table in tables:
                purge(table=table)


def _list_tables_children_first() -> list[str]:
    order: TopologicalSorter[type[TenantModel]] = TopologicalSorter()
    for model in apps.get_models():
        if issubclass(model, TenantModel) and model is not Tenant:
            order.add(Tenant, model)
            for parent in {field.related_model for field in model._meta.local_fields} - {None, model}:
                if isinstance(parent, type) and issubclass(parent, TenantModel):
                    order.add(parent, model)
    return [model._meta.db_table for model in order.static_order()]
