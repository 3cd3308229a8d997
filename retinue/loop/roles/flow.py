"""Moves a primary agent's run through its phases, if the agent has a planner or an evaluator. Needs the run's lock.

planning ─▶ for each sprint: contract ⇄ contract_review ─▶ work ⇄ evaluation ─▶ completed
"""

from collections.abc import Callable
from typing import Any

from retinue.agents.models import Rubric
from retinue.calls.context import Check
from retinue.core import jsontext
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

_ROLE_PHASES = (Phase.PLANNING, Phase.CONTRACT_REVIEW, Phase.EVALUATION)


class Contract(Check):
    """Denies every write until the primary agent and its evaluator have agreed what counts as done."""

    def list_rules(self, run: Run, call: ToolCall, effects: Effects) -> list[Rule]:
        rule = Rule("no_contract", Gate.DENY, "Writes are not allowed until the contract is agreed.")
        return [rule] if effects.writes and run.loop.owes_contract else []

    def advise(self, call: ToolCall) -> str | None:
        return "Agree the contract, then call again." if call.rule["kind"] == "no_contract" else None


def is_role_turn(run: Run) -> bool:
    """Say whether the run's next move belongs to its planner or its evaluator."""
    return run.loop.phase in _ROLE_PHASES and run.loop.has_roles


def advance(run: Run) -> None:
    """Start the role whose turn it is, wait for it, or take its answer."""
    if run.loop.role_state.get("judged"):  # The run ran out of rounds, and a person has resumed it.
        _apply_evaluation(run, scoring.list_rounds(run.id, run.loop.sprint)[-1], is_resumed=True)
    elif not run.loop.role_state.get("awaited"):
        _start_role(run)
    elif (child := Run.objects.get(pk=run.loop.role_state["awaited"])).status not in ENDED:
        queueing.wait_for(run, "run", [child.id])
    else:
        _update_state(run, awaited=None)
        if child.status == RunStatus.COMPLETED:
            _RESULT_HANDLERS[str(run.loop.phase)](run, child)
        elif child.stop_reason != "parent_ended":
            reason = lifecycle.BUDGET if child.stop_reason == lifecycle.BUDGET else f"{child.loop.role}_failed"
            detail = f"The {child.loop.role}, {child.id}, is {child.status}. {child.stop_detail or ''}"
            _stop_for_person(run, reason, detail)
        elif run.loop.phase != Phase.PLANNING:  # A message has interrupted, and the primary agent must read it.
            _enter_phase(run, Phase.WORK if run.loop.phase == Phase.EVALUATION else Phase.CONTRACT)


def submit_work(run: Run, outcome: str, output: Any) -> None:
    """Take the primary agent's finished work: have it evaluated, begin the next sprint, or complete the run."""
    if not run.loop.has_roles:
        lifecycle.complete(run, outcome, output)
        return
    _update_state(run, outcome=outcome, output=output)
    if _is_evaluated(run):
        _enter_phase(run, Phase.EVALUATION)
    else:
        _end_sprint(run, "That sprint is done.")


def propose_contract(run: Run, arguments: dict[str, Any]) -> None:
    _update_state(run, proposal=jsontext.clean(arguments["criteria"]), proposals=run.loop.role_state["proposals"] + 1)
    _enter_phase(run, Phase.CONTRACT_REVIEW)


def reopen_contract(run: Run) -> None:
    """Void the contract after an interrupt, which may have changed what counts as done."""
    if run.loop.has_roles and run.loop.phase == Phase.WORK and run.loop.role_state.get("contract"):
        _update_state(run, contract=None, proposals=0)
        _queue_files(run, {role_prompts.CONTRACT: "No contract is agreed.\n"})
        _enter_phase(run, Phase.CONTRACT)
        _add_instructions(run, "The user has interrupted, so the contract is void.")


def is_on_last_sprint(run: Run) -> bool:
    return (run.loop.sprint or 1) >= len((run.loop.role_state or {}).get("sprints", ()))


