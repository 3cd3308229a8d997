"""What the rules say about one call, and what they get to see of it."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Q

from retinue.agents import gate, grants
from retinue.agents.caps import APART
from retinue.agents.rules import Gate, Rule, Verdict
from retinue.core import cel
from retinue.core.jsontext import as_value
from retinue.runs import family
from retinue.runs.calls import attachments, breakers, ledger, repeats
from retinue.runs.models import CallStatus, Purpose, Run, ToolCall
from retinue.tools import sieve
from retinue.tools.models import Effects

_NO_CONTRACT_YET = Rule("no_contract", Gate.DENY, "Nothing is changed before the contract is agreed.")


def verdict_for(run: Run, call: ToolCall, *, awaits_preview: bool = False) -> Verdict:
    """The gate's verdict, tightened by what has happened in this run, and kept on the call.

    Unless the preview is awaited, the call takes its share of each cap. Raises Busy if that has to wait.
    """
    assert call.tool_version
    facts = facts_for_rules(run, call)
    verdict = gate.judge(run.agent, call.tool_version, facts, lenders=run.lenders, awaits_preview=awaits_preview)
    if verdict.gate != Gate.DENY:
        verdict = verdict.plus(*attachments.rules_from_access(run, call))
        verdict = verdict.plus(*_rules_from_history(run, call, verdict.effects))
        if (call.verification or {}).get("of") == call.fingerprint:
            verdict = verdict.plus(Rule.from_json(call.verification["rule"]))
        if verdict.effects.writes and run.owes_contract:
            verdict = verdict.plus(_NO_CONTRACT_YET)
    if awaits_preview and verdict.gate != Gate.DENY:
        return verdict
    verdict = gate.with_caps(verdict, call.tool_version, facts_for_caps(run, facts), reserve_for=call.id)
    confirmation = _confirmation_for(run, call, verdict, facts)
    verdict = verdict if confirmation is None else gate.as_confirmed(verdict)
    kept: dict[str, Any] = {
        "gate": verdict.gate,
        "rule": verdict.as_json(),
        "rules": verdict.rules_as_json(),
        "confirmation": call.confirmation if call.attempts else confirmation,
    }
    if repeats.calls_named_in(kept["rules"]) - repeats.calls_named_in(call.rules):
        # Whoever approved this call did not know that it is a repeat.
        kept |= {"approved_gate": Gate.ALLOW, "approved_votes": {}}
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


def facts_for_rules(run: Run, call: ToolCall) -> dict[str, Any]:
    """The same facts, on which an expression fails if it reads a field that a grant hides in the preview."""
    assert call.tool_version
    if "preview" in (facts := facts_about(run, call)):
        paths = [*grants.hidden_in_preview(run.agents, call.tool_version), *hidden_by_recorded_grants(call)]
        facts[cel.HIDDEN] = sieve.names_hidden_by(paths)
    return facts


def hidden_by_recorded_grants(call: ToolCall) -> list[str]:
    """What the call's grants hid when the call was last judged, even if they have been revoked since."""
    return [
        path for rule in call.rules if rule["kind"] == grants.GRANT for path in rule.get("terms", {}).get("hide", ())
    ]


def facts_for_caps(run: Run, facts: dict[str, Any]) -> dict[str, Any]:
    """A call counts as the first agent's, which could otherwise use up another's allowance in place of its own."""
    apart = {APART: run.root_id or run.id} if run.eval_run_id else {}
    return {**facts, "agent": gate.agent_facts(family.first_agent_of(run)), **apart}


def _rules_from_history(run: Run, call: ToolCall, effects: Effects) -> Iterator[Rule]:
    if breakers.is_withdrawn(run, call.tool_id) and not call.attempts:
        yield Rule("withdrawn", Gate.DENY, breakers.withdrawal_of(run, call))
    else:
        yield from repeats.rules_for(run, call, effects)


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
