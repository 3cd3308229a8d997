"""Writes the audit log as CSV, escaped so that a spreadsheet cannot read any of its text as a formula."""

import re
from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet

from retinue.agents.models import Agent
from retinue.audit import chain
from retinue.core import jsontext
from retinue.core.api.downloads import iterate_pages
from retinue.core.csvtext import MAX_CELL, format_rows
from retinue.platform.models import Member
from retinue.records.sentences import add_summaries

COLUMNS = ("created_at", "type", "actor", "actor_name", "run", "sequence", "id", "api_key", "data", "summary")

# Where the list separator is a semicolon or a tab, a cell can begin after one.
_SEPARATORS = {ord(char): f"\\u{ord(char):04x}" for char in ";\t"}


def stream_csv(events: QuerySet[Any]) -> Iterator[bytes]:
    yield format_rows([COLUMNS]).encode("utf-8-sig")  # Without a byte order mark, Excel misreads accents.
    for page in iterate_pages(events):
        add_summaries(page)
        names = _fetch_names({event.actor for event in page})
        yield format_rows(_make_cells(event, names.get(event.actor, "")) for event in page).encode()


def _make_cells(event: Any, actor_name: str) -> list[Any]:
    # JSON objects begin with a brace, and with these escapes they are still the same JSON.
    data = "" if event.data is None else jsontext.dumps_as_line(event.data).translate(_SEPARATORS)
    if len(data.encode("utf-16-le")) > 2 * MAX_CELL:
        data = f"{data[: MAX_CELL // 2]} [cut: GET /v1/audit-events/{event.id} has all of it]"
    when, who = chain.format_timestamp(event.created_at), [event.actor, _as_text(actor_name)]
    return [
        when,
        event.type,
        *who,
        event.run_id,
        event.sequence,
        event.id,
        event.api_key_id,
        data,
        _as_text(event.summary),
    ]


def _as_text(text: str) -> str:
    """Insert an apostrophe wherever a cell could begin with anything but a letter."""
    return re.sub(r"(^|(?<=[;\t\r\n]))(?=[\W\d_])", "'", text)


def _fetch_names(actors: set[str]) -> dict[str, str]:
    members = {member.id: member.name or member.email or "" for member in Member.objects.filter(pk__in=actors)}
    return members | dict(Agent.objects.filter(pk__in=actors).values_list("id", "name"))
