"""Starts, advances and cancels eval runs. The sweeper starts a few trials at a time, and grades each as it ends."""

import logging
from contextlib import suppress
from decimal import Decimal

from django.db import transaction
from django.db.models import Q, QuerySet

from retinue.agents import versions
from retinue.agents.models import Agent, AgentVersion
from retinue.audit import services as audit
from retinue.core.actors import SYSTEM, Actor
from retinue.core.errors import Conflict, DomainError, Invalid, TooLarge
from retinue.core.locks import LockTimeout
from retinue.core.models import find
from retinue.core.outages import is_outage
from retinue.core.scope import database_now, system_scope, tenant_scope
from retinue.evals import checks, reports
from retinue.evals.models import EvalCase, EvalRun, EvalSet, EvalStatus, Trial
from retinue.loop import launching, starting
from retinue.loop.roles import role_runs, scoring
from retinue.run_api import services
from retinue.runs import run_tree
from retinue.runs.models import ENDED, Evaluation, Phase, Run, RunStatus, ToolCall
from retinue.runs.store import lock_run

logger = logging.getLogger(__name__)

MAX_TRIALS = 10_000
TRIALS_AT_ONCE = 8
MAX_UNDER_WAY = 5
MAX_FAILURES_KEPT = 20


def start_eval(
    *,
    actor: Actor,
    eval_set: str,
    agent: str | None = None,
    version: int | None = None,
    baseline: int | None = None,
    trials: int,
) -> EvalRun:
    found = find(EvalSet, eval_set, field="eval_set", within=actor.match_allowed_agents("agent_id"))
    if not (agent := agent or found.agent_id):
        raise Invalid("agent", "This field is required, since the eval set has no agent.", code="required")
    tried = find(Agent, agent, field="agent", within=actor.match_allowed_agents())
    version = versions.get_version(tried, version or tried.wanted_draft or max([tried.version, *tried.drafts])).version
    baseline = versions.get_version(tried, baseline or tried.version, "baseline").version
    numbers = list(dict.fromkeys([version, baseline]))
    cases = list(found.cases.only("name", "kind", "from_run_id").order_by("id"))
    if not cases:
        raise Conflict("no_cases", f"This eval set has no cases. POST /v1/eval-sets/{found.id}/cases adds one.")
    if (total := len(cases) * len(numbers) * trials) > MAX_TRIALS:
        raise TooLarge("too_many", f"That makes {total:,} trials, and an eval run is limited to {MAX_TRIALS:,}.")
    if EvalRun.objects.filter(ended_at=None).count() >= MAX_UNDER_WAY:
        raise Conflict("too_many", f"{MAX_UNDER_WAY} eval runs are in progress. Wait for one to end, or cancel one.")
    eval_run = EvalRun.objects.create(
        eval_set=found,
        revision=found.revision,
        min_success_rate=found.min_success_rate,
        agent=tried,
        version=version,
        baseline=baseline if baseline != version else None,
        trials=trials,
        total=total,
        started_by_id=actor.id,
    )
    # The versions take turns, so that trouble at the model provider affects both.
    Trial.objects.bulk_create(
        Trial(
            eval_run=eval_run,
            case_id=case.id,
            case_name=case.name,
            case_kind=case.kind,
            from_run_id=case.from_run_id,
            version=number,
        )
        for _ in range(trials)
        for case in cases
        for number in numbers
    )
    _record("created", eval_run, actor)
    return eval_run


def cancel_eval(eval_run: EvalRun, *, actor: Actor) -> None:
    eval_run.refresh_from_db(from_queryset=EvalRun.objects.select_for_update(no_key=True))
    if eval_run.ended_at:
        raise Conflict("ended", f"This eval run is already {eval_run.status}.")
    for run_id in _find_ungraded(eval_run).exclude(run=None).values_list("run_id", flat=True):
        with suppress(Conflict):  # The run has ended by itself.
            services.cancel_run(run_id, actor=actor)
    _end(eval_run, EvalStatus.CANCELLED, actor)


def check_evaluated(agent: Agent, version: AgentVersion) -> None:
    """Raise Conflict unless the version has passed the agent's required eval set against the live version.

    Only a pass with more trials overrides a regression, or a flaky version could be retried until it passes once.
    """
    required = EvalSet.objects.get(pk=agent.required_eval_set_id)
    alike = EvalRun.objects.filter(eval_set=required, revision=required.revision, agent=agent, version=version.version)
    alike = alike.filter(status=EvalStatus.COMPLETED, baseline=agent.version).order_by("-id")
    if (latest := alike.first()) and latest.passed:
        latest = alike.filter(report__regression=True, trials__gte=latest.trials).first() or latest
    if not (latest and latest.passed):
        reasons = " ".join(latest.report["reasons"][:3]) if latest else ""
        finding = f"did not pass {latest.id}. {reasons}" if latest else "has not been tried."
        raise Conflict(
            "eval_required",
            f"Version {version.version} has to pass the eval set {required.name} as it is now, against the live "
            f"version, and {finding} Try it with `retinue eval {required.name} --agent {agent.name} --version "
            f"{version.version}` or POST /v1/eval-runs, with more `trials` after a regression, or give `force`.",
        )


def advance_eval_runs() -> None:
    with system_scope():
        under_way = EvalRun.objects.filter(ended_at=None)
        found = list(under_way.values_list("tenant_id", "id"))
    for tenant_id, eval_run_id in found:
        try:
            with suppress(LockTimeout), tenant_scope(tenant_id):
                for eval_run in under_way.filter(pk=eval_run_id).select_for_update(no_key=True, skip_locked=True):
                    _advance(eval_run)
        except Exception as error:  # One broken eval run must not hold up the others.
            if is_outage(error):
                raise
            logger.exception("Could not advance %s", eval_run_id)


