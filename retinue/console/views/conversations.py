"""The page on which a person reads a conversation, replies to the customer, and hands it back."""

from typing import Any
from uuid import uuid4

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django_htmx.http import trigger_client_event

from retinue.console import wording
from retinue.console.cards import compute_digest
from retinue.console.client import ApiError
from retinue.console.pages import HOME, Request, accept_console_url, is_htmx, render, signed_in
from retinue.runs.models import ENDED

# For each form of the page: its operation, the field that is typed, and what to say afterwards.
_FORMS = {
    "take_over": ("runs.take_over", None, "You have the conversation. The agent is silent until you hand it back."),
    "reply": ("runs.add_reply", "text", "Your reply was sent."),
    "hand_back": ("runs.hand_back", "note", "The agent has the conversation again."),
    "close": ("runs.close", "note", "Closed, as handled by a person."),
}


@signed_in("GET", "POST")
def conversation(request: Request, id: str) -> HttpResponse:
    if request.method == "GET":
        return _render_page(request, id)
    if (form := request.POST.get("form", "")) not in _FORMS:
        raise Http404
    operation, field, done = _FORMS[form]
    typed = request.POST.get(form, "").replace("\r\n", "\n")
    try:
        # The customer may have written since the page was shown, which can start the thread's next run.
        latest = request.api("runs.conversation", id=id)["run"] if form == "close" else id
        once = request.POST.get("once")
        request.api(operation, {field: typed} if field else {}, id=latest, idempotency_key=once and f"{once}-{form}")
    except ApiError as error:
        failed = {"form": form, "typed": typed, "error": wording.describe_error(error)}
        return _render_page(request, id, error.status, failed=failed)
    if form != "reply":  # A reply shows itself in the conversation.
        messages.success(request, done)
    return redirect(f"{HOME}/inbox" if form == "close" else f"{request.path}#end")


@signed_in("POST")
def change_claim(request: Request, id: str, verb: str) -> HttpResponse:
    try:
        body = {"member": request.POST.get("member", "")} if verb == "assign" else {}
        name = request.api(f"inbox.{verb}", body, id=id)["claimed_by_name"]
        messages.success(request, f"{name} has it now." if name else "Released. Anyone can claim it.")
    except ApiError as error:
        messages.error(request, wording.describe_error(error))
    if is_htmx(request):  # The form is on a card in the inbox.
        return trigger_client_event(render(request, "parts/notices"), "refresh")
    return redirect(accept_console_url(request.POST.get("back")) or f"{HOME}/inbox/{id}")


def _render_page(request: Request, id: str, status: int = 200, **context: Any) -> HttpResponse:
    api = request.api
    found = api("runs.conversation", id=id, before=request.GET.get("before"))
    items = api.list_rows("inbox.list", run=found["run"])
    if api.may("approvals.list"):
        approvals = api.fetch_by_id("approvals.list", [one["id"] for one in items if one["kind"] == "approval"])
        for item in (one for one in items if one["id"] in approvals):
            item["summary"] = approvals[item["id"]]["call_summary"]
    state = compute_digest([found, items])
    if is_htmx(request) and request.GET.get("state") == state:
        return HttpResponse(status=204)
    is_with_person = bool(found["taken_over_at"]) or found["status"] == "needs_human"
    is_free = api.may("runs.add_reply") and found["claimed_by"] in (None, api.actor.id)
    context |= {
        "conversation": found,
        "state": state,
        "card": next((one for one in items if one["id"] == found["run"]), None),
        "waiting": [one for one in items if one["id"] != found["run"]],
        "dropped": [one for one in items if one["kind"] == "approval"],
        "is_refresh": is_htmx(request),
        "assignees": api.list_rows("inbox.assignees") if items and api.may("inbox.assign") else [],
        "may_reply": is_with_person and is_free,
        "may_take_over": is_free and not is_with_person and (found["thread"] or found["status"] not in ENDED),
    }
    template = "runs/conversation_live" if is_htmx(request) else "runs/conversation"
    return render(request, template, status, once=uuid4().hex, **context)
