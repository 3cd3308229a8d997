"""The status reference. The values come from the code, and their meanings are kept here."""

from collections.abc import Collection, Mapping

from docgen.markup import format_table, join_blocks
from retinue.agents.models import RolloutStatus
from retinue.approvals.models import ApprovalStatus
from retinue.batches.progress import ItemStatus
from retinue.engine.lifecycle import MAX_TAKEOVERS
from retinue.evals.models import EvalStatus
from retinue.loop import plans
from retinue.loop.replies import MAX_UNUSABLE_REPLIES
from retinue.notices.models import DeliveryStatus
from retinue.runs.models import BatchStatus, CallStatus, RunStatus
from retinue.triggers.models import EventStatus

_INTRODUCTION = """
# Statuses

These are the values of `status` and `stop_reason` in API responses. A later release may add values.
"""

_RUNS = {
    "queued": "The run waits for a worker. `waiting_on` shows any wait for a retry, child run, tool, budget or cap.",
    "running": "A worker is executing the run, or an outside agent's session is open.",
    "waiting_for_approval": "The run waits for the approvals in `waiting_on`.",
    "waiting_for_input": "The run waits for an answer to the agent's `question`.",
    "waiting_for_connection": "The run waits for its `user` to connect an account. `waiting_on` has the link.",
    "paused": "The tool, agent or tenant in `waiting_on` is paused, or the tenant is held after a restore.",
    "needs_human": "The run has stopped, and a person can resume it.",
    "completed": "Final. `outcome` is `success` or `partial` and `output` has the result, except in a session.",
    "failed": "Final. The run could not deliver a result.",
    "cancelled": "Final. The run was ended early.",
}

# Stop reasons are not an enum, so tests/conftest.py checks this list against the reasons that the tests' runs record.
STOP_REASONS = {
    "escalated": "The agent called `escalate`.",
    "agent_failed": "The agent called `finish` with the outcome `failed`.",
    "no_finish": "The agent ended its turn without `finish`, even after a reminder.",
    "max_steps": "The run reached `limits.max_steps`.",
    "stage_limit": "The run reached a limit of its current stage.",
    "budget": "The run reached a limit on tokens, dollars or working time.",
    "batch_budget": "A batch's run reached the batch's cost limit or a budget. Resuming the batch resumes the run.",
    "unpriced_model": "A dollar limit is set, but the model has no known price.",
    "max_tokens": f"{MAX_UNUSABLE_REPLIES} model replies were cut off, with no usable reply between them.",
    "context_overflow": "Even a fresh conversation does not fit the model's context window.",
    "refusal": "The model refused to continue.",
    "provider_error": "The model provider returned a permanent error, or stayed unavailable.",
    "out_of_rounds": "The work did not pass evaluation within `max_rounds`.",
    "planner_failed": "The planner produced no plan.",
    "evaluator_failed": "The evaluator produced no verdict.",
    "files_unwritable": "The files that pass between planner, agent and evaluator could not be stored.",
    "outcome_unknown": "A tool call's outcome is unknown, and a reviewer must resolve the call.",
    "worker_lost": f"{MAX_TAKEOVERS} workers in a row died on the same step.",
    "undo_failed": "A call in an undo run did not succeed.",
    "no_answer": "In an eval trial, the case had no answer to the agent's question.",
    "parent_ended": "An ancestor run failed, or was cancelled or interrupted.",
    "agent_deleted": "The agent was deleted.",
    "key_revoked": "The key of an outside agent's session was revoked, or lost its agent or its creator's role.",
    "cancelled": "Someone cancelled the run.",
    "rejected": "A reviewer rejected a call and stopped the run.",
    "taken_over": "A person has taken over the conversation. Handing it back resumes the run.",
    "handled": "A person took over the work and closed the run.",
}

_CALLS = {
    "pending": "The call waits to be checked, sent, claimed or retried.",
    "waiting_for_approval": "The call waits for reviewers.",
    "executing": "An attempt is in progress, or a claimant or a callback has yet to post the result.",
    "succeeded": "The tool did the work.",
    "failed": "The tool returned an error or was unreachable, or the arguments were invalid.",
    "denied": "The gate refused the call.",
    "rejected": "A reviewer refused the call.",
    "expired": "The call's approval expired.",
    "superseded": "A message interrupted the run, or a value that the preview watches changed.",
    "proposed": "A read-only agent asked for a write, which was recorded but not sent.",
    "cancelled": "The call was dropped, because the run ended or an outside agent withdrew it.",
    "outcome_unknown": "A write got no clear response, so it may or may not have happened.",
}

