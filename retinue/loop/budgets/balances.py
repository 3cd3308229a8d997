"""Adds up what a tenant and its agents have spent of their daily and monthly budgets. Days and months are in UTC."""

from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal

from retinue.core import hot_path
from retinue.core.locks import LockTimeout
from retinue.core.row_formats import encode_row
from retinue.core.scope import database_now
from retinue.runs.models import Budget, Run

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
    if not (run.tenant.budgets or any(agent.budgets for agent in run.billed_agents)):
        return []
    now = database_now()
    today = now.replace(hour=0, minute=0, second=0, microsecond=0)
    periods = {"daily_usd": (f"{today:%Y-%m-%d}", today), "monthly_usd": (f"{today:%Y-%m}", today.replace(day=1))}
    owners: list[tuple[str, str | None, dict[str, str]]] = [("the tenant", None, run.tenant.budgets)]
    for agent in sorted(run.billed_agents, key=lambda agent: agent.id):  # Budgets are always locked in this order.
        owners.append(("the agent" if agent == run.agent else agent.name, agent.id, agent.budgets))
    wanted = [
        (
            f"{owner}'s `budgets.{name}`",
            Decimal(budgets[name]),
            Budget(agent_id=agent_id, period=period, counted_until=start),
        )
        for owner, agent_id, budgets in owners
        for name, (period, start) in periods.items()
        if name in budgets
    ]
    if (
        totals := hot_path.call("lock_budgets", [encode_row(row) for *_, row in wanted], now - _LONG_COMMITTED)
    ) is None:
        raise LockTimeout
    return [
        BudgetBalance(name, limit, Decimal(spent), Decimal(reserved))
        for (name, limit, _), (spent, reserved) in zip(wanted, totals, strict=True)
    ]
