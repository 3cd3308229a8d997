"""The way of a worker's run that has a planner or an evaluator. Hold its lock.

planning ─▶ for each sprint: contract ⇄ contract_review ─▶ work ⇄ evaluation ─▶ completed
"""

from collections.abc import Callable
from typing import Any

from retinue.agents.models import Rubric
from retinue.audit import services as audit
from retinue.calls.context import Check
from retinue.core import jsontext
from retinue.core.actors import SYSTEM
from retinue.core.errors import DomainError
from retinue.core.locks import LockTimeout
from retinue.engine import lifecycle, queueing
from retinue.gate.effects import Effects
from retinue.gate.rules import Gate, Rule
from retinue.loop import messages, role_prompts
from retinue.loop.roles import role_runs, scoring
from retinue.runs.models import ENDED, Evaluation, Phase, Run, RunStatus, ToolCall

OUT_OF_ROUNDS = "out_of_rounds"
MAX_QUESTIONS = 5

_OF_OTHERS = (Phase.PLANNING, Phase.CONTRACT_REVIEW, Phase.EVALUATION)


class Contract(Check):
    """Denies every write until the primary agent and its evaluator have agreed what counts as done."""

    def list_rules(self, run: Run, call: ToolCall, effects: Effects) -> list[Rule]:
        rule = Rule("no_contract", Gate.DENY, "Nothing is changed before the contract is agreed.")
        return [rule] if effects.writes and run.loop.owes_contract else []

    def advise(self, call: ToolCall) -> str | None:
        return "Make it once that is done." if call.rule["kind"] == "no_contract" else None


def is_anothers_turn(run: Run) -> bool:
    return run.loop.phase in _OF_OTHERS and run.loop.has_roles


def advance(run: Run) -> None:
    """Start the role whose turn it is, wait for it, or take its answer."""
    if run.loop.role_state.get("judged"):  # It ran out of rounds, and a person has resumed it.
        _go_on_from(run, scoring.rounds_of(run.id, run.loop.sprint)[-1], is_resumed=True)
    elif not run.loop.role_state.get("awaited"):
        _start_role(run)
    elif (other := Run.objects.get(pk=run.loop.role_state["awaited"])).status not in ENDED:
        queueing.wait_for_run(run, other.id)
    else:
        _note(run, awaited=None)
        if other.status == RunStatus.COMPLETED:
            _ANSWERS[str(run.loop.phase)](run, other)
        elif other.stop_reason != "parent_ended":
            reason = lifecycle.BUDGET if other.stop_reason == lifecycle.BUDGET else f"{other.loop.role}_failed"
            _needs_human(
                run, reason, f"The {other.loop.role}, {other.id}, is {other.status}. {other.stop_detail or ''}"
            )
        elif run.loop.phase != Phase.PLANNING:  # A message has interrupted, which the worker hears first.
            _enter(run, Phase.WORK if run.loop.phase == Phase.EVALUATION else Phase.CONTRACT)


def deliver(run: Run, outcome: str, output: Any) -> None:
    """The worker says that it is done."""
    if not run.loop.has_roles:
        lifecycle.complete(run, outcome, output)
        return
    _note(run, outcome=outcome, output=output)
    if _is_evaluated(run):
        _enter(run, Phase.EVALUATION)
    else:
        _end_sprint(run, "That sprint is done.")


def propose(run: Run, arguments: dict[str, Any]) -> None:
    _note(run, proposal=jsontext.clean(arguments["criteria"]), proposals=run.loop.role_state["proposals"] + 1)
    _enter(run, Phase.CONTRACT_REVIEW)


def reopen_contract(run: Run) -> None:
    """An interrupt may have changed what counts as done."""
    if run.loop.has_roles and run.loop.phase == Phase.WORK and run.loop.role_state.get("contract"):
        _note(run, contract=None, proposals=0)
        _file(run, {role_prompts.CONTRACT: "None is agreed.\n"})
        _enter(run, Phase.CONTRACT)
        _brief(run, "The user has interrupted, so the contract is void.")


