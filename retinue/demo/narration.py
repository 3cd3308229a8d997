"""Prints a run's events for a person to follow."""

import json
from collections.abc import Iterator
from typing import Any

import click

from retinue.core.listing import format_values
from retinue.core.money import format_amounts
from retinue.demo.company import Company

STOPS = ("run.completed", "run.failed", "run.cancelled", "run.needs_human")


def sanitise(text: object) -> str:
    """Replace unprintable characters, so that text from a model or a tool cannot control the terminal."""
    return "".join(character if character.isprintable() else " " for character in str(text))


def print_line(label: str, text: str, colour: str | None = None, *, end: bool = True) -> None:
    click.echo(f"  {click.style(f'{label:>9}', fg=colour, dim=not colour)}  {sanitise(text)}", nl=end)


def narrate(company: Company, run_id: str, requester: str, *, word_by_word: bool) -> Iterator[dict[str, Any]]:
    """Print each of the run's events as it happens, and then yield the event."""
    with company.admin.connect() as client:
        schemas = {tool["name"]: tool["input_schema"] for tool in client.get("/tools").json()["data"]}
    narrator = Narrator(schemas, requester)
    with (
        company.reviewer.connect() as client,
        client.stream("GET", f"/runs/{run_id}/events", headers={"Accept": "text/event-stream"}) as stream,
    ):
        for event in (json.loads(text[6:]) for text in stream.iter_lines() if text.startswith("data: ")):
            if word_by_word or event["type"] != "model.delta":
                narrator.show(event)
            yield event


class Narrator:
    def __init__(self, schemas: dict[str, Any], requester: str) -> None:
        self._requester = requester
        self._schemas, self._spoken = schemas, ""  # Each tool's schema, which says what is money.

    def show(self, event: dict[str, Any]) -> None:
        data = event["data"]
        if event["type"] == "model.delta":
            self._speak(data["text"])
            return
        if event["type"] == "model.replied" and (text := data["text"] or "").startswith(self._spoken):
            self._speak(text.removeprefix(self._spoken))
        if self._spoken:
            click.echo()
            self._spoken = ""
        match event["type"].split("."):
            case ["run", "created"]:
                print_line(self._requester, data["input"], "cyan")
            case ["tool_call", "requested"]:
                arguments = format_amounts(data["arguments"], self._schemas.get(data["tool_name"]))
                print_line("calls", f"{data['tool_name']}: {format_values(arguments, ' ', 200)}")
            case ["tool_call", "started"] if data["gate"] == "allow":
                print_line("gate", f"Allowed. {data['rule']['reason']}", "green")
            case ["tool_call", "succeeded" | "failed" | "denied" | "outcome_unknown" as status]:
                print_line("result", f"{data['tool_name']}: {status.replace('_', ' ')}. {data['note'] or ''}".strip())
            case ["approval", "requested"]:
                print_line("gate", f"Held for {data['gate']}. {data['rule']['reason']}", "yellow")
            case ["approval", status]:
                print_line("reviewer", f"{status.capitalize()}.", "green" if status == "approved" else "red")
            case ["model", "failed"]:
                print_line("model", data["error"], "red")
            case ["run", "completed"]:
                print_line("reply", str(data["output"]), "green")
            case ["run", "failed" | "cancelled" | "needs_human"]:
                print_line("stopped", f"{data['stop_reason']}: {data['stop_detail']}", "red")

    def _speak(self, text: str) -> None:
        if text and not self._spoken:
            print_line("agent", "", "magenta", end=False)
        click.echo(sanitise(text), nl=False)
        self._spoken += text
