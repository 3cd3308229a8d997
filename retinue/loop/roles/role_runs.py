"""Starts a role's run: a child run with a fresh context and its own grants. Needs the primary run's lock."""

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
from retinue.loop.context import message_history, speakers
from retinue.runs import run_files
from retinue.runs.models import Message, Phase, Run, RunRole, ToolCall
from retinue.workspace import files
from retinue.workspace.models import EXISTING_FILE, FileVersion

MAX_FILES = 2000
_WRITING_TOOLS = "^retinue_(files_(write|edit|move)|shell)"

_ROLE_BY_PHASE = {Phase.PLANNING: RunRole.PLANNER, Phase.VERIFICATION: RunRole.VERIFIER}
# For each type of event: the words that introduce it to a role, and the event's field to quote.
_QUOTED_EVENTS = {
    "run.waiting_for_input": ("The user was asked: ", "question"),
    "question.asked_of_script": ("The user was asked: ", "question"),
    "question.expired": ("Nobody answered in time. Do not ask that again.", None),
    "run.resumed": ("The person who resumed the run said: ", "note"),
}


def start(
    primary: Run,
    phase: Phase,
    agent_id: str,
    prompt: str,
    schema: dict[str, Any],
    *,
    rubric: Rubric | None = None,
    pending_files: dict[str, str] | None = None,
) -> Run:
    """Start the role's run, with a copy of the primary run's files. On DomainError or LockTimeout, nothing starts."""
    with transaction.atomic():
        agent = find(Agent, agent_id, field="agent")
        role = _ROLE_BY_PHASE.get(phase, RunRole.EVALUATOR)
        if agent.id == primary.agent_id and role != RunRole.PLANNER:
            raise Conflict("not_independent", "An agent cannot check its own work.")
        inherited = child_runs.inherit_fields(primary, agent, may_have_completed=True, role=role)
        inherited |= {"independent_of": [*primary.independent_of, primary.agent_id], "phase": phase}
        if len(own_files := _list_own_files(primary)) > MAX_FILES:
            own_files, prompt = own_files[:MAX_FILES], f"{role_prompts.warn_of_file_limit(MAX_FILES)}\n\n{prompt}"
        run = starting.build_run(
            starting.Request(agent, jsontext.clean_text(prompt)),
            role=role,
            output_schema=schema,
            metadata=primary.metadata,
            pending_files=role_prompts.list_handover_files(primary) | (pending_files or {}) or None,
            **inherited,
        )
        if own_files:
            versions = FileVersion.objects.filter(pk__in=[file.pk for file in own_files])
            files.copy_into(run_files.ensure_workspace(run), versions)
        if rubric:
            work = (*own_files, *_list_shared_files(primary))
            references = [run_files.make_reference(file, file.content) for file in work if file.content]
            run.loop.role_state = {"rubric": rubric.id, "criteria": rubric.criteria, "files": references}
        return launching.launch(run, SYSTEM)


def start_evaluator(primary: Run, phase: Phase, evaluator: dict[str, Any], output: Any) -> Run:
    """Start a run that scores `output`. `evaluator` names the `agent` and the `rubric`."""
    rubric = Rubric.objects.get(pk=evaluator["rubric"])  # A rubric that was deleted meanwhile still applies.
    prompt = role_prompts.write_evaluator_prompt(primary, quote_user_input(primary), rubric)
    schema, texts = role_prompts.SCORES_SCHEMA, {role_prompts.OUTPUT: jsontext.dumps_indented(output)}
    return start(primary, phase, evaluator["agent"], prompt, schema, rubric=rubric, pending_files=texts)


def quote_user_input(primary: Run) -> str:
    """Quote everything that people have said to the primary run, with the questions that they were answering."""
    later = [(one.created_at, _quote_message(one)) for one in Message.objects.filter(run=primary)]
    events: Any = audit.query_events().filter(run_id=primary.id, type__in=_QUOTED_EVENTS)
    for at, kind, data in events.values_list("created_at", "type", "data"):
        opening, field = _QUOTED_EVENTS[kind]
        if not field or (data or {}).get(field):
            later.append((at, opening + (data[field] if field else "")))
    before = message_history.quote_earlier_runs(primary)
    lines = ["Earlier in this conversation:", *before] if before else []
    lines.append(f"The request:\n{speakers.attribute(primary.input)}")
    lines += [f"With the file {run_files.format_reference(file)}." for file in primary.loop.files]
    return "\n".join([*lines, *(text for _, text in sorted(later))])


def _list_own_files(primary: Run) -> Sequence[FileVersion]:
    """Return the run's own files, without tool results and handover files. Earlier findings would bias an evaluator."""
    present = FileVersion.objects.filter(EXISTING_FILE, workspace_id=primary.workspace_id).select_related("content")
    written = ToolCall.objects.filter(pk=OuterRef("tool_call_id"), tool_name__regex=_WRITING_TOOLS)
    results = Q(path__regex=r"^results(-\w+)?/") & ~Q(Exists(written))
    handover = Q(path__in=[role_prompts.FINDINGS, role_prompts.CONTRACT, role_prompts.SPECIFICATION])
    newest = present.exclude(results | handover).order_by("-id")[: MAX_FILES + 1] if primary.workspace_id else []
    # A command's long output is named after its call, whose id the agent could not have known.
    return [file for file in newest if not (file.tool_call_id and file.tool_call_id in file.path)]


def _list_shared_files(primary: Run) -> Sequence[FileVersion]:
    written = FileVersion.objects.filter(EXISTING_FILE, run_id=primary.id, workspace__run_id=None)
    return list(written.select_related("content").order_by("-id")[:MAX_FILES])


def _quote_message(message: Message) -> str:
    text = speakers.attribute(message.input, message.kind)
    return f"The user added: {text}" if message.kind == Message.Kind.MESSAGE else text
