"""What each model call used: held before the call, and settled after it. Hold the run's lock."""

from collections.abc import Mapping
from dataclasses import asdict, fields
from decimal import Decimal
from typing import Any

from retinue.audit import services as audit
from retinue.core.actors import SYSTEM
from retinue.core.api.serializers import dollars
from retinue.core.scope import database_now
from retinue.llm.catalog import price_for
from retinue.llm.exchange import ModelError, Reply, Usage
from retinue.loop import phases
from retinue.runs import store
from retinue.runs.models import Run, Spend

Prices = Mapping[str, Mapping[str, str]]

_COUNTS = [field.name for field in fields(Usage)]


def reserve(run: Run, prompt_tokens: int, output_tokens: int, cost: Decimal | None) -> Spend:
    spend = Spend(
        run=run,
        agent_id=run.agent_id,
        delegator_ids=run.delegator_ids,
        model=run.loop.model or "",
        **phases.label_of(run),
        input_tokens=prompt_tokens,
        output_tokens=output_tokens,
        cost_usd=cost,
        created_at=database_now(),
    )
    return store.insert(spend)


def settle(run: Run, spend: Spend, answer: Reply | ModelError, prices: Prices) -> dict[str, Any]:
    """Charge what was used in place of what was held, or of an estimate. Gives the figures for the event."""
    if not spend.is_reserved:
        _add(run, spend, -1)
    usage = answer.usage
    spend.is_reserved, spend.is_estimate = False, isinstance(answer, ModelError) and answer.is_usage_estimated
    price = price_for(spend.model, usage.prompt_tokens, prices)
    spend.cost_usd = price.of(usage) if price else None
    for name, count in asdict(usage).items():
        setattr(spend, name, count)
    if spend.total_tokens:
        store.update(spend, ["is_reserved", "is_estimate", "cost_usd", *_COUNTS])
        _add(run, spend, 1)
    else:
        spend.delete()
    return _figures(spend)


def charge_lost_calls(run: Run) -> None:
    """The worker that made them is gone, and their usage with it."""
    for spend in Spend.objects.filter(run=run, is_reserved=True):
        spend.is_reserved, spend.is_estimate = False, True
        spend.save(update_fields=["is_reserved", "is_estimate"])
        _add(run, spend, 1)
        audit.record("model.lost", {"step": run.steps + 1, **_figures(spend)}, actor=SYSTEM, run_id=run.id)


def _add(run: Run, spend: Spend, sign: int) -> None:
    for name in _COUNTS:
        setattr(run.loop, name, getattr(run.loop, name) + sign * getattr(spend, name))
    run.loop.cost_usd += sign * (spend.cost_usd or 0)
    run.loop.unpriced_steps += sign * (spend.cost_usd is None)
    run.loop.estimated_steps += sign * spend.is_estimate


def _figures(spend: Spend) -> dict[str, Any]:
    return {
        "model": spend.model,
        "usage": {name: getattr(spend, name) for name in _COUNTS},
        "cost_usd": None if spend.cost_usd is None else dollars(spend.cost_usd),
        "is_estimate": spend.is_estimate,
    }