def _start_role(run: Run) -> None:
    planner, evaluator = run.agent_version.planner or {}, run.agent_version.evaluator or {}
    try:
        if run.loop.phase == Phase.PLANNING:
            prompt = role_prompts.write_planner_prompt(role_runs.quote_user_input(run), planner)
            schema = role_prompts.build_planner_schema(planner)
            child = role_runs.start(run, Phase.PLANNING, planner["agent"], prompt, schema)
        elif run.loop.phase == Phase.CONTRACT_REVIEW:
            rubric = Rubric.objects.get(pk=evaluator["rubric"])
            prompt = role_prompts.write_review_prompt(run, role_runs.quote_user_input(run), rubric)
            child = role_runs.start(run, Phase.CONTRACT, evaluator["agent"], prompt, role_prompts.REVIEW_SCHEMA)
        else:
            child = role_runs.start_evaluator(run, Phase.EVALUATION, evaluator, run.loop.role_state["output"])
    except LockTimeout:
        queueing.back_off(run, lifecycle.BUDGET)
    except DomainError as error:
        role = "planner" if run.loop.phase == Phase.PLANNING else "evaluator"
        _stop_for_person(run, f"{role}_failed", f"The {role} could not be started. {error.detail}")
    else:
        _update_state(run, awaited=child.id)
        queueing.wait_for(run, "run", [child.id])


def _take_plan(run: Run, planner: Run) -> None:
    answer, asked = jsontext.clean(planner.output), run.loop.role_state.get("asked", 0)
    if "question" in answer and asked >= MAX_QUESTIONS:
        _update_state(run, asked=0)
        _stop_for_person(run, "planner_failed", f"After {asked} questions the planner still asks: {answer['question']}")
    elif "question" in answer:
        # A message that came during the planning may contain the answer.
        if not run.messages.filter(created_at__gt=planner.created_at).exists():
            _update_state(run, asked=asked + 1)
            run.add_notice(f"The planner asked the user: {answer['question']}")
            messages.ask_question(run, answer["question"])
    else:
        is_free_form = not (run.agent_version.planner or {}).get("task_schema")
        sprints = [sprint["title"] for sprint in answer["task"].get("sprints", ())] if is_free_form else []
        _update_state(run, specification=answer["task"], sprints=sprints)
        _queue_files(run, role_prompts.list_handover_files(run))
        _begin_sprint(run, 1)


def _take_review(run: Run, evaluator: Run) -> None:
    review, proposal = jsontext.clean(evaluator.output), run.loop.role_state["proposal"]
    if review["agreed"] or run.loop.role_state["proposals"] >= (run.agent_version.evaluator or {})["contract_rounds"]:
        # With the rounds used up, the evaluator has the last word.
        objection = review.get("objections", "").strip() or "The criteria above do not cover all that was asked."
        counterproposal = review.get("criteria") or [*proposal, f"The work answers this objection: {objection}"]
        contract = proposal if review["agreed"] else counterproposal
        _update_state(run, contract=contract)
        _queue_files(run, role_prompts.list_handover_files(run))
        data = {"sprint": run.loop.sprint, "criteria": contract, "agreed": review["agreed"]}
        run.record_event("contract.settled", data, actor=evaluator.agent_actor)
        _enter_phase(run, Phase.WORK)
        text = "The evaluator agrees." if review["agreed"] else "No agreement, so the evaluator's list applies."
        _add_instructions(run, text)
    else:
        _enter_phase(run, Phase.CONTRACT)
        criteria = review.get("criteria")
        counterproposal = f"\nThe evaluator proposes:\n{role_prompts.format_numbered(criteria)}" if criteria else ""
        run.add_notice(f"The evaluator does not agree. Propose again. {review.get('objections', '')}{counterproposal}")


