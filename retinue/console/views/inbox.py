"""What waits for a person. A decision carries the revision that its card showed."""

import hashlib
from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.utils.text import Truncator
from django_htmx.http import trigger_client_event

from retinue.console import wording
from retinue.console.client import Api, Refused
from retinue.console.forms import Form
from retinue.console.pages import HOME, Request, is_htmx, render, signed_in
from retinue.core import jsontext

PAGE = 20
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
    page = request.api("inbox.list", limit=PAGE, **query)
    cards = _cards_for(request.api, page["data"])
    state = _digest([[card["key"] for card in cards], page["next_cursor"]])
    if is_htmx(request) and request.GET.get("state") == state:
        return HttpResponse(status=204)
    context = {"cards": cards, "state": state, "next_cursor": page["next_cursor"], "kinds": KINDS.items(), **query}
    return render(request, "inbox/cards" if is_htmx(request) else "inbox/page", **context)


@signed_in("GET")
def item(request: Request, id: str) -> HttpResponse:
    """Where a notice leads."""
    api = request.api
    if cards := _cards_for(api, api.rows("inbox.list", ids=id)):
        return render(request, "inbox/item", card=cards[0])
    thing = {"apr": "approvals", "call": "tool_calls"}.get(id.partition("_")[0])
    found = api(f"{thing}.get", id=id) if thing else {"run": api("runs.get", id=id)["id"]}
    if found.get("superseded_by"):
        messages.info(request, "That request was replaced by this one.")
        return redirect(f"{_INBOX}/{found['superseded_by']}")
    messages.info(request, "That no longer waits for anyone. This is its run.")
    return redirect(f"{HOME}/runs/{found['run']}")


@signed_in("POST")
def decide(request: Request, id: str, verb: str) -> HttpResponse:
    if verb not in _VERBS:
        raise Http404
    return _answer(request, lambda: _VERBS[verb](request.api, id, request.POST), f"{_INBOX}/{id}")


@signed_in("POST")
def confirm_many(request: Request) -> HttpResponse:
    def confirm() -> str:
        if not (seen := dict(one.partition(" ")[::2] for one in request.POST.getlist("selected"))):
            return "Nothing was selected."
        body = {"approvals": list(seen), "decision": "approve", "if_revisions": seen}
        errors = [one["error"] for one in request.api("approvals.bulk", body)["results"] if one["error"]]
        if errors:
            detail = f"{len(seen) - len(errors)} confirmed, and {len(errors)} not. {wording.of_obstacle(errors[0])}"
            raise Refused(409, [{"code": "partly", "detail": detail}])
        return f"{len(seen)} confirmed."

    return _answer(request, confirm)


@signed_in("GET", "POST")
def edit(request: Request, id: str) -> HttpResponse:
    approval = request.api("approvals.get", id=id)
    if not (cards := _cards_for(request.api, request.api.rows("inbox.list", ids=approval["id"]))):
        messages.error(request, wording.of_obstacle({"code": "not_pending"}))
        return redirect(f"{_INBOX}/{approval['id']}")
    form = Form(approval["input_schema"], approval["arguments"], leave_out=tuple(approval["bound"]))
    if request.method == "POST":
        bound = {name: value for name, value in approval["arguments"].items() if name in approval["bound"]}
        body: dict[str, Any] = {"arguments": form.values(request) | bound, **_vote_in(request.POST)}
        if body["if_revision"] != cards[0]["approval"]["revision"]:  # Said even if a field is wrong too.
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
        except Refused as refusal:
            form.errors.append(wording.of_refusal(refusal))
    return render(request, "inbox/edit", 200 if form.is_valid else 400, card=cards[0], form=form)


def _cards_for(api: Api, items: list[Any]) -> list[Any]:
    approvals = api.by_id("approvals.list", [one["id"] for one in items if one["kind"] == "approval"])
    calls = api.by_id("tool_calls.list", [one["id"] for one in items if one["kind"] == "outcome_unknown"])
    cards = [one | {"approval": approvals.get(one["id"]), "call": calls.get(one["id"])} for one in items]
    return [card | {"key": f"{card['id']}-{_digest(card)}", "headline": _headline_of(card)} for card in cards]


def _headline_of(card: dict[str, Any]) -> str:
    """A tool with no `describe` has its call as a summary, which the fields below say better."""
    tool = (card["approval"] or card["call"] or {}).get("tool_name")
    is_code = tool and card["summary"].startswith(f"{tool}(")
    return wording.plain_label_of(str(tool)) if is_code else Truncator(card["summary"]).chars(MAX_HEADLINE)


def _digest(value: Any) -> str:
    return hashlib.sha256(jsontext.encode(value)).hexdigest()[:12]


def _answer(request: Request, act: Callable[[], str], onward: str = _INBOX) -> HttpResponse:
    try:
        messages.success(request, act())
        onward = _INBOX
    except Refused as refusal:
        messages.error(request, wording.of_refusal(refusal))
    if is_htmx(request):
        return trigger_client_event(render(request, "parts/notices"), "refresh")
    return redirect(onward)


def _vote_in(given: Any) -> dict[str, str]:
    return {"if_revision": given.get("revision") or "unseen", **_words_in(given, "note")}


def _as_seen(given: Any, name: str) -> dict[str, str]:
    return {"if_waiting_since": given.get("since", ""), **_words_in(given, name)}


def _words_in(given: Any, *names: str) -> dict[str, str]:
    return {name: given[name].replace("\r\n", "\n") for name in names if given.get(name, "").strip()}


def _approve(api: Api, id: str, given: Any) -> str:
    return _OUTCOMES[api("approvals.approve", _vote_in(given), id=id)["status"]]


def _reject(api: Api, id: str, given: Any) -> str:
    api("approvals.reject", {"stop_run": "stop_run" in given, **_words_in(given, "reason")}, id=id)
    return "Rejected. It will not be sent."


def _claim(api: Api, id: str, given: Any) -> str:
    api("approvals.claim", {}, id=id)
    return "It is yours for 30 minutes."


def _release(api: Api, id: str, given: Any) -> str:
    api("approvals.release", {}, id=id)
    return "Released."


def _reply(api: Api, id: str, given: Any) -> str:
    api("runs.send_message", _as_seen(given, "input"), id=id)
    return "Answered."


def _resolve(api: Api, id: str, given: Any) -> str:
    api("tool_calls.resolve", {"happened": given.get("happened"), **_words_in(given, "result")}, id=id)
    return "Recorded. The run goes on."


def _resume(api: Api, id: str, given: Any) -> str:
    api("runs.resume", _as_seen(given, "note"), id=id)
    return "Resumed."


def _close(api: Api, id: str, given: Any) -> str:
    api("inbox.close", _as_seen(given, "note"), id=id)
    return "Closed. The run has ended."


_VERBS = {act.__name__[1:]: act for act in (_approve, _reject, _claim, _release, _reply, _resolve, _resume, _close)}
