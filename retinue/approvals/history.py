"""Lists the edits that reviewers have made to a call, over all of the call's approvals."""

from dataclasses import dataclass
from typing import Any

from retinue.approvals.models import Approval, Decision
from retinue.core import jsontext, money


@dataclass(frozen=True)
class Edit:
    decision: Decision
    # Only the arguments that changed. An argument that was added or removed is missing from one side.
    before: dict[str, Any]
    after: dict[str, Any]
    amounts_before: dict[str, Any]
    amounts_after: dict[str, Any]


def list_edits(approval: Approval) -> list[Edit]:
    """Return the edits that led to this approval, and any edit with which it was decided, oldest first."""
    if approval.tool_call.original_arguments is None:
        return []
    editing = Decision.objects.filter(
        approval__tool_call_id=approval.tool_call_id, approval_id__lte=approval.id, arguments__isnull=False
    )
    schema = approval.tool_version.input_schema
    return [_compare(decision, schema) for decision in editing.select_related("member", "approval").order_by("id")]


def _compare(decision: Decision, schema: dict[str, Any]) -> Edit:
    old, new = decision.approval.arguments, decision.arguments
    old_amounts, new_amounts = money.find_amounts(old, schema), money.find_amounts(new, schema)

    def encode(name: str, arguments: dict[str, Any], amounts: dict[str, Any]) -> bytes:
        # A new currency changes an amount, even if its number stays.
        return jsontext.encode([name in arguments, arguments.get(name), amounts.get(name)], sort_keys=True)

    changed = {name for name in old | new if encode(name, old, old_amounts) != encode(name, new, new_amounts)}
    sides = (old, new, old_amounts, new_amounts)
    return Edit(decision, *({name: value for name, value in side.items() if name in changed} for side in sides))
