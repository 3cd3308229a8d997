"""Counts patterns in an agent's real runs, such as missing tools and unused grants. No model is involved."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import groupby
from typing import Any

from django.db.models import Count, Exists, F, OuterRef, Q
from django.db.models.functions import Left

from retinue.agents.grants import find_grants
from retinue.agents.models import Agent
from retinue.approvals.models import Approval, ApprovalStatus, Decision
from retinue.evals import topics
from retinue.runs.models import CONCLUDED, REAL, CallStatus, Run, RunKind, ToolCall
from retinue.tools.models import ESCALATE, Tool

MAX_RUNS = 2000
MAX_SHOWN = 10
# Lower counts could be chance.
MIN_REPEATS = 3
MIN_APPROVALS = 5

_SEQUENCE_LENGTHS = (4, 3, 2)


def compute_insights(agent: Agent, since: datetime) -> dict[str, Any]:
    real = Run.objects.filter(REAL, agent=agent, kind=RunKind.AGENT, erased_at=None, created_at__gte=since)
    run_ids = list(real.order_by("-id").values_list("id", flat=True)[:MAX_RUNS])
    concluded = Run.objects.filter(CONCLUDED, pk__in=run_ids).annotate(opening=Left("input", 500)).order_by("-id")
    ended = list(concluded.values("id", "opening", "outcome", "stop_reason", prompt_id=F("loop__prompt_id")))
    calls = ToolCall.objects.filter(run_id__in=run_ids, companion_of=None)
    failures = Counter(one["stop_reason"] or one["outcome"] for one in ended if one["outcome"] != "success")
    return {
        "agent": agent.id,
        "agent_name": agent.name,
        "runs": len(run_ids),
        "concluded_runs": len(ended),
        "requests": topics.find_topics(ended)[:MAX_SHOWN],
        "failures": [{"reason": reason, "runs": count} for reason, count in failures.most_common(MAX_SHOWN)],
        "lacked": _find_missing_tools(calls),
        "unused_grants": _find_unused_grants(agent, calls, since) if run_ids else [],
        "troubled_tools": _find_troubled_tools(calls),
        "sequences": _find_sequences(calls),
        "always_approved": _find_always_approved(run_ids),
    }


def _find_unused_grants(agent: Agent, calls: Any, since: datetime) -> list[dict[str, Any]]:
    granted = {one.content_object_id: one for one in find_grants(agent).select_related("content_object").order_by("id")}
    # A tool that another tool relies on is seldom called, and is needed all the more when it is.
    needed = _list_relied_on(grant.content_object for grant in granted.values())
    unused = {key: grant for key, grant in granted.items() if not (grant.content_object.builtin or key in needed)}
    # Check the sampled calls and then the whole period, or a seldom used grant would seem unused.
    by_agent = Q(run__agent=agent) | Q(run__delegator_ids__contains=[agent.id])
    for some in (calls, ToolCall.objects.filter(by_agent, run__eval_run_id=None, created_at__gte=since)):
        for tool_id in some.filter(tool__in=list(unused)).values_list("tool_id", flat=True).distinct():
            del unused[tool_id]
    return [{"grant": grant.id, "tool_name": grant.content_object.name} for grant in unused.values()]


def _list_relied_on(tools: Iterable[Tool]) -> set[str | None]:
    """Return the ids of the tools that these tools name as their `preview`, `reconcile`, `undo` or `fallback`."""
    return {
        tool_id
        for tool in tools
        for tool_id in (tool.fallback, *(one["tool"] for one in (tool.preview, tool.reconcile, tool.undo) if one))
    }


def _find_missing_tools(calls: Any) -> list[dict[str, Any]]:
    runs: dict[str, set[str]] = defaultdict(set)
    for name, run_id in calls.filter(rule__kind="no_grant").values_list("tool_name", "run_id"):
        runs[name].add(run_id)
    escalations = calls.filter(tool_name=ESCALATE, status=CallStatus.SUCCEEDED)
    for arguments, run_id in escalations.values_list("arguments", "run_id"):
        if wanted := arguments.get("missing_access", "").strip()[:200]:
            runs[wanted].add(run_id)
    most = sorted(runs.items(), key=lambda item: -len(item[1]))[:MAX_SHOWN]
    return [{"wanted": wanted, "runs": len(ids), "example_run": max(ids)} for wanted, ids in most]


def _find_troubled_tools(calls: Any) -> list[dict[str, Any]]:
    troubles = {
        "invalid": Q(status=CallStatus.FAILED, gate=None),
        "refused": Q(status=CallStatus.FAILED, attempts__gt=0, http_status__range=(400, 499)),
        "denied": Q(status=CallStatus.DENIED),
        "rejected": Q(status=CallStatus.REJECTED),
        "edited": Q(original_arguments__isnull=False),
    }
    rows = calls.filter(tool__isnull=False).values("tool_name")
    rows = rows.annotate(calls=Count("id"), **{name: Count("id", filter=test) for name, test in troubles.items()})
    counted = [(sum(row[name] for name in troubles), row) for row in rows]
    often = [pair for pair in counted if pair[0] >= max(MIN_REPEATS, pair[1]["calls"] / 10)]
    return [row for _, row in sorted(often, key=lambda pair: -pair[0])[:MAX_SHOWN]]


def _find_sequences(calls: Any) -> list[dict[str, Any]]:
    """Return the frequent sequences of tools, except those that only occur within a longer sequence."""
    made = calls.filter(tool__isnull=False, status=CallStatus.SUCCEEDED).order_by("run_id", "position")
    runs: Counter[tuple[str, ...]] = Counter()
    for _, rows in groupby(made.values_list("run_id", "tool_name"), key=lambda row: row[0]):
        names = [name for name, _ in groupby(name for _, name in rows)]
        runs.update({ngram for length in _SEQUENCE_LENGTHS for ngram in _list_ngrams(names, length)})
    frequent = {ngram: count for ngram, count in runs.items() if count >= MIN_REPEATS}
    covered = {
        part
        for ngram, count in frequent.items()
        for part in _list_ngrams(ngram, len(ngram) - 1)
        if frequent.get(part) == count
    }
    kept = sorted(frequent.keys() - covered, key=lambda ngram: (-frequent[ngram] * (len(ngram) - 1), ngram))
    return [{"tool_names": list(ngram), "runs": frequent[ngram]} for ngram in kept[:MAX_SHOWN]]


def _list_ngrams(names: Sequence[str], length: int) -> Iterator[tuple[str, ...]]:
    return (tuple(names[start : start + length]) for start in range(len(names) - length + 1))


def _find_always_approved(run_ids: list[str]) -> list[dict[str, Any]]:
    doubted = Decision.objects.filter(Q(decision=Decision.REJECT) | Q(arguments__isnull=False), approval=OuterRef("pk"))
    rows = Approval.objects.filter(run_id__in=run_ids).values("tool_call__tool_name")
    rows = rows.annotate(
        approved=Count("id", filter=Q(status=ApprovalStatus.APPROVED)), doubts=Count("id", filter=Q(Exists(doubted)))
    )
    sure = rows.filter(approved__gte=MIN_APPROVALS, doubts=0).order_by("-approved")[:MAX_SHOWN]
    return [{"tool_name": row["tool_call__tool_name"], "approvals": row["approved"]} for row in sure]
