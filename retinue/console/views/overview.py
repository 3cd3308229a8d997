"""The overview page with its charts, and the insights that it shows."""

from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from django.http import HttpResponse
from django.template.defaultfilters import pluralize

from retinue.console import wording
from retinue.console.charts import build_chart
from retinue.console.pages import Request, render, signed_in
from retinue.evals.insights import MAX_RUNS

_WHY_RUNS_FAIL = {
    "partial": "Only partly done",
    "handled": "Handled by a person",
    "escalated": "The agent asked for a person",
    "rejected": "A reviewer stopped the run",
    "agent_failed": "The agent gave up",
    "no_finish": "The agent stopped without a result",
    "max_steps": "Too many steps",
    "max_tokens": "The model's answers were cut off",
    "budget": "A spending or time limit was reached",
    "provider_error": "The model could not be used",
    "unpriced_model": "The model has no known price",
    "refusal": "The model refused",
    "context_overflow": "Too much text for the model",
    "worker_lost": "Retinue kept being interrupted",
    "outcome_unknown": "An action got no clear answer",
}


@signed_in("GET")
def overview(request: Request) -> HttpResponse:
    days = request.api("activity.get", days=request.GET.get("days"))["days"]
    spent: dict[tuple[str, bool], Decimal] = defaultdict(Decimal)
    unpriced = 0
    for row in _list_usage(request, days[0]["day"]):
        spent[row["day"], row["phase"] == "eval"] += Decimal(row["cost_usd"])
        unpriced += row["unpriced_steps"]
    days = [day | {"cost": spent[day["day"], False], "test_cost": spent[day["day"], True]} for day in days]
    summed = ("succeeded", "unsuccessful", "denied", "rejected", "cost", "test_cost")
    total: dict[str, Any] = {name: sum(day[name] for day in days) for name in summed}
    latest = next((day for day in reversed(days) if day["median_wait_seconds"] is not None), None)
    waited = (
        f"{wording.format_duration(latest['median_wait_seconds'])} on {latest['day']}" if latest else "No decision yet"
    )
    format_count = "{:,.0f}".format
    charts = [
        build_chart(
            "Work done",
            f"{total['succeeded']:,} of {total['succeeded'] + total['unsuccessful']:,} runs succeeded",
            days,
            {"succeeded": "Succeeded", "unsuccessful": "Failed, partly done or needed a person"},
            format_count,
            note="This counts the runs that reached a result, on the day that they did. The Runs page also lists "
            "unfinished and cancelled runs, undos, outside agents' sessions, and runs that another run started.",
        ),
        build_chart(
            "Spend on models",
            _describe_spend(total["cost"], total["test_cost"], is_complete=not unpriced),
            days,
            {"cost": "Real work", "test_cost": "Test runs"},
            wording.format_dollars,
            note=f"This leaves out {unpriced:,} step{pluralize(unpriced)} on models with no known price. An admin can "
            "give prices under Model providers."
            if unpriced
            else "",
        ),
        build_chart(
            "Wait for approval",
            waited,
            days,
            {"median_wait_seconds": "Typical wait"},
            wording.format_duration,
            note="Half of a day's decisions were made within this time.",
        ),
        build_chart(
            "Actions stopped",
            f"{total['denied']:,} denied, {total['rejected']:,} rejected",
            days,
            {"denied": "Denied by the rules", "rejected": "Rejected by a person"},
            format_count,
        ),
    ]
    return render(request, "overview", charts=charts, count=len(days), periods=(7, 30, 90))


@signed_in("GET")
def insights(request: Request) -> HttpResponse:
    """Show the insights. They load separately, because they read many runs and would delay the charts."""
    page = request.api("insights.list", limit=5, cursor=request.GET.get("cursor"))
    for failure in (failure for one in page["data"] for failure in one["failures"]):
        failure["words"] = _WHY_RUNS_FAIL.get(failure["reason"]) or wording.format_label(failure["reason"] or "other")
    return render(request, "insights", page=page, max_runs=MAX_RUNS)


def _list_usage(request: Request, first_day: str) -> Iterator[Any]:
    query: dict[str, Any] = {"since": f"{first_day}T00:00Z", "group_by": "day,phase", "limit": 200}
    yield from (page := request.api("usage.list", **query))["data"]
    while page["next_cursor"]:
        yield from (page := request.api("usage.list", cursor=page["next_cursor"], **query))["data"]


def _describe_spend(on_work: Decimal, on_tests: Decimal, *, is_complete: bool) -> str:
    tests = f", and {wording.format_dollars(on_tests)} on test runs" if on_tests else ""
    return f"{'' if is_complete else 'At least '}{wording.format_dollars(on_work)} on real work{tests}"
