"""Works out the status of a batch's items from their runs, and adds up the batch's counts and cost."""

from decimal import Decimal
from typing import Any

from django.db import models
from django.db.models import Case, Count, Q, QuerySet, Sum, Value, When

from retinue.engine.lifecycle import OUTCOME_UNKNOWN
from retinue.runs.models import ACTIVE, BATCH_BUDGET, Batch, BatchItem, LoopState, Run, RunStatus


class ItemStatus(models.TextChoices):
    PENDING = "pending"
    RUNNING = "running"
    WAITING = "waiting"
    COMPLETED = "completed"
    FAILED = "failed"
    CANCELLED = "cancelled"


UNDER_WAY = (*ACTIVE, RunStatus.PAUSED)
AWAITING_A_PERSON = (RunStatus.WAITING_FOR_APPROVAL, RunStatus.WAITING_FOR_INPUT, RunStatus.WAITING_FOR_CONNECTION)
# A run that needs a person for one of these reasons has not failed, and starting it again would not help.
_NOT_FAILURES = ("escalated", OUTCOME_UNKNOWN, BATCH_BUDGET)

_STATUS = Case(
    When(is_due=True, then=Value(ItemStatus.PENDING)),
    When(run=None, error=None, then=Value(ItemStatus.CANCELLED)),
    When(run__status__in=UNDER_WAY, then=Value(ItemStatus.RUNNING)),
    When(
        Q(run__status__in=AWAITING_A_PERSON) | Q(run__status=RunStatus.NEEDS_HUMAN, run__stop_reason__in=_NOT_FAILURES),
        then=Value(ItemStatus.WAITING),
    ),
    When(run__status=RunStatus.COMPLETED, then=Value(ItemStatus.COMPLETED)),
    When(run__status=RunStatus.CANCELLED, then=Value(ItemStatus.CANCELLED)),
    default=Value(ItemStatus.FAILED),
    output_field=models.TextField(),
)


def query_items() -> QuerySet[Any]:
    """Return batch items, each annotated with its `status`."""
    return BatchItem.objects.annotate(status=_STATUS)


def has_failed(run: Run) -> bool:
    return run.status == RunStatus.FAILED or (
        run.status == RunStatus.NEEDS_HUMAN and run.stop_reason not in _NOT_FAILURES
    )


def count_items(batch: Batch) -> dict[str, int]:
    counted = query_items().filter(batch=batch).values_list("status").annotate(Count("id"))
    return dict.fromkeys(ItemStatus.values, 0) | dict(counted)


def add_up_cost(batch: Batch) -> Decimal | None:
    """Return the cost of all of the batch's runs, with their child runs and earlier tries. None if any is unpriced."""
    sums = LoopState.objects.filter(run__batch_id=batch.id).aggregate(
        cost=Sum("cost_usd", default=Decimal(0)), unpriced=Sum("unpriced_steps", default=0)
    )
    return None if sums["unpriced"] else Decimal(sums["cost"])