def is_on_last_sprint(run: Run) -> bool:
    return (run.loop.sprint or 1) >= len((run.loop.role_state or {}).get("sprints", ()))


def _start_role(run: Run) -> None:
    planner, evaluator = run.agent_version.planner or {}, run.agent_version.evaluator or {}
    try:
        if run.loop.phase == Phase.PLANNING:
            brief = role_prompts.for_planner(role_runs.all_said_to(run), planner)
            other = role_runs.start(run, Phase.PLANNING, planner["agent"], brief, role_prompts.planner_schema(planner))
        elif run.loop.phase == Phase.CONTRACT_REVIEW:
            brief = role_prompts.for_contract_review(
                run, role_runs.all_said_to(run), Rubric.objects.get(pk=evaluator["rubric"])
            )
            other = role_runs.start(run, Phase.CONTRACT, evaluator["agent"], brief, role_prompts.REVIEW_SCHEMA)
        else:
            other = role_runs.start_evaluator(run, Phase.EVALUATION, evaluator, run.loop.role_state["output"])
    except LockTimeout:
        queueing.back_off(run, lifecycle.BUDGET)
    except DomainError as refusal:
        role = "planner" if run.loop.phase == Phase.PLANNING else "evaluator"
        _needs_human(run, f"{role}_failed", f"The {role} could not be started. {refusal.detail}")
    else:
        _note(run, awaited=other.id)
        queueing.wait_for_run(run, other.id)


def _take_plan(run: Run, planner: Run) -> None:
    answer, asked = jsontext.clean(planner.output), run.loop.role_state.get("asked", 0)
    if "question" in answer and asked >= MAX_QUESTIONS:
        _note(run, asked=0)
        _needs_human(run, "planner_failed", f"After {asked} questions the planner still asks: {answer['question']}")
    elif "question" in answer:
        # A message that came while it was planning may hold the answer.
        if not run.messages.filter(created_at__gt=planner.created_at).exists():
            _note(run, asked=asked + 1)
            run.add_notice(f"The planner asked the user: {answer['question']}")
            messages.ask_question(run, answer["question"])
    else:
        is_free_form = not (run.agent_version.planner or {}).get("task_schema")
        sprints = [sprint["title"] for sprint in answer["task"].get("sprints", ())] if is_free_form else []
        _note(run, specification=answer["task"], sprints=sprints)
        _file(run, role_prompts.handed_over(run))
        _begin_sprint(run, 1)


def _take_review(run: Run, evaluator: Run) -> None:
    review, proposal = jsontext.clean(evaluator.output), run.loop.role_state["proposal"]
    if review["agreed"] or run.loop.role_state["proposals"] >= (run.agent_version.evaluator or {})["contract_rounds"]:
        # With the rounds used up, the evaluator has the last word.
        objection = review.get("objections", "").strip() or "The criteria above do not cover all that was asked."
        theirs = review.get("criteria") or [*proposal, f"The work answers this objection: {objection}"]
        contract = proposal if review["agreed"] else theirs
        _note(run, contract=contract)
        _file(run, role_prompts.handed_over(run))
        data = {"sprint": run.loop.sprint, "criteria": contract, "agreed": review["agreed"]}
        audit.record("contract.settled", data, actor=evaluator.agent_actor, run_id=run.id)
        _enter(run, Phase.WORK)
        _brief(
            run,
            "The evaluator agrees." if review["agreed"] else "You two did not agree, so the evaluator's list holds.",
        )
    else:
        _enter(run, Phase.CONTRACT)
        theirs = f"\nIt would have:\n{role_prompts.numbered(review['criteria'])}" if review.get("criteria") else ""
        run.add_notice(f"The evaluator does not agree. Propose again. {review.get('objections', '')}{theirs}")


