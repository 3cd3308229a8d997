"""Collects every rule that applies to a call, and stores the verdict on the call."""

from typing import Any

from django.db.models import Q

from retinue.calls import attachments, breakers, ledger, repeats
from retinue.calls.call_facts import build_facts_for_rules
from retinue.calls.context import CallContext
from retinue.gate import evaluation
from retinue.gate.cap_rules import CAP_SCOPE
from retinue.gate.facts import Facts, replace_agent
from retinue.gate.grant_rules import GRANT
from retinue.gate.rules import Gate, Verdict
from retinue.origins import destination_rule, tracing
from retinue.origins.kinds import Origins
from retinue.runs import live_rules
from retinue.runs.models import CallStatus, Run, ToolCall


def evaluate_call(
    context: CallContext, call: ToolCall, *, awaits_preview: bool = False, early_caps: bool = False
) -> Verdict:
    """Return the call's verdict, and set `call.tool` to the tool as it is now. Raises LockTimeout.

    The call reserves its amount against each cap. With `awaits_preview` only a denial is final, so nothing else is
    stored or reserved. `early_caps` then still evaluates the caps whose expressions do not need the preview.
    """
    run, facts = context.run, build_facts_for_rules(context, call)
    terms, tool = live_rules.read_call_terms(context.agents, call.version)
    call.tool, has_read = tool, False
    if terms.reads_origins or tracing.has_destination(tool, call):
        facts["origins"], has_read = tracing.trace(run, call, tool)
    verdict = evaluation.evaluate(terms, facts, awaits_preview=awaits_preview)
    if verdict.gate != Gate.DENY:
        verdict = verdict.with_rules(
            *(destination_rule.list_rules(facts["origins"], verdict.grants) if has_read else ()),
            *attachments.list_access_rules(context, call),
            *(breakers.list_rules(context, call) or repeats.list_rules(context, call, verdict.effects)),
            *(rule for check in context.checks for rule in check.list_rules(run, call, verdict.effects)),
        )
    # A grant denies a call that overrides a bound argument, whose value then did not come from the context.
    if "origins" in facts and not (call.bound and verdict.gate == Gate.DENY and verdict.deciding_rule.kind == GRANT):
        _save_origins(call, facts["origins"])
    is_final = not awaits_preview or verdict.gate == Gate.DENY
    if not (is_final or early_caps):
        return verdict
    if scope := context.backend.get_cap_scope(run):
        facts[CAP_SCOPE] = scope
    cap_facts = replace_agent(facts, context.cap_agent)
    if not is_final:
        return live_rules.add_caps(verdict, tool.id, cap_facts, reserve_for=None, awaits_preview=True)
    verdict = live_rules.add_caps(verdict, tool.id, cap_facts, reserve_for=call.id)
    if (confirmation := _find_confirmation(run, call, verdict, facts)) is not None:
        verdict = evaluation.mark_confirmed(verdict)
    if call.origins is None and verdict.gate in (Gate.CONFIRM, Gate.REVIEW):
        _save_origins(call, tracing.trace(run, call, tool)[0])  # For the reviewer.
    stored: dict[str, Any] = {
        "gate": verdict.gate,
        "rule": verdict.rule_as_json(),
        "rules": verdict.rules_as_json(),
        "confirmation": call.confirmation if call.attempts else confirmation,
    }
    if repeats.list_repeated_call_ids(stored["rules"]) - repeats.list_repeated_call_ids(call.rules):
        # Whoever approved this call did not know that it is a repeat.
        stored |= {"approved_gate": Gate.ALLOW, "approved_votes": {}}
    ledger.save(call, **{name: value for name, value in stored.items() if getattr(call, name) != value})
    return verdict


def _save_origins(call: ToolCall, origins: Origins) -> None:
    if origins != call.origins:
        ledger.save(call, origins=origins)


def _find_confirmation(run: Run, call: ToolCall, verdict: Verdict, facts: Facts) -> int | None:
    """Return the index of an entry in `run.confirmed` that covers the call, and is neither used nor voided."""
    if not run.confirmed or call.approval_id or verdict.gate != Gate.CONFIRM:
        return None
    # A confirmation is free again if the call that used it was never sent.
    using = ToolCall.objects.filter(Q(attempts__gt=0) | Q(status=CallStatus.PENDING), run=run).exclude(pk=call.pk)
    used = {*range(run.void_confirmations), *using.values_list("confirmation", flat=True)}
    unused = {index: given for index, given in enumerate(run.confirmed) if index not in used}
    return evaluation.find_confirmation(verdict, str(call.tool_id), facts, unused)
