"""The inbox pages. Each item is a card, and a decision is sent with the revision that its card showed."""

import hashlib
from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.utils.text import Truncator
from django_htmx.http import trigger_client_event

from retinue.console import wording
from retinue.console.client import ApiClient, ApiError
from retinue.console.forms import Form
from retinue.console.pages import HOME, Request, is_htmx, render, signed_in
from retinue.core import jsontext

PAGE_SIZE = 20
MAX_HEADLINE = 160
KINDS = {
    "": "All",
    "approval": "Approvals",
    "question": "Questions",
    "escalation": "Stopped",
    "outcome_unknown": "Unknown",
}

_INBOX = f"{HOME}/inbox"
_OUTCOMES = {
    "approved": "Approved.",
    "pending": "Your approval is counted. It waits for someone else.",
    "superseded": "Your edit needs another look, and has a new card.",
}


@signed_in("GET")
def inbox(request: Request) -> HttpResponse:
    query = {name: request.GET.get(name) for name in ("kind", "mine", "cursor")}
    page = request.api("inbox.list", limit=PAGE_SIZE, **query)
    cards = _build_cards(request.api, page["data"])
    state = _compute_digest([[card["key"] for card in cards], page["next_cursor"]])
    if is_htmx(request) and request.GET.get("state") == state:
        return HttpResponse(status=204)
    context = {"cards": cards, "state": state, "next_cursor": page["next_cursor"], "kinds": KINDS.items(), **query}
    return render(request, "inbox/cards" if is_htmx(request) else "inbox/page", **context)


@signed_in("GET")
def item(request: Request, id: str) -> HttpResponse:
    """Show one inbox item. Notices link to this page."""
    api = request.api
    if cards := _build_cards(api, api.list_rows("inbox.list", ids=id)):
        return render(request, "inbox/item", card=cards[0])
    resource = {"apr": "approvals", "call": "tool_calls"}.get(id.partition("_")[0])
    found = api(f"{resource}.get", id=id) if resource else {"run": api("runs.get", id=id)["id"]}
    if found.get("superseded_by"):
        messages.info(request, "That request was replaced by this one.")
        return redirect(f"{_INBOX}/{found['superseded_by']}")
    messages.info(request, "That item is no longer waiting. This is its run.")
    return redirect(f"{HOME}/runs/{found['run']}")


@signed_in("POST")
def decide(request: Request, id: str, verb: str) -> HttpResponse:
    if verb not in _VERBS:
        raise Http404
    return _act_and_respond(request, lambda: _VERBS[verb](request.api, id, request.POST), f"{_INBOX}/{id}")


@signed_in("POST")
def confirm_many(request: Request) -> HttpResponse:
    def confirm() -> str:
        if not (seen := dict(one.partition(" ")[::2] for one in request.POST.getlist("selected"))):
            return "Nothing was selected."
        body = {"approvals": list(seen), "decision": "approve", "if_revisions": seen}
        errors = [one["error"] for one in request.api("approvals.bulk", body)["results"] if one["error"]]
        if errors:
            detail = (
                f"{len(seen) - len(errors)} confirmed, and {len(errors)} not. {wording.describe_error_item(errors[0])}"
            )
            raise ApiError(409, [{"code": "partly", "detail": detail}])
        return f"{len(seen)} confirmed."

    return _act_and_respond(request, confirm)


@signed_in("GET", "POST")
def edit(request: Request, id: str) -> HttpResponse:
    approval = request.api("approvals.get", id=id)
    if not (cards := _build_cards(request.api, request.api.list_rows("inbox.list", ids=approval["id"]))):
        messages.error(request, wording.describe_error_item({"code": "not_pending"}))
        return redirect(f"{_INBOX}/{approval['id']}")
    form = Form(approval["input_schema"], approval["arguments"], exclude=tuple(approval["bound"]))
    if request.method == "POST":
        bound = {name: value for name, value in approval["arguments"].items() if name in approval["bound"]}
        body: dict[str, Any] = {"arguments": form.read(request) | bound, **_read_vote(request.POST)}
        if body["if_revision"] != cards[0]["approval"]["revision"]:  # Report this even if a field is wrong too.
            form.errors.append("This has changed since you read it. Read it again before you decide.")
        if jsontext.clean(body["arguments"]) != body["arguments"]:
            form.errors.append(
                "An argument holds a character that an edit cannot keep. Take it out, or reject the call."
            )
        try:
            if form.is_valid:
                decided = request.api("approvals.approve", body, id=id)
                messages.success(request, _OUTCOMES[decided["status"]])
                return redirect(_INBOX)
        except ApiError as error:
            form.errors.append(wording.describe_error(error))
    return render(request, "inbox/edit", 200 if form.is_valid else 400, card=cards[0], form=form)


