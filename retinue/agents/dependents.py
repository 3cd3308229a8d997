"""A check that is in use cannot be deleted, since its users would stop or wait for people from then on."""

from django.db.models import Q

from retinue.agents.models import Agent
from retinue.core.errors import Conflict
from retinue.core.models import LIVE
from retinue.tools.models import Tool


def refuse_if_it_checks(thing_id: str) -> None:
    """Of an agent or a rubric."""
    planned = Agent.objects.filter(LIVE, planner__isnull=False).values_list("id", "planner")
    plans_for = Q(pk__in=[agent_id for agent_id, planner in planned if planner["agent"] == thing_id])
    _refuse(Agent, plans_for | Q(evaluator__agent=thing_id) | Q(evaluator__rubric=thing_id))
    _refuse(Tool, Q(verifier__agent=thing_id) | Q(verifier__rubric=thing_id))


def refuse_if_required(eval_set_id: str) -> None:
    _refuse(Agent, Q(required_eval_set_id=eval_set_id))


def _refuse(model: type[Agent | Tool], use: Q) -> None:
    if name := model.objects.filter(LIVE, use).order_by("name").values_list("name", flat=True).first():
        raise Conflict(
            "in_use", f"The {model._meta.verbose_name} {name} is planned or checked by this. Change it first."
        )
