"""The tables that record what model calls cost, and that enforce budgets."""

from decimal import Decimal

from django.contrib.postgres.fields import ArrayField
from django.db import models

from retinue.agents.models import Agent
from retinue.core.fields import IdField, TenantKey
from retinue.core.models import TenantModel, Timestamped
from retinue.runs.models.base import TokenCounts
from retinue.runs.models.runs import Run


class Spend(Timestamped, TokenCounts):
    """The usage of one model call. The row begins as a reservation of the most that the call could use."""

    keyed_by_tenant = False
    read_on_demand = ()

    id = IdField("spend", primary_key=True)
    run = TenantKey(Run)
    agent = TenantKey(Agent)
    delegator_ids = ArrayField(models.TextField(), default=list)  # Other agents whose budgets it counts against.
    batch_id = IdField[str | None]("batch", null=True)
    provider_id = IdField[str | None]("prov", null=True)  # None for the fake model.
    operator_provider_id = IdField[str | None]("oprov", null=True)  # Set if the call used the operator's key.
    user_key = models.TextField(null=True)  # See `Tenant.make_user_key`.
    model = models.TextField()
    phase = models.TextField(default="work")
    sprint = models.PositiveSmallIntegerField(null=True)
    round = models.PositiveSmallIntegerField(null=True)
    cost_usd = models.DecimalField(max_digits=24, decimal_places=9, null=True)  # None if unpriced.
    is_reserved = models.BooleanField(default=True)
    is_estimate = models.BooleanField(default=False)

    class Meta:
        indexes = [
            models.Index(fields=["tenant_id", "created_at"], name="spend_by_time"),
            models.Index(fields=["run", "is_reserved"], name="spend_of_a_run"),
        ]


class Budget(TenantModel):
    """The row that runs lock to reserve dollars in one period, for an agent or the whole tenant, or for a batch."""

    keyed_by_tenant = False

    id = IdField("bud", primary_key=True)
    agent = TenantKey(Agent, null=True)
    batch_id = IdField[str | None]("batch", null=True)
    is_ceiling = models.BooleanField(default=False)  # Only spending on the operator's providers counts.
    # A day as 2026-12-25, a month as 2026-12, or the id of the batch. A ceiling's period begins with `ceiling`.
    period = models.TextField()
    counted_until = models.DateTimeField()  # The end of the spending that `counted_usd` includes.
    counted_usd = models.DecimalField(max_digits=24, decimal_places=9, default=Decimal(0))  # The subtotal.

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["tenant_id", "agent", "period"], nulls_distinct=False, name="one_budget_a_period"
            )
        ]
