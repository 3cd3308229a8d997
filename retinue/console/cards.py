"""Joins inbox items with their approvals and calls, to make the cards that the inbox shows."""

import hashlib
from typing import Any

from django.utils.text import Truncator

from retinue.console import wording
from retinue.console.client import ApiClient
from retinue.core import jsontext

MAX_HEADLINE = 160


def build_cards(api: ApiClient, items: list[Any], *, run: str | None = None) -> list[Any]:
    """Return the items' cards. If they are all of one `run`, every call has its origins, and not only stored ones."""
    approvals = api.fetch_by_id("approvals.list", [one["approval"] for one in items if one["approval"]])
    calls = api.fetch_by_id(
        "tool_calls.list",
        [one["tool_call"] for one in items if one["tool_call"] and one["kind"] != "approval"],
        run=run,
    )
    cards = [one | {"approval": approvals.get(one["approval"]), "call": calls.get(one["tool_call"])} for one in items]
    return [
        card
        | {
            "key": f"{card['id']}-{compute_digest(card)}",
            "headline": _make_headline(card["summary"], card["call"] or card["approval"]),
        }
        for card in cards
    ]


def _make_headline(summary: str, call: dict[str, Any] | None) -> str:
    """Return a card's title: its summary, or the tool's name and amounts if the summary is only the raw call."""
    if not (call and summary.endswith((")", "...")) and f"{call['tool_name']}(" in summary):
        return Truncator(summary).chars(MAX_HEADLINE)
    amounts = ", ".join(one for one in call["amounts"].values() if isinstance(one, str))
    return ": ".join(filter(None, [wording.format_plain_label(call["tool_name"]), amounts]))


def compute_digest(value: Any) -> str:
    return hashlib.sha256(jsontext.encode(value)).hexdigest()[:12]
