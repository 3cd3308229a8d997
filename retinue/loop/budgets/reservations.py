"""Checks that a run can afford its next model call, and reserves the most that the call could use."""

from dataclasses import replace
from decimal import Decimal

from retinue.agents.limits import Limits, get_default_spending_limit
from retinue.core.api.serializers import as_dollars
from retinue.core.locks import LockTimeout
from retinue.engine import lifecycle, queueing
from retinue.engine.lifecycle import BUDGET
from retinue.llm.catalog import PriceList
from retinue.llm.exchange import BYTES_PER_TOKEN
from retinue.loop.budgets import spending, tree_usage
from retinue.loop.budgets.balances import BudgetBalance, get_ceiling, has_shared_budget, lock_balances
from retinue.loop.budgets.tree_usage import TreeUsage
from retinue.runs.models import BATCH_BUDGET, Run, RunStatus, Spend

# A reply's limit is lowered to fit the budget, but with fewer tokens than this the model could get nothing done.
SHORTEST_USEFUL_REPLY = 1024

_HOW_A_BATCH_GOES_ON = "Raise that limit, and resume the batch if it stays paused."
_WHO_RAISES_A_CEILING = (
    "Only the operator can raise this ceiling. The work can be resumed after that, or in the next day or month (UTC)."
)


class CannotAfford(Exception):
    def __init__(self, reason: str, detail: str) -> None:
        self.reason, self.detail = reason, detail


class MustWait(Exception):
    """Other runs have locked a budget, or have reserved what is left of it."""


def reserve(run: Run, prompt_bytes: int, prices: PriceList) -> Spend | None:
    """Return a reservation whose `output_tokens` limits the reply. Otherwise make the run stop or wait."""
    try:
        return reserve_or_raise(run, prompt_bytes, prices)
    except MustWait:
        queueing.back_off(run, BUDGET)
    except CannotAfford as problem:
        if problem.reason == BATCH_BUDGET:  # The batch pauses, and resumes this run when it goes on.
            lifecycle.stop(run, RunStatus.NEEDS_HUMAN, BATCH_BUDGET, problem.detail)
        else:
            lifecycle.fail(run, problem.reason, problem.detail)
    return None


def reserve_or_raise(run: Run, prompt_bytes: int, prices: PriceList) -> Spend:
    """Reserve as `reserve` does, but leave the run as it is. Raises CannotAfford or MustWait."""
    if problem := check_price(run, prices):
        raise CannotAfford("unpriced_model", problem)
    assert run.loop.model
    # The provider has counted the start of the prompt. No token of the rest is shorter than a byte.
    prompt = run.loop.counted_tokens + prompt_bytes - run.loop.counted_bytes
    # A limit that nobody chose goes by the likely size instead, so that it does not refuse a long first prompt.
    likely_prompt = run.loop.counted_tokens + (prompt_bytes - run.loop.counted_bytes) // BYTES_PER_TOKEN
    defaults = get_default_spending_limit(bool(run.loop.is_priced))
    # Only the reply says whether the provider has kept a call in one region, so reserve at that higher price.
    limits, price = run.limits, replace(prices, is_regional=True).get(run.loop.model, prompt)
    output = limits["max_output_tokens"]
    shortest = min(output, SHORTEST_USEFUL_REPLY)
    try:
        usages = tree_usage.lock_tree_usage(run)
        balances = [*_list_run_balances(usages, defaults), *lock_balances(run, prices)]
    except LockTimeout:
        raise MustWait from None
    counted = [(one, limit) for one in usages if (limit := (defaults | one.limits).get("max_total_tokens"))]
    for one, limit in counted:
        output = min(output, limit - one.tokens - prompt)
        if output < shortest:
            name = f"`limits.max_total_tokens`{one.owner_label}"
            used = f"{one.tokens:,} of the {limit:,} tokens that {name} allows are used"
            raise CannotAfford(BUDGET, f"{used}, and the next step may take {prompt + shortest:,}.")
    prompts = [(balance, likely_prompt if balance.is_default else prompt) for balance in balances]
    for balance, tokens in prompts:
        assert price
        output = price.count_affordable_output(balance.left, tokens, output)
        if output < shortest:
            used = (
                f"${as_dollars(balance.spent)} of the ${as_dollars(balance.limit)} that {balance.name} allows is spent"
            )
            detail = f"{used}, and the next step may cost ${as_dollars(price.at_most(tokens, shortest))}."
            pauses_batch = run.batch_id and balance.is_shared
            if balance.is_ceiling or pauses_batch:
                detail += f" {_WHO_RAISES_A_CEILING if balance.is_ceiling else _HOW_A_BATCH_GOES_ON}"
            raise CannotAfford(BATCH_BUDGET if pauses_batch else BUDGET, detail)
    cost = price.at_most(prompt, output) if price else None
    # The call fits the limits, but it may have to wait for other calls to settle their reservations.
    lacks_tokens = any(prompt + output > limit - one.tokens - one.reserved_tokens for one, limit in counted)
    lacks_dollars = price and any(price.at_most(tokens, output) > one.left - one.reserved for one, tokens in prompts)
    if lacks_tokens or (cost and lacks_dollars):
        raise MustWait
    run.contention_waits = 0
    return spending.reserve(run, prompt, output, cost, prices)


def check_price(run: Run, prices: PriceList) -> str | None:
    """Note whether the run's model has a price. Returns the problem if the run may not use the model."""
    assert run.loop.model
    run.loop.is_priced = prices.get(run.loop.model) is not None
    return explain_refused_model(run, run.loop.model, prices)


def explain_refused_model(run: Run, model: str, prices: PriceList) -> str | None:
    """Refuse a model that could pass a dollar limit unnoticed, or that the operator could not bill for."""
    if not prices.offers(model):
        return (
            f"The operator's model provider does not offer {model}. Give the agent a tier, such as `balanced`, as its "
            "`model`, or ask the operator to add a price for this model."
        )
    if prices.get(model) or not (get_ceiling(run, prices) or _has_dollar_limit(run)):
        return None
    who = "The operator" if prices.operator_provider_id else "An admin"
    return (
        f"A dollar limit applies, and {model} has no known price. {who} can add its price to the model provider's "
        "`prices`."
    )


def _has_dollar_limit(run: Run) -> bool:
    """Say whether someone has set a budget or a `max_cost_usd` over the run. The default limit does not count."""
    return has_shared_budget(run) or any("max_cost_usd" in limits for limits in tree_usage.list_limits_over(run))


def _list_run_balances(usages: list[TreeUsage], defaults: Limits) -> list[BudgetBalance]:
    """Return a balance for each `max_cost_usd` that limits the run."""
    return [
        BudgetBalance(
            f"`limits.max_cost_usd`{one.owner_label}",
            Decimal(limit),
            one.cost_usd,
            one.reserved_usd,
            is_default="max_cost_usd" not in one.limits,
        )
        for one in usages
        if (limit := (defaults | one.limits).get("max_cost_usd"))
    ]
