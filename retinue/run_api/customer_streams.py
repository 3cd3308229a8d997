"""What an end customer's browser receives: the agent's answers and questions, people's replies, and statuses."""

import math
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing
from dataclasses import asdict, dataclass, field
from time import time
from typing import Any

from retinue.connections import links
from retinue.core.actors import Actor
from retinue.run_api import answers, conversations
from retinue.run_api.streams import PAGE_SIZE, RunStream, format_frame
from retinue.runs.models import Run, RunStatus

# The other events that a customer sees, each with the fields that are shown.
_SHOWN: dict[str, list[str]] = {
    "conversation.replied": ["text"],
    **{f"conversation.{change}": [] for change in ("taken_over", "handed_back", "closed")},
}
_STATUS_AFTER = {
    **{f"run.{status}": status for status in RunStatus.values},
    **dict.fromkeys(["run.created", "run.resumed"], RunStatus.QUEUED.value),
    **dict.fromkeys(["run.started", "run.continued"], RunStatus.RUNNING.value),
}


@dataclass(frozen=True)
class CustomerStream(RunStream):
    until: float
    opened_at_sequence: float  # Answers after this event are live, and earlier ones are a replay.

    async def stream_frames(self, after: int) -> AsyncGenerator[bytes]:
        async with aclosing(self.events(after)) as frames:
            async for frame in frames:
                if time() >= self.until:
                    return
                if frame:
                    yield frame

    def format_position(self, sequence: int) -> str:
        return str(sequence)

    def format_live_text(self, text: dict[str, Any]) -> bytes:
        """Send nothing, because only the end of a reply shows whether its text is an answer or a call's rationale."""
        return b""

    def format_event(self, event: dict[str, Any]) -> bytes:
        kind, data, shown = event["type"], event["data"] or {}, []
        if answer := event["answer"]:
            if event["sequence"] > self.opened_at_sequence:
                shown.append(("model.delta", asdict(answer)))
            shown.append(("model.replied", asdict(answer)))
        if status := _STATUS_AFTER.get(kind):
            question = {"question": data["question"]} if "question" in data else {}
            shown.append((kind, {"status": status, **question, **event["to_connect"]}))
        if kind in _SHOWN and event["data"] is not None:
            shown.append((kind, {name: data[name] for name in _SHOWN[kind]}))
        position = self.format_position(event["sequence"])
        # Only the last frame has the id, so a client that is cut off between them gets them all again.
        return b"".join(
            format_frame({"type": name, "run": self.run_id, "data": body}, position if n == len(shown) else None)
            for n, (name, body) in enumerate(shown, 1)
        )

    def _read_events(self, after: int) -> tuple[str, list[Any]]:
        status, events = super()._read_events(after)
        return status, [
            event | {"answer": answers.find_answer(self.run_id, event), "to_connect": _list_links(event, status)}
            for event in events
        ]


def _list_links(event: dict[str, Any], status: str) -> dict[str, Any]:
    """Return the accounts that an event asks the customer to connect. A replay has them only while the run waits."""
    if event["type"] != "run.waiting_for_connection":
        return {}
    is_waiting = status == RunStatus.WAITING_FOR_CONNECTION and event["data"]
    waits = links.add_urls(event["data"]["waiting_on"]) if is_waiting else []
    return {"connections": [{"app_name": one["app_name"], "url": one["url"]} for one in waits if "url" in one]}


@dataclass(frozen=True)
class _PartOfThread(CustomerStream):
    """One run's part of a thread's stream. It ends when the next run has begun, and not when this run ends."""

    thread: str
    followers: list[str] = field(default_factory=list)  # Gets the next run's id once this run's events are all read.

    def format_position(self, sequence: int) -> str:
        return conversations.format_position(self.run_id, sequence)

    def _read_events(self, after: int) -> tuple[str, list[Any]]:
        # The next run is read first, since nothing more is said in this run once there is one.
        in_thread = Run.objects.filter(thread=self.thread)
        following = list(in_thread.filter(follows_id=self.run_id).values_list("id", flat=True))
        is_erased = not in_thread.filter(pk=self.run_id).exists()
        _, events = super()._read_events(after)
        if len(events) < PAGE_SIZE:
            self.followers.extend(following)
        return RunStatus.COMPLETED if following or is_erased else RunStatus.RUNNING, events


async def stream_thread(
    tenant_id: str, thread: str, issuer: Actor, until: float, *, run_id: str, after: int
) -> AsyncIterator[bytes]:
    """Yield the thread's frames, starting after an event of one of its runs."""
    waiting = [run_id]
    while waiting and time() < until:
        part = _PartOfThread(tenant_id, waiting[0], issuer, until, math.inf, thread)
        async with aclosing(part.stream_frames(after)) as frames:
            async for frame in frames:
                yield frame
        waiting, after = part.followers, 0
