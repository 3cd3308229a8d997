"""The operator's pages that are not a generic list or detail page: signing in, health, tenants and spending."""

from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.middleware.csrf import rotate_token
from django.shortcuts import redirect
from django.utils import timezone

from retinue.console import operator_sessions
from retinue.console.operator_pages import OPERATOR_SECTIONS, ROLLOUT_COLUMNS
from retinue.console.pages import (
    OPERATOR_HOME,
    Request,
    accept_console_url,
    get_cookie_options,
    public,
    render,
    signed_in,
)
from retinue.platform.authentication import is_operator_key
from retinue.platform.signin import throttle


@public("GET", "POST")
def sign_in(request: HttpRequest) -> HttpResponse:
    onward = accept_console_url(request.POST.get("next") or request.GET.get("next")) or OPERATOR_HOME
    if request.method == "GET":
        return render(request, "operator/sign_in", next=onward, ended=request.GET.get("ended"))
    attempt = (throttle.ACCOUNT_FROM_ADDRESS, "operator", str(request.META.get("REMOTE_ADDR", "")))
    throttle.count(*attempt)
    if not is_operator_key(request.POST.get("key", "").strip()):
        return render(request, "operator/sign_in", 403, next=onward, error="This is not the operator's key.")
    throttle.forget(*attempt)
    response, options = redirect(onward), get_cookie_options(request)
    options["path"] = OPERATOR_HOME
    response.set_cookie(
        operator_sessions.COOKIE, operator_sessions.make_cookie(), operator_sessions.LIFETIME, **options
    )
    rotate_token(request)
    return response


@public("POST")
def sign_out(request: HttpRequest) -> HttpResponse:
    response = redirect(f"{OPERATOR_HOME}/sign-in")
    response.delete_cookie(operator_sessions.COOKIE, path=OPERATOR_HOME)
    return response


@signed_in("GET")
def health(request: Request) -> HttpResponse:
    api = request.api
    state = api("operator_health.get")
    return render(
        request,
        "operator/health",
        health=state,
        busy={"data": state["busy_tenants"][:20]},
        failing=[row for row in api.list_all("operator_model_providers.list") if row["is_failing"]],
        spent=_add_up(api.list_rows("operator_usage.list", group_by="month", **_get_period(_get_this_month()))),
        rollouts={"data": api.list_rows("template_rollouts.list", limit=5)},
        rollout_columns=ROLLOUT_COLUMNS,
    )


@signed_in("GET")
def tenants(request: Request) -> HttpResponse:
    page = request.api("tenants.list", q=request.GET.get("q", "").strip(), cursor=request.GET.get("cursor"))
    query = {"tenant": ",".join(row["id"] for row in page["data"]), **_get_period(_get_this_month())}
    usage = request.api.list_rows("operator_usage.list", group_by="tenant", **query) if page["data"] else []
    spent = {row["tenant"]: row["operator_cost_usd"] for row in usage}
    for row in page["data"]:
        row["spent_usd"] = spent.get(row["id"], "0")
    return render(request, "manage/list", section=OPERATOR_SECTIONS["tenants"], page=page, add_action="tenants.create")


@signed_in("GET")
def spending(request: Request) -> HttpResponse:
    this_month = _get_this_month()
    months = [this_month]
    while len(months) < 4:
        months.append((months[-1] - timedelta(days=1)).replace(day=1))
    wanted = request.GET.get("month", f"{this_month:%Y-%m}")
    if not (month := next((one for one in months if f"{one:%Y-%m}" == wanted), None)):
        raise Http404
    rows = request.api.list_all("operator_usage.list", group_by="tenant", **(period := _get_period(month)))
    rows.sort(key=lambda row: (-Decimal(row["operator_cost_usd"]), -Decimal(row["cost_usd"])))
    page = {"months": months, "month": month, "period": period, "spent": _add_up(rows), "count": len(rows)}
    return render(request, "operator/spending", 200, top={"data": rows[:100]}, **page)


def _get_this_month() -> datetime:
    return timezone.now().astimezone(UTC).replace(day=1, hour=0, minute=0, second=0, microsecond=0)


def _get_period(month: datetime) -> dict[str, Any]:
    next_month = (month + timedelta(days=31)).replace(day=1)
    return {"since": f"{month:%Y-%m-%d}T00:00:00Z", "until": f"{next_month:%Y-%m-%d}T00:00:00Z"}


def _add_up(rows: list[dict[str, Any]]) -> Decimal:
    return sum((Decimal(row["operator_cost_usd"]) for row in rows), Decimal(0))
