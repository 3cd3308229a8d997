"""The search index."""

from django.db import models

from retinue.core.models import TenantModel


class Term(TenantModel):
    """Says that one run, call, approval or event contains one term.

    This is an ordinary B-tree, because under row-level security PostgreSQL uses no index for `@@`, `@>` or LIKE.
    A B-tree also keeps a term's items in order, so the first page of a common word costs no more than a rare word's.
    """

    keyed_by_tenant = False

    pk = models.CompositePrimaryKey("digest", "item")
    digest = models.BigIntegerField()  # Of the tenant, the kind of item and the term. See `terms.compute_digest`.
    item = models.UUIDField(db_index=True)
