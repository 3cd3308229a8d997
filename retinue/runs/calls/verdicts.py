"""What the rules say about one call, and what they get to see of it."""

from collections.abc import Iterable, Iterator
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet, TextField
from django.db.models.functions import Coalesce

from retinue.agents import gate
from retinue.agents.caps import APART, CAP
from retinue.agents.rules import Gate, Rule, Verdict
from retinue.core import locks
from retinue.core.compiled import Compiled
from retinue.core.fields import IdField
from retinue.core.jsontext import as_value
from retinue.runs import family
from retinue.runs.builtins import catalog
from retinue.runs.calls import attachments, breakers, ledger
from retinue.runs.models import MAY_HAVE_HAPPENED, CallStatus, Purpose, Run, ToolCall
from retinue.tools.models import Effects

ALREADY_HAPPENED = Rule("already_happened", Gate.DENY, "A late answer shows that it took effect.")
_ALREADY_REJECTED = Rule("already_rejected", Gate.DENY, "A person has rejected this very call.")
_REPEAT_OF_UNKNOWN = Rule("repeat_of_unknown", Gate.REVIEW, "It repeats a call whose outcome a person had to settle.")
_UNKNOWN_NEARBY = Rule(
    "repeat_of_unknown", Gate.DENY, "A related run has made this very call, and it may have taken effect."
)


_NO_CONTRACT_YET = Rule("no_contract", Gate.DENY, "Nothing is changed before the contract is agreed.")
_MADE_IN_A_FORK = Rule(
    "repeat_in_fork", Gate.REVIEW, "A fork of this run, or the run that it forks, has made or asked for this very call."
)
_SENT_IN_A_FORK = Rule(
    "repeat_in_fork", Gate.DENY, "A fork of this run, or the run that it forks, has sent this very call meanwhile."
)


def verdict_for(run: Run, call: ToolCall, *, awaits_preview: bool = False) -> Verdict:
    """The gate's verdict, tightened by what has happened in this run, and kept on the call.

    Unless the preview is awaited, the call takes its share of each cap. Raises Busy if that has to wait.
    """
    assert call.tool_version
    facts = facts_about(run, call)
    verdict = gate.judge(run.agent, call.tool_version, facts, lenders=run.lenders, awaits_preview=awaits_preview)
    if verdict.gate != Gate.DENY:
        verdict = verdict.plus(*attachments.rules_from_access(run, call), *_rules_from_history(run, call))
        verdict = verdict.plus(*_rules_from_other_runs(run, call, verdict.effects))
        if (call.verification or {}).get("of") == call.fingerprint:
            verdict = verdict.plus(Rule.from_json(call.verification["rule"]))
        if verdict.effects.writes and run.owes_contract:
            verdict = verdict.plus(_NO_CONTRACT_YET)
    if awaits_preview and verdict.gate != Gate.DENY:
        return verdict
    verdict = gate.with_caps(verdict, call.tool_version, facts_for_caps(run, facts), reserve_for=call.id)
    confirmation = _confirmation_for(run, call, verdict, facts)
    verdict = verdict if confirmation is None else gate.as_confirmed(verdict)
    kept = {
        "gate": verdict.gate,
        "rule": verdict.as_json(),
        "rules": verdict.rules_as_json(),
        "has_shares": call.has_shares or any(rule.kind == CAP for rule in verdict.rules),
        "confirmation": call.confirmation if call.attempts else confirmation,
    }
    if changes := {name: value for name, value in kept.items() if getattr(call, name) != value}:
        ledger.save(call, **changes)
    return verdict


def facts_about(run: Run, call: ToolCall, effects: Effects | None = None) -> dict[str, Any]:
    """What a tenant's CEL expressions can see."""
    version = call.tool_version
    assert version
    facts = gate.facts_of(
        run.agent, version, effects or version.effects, arguments=call.arguments, context=run.context, call_id=call.id
    )
    if version.preview and not call.companion_of_id and (before := call.companion(Purpose.BEFORE)):
        facts |= {"preview": as_value(before.result)} if before.status == CallStatus.SUCCEEDED else {}
    if call.status == CallStatus.SUCCEEDED:
        facts["result"] = as_value(call.result)
    return facts


