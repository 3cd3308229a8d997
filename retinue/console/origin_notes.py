"""Renders a call's arguments with a note under each value that says where the value came from."""

from typing import Any

from django.conf import settings
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from retinue.console.escaping import MAX_DEPTH, Annotated, render_json, render_text
from retinue.core.money import insert_amounts
from retinue.run_api.origin_wording import Note, list_children, list_notes


def render_arguments(row: dict[str, Any]) -> SafeString:
    """Render the arguments of a call or an approval in full, with money as money."""
    arguments = row["arguments"]
    shown = insert_amounts(arguments, row["amounts"] or None)  # This may rename a key, and keeps the order.
    if not row["origins"]:
        return render_json(shown)
    annotated = {}
    for (name, value), (label, shown_value) in zip(arguments.items(), shown.items(), strict=True):
        notes = list_notes({name: row["origins"][name]} if name in row["origins"] else None)
        annotated[label] = _annotate(name, value, shown_value, notes, 1)
    return render_json(annotated)


def _annotate(path: str, value: Any, shown: Any, notes: list[tuple[str, Note]], depth: int) -> Any:
    """Put each note on the innermost value that is rendered by itself and that the note is about."""
    children = list_children(path, value) if depth < MAX_DEPTH and notes else []
    if children:
        items, placed = [], set()
        for (inner, item), shown_item in zip(
            children, shown.values() if isinstance(shown, dict) else shown, strict=True
        ):
            own = [one for one in notes if one[0] == inner or one[0].startswith((f"{inner}.", f"{inner}["))]
            items.append(_annotate(inner, item, shown_item, own, depth + 1))
            placed.update(own)
        shown = dict(zip(shown, items, strict=True)) if isinstance(shown, dict) else items
        notes = [one for one in notes if one not in placed]
    ordered = sorted(dict.fromkeys(note for _, note in notes), key=lambda note: -note.concern)
    return Annotated(shown, format_html_join("", "{}", ((_render_note(note),) for note in ordered)))


def _render_note(note: Note) -> SafeString:
    words = render_text(note.description)
    if note.url:  # The link stays on the host on which the member is signed in.
        path = note.url.removeprefix(settings.RETINUE_PUBLIC_URL)
        words = format_html('<a hx-boost="false" href="{}">{}</a>', path, words)
    warning = format_html("<strong>{}.</strong> ", note.warning) if note.concern else ""
    return format_html('<p class="origin {}">{}{}</p>', note.concern.name.lower(), warning, words)
