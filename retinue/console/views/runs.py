"""The pages that list runs, follow a run live, and act on a run."""

from collections.abc import AsyncIterator
from decimal import Decimal
from typing import Any
from urllib.parse import urlencode
from uuid import uuid4

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect

from retinue.console import timeline, wording
from retinue.console.client import ApiError
from retinue.console.pages import HOME, Request, is_htmx, render, signed_in
from retinue.run_api.streams import EVENT_STREAM, make_stream_response
from retinue.runs.models import ACTIVE, CallStatus, RunStatus

_FILTERS = ("q", "status", "agent", "thread", "session", "kind", "root", "rollout", "trigger", "batch", "cursor")


@signed_in("GET")
def runs(request: Request) -> HttpResponse:
    query = {name: request.GET.get(name) for name in _FILTERS}
    return render(request, "runs/list", page=request.api("runs.list", limit=30, **query), statuses=RunStatus.values)


@signed_in("GET")
def run(request: Request, id: str) -> HttpResponse:
    """Show a run. With `at`, show the page that has that call or message, and unfold it."""
    at = request.GET.get("at")
    if at and "cursor" not in request.GET and (cursor := timeline.find_cursor(request.api, id, at)):
        return redirect(f"{request.path}?{urlencode({'at': at, 'cursor': cursor})}")  # A browser keeps the fragment.
    return _render_run(request, id)


@signed_in("GET")
def file(request: Request, id: str) -> HttpResponseBase:
    """Download a file from the run's own workspace."""
    workspace = request.api("runs.get", id=id)["workspace"]
    return request.api.send("files.download", {"id": workspace, "path": request.GET.get("path", "")})


@signed_in("GET")
def stream(request: Request, id: str) -> HttpResponseBase:
    after = request.headers.get("Last-Event-ID") or request.GET.get("after", "0")
    headers = {"Accept": EVENT_STREAM, "Last-Event-ID": after}
    response: Any = request.api.send("runs.events", {"id": id}, headers=headers)

    async def strip_event_names() -> AsyncIterator[bytes]:
        """Remove each event's name, because a browser receives a named event only if it listens for that name."""
        async for frame in response.streaming_content:
            yield b"\n".join(line for line in frame.split(b"\n") if not line.startswith(b"event: "))

    return make_stream_response(strip_event_names())


@signed_in("POST")
def send_message(request: Request, id: str) -> HttpResponse:
    """Send a message to a run. If the run has ended, continue the conversation in a new run."""
    api, text, key = request.api, request.POST.get("input", "").replace("\r\n", "\n"), request.POST.get("once")
    found = api("runs.get", id=id)
    if found["status"] == RunStatus.NEEDS_HUMAN and "interrupt" in request.POST:
        messages.error(request, "Nothing was sent. This run has stopped, so to drop its actions, cancel it.")
        return _render_run(request, id, 409, unsent=text)
    try:
        if found["status"] == RunStatus.NEEDS_HUMAN:
            found = api("runs.resume", {"note": text}, id=id, idempotency_key=key)
        elif not found["ended_at"]:
            message = {"input": text, "interrupt": "interrupt" in request.POST}
            found = api("runs.send_message", message, id=id, idempotency_key=key)
        elif found["thread"]:
            kept = {name: found[name] for name in ("agent", "thread", "metadata", "on_behalf_of") if found[name]}
            found = api("runs.create", {"input": text, **kept}, idempotency_key=key)
        else:
            found = api("runs.fork", {"step": found["usage"]["steps"], "input": text}, id=id, idempotency_key=key)
    except ApiError as error:
        messages.error(request, wording.describe_error(error))
        return _render_run(request, id, error.status, unsent=text)
    return redirect(f"{HOME}/runs/{found['id']}#say")


@signed_in("GET")
def undo(request: Request, id: str) -> HttpResponse:
    return render(request, "runs/undo", run=request.api("runs.get", id=id), plan=request.api("runs.undo_plan", id=id))


@signed_in("GET", "POST")
def capture(request: Request, id: str) -> HttpResponse:
    """Choose or add the set in which to save a run as an eval case."""
    found, error = request.api("runs.get", id=id), None
    if request.method == "POST":
        try:
            added = request.api("eval_sets.create", {"name": request.POST.get("name", ""), "agent": found["agent"]})
            return redirect(
                f"{HOME}/do/eval_sets.capture?id={added['id']}&run={id}&back={HOME}/eval-sets/{added['id']}"
            )
        except ApiError as refusal:
            error = wording.describe_error(refusal)
    sets = request.api.list_rows("eval_sets.list")
    return render(request, "runs/capture", 400 if error else 200, run=found, sets=sets, error=error)


def _render_run(request: Request, id: str, status: int = 200, **context: Any) -> HttpResponse:
    # Read the run before its timeline, so that an ended run's timeline is complete. A live run's page refreshes.
    context |= {"run": request.api("runs.get", id=id), "phases": request.api("runs.phases", id=id)["phases"]}
    context |= timeline.build_timeline(request.api, id, request.GET.get("cursor"))
    context |= _choose_offers(context["run"], context["call_statuses"])
    if eval_run := context["run"]["eval_run"]:
        context["trial"] = next(iter(request.api.list_rows("eval_runs.trials", id=eval_run, run=id)), None)
    context["cost"] = sum(Decimal(phase["cost_usd"] or 0) for phase in context["phases"])
    return render(request, "runs/live" if is_htmx(request) else "runs/page", status, once=uuid4().hex, **context)


def _choose_offers(run: dict[str, Any], call_statuses: set[str]) -> dict[str, Any]:
    """Say what the page offers, so that it shows no button which the API would refuse."""
    is_kept = run["kind"] == "agent" and not run["erased_at"]
    is_conversation = is_kept and not (run["parent_run"] or run["eval_run"])
    is_between_steps = run["ended_at"] or run["status"] in (RunStatus.WAITING_FOR_INPUT, RunStatus.NEEDS_HUMAN)
    last_whole_step = max(run["usage"]["steps"] - (not is_between_steps), 0)
    is_waiting = run["status"] in ACTIVE or CallStatus.WAITING_FOR_APPROVAL in call_statuses
    return {
        "is_conversation": is_conversation,
        "fork_step": last_whole_step if is_conversation and CallStatus.OUTCOME_UNKNOWN not in call_statuses else None,
        "can_capture": is_kept and not (run["follows"] or is_waiting),
        "is_settling": CallStatus.EXECUTING in call_statuses,
    }
