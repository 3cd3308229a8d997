"""Turns an evaluator's scores into an `Evaluation`, and decides whether they pass. Needs the evaluated run's lock."""

from collections.abc import Sequence
from operator import itemgetter
from typing import Any

from retinue.agents import rubrics
from retinue.agents.models import Rubric
from retinue.audit import services as audit
from retinue.core import jsontext
from retinue.core.actors import Actor
from retinue.core.errors import Conflict, Forbidden, Invalid
from retinue.core.scope import database_now
from retinue.runs import run_tree
from retinue.runs.models import Evaluation, Run
from retinue.runs.store import lock_run

MAX_EVIDENCE_CHARACTERS = 2000
MAX_FINDINGS_CHARACTERS = 8000


def add(run: Run, evaluator: Run, kind: str, *, contract: Sequence[str] = (), **fields: Any) -> Evaluation:
    """Store the scores of a completed evaluator's run, against the criteria that the evaluator was given."""
    output = jsontext.clean(evaluator.output)
    evaluation = Evaluation(
        run=run,
        kind=kind,
        evaluator_run=evaluator,
        rubric_id=evaluator.loop.role_state["rubric"],
        sprint=evaluator.loop.sprint,
        round=evaluator.loop.round,
        scores=[_score_criterion(criterion, output["scores"]) for criterion in evaluator.loop.role_state["criteria"]],
        contract=[
            _check_contract_item(number, item, output.get("contract", ())) for number, item in enumerate(contract, 1)
        ],
        findings=output["findings"][:MAX_FINDINGS_CHARACTERS],
        files=evaluator.loop.role_state["files"],
        created_at=database_now(),
        **fields,
    )
    _save(evaluation)
    _record("completed", evaluation, evaluator.agent_actor, scores=evaluation.scores, tool_call=evaluation.tool_call_id)
    return evaluation


def overrule(evaluation: Evaluation, *, actor: Actor, note: str, **correction: Any) -> None:
    """Apply a reviewer's correction: a `criterion` with its `score`, or a contract `item` with whether it is `met`."""
    with lock_run(evaluation.run_id) as run:
        if not actor.is_person:
            raise Forbidden("not_a_person", "Only a person can overrule a score.")
        if run.erased_at:
            raise Conflict("erased", "This run's content was erased.")
        evaluation.refresh_from_db()
        change = (_overrule_item if "item" in correction else _overrule_score)(evaluation, actor, note, **correction)
        run_tree.add_involved(run, [actor.id])
        _save(evaluation)
        _record("overruled", evaluation, actor, **change)


def list_rounds(run_id: str, sprint: int | None) -> list[Evaluation]:
    return list(Evaluation.objects.filter(run_id=run_id, kind=Evaluation.Kind.ROUND, sprint=sprint).order_by("round"))


def _overrule_score(
    evaluation: Evaluation, actor: Actor, note: str, *, criterion: str, score: float, keep_as_example: bool = False
) -> dict[str, Any]:
    if (one := next((one for one in evaluation.scores if one["criterion"] == criterion), None)) is None:
        raise Invalid("criterion", f"The criteria are: {', '.join(one['criterion'] for one in evaluation.scores)}.")
    overruled = {"by": actor.id, "score_was": (one.get("overruled") or {}).get("score_was", one["score"]), "note": note}
    one |= {"score": score, "passed": score >= one["threshold"], "overruled": overruled}
    if keep_as_example:
        (rubric := Rubric.objects.get(pk=evaluation.rubric_id)).lock()
        example = {"criterion": criterion, "observed": one["evidence"] or note, "score": score, "why": note}
        rubrics.update_rubric(rubric, actor=actor, examples=[*rubric.examples, example])
    return {"criterion": criterion, "to": score, **overruled}


def _overrule_item(evaluation: Evaluation, actor: Actor, note: str, *, item: int, met: bool) -> dict[str, Any]:
    if item > len(evaluation.contract):
        raise Invalid("item", f"The contract has {len(evaluation.contract)} items.")
    overruled = {"by": actor.id, "score_was": None, "note": note}
    evaluation.contract[item - 1] |= {"met": met, "overruled": overruled}
    return {"item": item, "to": met, **overruled}


def _score_criterion(criterion: dict[str, Any], given: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """Return the lowest score given for the criterion. A score with no evidence is ignored."""
    name = criterion["name"]
    named = [one for one in given if one["criterion"].strip().casefold() == name.casefold()]
    supported = [one for one in named if one["evidence"].strip()]
    lowest: Any = min(supported, key=itemgetter("score"), default={"score": None, "evidence": ""})
    return {
        "criterion": name,
        "weight": criterion["weight"],
        "threshold": criterion["threshold"],
        "score": lowest["score"],
        "passed": lowest["score"] is not None and lowest["score"] >= criterion["threshold"],
        "evidence": lowest["evidence"][:MAX_EVIDENCE_CHARACTERS],
        "overruled": None,
    }


def _check_contract_item(number: int, item: str, given: Sequence[dict[str, Any]]) -> dict[str, Any]:
    supported = [one for one in given if one["item"] == number and one["evidence"].strip()]
    worst: Any = min(supported, key=itemgetter("met"), default={"met": False, "evidence": "It was not checked."})
    return {"criterion": item, "met": worst["met"], "evidence": worst["evidence"][:MAX_EVIDENCE_CHARACTERS]}


def _save(evaluation: Evaluation) -> None:
    scores = evaluation.scores
    weighted = sum(one["weight"] * (one["score"] or 0) for one in scores) / sum(one["weight"] for one in scores)
    evaluation.score = round(weighted, 2)
    evaluation.passed = all(one["passed"] for one in scores) and all(one["met"] for one in evaluation.contract)
    evaluation.save()
    if evaluation.kind == Evaluation.Kind.ROUND:
        rounds = list_rounds(evaluation.run_id, evaluation.sprint)
        best = max(reversed(rounds), key=lambda one: (one.passed, one.score))
        Evaluation.objects.filter(pk__in=[one.id for one in rounds]).update(is_best=False)
        Evaluation.objects.filter(pk=best.pk).update(is_best=True)
        evaluation.is_best = best == evaluation


def _record(verb: str, evaluation: Evaluation, actor: Actor, **data: Any) -> None:
    facts = {name: getattr(evaluation, name) for name in ("kind", "sprint", "round", "score", "passed")}
    data = {"evaluation": evaluation.id, **facts, **data}
    audit.record(f"evaluation.{verb}", data, actor=actor, run_id=evaluation.run_id)
