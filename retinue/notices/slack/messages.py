"""Lays an approval out as a Slack message, with the facts that its card has in the console."""

import html
from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.utils.text import Truncator
from slack_sdk.models.blocks import (
    ActionsBlock,
    Block,
    ButtonElement,
    ConfirmObject,
    ContextBlock,
    MarkdownTextObject,
    PlainTextObject,
    SectionBlock,
)

from retinue.approvals import history, votes, wording
from retinue.approvals.models import Approval, ApprovalStatus, Decision
from retinue.core import invisible, money
from retinue.core.listing import format_value
from retinue.run_api.views.calls import RepeatSerializer

APPROVE, REJECT = "approve", "reject"

_MAX_TEXT = SectionBlock.text_max_length
_ORIGINS = "Where the values came from"
# Nobody has checked these, and the card shortens or may hide them too. Any other fact must be whole for an approval.
_MAY_BE_CUT = _AGENT_SAYS, _REQUEST = "The agent says (may be wrong)", "The request (not checked)"
_MAX_ORIGINS = 10  # Each has one link, and a block holds ten.
_CLOSED = {
    ApprovalStatus.SUPERSEDED: "This request was replaced, or is out of date.",
    ApprovalStatus.EXPIRED: "Expired.",
}


def escape(text: str) -> str:
    """Escape `&`, `<` and `>`, so that nobody's text can mention a channel or disguise a link."""
    return html.escape(text, quote=False)


def build_text_message(text: str) -> dict[str, Any]:
    return {"text": escape(text), "mrkdwn": False, "unfurl_links": False, "unfurl_media": False}


def build_approval_message(approval: Approval) -> dict[str, Any]:
    """Return the `text` and `blocks` for an approval as it is now. The same state always gives the same message."""
    if approval.run.erased_at:
        return _as_message("This request's content was erased.", [_make_section("This request's content was erased.")])
    facts = [(label, text) for label, text in _list_facts(approval) if text]
    summary = _spell_out(wording.summarise_as_edited(approval))
    blocks: list[Block] = [_make_section(summary)]
    for label, text in facts:
        blocks += [ContextBlock(elements=[MarkdownTextObject(text=f"*{label}*")]), _make_section(text)]
        blocks += _link_origins(approval) if label == _ORIGINS else []
    if approval.status == ApprovalStatus.PENDING:
        is_whole = all(_measure(text) <= _MAX_TEXT for label, text in facts if label not in _MAY_BE_CUT)
        blocks += _make_buttons(approval, can_approve=is_whole and not approval.files)
    if settings.RETINUE_PUBLIC_URL:
        link = f"<{settings.RETINUE_PUBLIC_URL}/console/inbox/{approval.id}|Open in Retinue>"
        blocks.append(ContextBlock(elements=[MarkdownTextObject(text=link)]))
    opening = "Approval needed" if approval.status == ApprovalStatus.PENDING else "No longer waiting"
    return _as_message(f"{opening}: {summary}", blocks)


def _as_message(text: str, blocks: list[Block]) -> dict[str, Any]:
    return {"text": escape(text), "blocks": [block.to_dict() for block in blocks]}


def _list_facts(approval: Approval) -> Iterator[tuple[str, str]]:
    run, schema = approval.run, approval.tool_version.input_schema
    stakes = [wording.describe_stakes(approval.side_effects), approval.side_effects["summary"].rstrip(".")]
    yield "At stake", _spell_out(". ".join(filter(None, [*stakes, f"{approval.risk.capitalize()} risk."])))
    action = _join([approval.tool_version.name, *_list_values(approval.tool_call.arguments, schema)])
    yield "What will be sent" if approval.status == ApprovalStatus.PENDING else "The action", action
    yield _ORIGINS, _join(_list_origins(approval))
    yield "Files", _join([f"{one['source']} ({one['size']:,} bytes)" for one in approval.files])
    yield "Edited", _join([_describe_edit(edit) for edit in history.list_edits(approval)])
    person = run.user or (run.on_behalf_of and run.on_behalf_of.label)
    person = person or (run.trigger_id and "An outside event, which came through a trigger")
    starter = (
        f"The customer in the conversation {run.thread}" if run.thread else f"{run.started_by.label}, who started it"
    )
    yield "For", _join([*_list_values(run.context), *([person] if person else [])] or [starter])
    yield "Labels", _join(_list_values(run.metadata))
    yield "Agent", _spell_out(approval.agent.name)
    yield "Why it waits", _join(wording.list_reasons(approval))
    repeats = RepeatSerializer(vars(approval)["repeats"], many=True).data
    yield (
        "Asked for before",
        _join([f"{one['created_at'][:16].replace('T', ' ')} UTC: {one['status']}" for one in repeats]),
    )
    if (preview := approval.preview) is not None:
        shown = money.insert_amounts(preview, money.find_preview_amounts(preview, schema))
        yield "Facts from your system", _join(_list_values(shown) if isinstance(shown, dict) else [format_value(shown)])
    yield _AGENT_SAYS, _spell_out(" ".join((approval.rationale or "").split()))
    yield _REQUEST, _spell_out(" ".join(run.input.split()))
    yield (
        "Since then",
        _join([f"{wording.name_sender(one.kind)}: {format_value(one.input)}" for one in approval.messages]),
    )
    decided = [_describe_decision(one) for one in approval.votes]
    if approval.status == ApprovalStatus.PENDING:
        needed = wording.describe_reviewers(votes.list_requirements(approval))
        yield "Who must agree", _join([f"{needed}.", *decided, f"Expires {approval.expires_at:%Y-%m-%d %H:%M} UTC."])
    else:
        closing = [_CLOSED[approval.status]] if approval.status in _CLOSED else []  # type: ignore[index]
        yield "Result", _join([*decided, *closing, wording.describe_outcome(approval)])


