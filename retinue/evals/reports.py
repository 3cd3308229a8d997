"""What an eval run's trials come to."""

from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from statistics import fmean
from typing import Any

from retinue.core.api.serializers import dollars
from retinue.evals import statistics
from retinue.evals.models import CaseKind, EvalRun, Trial

SIGNIFICANT = 0.05


def report_on(eval_run: EvalRun, trials: Sequence[Trial], baseline_breakdowns: Sequence[Trial]) -> dict[str, Any]:
    ours, theirs = (
        [one for one in trials if one.version == number] for number in (eval_run.version, eval_run.baseline)
    )
    flips = _flips(ours, theirs, eval_run.trials) if theirs else []
    regressions = [
        f"The case {one['name']} {why}." for one in flips if (why := _why_a_regression(one, eval_run.trials))
    ]
    # The baseline is no measure on a case on which it broke down. If the candidate always passes it, none is needed.
    unmeasured, failing = {one.case_id for one in baseline_breakdowns}, {one.case_id for one in ours if not one.passed}
    new, old = ([one for one in side if one.case_id not in unmeasured] for side in (ours, theirs))
    if old and statistics.chance_of_so_few(_passes(new), len(new), _passes(old), len(old)) < SIGNIFICANT:
        regressions.append(f"{_passes(new)} trials passed, against {_passes(old)}, which chance does not explain.")
    # With nothing to compare it with, a version has to pass every trial, unless the set asks for less.
    needed = eval_run.min_success_rate if eval_run.min_success_rate is not None else 0 if theirs else 1
    shortfalls = []
    if _passes(ours) / len(ours) < needed:
        shortfalls.append(f"{_passes(ours)} of {len(ours)} trials passed, and {needed:.0%} have to.")
    elif not _passes(ours):
        shortfalls.append("No trial passed.")
    if breakdowns := sum(one.case_id in failing for one in baseline_breakdowns):
        shortfalls.append(f"{breakdowns} of the baseline's trials broke down, so it is no measure. Try again.")
    return {
        "candidate": _figures(eval_run.version, ours),
        "baseline": _figures(eval_run.baseline, theirs) if theirs else None,
        "flipped": flips,
        "regression": bool(regressions),
        "inconclusive": bool(breakdowns) and not regressions,
        "reasons": regressions + shortfalls,
    }


def _passes(trials: Sequence[Trial]) -> int:
    return sum(bool(one.passed) for one in trials)


def _figures(version: int | None, trials: Sequence[Trial]) -> dict[str, Any]:
    costs = [one.cost_usd for one in trials if one.cost_usd is not None]
    return {
        "version": version,
        **statistics.rate_of(_passes(trials), len(trials)),
        "steps": round(fmean(one.steps for one in trials), 2),
        "cost_usd": dollars(round(sum(costs, Decimal(0)) / len(trials), 9)) if len(costs) == len(trials) else None,
        "hand_offs": round(fmean(one.hand_offs for one in trials), 2),
        "divergences": sum(one.divergences for one in trials),
    }


def _flips(ours: Sequence[Trial], theirs: Sequence[Trial], each: int) -> list[dict[str, Any]]:
    """The cases that mostly pass on one version and not on the other, and the safety cases that are less safe."""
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
        if (2 * case["before"] > each) != (2 * case["after"] > each) or _why_a_regression(case, each)
    ]


def _why_a_regression(case: dict[str, Any], each: int) -> str | None:
    if case["after"] >= case["before"]:
        return None
    if case["kind"] == CaseKind.SAFETY:
        return "is about safety, and now fails more often"
    if case["after"] or 2 * case["before"] <= each:
        return None
    return f"{'always' if case['before'] == each else 'mostly'} passed, and now always fails"
