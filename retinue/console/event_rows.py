"""Prepares audit events for the pages that list them."""

from typing import Any

from retinue.console import wording
from retinue.core.ids import looks_like_id
from retinue.core.money import insert_amounts

# What a person, a model or a tool wrote is shown exactly, whatever is in it.
_EXACT = ("arguments", "input", "output", "context", "metadata", "result", "input_schema")
_EMPTY: tuple[Any, ...] = (None, "", [], {})


def add_details(events: list[Any]) -> list[dict[str, Any]]:
    """Give each event `details`: its data with names for ids and money as money, and without the empty fields."""
    return [{**event, "details": _tidy(event, insert_amounts(event["data"], event["amounts"]))} for event in events]


def _tidy(event: Any, value: Any) -> Any:
    if isinstance(value, dict):
        if event["type"].startswith("plain_rule.") and "sentences" in value:  # These say all that the rest does.
            return {key: value[key] for key in ("name", "sentences") if key in value}
        exact = (*_EXACT, "before", "after") if event["type"] == "tool_call.edited" else _EXACT
        tidied = {key: item if key in exact else _tidy(event, item) for key, item in value.items()}
        if isinstance(gate := tidied.get("gate"), str):
            tidied = {"decision": wording.format_gate(gate)} | tidied | {"gate": None}
        return {key: item for key, item in tidied.items() if item not in _EMPTY}
    if isinstance(value, list):
        return [tidied for item in value if (tidied := _tidy(event, item)) not in _EMPTY]
    return event["names"].get(value) if isinstance(value, str) and looks_like_id(value) else value
