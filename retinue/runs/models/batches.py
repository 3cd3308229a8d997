"""Batches, and their items. An item waits here until its run is started."""

from django.db import models

from retinue.agents.models import Agent
from retinue.core.fields import IdField, JSONTextField, TenantKey
from retinue.core.models import Resource, TenantModel, make_partial_index
from retinue.platform.models import Member
from retinue.runs.models.runs import Run

# The stop reason of a batch's run that cannot pay from a budget which the rest of the batch needs too.
BATCH_BUDGET = "batch_budget"


class BatchStatus(models.TextChoices):
    RUNNING = "running"
    PAUSED = "paused"
    COMPLETED = "completed"
    CANCELLED = "cancelled"


class Batch(Resource):
    recorded = ("name", "agent_id", "total", "max_cost_usd")
    read_on_demand = ()

    id = IdField("batch", primary_key=True)
    name = models.TextField()
    agent = TenantKey(Agent)
    started_by = TenantKey(Member)
    total = models.PositiveIntegerField()
    max_cost_usd = models.DecimalField(max_digits=24, decimal_places=9, null=True)
    status = models.TextField(choices=BatchStatus, default=BatchStatus.RUNNING)
    pause_reason = models.TextField(null=True)
    check_at = models.DateTimeField(null=True)  # When the sweeper should next start or cancel the batch's runs.
    ended_at = models.DateTimeField(null=True)

    class Meta:
        verbose_name_plural = "batches"
        indexes = [make_partial_index("batches_to_check", where_set="check_at")]


class BatchItem(TenantModel):
    keyed_by_tenant = False

    id = IdField("item", primary_key=True)
    batch = TenantKey(Batch, related_name="items")
    number = models.PositiveIntegerField()  # From 1.
    request = JSONTextField(null=True)  # The run's fields, until the run has them.
    is_due = models.BooleanField(default=True)  # A run is still to be started, or to be retried.
    started_by = TenantKey(Member)  # The batch's starter, or whoever retried the item or took it over.
    run = TenantKey(Run, null=True)  # The latest try.
    error = models.TextField(null=True)  # Why the latest try could not be started.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["batch", "number"], name="one_item_a_number")]
        indexes = [
            models.Index(fields=["batch", "number"], condition=models.Q(is_due=True), name="batch_items_due"),
            models.Index(fields=["batch"], condition=models.Q(request__isnull=False), name="batch_items_unstarted"),
            make_partial_index("batch_items_by_run", where_set="run"),
        ]