def _find_ungraded(eval_run: EvalRun) -> QuerySet[Trial]:
    return eval_run.trial_rows.filter(passed=None).order_by("id")


def _advance(eval_run: EvalRun) -> None:
    for trial in _find_ungraded(eval_run).filter(run__status__in=ENDED):
        with lock_run(str(trial.run_id)) as run:
            if not run_tree.find_subtree(run).exclude(status__in=ENDED).exists():
                _grade(trial, run)
    room = TRIALS_AT_ONCE - _find_ungraded(eval_run).exclude(run=None).count()
    for trial in _find_ungraded(eval_run).filter(run=None)[:room]:
        try:
            with transaction.atomic():
                _start(eval_run, trial)
        except DomainError as error:
            _conclude(trial, [f"The trial could not be started. {error.detail}"])
    if (done := eval_run.total - _find_ungraded(eval_run).count()) != eval_run.done:
        eval_run.update(done=done)
    if done == eval_run.total:
        trials = eval_run.trial_rows.defer("expect", "failures").order_by("id")
        broke_down = Q(run__stop_reason__in=checks.BREAKDOWNS) | Q(run=None)  # With no run, it could not be started.
        broken = trials.filter(broke_down, version=eval_run.baseline or 0, passed=False)
        report = reports.build_report(eval_run, list(trials), list(broken))
        eval_run.update(report=report, passed=not report["reasons"])
        _end(eval_run, EvalStatus.COMPLETED, SYSTEM)


def _start(eval_run: EvalRun, trial: Trial) -> None:
    # Lock the case, so that no trial starts from a case that an erasure is deleting.
    if (case := EvalCase.objects.select_for_update(no_key=True).filter(pk=trial.case_id).first()) is None:
        raise Conflict("case_deleted", "The trial's case was deleted.")
    agent = find(Agent, eval_run.agent_id, field="agent")
    run = starting.build_run(
        starting.Request(agent, case.input, version=versions.get_version(agent, trial.version)),
        context=case.context,
        eval_run_id=eval_run.id,
        script={name: getattr(case, name) for name in ("tool_results", "decisions", "answers")},
        pending_files={f"input/{name}": text for name, text in case.files.items()} or None,
        started_by_id=eval_run.started_by_id,
        involved=[eval_run.started_by_id],
    )
    trial.update(run=launching.launch(run, SYSTEM), expect=case.expect)


def _grade(trial: Trial, run: Run) -> None:
    if trial.judge_run_id:
        _conclude(trial, _list_judge_failures(run, Run.objects.get(pk=trial.judge_run_id)))
        return
    runs = list(run_tree.find_subtree(run).select_related("loop").defer("input", "loop__script", "loop__role_state"))
    every = ToolCall.objects.filter(run__in=runs).defer("result").order_by("id")
    made = [call for call in every if not call.is_control]
    primary_ids = {one.id for one in runs if not one.loop.role}
    asked = [call for call in every if call.run_id in primary_ids and not call.companion_of_id]
    trial.steps, trial.seconds = sum(one.steps for one in runs), sum(one.working_seconds for one in runs)
    is_unpriced = any(one.loop.unpriced_steps for one in runs)
    trial.cost_usd = None if is_unpriced else sum((one.loop.cost_usd for one in runs), Decimal(0))
    questions = sum(
        one.loop.script_used.get("answers", 0) + (one.loop.would_wait == RunStatus.NEEDS_HUMAN) for one in runs
    )
    trial.hand_offs = questions + sum(map(checks.needed_a_person, made))
    diverged = [checks.describe_divergence(call) for call in made if call.diverged]
    trial.divergences = len(diverged)
    failures = [*diverged, *checks.list_failures(trial, run, asked)]
    if failures or "judge" not in trial.expect:
        _conclude(trial, failures)
        return
    try:
        trial.judge_run_id = role_runs.start_evaluator(run, Phase.EVALUATION, trial.expect["judge"], run.output).id
        trial.save()
    except DomainError as error:
        _conclude(trial, [f"The judge could not be started. {error.detail}"])


def _list_judge_failures(run: Run, judge: Run) -> list[str]:
    if judge.status != RunStatus.COMPLETED or judge.erased_at:
        return [f"The judge, {judge.id}, gave no scores: {judge.stop_reason}."]
    evaluation = scoring.add(run, judge, Evaluation.Kind.EVAL_CHECK, output=run.output)
    return [
        f"The result scored {one['score']} for {one['criterion']}, and needs {one['threshold']:g}. "
        f"{one['evidence'][:300]}"
        for one in evaluation.scores
        if not one["passed"]
    ]


def _conclude(trial: Trial, failures: list[str]) -> None:
    trial.passed, trial.failures = not failures, failures[:MAX_FAILURES_KEPT]
    trial.save()


def _end(eval_run: EvalRun, status: EvalStatus, actor: Actor) -> None:
    eval_run.update(status=status, ended_at=database_now())
    _record(status.value, eval_run, actor)


def _record(verb: str, eval_run: EvalRun, actor: Actor) -> None:
    about = {"eval_run": eval_run.id, "eval_set": eval_run.eval_set_id, "agent": eval_run.agent_id}
    facts = {name: getattr(eval_run, name) for name in ("version", "baseline", "trials", "passed")}
    audit.record(f"eval_run.{verb}", about | facts, actor=actor)
