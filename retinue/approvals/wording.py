"""Puts an approval into words for reviewers. The console, notices and Slack all use these words."""

import copy
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import reduce
from operator import getitem
from typing import Any

from django.conf import settings
from django.utils.text import capfirst

from retinue.agents.cap_amounts import find_counted_argument
from retinue.approvals.models import Approval
from retinue.calls.call_facts import summarise_call
from retinue.core import jsontext, money
from retinue.core.listing import format_values
from retinue.gate.cap_rules import CAP
from retinue.gate.rules import DEFAULT_GATE, POLICY, Gate
from retinue.loop.messages import INTERRUPTED_NOTE
from retinue.run_api.origin_wording import Note, describe_origins, group_notes
from retinue.runs.models import CallStatus, ToolCall

_OUTCOMES: dict[str, str] = {
    CallStatus.WAITING_FOR_APPROVAL: "Not sent yet. It is waiting for a reviewer.",
    CallStatus.PENDING: "Approved, and waiting to be sent.",
    CallStatus.EXECUTING: "Sent, and waiting for the result.",
    CallStatus.SUCCEEDED: "Done.",
    CallStatus.OUTCOME_UNKNOWN: "Sent, but no clear answer came. A reviewer has to check whether it happened.",
}
_WHY_NOT_DONE: dict[str, str] = {
    CallStatus.REJECTED: "A reviewer rejected it.",
    CallStatus.EXPIRED: "It was not approved in time.",
    CallStatus.SUPERSEDED: "The facts in your system changed after the request was shown, so it was not sent.",
    CallStatus.CANCELLED: "The request was withdrawn, or its run ended, before it was sent.",
    CallStatus.PROPOSED: "The agent is now allowed only to propose changes.",
}
_REASONS = {
    "repeat": "The same action has already been done or asked for. Approving this one would repeat it.",
    "repeat_of_unknown": "The same action was sent before and got no clear answer, so it may have been done already.",
    "repeat_in_fork": "A copy of this run has asked for the same action.",
    "preview_require": "The facts in your system do not allow it.",
    "earlier_rule": "The rule that held this action has changed, but a person still has to decide.",
}


def describe_stakes(side_effects: Mapping[str, Any]) -> str:
    if side_effects["access"] == "read":
        return "Only reads"
    return "Can be undone" if side_effects["reversible"] else "Cannot be undone"


def list_reasons(approval: Approval) -> list[str]:
    """Say why the call waits, with one sentence for each rule that holds the call."""
    holding = [rule for rule in approval.rules if rule["gate"] != Gate.ALLOW] or [approval.rule]
    return list(dict.fromkeys(_explain_rule(rule, approval) for rule in holding))


def list_origins(call: ToolCall) -> list[tuple[str, Note]]:
    """Say where the call's arguments came from, as they are now after any edit. The gravest note comes first."""
    return group_notes(describe_origins(call.arguments, call.origins or {}, settings.RETINUE_PUBLIC_URL))


def describe_reviewers(reviewers: Sequence[Mapping[str, Any]]) -> str:
    """Say who must agree. A requirement that has `votes` also says how many have agreed so far."""
    asked = [
        f"{one['count']} from {_name_group(one['group'])}"
        + (f" or {_name_group(one['escalate_to'])}" if one.get("escalated") else "")
        + (f" ({one['votes']} so far)" if "votes" in one else "")
        for one in reviewers
    ]
    return ", and ".join(asked) or "One reviewer"


def describe_groups(groups: Sequence[str]) -> str:
    return " or ".join(map(_name_group, groups))


def name_sender(kind: str) -> str:
    """Say who wrote a message of this kind to a run."""
    return {"reply": "A colleague replied", "note": "A colleague's note"}.get(kind, "The requester wrote")


def summarise_as_edited(approval: Approval) -> str:
    """Describe the call as it is now. Without a `describe`, name the tool and its arguments in words."""
    call, version = approval.tool_call, approval.tool_version
    if version.describe or approval.run.erased_at:
        return approval.summary if call.original_arguments is None else summarise_call(approval.run, call)
    arguments = format_values(money.format_amounts(call.arguments, version.input_schema), " ", 140, first=call.bound)
    return capfirst(version.name.replace("_", " ")) + (f" ({jsontext.clean_text(arguments)})" if arguments else "")


def describe_outcome(approval: Approval) -> str:
    """Say what came of the approval's call."""
    call = approval.tool_call
    if call.conflict:
        happened = call.conflict["happened"]
        return f"{'Done' if happened else 'Not done'} after all, according to a late answer from your system."
    if call.status in _OUTCOMES:
        return _OUTCOMES[call.status]
    if call.may_have_executed:
        return "Your system answered with an error, but may have done it anyway. Check there before you try again."
    has_money = call.writes and money.find_amounts(call.arguments, approval.tool_version.input_schema)
    return f"{'Not done: no money was paid or charged.' if has_money else 'Not done.'} {_explain_failure(approval)}"


def _explain_failure(approval: Approval) -> str:
    call: ToolCall = approval.tool_call
    if call.status == CallStatus.DENIED and call.rule:
        return f"A rule stopped it just before it was sent. {_explain_rule(call.rule, approval)}"
    if call.note == INTERRUPTED_NOTE:
        return "A new message interrupted the agent before it was sent."
    if call.resolved_by_id:
        return "A reviewer checked your system, and found that it did not happen."
    if call.http_status:
        return f"Your system refused it, with the error {call.http_status}."
    return _WHY_NOT_DONE.get(call.status) or call.note


def _explain_rule(rule: Mapping[str, Any], approval: Approval) -> str:
    kind = rule["kind"]
    if kind == DEFAULT_GATE:
        effect = {
            "Only reads": "It only reads",
            "Can be undone": "What it does can be undone",
            "Cannot be undone": "What it does cannot be undone",
        }[describe_stakes(approval.side_effects)]
        return f"An admin rated this tool's risk as {approval.risk}. {effect}."
    if kind == POLICY:
        caveat = ", because it could not be checked" if rule["reason"].endswith("checked for this call.") else ""
        return f'The rule "{rule["name"]}" {"forbids" if rule["gate"] == Gate.DENY else "applies to"} this{caveat}.'
    if kind == CAP and "total" in rule:
        total, limit = (_format_total(one, rule, approval) for one in (rule["total"], rule["terms"]["max"]))
        return f'This would take the total to {total}. The limit "{rule["name"]}" is {limit}.'
    return _REASONS.get(kind) or str(rule["reason"])


def _format_total(number: float, cap: Mapping[str, Any], approval: Approval) -> str:
    """Format a cap's figure as money if the cap adds up a money argument as it is, with no arithmetic."""
    if not (counted := find_counted_argument(cap["terms"]["amount"])):
        return f"{number:,}"
    *path, name = counted.split(".")
    arguments = copy.deepcopy(approval.arguments)
    with suppress(KeyError, TypeError):
        reduce(getitem, path, arguments)[name] = number
        return str(reduce(getitem, [*path, name], money.find_amounts(arguments, approval.tool_version.input_schema)))
    return f"{number:,}"


def _name_group(group: str) -> str:
    return f"any {group.removeprefix('role:')}" if group.startswith("role:") else group
