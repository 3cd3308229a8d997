"""Prints runs, their events and the inbox for a person to read. Text from a model or a customer is escaped."""

import json
from typing import Any

import click

from retinue.run_api.origin_wording import group_notes
from retinue.server.client.connection import escape

_MAX_QUOTED = 2000
_SETTLED_BADLY = ("failed", "denied", "rejected", "expired", "superseded", "cancelled", "proposed", "outcome_unknown")
_WHAT_TO_DO = {
    "question": "Answer with: retinue reply {id} TEXT",
    "escalation": "Reply, hand it back or close it in the console.",
    "not_done": "You approved this, but it was not carried out. See why in the console.",
    "outcome_unknown": "Check the other system, and then resolve the call in the console.",
}


def print_json(value: Any) -> None:
    click.echo(json.dumps(value))


def quote(value: Any, limit: int | None = _MAX_QUOTED) -> str:
    """Return text or JSON with its later lines marked, so that it cannot pass for a line of Retinue's."""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    shown = text if limit is None or len(text) <= limit else f"{text[:limit]} [{len(text) - limit:,} more characters]"
    return _mark_lines(shown.strip())


class EventPrinter:
    """Prints a run's events as they arrive, and the model's text as it is written."""

    def __init__(self) -> None:
        self._live_texts: dict[int, str] = {}  # By step, since live text can overtake an earlier step's events.
        self._is_in_line, self._last_text = False, ""

    def show(self, event: dict[str, Any]) -> None:
        kind, data = event["type"], event["data"]
        if kind == "model.delta":
            click.echo(("" if self._is_in_line else "Agent: ") + _mark_lines(data["text"]), nl=False)
            self._live_texts[data["step"]] = self._live_texts.get(data["step"], "") + data["text"]
            self._is_in_line = True
            return
        if self._is_in_line:
            click.echo()
        if kind == "model.replied" and data and (text := (data["text"] or "").strip()):
            if text != self._live_texts.pop(data["step"], "").strip():  # Live text is not replayed, and may have gaps.
                click.echo(f"Agent: {quote(text, None)}")
            self._last_text = text
        elif data and (line := self._describe(kind, data, event["run"])):
            click.secho(line[0], fg=line[1])
        self._is_in_line = False

    def _describe(self, kind: str, data: dict[str, Any], run_id: str) -> tuple[str, str | None] | None:
        family, _, verb = kind.partition(".")
        match kind:
            case "message.received":
                return f"Message: {quote(data['input'])}", None
            case "tool_call.requested":
                return f"Call: {quote(data['tool_name'])} {quote(data['arguments'])}", "cyan"
            case "tool_call.offered":
                return "  Waiting for a tool runner.", None
            case "tool_call.edited":
                return f"  A reviewer changed the arguments to {quote(data['after'])}", "yellow"
            case "tool_call.postponed":
                return f"  It will be tried again. {quote(data['note'])}", "yellow"
            case "tool_call.succeeded":
                return f"  {quote(data['tool_name'])} succeeded.", "green"
            case "approval.requested":
                return f"  Waiting for approval: retinue approve {data['approval']}", "yellow"
            case "approval.approved":
                return "  Approved.", "green"
            case "model.failed":
                return f"The model request failed: {quote(data['error'])}", "yellow"
            case "run.waiting_for_input":
                return f"Question: {quote(data['question'])}\n  {_WHAT_TO_DO['question'].format(id=run_id)}", "yellow"
            case "tool_call.waiting_for_connection":
                where = f"GET /v1/connections/{data['connection']}"
                return f"  Waiting for {quote(data['user'])} to connect an account. {where} has the link.", "yellow"
            case "run.paused":
                return f"Paused. {quote(data['reason'] or '')}", "yellow"
            case "run.completed":
                is_new = data["output"] not in (None, self._last_text)
                output = f": {quote(data['output'], None)}" if is_new else "."
                return f"Completed{' in part' if data['outcome'] == 'partial' else ''}{output}", "green"
            case "run.failed" | "run.cancelled" | "run.needs_human":
                status = "Needs a person" if verb == "needs_human" else verb.capitalize()
                return f"{status} ({data['stop_reason']}). {quote(data['stop_detail'] or '')}", "red"
        if family == "tool_call" and verb in _SETTLED_BADLY:
            return f"  {quote(data['tool_name'])}: {verb.replace('_', ' ')}. {quote(data['note'] or '')}", "red"
        return None


def show_inbox_item(item: dict[str, Any]) -> None:
    """Print an item that is not an approval."""
    click.secho(f"{item['id']}  {item['kind'].replace('_', ' ')}, from {quote(item['agent_name'])}", bold=True)
    click.echo(f"  {quote(item['summary'])}\n  {_WHAT_TO_DO.get(item['kind'], '').format(id=item['id'])}")


def show_approval(approval: dict[str, Any], limit: int | None = _MAX_QUOTED, edit: Any = None) -> None:
    click.secho(f"{approval['id']}  {approval['gate']}, from {quote(approval['agent_name'])}", bold=True)
    repeats = [f"{one['tool_call']} ({one['status']})" for one in approval["repeats"]]
    facts = [
        ("Call", f"{approval['tool_name']} {json.dumps(approval['arguments'], ensure_ascii=False)}"),
        *(
            ("Origin", f"{paths}: {note}" + (f" ({note.url})" if note.url else ""))
            for paths, note in group_notes(approval["origins"])
        ),
        ("Money", ", ".join(f"{name} is {text}" for name, text in approval["amounts"].items())),
        *(
            ("Edited", f"by {one['member_name']}, from {json.dumps(one['before'])} to {json.dumps(one['after'])}")
            for one in approval["edits"]
        ),
        ("Your edit, which is sent instead", edit),
        ("Context", approval["run_context"] or None),
        ("Files", ", ".join(one["path"] for one in approval["files"])),
        ("Why it waits", " ".join(approval["reasons"])),
        ("Repeats", ", ".join(repeats)),
        ("Preview", approval["preview"]),
        ("Request", approval["run_input"]),
        *(("Then", one["input"]) for one in approval["messages"]),
        ("Agent's claim", approval["rationale"]),
        ("You cannot decide", (approval["cannot_decide_reason"] or {}).get("detail")),
    ]
    for label, value in facts:
        if value not in (None, ""):
            click.echo(f"  {label}: {quote(value, limit)}")


def _mark_lines(text: str) -> str:
    return escape(text.replace("\r\n", "\n")).replace("\n", "\n    | ")
