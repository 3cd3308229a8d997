"""The screen on which a rule is written, read back and tried on past actions."""

from typing import Any
from uuid import uuid4

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils import timezone

from retinue.console import names, wording
from retinue.console.client import ApiError
from retinue.console.pages import HOME, Request, is_htmx, render, signed_in
from retinue.console.rule_form import RuleForm
from retinue.core import jsontext

_TERMS = ("name", "parts", "otherwise", "per", "window_seconds")


@signed_in("GET", "POST")
def edit(request: Request, id: str | None = None) -> HttpResponse:
    api = request.api
    if not api.may("rules.create"):
        raise ApiError(403, [{"code": "wrong_role", "detail": ""}])
    rule = api("rules.get", id=id) if id else None
    tools = None if rule else names.list_choices(api, "tools")
    chosen = rule["tool"] if rule else request.GET.get("tool") or (tools[0][0] if tools and len(tools) == 1 else None)
    tool = api("tools.get", id=chosen) if chosen else None
    page: dict[str, Any] = {"rule": rule, "tools": tools, "tool": tool}
    if not tool or not (choices := api("rules.choices", tool=tool["id"]))["arguments"]:
        return render(request, "manage/rule_form", 200, **page)

    people = api.list_rows("members.list", kind="person")
    groups = sorted({group for one in people if "reviewer" in one["roles"] for group in one["groups"]})
    form = RuleForm(tool, choices, groups, rule)
    seen = jsontext.compute_digest([rule[name] for name in _TERMS]) if rule else ""
    page |= {"form": form, "seen": seen, "once": request.POST.get("once") or uuid4().hex, "reading": rule}
    if request.method == "POST":
        draft, page["reading"] = form.read_rule(request) | {"tool": tool["id"]}, None
        if rule and request.POST.get("seen") != seen and not is_htmx(request):
            form.errors.append(
                f"Nothing was saved, because someone has changed this rule since you opened it. It now reads: "
                f"{' '.join(rule['sentences'])} To replace that with what is below, save again."
            )
        try:
            if form.is_valid and (is_htmx(request) or "try" in request.POST):
                page |= _try(request, draft | ({"replaces": id} if id else {}))
            elif form.is_valid:
                return _save(request, draft, id)
        except ApiError as error:
            for item in error.errors:
                form.add_error(item["attr"], wording.describe_error_item(item | {"attr": None}))
    if is_htmx(request):
        problems = [*(f"{one.label}: {one.error}" for one in form.wrong_fields), *form.errors]
        return render(request, "manage/rule_reading", 200, unfinished=next(iter(problems), ""), **page)
    return render(request, "manage/rule_form", 200 if form.is_valid else 400, **page)


def _try(request: Request, draft: dict[str, Any]) -> dict[str, Any]:
    if is_htmx(request):  # Someone is typing, so the rule is only read back.
        return {"reading": request.api("rules.backtest", draft | {"since": timezone.now().isoformat()})}
    tried = request.api("rules.backtest", draft)
    return {"reading": tried, "backtest": tried["backtest"]}


def _save(request: Request, draft: dict[str, Any], id: str | None) -> HttpResponse:
    if id:
        saved = request.api("rules.update", draft, id=id)
    else:
        saved = request.api("rules.create", draft, idempotency_key=request.POST.get("once"))
    messages.success(request, "The rule is saved, and applies from now on.")
    return redirect(f"{HOME}/rules/{saved['id']}")
