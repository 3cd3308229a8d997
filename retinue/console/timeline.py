"""Builds a run's timeline: a page of its events, joined with the calls, reasoning and scores that they refer to."""

import hashlib
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from retinue.console.client import ApiClient
from retinue.console.wording import format_label
from retinue.core import jsontext

Entry = dict[str, Any]

# For each type of event, its label and the field that holds the detail.
_MILESTONES = {
    "run.resumed": ("Resumed", "note"),
    "run.paused": ("Paused", None),
    "run.recovered": ("Another worker took over", None),
    "run.needs_human": ("Stopped for a person", "stop_detail"),
    "run.failed": ("Failed", "stop_detail"),
    "run.cancelled": ("Cancelled", "stop_detail"),
    "run.forked": ("Forked", None),
    "run.erased": ("Its content was erased", None),
    "model.failed": ("The model did not answer", "error"),
    "question.expired": ("Nobody answered in time", None),
    "segment.started": ("A new conversation segment began", "hand_off"),
    "stage.entered": ("Stage", "stage"),
}
_SWITCHES = {
    "failing": "The provider kept failing.",
    "rate_limited": "The provider asked for a long wait.",
    "unusable": "The provider could not be used.",
    "resumed": "A resumed run returns to its agent's own provider.",
}


def build_timeline(api: ApiClient, run_id: str, cursor: str | None) -> dict[str, Any]:
    """Return the latest events, or those before `cursor`. This makes at most five requests, however long the run."""
    page = api("runs.events", id=run_id, order="newest", limit=200, cursor=cursor)
    events = [event | {"data": event["data"] or {}} for event in reversed(page["data"])]
    entries = list(_EntryBuilder(api, run_id, events).list_entries())
    for entry in entries:
        entry["key"] = f"e{hashlib.sha256(jsontext.encode(entry)).hexdigest()[:16]}"
    groups = groupby(entries, key=lambda entry: bool(entry.get("is_minor")))
    return {
        "groups": [{"is_minor": is_minor, "entries": list(some)} for is_minor, some in groups],
        "earlier": page["next_cursor"],
        "sequence": events[-1]["sequence"] if events else 0,
    }


class _EntryBuilder:
    def __init__(self, api: ApiClient, run_id: str, events: list[Any]) -> None:
        def list_values(kind: str, field: str) -> list[Any]:
            return [event["data"][field] for event in events if event["type"] == kind and field in event["data"]]

        self.events, steps = events, list_values("model.replied", "step")
        self.calls = api.fetch_by_id("runs.tool_calls", list_values("tool_call.requested", "tool_call"), id=run_id)
        approval_ids = [call["approval"] for call in self.calls.values() if call["approval"]]
        self.approvals = api.fetch_by_id("approvals.list", approval_ids)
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
            if entry := self._make_entry(event["type"], event["data"]):
                yield entry | {"id": event["id"], "at": event["created_at"]}

    def _make_entry(self, kind: str, data: dict[str, Any]) -> Entry | None:
        if kind in _MILESTONES:
            words, field = _MILESTONES[kind]
            return {"kind": "mark", "words": words, "detail": data.get(field or ""), "run": data.get("fork")}
        if not data:  # The event was erased.
            return None
        match kind:
            case "run.created" | "message.received":
                interrupt, files = data.get("interrupt"), data.get("files")
                return {"kind": "said", "text": data["input"], "interrupt": interrupt, "files": files}
            case "model.replied":
                text, reasoning = None if data.get("is_hand_off") else data["text"], self.reasoning.get(data["step"])
                step, cost = data["step"], data["cost_usd"]
                reply = {"kind": "reply", "text": text, "reasoning": reasoning, "step": step, "cost": cost}
                return reply | {"model": data["model"]} if text or reasoning else None
            case "provider.switched":
                detail = f"{_SWITCHES[data['reason']]} The run went on with {data['after']['model']}."
                return {"kind": "mark", "words": "Changed model provider", "detail": detail}
            case "run.waiting_for_input":
                return {"kind": "reply", "text": data["question"], "is_question": True}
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
