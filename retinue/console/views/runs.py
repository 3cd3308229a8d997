from collections.abc import AsyncIterator
from decimal import Decimal
from typing import Any
from uuid import uuid4

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect

from retinue.console import timeline, wording
from retinue.console.client import Refused
from retinue.console.pages import HOME, Request, is_htmx, render, signed_in
from retinue.run_api.streams import EVENT_STREAM, stream_of
from retinue.runs.models import RunStatus

_FILTERS = ("status", "agent", "thread", "root", "rollout", "cursor")


@signed_in("GET")
def runs(request: Request) -> HttpResponse:
    query = {name: request.GET.get(name) for name in _FILTERS}
    return render(request, "runs/list", page=request.api("runs.list", limit=30, **query), statuses=RunStatus.values)


@signed_in("GET")
def run(request: Request, id: str) -> HttpResponse:
    return _run_page(request, id)


@signed_in("GET")
def stream(request: Request, id: str) -> HttpResponseBase:
    after = request.headers.get("Last-Event-ID") or request.GET.get("after", "0")
    response: Any = request.api.send(
        "runs.events", {"id": id}, headers={"Accept": EVENT_STREAM, "Last-Event-ID": after}
    )

    async def unnamed() -> AsyncIterator[bytes]:
        """A browser hears a named event only if it has asked for that name."""
        async for frame in response.streaming_content:
            yield b"\n".join(line for line in frame.split(b"\n") if not line.startswith(b"event: "))

    return stream_of(unnamed())


@signed_in("POST")
def say(request: Request, id: str) -> HttpResponse:
    """To a live run it is a message. After the end, it goes on in a new run."""
    api, text, once = request.api, request.POST.get("input", "").replace("\r\n", "\n"), request.POST.get("once")
    found = api("runs.get", id=id)
    if found["status"] == RunStatus.NEEDS_HUMAN and "interrupt" in request.POST:
        messages.error(request, "Nothing was sent. This run has stopped, so to drop its calls, cancel it.")
        return _run_page(request, id, 409, unsent=text)
    try:
        if found["status"] == RunStatus.NEEDS_HUMAN:
            found = api("runs.resume", {"note": text}, id=id, once=once)
        elif not found["ended_at"]:
            found = api(
                "runs.send_message", {"input": text, "interrupt": "interrupt" in request.POST}, id=id, once=once
            )
        elif found["thread"]:
            kept = {name: found[name] for name in ("agent", "thread", "metadata", "on_behalf_of") if found[name]}
            found = api("runs.create", {"input": text, **kept}, once=once)
        else:
            found = api("runs.fork", {"step": found["usage"]["steps"], "input": text}, id=id, once=once)
    except Refused as refusal:
        messages.error(request, wording.of_refusal(refusal))
        return _run_page(request, id, refusal.status, unsent=text)
    return redirect(f"{HOME}/runs/{found['id']}#say")


@signed_in("GET")
def undo(request: Request, id: str) -> HttpResponse:
    return render(request, "runs/undo", run=request.api("runs.get", id=id), plan=request.api("runs.undo_plan", id=id))


@signed_in("GET")
def capture(request: Request, id: str) -> HttpResponse:
    return render(request, "runs/capture", run=request.api("runs.get", id=id), sets=request.api.rows("eval_sets.list"))


def _run_page(request: Request, id: str, status: int = 200, **context: Any) -> HttpResponse:
    # The run first. If it has ended, the timeline is whole. If not, the page follows it and is fetched again.
    context |= {"run": request.api("runs.get", id=id), "phases": request.api("runs.phases", id=id)["phases"]}
    context |= timeline.stretch_of(request.api, id, request.GET.get("cursor"))
    context["cost"] = sum(Decimal(phase["cost_usd"] or 0) for phase in context["phases"])
    return render(request, "runs/live" if is_htmx(request) else "runs/page", status, once=uuid4().hex, **context)
