"""Starts a role's run: a child with a fresh context and its own grants. Hold the worker's lock."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, Q

from retinue.agents.models import Agent, Rubric
from retinue.audit import services as audit
from retinue.core import jsontext
from retinue.core.actors import SYSTEM
from retinue.core.errors import Conflict
from retinue.core.models import find
from retinue.loop import child_runs, launching, role_prompts, starting
from retinue.loop.context import message_history
from retinue.runs import run_files
from retinue.runs.models import Message, Phase, Run, RunRole, ToolCall
from retinue.workspace import files
from retinue.workspace.models import PRESENT, FileVersion

MAX_FILES = 2000

_ROLE_IN = {Phase.PLANNING: RunRole.PLANNER, Phase.VERIFICATION: RunRole.VERIFIER}
# For each type of event, how a role is told of it, and the field that has the words.
_HEARD = {
    "run.waiting_for_input": ("The user was asked: ", "question"),
    "question.asked_of_script": ("The user was asked: ", "question"),
    "question.expired": ("Nobody answered in time. Do not ask that again.", None),
    "run.resumed": ("The person who resumed the run said: ", "note"),
}


def start(
    worker: Run,
    phase: Phase,
    agent_id: str,
    brief: str,
    schema: dict[str, Any],
    *,
    rubric: Rubric | None = None,
    pending_files: dict[str, str] | None = None,
) -> Run:
    """Raises Refusal, or Busy, with nothing started."""
    with transaction.atomic():
        agent = find(Agent, agent_id, field="agent")
        role = _ROLE_IN.get(phase, RunRole.EVALUATOR)
        if agent.id == worker.agent_id and role != RunRole.PLANNER:
            raise Conflict("not_independent", "An agent cannot check its own work.")
        inherited = child_runs.inherit_fields(worker, agent, may_have_completed=True, role=role)
        inherited |= {"independent_of": [*worker.independent_of, worker.agent_id], "phase": phase}
        if len(handed := _own_files(worker)) > MAX_FILES:
            handed, brief = handed[:MAX_FILES], f"{role_prompts.too_many_files(MAX_FILES)}\n\n{brief}"
        run = starting.new_run(
            starting.Request(agent, jsontext.clean_text(brief)),
            role=role,
            output_schema=schema,
            metadata=worker.metadata,
            pending_files=role_prompts.handed_over(worker) | (pending_files or {}) or None,
            **inherited,
        )
        if handed:
            files.copy_into(
                run_files.ensure_workspace(run), FileVersion.objects.filter(pk__in=[file.pk for file in handed])
            )
        if rubric:
            made = [
                run_files.make_reference(file, file.content)
                for file in (*handed, *_shared_files(worker))
                if file.content
            ]
            run.loop.role_state = {"rubric": rubric.id, "criteria": rubric.criteria, "files": made}
        return launching.launch(run, SYSTEM)


def start_evaluator(worker: Run, phase: Phase, judge: dict[str, Any], output: Any) -> Run:
    rubric = Rubric.objects.get(pk=judge["rubric"])  # Even if it was deleted since the run began.
    brief, pending_files = (
        role_prompts.for_evaluator(worker, all_said_to(worker), rubric),
        {role_prompts.OUTPUT: jsontext.dumps_indented(output)},
    )
    return start(
        worker, phase, judge["agent"], brief, role_prompts.SCORES_SCHEMA, rubric=rubric, pending_files=pending_files
    )


def all_said_to(worker: Run) -> str:
    """All that people have said to it, with the questions that they were answering."""
    later = [(one.created_at, f"The user added: {one.input}") for one in Message.objects.filter(run=worker)]
    events: Any = audit.events().filter(run_id=worker.id, type__in=_HEARD)
    for at, kind, data in events.values_list("created_at", "type", "data"):
        opening, field = _HEARD[kind]
        if not field or (data or {}).get(field):
            later.append((at, opening + (data[field] if field else "")))
    before = message_history.said_before(worker)
    return "\n".join(
        [
            *(["Earlier in this conversation:", *before] if before else []),
            f"The request:\n{worker.input}",
            *(f"With the file {run_files.format_reference(file)}." for file in worker.loop.files),
            *(text for _, text in sorted(later)),
        ]
    )


def _own_files(worker: Run) -> Sequence[FileVersion]:
    """Less its tools' results, and the findings of earlier rounds, which would sway a fresh look."""
    present = FileVersion.objects.filter(PRESENT, workspace_id=worker.workspace_id).select_related("content")
    written = ToolCall.objects.filter(
        pk=OuterRef("tool_call_id"), tool_name__regex="^retinue_(files_(write|edit|move)|shell)"
    )
    results = Q(path__regex=r"^results(-\w+)?/") & ~Q(Exists(written))
    kept = present.exclude(
        results | Q(path__in=[role_prompts.FINDINGS, role_prompts.CONTRACT, role_prompts.SPECIFICATION])
    )
    newest = kept.order_by("-id")[: MAX_FILES + 1] if worker.workspace_id else []
    # A command's long output is named after its call, whose id the worker could not have known.
    return [file for file in newest if not (file.tool_call_id and file.tool_call_id in file.path)]


def _shared_files(worker: Run) -> Sequence[FileVersion]:
    written = FileVersion.objects.filter(PRESENT, run_id=worker.id, workspace__run_id=None)
    return list(written.select_related("content").order_by("-id")[:MAX_FILES])
