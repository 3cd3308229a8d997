from decimal import Decimal

from django.http import HttpResponse

from retinue.console import wording
from retinue.console.charts import chart
from retinue.console.pages import Request, render, signed_in


@signed_in("GET")
def overview(request: Request) -> HttpResponse:
    days = request.api("activity.get", days=request.GET.get("days"))["days"]
    spent = {
        row["day"]: Decimal(row["cost_usd"]) for row in request.api.rows("usage.list", since=f"{days[0]['day']}T00:00Z")
    }
    days = [day | {"cost": spent.get(day["day"], 0)} for day in days]
    total = {
        name: sum(day[name] for day in days) for name in ("succeeded", "unsuccessful", "denied", "rejected", "cost")
    }
    latest = next((day for day in reversed(days) if day["median_wait_seconds"] is not None), None)
    waited = f"{wording.duration_of(latest['median_wait_seconds'])} on {latest['day']}" if latest else "No decision yet"
    whole = "{:,.0f}".format
    charts = [
        chart(
            "Work done",
            f"{total['succeeded']:,} of {total['succeeded'] + total['unsuccessful']:,} runs succeeded",
            days,
            {"succeeded": "Succeeded", "unsuccessful": "Did not"},
            whole,
        ),
        chart("Spend", wording.dollars(total["cost"]), days, {"cost": "Model cost"}, wording.dollars),
        chart("Wait for approval", waited, days, {"median_wait_seconds": "Median wait"}, wording.duration_of),
        chart(
            "Actions stopped",
            f"{total['denied']:,} denied, {total['rejected']:,} rejected",
            days,
            {"denied": "Denied by the gate", "rejected": "Rejected by a person"},
            whole,
        ),
    ]
    return render(request, "overview", charts=charts, count=len(days), periods=(7, 30, 90))


@signed_in("GET")
def insights(request: Request) -> HttpResponse:
    """Apart, since it reads many runs and the charts need not wait for that."""
    return render(request, "insights", page=request.api("insights.list", limit=5, cursor=request.GET.get("cursor")))
