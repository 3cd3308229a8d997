"""The inbox pages. Each item is a card, and a decision is sent with the revision that its card showed."""

from collections import Counter
from collections.abc import Callable
from typing import Any
from urllib.parse import urlencode, urlsplit

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django_htmx.http import HttpResponseClientRedirect, trigger_client_event

from retinue.console import wording
from retinue.console.cards import build_cards, compute_digest
from retinue.console.client import ApiClient, ApiError
from retinue.console.forms import Form
from retinue.console.pages import HOME, Request, is_htmx, render, signed_in
from retinue.core import jsontext

PAGE_SIZE = 20
MAX_UNFOLDED = 8  # With more cards than this, each card but the first shows only its headline until it is opened.
KINDS = {
    "": "All",
    "approval": "Approvals",
    "question": "Questions",
    "escalation": "Need a person",
    "outcome_unknown": "To check",
    "not_done": "Not done",
}

_INBOX = f"{HOME}/inbox"


@signed_in("GET")
def inbox(request: Request) -> HttpResponse:
    query = {name: request.GET.get(name) for name in ("kind", "mine", "cursor")}
    page = request.api("inbox.list", limit=PAGE_SIZE, **query)
    if query["cursor"] and not page["data"]:  # The last page has been worked through, but earlier pages may not be.
        first = f"{_INBOX}?{urlencode({name: query[name] for name in ('kind', 'mine') if query[name]})}"
        return HttpResponseClientRedirect(first) if is_htmx(request) else redirect(first)
    cards = build_cards(request.api, page["data"])
    state = compute_digest([[card["key"] for card in cards], page["next_cursor"], page["total"]])
    if is_htmx(request) and request.GET.get("state") == state:
        return HttpResponse(status=204)
    context = {"cards": cards, "state": state, "page": page, "kinds": KINDS.items(), **query}
    context["is_folded"] = len(cards) > MAX_UNFOLDED
    return render(request, "inbox/cards" if is_htmx(request) else "inbox/page", **context)


@signed_in("GET")
def item(request: Request, id: str) -> HttpResponse:
    """Show one inbox item. Notices link to this page."""
    api = request.api
    if items := api.list_rows("inbox.list", ids=id):
        return render(request, "inbox/item", card=build_cards(api, items, run=items[0]["run"])[0])
    resource = {"apr": "approvals", "call": "tool_calls"}.get(id.partition("_")[0])
    found = api(f"{resource}.get", id=id) if resource else {"run": api("runs.get", id=id)["id"]}
    if found.get("superseded_by"):
        messages.info(request, "That request was replaced by this one.")
        return redirect(f"{_INBOX}/{found['superseded_by']}")
    messages.info(request, f"That is no longer waiting. {found.get('outcome', '')}")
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
        results = request.api("approvals.bulk", body)["results"]
        statuses, errors = Counter(one["status"] for one in results), [one["error"] for one in results if one["error"]]
        counts = {
            "approved": statuses["approved"],
            "counted, but still waiting for another reviewer": statuses["pending"],
            "not approved": len(errors),
        }
        summary = " ".join(f"{count} {what}." for what, count in counts.items() if count)
        if errors:
            raise ApiError(409, [{"code": "partly", "detail": f"{summary} {wording.describe_error_item(errors[0])}"}])
        return summary

    return _act_and_respond(request, confirm)


