"""Builds a run's timeline: a page of its events, joined with the calls, reasoning and scores that they refer to."""

import hashlib
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from retinue.console.client import ApiClient
from retinue.console.names import fetch_names
from retinue.console.wording import format_label
from retinue.core import jsontext
from retinue.engine.lifecycle import HANDLED
from retinue.run_api.origin_wording import INPUT
from retinue.runs.models import TAKEN_OVER

Entry = dict[str, Any]

PAGE_SIZE = 200

# For each type of event, its label and the field that holds the detail.
_MILESTONES = {
    "run.recovered": ("Retinue recovered this run after a server fault", None),
    "run.needs_human": ("Stopped for a person", "stop_detail"),
    "run.failed": ("Failed", "stop_detail"),
    "run.erased": ("Its content was erased", None),
    "model.failed": ("The model did not answer", "error"),
    "question.expired": ("Nobody answered in time", None),
    "segment.started": ("The agent went on from a shorter copy of the conversation", "hand_off"),
    "stage.entered": ("Stage", "stage"),
}
# The same for what people do. The label is followed by the person's name.
_ACTS = {
    "run.resumed": ("Resumed", "note"),
    "run.cancelled": ("Cancelled", "stop_detail"),
    "run.forked": ("Copied into a new run", None),
    "conversation.taken_over": ("Taken over", None),
    "conversation.noted": ("A note was left for the agent", "text"),
    "conversation.handed_back": ("Handed back", None),
    "tool_call.edited": ("The action was edited", None),
    "tool_call.handled": ("Closed without finding out what happened", "note"),
}
_PAUSED = {
    "tenant": "Everything is paused.",
    "agent": "The agent is paused.",
    "tool": "A tool that it needs is paused.",
}
_SWITCHES = {
    "failing": "The provider kept failing.",
    "rate_limited": "The provider asked for a long wait.",
    "unusable": "The provider could not be used.",
    "resumed": "A resumed run returns to its agent's own provider.",
}


def build_timeline(api: ApiClient, run_id: str, cursor: str | None) -> dict[str, Any]:
    """Return the latest events, or those before `cursor`. The number of requests does not grow with the run."""
    page = api("runs.events", id=run_id, order="newest", limit=PAGE_SIZE, cursor=cursor)
    events = [event | {"data": event["data"] or {}} for event in reversed(page["data"])]
    entries = list(_EntryBuilder(api, run_id, events).list_entries())
    for entry in entries:
        entry["key"] = f"e{hashlib.sha256(jsontext.encode(entry)).hexdigest()[:16]}"
    groups = groupby(entries, key=lambda entry: bool(entry.get("is_minor")))
    return {
        "groups": [{"is_minor": is_minor, "entries": list(some)} for is_minor, some in groups],
        "call_statuses": {entry["call"]["status"] for entry in entries if entry["kind"] == "call"},
        "pause": next((_explain_pause(one["data"]) for one in reversed(events) if one["type"] == "run.paused"), None),
        "earlier": page["next_cursor"],
        "sequence": events[-1]["sequence"] if events else 0,
    }


def find_cursor(api: ApiClient, run_id: str, anchor: str) -> int | None:
    """Return the cursor of a page that shows a call, a message or the request, or None if the latest page does."""
    found = api.list_rows("runs.events", id=run_id, limit=1, about=None if anchor == INPUT else anchor)
    latest = api.list_rows("runs.events", id=run_id, limit=1, order="newest")
    if not found or latest[0]["sequence"] - found[0]["sequence"] < PAGE_SIZE:
        return None
    return int(found[0]["sequence"]) + PAGE_SIZE // 2


def _explain_pause(data: dict[str, Any]) -> str:
    what = _PAUSED[data["waiting_on"][0]["kind"]] if data else ""
    return f"{what} The reason given: {data['reason']}" if data.get("reason") else what


def _fetch_people(api: ApiClient, events: list[Any]) -> dict[str, str]:
    """Return the names of the members who steered the run. A reviewer may list only their colleagues at the desk."""
    ids = sorted({one["actor"] for one in events if one["actor"].startswith("mem_") and one["type"] != "run.created"})
    if api.may("members.list"):
        return fetch_names(api, ids)
    return {one["id"]: one["name"] for one in api.list_rows("inbox.assignees")} if ids else {}


