"""Reassigns pending approvals to the reviewers that the rules name now, after a policy or a cap changes.

A call that has begun to wait is never sent without a person's approval, even if no rule asks for one any more.
"""

from collections.abc import Iterator
from functools import partial

from django.db import transaction
from django.db.models import Q, QuerySet

from retinue.agents.models import Cap, Policy
from retinue.approvals import queue, votes
from retinue.approvals.models import Approval, ApprovalStatus
from retinue.calls.call_facts import build_facts_for_rules
from retinue.core.actors import SYSTEM, Actor
from retinue.core.models import LIVE
from retinue.core.scope import system_scope, tenant_scope
from retinue.engine.driver import make_context
from retinue.gate import evaluation
from retinue.gate.cap_rules import CAP
from retinue.gate.grant_rules import GRANT
from retinue.gate.reviewers import Reviewers, count_votes_needed, get_escalation_key, has_enough_votes
from retinue.gate.rules import AUTONOMY, DEFAULT_GATE, POLICY, Gate, Rule, Verdict
from retinue.runs import live_rules
from retinue.runs.models import Run
from retinue.runs.store import lock_run

_REEVALUATED_KINDS = (DEFAULT_GATE, POLICY, AUTONOMY, GRANT)


def reassign_after_commit(rule: Policy | Cap, actor: Actor) -> None:
    """Reassign the approvals that cite a rule. Wait for the commit, because a run's lock comes before all others."""
    cites_it = Q(rules__contains=[{POLICY if isinstance(rule, Policy) else CAP: rule.id}])
    if found := list(_find_assigned().filter(cites_it).values_list("tenant_id", "run_id", "id")):
        transaction.on_commit(partial(_reassign_each, found, actor), robust=True)


def reassign_missed() -> None:
    """Reassign the approvals that a change missed, such as one that was requested while the rule was changing."""
    with system_scope():
        waiting = list(_find_assigned().values_list("tenant_id", "run_id", "id", "rules"))
        cited = {approval_id: _list_cited_versions(rules) for *_, approval_id, rules in waiting}
        ids = {rule_id for rules in cited.values() for rule_id, _ in rules}
        current = {*Policy.objects.filter(LIVE, pk__in=ids).values_list("id", "version")}
        current |= {*Cap.objects.filter(LIVE, pk__in=ids).values_list("id", "version")}
    _reassign_each([row[:3] for row in waiting if cited[row[2]] - current], SYSTEM)


def _find_assigned() -> QuerySet[Approval]:
    return Approval.objects.filter(status=ApprovalStatus.PENDING).exclude(reviewers=[])


def _list_cited_versions(rules: list[dict[str, str]]) -> set[tuple[str, object]]:
    return {(rule[rule["kind"]], rule["version"]) for rule in rules if rule["kind"] in (POLICY, CAP)}


def _reassign_each(found: list[tuple[str, str, str]], actor: Actor) -> None:
    for tenant_id, run_id, approval_id in found:
        with tenant_scope(tenant_id), lock_run(run_id) as run:
            for approval in _find_assigned().filter(pk=approval_id):  # The approval may have been decided meanwhile.
                _reassign(run, approval, actor)


def _reassign(run: Run, approval: Approval, actor: Actor) -> None:
    verdict = _reevaluate(run, approval)
    # If the rules only ask for more, the gate asks again before the call is sent.
    if all(any(_covers(new, old) for new in verdict.reviewers) for old in approval.reviewers):
        return
    escalated = {get_escalation_key(wanted) for wanted in approval.reviewers if wanted.get("escalated")}
    approval.reviewers = [
        {**new, "escalated": True} if get_escalation_key(new) in escalated else new for new in verdict.reviewers
    ]
    given = votes.tally_decisions(approval)
    if given and has_enough_votes(approval.reviewers, given):
        # Those who have voted cannot vote again, and a change of rules must not send the call by itself.
        queue.request_approval(make_context(run), approval.tool_call, verdict, actor)
        return
    approval.rule, approval.rules = verdict.rule_as_json(), verdict.rules_as_json()
    approval.votes_needed = count_votes_needed(verdict.reviewers)
    approval.route()
    approval.save(update_fields=["reviewers", "rule", "rules", "votes_needed", "groups", "escalates_at"])
    queue.set_claim(approval, None, None)
    queue.record(approval, "reassigned", {"rule": approval.rule, "reviewers": approval.reviewers}, actor)


def _reevaluate(run: Run, approval: Approval) -> Verdict:
    """Evaluate the call again, reserving nothing. A rule that now denies it is left to the check before sending."""
    context = make_context(run)
    given, _ = live_rules.read_call_terms(context.agents, approval.tool_version)
    verdict = evaluation.evaluate(given, build_facts_for_rules(context, approval.tool_call))
    rules = [rule for rule in verdict.rules if rule.kind in _REEVALUATED_KINDS] + list(_list_recorded_rules(approval))
    rules = [rule for rule in rules if rule.gate in (Gate.ALLOW, Gate.CONFIRM, Gate.REVIEW)]
    if not any(rule.gate == approval.gate for rule in rules):
        reason = "The rule that held this call has changed, but a person still has to decide."
        rules.append(Rule("earlier_rule", Gate(approval.gate), reason))
    return Verdict(tuple(rules), verdict.effects, verdict.grants)


def _list_recorded_rules(approval: Approval) -> Iterator[Rule]:
    for rule in map(Rule.from_json, approval.rules):
        if rule.kind == CAP:
            cap = Cap.objects.filter(LIVE, pk=rule.details[CAP], tools__contains=[approval.tool_call.tool_id]).first()
            if cap and rule.gate != Gate.ALLOW and rule.details["total"] > cap.max:
                terms = rule.details["terms"] | {"gate": cap.gate, "reviewers": cap.reviewers}
                yield Rule(CAP, Gate(cap.gate), rule.reason, {**rule.details, "version": cap.version, "terms": terms})
        elif rule.kind not in (*_REEVALUATED_KINDS, "earlier_rule"):
            yield rule


def _covers(new: Reviewers, old: Reviewers) -> bool:
    return get_escalation_key(new) == get_escalation_key(old) and new["count"] >= old["count"]
