"""Writes the text of a notice and chooses its recipients, from the state of the inbox when the notice is sent."""

import re
from dataclasses import dataclass
from typing import Any

from django.conf import settings

from retinue.approvals import access, history, inbox, wording
from retinue.approvals.inbox import Item
from retinue.calls import companions
from retinue.core import money
from retinue.core.actors import SYSTEM
from retinue.core.listing import format_values
from retinue.core.models import LIVE
from retinue.platform.members import HAS_JOINED
from retinue.platform.models import Member, Tenant
from retinue.runs.models import Purpose

_UNKNOWN, _NOT_DONE, _CLAIMED = "tool_call.outcome_unknown", "approval.not_done", "inbox.claimed"
APPROVAL_NEEDED = ("approval.requested", "approval.escalated", "approval.reassigned")
# The events after which something may wait for a person, each with the field that holds the inbox item's id.
NOTICE_EVENTS = {
    **dict.fromkeys([*APPROVAL_NEEDED, _NOT_DONE], "approval"),
    _CLAIMED: "inbox_item",
    "run.needs_human": "run",
    "run.waiting_for_input": "run",
    **dict.fromkeys([_UNKNOWN, *(f"reconcile.{end}" for end in ("succeeded", "failed", "cancelled"))], "tool_call"),
}

_TITLES = {
    inbox.APPROVAL: "Approval needed",
    inbox.NOT_DONE: "Approved, but not done",
    inbox.OUTCOME_UNKNOWN: "Outcome unknown",
    inbox.QUESTION: "An agent has a question",
    inbox.ESCALATION: "An agent needs a person",
}

MAX_LINE = 500


@dataclass(frozen=True)
class Notice:
    item: Item
    groups: list[str]
    subject: str
    body: str
    member_ids: list[str] | None = None  # Set if the email is for these people, and not for the groups.


def build_notice(event: Any) -> Notice | None:
    """Return the notice for an event, or None if nothing waits for a person any more."""
    data = {"run": event.run_id, **(event.data or {})}
    if not (item_id := data.get(NOTICE_EVENTS[event.type])) or not (item := inbox.find_item(SYSTEM, item_id)):
        return None
    if not (title := _choose_title(event, item)):
        return None
    lines = {
        **_describe_item(item),
        "Agent": item.run.agent.name,
        "Parent run": item.run.parent_id,
        "Run for": item.run.on_behalf_of and item.run.on_behalf_of.label,
        "Labels": format_values(item.run.metadata, " ", MAX_LINE),
    }
    if item.kind != inbox.NOT_DONE:
        lines["Waits for"] = (
            wording.describe_reviewers(item.approval.reviewers)
            if item.approval
            else wording.describe_groups(item.groups)
        )
        lines["Expires" if item.approval else "Due"] = f"{item.due_at:%Y-%m-%d %H:%M} UTC"
    body = "\n".join(f"{label}: {as_one_line(text)}" for label, text in lines.items() if text)
    link = (
        f"{settings.RETINUE_PUBLIC_URL}/console/inbox/{item.id}\nOpening this link does not approve or reject anything."
    )
    subject = as_one_line(f"[Retinue] {title}: {item.summary}", 150)
    approvers = item.approval.unaware_approvers if item.approval else None
    member_ids = [data["member"]] if event.type == _CLAIMED else approvers
    return Notice(item, data.get("groups") or item.groups, subject, f"{body}\n\n{link}\n", member_ids)


def list_recipients(notice: Notice, tenant: Tenant) -> list[str]:
    approval, run = notice.item.approval, notice.item.run
    addresses = []
    for person in Member.objects.filter(LIVE, HAS_JOINED, kind=Member.Kind.PERSON, email__isnull=False).order_by("id"):
        actor = person.as_actor()
        is_asked = not actor.groups.isdisjoint(notice.groups)
        if notice.member_ids:
            is_asked = person.id in notice.member_ids
        elif approval:
            is_eligible = not access.find_eligibility_error(actor, approval, run, tenant)
            is_asked = is_eligible and (is_asked or not approval.reviewers)
        if is_asked:
            addresses.append(str(person.email))
    return addresses


def _choose_title(event: Any, item: Item) -> str | None:
    """Return the notice's title, or None if the event needs no notice about the item as it is now."""
    if event.type == _CLAIMED:  # Someone who claims an item for herself knows that already.
        is_assigned = item.claimant and item.claimant.id == event.data["member"] != event.actor
        return f"Assigned to {item.claimant.label}" if item.claimant and is_assigned else None
    if event.type == _UNKNOWN and item.tool_call and companions.get_definition(item.tool_call, Purpose.RECONCILE):
        return None  # The reconcile check may settle the call. If not, the check's own event causes a notice.
    if (event.type == _NOT_DONE) != (item.kind == inbox.NOT_DONE):
        return None  # The approval was decided before its notice went out.
    if (event.type == "run.waiting_for_input") != (item.kind == inbox.QUESTION):
        return None  # The run waits for something else by now.
    if item.kind == inbox.ESCALATION and item.run.taken_over_at and item.run.assignee_id:
        return None  # A person has the conversation already.
    return "Escalated" if event.type == "approval.escalated" else _TITLES[item.kind]


def _describe_item(item: Item) -> dict[str, str | None]:
    if item.kind == inbox.QUESTION:
        return {"Question": item.summary}
    if (call := item.tool_call) is None:
        return {
            "The run stopped": item.run.stop_reason,
            "Reason": item.summary,
            "Missing access": item.run.loop.missing_access,
        }
    effects = item.approval.side_effects if item.approval else call.version.side_effects
    arguments = money.format_amounts(call.arguments, call.version.input_schema)
    lines: dict[str, str | None] = {
        "What": item.summary,
        "Affects": format_values(arguments, " ", MAX_LINE, first=call.bound),  # Bound arguments can be trusted.
        "Where from": "; ".join(f"{as_one_line(paths, 80)}: {note}" for paths, note in wording.list_origins(call)),
        "Files": ", ".join(f"{one['source']} ({one['size']:,} bytes)" for one in call.sent_files),
        "How": ". ".join(filter(None, [effects["summary"].rstrip("."), wording.describe_stakes(effects)])) + ".",
    }
    if item.approval is None:
        return lines | {"Why it waits": call.note}
    if item.kind == inbox.NOT_DONE:
        return {"Result": wording.describe_outcome(item.approval), **lines}
    editors = dict.fromkeys(edit.decision.member.label for edit in history.list_edits(item.approval))
    return lines | {"Edited by": ", ".join(editors), "Why it waits": " ".join(wording.list_reasons(item.approval))}


def as_one_line(text: str, limit: int = MAX_LINE) -> str:
    """Reduce text to one printable line, so that it cannot fake a line of the notice or reverse its direction."""
    line = re.sub(" +", " ", "".join(char if char.isprintable() else " " for char in text[: 4 * limit])).strip()
    return line if len(line) <= limit else line[: limit - 3] + "..."
