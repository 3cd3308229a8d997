"""What the forms for tools need beyond what their schema gives."""

from typing import Any

from retinue.console.client import ApiError
from retinue.console.fields import RowsField
from retinue.console.forms import Form
from retinue.gate.effects import Risk


def complete(operation: str, form: Form, values: dict[str, Any]) -> None:
    """Add to a request what the form implies. Raises ApiError for a choice that would be ignored."""
    if operation == "tools.create":
        if values.get("risk", Risk.HIGH) != Risk.HIGH and "side_effects" not in values:
            detail = "Say what the tool does. Otherwise it counts as high risk."
            raise ApiError(400, [{"code": "required", "detail": detail, "attr": "side_effects.access"}])
        if "input_schema" not in values:
            values.setdefault("arguments", [])
    elif operation == "tools.update" and "arguments" in values:
        _note_renamings(next(one for one in form.fields if one.key == "arguments"), values["arguments"])
        for row in values["arguments"]:  # The API would keep what an emptied field had.
            row.setdefault("preview_fields", [])


def _note_renamings(field: Any, rows: list[dict[str, Any]]) -> None:
    """Say which argument a renamed row showed, so that the argument keeps the rest of its schema."""
    assert isinstance(field, RowsField)
    old_names, new_names = ([row.get("name") for row in listed] for listed in (field.initial_rows, rows))
    for row, shown in zip(rows, field.sources, strict=True):
        if shown and shown["name"] not in new_names and row.get("name") not in old_names:
            row["previous_name"] = shown["name"]


def hide_default_auth(subject: Any) -> Any:
    """Show the default header and prefix as empty. Otherwise `Bearer` would stay when someone names another header."""
    for kind in ("http", "mcp", "openapi"):
        auth = (subject.get(kind) or {}).get("auth") or {}
        if (auth.get("header"), auth.get("prefix")) == ("Authorization", "Basic " if "basic" in auth else "Bearer "):
            del auth["header"], auth["prefix"]
    return subject
