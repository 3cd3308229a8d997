"""Adds up what a tenant, its agents and a batch have spent of their budgets. Days and months are in UTC."""

from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal

from retinue.core import hot_path
from retinue.core.locks import LockTimeout
from retinue.core.row_formats import encode_row
from retinue.core.scope import database_now
from retinue.llm.catalog import PriceList
from retinue.runs.models import Batch, Budget, Run

# Spending older than this is surely committed, and is added up once rather than at every step.
_LONG_COMMITTED = timedelta(minutes=1)


@dataclass(frozen=True)
class BudgetBalance:
    name: str
    limit: Decimal
    spent: Decimal
    reserved: Decimal = Decimal(0)  # The dollars reserved by model calls that are under way.
    is_default: bool = False  # Nobody chose the limit.
    is_shared: bool = False  # Unrelated runs spend from it too.
    is_ceiling: bool = False  # The operator set the limit.

    @property
    def left(self) -> Decimal:
        return self.limit - self.spent


def has_shared_budget(run: Run) -> bool:
    return bool(run.tenant.budgets or any(agent.budgets for agent in run.billed_agents) or _find_limited_batch(run))


def get_ceiling(run: Run, prices: PriceList) -> dict[str, str]:
    """Return the operator's limits on a call at these prices. They do not apply to a tenant's own providers."""
    return run.tenant.spending_ceiling if prices.operator_provider_id else {}


def lock_balances(run: Run, prices: PriceList) -> list[BudgetBalance]:
    """Return the budgets that apply to the run's next call, locked until the transaction ends. Raises LockTimeout."""
    if not ((ceiling := get_ceiling(run, prices)) or has_shared_budget(run)):
        return []
    now = database_now()
    today = now.replace(hour=0, minute=0, second=0, microsecond=0)
    periods = {"daily_usd": (f"{today:%Y-%m-%d}", today), "monthly_usd": (f"{today:%Y-%m}", today.replace(day=1))}
    owners: list[tuple[str, str | None, dict[str, str]]] = [("the tenant", None, run.tenant.budgets)]
    for agent in sorted(run.billed_agents, key=lambda agent: agent.id):  # Budgets are always locked in this order.
        owners.append(("the agent" if agent == run.agent else agent.name, agent.id, agent.budgets))
    wanted = [
        (
            f"the operator's `spending_ceiling.{name}`",
            Decimal(ceiling[name]),
            Budget(is_ceiling=True, period=f"ceiling {period}", counted_until=start),
        )
        for name, (period, start) in periods.items()
        if name in ceiling
    ]
    wanted += [
        (
            f"{owner}'s `budgets.{name}`",
            Decimal(budgets[name]),
            Budget(agent_id=agent_id, period=period, counted_until=start),
        )
        for owner, agent_id, budgets in owners
        for name, (period, start) in periods.items()
        if name in budgets
    ]
    if batch := _find_limited_batch(run):
        row = Budget(batch_id=batch.id, period=batch.id, counted_until=batch.created_at)
        wanted.append(("the batch's `max_cost_usd`", Decimal(batch.max_cost_usd or 0), row))
    if (
        totals := hot_path.call("lock_budgets", [encode_row(row) for *_, row in wanted], now - _LONG_COMMITTED)
    ) is None:
        raise LockTimeout
    return [
        BudgetBalance(name, limit, Decimal(spent), Decimal(reserved), is_shared=True, is_ceiling=row.is_ceiling)
        for (name, limit, row), (spent, reserved) in zip(wanted, totals, strict=True)
    ]


def _find_limited_batch(run: Run) -> Batch | None:
    batch = hot_path.read(Batch, run.batch_id) if run.batch_id else None
    return batch if batch and batch.max_cost_usd is not None else None
