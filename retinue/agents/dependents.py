"""A check that is in use cannot be deleted, unless `along_with` has the ids of all its users, which go too."""

from collections.abc import Collection, Iterable

from django.db.models import Exists, F, OuterRef, Q

from retinue.agents.models import Agent, AgentVersion, Rollout
from retinue.core.errors import Conflict
from retinue.core.models import LIVE
from retinue.tools.models import Tool


def refuse_if_it_checks(thing_id: str, along_with: Collection[str]) -> None:
    """Of an agent or a rubric."""
    is_candidate = Exists(Rollout.objects.filter(agent=OuterRef("agent"), version=OuterRef("version"), ended_at=None))
    taking_runs = AgentVersion.objects.filter(Q(version=F("agent__version")) | Q(is_candidate), agent__archived_at=None)
    checked = [
        version.agent
        for version in taking_runs.select_related("agent")
        if any(thing_id in terms.values() for terms in (version.planner, version.evaluator) if terms)
    ]
    verified = Tool.objects.filter(LIVE, Q(verifier__agent=thing_id) | Q(verifier__rubric=thing_id))
    _refuse([*checked, *verified], along_with)


def refuse_if_required(eval_set_id: str, along_with: Collection[str]) -> None:
    _refuse(Agent.objects.filter(LIVE, required_eval_set_id=eval_set_id), along_with)


def _refuse(users: Iterable[Agent | Tool], along_with: Collection[str]) -> None:
    if user := next((user for user in users if user.pk not in along_with), None):
        raise Conflict(
            "in_use", f"The {user._meta.verbose_name} {user.name} is planned or checked by this. Change it first."
        )
