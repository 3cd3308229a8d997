"""The overview page with its charts, and the insights that it shows."""

from decimal import Decimal

from django.http import HttpResponse

from retinue.console import wording
from retinue.console.charts import build_chart
from retinue.console.pages import Request, render, signed_in


@signed_in("GET")
def overview(request: Request) -> HttpResponse:
    days = request.api("activity.get", days=request.GET.get("days"))["days"]
    usage = request.api.list_rows("usage.list", since=f"{days[0]['day']}T00:00Z")
    spent = {row["day"]: Decimal(row["cost_usd"]) for row in usage}
    days = [day | {"cost": spent.get(day["day"], 0)} for day in days]
    summed = ("succeeded", "unsuccessful", "denied", "rejected", "cost")
    total = {name: sum(day[name] for day in days) for name in summed}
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
            {"succeeded": "Succeeded", "unsuccessful": "Did not"},
            format_count,
        ),
        build_chart(
            "Spend", wording.format_dollars(total["cost"]), days, {"cost": "Model cost"}, wording.format_dollars
        ),
        build_chart("Wait for approval", waited, days, {"median_wait_seconds": "Median wait"}, wording.format_duration),
        build_chart(
            "Actions stopped",
            f"{total['denied']:,} denied, {total['rejected']:,} rejected",
            days,
            {"denied": "Denied by the gate", "rejected": "Rejected by a person"},
            format_count,
        ),
    ]
    return render(request, "overview", charts=charts, count=len(days), periods=(7, 30, 90))


@signed_in("GET")
def insights(request: Request) -> HttpResponse:
    """Show the insights. They load separately, because they read many runs and would delay the charts."""
    return render(request, "insights", page=request.api("insights.list", limit=5, cursor=request.GET.get("cursor")))
