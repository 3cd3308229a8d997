"""A stretch of a run's events, joined with the calls, reasoning and scores that they refer to."""

import hashlib
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from retinue.console.client import Api
from retinue.console.wording import label_of
from retinue.core import jsontext

Entry = dict[str, Any]

# For each type of event, a sentence and the field with more to say.
_MARKS = {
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
    "segment.started": ("The conversation began afresh", "hand_off"),
    "stage.entered": ("Stage", "stage"),
}


def stretch_of(api: Api, run_id: str, cursor: str | None) -> dict[str, Any]:
    """The latest events, or those before `cursor`. It takes five requests at most, however long the run."""
    page = api("runs.events", id=run_id, order="newest", limit=200, cursor=cursor)
    events = [event | {"data": event["data"] or {}} for event in reversed(page["data"])]
    entries = list(_Joiner(api, run_id, events).entries())
    for entry in entries:
        entry["key"] = f"e{hashlib.sha256(jsontext.encode(entry)).hexdigest()[:16]}"
    stretches = groupby(entries, key=lambda entry: bool(entry.get("is_minor")))
    return {
        "groups": [{"is_minor": is_minor, "entries": list(some)} for is_minor, some in stretches],
        "earlier": page["next_cursor"],
        "sequence": events[-1]["sequence"] if events else 0,
    }


class _Joiner:
    def __init__(self, api: Api, run_id: str, events: list[Any]) -> None:
        def values(kind: str, field: str) -> list[Any]:
            return [event["data"][field] for event in events if event["type"] == kind and field in event["data"]]

        self.events, steps = events, values("model.replied", "step")
        self.calls = api.by_id("runs.tool_calls", values("tool_call.requested", "tool_call"), id=run_id)
        self.approvals = api.by_id(
            "approvals.list", [one["approval"] for one in self.calls.values() if one["approval"]]
        )
        turns = (
            api.rows("runs.transcript", id=run_id, role="assistant", from_step=steps[0], limit=len(steps))
            if steps
            else []
        )
        self.reasoning = {
            turn["step"]: "\n\n".join(block["thinking"] for block in turn["content"] if block["type"] == "thinking")
            for turn in turns
        }
        scored = api.rows("evaluations.list", run=run_id) if values("evaluation.completed", "evaluation") else []
        self.evaluations = {evaluation["id"]: evaluation for evaluation in scored}

    def entries(self) -> Iterator[Entry]:
        for event in self.events:
            if entry := self._entry_for(event["type"], event["data"]):
                yield entry | {"id": event["id"], "at": event["created_at"]}

    def _entry_for(self, kind: str, data: dict[str, Any]) -> Entry | None:
        if kind in _MARKS:
            words, field = _MARKS[kind]
            return {"kind": "mark", "words": words, "detail": data.get(field or ""), "run": data.get("fork")}
        if not data:  # It was erased.
            return None
        match kind:
            case "run.created" | "message.received":
                return {
                    "kind": "said",
                    "text": data["input"],
                    "interrupt": data.get("interrupt"),
                    "files": data.get("files"),
                }
            case "model.replied":
                text, reasoning = None if data.get("is_hand_off") else data["text"], self.reasoning.get(data["step"])
                reply = {
                    "kind": "reply",
                    "text": text,
                    "reasoning": reasoning,
                    "step": data["step"],
                    "cost": data["cost_usd"],
                }
                return reply if text or reasoning else None
            case "run.waiting_for_input":
                return {"kind": "reply", "text": data["question"], "is_question": True}
            case "tool_call.requested" if call := self.calls.get(data["tool_call"]):
                is_minor = call["ephemeral"] and call["status"] == "succeeded" and not call["approval"]
                return {
                    "kind": "call",
                    "call": call,
                    "approval": self.approvals.get(call["approval"]),
                    "is_minor": is_minor,
                }
            case "evaluation.completed" if evaluation := self.evaluations.get(data["evaluation"]):
                return {"kind": "scores", "evaluation": evaluation}
            case "phase.entered":
                place = "".join(f", {name} {data[name]}" for name in ("sprint", "round") if data[name])
                return {"kind": "mark", "words": label_of(data["phase"]) + place}
            case "contract.settled":
                return {"kind": "mark", "words": "Contract", "detail": "\n".join(data["criteria"])}
            case "run.completed":
                return {"kind": "result", "outcome": data["outcome"], "output": data["output"]}
        return None
