"""Prints a run's events for a person to follow."""

import json
from typing import Any

import click


def inert(text: object) -> str:
    """What a model or a tool wrote must not be able to drive the terminal."""
    return "".join(character if character.isprintable() else " " for character in str(text))


def line(label: str, text: str, colour: str | None = None, *, end: bool = True) -> None:
    click.echo(f"  {click.style(f'{label:>9}', fg=colour, dim=not colour)}  {inert(text)}", nl=end)


class Narrator:
    def __init__(self) -> None:
        self._spoken = ""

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
                line("customer", data["input"], "cyan")
            case ["tool_call", "requested"]:
                line("calls", f"{data['tool_name']} {json.dumps(data['arguments'], ensure_ascii=False)}")
            case ["tool_call", "started"] if data["gate"] == "allow":
                line("gate", f"Allowed. {data['rule']['reason']}", "green")
            case ["tool_call", "succeeded" | "failed" | "denied" | "outcome_unknown" as status]:
                line("result", f"{data['tool_name']}: {status.replace('_', ' ')}. {data['note'] or ''}".strip())
            case ["approval", "requested"]:
                line("gate", f"Held for {data['gate']}. {data['rule']['reason']}", "yellow")
            case ["approval", status]:
                line("reviewer", f"{status.capitalize()}.", "green" if status == "approved" else "red")
            case ["model", "failed"]:
                line("model", data["error"], "red")
            case ["run", "completed"]:
                line("reply", str(data["output"]), "green")
            case ["run", "failed" | "cancelled" | "needs_human"]:
                line("stopped", f"{data['stop_reason']}: {data['stop_detail']}", "red")

    def _speak(self, text: str) -> None:
        if text and not self._spoken:
            line("agent", "", "magenta", end=False)
        click.echo(inert(text), nl=False)
        self._spoken += text
