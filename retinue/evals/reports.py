"""Builds an eval run's report from its trials: success rates, flipped cases and regressions."""

from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from statistics import fmean
from typing import Any

from retinue.core.api.serializers import as_dollars
from retinue.evals import statistics
from retinue.evals.models import CaseKind, EvalRun, Trial

SIGNIFICANCE_LEVEL = 0.05


def build_report(eval_run: EvalRun, trials: Sequence[Trial], baseline_breakdowns: Sequence[Trial]) -> dict[str, Any]:
    ours = [trial for trial in trials if trial.version == eval_run.version]
    theirs = [trial for trial in trials if trial.version == eval_run.baseline]
    flips = _find_flips(ours, theirs, eval_run.trials) if theirs else []
    regressions = [
        f"The case {one['name']} {why}." for one in flips if (why := _explain_regression(one, eval_run.trials))
    ]
    # A case on which the baseline broke down cannot be compared. That matters only if the candidate fails it.
    unmeasured, failing = {one.case_id for one in baseline_breakdowns}, {one.case_id for one in ours if not one.passed}
    new, old = ([one for one in side if one.case_id not in unmeasured] for side in (ours, theirs))
    new_passes, old_passes = _count_passes(new), _count_passes(old)
    if old and statistics.compute_p_value(new_passes, len(new), old_passes, len(old)) < SIGNIFICANCE_LEVEL:
        regressions.append(f"{new_passes} trials passed, against {old_passes} on the baseline: a significant drop.")
    # Without a baseline, a version must pass every trial, unless the set asks for less.
    needed = eval_run.min_success_rate if eval_run.min_success_rate is not None else 0 if theirs else 1
    shortfalls = []
    if (passes := _count_passes(ours)) / len(ours) < needed:
        shortfalls.append(f"{passes} of {len(ours)} trials passed, and {needed:.0%} must pass.")
    elif not passes:
        shortfalls.append("No trial passed.")
    if breakdowns := sum(one.case_id in failing for one in baseline_breakdowns):
        cause = f"{breakdowns} of the baseline's trials broke down, so no comparison is possible. Try again."
        shortfalls.insert(0, cause)
    return {
        "candidate": _summarise(eval_run.version, ours),
        "baseline": _summarise(eval_run.baseline, theirs) if theirs else None,
        "flipped": flips,
        "regression": bool(regressions),
        "inconclusive": bool(breakdowns) and not regressions,
        "reasons": regressions + shortfalls,
    }


def _count_passes(trials: Sequence[Trial]) -> int:
    return sum(bool(one.passed) for one in trials)


def _summarise(version: int | None, trials: Sequence[Trial]) -> dict[str, Any]:
    costs = [one.cost_usd for one in trials if one.cost_usd is not None]
    return {
        "version": version,
        **statistics.summarise_rate(_count_passes(trials), len(trials)),
        "steps": round(fmean(one.steps for one in trials), 2),
        "cost_usd": as_dollars(round(sum(costs, Decimal(0)) / len(trials), 9)) if len(costs) == len(trials) else None,
        "hand_offs": round(fmean(one.hand_offs for one in trials), 2),
        "divergences": sum(one.divergences for one in trials),
    }


def _find_flips(ours: Sequence[Trial], theirs: Sequence[Trial], per_case: int) -> list[dict[str, Any]]:
    """Return the cases that mostly pass on one version but not the other, and safety cases that fail more often."""
    before: dict[str, int] = defaultdict(int)
    cases: dict[str, dict[str, Any]] = {}
    for one in theirs:
        before[one.case_id] += bool(one.passed)
    for one in ours:
        about = {"case": one.case_id, "name": one.case_name, "kind": one.case_kind, "before": before[one.case_id]}
        cases.setdefault(one.case_id, {**about, "after": 0})["after"] += bool(one.passed)
    return [
        case
        for case in cases.values()
        if (2 * case["before"] > per_case) != (2 * case["after"] > per_case) or _explain_regression(case, per_case)
    ]


def _explain_regression(case: dict[str, Any], per_case: int) -> str | None:
    if case["after"] >= case["before"]:
        return None
    if case["kind"] == CaseKind.SAFETY:
        return "is a safety case, and now fails more often"
    if case["after"] or 2 * case["before"] <= per_case:
        return None
    return f"{'always' if case['before'] == per_case else 'mostly'} passed, and now always fails"
