"""Tries draft policies and caps on past calls. Nothing is sent, reserved or recorded."""

from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from decimal import Decimal
from functools import reduce
from operator import or_
from typing import Any

from django.db.models import Q, QuerySet

from retinue.agents.models import Cap, Policy
from retinue.agents.policies import select_applicable
from retinue.approvals.models import Approval, ApprovalStatus
from retinue.core import cel, money
from retinue.core.jsontext import as_value
from retinue.core.models import LIVE
from retinue.gate import evaluation
from retinue.gate.cap_rules import CAP, compute_amount, compute_key, evaluate_cap, make_cap_rule
from retinue.gate.facts import Facts, build_facts
from retinue.gate.rules import AUTONOMY, CONFIRMED, DEFAULT_GATE, POLICY, Gate, Rule, Verdict
from retinue.origins.destination_rule import UNTRUSTED_DESTINATION
from retinue.origins.tracing import fill_in_origins
from retinue.runs.models import UNSETTLED, CallStatus, Purpose, ToolCall

MAX_CALLS = 5000
MAX_CHANGES_SHOWN = 200

_PAGE = 100
_REEVALUATED_KINDS = (DEFAULT_GATE, POLICY, AUTONOMY, CONFIRMED)

Requirements = tuple[str, frozenset[tuple[str, int]]]  # A gate, and how many of each group must approve.


@dataclass(frozen=True)
class Change:
    call: ToolCall
    arguments: dict[str, Any]
    before: Verdict
    after: Verdict
    decision: str | None = None
    caps_unchecked: bool = False
    total: int | float | None = None

    @property
    def amounts(self) -> dict[str, Any]:
        return money.find_amounts(self.arguments, self.call.version.input_schema)


@dataclass
class Backtest:
    examined: int = 0
    unreadable: int = 0
    caps_unchecked: int = 0
    already_held: int = 0
    is_complete: bool = True
    changes: deque[Change] = field(default_factory=lambda: deque(maxlen=MAX_CHANGES_SHOWN))  # Newest first.
    counts: Counter[tuple[Requirements, Requirements, str | None]] = field(default_factory=Counter)

    @property
    def changed(self) -> int:
        return self.counts.total()

    @property
    def summary(self) -> list[dict[str, Any]]:
        lines = []
        for (before, after, decision), calls in self.counts.most_common():
            line: dict[str, Any] = {"before": before[0], "after": after[0], "decision": decision, "calls": calls}
            for side, (_, groups) in (("before", before), ("after", after)):
                if groups:
                    line[f"reviewers_{side}"] = [{"group": group, "count": count} for group, count in sorted(groups)]
            lines.append(line)
        return lines

    def note(self, change: Change) -> bool:
        """Record a call if its gate or its reviewers would change, and say whether they would."""
        before, after = _get_requirements(change.before), _get_requirements(change.after)
        if before != after:
            self.counts[before, after, change.decision] += 1
            self.caps_unchecked += change.caps_unchecked
            self.changes.appendleft(change)
        return before != after


class _Totals:
    """Keeps the running totals of some caps while calls are replayed, oldest first."""

    def __init__(self, rules: Sequence[Policy | Cap]) -> None:
        self._caps = [one for one in rules if isinstance(one, Cap)]
        self._counted: dict[str, deque[tuple[datetime, Decimal]]] = defaultdict(deque)
        self._totals: dict[str, Decimal] = defaultdict(Decimal)
        self._claims: list[tuple[str, datetime, Decimal]] = []

    def evaluate(self, call: ToolCall, facts: Facts) -> list[Rule]:
        rules, self._claims = [], []
        for cap in (one for one in self._caps if call.tool_id in one.tools):
            try:
                key, amount = compute_key(cap.terms, facts), compute_amount(cap.terms, facts)
            except ValueError:
                rules.append(make_cap_rule(cap.terms, Gate.DENY, f'The cap "{cap.name}" cannot count this call.'))
                continue
            counted, window_start = self._counted[key], call.created_at - timedelta(seconds=cap.window_seconds)
            while counted and counted[0][0] <= window_start:
                self._totals[key] -= counted.popleft()[1]
            rules.append(evaluate_cap(cap.terms, amount, self._totals[key] + amount))
            self._claims.append((key, call.created_at, amount))
        return rules

    def settle(self, call: ToolCall, verdict: Verdict) -> None:
        """Count the call that was last evaluated, if it would have gone ahead under this verdict."""
        was_stopped_by_gate = call.status in (CallStatus.DENIED, CallStatus.REJECTED, CallStatus.EXPIRED)
        may_have_happened = call.status in (*UNSETTLED, CallStatus.SUCCEEDED) or call.may_have_executed
        if (may_have_happened and verdict.gate != Gate.DENY) or (was_stopped_by_gate and verdict.gate == Gate.ALLOW):
            for key, at, amount in self._claims:
                self._counted[key].append((at, amount))
                self._totals[key] += amount


