"""Dry runs of the gate, which explain a verdict or backtest a draft rule. Nothing is sent, reserved or recorded."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from decimal import Decimal
from itertools import islice
from typing import Any

from django.db.models import Q, QuerySet

from retinue.agents.models import Agent, Cap, Policy
from retinue.agents.policies import select_applicable
from retinue.approvals.models import Approval, ApprovalStatus
from retinue.calls import previews
from retinue.core import cel
from retinue.core.errors import as_field_error
from retinue.core.ids import new_id
from retinue.core.jsontext import as_value
from retinue.core.models import LIVE, find
from retinue.gate import cap_rules, evaluation, grant_rules
from retinue.gate.cap_rules import CAP, compute_amount, compute_key
from retinue.gate.facts import build_facts
from retinue.gate.rules import AUTONOMY, CONFIRMED, DEFAULT_GATE, POLICY, Gate, Rule, Verdict
from retinue.runs import live_rules
from retinue.runs.models import CallStatus, Purpose, ToolCall
from retinue.tools import response_filters
from retinue.tools.arguments import check_arguments
from retinue.tools.models import Tool

MAX_CALLS = 5000
MAX_CHANGES_SHOWN = 200

_PAGE = 100
_REEVALUATED_KINDS = (DEFAULT_GATE, POLICY, AUTONOMY, CONFIRMED)


@dataclass(frozen=True)
class Explanation:
    verdict: Verdict
    arguments: dict[str, Any]
    awaits_preview: bool


def explain(
    agent: Agent, *, tool: str, arguments: dict[str, Any], context: dict[str, Any], **given: Any
) -> Explanation:
    """Return the verdict that a new run's first call would get now. `given` may hold a `preview` to assume."""
    found = find(Tool, tool, field="tool")
    version = found.current_version()
    try:
        arguments = (
            grant_rules.evaluate_bindings(live_rules.read_bindings([agent]).get(found.id, {}), context) | arguments
        )
    except ValueError:
        pass  # The gate will deny the call, and say why.
    else:
        with as_field_error("arguments"):
            check_arguments(version, arguments)
    facts = build_facts(
        agent, version.name, found.effects, arguments=arguments, context=context, call_id=new_id("call")
    )
    facts |= given if version.preview else {}
    facts[cel.HIDDEN] = response_filters.find_hidden_names(live_rules.list_hidden_in_preview([agent], version))
    awaits_preview = bool(version.preview) and "preview" not in given
    verdict = evaluation.evaluate(live_rules.read_call_terms([agent], version)[0], facts, awaits_preview=awaits_preview)
    verdict = live_rules.add_caps(verdict, found.id, facts, reserve_for=None, awaits_preview=awaits_preview)
    if not awaits_preview and (unmet := previews.check_requirement(version, facts)):
        verdict = verdict.with_rules(unmet)
    return Explanation(verdict, arguments, awaits_preview and verdict.gate != Gate.DENY)


@dataclass(frozen=True)
class Change:
    call: ToolCall
    arguments: dict[str, Any]
    before: Verdict
    after: Verdict
    decision: str | None
    caps_unchecked: bool


@dataclass
class Backtest:
    examined: int = 0
    unreadable: int = 0
    caps_unchecked: int = 0
    is_complete: bool = True
    changes: list[Change] = field(default_factory=list)
    counts: Counter[tuple[str, str, str | None]] = field(default_factory=Counter)


def backtest(draft: Policy, replaces: Policy | None, calls: QuerySet[ToolCall]) -> Backtest:
    """Evaluate past calls twice under today's policies: without the draft, and with it.

    The rules from grants and caps are taken from each call's record, because neither can be replayed.
    """
    today, result = list(Policy.objects.filter(LIVE).order_by("id")), Backtest()
    drafted = [*(policy for policy in today if policy != replaces), draft]
    touched = (_match_calls(draft) | _match_calls(replaces or draft)) & Q(run__eval_run_id=None)
    capped = {tool_id for tool_ids in Cap.objects.filter(LIVE).values_list("tools", flat=True) for tool_id in tool_ids}
    evaluated = calls.filter(touched, gate__isnull=False, run__erased_at=None)
    for call, decision in _pair_with_decisions(evaluated):
        if result.examined == MAX_CALLS:
            result.is_complete = False
            break
        result.examined += 1
        facts = _build_original_facts(call)
        result.unreadable += bool(draft.when) and cel.evaluate(str(draft.when), facts, bool) is None
        before, after = (_reevaluate(call, facts, applying) for applying in (today, drafted))
        if _get_requirements(before) != _get_requirements(after):
            result.counts[before.gate, after.gate, decision] += 1
            caps_unchecked = call.tool_id in capped and not any(rule.kind == CAP for rule in after.rules)
            result.caps_unchecked += caps_unchecked
            if len(result.changes) < MAX_CHANGES_SHOWN:
                result.changes.append(Change(call, facts["args"], before, after, decision, caps_unchecked))
    return result