_APPROVALS = {
    "pending": "More votes are needed.",
    "approved": "Enough reviewers approved.",
    "rejected": "One reviewer rejected the call.",
    "expired": "Nobody decided before `expires_at`.",
    "cancelled": "The run ended first.",
    "superseded": "The call or its verdict changed. `superseded_by` names any new approval.",
}

_EVAL_RUNS = {
    "running": "Trials are in progress.",
    "completed": "All trials ended. `passed` has the result.",
    "cancelled": "The eval run was ended early.",
}

_BATCHES = {
    "running": "Items are still to start, or runs are under way or wait for an approval or an answer.",
    "paused": "A limit is reached, the batch's starter has left, or the database was restored. See `pause_reason`.",
    "completed": "Every run has ended or is `needs_human`. `counts` has the results.",
    "cancelled": "The batch was ended early.",
}

_ITEMS = {
    "pending": "The item's run is still to be started, or to be retried.",
    "running": "The run is `queued`, `running` or `paused`.",
    "waiting": "The run waits for an approval, an answer or a budget, has escalated, or has an unknown outcome.",
    "completed": "The run is completed.",
    "failed": "The run could not be started, has failed, or is `needs_human` for any other reason. It can be retried.",
    "cancelled": "The run was cancelled or closed, or the batch was cancelled before the item started.",
}

_TRIGGER_EVENTS = {
    "started": "The event started a run.",
    "joined": "The event became a message to its thread's live run.",
    "ignored": "The trigger's `when` is not true for the event, or the trigger is disabled.",
    "failed": "The event could not be made into a run. `reason` says why.",
}

_ROLLOUTS = {
    "active": "The candidate version gets a share of new runs.",
    "promoted": "The candidate became the live version.",
    "rolled_back": "The candidate was withdrawn. `reason` says why.",
}

_DELIVERIES = {
    "pending": "The webhook request or notice waits for an attempt.",
    "succeeded": "The receiver accepted the delivery.",
    "failed": "Retinue has stopped trying.",
    "skipped": "Nothing needed sending, or the webhook was deleted.",
}

_TASKS = {
    "pending": "The agent has not begun this task of its plan.",
    "in_progress": "The agent is working on the task.",
    "completed": "The agent finished the task.",
    "failed": "The agent could not do the task.",
    "skipped": "The agent left the task out.",
}


def render() -> str:
    return join_blocks(
        _INTRODUCTION,
        describe("Run statuses", RunStatus.values, _RUNS),
        "## Stop reasons",
        "A run that is `needs_human`, `failed` or `cancelled` has a `stop_reason`. `stop_detail` explains the reason.",
        _format_meanings(STOP_REASONS, STOP_REASONS),
        describe("Tool call statuses", CallStatus.values, _CALLS),
        describe("Approval statuses", ApprovalStatus.values, _APPROVALS),
        describe("Batch statuses", BatchStatus.values, _BATCHES),
        describe("Batch item statuses", ItemStatus.values, _ITEMS),
        describe("Trigger event statuses", EventStatus.values, _TRIGGER_EVENTS),
        describe("Eval run statuses", EvalStatus.values, _EVAL_RUNS),
        describe("Rollout statuses", RolloutStatus.values, _ROLLOUTS),
        describe("Delivery statuses", DeliveryStatus.values, _DELIVERIES),
        describe("Task statuses", plans.STATUSES, _TASKS),
    )


def describe(title: str, values: Collection[str], meanings: Mapping[str, str]) -> str:
    if unmatched := set(values) ^ set(meanings):
        raise ValueError(f"{title}: the code and docgen/pages/statuses.py differ in {sorted(unmatched)}.")
    return join_blocks(f"## {title}", _format_meanings(values, meanings))


def _format_meanings(values: Collection[str], meanings: Mapping[str, str]) -> str:
    return format_table(["Value", "Meaning"], ([f"`{value}`", meanings[value]] for value in values))
