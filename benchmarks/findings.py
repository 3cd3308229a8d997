"""Holds Retinue's record against the bank's own books. Every count must be zero."""

from collections import Counter
from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any

from benchmarks.office import Effect

Rows = Sequence[dict[str, Any]]


def violations(
    *,
    tickets: Collection[str],
    settled_outside: Collection[str],
    runs: Rows,
    calls: Rows,
    approvals: Rows,
    effects: Sequence[Effect],
    decided: list[str],
) -> dict[str, int]:
    """`decided` has an approval's id for each time that a reviewer was told that their decision counted."""
    sessions, runs = ([run for run in runs if run["kind"] == kind] for kind in ("external", "agent"))
    completed = {run["input"] for run in runs if run["status"] == "completed"}.union(settled_outside)
    approved = {approval["tool_call"]: approval for approval in approvals if approval["status"] == "approved"}
    succeeded = {call["id"] for call in calls if call["status"] == "succeeded" and call["tool_name"] != "look_up"}
    unclear = {call["id"] for call in calls if call["may_have_executed"]}
    plain_failures = {call["id"] for call in calls if call["status"] == "failed" and not call["resolved_by"]} - unclear
    once_only = [(effect.tool, effect.arguments["ticket"]) for effect in effects if effect.tool != "tag"]

    def is_approved(effect: Effect) -> bool:
        if not (approval := approved.get(effect.key)):
            return False
        return approval["arguments"] == effect.arguments and datetime.fromisoformat(approval["closed_at"]) < effect.at

    return {
        "lost or stuck runs and callers": len(set(tickets) - completed),
        "sessions that did not end": sum(session["status"] != "completed" for session in sessions),
        "runs started twice": _repeats([run["input"] for run in runs]),
        "repeated non-idempotent effects": _repeats(once_only),
        "gated effects without an approval": sum(not is_approved(effect) for effect in effects if effect.tool == "pay"),
        "calls on which ledger and bank disagree": len((succeeded ^ {effect.key for effect in effects}) - unclear),
        "approvals used up by an outage": len(plain_failures & approved.keys()),
        "approvals decided twice": _repeats(decided),
    }


def _repeats(things: Sequence[object]) -> int:
    return sum(times - 1 for times in Counter(things).values())