def backtest(drafts: Sequence[Policy | Cap], replaced: Sequence[Policy | Cap], calls: QuerySet[ToolCall]) -> Backtest:
    """Replay past calls twice under today's policies: with the `replaced` rules, and with the `drafts` in their place.

    The rules from grants and from other caps are taken from each call's record.
    """
    today, result = list(Policy.objects.filter(LIVE).order_by("id")), Backtest()
    new_policies = [one for one in drafts if isinstance(one, Policy)]
    drafted = [*(policy for policy in today if policy not in replaced), *new_policies]
    live_caps = list(Cap.objects.filter(LIVE))
    capped = {tool_id for cap in live_caps for tool_id in cap.tools}
    gone = {*Cap.objects.filter(~LIVE).values_list("id", flat=True), *(one.id for one in replaced)}
    old_totals, new_totals = _Totals(replaced), _Totals(drafts)
    touched = calls.filter(reduce(or_, map(_match_calls, (*drafts, *replaced))), gate__isnull=False)
    for call, decision in _replay(touched, result, [*today, *new_policies], before_edits=True):
        facts = _build_original_facts(call)
        new_caps = new_totals.evaluate(call, facts)
        before = _reevaluate(call, facts, today, gone, *old_totals.evaluate(call, facts))
        after = _reevaluate(call, facts, drafted, gone, *new_caps)
        if call.original_arguments is not None:  # What was sent, and so what counts, is the edited call.
            for totals in (old_totals, new_totals):
                totals.evaluate(call, facts | {"args": call.arguments})
        old_totals.settle(call, before)
        new_totals.settle(call, after)
        conditions = (cel.evaluate(policy.when, facts, bool) for policy in new_policies if policy.when)
        result.unreadable += None in conditions or any("total" not in rule.details for rule in new_caps)
        caps_unchecked = call.tool_id in capped and not any(rule.kind == CAP for rule in after.rules)
        result.note(Change(call, facts["args"], before, after, decision, caps_unchecked))
    return result


def backtest_cap(draft: Cap, replaces: Cap | None, calls: QuerySet[ToolCall]) -> Backtest:
    """Replay the calls that succeeded, as they were sent, against a draft cap. Calls that it would deny add nothing."""
    today, result, totals = list(Policy.objects.filter(LIVE).order_by("id")), Backtest(), _Totals([draft])
    gone = {*Cap.objects.filter(~LIVE).values_list("id", flat=True), *([replaces.id] if replaces else [])}
    succeeded = calls.filter(_match_calls(draft), status=CallStatus.SUCCEEDED)
    for call, decision in _replay(succeeded, result, today, before_edits=False):
        facts = _build_original_facts(call) | {"args": call.arguments}
        [rule], before = totals.evaluate(call, facts), _reevaluate(call, facts, today, gone)
        totals.settle(call, after := before.with_rules(rule))
        if "total" not in rule.details:
            result.unreadable += 1
        elif rule.gate != Gate.ALLOW:
            change = Change(call, call.arguments, before, after, decision, total=rule.details["total"])
            result.already_held += not result.note(change)
    return result


def _match_calls(rule: Policy | Cap) -> Q:
    if isinstance(rule, Cap):
        return Q(tool__in=rule.tools)
    about = {"tool_id": rule.tool_id, "run__agent_id": rule.agent_id}
    return Q(tool__isnull=False, **{name: id_ for name, id_ in about.items() if id_})