@signed_in("GET", "POST")
def edit(request: Request, id: str) -> HttpResponse:
    approval = request.api("approvals.get", id=id)
    if not (
        cards := build_cards(request.api, request.api.list_rows("inbox.list", ids=approval["id"], kind="approval"))
    ):
        messages.error(request, wording.describe_error_item({"code": "not_pending"}))
        return redirect(f"{_INBOX}/{approval['id']}")
    form = Form(approval["input_schema"], approval["arguments"], exclude=tuple(approval["bound"]))
    if request.method == "POST":
        bound = {name: value for name, value in approval["arguments"].items() if name in approval["bound"]}
        body: dict[str, Any] = {"arguments": form.read(request) | bound, **_read_vote(request.POST)}
        if body["if_revision"] != cards[0]["approval"]["revision"]:  # Report this even if a field is wrong too.
            form.errors.append("This has changed since you read it. Read it again before you decide.")
        if jsontext.clean(body["arguments"]) != body["arguments"]:
            form.errors.append("A field holds a character that an edit cannot keep. Take it out, or reject the action.")
        try:
            if form.is_valid:
                decided = request.api("approvals.approve", body, id=id)
                messages.success(request, _describe_vote(decided))
                return redirect(_INBOX)
        except ApiError as error:
            form.errors.append(wording.describe_error(error))
    return render(request, "inbox/edit", 200 if form.is_valid else 400, card=cards[0], form=form)


def _act_and_respond(request: Request, act: Callable[[], str], next_url: str = _INBOX) -> HttpResponse:
    """Act, and say what came of it. With htmx a failure replaces only the notices, so what was typed stays."""
    try:
        messages.success(request, act())
        if is_htmx(request) and urlsplit(request.headers.get("HX-Current-URL", _INBOX)).path != _INBOX:
            return HttpResponseClientRedirect(_INBOX)
        next_url = _INBOX
    except ApiError as error:
        messages.error(request, wording.describe_error(error))
    if is_htmx(request):
        return trigger_client_event(render(request, "parts/notices"), "refresh")
    return redirect(next_url)


def _describe_vote(approval: dict[str, Any]) -> str:
    if approval["status"] == "approved":
        return "Approved. The result will appear under My decisions."
    if approval["status"] == "pending":
        return "Your approval is counted. Nothing is sent until another reviewer approves too."
    dropped = " The earlier approvals no longer count." if len(approval["decisions"]) > 1 else ""
    return f"Your edit is saved, but nothing is sent yet: it has to be approved on a new card.{dropped}"


def _read_vote(posted: Any) -> dict[str, str]:
    return {"if_revision": posted.get("revision") or "unseen", **_read_texts(posted, "note")}


def _read_reply(posted: Any, name: str) -> dict[str, str]:
    return {"if_waiting_since": posted.get("since", ""), **_read_texts(posted, name)}


def _read_texts(posted: Any, *names: str) -> dict[str, str]:
    return {name: posted[name].replace("\r\n", "\n") for name in names if posted.get(name, "").strip()}


def _approve(api: ApiClient, id: str, posted: Any) -> str:
    return _describe_vote(api("approvals.approve", _read_vote(posted), id=id))


def _withdraw(api: ApiClient, id: str, posted: Any) -> str:
    api("approvals.withdraw", {}, id=id)
    return "Your approval is withdrawn. You can decide again."


def _acknowledge(api: ApiClient, id: str, posted: Any) -> str:
    api("approvals.acknowledge", {}, id=id)
    return "It has left your inbox, and stays under My decisions."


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
    call = api("tool_calls.resolve", {"happened": posted.get("happened"), **_read_texts(posted, "result")}, id=id)
    run = api("runs.get", id=call["run"])
    if run["ended_at"]:
        return "Recorded. The run had already ended, so nothing more happens."
    return (
        "Recorded. The run still needs a person." if run["status"] == "needs_human" else "Recorded. The agent is told."
    )


def _resume(api: ApiClient, id: str, posted: Any) -> str:
    api("runs.resume", _read_reply(posted, "note"), id=id)
    return "Resumed."


def _close(api: ApiClient, id: str, posted: Any) -> str:
    api("inbox.close", _read_reply(posted, "note"), id=id)
    return "Closed. The run has ended."


_VERBS = {
    act.__name__[1:]: act
    for act in (_approve, _withdraw, _acknowledge, _reject, _claim, _release, _reply, _resolve, _resume, _close)
}