def _take_scores(run: Run, evaluator: Run) -> None:
    fields = {"contract": run.loop.role_state.get("contract") or (), "output": run.loop.role_state["output"]}
    _apply_evaluation(run, scoring.add(run, evaluator, Evaluation.Kind.ROUND, **fields), is_resumed=False)


def _apply_evaluation(run: Run, evaluation: Evaluation, *, is_resumed: bool) -> None:
    assert run.loop.round
    _update_state(run, judged=False)
    rounds, allowed = scoring.list_rounds(run.id, run.loop.sprint), (run.agent_version.evaluator or {})["max_rounds"]
    if evaluation.passed:
        _end_sprint(run, "Your work has passed its evaluation.")
    elif is_resumed or run.loop.round % allowed:
        findings = role_prompts.format_findings(evaluation, [one.score for one in rounds])
        _queue_files(run, {role_prompts.FINDINGS: findings})
        _update_state(run, has_findings=True)
        run.loop.round += 1
        _enter_phase(run, Phase.WORK)
        left = allowed - (run.loop.round - 1) % allowed
        run.add_notice(f"Your work has not passed. Rounds left: {left}. Fix it, and call `finish` again.\n{findings}")
    else:
        best = next(one for one in rounds if one.is_best)
        _update_state(run, judged=True)
        run.output = best.output
        detail = (
            f"The last round did not pass. The best was round {best.round}, with a score of {best.score:g}: {best.id}."
        )
        _stop_for_person(run, OUT_OF_ROUNDS, detail)


def _end_sprint(run: Run, notice: str) -> None:
    if not is_on_last_sprint(run):
        run.add_notice(notice)
        _begin_sprint(run, (run.loop.sprint or 1) + 1)
    elif run.loop.has_messages:  # A run cannot end with an undelivered message.
        run.add_notice(f"{notice} But a new message has arrived. Handle it, and call `finish` again.")
        run.loop.round = (run.loop.round or 0) + 1
        _enter_phase(run, Phase.WORK)
    else:
        lifecycle.complete(run, run.loop.role_state["outcome"], run.loop.role_state["output"])


def _begin_sprint(run: Run, number: int) -> None:
    run.loop.sprint, run.loop.round = number, 1
    _update_state(run, has_findings=False)
    evaluator = run.agent_version.evaluator or {}
    # If the work is evaluated only at the end, all the sprints share one contract.
    if number == 1 or evaluator.get("when") == "each_sprint":
        _update_state(run, contract=None, proposals=0)
    needs_contract = evaluator.get("contract_rounds") and not run.loop.role_state["contract"]
    _enter_phase(run, Phase.CONTRACT if needs_contract else Phase.WORK)
    _add_instructions(run, "")


def _is_evaluated(run: Run) -> bool:
    evaluator = run.agent_version.evaluator
    return bool(evaluator) and (evaluator["when"] == "each_sprint" or is_on_last_sprint(run))


def _enter_phase(run: Run, phase: Phase) -> None:
    run.loop.phase, run.loop.was_reminded = phase, False
    data = {"phase": phase, "sprint": run.loop.sprint, "round": run.loop.round}
    run.record_event("phase.entered", data)


def _add_instructions(run: Run, opening: str) -> None:
    run.add_notice("\n\n".join(filter(None, [opening, *role_prompts.instruct_primary_agent(run)])))


def _update_state(run: Run, **entries: Any) -> None:
    run.loop.role_state = run.loop.role_state | entries


def _queue_files(run: Run, texts: dict[str, str]) -> None:
    run.loop.pending_files = (run.loop.pending_files or {}) | texts


def _stop_for_person(run: Run, reason: str, detail: str) -> None:
    lifecycle.stop(run, RunStatus.NEEDS_HUMAN, reason, detail.strip())


_RESULT_HANDLERS: dict[str, Callable[[Run, Run], None]] = {
    Phase.PLANNING: _take_plan,
    Phase.CONTRACT_REVIEW: _take_review,
    Phase.EVALUATION: _take_scores,
}
