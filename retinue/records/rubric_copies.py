"""Finds and erases the rubric examples that reviewers saved from a run's evaluations.

Examples are matched by text, which stays the same when a person reorders them or copies one to another rubric.
"""

from typing import Any

from django.db.models import Q

from retinue.agents.models import Rubric
from retinue.audit import services as audit
from retinue.core import idempotency_records
from retinue.core.actors import Actor
from retinue.runs.models import Evaluation, Run

Example = dict[str, Any]


def find_examples_from(run: Run) -> list[Example]:
    """Return the examples from the run that any rubric has now or had earlier."""
    of_run = Q(run=run) | Q(evaluator_run=run)
    if not (kept := _read_overrulings(list(Evaluation.objects.filter(of_run)))):
        return []
    known = [example for rubric in Rubric.objects.all() for example in rubric.examples]
    known += [example for _, examples in _list_rubric_events() for example in examples]
    # An admin may have reworded the `why`. An example with the same evidence and another reviewer's note is not ours.
    ours = {observed for observed, _ in kept}
    alike = Q(*(Q(scores__contains=[{"evidence": text}]) for text in ours), _connector=Q.OR)
    others = _read_overrulings(list(Evaluation.objects.filter(alike).exclude(of_run))) - kept
    return [one for one in known if one["observed"] in ours and (one["observed"], one.get("why")) not in others]


def erase_examples(examples: list[Example], actor: Actor) -> list[str]:
    """Take the examples out of every rubric, deleted rubrics too. Return the ids of the events that quote them."""
    if not examples:
        return []
    for rubric in Rubric.objects.select_for_update(no_key=True).order_by("id"):
        if len(left := [one for one in rubric.examples if one not in examples]) < len(rubric.examples):
            about = {"rubric": rubric.id, "examples_erased": len(rubric.examples) - len(left)}
            versions = {"before": {"version": rubric.version}, "after": {"version": rubric.version + 1}}
            rubric.update(examples=left, version=rubric.version + 1)
            audit.record("rubric.updated", about | versions, actor=actor)
    quoting = [event for event, quoted in _list_rubric_events() if any(one in examples for one in quoted)]
    for rubric_id in {event.data["rubric"] for event in quoting}:
        idempotency_records.erase_responses(rubric_id)
    return [event.id for event in quoting]


def _read_overrulings(evaluations: list[Evaluation]) -> set[tuple[str, str]]:
    """Return the `observed` and `why` of the example that each overruled score made, or would have made."""
    evidence = {(one.id, score["criterion"]): score["evidence"] for one in evaluations for score in one.scores}
    events: Any = audit.query_events().filter(
        run_id__in={one.run_id for one in evaluations}, type="evaluation.overruled"
    )
    return {
        (evidence[key] or data["note"], data["note"])
        for data in events.values_list("data", flat=True)
        if data and (key := (data["evaluation"], data.get("criterion"))) in evidence
    }


def _list_rubric_events() -> list[tuple[Any, list[Example]]]:
    events: Any = audit.query_events().filter(type__in=["rubric.created", "rubric.updated", "rubric.deleted"])
    return [
        (event, [one for side in ("before", "after") for one in event.data.get(side, {}).get("examples", ())])
        for event in events
        if event.data
    ]