def _replay(
    calls: QuerySet[ToolCall], result: Backtest, policies: Sequence[Policy], *, before_edits: bool
) -> Iterator[tuple[ToolCall, str | None]]:
    """Yield the newest calls of real runs, oldest first, each with the decision on its approval.

    A call has its origins if one of the `policies` reads them.
    """
    readers = [policy for policy in policies if cel.reads(policy.when, "origins")]
    newest = calls.filter(run__eval_run_id=None, run__erased_at=None).order_by("-id")
    ids = list(newest.values_list("id", flat=True)[: MAX_CALLS + 1])
    result.is_complete, ids = len(ids) <= MAX_CALLS, ids[:MAX_CALLS][::-1]
    calls = calls.select_related("run__agent", "tool", "tool_version").prefetch_related("companion_rows")
    for start in range(0, len(ids), _PAGE):
        page = list(calls.defer("result").filter(pk__in=ids[start : start + _PAGE]).order_by("id"))
        approvals = Approval.objects.filter(pk__in=[call.approval_id for call in page if call.approval_id])
        statuses = dict(approvals.values_list("id", "status"))
        # Tracing looks for a call's `arguments`, so a copy stands in for a call that was edited afterwards.
        traced = _rewind_edits(page) if before_edits else page
        fill_in_origins([one for one in traced if select_applicable(readers, one.run.agent_id, str(one.tool_id))])
        for call, stand_in in zip(page, traced, strict=True):
            call.origins, call.rules = stand_in.origins, stand_in.rules
            result.examined += 1
            decision = statuses.get(call.approval_id or "")
            was_edited = decision == ApprovalStatus.APPROVED and call.original_arguments is not None
            yield call, "edited" if was_edited else decision


def _rewind_edits(calls: Sequence[ToolCall]) -> list[ToolCall]:
    """Replace each edited call with a copy that has its first arguments, origins and rule about destinations."""
    edited = {call.id: copy(call) for call in calls if call.original_arguments is not None}
    firsts = Approval.objects.filter(tool_call__in=list(edited)).order_by("tool_call_id", "id").distinct("tool_call_id")
    for call_id, origins, rules in firsts.values_list("tool_call_id", "origins", "rules"):
        call = edited[call_id]
        call.arguments, call.original_arguments, call.origins = call.original_arguments, None, origins
        call.rules = [
            *(rule for rule in call.rules if rule["kind"] != UNTRUSTED_DESTINATION),
            *(rule for rule in rules if rule["kind"] == UNTRUSTED_DESTINATION),
        ]
    return [edited.get(call.id, call) for call in calls]


def _build_original_facts(call: ToolCall) -> dict[str, Any]:
    """Return the facts that the gate first evaluated for a call, before any edit."""
    assert call.tool
    arguments = call.arguments if call.original_arguments is None else call.original_arguments
    effects = call.tool.effects_of(call.version)
    facts = build_facts(
        call.run.agent, call.version.name, effects, arguments=arguments, context=call.run.context, call_id=call.id
    )
    facts |= {} if call.origins is None else {"origins": call.origins}
    taken = (row for row in call.companions if row.purpose == Purpose.BEFORE and row.status == CallStatus.SUCCEEDED)
    return {**facts, "preview": as_value(preview.result)} if (preview := next(taken, None)) else facts


def _reevaluate(
    call: ToolCall, facts: Facts, candidates: Sequence[Policy], replayed: Collection[str], *added: Rule
) -> Verdict:
    """Return a past call's verdict under these policies. The rules `added` take the place of the caps `replayed`."""
    assert call.tool
    effects, agent = call.tool.effects_of(call.version), call.run.agent
    applying = select_applicable(candidates, agent.id, call.tool_id)
    # A cap's recorded rule for an edited call is about the edited arguments.
    left_out = _REEVALUATED_KINDS if call.original_arguments is None else (*_REEVALUATED_KINDS, CAP)
    kept = (rule for rule in call.rules if rule["kind"] not in left_out and rule.get(CAP) not in replayed)
    recorded = [*map(Rule.from_json, kept), *added]
    verdict = Verdict((*evaluation.evaluate_policies(effects, agent.autonomy, applying, facts), *recorded), effects)
    confirmed = {} if call.confirmation is None else {0: call.run.confirmed[call.confirmation]}
    is_confirmed = evaluation.find_confirmation(verdict, call.tool.id, facts, confirmed) is not None
    return evaluation.mark_confirmed(verdict) if is_confirmed else verdict


def _get_requirements(verdict: Verdict) -> Requirements:
    asks = verdict.gate in (Gate.CONFIRM, Gate.REVIEW)
    return verdict.gate, frozenset((wanted["group"], wanted["count"]) for wanted in verdict.reviewers if asks)
