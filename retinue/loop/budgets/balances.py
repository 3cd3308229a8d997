"""Adds up what a tenant and its agents have spent of their daily and monthly budgets. Days and months are in UTC."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal

from django.db.models import Min, Q, Sum

from retinue.core.locks import lock_timeout
from retinue.core.scope import database_now
from retinue.runs.models import Budget, Run, Spend

# Spending older than this is surely committed, and is added up once rather than at every step.
_LONG_COMMITTED = timedelta(minutes=1)


@dataclass(frozen=True)
class BudgetBalance:
    name: str
    limit: Decimal
    spent: Decimal
    reserved: Decimal = Decimal(0)  # The dollars reserved by model calls that are under way.
    is_default: bool = False  # Nobody chose the limit.

    @property
    def left(self) -> Decimal:
        return self.limit - self.spent


def lock_balances(run: Run) -> list[BudgetBalance]:
    """Return the budgets that apply to the run, locked until the transaction ends. Raises LockTimeout."""
    today = database_now().replace(hour=0, minute=0, second=0, microsecond=0)
    periods = {"daily_usd": (f"{today:%Y-%m-%d}", today), "monthly_usd": (f"{today:%Y-%m}", today.replace(day=1))}
    owners: list[tuple[str, str | None, dict[str, str]]] = [("the tenant", None, run.tenant.budgets)]
    for agent in sorted(run.billed_agents, key=lambda agent: agent.id):  # Budgets are always locked in this order.
        owners.append(("the agent" if agent == run.agent else agent.name, agent.id, agent.budgets))
    wanted = [
        (f"{owner}'s `budgets.{name}`", Decimal(budgets[name]), (agent_id, *period))
        for owner, agent_id, budgets in owners
        for name, period in periods.items()
        if name in budgets
    ]
    if not wanted:
        return []
    with lock_timeout():
        return [BudgetBalance(name, limit, *_add_up(_lock(*row))) for name, limit, row in wanted]


def _lock(agent_id: str | None, period: str, start: datetime) -> Budget:
    rows = Budget.objects.select_for_update().filter(agent_id=agent_id, period=period)
    if budget := rows.first():
        return budget
    Budget.objects.bulk_create([Budget(agent_id=agent_id, period=period, counted_until=start)], ignore_conflicts=True)
    return rows.get()


def _add_up(budget: Budget) -> tuple[Decimal, Decimal]:
    """Return the dollars spent and reserved, and move old spending into the budget's stored subtotal."""
    owned = Q(agent_id=budget.agent_id) | Q(delegator_ids__contains=[budget.agent_id]) if budget.agent_id else Q()
    recent = Spend.objects.filter(owned, created_at__gte=budget.counted_until)
    totals = recent.aggregate(
        spent=Sum("cost_usd", filter=Q(is_reserved=False), default=Decimal(0)),
        reserved=Sum("cost_usd", filter=Q(is_reserved=True), default=Decimal(0)),
        oldest_reserved=Min("created_at", filter=Q(is_reserved=True), default=database_now()),
    )
    spent = budget.counted_usd + totals["spent"]
    settled_until = min(totals["oldest_reserved"], database_now() - _LONG_COMMITTED)
    if settled_until - budget.counted_until > _LONG_COMMITTED:
        settled = recent.filter(created_at__lt=settled_until).aggregate(cost=Sum("cost_usd", default=Decimal(0)))
        budget.update(counted_usd=budget.counted_usd + settled["cost"], counted_until=settled_until)
    return spent, totals["reserved"]
