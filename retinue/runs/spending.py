from dataclasses import asdict
from typing import Any

from retinue.core.api.serializers import dollars
from retinue.platform.llm.catalog import cost_of
from retinue.platform.llm.exchange import Endpoint, Usage
from retinue.runs.models import Run, Spend


def charge(run: Run, model: str, usage: Usage, endpoint: Endpoint) -> dict[str, Any]:
    """Count one attempt's tokens against the run. Gives the figures for its event."""
    counts, cost = asdict(usage), cost_of(usage, model, endpoint.prices)
    if any(counts.values()):
        Spend.objects.create(run=run, agent_id=run.agent_id, model=model, cost_usd=cost, **counts)
        for name, count in counts.items():
            setattr(run, name, getattr(run, name) + count)
        run.cost_usd += cost or 0
        run.unpriced_steps += cost is None
    return {"model": model, "usage": counts, "cost_usd": None if cost is None else dollars(cost)}