class _EntryBuilder:
    def __init__(self, api: ApiClient, run_id: str, events: list[Any]) -> None:
        def list_values(kind: str, field: str) -> list[Any]:
            return [event["data"][field] for event in events if event["type"] == kind and field in event["data"]]

        self.events, steps = events, list_values("model.replied", "step")
        self.calls = api.fetch_by_id("runs.tool_calls", list_values("tool_call.requested", "tool_call"), id=run_id)
        approval_ids = [call["approval"] for call in self.calls.values() if call["approval"]]
        self.approvals = api.fetch_by_id("approvals.list", approval_ids)
        self.people = _fetch_people(api, events)
        turns = []
        if steps:
            turns = api.list_rows("runs.transcript", id=run_id, role="assistant", from_step=steps[0], limit=len(steps))
        self.reasoning = {
            turn["step"]: "\n\n".join(block["thinking"] for block in turn["content"] if block["type"] == "thinking")
            for turn in turns
        }
        has_scores = list_values("evaluation.completed", "evaluation")
        scored = api.list_rows("evaluations.list", run=run_id) if has_scores else []
        self.evaluations = {evaluation["id"]: evaluation for evaluation in scored}

    def list_entries(self) -> Iterator[Entry]:
        for event in self.events:
            if entry := self._make_entry(event["type"], event["data"], self.people.get(event["actor"])):
                anchor = INPUT if event["type"] == "run.created" else event["data"].get("message")
                yield entry | {"id": event["id"], "at": event["created_at"], "anchor": anchor}

    def _make_entry(self, kind: str, data: dict[str, Any], person: str | None) -> Entry | None:
        if data.get("stop_reason") == TAKEN_OVER:
            return None  # The take-over has its own entry.
        if kind in _ACTS:
            words, field = _ACTS[kind]
            words = "Closed as handled" if data.get("stop_reason") == HANDLED else words
            mark = {"kind": "mark", "words": words, "by": person}
            return mark | {"detail": data.get(field or ""), "run": data.get("fork")}
        if kind in _MILESTONES:
            words, field = _MILESTONES[kind]
            return {"kind": "mark", "words": words, "detail": data.get(field or "")}
        if not data:  # The event was erased.
            return None
        match kind:
            case "run.created" | "message.received":
                interrupt, files = data.get("interrupt"), data.get("files")
                by = person if kind == "message.received" else None
                return {"kind": "said", "text": data["input"], "interrupt": interrupt, "files": files, "by": by}
            case "conversation.replied" | "conversation.answered":
                sender = (person or "A person") if kind == "conversation.replied" else "Sent while an action waited"
                return {"kind": "reply", "text": data["text"], "sender": sender}
            case "run.paused":
                return {"kind": "mark", "words": "Paused", "detail": _explain_pause(data)}
            case "tool_call.succeeded" | "tool_call.failed" if data.get("resolved"):
                found = "happened" if kind == "tool_call.succeeded" else "did not happen"
                return {"kind": "mark", "words": "Settled", "by": person, "detail": f"The action {found}."}
            case "model.replied":
                text, reasoning = None if data.get("is_hand_off") else data["text"], self.reasoning.get(data["step"])
                step, cost = data["step"], data["cost_usd"]
                reply = {"kind": "reply", "text": text, "reasoning": reasoning, "step": step, "cost": cost}
                return reply | {"model": data["model"]} if text or reasoning else None
            case "provider.switched":
                detail = f"{_SWITCHES[data['reason']]} The run went on with {data['after']['model']}."
                return {"kind": "mark", "words": "Changed model provider", "detail": detail}
            case "run.waiting_for_input":
                return {"kind": "reply", "text": data["question"], "sender": "A question"}
            case "tool_call.requested" if call := self.calls.get(data["tool_call"]):
                is_minor = call["ephemeral"] and call["status"] == "succeeded" and not call["approval"]
                approval = self.approvals.get(call["approval"])
                rationale = None if call["step"] in self.reasoning else call["rationale"]  # A reply shows its own.
                return {"kind": "call", "call": call, "approval": approval, "is_minor": is_minor, "claim": rationale}
            case "evaluation.completed" if evaluation := self.evaluations.get(data["evaluation"]):
                return {"kind": "scores", "evaluation": evaluation}
            case "phase.entered":
                position = "".join(f", {name} {data[name]}" for name in ("sprint", "round") if data[name])
                return {"kind": "mark", "words": format_label(data["phase"]) + position}
            case "contract.settled":
                return {"kind": "mark", "words": "Contract", "detail": "\n".join(data["criteria"])}
            case "run.completed" if not data["outcome"]:
                return {"kind": "mark", "words": "The session ended, because it was idle"}
            case "run.completed":
                return {"kind": "result", "outcome": data["outcome"], "output": data["output"]}
        return None
