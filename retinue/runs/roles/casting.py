"""Starts a role's run: a child with a fresh context and its own grants. Hold the worker's lock."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.db.models import Q

from retinue.agents.models import Agent, Rubric
from retinue.core import jsontext
from retinue.core.actors import SYSTEM
from retinue.core.models import find
from retinue.runs import desk, family, recalling, starting
from retinue.runs.models import Message, Phase, Run, RunRole
from retinue.runs.roles import terms
from retinue.workspace import files
from retinue.workspace.models import PRESENT, FileVersion

MAX_FILES = 2000

_ROLE_IN = {Phase.PLANNING: RunRole.PLANNER, Phase.VERIFICATION: RunRole.VERIFIER}


def start(
    worker: Run,
    phase: Phase,
    agent_id: str,
    brief: str,
    schema: dict[str, Any],
    *,
    rubric: Rubric | None = None,
    unfiled: dict[str, str] | None = None,
) -> Run:
    """Raises Refusal, or Busy, with nothing started."""
    with transaction.atomic():
        agent = find(Agent, agent_id, field="agent")
        inherited = family.inheritance(worker, agent, may_have_completed=True)
        inherited |= {"independent_of": [*worker.independent_of, worker.agent_id], "phase": phase}
        run = starting.new_run(
            starting.Request(agent, jsontext.clean_text(brief)),
            role=_ROLE_IN.get(phase, RunRole.EVALUATOR),
            output_schema=schema,
            metadata=worker.metadata,
            unfiled=_terms_of(worker) | (unfiled or {}) or None,
            **inherited,
        )
        handed = _own_files(worker)
        if handed:
            files.copy_into(desk.own_workspace(run), FileVersion.objects.filter(pk__in=[file.pk for file in handed]))
        if rubric:
            made = [desk.reference_to(file, file.content) for file in (*handed, *_shared_files(worker)) if file.content]
            run.dossier = {"rubric": rubric.id, "criteria": rubric.criteria, "files": made}
        return starting.launch(run, SYSTEM)


def start_evaluator(worker: Run, phase: Phase, judge: dict[str, Any], output: Any) -> Run:
    rubric = find(Rubric, judge["rubric"], field="rubric")
    brief, unfiled = (
        terms.for_evaluator(worker, request_of(worker), rubric),
        {terms.OUTPUT: jsontext.dumps_indented(output)},
    )
    return start(worker, phase, judge["agent"], brief, terms.SCORES_SCHEMA, rubric=rubric, unfiled=unfiled)


def request_of(worker: Run) -> str:
    """All that people have said to it, with any question that the planner put to them."""
    said = [(one.created_at, f"The user added: {one.input}") for one in Message.objects.filter(run=worker)]
    asked = (worker.dossier or {}).get("questions", ())
    later = sorted(
        [(f"{at.isoformat()}", text) for at, text in said] + [(at, f"You asked: {text}") for at, text in asked]
    )
    before = recalling.said_before(worker)
    return "\n".join(
        [
            *(["Earlier in this conversation:", *before] if before else []),
            f"The request:\n{worker.input}",
            *(f"With the file {desk.own_path(file)}." for file in worker.files),
            *(text for _, text in later),
        ]
    )


def _terms_of(worker: Run) -> dict[str, str]:
    """From the platform's own copies, since the worker can edit its files."""
    dossier, texts = worker.dossier or {}, {}
    if "specification" in dossier:
        texts[terms.SPECIFICATION] = jsontext.dumps_indented(dossier["specification"])
    if dossier.get("contract"):
        texts[terms.CONTRACT] = terms.numbered(dossier["contract"]) + "\n"
    return texts


def _own_files(worker: Run) -> Sequence[FileVersion]:
    """Less the findings of earlier rounds, which would sway a fresh look."""
    present = FileVersion.objects.filter(PRESENT, workspace_id=worker.workspace_id).select_related("content")
    kept = present.exclude(Q(path__startswith="results/") | Q(path__in=[terms.FINDINGS, *_terms_of(worker)]))
    return list(kept.order_by("-id")[:MAX_FILES]) if worker.workspace_id else []


def _shared_files(worker: Run) -> Sequence[FileVersion]:
    written = FileVersion.objects.filter(PRESENT, run_id=worker.id, workspace__run_id=None)
    return list(written.select_related("content").order_by("-id")[:MAX_FILES])
