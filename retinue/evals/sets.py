"""Creates, changes and deletes eval sets and cases. Events never quote a case, as it may come from a real run."""

from typing import Any, Literal

from django.db.models import QuerySet

from retinue.agents.models import Agent
from retinue.audit import services as audit
from retinue.core import jsontext
from retinue.core.actors import Actor
from retinue.core.errors import Invalid, NotFound, TooLarge
from retinue.core.models import find_id, resolve_references
from retinue.evals.models import CaseKind, EvalCase, EvalSet

MAX_CASES = 2000
MAX_CASE_BYTES = 2 * 2**20

CASE_CONTENT_FIELDS = (
    "description",
    "kind",
    "input",
    "context",
    "files",
    "tool_results",
    "decisions",
    "answers",
    "expect",
)


def find_visible_sets(actor: Actor) -> QuerySet[EvalSet]:
    return EvalSet.objects.filter(actor.match_allowed_agents("agent_id"))


def create_set(*, actor: Actor, **fields: Any) -> EvalSet:
    return audit.create("eval_set", EvalSet(**resolve_references(fields, agent_id=Agent)), actor=actor)


def update_set(eval_set: EvalSet, *, actor: Actor, **changes: Any) -> None:
    eval_set.lock()
    changes = audit.find_differences(eval_set, resolve_references(changes, agent_id=Agent))
    revision = eval_set.revision + ("min_success_rate" in changes)
    audit.save_changes("eval_set", eval_set, changes | {"revision": revision}, actor=actor)


def delete_set(eval_set: EvalSet, *, actor: Actor) -> None:
    eval_set.lock()
    eval_set.cases.all().delete()
    audit.archive("eval_set", eval_set, actor=actor)


def add_case(eval_set: EvalSet, *, actor: Actor, **fields: Any) -> EvalCase:
    eval_set.lock()
    if eval_set.cases.count() >= MAX_CASES:
        raise TooLarge("too_many", f"An eval set is limited to {MAX_CASES:,} cases.")
    case = EvalCase(eval_set=eval_set, **_resolve_judge(fields))
    _save(case, "created", actor)
    return case


def put_case(eval_set: EvalSet, *, actor: Actor, **fields: Any) -> Literal["created", "overwritten", "unchanged"]:
    """Add a case, or replace the case that has its name."""
    if (case := eval_set.cases.filter(name=fields["name"]).first()) is None:
        add_case(eval_set, actor=actor, **fields)
        return "created"
    blank = EvalCase()
    fields = {name: getattr(blank, name) for name in CASE_CONTENT_FIELDS} | _resolve_judge(fields)
    if not audit.find_differences(case, fields):
        return "unchanged"
    change_case(case, actor=actor, **fields)
    return "overwritten"


def change_case(case: EvalCase, *, actor: Actor, **changes: Any) -> None:
    _lock(case)
    if changes := audit.find_differences(case, _resolve_judge(changes)):
        for name, value in changes.items():
            setattr(case, name, value)
        _save(case, "updated", actor)


def delete_case(case: EvalCase, *, actor: Actor) -> None:
    _lock(case)
    _record(case, "deleted", actor)
    case.delete()


def _lock(case: EvalCase) -> None:
    case.eval_set.lock()
    if not EvalCase.objects.filter(pk=case.pk).exists():
        raise NotFound("eval case")


def _save(case: EvalCase, verb: str, actor: Actor) -> None:
    checks = {name for name, value in case.expect.items() if value != [] or name in ("approvals", "calls", "output")}
    if case.expect.get("output") == {}:  # An empty object matches every object, so it checks nothing.
        checks.remove("output")
    if case.kind != CaseKind.EXPECTED and not checks - {"in_order"}:
        raise Invalid("expect", f"A {case.kind} case has to expect something, or it cannot fail.", code="required")
    if len(jsontext.encode([getattr(case, name) for name in CASE_CONTENT_FIELDS])) > MAX_CASE_BYTES:
        raise TooLarge("too_large", f"A case is limited to {MAX_CASE_BYTES // 2**20} MiB, with its results and files.")
    case.save()
    _record(case, verb, actor)


def _record(case: EvalCase, verb: str, actor: Actor) -> None:
    case.eval_set.update(revision=case.eval_set.revision + 1)
    audit.record(f"eval_case.{verb}", {"eval_case": case.id, "eval_set": case.eval_set_id}, actor=actor)


def _resolve_judge(fields: dict[str, Any]) -> dict[str, Any]:
    if not (judge := fields.get("expect", {}).get("judge")):
        return fields
    agent_id = find_id("agents.Agent", judge["agent"], "expect.judge.agent")
    judge = {"agent": agent_id, "rubric": find_id("agents.Rubric", judge["rubric"], "expect.judge.rubric")}
    return fields | {"expect": fields["expect"] | {"judge": judge}}
