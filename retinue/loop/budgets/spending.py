"""Records each model call's usage: reserved before the call, and settled after it. Needs the run's lock."""

from dataclasses import fields, replace
from decimal import Decimal
from typing import Any

from retinue.core import hot_path
from retinue.core.api.serializers import as_dollars
from retinue.core.scope import database_now
from retinue.llm.catalog import PriceList
from retinue.llm.exchange import ModelError, Reply, Usage
from retinue.loop import phases
from retinue.runs.models import Run, Spend

_COUNTS = [field.name for field in fields(Usage)]


def reserve(run: Run, prompt_tokens: int, output_tokens: int, cost: Decimal | None, prices: PriceList) -> Spend:
    spend = hot_path.make_new(
        Spend,
        run_id=run.id,
        agent_id=run.agent_id,
        delegator_ids=run.delegator_ids,
        batch_id=run.batch_id,
        provider_id=run.loop.provider_id,
        operator_provider_id=prices.operator_provider_id,
        user_key=None if run.user is None else run.tenant.make_user_key(run.user),
        model=run.loop.model or "",
        **phases.get_labels(run),
        input_tokens=prompt_tokens,
        output_tokens=output_tokens,
        cost_usd=cost,
        created_at=database_now(),
    )
    return hot_path.insert(spend)


def settle(run: Run, spend: Spend, answer: Reply | ModelError, prices: PriceList) -> dict[str, Any]:
    """Replace the reservation or the estimate with the actual usage. Returns the figures for the audit event."""
    if not spend.is_reserved:
        _add_to_run(run, spend, -1)
    usage = answer.usage
    spend.is_reserved, spend.is_estimate = False, answer.is_usage_estimated
    if isinstance(answer, Reply) and answer.is_regional:
        prices = replace(prices, is_regional=True)
    price = prices.get(spend.model, usage.prompt_tokens)
    spend.cost_usd = price.of(usage) if price else None
    for name, count in vars(usage).items():
        setattr(spend, name, count)
    if spend.total_tokens:
        hot_path.update(spend, ["is_reserved", "is_estimate", "cost_usd", *_COUNTS])
        _add_to_run(run, spend, 1)
    else:
        spend.delete()
    return _describe_spend(spend)


def charge_lost_calls(run: Run) -> None:
    """Charge a lost worker's model calls at their reserved amounts, since their actual usage is unknown."""
    for spend in Spend.objects.filter(run=run, is_reserved=True):
        spend.update(is_reserved=False, is_estimate=True)
        _add_to_run(run, spend, 1)
        run.record_event(
            "model.lost", {"step": run.steps + 1, "provider": run.loop.provider_id, **_describe_spend(spend)}
        )


def _add_to_run(run: Run, spend: Spend, sign: int) -> None:
    for name in _COUNTS:
        setattr(run.loop, name, getattr(run.loop, name) + sign * getattr(spend, name))
    run.loop.cost_usd += sign * (spend.cost_usd or 0)
    run.loop.unpriced_steps += sign * (spend.cost_usd is None)
    run.loop.estimated_steps += sign * spend.is_estimate


def _describe_spend(spend: Spend) -> dict[str, Any]:
    return {
        "model": spend.model,
        "usage": {name: getattr(spend, name) for name in _COUNTS},
        "cost_usd": None if spend.cost_usd is None else as_dollars(spend.cost_usd),
        "is_estimate": spend.is_estimate,
    }
