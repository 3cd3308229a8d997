from retinue.core.scope import database_now, tenant_scope
from retinue.workspace import indexing
from retinue.workspace.models import Content


def sweep_contents_of(company):
    """One sweep takes a batch, oldest first, and other tests' tenants may fill it."""
    for _ in range(100):
        indexing.check_contents()
        with tenant_scope(company.id):
            if not Content.objects.filter(check_at__lte=database_now()).exists():
                return
    raise AssertionError("The sweeper never came to this tenant's contents.")