def _take_scores(run: Run, evaluator: Run) -> None:
    terms_ = {"contract": run.loop.role_state.get("contract") or (), "output": run.loop.role_state["output"]}
    _go_on_from(run, scoring.add(run, evaluator, Evaluation.Kind.ROUND, **terms_), is_resumed=False)


def _go_on_from(run: Run, evaluation: Evaluation, *, is_resumed: bool) -> None:
    assert run.loop.round
    _note(run, judged=False)
    rounds, allowed = scoring.rounds_of(run.id, run.loop.sprint), (run.agent_version.evaluator or {})["max_rounds"]
    if evaluation.passed:
        _end_sprint(run, "Your work has passed its evaluation.")
    elif is_resumed or run.loop.round % allowed:
        findings = role_prompts.findings_in(evaluation, [one.score for one in rounds])
        _file(run, {role_prompts.FINDINGS: findings})
        _note(run, has_findings=True)
        run.loop.round += 1
        _enter(run, Phase.WORK)
        left = allowed - (run.loop.round - 1) % allowed
        run.add_notice(f"Your work has not passed. Rounds left: {left}. Mend it, and call `finish` again.\n{findings}")
    else:
        best = next(one for one in rounds if one.is_best)
        _note(run, judged=True)
        run.output = best.output
        detail = f"The last round has not passed. The best is round {best.round}, with {best.score:g}: {best.id}."
        _needs_human(run, OUT_OF_ROUNDS, detail)


def _end_sprint(run: Run, news: str) -> None:
    if not is_on_last_sprint(run):
        run.add_notice(news)
        _begin_sprint(run, (run.loop.sprint or 1) + 1)
    elif run.loop.has_messages:  # It cannot end on one that it has not heard.
        run.add_notice(f"{news} But a message has come meanwhile. See to it, and call `finish` again.")
        run.loop.round = (run.loop.round or 0) + 1
        _enter(run, Phase.WORK)
    else:
        lifecycle.complete(run, run.loop.role_state["outcome"], run.loop.role_state["output"])


def _begin_sprint(run: Run, number: int) -> None:
    run.loop.sprint, run.loop.round = number, 1
    _note(run, has_findings=False)
    evaluator = run.agent_version.evaluator or {}
    # Evaluated once at the end, all the sprints have one contract.
    if number == 1 or evaluator.get("when") == "each_sprint":
        _note(run, contract=None, proposals=0)
    _enter(
        run, Phase.CONTRACT if evaluator.get("contract_rounds") and not run.loop.role_state["contract"] else Phase.WORK
    )
    _brief(run, "")


def _is_evaluated(run: Run) -> bool:
    evaluator = run.agent_version.evaluator
    return bool(evaluator) and (evaluator["when"] == "each_sprint" or is_on_last_sprint(run))


def _enter(run: Run, phase: Phase) -> None:
    run.loop.phase, run.loop.was_reminded = phase, False
    audit.record(
        "phase.entered",
        {"phase": phase, "sprint": run.loop.sprint, "round": run.loop.round},
        actor=SYSTEM,
        run_id=run.id,
    )


def _brief(run: Run, opening: str) -> None:
    run.add_notice("\n\n".join(filter(None, [opening, *role_prompts.for_worker(run)])))


def _note(run: Run, **entries: Any) -> None:
    run.loop.role_state = run.loop.role_state | entries


def _file(run: Run, texts: dict[str, str]) -> None:
    run.loop.pending_files = (run.loop.pending_files or {}) | texts


def _needs_human(run: Run, reason: str, detail: str) -> None:
    lifecycle.stop(run, RunStatus.NEEDS_HUMAN, reason, detail.strip())


_ANSWERS: dict[str, Callable[[Run, Run], None]] = {
    Phase.PLANNING: _take_plan,
    Phase.CONTRACT_REVIEW: _take_review,
    Phase.EVALUATION: _take_scores,
}
