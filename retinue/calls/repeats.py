"""The rules that keep a write from being made twice by accident, and a rejected call from being asked for again.

A write that the caller's history already has needs a review. So does a write whose outcome is unknown in any run of
the tenant.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from retinue.calls.context import CallContext
from retinue.gate.effects import Effects
from retinue.gate.rules import Gate, Rule
from retinue.runs.history import IdenticalCall, Relation
from retinue.runs.models import CallStatus, ToolCall
from retinue.tools.models import ToolVersion

MAX_LISTED = 20

ALREADY_HAPPENED = Rule("already_happened", Gate.DENY, "A late response shows the call took effect.")
_ALREADY_REJECTED = Rule("already_rejected", Gate.DENY, "A person has rejected an identical call.")
_SETTLED_BY_A_PERSON = Rule(
    "repeat_of_unknown", Gate.REVIEW, "An identical call had an unknown outcome, which a person resolved."
)
_UNKNOWN_IN_RELATED_RUN = Rule(
    "repeat_of_unknown", Gate.DENY, "A related run has made an identical call, which may have taken effect."
)
_MADE_IN_A_FORK = Rule(
    "repeat_in_fork", Gate.REVIEW, "A fork of this run, or the run it was forked from, has requested an identical call."
)
_SENT_IN_A_FORK = Rule(
    "repeat_in_fork", Gate.DENY, "A fork of this run, or the run it was forked from, has since sent an identical call."
)
_REPEAT = "The same call has already been made or asked for. Sending this one too would repeat its effect."
_REPEAT_OF_ERROR = "The same call has already ended in an error, and may have taken effect."
_REPEAT_OF_UNKNOWN = "Another run has made the same call, and nobody knows yet whether that call took effect."


def list_rules(context: CallContext, call: ToolCall, effects: Effects) -> Iterator[Rule]:
    history = context.find_history(call, effects)
    yield from _list_rules_from_decisions(call, history)
    if not effects.writes or call.may_have_earlier_effect or call.version.commits_with_result:
        return
    yield from _list_rules_from_other_trees(call, history)
    if effects.repeatable:
        return
    if not _is_harmless_twice(call.version, effects) and (made := _list_repeated(call, history)):
        reason = _REPEAT_OF_ERROR if all(other.status == CallStatus.FAILED for other in made) else _REPEAT
        yield _make_review_rule("repeat", reason, [other.id for other in made])
    if unknown := context.backend.find_unknown_outcomes(call):
        yield _make_review_rule("repeat_of_unknown", _REPEAT_OF_UNKNOWN, unknown)


def list_repeated_call_ids(rules: Sequence[dict[str, Any]]) -> set[str]:
    """Return the earlier calls that these stored rules tell a reviewer about."""
    return {call_id for rule in rules for call_id in rule.get("tool_calls", ())}


def _is_harmless_twice(version: ToolVersion, effects: Effects) -> bool:
    # A POST is idempotent only under one key, and a new call has a new key.
    depends_on_key = (version.http or {}).get("method") == "POST"
    return effects.idempotent and (effects.reversible or not depends_on_key)


def _make_review_rule(kind: str, reason: str, call_ids: list[str]) -> Rule:
    return Rule(kind, Gate.REVIEW, reason, {"tool_calls": call_ids[-MAX_LISTED:]})


def _list_rules_from_decisions(call: ToolCall, history: Sequence[IdenticalCall]) -> Iterator[Rule]:
    """Apply what people have decided about the same call. Their decision holds throughout a run tree."""
    for one in history:
        other, is_own = one.call, one.relation == Relation.OWN
        if other.status == CallStatus.SUCCEEDED or one.relation not in (Relation.OWN, Relation.SAME_TREE):
            continue
        # An identical call in the same step has an approval of its own.
        if other.status == CallStatus.REJECTED and (other.step < call.step or not is_own):
            yield _ALREADY_REJECTED
        elif other.status == CallStatus.OUTCOME_UNKNOWN and not is_own:
            yield _UNKNOWN_IN_RELATED_RUN
        elif other.conflict:
            yield ALREADY_HAPPENED
        elif other.resolved_by_id:
            yield _SETTLED_BY_A_PERSON


def _list_rules_from_other_trees(call: ToolCall, history: Sequence[IdenticalCall]) -> Iterator[Rule]:
    """Stop a fork from replaying a write of its original unasked, even a `repeatable` write."""
    for one in history:
        if one.relation in (Relation.OWN, Relation.SAME_TREE) or not one.may_be_in_effect:
            continue
        if one.call.status in (CallStatus.OUTCOME_UNKNOWN, CallStatus.EXECUTING):
            yield _UNKNOWN_IN_RELATED_RUN
        elif one.relation == Relation.OTHER_FORK:
            # A reviewer who was asked about this call before the other was sent has not agreed to both.
            yield _SENT_IN_A_FORK if one.call.started_at and one.call.started_at > call.created_at else _MADE_IN_A_FORK


def _list_repeated(call: ToolCall, history: Sequence[IdenticalCall]) -> list[ToolCall]:
    """Return the identical calls whose effect this call would repeat."""
    return [
        one.call
        for one in history
        if one.may_be_in_effect and one.is_same_occasion and (one.call.attempts or one.call.id < call.id)
        # If the other call's rules name this call, its reviewer knew of both calls and agreed to both.
        if call.id not in list_repeated_call_ids(one.call.rules)
    ]
