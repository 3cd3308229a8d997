"""The table that keeps a deleted tenant's usage for the operator's bill."""

from django.db import models

from retinue.core.fields import IdField
from retinue.core.models import Timestamped
from retinue.runs.models import TokenCounts


class KeptSpend(Timestamped, TokenCounts):
    """The figures of one `Spend` of a deleted tenant. The row belongs to `NO_TENANT`, and holds no content."""

    keyed_by_tenant = False

    id = IdField("spend", primary_key=True)
    former_tenant_id = IdField("ten")
    tenant_slug = models.TextField()
    run_id = IdField("run")
    agent_id = IdField("agt")
    operator_provider_id = IdField[str | None]("oprov", null=True)
    user_key = models.TextField(null=True)
    model = models.TextField()
    phase = models.TextField()
    cost_usd = models.DecimalField(max_digits=24, decimal_places=9, null=True)
    is_estimate = models.BooleanField()

    class Meta:
        indexes = [models.Index(fields=["former_tenant_id", "created_at"], name="kept_spend_by_time")]
