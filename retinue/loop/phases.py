"""Reports the time, tokens and dollars that a run and its descendants used in each phase, sprint and round."""

from collections import defaultdict
from decimal import Decimal
from typing import Any

from django.db.models import Count, Min, Q, Sum

from retinue.runs import run_tree
from retinue.runs.models import Phase, Run, Spend, TokenCounts

TOTALS = {
    "cost_usd": Sum("cost_usd", default=Decimal(0)),
    "unpriced_steps": Count("id", filter=Q(cost_usd=None)),
    "estimated_steps": Count("id", filter=Q(is_estimate=True)),
    **{field.name: Sum(field.name) for field in TokenCounts._meta.fields},
}


def get_labels(run: Run) -> dict[str, Any]:
    phase = "eval" if run.eval_run_id else "hand_off" if run.loop.must_hand_off else run.loop.phase or Phase.WORK
    return {"phase": phase, "sprint": run.loop.sprint, "round": run.loop.round}


def count_seconds(run: Run, seconds: float) -> None:
    """Add the seconds to the run's current phase. Plain work is not counted, since it is whatever time remains."""
    if run.loop.phase or run.loop.must_hand_off or run.eval_run_id:
        key = " ".join(map(str, get_labels(run).values()))
        run.loop.seconds_by_phase = run.loop.seconds_by_phase | {key: run.loop.seconds_by_phase.get(key, 0) + seconds}


def build_report(run: Run) -> list[dict[str, Any]]:
    """Return a row for each phase, sprint and round, in the order in which they began."""
    runs = run_tree.find_subtree(run)
    seconds: dict[str, float] = defaultdict(float)
    for total, by_phase in runs.values_list("working_seconds", "loop__seconds_by_phase"):
        by_phase = by_phase or {}
        for key, part in {**by_phase, "work None None": total - sum(by_phase.values())}.items():
            seconds[key] += part
    spends = Spend.objects.filter(run__in=runs, is_reserved=False).values("phase", "sprint", "round")
    rows = spends.annotate(
        began=Min("created_at"), steps=Count("id"), **{f"the_{name}": total for name, total in TOTALS.items()}
    )
    return [
        {name.removeprefix("the_"): value for name, value in row.items()}
        | {"working_seconds": seconds[f"{row['phase']} {row['sprint']} {row['round']}"]}
        for row in rows.order_by("began")
    ]