def backtest_cap(draft: Cap, calls: QuerySet[ToolCall]) -> dict[str, Any]:
    """Replay the calls that succeeded, in order, against a draft cap. Calls that it would deny add nothing."""
    happened = calls.filter(
        tool__in=draft.tools, status=CallStatus.SUCCEEDED, run__eval_run_id=None, run__erased_at=None
    )
    found = [call for call, _ in islice(_pair_with_decisions(happened), MAX_CALLS + 1)]
    reservations: dict[str, deque[tuple[datetime, Decimal]]] = defaultdict(deque)
    totals: dict[str, Decimal] = defaultdict(Decimal)
    over, unreadable = [], 0
    for call in reversed(found[:MAX_CALLS]):
        try:
            facts = _build_original_facts(call) | {"args": call.arguments}
            key, amount = compute_key(draft.terms, facts), compute_amount(draft.terms, facts)
        except ValueError:
            unreadable += 1
            continue
        window_start = call.created_at - timedelta(seconds=draft.window_seconds)
        while reservations[key] and reservations[key][0][0] <= window_start:
            totals[key] -= reservations[key].popleft()[1]
        if is_over := totals[key] + amount > draft.max:
            over.append({"call": call, "total": cap_rules.as_number(totals[key] + amount)})
        if not (is_over and draft.gate == Gate.DENY):
            reservations[key].append((call.created_at, amount))
            totals[key] += amount
    counts = {"examined": len(found[:MAX_CALLS]), "unreadable": unreadable, "changed": len(over)}
    return counts | {"is_complete": len(found) <= MAX_CALLS, "changes": over[::-1][:MAX_CHANGES_SHOWN]}


def _match_calls(policy: Policy) -> Q:
    about = {"tool_id": policy.tool_id, "run__agent_id": policy.agent_id}
    return Q(tool__isnull=False, **{name: id_ for name, id_ in about.items() if id_})


def _pair_with_decisions(calls: QuerySet[ToolCall]) -> Iterator[tuple[ToolCall, str | None]]:
    """Yield each call with the decision on its approval, newest first, reading a page at a time."""
    calls = calls.select_related("run__agent", "tool", "tool_version").prefetch_related("companion_rows")
    calls = calls.defer("result").order_by("-id")
    page = list(calls[:_PAGE])
    while page:
        approvals = Approval.objects.filter(pk__in=[call.approval_id for call in page if call.approval_id])
        statuses = dict(approvals.values_list("id", "status"))
        for call in page:
            decision = statuses.get(call.approval_id or "")
            was_edited = decision == ApprovalStatus.APPROVED and call.original_arguments is not None
            yield call, "edited" if was_edited else decision
        page = list(calls.filter(pk__lt=page[-1].id)[:_PAGE])


def _build_original_facts(call: ToolCall) -> dict[str, Any]:
    """Return the facts that the gate first evaluated for a call, before any edit."""
    assert call.tool
    arguments = call.arguments if call.original_arguments is None else call.original_arguments
    effects = call.tool.effects_of(call.version)
    facts = build_facts(
        call.run.agent, call.version.name, effects, arguments=arguments, context=call.run.context, call_id=call.id
    )
    taken = (row for row in call.companions if row.purpose == Purpose.BEFORE and row.status == CallStatus.SUCCEEDED)
    return {**facts, "preview": as_value(preview.result)} if (preview := next(taken, None)) else facts


def _reevaluate(call: ToolCall, facts: Mapping[str, Any], candidates: Sequence[Policy]) -> Verdict:
    assert call.tool
    effects, agent = call.tool.effects_of(call.version), call.run.agent
    applying = select_applicable(candidates, agent.id, call.tool_id)
    # A cap's recorded rule for an edited call is about the edited arguments.
    left_out = _REEVALUATED_KINDS if call.original_arguments is None else (*_REEVALUATED_KINDS, CAP)
    recorded = [Rule.from_json(rule) for rule in call.rules if rule["kind"] not in left_out]
    verdict = Verdict((*evaluation.evaluate_policies(effects, agent.autonomy, applying, facts), *recorded), effects)
    confirmed = {} if call.confirmation is None else {0: call.run.confirmed[call.confirmation]}
    is_confirmed = evaluation.find_confirmation(verdict, call.tool.id, facts, confirmed) is not None
    return evaluation.mark_confirmed(verdict) if is_confirmed else verdict


def _get_requirements(verdict: Verdict) -> tuple[str, set[tuple[str, int]]]:
    asks = verdict.gate in (Gate.CONFIRM, Gate.REVIEW)
    return verdict.gate, {(wanted["group"], wanted["count"]) for wanted in verdict.reviewers if asks}
