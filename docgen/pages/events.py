"""The event reference, from the catalogue in `retinue.audit.event_types`."""

from docgen.markup import format_table, join_blocks
from retinue.audit.event_types import ACTOR_FIELDS, SECTIONS, Section

_INTRODUCTION = """
# Events

Retinue records every change and every step of a run as an event. The audit log, a run's stream and webhooks all carry
events in this envelope:

```json
{"id": "evt_...", "sequence": 7, "type": "approval.voted", "actor": "mem_...", "api_key": "key_...",
 "run": "run_...", "created_at": "2026-12-01T09:30:00Z",
 "data": {"approval": "apr_...", "tool_call": "call_...", "note": null}}
```

`actor` is a member's or agent's id, `system`, `operator` or `anonymous`. `sequence` counts from 1 within a run.
Outside a run, `run` and `sequence` are null. `data` is null after [erasure](../guides/erase-data.md).

A webhook adds `tenant`, `timestamp`, and the `metadata` and `thread` of the event's run. In
[the OpenAPI document](../openapi.json), `TypedEvent` has the type of every field.

A run's stream also sends `model.delta`, with the `step` and the next piece of the model's `text`.
This event is never stored.

The tables list the fields of `data`. A field that is named after a resource holds the resource's id. `?` marks
a field that is sometimes absent.
"""


def render() -> str:
    actor_fields = " or ".join(f"`{name}` ({meaning})" for name, meaning in ACTOR_FIELDS.items())
    return join_blocks(_INTRODUCTION + f"Any event can also have {actor_fields}.", *map(_describe, SECTIONS))


def _describe(section: Section) -> str:
    shared = section.shared_fields and f"Shared fields: {_format_names(section.shared_fields)}."
    rows = ([_format_names(entry.types), entry.when, _format_names(entry.fields)] for entry in section.entries)
    return join_blocks(
        f"## {section.title}",
        shared,
        section.note,
        format_table(["Event", "Recorded when", "Fields"], rows),
    )


def _format_names(names: str) -> str:
    return ", ".join(f"`{name[:-1]}`?" if name.endswith("?") else f"`{name}`" for name in names.split())