def _list_values(values: dict[str, Any], schema: Any = None) -> list[str]:
    return [f"{name}: {format_value(value)}" for name, value in money.format_amounts(values, schema).items()]


def _list_origins(approval: Approval) -> list[str]:
    notes = wording.list_origins(approval.tool_call)
    lines = [
        f"{number}. {Truncator(paths).chars(80)}: {Truncator(str(note)).chars(180)}"
        for number, (paths, note) in enumerate(notes[:_MAX_ORIGINS], 1)
    ]
    return [*lines, "The others are in Retinue."] if len(notes) > _MAX_ORIGINS else lines


def _link_origins(approval: Approval) -> list[Block]:
    """Link to each origin by its number, because the label of a link is formatted, and so cannot hold anyone's text."""
    links = [
        f"<{escape(note.url)}|Open {number}>"
        for number, (_, note) in enumerate(wording.list_origins(approval.tool_call)[:_MAX_ORIGINS], 1)
        if note.url and settings.RETINUE_PUBLIC_URL
    ]
    elements = [MarkdownTextObject(text=link) for link in links if _measure(link) <= _MAX_TEXT]
    return [ContextBlock(elements=elements)] if elements else []


def _describe_edit(edit: history.Edit) -> str:
    sides = ((edit.before, edit.amounts_before), (edit.after, edit.amounts_after))
    before, after = (", ".join(_list_values(money.insert_amounts(*side))) or "nothing" for side in sides)
    note = f" Note: {format_value(edit.decision.note)}" if edit.decision.note else ""
    return f"{edit.decision.member.label} changed {before} to {after}.{note}"


def _describe_decision(decision: Decision) -> str:
    verb = "rejected" if decision.decision == Decision.REJECT else "edited" if decision.arguments else "approved"
    return f"{decision.member.label} {verb} it."


def _make_buttons(approval: Approval, *, can_approve: bool) -> list[Block]:
    def make_button(action: str, style: str, question: str) -> ButtonElement:
        label = action.capitalize()
        confirm = ConfirmObject(title=f"{label} this?", text=PlainTextObject(text=question), confirm=label, style=style)
        value = f"{approval.id} {approval.revision}"
        return ButtonElement(text=label, action_id=action, value=value, style=style, confirm=confirm)

    reject = make_button(REJECT, "danger", "Nothing will be sent. One rejection is final.")
    if not can_approve:
        advice = "Slack cannot show all of this request. To approve it, open it in Retinue."
        return [_make_section(advice), ActionsBlock(elements=[reject])]
    approve = make_button(APPROVE, "primary", f"{wording.describe_stakes(approval.side_effects)}.")
    return [ActionsBlock(elements=[approve, reject])]


def _make_section(text: str) -> SectionBlock:
    """Return text that Slack shows as it is: with no mention, link, emoji or formatting."""
    if _measure(text) > _MAX_TEXT:
        text = text.encode("utf-16-le")[: 2 * (_MAX_TEXT - 1)].decode("utf-16-le", "ignore") + "…"
    return SectionBlock(text=PlainTextObject(text=text, emoji=False))


def _measure(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2  # An emoji may count as two characters.


def _join(lines: list[str]) -> str:
    return "\n".join(map(_spell_out, lines))


def _spell_out(line: str) -> str:
    """Show what cannot be seen, so that text cannot fake a line or reverse its direction."""
    return invisible.spell_out(line).replace("\n", "[U+000A]")