def _build_cards(api: ApiClient, items: list[Any]) -> list[Any]:
    approvals = api.fetch_by_id("approvals.list", [one["id"] for one in items if one["kind"] == "approval"])
    calls = api.fetch_by_id("tool_calls.list", [one["id"] for one in items if one["kind"] == "outcome_unknown"])
    cards = [one | {"approval": approvals.get(one["id"]), "call": calls.get(one["id"])} for one in items]
    return [card | {"key": f"{card['id']}-{_compute_digest(card)}", "headline": _make_headline(card)} for card in cards]


def _make_headline(card: dict[str, Any]) -> str:
    """Return a card's title: its summary, or the tool's name if the summary is only the raw call."""
    tool = (card["approval"] or card["call"] or {}).get("tool_name")
    is_code = tool and card["summary"].startswith(f"{tool}(")
    return wording.format_plain_label(str(tool)) if is_code else Truncator(card["summary"]).chars(MAX_HEADLINE)


def _compute_digest(value: Any) -> str:
    return hashlib.sha256(jsontext.encode(value)).hexdigest()[:12]


def _act_and_respond(request: Request, act: Callable[[], str], next_url: str = _INBOX) -> HttpResponse:
    try:
        messages.success(request, act())
        next_url = _INBOX
    except ApiError as error:
        messages.error(request, wording.describe_error(error))
    if is_htmx(request):
        return trigger_client_event(render(request, "parts/notices"), "refresh")
    return redirect(next_url)


def _read_vote(posted: Any) -> dict[str, str]:
    return {"if_revision": posted.get("revision") or "unseen", **_read_texts(posted, "note")}


def _read_reply(posted: Any, name: str) -> dict[str, str]:
    return {"if_waiting_since": posted.get("since", ""), **_read_texts(posted, name)}


def _read_texts(posted: Any, *names: str) -> dict[str, str]:
    return {name: posted[name].replace("\r\n", "\n") for name in names if posted.get(name, "").strip()}


def _approve(api: ApiClient, id: str, posted: Any) -> str:
    return _OUTCOMES[api("approvals.approve", _read_vote(posted), id=id)["status"]]


def _reject(api: ApiClient, id: str, posted: Any) -> str:
    api("approvals.reject", {"stop_run": "stop_run" in posted, **_read_texts(posted, "reason")}, id=id)
    return "Rejected. It will not be sent."


def _claim(api: ApiClient, id: str, posted: Any) -> str:
    api("approvals.claim", {}, id=id)
    return "Claimed. It is yours for 30 minutes."


def _release(api: ApiClient, id: str, posted: Any) -> str:
    api("approvals.release", {}, id=id)
    return "Released."


def _reply(api: ApiClient, id: str, posted: Any) -> str:
    api("runs.send_message", _read_reply(posted, "input"), id=id)
    return "Answered."


def _resolve(api: ApiClient, id: str, posted: Any) -> str:
    api("tool_calls.resolve", {"happened": posted.get("happened"), **_read_texts(posted, "result")}, id=id)
    return "Recorded. The run continues."


def _resume(api: ApiClient, id: str, posted: Any) -> str:
    api("runs.resume", _read_reply(posted, "note"), id=id)
    return "Resumed."


def _close(api: ApiClient, id: str, posted: Any) -> str:
    api("inbox.close", _read_reply(posted, "note"), id=id)
    return "Closed. The run has ended."


_VERBS = {act.__name__[1:]: act for act in (_approve, _reject, _claim, _release, _reply, _resolve, _resume, _close)}