def facts_for_caps(run: Run, facts: dict[str, Any]) -> dict[str, Any]:
    """A call counts as the first agent's, which could otherwise use up another's allowance in place of its own."""
    apart = {APART: run.root_id or run.id} if run.eval_run_id else {}
    return {**facts, "agent": gate.agent_facts(family.first_agent_of(run)), **apart}


def _rules_from_history(run: Run, call: ToolCall) -> Iterator[Rule]:
    if breakers.is_withdrawn(run, call.tool_id) and not call.attempts:
        yield Rule("withdrawn", Gate.DENY, breakers.withdrawal_of(run, call))
        return
    for other in (one for one in _unsuccessful_twins_of(run, call) if one.id != call.id):
        is_a_relatives = other.run_id != run.id and not call.undoes_id
        # A twin in one turn has its own approval.
        if other.status == CallStatus.REJECTED and (other.step < call.step or is_a_relatives):
            yield _ALREADY_REJECTED
        elif other.status == CallStatus.OUTCOME_UNKNOWN and is_a_relatives:
            yield _UNKNOWN_NEARBY
        elif other.conflict:
            yield ALREADY_HAPPENED
        elif other.resolved_by_id:
            yield _REPEAT_OF_UNKNOWN


def _unsuccessful(alike: Q) -> QuerySet[ToolCall]:
    same = ToolCall.objects.filter(alike).exclude(status=CallStatus.SUCCEEDED)
    return same.only("run_id", "status", "step", "resolved_by_id", "conflict")


_IN_ONE_RUN = Compiled(lambda run, mark: _unsuccessful(Q(run=run, fingerprint=mark)), IdField("run"), TextField())


def _unsuccessful_twins_of(run: Run, call: ToolCall) -> Iterable[ToolCall]:
    if call.undoes_id:  # Each try at an undo is a run of its own.
        return _unsuccessful(Q(undoes_id=call.undoes_id))
    if run.root_id or run.has_children:
        return _unsuccessful(family.calls_in(run) & Q(fingerprint=call.fingerprint))
    return _IN_ONE_RUN(run.id, call.fingerprint)


def _rules_from_other_runs(run: Run, call: ToolCall, effects: Effects) -> Iterator[Rule]:
    """Those of its thread and its forks. A thread may well ask for the same again, but a fork only replays it."""
    head = Run.objects.only("origin_id", "branch_id").get(pk=run.root_id) if run.root_id and effects.writes else run
    if not (head.origin_id and effects.writes) or call.attempts or catalog.operation_of(call.tool_version):
        return
    with locks.briefly():
        locks.lock_name(f"calls of {head.origin_id}")
    heads = Run.objects.filter(origin_id=head.origin_id).exclude(pk=head.pk)
    others = family.families_of(heads)
    undone = ToolCall.objects.filter(undoes=OuterRef("pk"), status=CallStatus.SUCCEEDED)
    same = ToolCall.objects.filter(~Exists(undone), run__in=others, fingerprint=call.fingerprint)
    for other in same.filter(MAY_HAVE_HAPPENED).annotate(branch=Coalesce("run__branch_id", "run__root__branch_id")):
        if other.status in (CallStatus.OUTCOME_UNKNOWN, CallStatus.EXECUTING):
            yield _UNKNOWN_NEARBY
        elif other.branch != head.branch_id:
            # Whoever was asked about this one before the other went out has not agreed to both.
            yield _SENT_IN_A_FORK if other.started_at and other.started_at > call.created_at else _MADE_IN_A_FORK


def _confirmation_for(run: Run, call: ToolCall, verdict: Verdict, facts: dict[str, Any]) -> int | None:
    assert call.tool_version
    if not run.confirmed or call.approval_id or verdict.gate != Gate.CONFIRM:
        return None
    # One that answered a call which was never sent is free again.
    using = ToolCall.objects.filter(Q(attempts__gt=0) | Q(status=CallStatus.PENDING), run=run).exclude(pk=call.pk)
    used = set(using.exclude(confirmation=None).values_list("confirmation", flat=True))
    unused = {
        index: given
        for index, given in enumerate(run.confirmed)
        if index not in used and index >= run.void_confirmations
    }
    return gate.confirmation_for(verdict, call.tool_version, facts, unused)
