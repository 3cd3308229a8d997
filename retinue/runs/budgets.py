"""Whether a run can afford its next model call. It reserves the most that the call could use."""

import random
from datetime import timedelta
from decimal import Decimal

from retinue.agents.limits import Limits, default_spending_limit
from retinue.core.api.serializers import dollars
from retinue.core.locks import Busy
from retinue.core.scope import database_now
from retinue.platform.llm.catalog import price_for
from retinue.platform.llm.exchange import BYTES_A_TOKEN
from retinue.runs import family, lifecycle, spending, waking
from retinue.runs.models import Run, Spend
from retinue.runs.purses import Purse, lock_purses
from retinue.runs.spending import Prices

BUDGET = "budget"

# A reply is made shorter to fit what is left, but with less than this the model could get nothing done.
SHORTEST_USEFUL_REPLY = 1024
MAX_WAIT_SECONDS = 8


def reserve(run: Run, prompt_bytes: int, prices: Prices) -> Spend | None:
    """Its `output_tokens` is how long the reply may be. With None, the run has stopped or waits."""
    if problem := check_price(run, prices):
        lifecycle.fail(run, "unpriced_model", problem)
        return None
    assert run.model
    # The provider has counted the start of the prompt. No token of the rest is shorter than a byte.
    prompt = run.counted_tokens + prompt_bytes - run.counted_bytes
    # A limit that nobody chose goes by the likely size instead, so that it does not refuse a long first prompt.
    likely_prompt = run.counted_tokens + (prompt_bytes - run.counted_bytes) // BYTES_A_TOKEN
    defaults = default_spending_limit(bool(run.is_priced))
    limits, price = run.limits, price_for(run.model, prompt, prices)
    output = limits["max_output_tokens"]
    shortest = min(output, SHORTEST_USEFUL_REPLY)
    try:
        allowances = family.lock_allowances(run)
        purses = [*_purses_in(allowances, defaults), *lock_purses(run)]
    except Busy:
        wait_for_other_runs(run, BUDGET)
        return None
    counted = [(one, limit) for one in allowances if (limit := (defaults | one.limits).get("max_total_tokens"))]
    for one, limit in counted:
        output = min(output, limit - one.tokens - prompt)
        if output < shortest:
            used = f"{one.tokens:,} of the {limit:,} tokens that `limits.max_total_tokens`{one.whose} allows are used"
            lifecycle.fail(run, BUDGET, f"{used}, and the next step may take {prompt + shortest:,}.")
            return None
    prompts = [(purse, likely_prompt if purse.is_default else prompt) for purse in purses]
    for purse, tokens in prompts:
        assert price
        output = price.output_within(purse.left, tokens, output)
        if output < shortest:
            used = f"${dollars(purse.spent)} of the ${dollars(purse.limit)} that {purse.name} allows is spent"
            next_step = dollars(price.at_most(tokens, shortest))
            lifecycle.fail(run, BUDGET, f"{used}, and the next step may cost ${next_step}.")
            return None
    cost = price.at_most(prompt, output) if price else None
    are_tokens_held = any(prompt + output > limit - one.tokens - one.held_tokens for one, limit in counted)
    are_dollars_held = price and any(price.at_most(tokens, output) > one.left - one.held for one, tokens in prompts)
    if are_tokens_held or (cost and are_dollars_held):
        wait_for_other_runs(run, BUDGET)
        return None
    run.budget_waits = 0
    return spending.hold(run, prompt, output, cost)


def check_price(run: Run, prices: Prices) -> str | None:
    """Note whether the run's model has a price. Returns the problem if it has none and someone set a dollar limit."""
    assert run.model
    run.is_priced = price_for(run.model, 0, prices) is not None
    if run.is_priced:
        return None
    has_budget = run.tenant.budgets or any(agent.budgets for agent in run.payers)
    if not (has_budget or any("max_cost_usd" in limits for limits in family.limits_over(run))):
        return None
    return (
        f"A dollar limit applies, and {run.model} has no known price. "
        f"An admin can give one in `prices`, with PATCH /v1/model-providers/{run.provider_id}."
    )


def seconds_left(run: Run) -> float | None:
    limit = run.limits.get("max_working_seconds")
    return None if limit is None else limit - run.working_seconds


def stop_if_out_of_time(run: Run) -> bool:
    if (left := seconds_left(run)) is None or left > 0:
        return False
    limit = run.limits["max_working_seconds"]
    lifecycle.fail(run, BUDGET, f"The run has worked the {limit:,} seconds that `limits.max_working_seconds` allows.")
    return True


def wait_for_other_runs(run: Run, kind: str) -> None:
    """They hold the lock of a purse or a cap, or dollars of which they will most likely give much back."""
    seconds = min(0.25 * 2 ** min(run.budget_waits, 10), MAX_WAIT_SECONDS) * random.uniform(0.5, 1)
    run.budget_waits += 1
    waking.queue(run, not_before=database_now() + timedelta(seconds=seconds), kind=kind)


def _purses_in(allowances: list[family.Allowance], defaults: Limits) -> list[Purse]:
    return [
        Purse(
            f"`limits.max_cost_usd`{one.whose}",
            Decimal(limit),
            one.cost_usd,
            one.held_usd,
            is_default="max_cost_usd" not in one.limits,
        )
        for one in allowances
        if (limit := (defaults | one.limits).get("max_cost_usd"))
    ]
